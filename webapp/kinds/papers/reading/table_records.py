"""Reads papers from the rows of a table."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial

from webapp.formats import counting, tables
from webapp.formats.csv_writer import unguarded
from webapp.formats.tables import Columns, NamedCells, column_key
from webapp.formats.types import Entry, InputFile, Problem, Reading
from webapp.kinds.papers.reading import parts
from webapp.kinds.papers.reading.columns import COLUMNS, WEB_OF_SCIENCE
from webapp.kinds.papers.reading.dialect import Dialect
from webapp.kinds.papers.reading.own_output import OWN_COLUMNS

_FrozenMapping = tuple[tuple[str, str], ...]
"""The user's mapping of columns, in a form that a cache can hold."""

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|sum|summe|count:?", re.IGNORECASE)
_AMBIGUOUS = {"source", "number", "date", "type", "key", "summary", "publication", "page", "published", "month"}
_OWN_SHEET_COLUMNS = 16
_OF_EXPORTS = {"eid", "entrezuid", "fulltexturl", "nctnumber", "trialid"}
_IDENTIFYING = {"doi", "pmid"}
_EXPECTED = {"authors": {"author", "authors", "organisations", "sponsor"}, "year": {"year", "date", "citation"}}


def columns(mapping: Mapping[str, str]) -> Columns:
    required = {"title", *_IDENTIFYING.intersection(mapping.values())}
    return Columns(COLUMNS.known(), required, mapping, sufficient={*_IDENTIFYING, "authors", "author"})


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    format, header, first, lines = tables.read_lines(file, columns(mapping))
    layout = _dialect(header).mapped(mapping).layout(header, first)
    certain = not {"authors", "year", "doi", "pmid", "journal", "abstract"}.isdisjoint(layout.fields)
    keys = set(map(column_key, header))
    # A database's export has many columns, or one of its own. A sheet of one's own may use these words for anything.
    guessed = (
        not mapping
        and len(header) < _OWN_SHEET_COLUMNS
        and not keys.isdisjoint(_AMBIGUOUS)
        and keys.isdisjoint(_OF_EXPORTS)
    )
    return Reading(
        format,
        _entries(lines, mapping),
        certain,
        counting.TABLE_ROWS.get(format),
        layout._replace(guessed=guessed),
    )


def _entries(lines: Iterator[NamedCells | Problem], mapping: Mapping[str, str]) -> Iterator[Entry | Problem]:
    for item in parts.entries(partial(_entry, tuple(mapping.items())), _rows(lines, mapping)):
        if isinstance(item, Entry) and not any(map(item.data.get, ("title", "doi", "pmid", "authors", "journal"))):
            yield Problem(
                item.place, "The row has no title, authors, journal or DOI. It was kept, but may be no paper."
            )
        yield item


def _rows(lines: Iterator[NamedCells | Problem], mapping: Mapping[str, str]) -> Iterator[parts.RawRecord | Problem]:
    header: tuple[str, ...] = ()
    for line in lines:
        if isinstance(line, Problem):
            yield line
            continue
        if line.header is not header:
            header = line.header
            yield from _gaps(header, mapping)
        if _is_total(line):
            yield Problem(line.place, "This row is a total, not a paper, and was left out.")
        else:
            yield parts.RawRecord((header, line.cells), line.place, line.raw)


def _entry(mapping: _FrozenMapping, row: tuple[tuple[str, ...], dict[str, str]]) -> Entry:
    header, cells = row
    dialect, is_own = _mapped(header, mapping)
    if is_own:
        values = {name: [unguarded(cell)] for name, cell in cells.items()}
    else:
        missing = dialect.missing
        values = {name: [cell] for name, cell in cells.items() if cell not in missing}
    return dialect.entry(values)


@lru_cache(maxsize=16)
def _mapped(header: tuple[str, ...], mapping: _FrozenMapping) -> tuple[Dialect, bool]:
    """The table's dialect with the user's mapping, and whether Twinsift wrote the table."""
    dialect = _dialect(header)
    return dialect.mapped(dict(mapping)), dialect is OWN_COLUMNS


def _is_total(line: NamedCells) -> bool:
    """Whether the row is a total: its first cell says so, and the others hold only numbers."""
    cells = iter(line.cells.values())
    return bool(_TOTAL.fullmatch(next(cells, ""))) and not any(re.search(r"[^\W\d_]", cell) for cell in cells)


def _dialect(header: tuple[str, ...]) -> Dialect:
    keys = set(map(column_key, header))
    if "twinsiftsources" in keys:
        return OWN_COLUMNS
    if {"pt", "ti", "so"} <= keys and not keys.isdisjoint(("ut", "bp", "di")):
        return WEB_OF_SCIENCE
    return COLUMNS


def _gaps(header: tuple[str, ...], mapping: Mapping[str, str]) -> Iterator[Problem]:
    """A warning if the authors or the year, which matching needs, may be in a column that was not read."""
    known = {column_key(name): rule for name, rule in (*COLUMNS.known().items(), *mapping.items())}
    rules = {name: known.get(column_key(name)) for name in header}
    unknown = [name for name, rule in rules.items() if rule is None and not name.startswith("column ")]
    missing = [field for field, expected in _EXPECTED.items() if expected.isdisjoint(rules.values())]
    # Ovid's SO is a whole citation, with the year. A trial is known by its number.
    needs_no_year = "SO" in header or "registration" in rules.values()
    if missing == ["year"] and needs_no_year:
        return
    if unknown and missing:
        yield Problem(
            "header",
            f"No column was recognised as {' or '.join(missing)}. "
            f"If it is one of these, map it: {', '.join(map(repr, unknown[:20]))}.",
        )
