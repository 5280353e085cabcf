"""Reads a sentence about a defect into the things that it names and the words that it says of them."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal, NamedTuple

from webapp.kinds.defects.vocabulary import ASIDE, CLAUSE_STARTS, EXCEPTION, FILLER, NEGATIONS, NUMBERS, rephrase, term

LONGEST = 4000
"""How many characters of a text are compared."""

Sort = Literal["identifier", "error", "literal", "symbol", "equation", "result", "display", "section", "source"]

# What a document numbers. Each thing's full name is followed by its short forms.
_SPELLINGS: dict[Sort, str] = {
    "equation": "equation eq eqn formula inequality",
    "result": "theorem thm, lemma, proposition prop, corollary cor, definition def, assumption, algorithm alg, "
    "hypothesis, remark, claim, step, model, experiment, study, column, footnote",
    "display": "table tab, figure fig",
    "section": "section sec §, appendix, chapter, line, page, paragraph",
}
_NUMBERED = {
    spelling: (thing.split()[0], sort)
    for sort, things in _SPELLINGS.items()
    for thing in things.split(",")
    for spelling in thing.split()
}
_LABELS: dict[str, Sort] = {"eq": "equation", "tab": "display", "fig": "display", "sec": "section"}
_NUMBER = r"\(?(?:[A-Z]\.?)?\d{1,4}(?:\.\d{1,3}){0,3}[a-z]?\b\)?"
_TOKEN = re.compile(
    rf"""(?P<numbered>(?<!\w)(?P<what>(?i:{"|".join(_NUMBERED)}))
            (?:s\.?\s?{_NUMBER}(?:(?:,\s|,?\sand\s|-){_NUMBER}){{0,8}}|\.?\s?{_NUMBER}|\s(?:[IVX]{{1,4}}|[A-H])\b))
      | \\(?:eq|auto|[cC])?ref\{{(?P<label>[^{{}}]{{1,80}})\}}
      | \\cite[a-z]{{0,6}}\{{(?P<cited>[^{{}}]{{1,200}})\}}
      | (?P<author>\b[A-Z][a-z]{{1,30}})(?:\set\sal\.?|\s(?:and|&)\s[A-Z][a-z]{{1,30}})?,?\s\((?:19|20)\d\d[a-z]?\)
      | `(?P<code>[^`\n]{{1,60}})` | "(?P<double>[^"\n]{{1,60}})" | (?<!\w)'(?P<single>[^'\n]{{1,60}})'(?!\w)
      | (?P<sign>\\[A-Za-z]+|[∂∇⊕-⊡⋆∘⊥⊤†])
      | (?<=\w)'s\b | \b(?:e\.g|i\.e)\. | \((?P<bracketed>\d{{1,2}})\)
      | (?P<path>(?<![\w./*-])(?=[\w.]{{0,60}}[/-])[\w./*-]{{1,160}}\.[a-z]{{1,5}}\b)
      | (?P<number>(?:(?<![\w)])-)?\d+(?:,\d{{3}})*(?:\.\d+)*)
      | (?P<prefixed>(?<![\w-])[a-z]-(?=[a-z]{{3}}))
      | (?P<word>(?:(?<![\w-])--[a-z][\w-]*|(?<!\w)/\w[\w/-]*|\w[\w\u0300-\u036f]*(?:(?:\.|::)[^\W\d]\w*)*))
            (?P<call>\()?
      | (?P<operator>[<>!]=|(?<=\s)[<>](?=\s)) | (?P<stop>[.,;:—])""",
    re.VERBOSE,
)
_SYMBOL = re.compile(r"[A-Za-zΑ-ω](?:[\u0300-\u036f]{1,2})?(?:_[^\W_]{1,4})?")
_DECORATION = re.compile(r"(?<![*'].)(?:(?P<prime>['′]{1,2})(?!\w)|\^\{?\s?[*∗⋆]|\*(?=[\s$.,;)]|$))")
_ARTICLE_AS_SYMBOL = re.compile(r"(?<=\$)[aAIs](?=[$ ^(])|(?<=[a-z] )A(?! [A-Z])")
_CODE_LIKE = re.compile(r"[_./:]|^--|[a-z][A-Z]|^[A-Z]{2}|[A-Za-z]\d")
_ERROR = re.compile(r".(?:Error|Exception|Warning)$")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_VALUES = frozenset({"none", "null", "nil", "true", "false"})


class Name(NamedTuple):
    """Something that a statement points at, such as an identifier, a symbol or an equation."""

    sort: Sort
    key: str
    shown: str
    parts: frozenset[str] = frozenset()
    """The terms that would spell it out in prose: `max_size` is "the maximum size"."""
    bare_keys: tuple[str, ...] = ()
    """The key without one, two or more leading qualifiers: `get` for `Cache.get`, and `a.py` for `src/a.py`."""


@dataclass(frozen=True, slots=True)
class Statement:
    names: dict[str, Name]
    """By key, in the order of the text."""
    bare_names: frozenset[str]
    """The keys of its identifiers without their qualifiers."""
    words: frozenset[str]
    """The terms outside names, numbers among them."""
    sequence: tuple[str, ...]
    """The keys of names and the terms, in the order of the text, without asides."""
    denied: frozenset[str]
    """The first term after each "not", "never" or "without"."""
    negated: frozenset[str]
    """Those, and the rest of their clauses."""
    aside: frozenset[str]
    """What stands only after "instead of" or "so that". It may match, but it need not."""
    route: tuple[str, str]
    """The terms after "from" and "to", or empty strings."""
    spelling: dict[str, str]
    """Each term as it was written."""

    @property
    def keys(self) -> list[str]:
        """Its terms for an index, in a fixed order."""
        return sorted(self.words.union(self.names, *(name.parts for name in self.names.values())))

    def show(self, key: str) -> str:
        return self.names[key].shown if key in self.names else self.spelling.get(key, key)


def read_statement(folded: str) -> Statement:
    """Takes text that went through `notation.fold`."""
    reader = _Reader()
    reader.read(rephrase(folded[:LONGEST]))
    return Statement(
        reader.names,
        frozenset(bare for name in reader.names.values() for bare in name.bare_keys),
        frozenset(reader.spelling),
        tuple(reader.sequence),
        frozenset(reader.denied),
        frozenset(reader.negated),
        frozenset(reader.aside.difference(reader.sequence)),
        (reader.after.get("from", ""), reader.after.get("to", "")),
        reader.spelling,
    )


class _Reader:
    def __init__(self) -> None:
        self.names: dict[str, Name] = {}
        self.spelling: dict[str, str] = {}
        self.sequence: list[str] = []
        self.denied: set[str] = set()
        self.negated: set[str] = set()
        self.aside: set[str] = set()
        self.after: dict[str, str] = {}
        self.preposition = ""
        self.denying = self.negating = self.in_aside = False

    def read(self, text: str) -> None:
        for token in _TOKEN.finditer(text):
            if word := token["word"]:
                if len(word) == 1 and _ARTICLE_AS_SYMBOL.match(text, token.start()):
                    self.name(Name("symbol", "$" + word, word))
                elif len(word) < 9 and (mark := _DECORATION.match(text, token.end())) and _is_symbol(word):
                    # x' and x* are other things than x.
                    decoration = "′" * len(mark["prime"]) if mark["prime"] else "*"
                    self.name(Name("symbol", "$" + unicodedata.normalize("NFD", word) + decoration, word + decoration))
                else:
                    self.word(word, called=bool(token["call"]))
            elif path := token["path"]:
                self.identifier(path, "identifier", path)
            elif sign := token["sign"]:
                self.name(Name("symbol", "$" + sign, sign))
            elif token["stop"]:
                self.denying = self.negating = self.in_aside = False
            elif literal := token["number"] or token["operator"] or token["prefixed"]:
                self.term(re.sub(r",|\.0+$", "", literal), literal)
            elif quoted := token["code"] or token["double"] or token["single"]:
                self.quoted(quoted.strip(" $.,"), is_code=bool(token["code"]))
            elif token["numbered"]:
                what, sort = _NUMBERED[token["what"].lower()]
                for number in re.findall(r"[A-Z\d][\w.]*", token["numbered"][len(token["what"]) :]):
                    self.name(Name(sort, f"{what} {number}", f"{what} {number}"))
            elif number := token["bracketed"]:
                self.name(Name("equation", f"equation {number}", f"equation {number}"))
            elif label := token["label"]:
                self.name(Name(_LABELS.get(label.partition(":")[0], "result"), f"label {label}", label))
            elif source := token["cited"] or token["author"]:
                self.name(Name("source", f"source {source.lower()}", source, _parts(source)))

    def word(self, word: str, called: bool) -> None:
        lower = word.lower()
        if word == ASIDE:
            self.in_aside = True
        elif len(word) < 9 and _is_symbol(word):
            self.name(Name("symbol", "$" + unicodedata.normalize("NFD", word), word))
        elif called or (_CODE_LIKE.search(word) and not _is_shouted(word) and word not in (EXCEPTION, "_")):
            self.identifier(word, "identifier", word + "()" * called)
        elif lower in NEGATIONS:
            self.denying = self.negating = True
        else:
            if lower in CLAUSE_STARTS:
                self.denying = self.negating = False
                self.in_aside &= lower not in ("when", "if", "once", EXCEPTION, "for", "but")
            if lower in ("from", "to", "into"):
                self.preposition = lower.removeprefix("in")
            if lower not in FILLER and word != "_":
                self.term(NUMBERS.get(lower) or term(lower), lower)

    def quoted(self, text: str, is_code: bool) -> None:
        is_phrase = not re.fullmatch(r"[\w./:-]+(?:\(\))?", text) if is_code else text.count(" ") > 3
        if is_phrase or text.lower() in _VALUES or _is_symbol(text) or text.isdecimal():
            self.read(text)
        elif text:
            self.identifier(text.removesuffix("()"), "identifier" if is_code else "literal", text)

    def identifier(self, text: str, sort: Sort, shown: str) -> None:
        key = "`" + re.sub(r"(?<=[A-Z]{2})s$", "", text).lower().replace("::", ".")
        bare = tuple("`" + key[mark.end() :] for mark in re.finditer(r"[./](?=.)", key[:200]))
        self.name(Name("error" if _ERROR.search(text) else sort, key, shown, _parts(text), bare))

    def name(self, name: Name) -> None:
        self.names.setdefault(name.key, name)
        self.add(name.key)

    def term(self, key: str, written: str) -> None:
        self.spelling.setdefault(key, written)
        self.add(key)

    def add(self, key: str) -> None:
        if self.in_aside:
            self.aside.add(key)
            return
        self.sequence.append(key)
        self.after.setdefault(self.preposition, key)
        self.preposition = ""
        if self.negating:
            self.negated.add(key)
        if self.denying:
            self.denied.add(key)
            self.denying = False


def _is_symbol(word: str) -> bool:
    return word not in ("a", "A", "I", "s", "à") and bool(_SYMBOL.fullmatch(unicodedata.normalize("NFD", word)))


def _is_shouted(word: str) -> bool:
    """Capitals for emphasis, as in "must NOT"."""
    lower = word.lower()
    return word.isupper() and (lower in NEGATIONS or lower in _VALUES or (lower in FILLER and lower != "get"))


def _parts(identifier: str) -> frozenset[str]:
    return frozenset(term(part.lower()) for part in _PARTS.findall(identifier))
