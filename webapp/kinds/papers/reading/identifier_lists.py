"""Reads a list of DOIs or PMIDs, as text or as a sheet of one column."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from webapp.formats import spreadsheet, text
from webapp.formats.types import Entry, InputFile, Problem, Reading, RecordCounter
from webapp.kinds.papers.reading import identifiers
from webapp.kinds.papers.reading.assembly import assemble

FORMAT = "List of DOIs or PMIDs"

_LINES_JUDGED = 50
_SHARE_NEEDED = 0.8
_STRAY_LINES = 2
"""However short a list without a heading is, it may have so many other lines, if they are the fewer."""
# A DOI may hold a comma or a semicolon, so one parts two items only if an identifier or a space follows.
_BETWEEN = re.compile(r"""(?:[\s"']|(?<=\s)OR(?=\s)|[,;|](?=[\s"',;]|$|10\.\d{4}|https?:|doi:|PMID|\d{5,9}\b))+""")
_LABEL = re.compile(r"^(?:[-*•]|\[?\d{1,4}[.)\]])\s+|\b(?:doi|pmid):?\s+|\[(?:pmid|uid|doi)\]|^\[|\]$", re.IGNORECASE)
_PMID = re.compile(
    r"(?:pmid:?|https?://[\w.]*ncbi\.nlm\.nih\.gov/(?:pubmed/)?)?([1-9]\d{0,8})(?:\.0|/)?", re.IGNORECASE
)
_SHORTEST_TELLING_PMID = 5
"""Shorter numbers are more likely years or row numbers."""
_NAMES_PMIDS = re.compile(r"pmid|pubmed|medline", re.IGNORECASE)


class _PlacedText(NamedTuple):
    place: str
    text: str


class _Identifier(NamedTuple):
    field: str
    value: str

    @property
    def is_telling(self) -> bool:
        """Whether it can hardly be anything but an identifier."""
        return self.field == "doi" or len(self.value) >= _SHORTEST_TELLING_PMID


def read(file: InputFile) -> Reading | None:
    """The file's identifiers as records, or None unless it is such a list. A heading may stand above it."""
    first = [line.text for line in islice(_lines(file), _LINES_JUDGED)]
    has_heading = len(first) > 1 and not _found(first[0])
    start = 1 if has_heading else 0
    rows = [_found(line) for line in first[start:]]
    telling = [row for row in rows if any(one.is_telling for one in row)]
    has_few_others = not has_heading and len(rows) - len(telling) <= min(_STRAY_LINES, len(telling) - 1)
    if not telling or not (has_few_others or len(telling) >= _SHARE_NEEDED * len(rows)):
        return None
    if has_heading:
        # Under a heading, numbers may be any database's, and several on a line are a table's columns.
        has_numbers = any(one.field == "pmid" for row in rows for one in row)
        has_columns = len({one.field for one in telling[0]}) > 1
        if has_columns or (has_numbers and not _NAMES_PMIDS.search(first[0])):
            return None
    return Reading(FORMAT, _entries(islice(_lines(file), start, None)), counter=RecordCounter(rb"[\s,;|]", _count))


def _lines(file: InputFile) -> Iterator[_PlacedText]:
    lines: Iterable[tuple[str, str]]
    if spreadsheet.is_workbook(file):
        lines = ((row.place, row.raw) for _, rows in spreadsheet.sheets(file) for row in rows)
    else:
        lines = ((f"line {number}", line) for number, line in enumerate(text.lines(file), 1))
    return (_PlacedText(place, line.strip()) for place, line in lines if line.strip(' \t\n,;"[]\xa0'))


def _found(line: str) -> list[_Identifier]:
    """The identifiers in a line that holds nothing else."""
    found = []
    for item in filter(None, _BETWEEN.split(_LABEL.sub("", line))):
        pmid, doi = _PMID.fullmatch(item), identifiers.own_doi(item)
        if pmid:
            found.append(_Identifier("pmid", pmid[1]))
        elif doi:
            found.append(_Identifier("doi", doi))
        else:
            return []
    # A short number beside a longer one is a year or a row's number.
    is_row = len(found) > 1 and not all(one.is_telling for one in found)
    return [] if is_row else found


def _entries(lines: Iterator[_PlacedText]) -> Iterator[Entry | Problem]:
    for place, line in lines:
        found = _found(line)
        if not found:
            yield Problem(place, f"This line is no DOI or PMID, and was left out: {line[:80]!r}", True)
        elif len(found) == len(dict(found)):
            yield assemble(dict(found), {}, place, line)  # A DOI and a PMID on one line are one paper's.
        else:
            yield from (assemble({key: value}, {}, place, value) for key, value in found)


def _count(file: InputFile, most: int) -> int:
    return sum(1 for _ in islice(_lines(file), most))
