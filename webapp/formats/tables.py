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
_TOO_MANY_COLUMNS = 2000
_LONGEST_NAME = 200
_TALLEST_HEADER = 10
"""The most lines of a header whose cells have line breaks."""
_TEXT_FORMULA = re.compile(r'^="([^"]*)"$')
"""A cell such as ="1-6", by which an export keeps Excel from making a date or a number of its text."""
_RULE = re.compile(r"\s*\|?(?: ?:?-{3,}+:? ?\|?)++\s*")
"""The line under the header of a Markdown table."""
_LONGEST_FIRST_NAME = 40
_FEWEST_FOR_A_TABLE = 3
"""The fewest columns from which a line of one or two cells is plainly no row."""
_WORDS_IN_A_HEADING = 4
_REGULAR_SHARE = 0.6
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


class _Contents(NamedTuple):
    format: str
    header: tuple[str, ...]
    lines: Iterator[NamedCells | Problem]


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name without regard to case, spacing or punctuation."""
    return _NOT_IN_A_KEY.sub("", name.casefold())


def read_table(
    file: InputFile, names: Mapping[str, str], required: Collection[str], mapping: Mapping[str, str]
) -> Table:
    """Read a table whose header is the row that has a `required` field.

    `names` and the user's `mapping` take columns to fields. Of two columns for one field, the one mapped last wins,
    then the earlier in `names`. A column that is mapped to "" is ignored.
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
        if len(cells) >= _TOO_MANY_COLUMNS:
            return 0
        keys = [column_key(name[:_LONGEST_NAME]) for name in _named(cells)]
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
        best = [at for at, score in enumerate(scores) if score == max(scores)]
        # A lone "Title" above a wider table is a caption.
        if usual_width(rows) > 1:
            best = [at for at in best if _filled(rows[at]) > 1] or best
        position = best[0]
        return scores[position], position

    def check_upright(self, file: InputFile, rows: Sequence[Sequence[str]], score: int) -> None:
        """Refuse a table that lists each record's fields down its first column, as Embase can."""
        if score != 1:
            return
        fields_down = {self.fields.get(column_key(row[0][:_LONGEST_NAME])) for row in rows if row} - {None, ""}
        if len(fields_down) > 2:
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


def _read_without_header(file: InputFile, known: Columns) -> _Contents:
    rows: Iterator[Cells | Problem]
    if spreadsheet.is_workbook(file):
        format, rows = "Excel", (row for _, its_rows in spreadsheet.sheets(file) for row in its_rows)
        top = list(islice(rows, ROWS_SEARCHED))
        cells, rows = [row.values for row in top if isinstance(row, Cells)], chain(top, rows)
    else:
        head = _text_head(file)
        delimiter = max(delimited.DELIMITERS, key=lambda mark: delimited.fit(head, mark))
        cells = delimited.first_rows(head, delimiter)
        format = "TSV" if delimiter == "\t" else "CSV"
        rows = delimited.rows(file, delimiter, 0, usual_width(cells))
    header = _named([""] * usual_width(cells))
    if not known.score(header):
        raise UnknownColumns(file.name, header, _padded([row for row in cells if any(row)], len(header)))
    return _Contents(format, header, _lines(rows, list(header), [], Columns({}, (), {})))


def _text_head(file: InputFile) -> str:
    if archive.is_zip(file):
        raise Unreadable(file.name, "it is a zip, and not a table; unpack it first")
    head = text.head(file)
    is_binary = head.count("\0") > 2 + len(head) // 1000
    if is_binary or file.start(5) == b"%PDF-":
        raise Unreadable(file.name, "it is not a text file or an Excel workbook")
    if not head.strip():
        raise empty(file)
    return head


def _read(file: InputFile, known: Columns) -> _Contents:
    if spreadsheet.is_workbook(file):
        return _Contents("Excel", *_workbook(file, known))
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
    if known.score(header) < score or height > _TALLEST_HEADER:
        header, height = splits[delimiter][position], 1
    if len(header) == 1:
        delimiter = "\t"  # In a plain list, commas are part of the text.
    rows = delimited.rows(file, delimiter, position + height, len(header))
    format = "TSV" if delimiter == "\t" and len(header) > 1 else "CSV"
    return _Contents(format, _named(header), _lines(rows, header, splits[delimiter][:position], known))


def header_score(head: str, known: Columns) -> int:
    """How many known names the likeliest header in this text has."""
    return max(known.best(rows)[0] for rows in _splits(head.split("\n")[:ROWS_SEARCHED]).values())


def _splits(lines: list[str]) -> dict[str, list[list[str]]]:
    """The lines as each delimiter splits them. Each is split alone, so a caption's quote cannot hide the header."""
    return {mark: [next(delimited.split([line], mark), []) for line in lines] for mark in delimited.DELIMITERS}


