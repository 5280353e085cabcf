"""A finding as matching sees it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from webapp.engine.types import Data
from webapp.kinds.defects.notation import fold
from webapp.kinds.defects.terms import LONGEST, DefectTerm, read_terms
from webapp.kinds.defects.values import as_keyword
from webapp.kinds.findings.record import Chunk, Location, chunk_of, parse_location, text_of, value_of

UNDEFINED, OVERLOADED = "an undefined term", "a symbol with two meanings"
WRONG_SIGN, WRONG_FACTOR = "a wrong sign", "a wrong factor"

_NO = r"(?:no|not|never|without|missing|lacks?|needs?)(?: (?!with\b)\S+){0,2}"
# Reviewers report these few problems in a line, and in words that have nothing in common. Similarity cannot see that
# "undefined" and "never introduced" are one complaint.
_PATTERNS = {
    UNDEFINED: rf"""undefined(?! (?:at|when|if)\b)|unexplained (?:symbol|notation|variable|parameter|acronym|term)
        |{_NO} (?:defined|definition|introduced|explained|explanation|spelled out|expanded)
        |before (?:\S+ ){{0,2}}(?:defined|definition|introduced)|(?:defined|introduced) only""",
    OVERLOADED: r"overloaded|re-?used|redefined|(?:two|multiple|different) (?:meanings|quantities)",
    WRONG_SIGN: r"sign (?:error|mistake)|(?:wrong|incorrect|flipped) sign|minus|should be (?:negative|positive)",
    WRONG_FACTOR: r"factor of (?:\d|two)\S*|(?:missing|extra|wrong) factor",
    "a missing citation": rf"uncited|unsourced|{_NO} (?:citations?|references?|source)|citation (?:needed|missing)",
    "a causal claim": r"causal(?:ity)?|causation|correlational|(?:association|correlation)s? (?:as|is not)",
    "a claim that is too general": r"(?:over-?)?generali[sz]\w+|external validity",
    "an overstated claim": r"over-?(?:claim|stat|sell)\w*|exaggerat\w+|too strong|unsupported|not supported",
    "missing uncertainty": r"error bars?|confidence intervals?",
}
_PROBLEMS = {
    label: re.compile(r"\b(?:{})\b".format(re.sub(r"\n *", "", pattern)), re.IGNORECASE)
    for label, pattern in _PATTERNS.items()
}

_BRIEF = 20
"""The most terms in a description that is too brief for its wording to tell much."""
_PARTICULAR, _PARTICULAR_WITH_A_FIGURE = 7, 4
"""The fewest terms in a quote that is no stock phrase, and the fewest if one of them is a number or a name."""
_TAKEN_UP = 3
_OF_TESTS = re.compile(r"(?<![a-z])(?:(?:un)?test(?:s|ed|ing)?|coverage)(?![a-z])", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[^.\s]{4}[.;])\s+(?=[^\d(])")
_MARKUP = re.compile(r"\\(?:left|right|[,;:! ])|[\s${}\"'.,;…]")


def problems_in(text: str) -> frozenset[str]:
    return frozenset(label for label, pattern in _PROBLEMS.items() if pattern.search(text))


def without_problems(text: str) -> str:
    """The text without its words for well-known problems. What is left says what the problem is with."""
    for pattern in _PROBLEMS.values():
        text = pattern.sub(lambda found: " ".join(found[0].split()[1:-1]), text)
    return text


class Texts(NamedTuple):
    """A finding's texts, as they were written."""

    title: str
    description: str
    quote: str


@dataclass(frozen=True, slots=True)
class Finding:
    texts: Texts
    spotter: str
    location: Location
    chunk: Chunk | None
    title: list[DefectTerm]
    description: list[DefectTerm]
    quote: list[DefectTerm]
    passage: str
    """The quote without spacing and markup."""
    brief: bool
    problems: frozenset[str]
    """The well-known problems that its title reports, or else its description, if that is brief."""
    subjects: list[DefectTerm]
    """The symbols, equations and so on that its title names. An undefined symbol may be named elsewhere."""
    topic: list[DefectTerm]
    """Its title without the words for a well-known problem."""
    category: str
    of_tests: bool
    """Whether its title, its category or its first sentence speaks of tests."""

    @property
    def quotes_a_stock_phrase(self) -> bool:
        """Whether its quote says so little that a document may have it anywhere, as with "data not shown"."""
        has_figure = any(term.sort == "number" or term.is_name for term in self.quote)
        return len(self.quote) < (_PARTICULAR_WITH_A_FIGURE if has_figure else _PARTICULAR)

    @property
    def speaks_of_its_quote(self) -> bool:
        """Whether it takes up what its quote says. If not, it could be said of any passage of that sort."""
        said = {term.key for term in (*self.title, *self.description)}
        taken_up = {term.key: term for term in self.quote if term.key in said}.values()
        return len(taken_up) >= _TAKEN_UP or any(term.sort != "word" for term in taken_up)


def prepare(data: Data) -> Finding:
    texts = Texts(text_of(data, "title"), text_of(data, "description"), text_of(data, "quoted_text"))
    quoted = fold(texts.quote[:LONGEST])
    described = fold(texts.description[:LONGEST], quoted)
    opening = _SENTENCE_END.split(described, maxsplit=1)[0]
    heading = fold(texts.title[:LONGEST], described + quoted) or opening
    title, description, quote = _terms(heading), _terms(described), _terms(quoted)
    brief = len(description) <= _BRIEF
    problems = problems_in(heading) or problems_in(described if brief else "")
    subjects = [term for term in title if term.is_name]
    if problems & {UNDEFINED, OVERLOADED} and not any(term.sort in ("symbol", "identifier") for term in subjects):
        subjects += _implied_symbol(description, quote, brief)
    category = as_keyword(value_of(data, "category"))
    return Finding(
        texts=texts,
        spotter=text_of(data, "spotter") or text_of(data, "path").rpartition("/")[2],
        location=parse_location(value_of(data, "location")),
        chunk=chunk_of(data),
        title=title,
        description=description,
        quote=quote,
        passage=_MARKUP.sub("", quoted),
        brief=brief,
        problems=problems,
        subjects=subjects,
        topic=_terms(without_problems(heading)),
        category=category,
        of_tests=bool(_OF_TESTS.search(f"{heading} {category} {opening}")),
    )


def _implied_symbol(description: list[DefectTerm], quote: list[DefectTerm], brief: bool) -> list[DefectTerm]:
    """The symbol that a title such as "Undefined symbol" means, if the other texts leave only one."""
    symbols = [term for term in description if term.sort == "symbol"]
    if brief:
        symbols = symbols[:1]
    if not symbols:
        symbols = [term for term in quote if term.sort == "symbol"]
    return symbols[:1] if len({term.key for term in symbols}) == 1 else []


def _terms(folded: str) -> list[DefectTerm]:
    return [term for term in read_terms(folded) if term.sort != "filler"]
