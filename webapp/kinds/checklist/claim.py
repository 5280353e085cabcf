"""Reads a claim about code, and finds what keeps two like claims from being one."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

from webapp.kinds.defects.terms import DefectTerm, against, read_terms, stem

# The first word of a group stands for the rest.
_SYNONYMS = """
    raise throw thrown | remove delete drop evict strip | reject refuse | skip bypass | call invoke
    contain include | keep preserve | write written | sort order | modify mutate | assume expect | expire stale
    missing absent | entry item | flag option | argument parameter | dict dictionary | string str | integer int
    boolean bool | not no never cannot without non
"""
_IDLE_NOUNS = "function method"
_IDLE = f"{_IDLE_NOUNS} must should verify make cause even exactly"
_LIGHT_NOUNS = "field flag variable constant endpoint exception"
_LIGHT = f"{_LIGHT_NOUNS} object given passing equal"
_NEGATIONS = frozenset({"not", "nicht", "kein", "keine", "pas", "nunca", "não", "niet", "не"})
_LIMITS = _NEGATIONS | {"only", "unless", "except", "until", "or", "least", "most"}
_RELATIONS = ("after", "before", "from", "into", "not", "than", "to")
_ASIDE = re.compile(r"(?:\b(?:instead of|rather than)|, not)\b(?:(?!\b(?:and|but|when|if|unless)\b)[^,;:.(—]|\.\w)*")
_NEW_POINT = re.compile(r"[,;:(—]|\.\s|\s-+\s|\b(?:and|but|then|also|plus|while|which|before|after|as well as)\b")
_QUOTED = re.compile(r"""(?<!\w)(["'])([^"'\n]{1,200})\1(?!\w)""")
_SHORTEST_WITH_A_DETAIL = 3
"""The fewest terms in a claim to which another can add a mere detail."""
_DENYING = re.compile("i[lmnr]|un|mis|non|wrong")
"""The start of an adverb that may turn a claim round, as "incorrectly" does."""
_CODE = re.compile(r"`([^`\n]{1,200})`")


class CodeClaim(NamedTuple):
    sequence: list[DefectTerm]
    """Its terms in order, without articles, and without what it says does not happen ("instead of ...")."""
    terms: dict[str, DefectTerm]
    """The terms that carry meaning, by key."""
    signs: frozenset[str]
    """The punctuation in its code, where a single character may be the point."""
    literals: frozenset[str]
    """What it quotes, where case and plurals count."""
    clauses: int


def read_claim(folded: str) -> CodeClaim:
    stated = _ASIDE.sub(" ", folded)
    sequence = [term for term in _terms(stated) if term.key not in ("a", "an", "the")]
    terms = {term.key: term for term in sequence if term.sort != "filler" and term.key not in _keys(_IDLE)}
    signs = frozenset(re.findall(r"""[^\w\s().,'":/+=<>-]""", " ".join(_CODE.findall(stated))))
    literals = frozenset(quoted for _, quoted in _QUOTED.findall(stated))
    return CodeClaim(sequence, terms, signs, literals, len(_NEW_POINT.findall(stated.rstrip(" ."))))


def _terms(text: str) -> list[DefectTerm]:
    return [term._replace(key=_synonyms().get(term.key, term.key)) for term in read_terms(text)]


@cache
def _synonyms() -> dict[str, str]:
    groups = [group.split() for group in re.split(r"[|\n]", _SYNONYMS)]
    return {stem(word): stem(group[0]) for group in groups for word in group}


@cache
def _keys(words: str) -> frozenset[str]:
    return frozenset(term.key for term in _terms(words))


def says_nothing(added: Sequence[DefectTerm]) -> bool:
    """Whether these are words that a rewording adds or drops freely. Set against other words, they still count."""
    return all(term.key in _keys(_LIGHT) for term in added)


def narrowing_noun(one: CodeClaim, other: CodeClaim) -> str:
    """Words such as "payment method", where the other claim has only "payment". Empty if there are none.

    After a name, as in "the --force flag", a noun only says what sort of thing the name is.
    """
    theirs = {term.key for term in other.sequence}
    for before, term in pairwise(one.sequence):
        is_added = term.sort == "word" and term.key not in theirs and before.key in theirs
        if is_added and before.sort == "word" and term.key in _keys(f"{_LIGHT_NOUNS} {_IDLE_NOUNS}"):
            return f"{before.written} {term.written}"
    return ""


def own_terms(one: CodeClaim, other: CodeClaim, ignored: str = "") -> list[DefectTerm]:
    """What one says and the other does not. `Cache.get` is `get`, and `src/a.py` is `a.py`."""
    identifiers = [term.key for term in other.terms.values() if term.sort == "identifier"]

    def is_in_other(term: DefectTerm) -> bool:
        if term.key in other.terms or (ignored and _qualifies("/" + ignored, term.key)):
            return True
        if term.sort != "identifier":
            return False
        return any(_qualifies(term.key, key) or _qualifies(key, term.key) for key in identifiers)

    return [term for term in one.terms.values() if not is_in_other(term)]


def _qualifies(long: str, short: str) -> bool:
    """Whether one key is the other with a class or a folder before it. A key's first character is only its mark."""
    return long.endswith(("." + short[1:], "/" + short[1:]))


def disagreement(a: CodeClaim, b: CodeClaim, own_a: Sequence[DefectTerm], own_b: Sequence[DefectTerm]) -> str:
    """A difference in a name, a number, a sign, a denial or who does what. Empty if there is none."""
    for term_a, term_b in product(own_a, own_b):
        if term_a.sort == term_b.sort != "word":
            return against(term_a, term_b)
    lone = {term.written for term in (*own_a, *own_b) if _is_a_limit(term)} or a.signs ^ b.signs
    if lone:
        return f"only one has “{min(lone)}”"
    literals_a, literals_b = a.literals - b.literals, b.literals - a.literals
    if literals_a and literals_b:
        return " against ".join(sorted((f"“{min(literals_a)}”", f"“{min(literals_b)}”")))
    if _turns_round(a, b) or _turns_round(b, a):
        return "“from” against “to”"
    if not (own_a and own_b) and (_relations_change(a, b) or _roles_change(a, b)):
        return "the same words play different parts"
    return ""


def _is_a_limit(term: DefectTerm) -> bool:
    return term.sort == "operator" or term.key in _LIMITS or term.written in _LIMITS


def _turns_round(one: CodeClaim, other: CodeClaim) -> bool:
    """Whether something goes to where, in the other claim alone, it comes from."""
    return bool(_after(one, "to") & (_after(other, "from") - _after(one, "from")))


def _relations_change(a: CodeClaim, b: CodeClaim) -> bool:
    for relation in _RELATIONS:
        after_a, after_b = _after(a, relation), _after(b, relation)
        if after_a and after_b and after_a != after_b:
            return True
    return False


def _after(claim: CodeClaim, relation: str) -> set[str]:
    """The keys of the terms that follow a word such as "from"."""
    kept = [term for term in claim.sequence if term.key in claim.terms or term.written == relation]
    return {following.key for term, following in pairwise(kept) if relation in (term.key, term.written)}


def _roles_change(a: CodeClaim, b: CodeClaim) -> bool:
    """Whether two parts change places around a third, as in "x calls y" and "y calls x", or "x is called by y"."""
    shared = a.terms.keys() & b.terms.keys()
    order_a, order_b = ([term.key for term in claim.sequence if term.key in shared] for claim in (a, b))
    if _is_passive(a) != _is_passive(b):
        return order_a == order_b
    if len(order_a) != len(order_b) or order_a == order_b:
        return False
    moved = [at for at, key in enumerate(order_a) if key != order_b[at]]
    span = slice(moved[0], moved[-1] + 1)
    moved_a, moved_b = order_a[span], order_b[span]
    same_words = sorted(term.key for term in a.sequence) == sorted(term.key for term in b.sequence)
    # Moving one part, such as a condition, to the other end changes nothing.
    if any(moved_a[at:] + moved_a[:at] == moved_b for at in range(len(moved_a))):
        return same_words and len(moved_a) == 2
    return same_words or len(moved) == 2


def _is_passive(claim: CodeClaim) -> bool:
    return any(term.key == "by" for term in claim.sequence)


def adds_a_detail(longer: CodeClaim, shorter: CodeClaim, added: Sequence[DefectTerm]) -> bool:
    """Whether the longer only runs on with an adverb or a short phrase, within the same clause.

    A word that follows directly may make another subject of the one before, as in "the account avatar".
    """
    at = longer.sequence.index(added[0])
    before = longer.sequence[max(at - 1, 0)]
    opens_a_phrase = before.sort == "filler" and before.key != "of"
    is_a_measure = "number" in (before.sort, added[0].sort)
    is_an_adverb = len(added) == 1 and added[0].written.endswith("ly") and not _DENYING.match(added[0].written)
    if not (opens_a_phrase or is_a_measure or is_an_adverb):
        return False
    ends_so = list(longer.terms.values())[-len(added) :] == list(added) and shorter.sequence[-1].sort != "filler"
    is_minor = len(added) < len(shorter.terms) and len(shorter.terms) >= _SHORTEST_WITH_A_DETAIL
    return ends_so and is_minor and longer.clauses <= shorter.clauses
