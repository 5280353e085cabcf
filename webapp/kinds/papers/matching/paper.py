"""A record as matching sees it."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from operator import attrgetter
from typing import Any

from webapp.common import parallel
from webapp.common.parts import in_parts
from webapp.engine.types import Data, without
from webapp.kinds.papers.matching.people import Byline, author_names, read_byline
from webapp.kinds.papers.matching.places import Place, read_place
from webapp.kinds.papers.matching.stages import Stage, stage, without_version
from webapp.kinds.papers.matching.titles import Title, folded, own_words, read_title
from webapp.kinds.papers.matching.venues import Venue, read_venue
from webapp.kinds.papers.publication_types import (
    ERRATUM,
    FROM_A_MEETING,
    IN_A_JOURNAL,
    MEETING_ABSTRACT,
    RETRACTION,
    meanings,
)
from webapp.kinds.papers.references.types import FOUND_DOI

_ARXIV = re.compile(r"arxiv(?:\.org/(?:abs|pdf)/|[:. /]+)(?:abs/)?(\d{4}\.\d{4,5}|[a-z-]{4,12}/\d{7})", re.I)
_COCHRANE = re.compile(r"\b(?:cd|mr)\d{6}\b", re.I)
_LONGEST_ABSTRACT = 2
"""The most pages, where only a supplement or a remark suggests a meeting abstract."""
_LONGEST_LISTED_ABSTRACT = 4
"""The most pages, where a database says that the item is from a meeting."""
_Texts = tuple[str, str, Sequence[str]]
"""A title, a venue and authors."""
_TEXTS_A_PART = 500
_YEARS = {str(year): year for year in range(1000, 2200)}


@dataclass(slots=True)
class Paper:
    """A prepared record. Its numbers are 0, and its texts empty, where the record is silent.

    Long text stays in `data`, to save memory.
    """

    data: Data
    title: str
    other_title: str
    own_words: int
    translated: bool
    notice: str
    part: str
    edition: str
    byline: Byline
    year: int
    venue: Venue
    place: Place
    doi: str
    pmid: str
    series_id: str
    """What all versions of a work share: an arXiv or Cochrane number, or a DOI without its version."""
    registration: str
    """Its own number, if it is an entry in a trial register."""
    stage: Stage
    type: str
    in_supplement: bool
    is_abstract: bool
    """Whether it looks like a meeting abstract."""

    is_bare: bool
    """Whether it has no identifier and no pages, as from a search engine or a PDF."""
    is_citation: bool
    """Whether it lacks even a year, as when a search engine took it from a list of references."""

    @property
    def is_cochrane(self) -> bool:
        return self.venue.is_cochrane or self.series_id.startswith(("cd", "mr"))

    @property
    def arxiv_number(self) -> str:
        return "" if self.is_cochrane or self.series_id.startswith("10.") else self.series_id

    @property
    def is_book(self) -> bool:
        """Whether it is a whole book, by its type or else by having an ISBN and no place in any venue."""
        stands_alone = not (self.venue.name or self.place.pages.first)
        return self.type == "book" or (self.type in ("", "other") and "isbn" in self.data and stands_alone)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it for another core. The extras stay behind, since they are large and no rule reads them."""
        data, *rest = _ALL_FIELDS(self)
        return Paper, (without(data, "extra"), *rest)


_ALL_FIELDS = attrgetter(*(field.name for field in fields(Paper)))


def prepare(data: Data) -> Paper:
    return _paper(data, *_read_texts([_texts(data)])[0])


def prepare_all(records: Sequence[Data]) -> Iterator[Paper]:
    """Titles and names are most of the work, and little to send to another core."""
    read = chain.from_iterable(parallel.spread(_read_texts, in_parts(map(_texts, records), _TEXTS_A_PART)))
    return (_paper(data, *its) for data, its in zip(records, read, strict=True))


def _texts(data: Data) -> _Texts:
    return data.get("title", ""), data.get("journal") or data.get("journal_abbreviation", ""), author_names(data)


def _read_texts(texts: list[_Texts]) -> list[tuple[Title, int, Byline]]:
    read = []
    for raw_title, venue, names in texts:
        title = read_title(raw_title)
        read.append((title, own_words(title.text, read_venue(venue).name), read_byline(names)))
    return read


def _paper(data: Data, title: Title, its_own_words: int, byline: Byline) -> Paper:
    get = data.get
    year = _YEARS.get(get("year", ""), 0)
    venue = read_venue(get("journal") or get("journal_abbreviation", ""))
    place = read_place(data)
    pages = place.pages
    in_supplement = place.supplement > 0 or pages.prefix in ("s", "a")
    types = meanings(get("publication_types", ()))
    notice = title.notice or next((meaning for meaning in types if meaning in (ERRATUM, RETRACTION)), "")
    is_abstract = venue.prints_abstracts or _is_meeting_abstract(data, types, pages.length, in_supplement)
    its_stage = stage(data)
    is_bare = not (get("doi") or get("pmid") or pages.first)
    other_title = title.other
    if not other_title and "original_title" in data:
        other_title = read_title(data["original_title"]).text
    its_type = get("type", "")
    edition = _edition(data["edition"]) if its_type == "book" and "edition" in data else title.edition
    is_registration = its_type == "registration"
    registration = data["registration_numbers"][0] if is_registration and get("registration_numbers") else ""
    is_citation = is_bare and not (year or is_registration)
    return Paper(
        data,
        title.text,
        other_title,
        its_own_words,
        title.translated,
        notice,
        title.part,
        edition,
        byline,
        year,
        venue,
        place,
        get("doi") or get(FOUND_DOI, ""),
        get("pmid", ""),
        _series_id(data, venue, its_stage),
        registration,
        its_stage,
        its_type,
        in_supplement,
        is_abstract,
        is_bare,
        is_citation,
    )


def _is_meeting_abstract(data: Data, types: Container[str], pages: int, in_supplement: bool) -> bool:
    if MEETING_ABSTRACT in types:
        return True
    if FROM_A_MEETING in types and IN_A_JOURNAL in types:
        return pages <= _LONGEST_LISTED_ABSTRACT
    return pages <= _LONGEST_ABSTRACT and (
        in_supplement or data.get("title", "").lower().rstrip(" .").endswith("[abstract]")
    )


def _edition(raw: str) -> str:
    number = re.match(r"\d{1,2}(?!\d)", folded(raw))
    return number[0] if number else ""


def _series_id(data: Data, venue: Venue, its_stage: Stage) -> str:
    doi, url = data.get("doi", ""), data.get("url", "")
    if venue.is_cochrane or doi.startswith("10.1002/14651858"):
        found = _COCHRANE.search(f"{doi} {data.get('pages', '')} {data.get('article_number', '')} {url}")
        return found[0].lower() if found else ""
    if its_stage == Stage.WORKING_PAPER or "arxiv" in url:
        found = _ARXIV.search(f"{doi} {url} {data.get('journal', '')} arxiv:{data.get('volume', '')}")
        if found:
            return found[1].lower()
    return without_version(doi)
