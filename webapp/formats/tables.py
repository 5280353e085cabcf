"""Finds the header of a CSV, TSV or Excel table, wherever it stands, and gives the rows under it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from webapp.formats import archive, delimited, spreadsheet, text
from webapp.formats.delimited import ROWS_SEARCHED, Cells, usual_width
from webapp.formats.types import InputFile, Layout, Problem, UnknownColumns, Unreadable, cut_in_record, empty

_PREVIEW_ROWS = 5
_PREVIEW_CHARACTERS = 300
_NOT_IN_A_KEY = re.compile(r"[^\w#]|_")


class Row(NamedTuple):
    fields: dict[str, str]
    """The cells of known columns, by field. Empty cells are left out, here and in `rest`."""
    rest: dict[str, str]
    place: str
    raw: str


@dataclass
class Table:
    format: str
    layout: Layout
    rows: Iterator[Row | Problem]


class NamedCells(NamedTuple):
    """A row under its header, which can change in a file that joins two exports."""

    header: tuple[str, ...]
    cells: dict[str, str]
    place: str
    raw: str


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name without regard to case, spacing or punctuation."""
    return _NOT_IN_A_KEY.sub("", name.casefold())


def read_table(
    file: InputFile, names: Mapping[str, str], required: Collection[str], mapping: Mapping[str, str]
) -> Table:
    """`names` and the user's `mapping` take columns to fields, and the header is the row that has a `required` field.

    Of two columns for one field, the one mapped last wins, then the earlier in `names`. A column that is mapped to ""
    is ignored.
    """
    known = Columns(names, required, mapping)
    format, header, first, lines = read_lines(file, known)

    @lru_cache(maxsize=16)
    def ranked(header: tuple[str, ...]) -> list[tuple[str, str]]:
        return [(name, field) for key, field in known.fields.items() for name in header if column_key(name) == key]

    def row(line: NamedCells) -> Row:
        fields: dict[str, str] = {}
        for name, field in ranked(line.header):
            if field and field not in fields and name in line.cells:
                fields[field] = line.cells.pop(name)
        return Row(fields, line.cells, line.place, line.raw)

    fields = dict(reversed(ranked(header)))
    layout = Layout(list(header), [fields.get(name, "") for name in header], first)
    return Table(format, layout, (line if isinstance(line, Problem) else row(line) for line in lines))


class Columns:
    """The column names that a kind of record knows.

    A header has a `required` field. One of the `sufficient` ones does instead, where no column can be the required
    one under a name that is not known.
    """

    def __init__(
        self,
        names: Mapping[str, str],
        required: Collection[str],
        mapping: Mapping[str, str],
        sufficient: Collection[str] = (),
    ) -> None:
        self.required, self.sufficient = required, sufficient
        self.fields: dict[str, str] = {}
        for name, field in chain(reversed(list(mapping.items())), names.items()):
            self.fields.setdefault(column_key(name), field)
        self.fields.pop("", None)
        self._usually_required = {column_key(name) for name, field in names.items() if field in required}

    def score(self, cells: Sequence[str]) -> int:
        """How many of the cells are known names, or 0 if the row cannot be the header."""
        keys = [column_key(name[:200]) for name in _named(cells)] if len(cells) < 2000 else []
        fields = [self.fields.get(key) for key in keys]
        if not any(field in self.required for field in fields):
            has_unknown = any(field is None and cell.strip() for field, cell in zip(fields, cells, strict=False))
            is_ignored = not self._usually_required.isdisjoint(keys)
            if (has_unknown and not is_ignored) or not any(field in self.sufficient for field in fields):
                return 0
        return sum(field is not None for field in fields)

    def best(self, rows: Sequence[Sequence[str]]) -> tuple[int, int]:
        """The score and position of the likeliest header."""
        scores = [self.score(row) for row in rows]
        if not any(scores):
            return 0, 0
        # A lone "Title" above a wider table is a caption.
        wide = usual_width(rows) > 1
        position = max(range(len(rows)), key=lambda at: (scores[at], scores[at] and wide and _filled(rows[at]) > 1))
        return scores[position], position

    def check_upright(self, file: InputFile, rows: Sequence[Sequence[str]], score: int) -> None:
        """Embase can list each record's fields down the first column, and each would pass for a record."""
        if score == 1 and len({self.fields.get(column_key(row[0][:200])) for row in rows if row} - {None, ""}) > 2:
            raise Unreadable(file.name, "it has a row for each field. Export it with fields by column, or as RIS")


