"""Cuts a text into terms: words, numbers, operators, and the names of symbols, identifiers and numbered things."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

LONGEST = 4000
"""How many characters of a text are compared."""
_TOO_LONG_TO_STEM = 40

Sort = Literal["filler", "word", "number", "operator", "symbol", "identifier", "equation", "result", "display"]

# Rarity would discount these in a large document, but a small one has too few texts to tell.
_FILLER = """
    a an the this that these those it its they them their there here we our you i s is are was were be been being has
    have had do does did will would of in on at to for from by with into as about and but so if when whenever
    while where which who what how also than then each every all just very use uses used
"""
_FILLERS = frozenset(_FILLER.split())
_NUMBERS = {word: str(n) for n, word in enumerate(re.findall(r"\w+", "two three four five six seven eight nine"), 2)}
# Each thing that a document numbers, followed by its short forms.
_SPELLINGS: dict[Sort, str] = {
    "equation": "equation eq eqn",
    "result": "theorem thm, lemma, proposition prop, corollary, definition, assumption, algorithm, experiment, study",
    "display": "table tab, figure fig",
}
_NUMBERED = {
    spelling: (thing.split()[0], sort)
    for sort, things in _SPELLINGS.items()
    for thing in things.split(",")
    for spelling in thing.split()
}
_NUMBER = r"\(?(?:[A-Z]\.?)?\d{1,4}(?:\.\d{1,3}){0,3}[a-z]?\b\)?"
_TOKEN = re.compile(
    rf"""(?<!\w)(?P<thing>(?i:{"|".join(_NUMBERED)}))
            (?P<which>s\.?\s?{_NUMBER}(?:(?:,\s|,?\sand\s|-){_NUMBER}){{0,8}}|\.?\s?{_NUMBER}|\s[IVX]{{1,4}}\b)
      | (?<![\w)])\((?P<bracketed>\d{{1,2}})\) | (?<=\w)'s\b | \b(?:e\.g|i\.e)\. | (?P<negation>n't\b)
      | \\(?:eq|auto|[cC])?ref\{{(?P<label>[^{{}}]{{1,80}})\}} | \\cite[a-z]*
      | (?P<path>(?<![\w./*-])(?=[\w.]{{0,60}}[/-])[\w./*-]{{1,160}}\.[a-z]{{1,5}}\b)
      | (?P<number>(?:(?<![\w)])-)?\d+(?:,\d{{3}})*(?:\.\d+)*)
      | (?P<symbol>\\[A-Za-z]+|[∂∇⊕-⊡⋆∘⊥⊤†]|(?<=\$)[aAIs](?=[$ ^(])|(?<=[a-z]\ )A\b
            | (?![aAIs]\b|[a-z]-[a-z]{{3}})[A-Za-zΑ-ω](?:_[^\W_]{{1,4}})?(?![\w\u0300-\u036f]|\.\w)
              (?:['′]{{1,2}}(?!\w)|\^\{{?[*∗⋆]|\*(?![\w(]))?)
      | (?P<word>[\u3040-\u9fff]|(?:(?<![\w-])--[a-z][\w-]*|(?<![\w*])/\w[\w/-]*
            | \w(?:(?!n't)[\w\u0300-\u036f])*(?:(?:\.|::)[^\W\d]\w*)*))(?P<call>\()?
      | (?P<operator>[-+*/|&<>=!?]{{2,3}}|[<>=+≤≥≠%]|!(?=[\w(])|(?<=\s)[-*/&|^](?=\s))""",
    re.VERBOSE,
)
_ACCENTED = re.compile(r"[A-Za-zΑ-ω][\u0300-\u036f]{1,2}(?:_[^\W_]{1,4})?")
_CODE_LIKE = re.compile(r"[_./:]|^--|[a-z][A-Z]|^[A-Z]{2}|[A-Za-z]\d")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


class DefectTerm(NamedTuple):
    key: str
    """What it is matched by. That of a symbol starts with $, and that of an identifier with a backtick."""
    written: str
    sort: Sort

    @property
    def is_name(self) -> bool:
        return self.sort not in ("filler", "word", "number", "operator")

    @property
    def parts(self) -> list[str]:
        """The words that an identifier is made of."""
        return [stem(part.lower()) for part in _PARTS.findall(self.key)] if self.sort == "identifier" else []


def read_terms(folded: str) -> list[DefectTerm]:
    """The terms of a text that went through `notation.fold`."""
    terms = []
    for token in _TOKEN.finditer(folded):
        if token["word"]:
            word = token["word"]
            is_in_backticks = folded[token.start() - 1 : token.end() + 1] == f"`{word}`"
            terms.append(_word(word, bool(token["call"]) or is_in_backticks))
        elif token["thing"] or token["bracketed"]:
            terms += _numbered(token["thing"] or "equation", token["which"] or token["bracketed"])
        elif token.lastgroup:
            terms.append(_other_term(token.lastgroup, token[token.lastgroup]))
    return terms


def _numbered(spelling: str, which: str) -> list[DefectTerm]:
    """A term for each number in words such as "Eqs. 3 and 4"."""
    thing, sort = _NUMBERED.get(spelling.lower(), _NUMBERED["equation"])
    names = [f"{thing} {number}" for number in re.findall(r"[A-Z\d][\w.]*", which)]
    return [DefectTerm(name, name, sort) for name in names]


def _other_term(group: str, written: str) -> DefectTerm:
    """The term for what the named group of `_TOKEN` matched."""
    match group:
        case "label":
            return DefectTerm(written, written, "equation" if written.startswith("eq") else "result")
        case "path":
            return _word(written, True)
        case "symbol":
            return DefectTerm("$" + re.sub(r"\^\{?.", "*", written).replace("′", "'"), written, "symbol")
        case "number":
            return DefectTerm(re.sub(r",|\.0+$", "", written), written, "number")
        case "negation":
            return DefectTerm("not", "not", "word")
        case _:
            return DefectTerm(written, written, "operator")


@lru_cache(maxsize=1 << 16)
def _word(word: str, is_code: bool) -> DefectTerm:
    lower = word.lower()
    decomposed = unicodedata.normalize("NFD", word)
    if _ACCENTED.fullmatch(decomposed) and word != "à":
        return DefectTerm("$" + decomposed, word, "symbol")
    # Capitals may be for emphasis, as in "must NOT".
    if is_code or (_CODE_LIKE.search(word) and lower not in ("not", "never", "only", "all", "must")):
        return DefectTerm("`" + word.replace("::", "."), word, "identifier")
    if lower in _NUMBERS:
        return DefectTerm(_NUMBERS[lower], lower, "number")
    return DefectTerm(lower, lower, "filler") if lower in _FILLERS else DefectTerm(stem(lower), lower, "word")


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    # Imported late because it loads every language. A stemmer keeps state, so threads cannot share one.
    from snowballstemmer import stemmer

    american = re.sub(r"(?<=...)is(?=(?:e[ds]?|ing|ation)$)", "iz", word)
    return str(stemmer("english").stemWord(american)) if word.isalpha() and len(word) < _TOO_LONG_TO_STEM else word


def against(one: DefectTerm, other: DefectTerm) -> str:
    return " against ".join(f"“{text}”" for text in sorted((one.written, other.written)))
