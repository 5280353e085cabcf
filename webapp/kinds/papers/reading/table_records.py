"""Reads papers from the rows of a table."""

from collections.abc import Iterator, Mapping

from webapp.formats import counting, tables
from webapp.formats.csv_writer import unguarded
from webapp.formats.tables import Columns, Line, column_key
from webapp.formats.types import Entry, InputFile, Problem, Reading
from webapp.kinds.papers.reading.columns import COLUMNS, WEB_OF_SCIENCE
from webapp.kinds.papers.reading.dialect import Dialect
from webapp.kinds.papers.reading.own_output import OWN_COLUMNS

# What R, pandas and databases write for a missing value
MISSING = frozenset(("NA", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "None"))
_AMBIGUOUS = {"source", "number", "date", "type", "key", "summary", "publication", "page", "published", "month"}
_OWN_SHEET_COLUMNS = 16
_OF_EXPORTS = {"eid", "entrezuid", "fulltexturl", "nctnumber", "trialid"}
_EXPECTED = {"authors": {"author", "authors", "organisations"}, "year": {"year", "date", "citation"}}


def columns(mapping: Mapping[str, str]) -> Columns:
    required = {"title", "doi"} if "doi" in mapping.values() else {"title"}
    return Columns(COLUMNS.known(), required, mapping)


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    known = columns(mapping)
    format, header, first, lines = tables.read_lines(file, known)
    layout = _dialect(header).mapped(mapping).layout(header, first)
    certain = not {"authors", "year", "doi", "journal", "abstract"}.isdisjoint(layout.fields)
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
        _entries(lines, known, mapping),
        certain,
        counting.TABLE_ROWS.get(format),
        layout._replace(guessed=guessed),
    )


def _entries(lines: Iterator[Line | Problem], known: Columns, mapping: Mapping[str, str]) -> Iterator[Entry | Problem]:
    header: tuple[str, ...] = ()
    dialect, is_own = COLUMNS, False
    for line in lines:
        if isinstance(line, Problem):
            yield line
            continue
        if line.header is not header:
            header = line.header
            dialect, is_own = _dialect(header).mapped(mapping), _dialect(header) is OWN_COLUMNS
            yield from _gaps(header, known)
        if is_own:
            values = {name: [unguarded(cell)] for name, cell in line.cells.items()}
        else:
            values = {name: [cell] for name, cell in line.cells.items() if cell not in MISSING}
        entry = dialect.entry(values, line.place, line.raw)
        if not (entry.data["title"] or entry.data["doi"] or "authors" in entry.data or "journal" in entry.data):
            yield Problem(
                line.place, "The row has no title, authors, journal or DOI. It was kept, but may be no paper."
            )
        yield entry


def _dialect(header: tuple[str, ...]) -> Dialect:
    keys = set(map(column_key, header))
    if "twinsiftsources" in keys:
        return OWN_COLUMNS
    return WEB_OF_SCIENCE if {"pt", "ti", "so"} <= keys and not keys.isdisjoint(("ut", "bp", "di")) else COLUMNS


def _gaps(header: tuple[str, ...], known: Columns) -> Iterator[Problem]:
    """Matching is much weaker without authors or years, so say so if they may be in a column that was not read."""
    rules = {name: known.fields.get(column_key(name)) for name in header}
    unknown = [name for name, rule in rules.items() if rule is None and not name.startswith("column ")]
    missing = [field for field, expected in _EXPECTED.items() if expected.isdisjoint(rules.values())]
    if unknown and missing:
        yield Problem(
            "header",
            f"No column was recognised as {' or '.join(missing)}. "
            f"If it is one of these, map it: {', '.join(map(repr, unknown[:20]))}.",
        )
