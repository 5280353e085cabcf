"""A finding as matching sees it."""

import re
from dataclasses import dataclass

from webapp.engine.types import Data
from webapp.kinds.defects.notation import fold
from webapp.kinds.defects.terms import LONGEST, Term, read_terms
from webapp.kinds.defects.values import as_keyword
from webapp.kinds.findings.location import Chunk, Location, chunk_of, parse_location
from webapp.kinds.findings.problems import OVERLOADED, UNDEFINED, problems_in, without_problems
from webapp.kinds.findings.record import text_of, value_of

_BRIEF = 20
"""The most terms in a description that is too brief for its wording to tell much."""
_PARTICULAR, _PARTICULAR_WITH_A_FIGURE = 7, 4
"""The fewest terms in a quote that is no stock phrase, and the fewest if one of them is a number or a name."""
_OF_TESTS = re.compile(r"(?<![a-z])(?:(?:un)?test(?:s|ed|ing)?|coverage)(?![a-z])", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[^.\s]{4}[.;])\s+(?=[^\d(])")
_MARKUP = re.compile(r"\\(?:left|right|[,;:! ])|[\s${}\"'.,;…]")


@dataclass(frozen=True, slots=True)
class Finding:
    texts: tuple[str, str, str]
    """Its title, description and quote, as written."""
    spotter: str
    location: Location
    chunk: Chunk | None
    title: list[Term]
    description: list[Term]
    quote: list[Term]
    passage: str
    """The quote without spacing and markup."""
    brief: bool
    problems: frozenset[str]
    """The well-known problems that its title reports, or else its description, if that is brief."""
    subjects: list[Term]
    """The symbols, equations and so on that its title names. An undefined symbol may be named elsewhere."""
    topic: list[Term]
    """Its title without the words for a well-known problem."""
    category: str
    of_tests: bool
    """Whether its title or its category speaks of tests."""

    @property
    def quotes_a_stock_phrase(self) -> bool:
        """Whether its quote says so little that a document may have it anywhere, as with "data not shown"."""
        has_figure = any(term.sort == "number" or term.is_name for term in self.quote)
        return len(self.quote) < (_PARTICULAR_WITH_A_FIGURE if has_figure else _PARTICULAR)


def prepare(data: Data) -> Finding:
    texts = text_of(data, "title"), text_of(data, "description"), text_of(data, "quoted_text")
    quoted = fold(texts[2][:LONGEST])
    described = fold(texts[1][:LONGEST], quoted)
    heading = fold(texts[0][:LONGEST], described + quoted) or _SENTENCE_END.split(described, maxsplit=1)[0]
    title, description, quote, topic = map(_terms, (heading, described, quoted, without_problems(heading)))
    brief = len(description) <= _BRIEF
    subjects = [term for term in title if term.is_name]
    problems = problems_in(heading) or problems_in(described if brief else "")
    if problems & {UNDEFINED, OVERLOADED} and not any(term.sort in ("symbol", "identifier") for term in subjects):
        # The title may say no more than "Undefined symbol".
        described_symbols, quoted_symbols = ([t for t in one if t.sort == "symbol"] for one in (description, quote))
        candidates = described_symbols[:1] if brief else described_symbols
        if len({term.key for term in candidates or quoted_symbols}) == 1:
            subjects.append((candidates or quoted_symbols)[0])
    category = as_keyword(value_of(data, "category"))
    return Finding(
        texts,
        text_of(data, "spotter") or text_of(data, "path").rpartition("/")[2],
        parse_location(value_of(data, "location")),
        chunk_of(data),
        title,
        description,
        quote,
        _MARKUP.sub("", quoted),
        brief,
        problems,
        subjects,
        topic,
        category,
        bool(_OF_TESTS.search(f"{heading} {category}")),
    )


def _terms(folded: str) -> list[Term]:
    return [term for term in read_terms(folded) if term.sort != "filler"]