def read_lines(
    file: InputFile, known: Columns
) -> tuple[str, tuple[str, ...], list[list[str]], Iterator[NamedCells | Problem]]:
    """The table's format, header, first few rows and all rows. Raises `UnknownColumns` if `known` accepts no header."""
    format, header, lines = _read(file, known) if file.has_header else _read_without_header(file, known)
    first = list(islice(lines, _PREVIEW_ROWS))
    rows = [
        [line.cells.get(name, "")[:_PREVIEW_CHARACTERS] for name in header]
        for line in first
        if isinstance(line, NamedCells)
    ]
    return format, header, rows, chain(first, lines)


def _read_without_header(
    file: InputFile, known: Columns
) -> tuple[str, tuple[str, ...], Iterator[NamedCells | Problem]]:
    rows: Iterator[Cells | Problem]
    if spreadsheet.is_workbook(file):
        format, rows = "Excel", (row for _, its_rows in spreadsheet.sheets(file) for row in its_rows)
        top = list(islice(rows, ROWS_SEARCHED))
        cells, rows = [row.values for row in top if isinstance(row, Cells)], chain(top, rows)
    else:
        head = _text_head(file)
        delimiter = max(delimited.DELIMITERS, key=lambda mark: delimited.fit(head, mark))
        cells = delimited.first_rows(head, delimiter)
        format, rows = "TSV" if delimiter == "\t" else "CSV", delimited.rows(file, delimiter, 0, usual_width(cells))
    header = _named([""] * usual_width(cells))
    if not known.score(header):
        raise UnknownColumns(file.name, header, _padded([row for row in cells if any(row)], len(header)))
    return format, header, _lines(rows, list(header), [], Columns({}, (), {}))


def _text_head(file: InputFile) -> str:
    if archive.is_zip(file):
        raise Unreadable(file.name, "it is a zip, and not a table; unpack it first")
    head = text.head(file)
    if head.count("\0") > 2 + len(head) // 1000 or file.start(5) == b"%PDF-":
        raise Unreadable(file.name, "it is not a text file or an Excel workbook")
    if not head.strip():
        raise empty(file)
    return head


def _read(file: InputFile, known: Columns) -> tuple[str, tuple[str, ...], Iterator[NamedCells | Problem]]:
    if spreadsheet.is_workbook(file):
        return "Excel", *_workbook(file, known)
    head = _text_head(file)
    top = head.split("\n")[:ROWS_SEARCHED]
    splits = _splits(top)
    delimiter = max(splits, key=lambda mark: (known.best(splits[mark])[0], delimited.fit(head, mark)))
    score, position = known.best(splits[delimiter])
    if not score:
        raise _unknown(file, delimited.first_rows(head, delimiter))
    known.check_upright(file, splits[delimiter][position:], score)
    reader = delimited.split([line + "\n" for line in top[position:]], delimiter)
    header = next(reader)
    height = 1 + sum(cell.count("\n") for cell in header)
    if known.score(header) < score or height > 10:
        header, height = splits[delimiter][position], 1
    if len(header) == 1:
        delimiter = "\t"  # In a plain list, commas are part of the text.
    rows = delimited.rows(file, delimiter, position + height, len(header))
    format = "TSV" if delimiter == "\t" and len(header) > 1 else "CSV"
    return format, _named(header), _lines(rows, header, splits[delimiter][:position], known)


def header_score(head: str, known: Columns) -> int:
    """How many known names the likeliest header in this text has."""
    return max(known.best(rows)[0] for rows in _splits(head.split("\n")[:ROWS_SEARCHED]).values())


def _splits(lines: list[str]) -> dict[str, list[list[str]]]:
    """By each delimiter. Each line is split alone, so that a stray quote in a caption cannot hide the header."""
    return {mark: [next(delimited.split([line], mark), []) for line in lines] for mark in delimited.DELIMITERS}