def _workbook(file: InputFile, known: Columns) -> tuple[tuple[str, ...], Iterator[NamedCells | Problem]]:
    """The rows of every sheet that has the header, since a sheet left out would be records lost."""
    sheets = spreadsheet.sheets(file)
    headers: list[tuple[str, ...]] = []
    passed: list[tuple[str, list[list[str]]]] = []

    def table(name: str, rows: Iterator[Cells], prefix: str) -> Iterator[NamedCells | Problem] | None:
        top = list(islice(rows, ROWS_SEARCHED))
        cells = [row.values for row in top]
        if headers and _is_legend(cells, headers[0]):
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
            if usual_width(cells) >= _FEWEST_FOR_A_TABLE:
                yield Problem(f"sheet {name!r}", "Its columns were not recognised, so it was left out.")

    for name, rows in sheets:
        first = table(name, rows, f"sheet {name!r}, " if passed else "")
        if first:
            return headers[0], chain(first, others())
    if not passed:
        raise empty(file)
    raise _unknown(file, max((cells for _, cells in passed), key=len), is_sheet=True)


def _is_legend(rows: Sequence[Sequence[str]], header: Sequence[str]) -> bool:
    """Whether a sheet only explains the codes in another's header, as one that Ovid adds does."""
    return usual_width(rows) == 2 and 2 * sum(row[0] in header for row in rows) > len(rows)


def _lines(
    rows: Iterator[Cells | Problem], names: list[str], captions: list[list[str]], known: Columns
) -> Iterator[NamedCells | Problem]:
    """Yield the rows under the header `names`, and a problem for each that does not fit it."""
    header = _named(names)
    was_full = True
    caption_starts = {row[0].strip() for row in captions if row} - {""}
    for row in rows:
        if isinstance(row, Problem):
            yield row
            continue
        values = list(map(str.strip, row.values))
        if '="' in row.raw:
            values = [_TEXT_FORMULA.sub(r"\1", value) for value in values]
        if _RULE.fullmatch(row.raw):
            continue
        is_short = len(values) < len(header) and was_full and any(names[len(values) :])
        is_cut = is_short and not row.has_line_end
        if not any(values):
            if is_cut and len(values) > 1:
                yield cut_in_record(row.place, skipped=True)
            continue

        # Two exports joined in one file repeat the captions and the header.
        cells = {name: value for name, value in zip(header, values, strict=False) if value}
        is_wide = len(header) >= _FEWEST_FOR_A_TABLE
        if values[0] in caption_starts and is_wide and len(cells) < _FEWEST_FOR_A_TABLE:
            continue
        if _is_another_header(values, header, known):
            header = _named(values)
            continue

        if is_wide and len(values) == 1:
            yield _scrap(row.place, values[0], is_cut)
            continue
        if is_cut:
            yield cut_in_record(row.place)
        elif is_short or any(values[len(header) :]):
            cells |= {f"column {at}": value for at, value in enumerate(values, 1) if value and at > len(header)}
            yield Problem(row.place, f"The row has {len(values)} cells and the header {len(header)}. Check its fields.")
        was_full = len(values) >= len(header)
        yield NamedCells(header, cells, row.place, row.raw)


def _is_another_header(values: list[str], header: tuple[str, ...], known: Columns) -> bool:
    first = values[0]
    if not first or len(first) >= _LONGEST_FIRST_NAME:
        return False
    if first != header[0] and first.lower().replace(" ", "") not in known.fields:
        return False
    return _named(values) == header or known.score(values) > max(1, _filled(values) // 3)


def _scrap(place: str, line: str, is_cut: bool) -> Problem:
    if is_cut:
        return cut_in_record(place, skipped=True)
    return Problem(place, f"This line is not a row of the table, and was left out: {line[:80]!r}", skipped=True)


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
    """The first few rows for a preview, each cut or filled up to the width."""
    filled_up = ([*row, *[""] * width] for row in rows[:_PREVIEW_ROWS])
    return [[cell[:_PREVIEW_CHARACTERS] for cell in row[:width]] for row in filled_up]


def _unknown(file: InputFile, rows: list[list[str]], *, is_sheet: bool = False) -> Unreadable:
    """The error for a file with no known header. If it is a table at all, the user can map its columns."""
    rows = [row for row in rows if _filled(row)]
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    if is_sheet or _looks_like_table(rows, len(regular), width):
        fullest = max(map(_filled, regular), default=0)
        for position, row in enumerate(rows):
            if width <= len(row) < _TOO_MANY_COLUMNS and 2 * _filled(row) > fullest:
                header = _named([cell[:100] for cell in row])
                return UnknownColumns(file.name, header, _padded(rows[position + 1 :], len(row)))
    return Unreadable(file.name, "it is in no format that Twinsift knows, and is not a table. Export it as RIS or CSV")


def _looks_like_table(rows: Sequence[Sequence[str]], regular: int, width: int) -> bool:
    """Whether `regular` rows of the usual width make a table. Prose has commas too, but not a steady number."""
    if width == 1:
        heading = rows[0][0]
        return regular == len(rows) and len(heading.split()) <= _WORDS_IN_A_HEADING and heading[:1].isalpha()
    return width > 1 and regular / len(rows) >= _REGULAR_SHARE
