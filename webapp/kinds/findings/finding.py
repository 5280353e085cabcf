"""A finding as matching sees it."""

import re
from dataclasses import dataclass

from webapp.engine.types import Data
from webapp.kinds.defects.notation import fold
from webapp.kinds.defects.statement import LONGEST, Name, Statement, read_statement
from webapp.kinds.findings.location import Chunk, Location, chunk_of, parse_location
from webapp.kinds.findings.problems import LOOSE_TYPES, TYPES, ProblemType, boilerplate, types_in
from webapp.kinds.findings.record import text_of, value_of

_MOST_SUBJECTS = 12
_SENTENCE_END = re.compile(r"(?<=[^.\s]{4}[.;])\s+(?=[^\d(])")
_MARKUP = re.compile(r"\\(?:left|right|[,;:! ])|[\s${}\"'.,;…]")


@dataclass(frozen=True, slots=True)
class Finding:
    texts: tuple[str, str, str]
    """Its title, description and quote, as written."""
    spotter: str
    location: Location
    chunk: Chunk | None
    title: Statement
    whole: Statement
    """The title and the description together."""
    quote: Statement
    passage: str
    """The quote without spacing and markup."""
    subjects: tuple[Name, ...]
    """What the title names, and of other sorts, what the description's first sentence names. Failing both, the
    quote's only symbol."""
    types: frozenset[ProblemType]
    """Its problems: the title's, else the description's, else, if the title says no more, its spotter's name's."""
    title_types: frozenset[ProblemType]
    side_types: frozenset[ProblemType]
    """The problems that the title reports, and those that the description mentions."""
    title_gist: frozenset[str]
    gist: frozenset[str]
    quote_gist: frozenset[str]
    """The terms of the title, of the whole and of the quote, without those that any finding may use."""


def prepare(data: Data) -> Finding:
    texts = text_of(data, "title"), text_of(data, "description"), text_of(data, "quoted_text")
    quoted = fold(texts[2][:LONGEST])
    description = fold(texts[1][:LONGEST], quoted)
    heading = fold(texts[0][:LONGEST], description + quoted)
    opening = _SENTENCE_END.split(description, maxsplit=1)[0]
    heading = heading or opening
    title, whole, quote = map(read_statement, (heading, f"{heading}. {description}", quoted))

    named = [name for name in title.names.values() if name.sort != "section"]
    sorts = {"section", *(name.sort for name in named)}
    subjects = (*named, *(name for name in read_statement(opening).names.values() if name.sort not in sorts))
    subjects = subjects[:_MOST_SUBJECTS]
    quoted_symbols = [name for name in quote.names.values() if name.sort == "symbol"]
    if not subjects and not _gist(title) and len(quoted_symbols) == 1:
        subjects = (quoted_symbols[0],)  # As under the title "Undefined symbol".
    about_a_symbol = any(name.sort == "symbol" for name in subjects)
    spotter = text_of(data, "spotter") or text_of(data, "path").rpartition("/")[2]
    title_types, side_types = types_in(heading, about_a_symbol), types_in(description, about_a_symbol)
    types = title_types or side_types
    if len(side_types) == 1 and types.issubset(LOOSE_TYPES) and side_types.issubset(TYPES):
        types = side_types  # Under a title that says "unsupported", the description says how.
    if not types and not _gist(title):
        types = types_in(re.sub("[_-]", " ", spotter[:100]), about_a_symbol)
    return Finding(
        texts,
        spotter,
        parse_location(value_of(data, "location")),
        chunk_of(data),
        title,
        whole,
        quote,
        _MARKUP.sub("", quoted),
        subjects,
        types,
        title_types,
        side_types,
        _gist(title),
        _gist(whole),
        _gist(quote),
    )


def _gist(statement: Statement) -> frozenset[str]:
    """Identifiers count by their words, so that a quoted term meets the same term without quotes."""
    spelled = (name.parts for name in statement.names.values())
    return statement.words.union(*spelled) - boilerplate()
