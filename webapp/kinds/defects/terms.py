"""Cuts a text into terms: words, numbers, operators, and the names of symbols, identifiers and numbered things."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

LONGEST = 4000
"""How many characters of a text are compared."""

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
    """Takes text that went through `notation.fold`."""
    terms = []
    for token in _TOKEN.finditer(folded):
        if word := token["word"]:
            terms.append(_word(word, bool(token["call"]) or folded[token.start() - 1 : token.end() + 1] == f"`{word}`"))
        elif token["thing"] or token["bracketed"]:
            thing, sort = _NUMBERED.get((token["thing"] or "").lower(), _NUMBERED["equation"])
            numbers = re.findall(r"[A-Z\d][\w.]*", token["which"] or token["bracketed"])
            terms += [DefectTerm(f"{thing} {number}", f"{thing} {number}", sort) for number in numbers]
        elif label := token["label"]:
            terms.append(DefectTerm(label, label, "equation" if label.startswith("eq") else "result"))
        elif path := token["path"]:
            terms.append(_word(path, True))
        elif symbol := token["symbol"]:
            terms.append(DefectTerm("$" + re.sub(r"\^\{?.", "*", symbol).replace("′", "'"), symbol, "symbol"))
        elif number := token["number"]:
            terms.append(DefectTerm(re.sub(r",|\.0+$", "", number), number, "number"))
        elif operator := token["operator"]:
            terms.append(DefectTerm(operator, operator, "operator"))
        elif token["negation"]:
            terms.append(DefectTerm("not", "not", "word"))
    return terms


@lru_cache(maxsize=1 << 16)
def _word(word: str, is_code: bool) -> DefectTerm:
    lower = word.lower()
    if _ACCENTED.fullmatch(apart := unicodedata.normalize("NFD", word)) and word != "à":
        return DefectTerm("$" + apart, word, "symbol")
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
    return str(stemmer("english").stemWord(american)) if word.isalpha() and len(word) < 40 else word


def against(one: DefectTerm, other: DefectTerm) -> str:
    return " against ".join(f"“{text}”" for text in sorted((one.written, other.written)))