def _workbook(file: InputFile, known: Columns) -> tuple[tuple[str, ...], Iterator[NamedCells | Problem]]:
    """The rows of every sheet that has the header, since a sheet left out would be records lost."""
    sheets = spreadsheet.sheets(file)
    headers: list[tuple[str, ...]] = []
    passed: list[tuple[str, list[list[str]]]] = []

    def table(name: str, rows: Iterator[Cells], prefix: str) -> Iterator[NamedCells | Problem] | None:
        top = list(islice(rows, ROWS_SEARCHED))
        cells = [row.values for row in top]
        # Ovid adds a sheet that only explains the codes in its header.
        if headers and usual_width(cells) == 2 and 2 * sum(row[0] in headers[0] for row in cells) > len(cells):
            return None
        score, position = known.best(cells)
        if not score:
            passed.append((name, cells))
            return None
        known.check_upright(file, cells[position:], score)
        headers.append(_named(cells[position]))
        below = (row._replace(place=prefix + row.place) for row in chain(top[position + 1 :], rows))
        return _lines(below, cells[position], cells[:position], known)

    def others() -> Iterator[NamedCells | Problem]:
        for name, rows in sheets:
            yield from table(name, rows, f"sheet {name!r}, ") or ()
        for name, cells in passed:
            if usual_width(cells) > 2:
                yield Problem(f"sheet {name!r}", "Its columns were not recognised, so it was left out.")

    for name, rows in sheets:
        if first := table(name, rows, f"sheet {name!r}, " if passed else ""):
            return headers[0], chain(first, others())
    if not passed:
        raise empty(file)
    raise _unknown(file, max((cells for _, cells in passed), key=len), is_sheet=True)


def _lines(
    rows: Iterator[Cells | Problem], names: list[str], captions: list[list[str]], known: Columns
) -> Iterator[NamedCells | Problem]:
    header, was_full = _named(names), True
    caption_starts = {row[0].strip() for row in captions if row} - {""}
    for row in rows:
        if isinstance(row, Problem):
            yield row
            continue
        values = list(map(str.strip, row.values))
        cells = {name: value for name, value in zip(header, values, strict=False) if value}
        is_short = len(values) < len(header) and was_full and any(names[len(values) :])
        if not cells and not any(values):
            if is_short and len(values) > 1 and not row.has_line_end:
                yield cut_in_record(row.place, skipped=True)
            continue
        first = values[0]
        # Two exports joined in one file repeat the captions and the header.
        if first in caption_starts and len(cells) <= 2 < len(header):
            continue
        if first and len(first) < 40 and (first == header[0] or first.lower().replace(" ", "") in known.fields):
            if _named(values) == header:
                continue
            if known.score(values) > max(1, _filled(values) // 3):
                header = _named(values)
                continue
        if is_short and not row.has_line_end:
            is_scrap = len(values) == 1 and len(header) > 2
            yield cut_in_record(row.place, skipped=is_scrap)
            if not is_scrap:
                yield NamedCells(header, cells, row.place, row.raw)
            continue
        if len(values) == 1 and len(header) > 2:
            yield Problem(row.place, f"This line is not a row of the table, and was left out: {first[:80]!r}", True)
            continue
        if any(values[len(header) :]):
            cells |= {f"column {at}": value for at, value in enumerate(values, 1) if value and at > len(header)}
            yield _misfit(row, header)
        elif is_short:
            yield _misfit(row, header)
        was_full = len(values) >= len(header)
        yield NamedCells(header, cells, row.place, row.raw)


def _misfit(row: Cells, header: Sequence[str]) -> Problem:
    return Problem(row.place, f"The row has {len(row.values)} cells and the header {len(header)}. Check its fields.")


def _named(cells: Sequence[str]) -> tuple[str, ...]:
    """A distinct name for each column."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return tuple(names)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _padded(rows: Sequence[Sequence[str]], width: int) -> list[list[str]]:
    return [[cell[:_PREVIEW_CHARACTERS] for cell in [*row, *[""] * width][:width]] for row in rows[:_PREVIEW_ROWS]]


def _unknown(file: InputFile, rows: list[list[str]], *, is_sheet: bool = False) -> Unreadable:
    """Prose has commas too, but its lines do not keep to one number of them."""
    rows = [row for row in rows if _filled(row)]
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    is_list = width == 1 and len(regular) == len(rows) and len(rows[0][0].split()) <= 4 and rows[0][0][:1].isalpha()
    if is_sheet or is_list or (width > 1 and 10 * len(regular) >= 6 * len(rows)):
        fullest = max(map(_filled, regular), default=0)
        for position, row in enumerate(rows):
            if width <= len(row) < 2000 and 2 * _filled(row) > fullest:
                return UnknownColumns(
                    file.name, _named([cell[:100] for cell in row]), _padded(rows[position + 1 :], len(row))
                )
    return Unreadable(file.name, "it is in no format that Twinsift knows, and is not a table. Export it as RIS or CSV")
