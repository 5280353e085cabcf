"""What a claim about code says with operators and capitals, which a reading of its words passes over."""

import re
from typing import NamedTuple

from webapp.kinds.defects.similarity import Similarity, against

_OPERATOR = re.compile(
    r"\+\+|(?<=\w)--(?!\w)|[-+*/|&]=|&&|\|\||<<|>>|===|\?\?|\?\.|(?<!\w)!(?=[\w(])"
    r"|(?<=[\w)\]] )(?:\*\*|//|[-+*/%&|^])(?= [\w(])"
)
_CODE = re.compile(r"`([^`\n]{1,200})`")
_SIGN_IN_CODE = re.compile(r"""[^\w\s().,'":]""")
_JOINED = re.compile(r"(?=\b(\w+)\W{1,5}(and|or)\W{1,5}(\w+))")


class Signs(NamedTuple):
    operators: frozenset[str]
    joins: frozenset[tuple[str, str, str]]
    """Each "and" and "or", between its neighbours."""


def read_signs(claim: str) -> Signs:
    in_code = (sign for code in _CODE.findall(claim) for sign in _SIGN_IN_CODE.findall(_OPERATOR.sub(" ", code)))
    return Signs(frozenset((*_OPERATOR.findall(claim), *in_code)), frozenset(_JOINED.findall(claim.lower())))


def other_signs(a: Signs, b: Signs, similarity: Similarity) -> str:
    """Such as “+” against “-”. Empty if the two differ in nothing of the sort."""
    own_a, own_b = a.operators - b.operators, b.operators - a.operators
    if own_a and own_b:
        return against(min(own_a), min(own_b))
    # A rewording may spell an operator out, but then its words differ.
    if (own_a or own_b) and similarity.a.sequence == similarity.b.sequence:
        return f"only one has “{min(own_a | own_b)}”"
    if any((left, "or" if word == "and" else "and", right) in b.joins for left, word, right in a.joins - b.joins):
        return against("and", "or")
    for key in sorted(similarity.a.names.keys() & similarity.b.names.keys()):
        x, y = (statement.names[key].shown.removesuffix("()") for statement in (similarity.a, similarity.b))
        if x != y and x.lower() == y.lower():
            return against(x, y)
    return ""
