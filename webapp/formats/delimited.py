"""Splits comma-, semicolon- and tab-separated text into rows, and keeps one bad quote from swallowing the rest."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from webapp.common import limits
from webapp.formats import text
from webapp.formats.types import InputFile, Problem, Unreadable, cut_in_record

DELIMITERS = ",;\t|"
ROWS_SEARCHED = 60
"""The header, and the table's shape, are looked for in so many rows."""
_MOST_LINES_TRIED = 200
_REREADING_FACTOR, _REREADING_ALLOWANCE = 8, 100_000
"""Text after open quotes is read again only up to this multiple of the rest, or the time could grow as a square."""

csv.field_size_limit(2 * limits.RECORD_CHARACTERS)  # The limits are checked here, with better messages.


class Cells(NamedTuple):
    values: list[str]
    place: str
    raw: str
    has_line_end: bool = True


class Fit(NamedTuple):
    """How well a delimiter parts a text into a table. The greater fit is the better one."""

    has_columns: bool
    regular: float
    """The share of the rows that have the usual width, and quotation marks only where they belong."""
    is_tight: bool
    """Whether it mostly stands without a space after it, unlike the commas and semicolons of prose."""
    width: int


class _Feed:
    """Hands lines to the csv module, remembers those of the current row, and can take some back."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.lines = text.lines(file)
        self.returned: deque[str] = deque()
        self.taken: list[str] = []
        self.size = 0
        """The characters of the current row."""
        self._total = self._reread = 0
        self.ran_out = False

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        if self.size > limits.RECORD_CHARACTERS:
            raise StopIteration
        line = self.returned.popleft() if self.returned else next(self.lines, "")
        self.ran_out = not line
        if self.ran_out:
            raise StopIteration
        self.taken.append(line)
        self.size += len(line)
        self._total += len(line)
        return line

    def keep_only_first_line(self, place: str) -> None:
        """Take back the other lines of the current row, to hand them over again."""
        self._reread += self.size
        if self._reread > _REREADING_FACTOR * (self._total - self._reread) + _REREADING_ALLOWANCE:
            raise Unreadable(self.file.name, f"too many quotation marks are left open, the latest on {place}")
        self.returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The rows of a few lines, forgiving any use of quotes."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def first_rows(head: str, delimiter: str) -> list[list[str]]:
    return list(islice(split(io.StringIO(head, newline="\n"), delimiter), ROWS_SEARCHED))


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def fit(head: str, delimiter: str) -> Fit:
    rows = [row for row in first_rows(head, delimiter) if any(row)]
    width = usual_width(rows)
    # With the wrong delimiter, the right one and the quotation marks beside it are left inside the cells.
    others = re.escape(DELIMITERS.replace(delimiter, ""))
    quoting = re.compile(f'[{others}]"|"[{others}]')
    regular = sum(0.5 if any(map(quoting.search, row)) else 1 for row in rows if len(row) == width)
    is_tight = 2 * head.count(f"{delimiter} ") < head.count(delimiter) or delimiter == "\t"
    return Fit(has_columns=width > 1, regular=regular / max(len(rows), 1), is_tight=is_tight, width=width)


def rows(file: InputFile, delimiter: str, skip: int, width: int) -> Iterator[Cells | Problem]:
    """The rows after the first `skip` lines, in a table that is `width` cells wide."""
    feed = _Feed(file)
    for _ in range(skip):
        next(feed.lines, None)
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = skip + 1
    while True:
        feed.taken, feed.size = [], 0
        try:
            cells = next(reader, None)
        except csv.Error:
            cells = None
        taken, place = feed.taken, f"line {number}"
        if not taken:
            return
        if feed.ran_out and _is_cut_within_quotes(taken, delimiter, width):
            cells = next(split(taken, delimiter))
            yield cut_in_record(place)
            cells += [""] * (width - len(cells))
        if len(taken) > 1 and _has_swallowed_rows(taken, cells, delimiter, width):
            if feed.size > limits.FIELD_CHARACTERS and not _holds_rows(taken[1:], delimiter, width):
                raise text.field_too_long(file, place)
            feed.keep_only_first_line(place)
            taken, cells = feed.taken, None
        if cells is None:
            cells, is_sound = _without_quoting(taken, delimiter, width)
            if not is_sound:
                yield Problem(place, "A quotation mark is out of place or not closed. Check this record's fields.")
        if feed.size > limits.FIELD_CHARACTERS and max(map(len, cells), default=0) > limits.FIELD_CHARACTERS:
            raise text.field_too_long(file, place)
        number += len(taken)
        yield Cells(cells, place, "".join(taken).rstrip("\n"), taken[-1].endswith("\n"))


def _has_swallowed_rows(lines: list[str], cells: list[str] | None, delimiter: str, width: int) -> bool:
    """Whether a stray quotation mark has run several rows into one. `cells` is None if the csv module gave up."""
    if cells is None:
        return not _is_one_row(lines, delimiter, width)
    return len(cells) != width and lines[-1].endswith("\n") and _holds_rows(lines[1:], delimiter, width)


def _is_cut_within_quotes(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the open quotation mark in a file's last lines shows a cut. A stray one has whole rows after it."""
    if sum(map(len, lines)) > limits.FIELD_CHARACTERS:
        return False
    if len(lines) > 1:
        return len(next(split(lines, delimiter))) <= width and not _holds_rows(lines[1:], delimiter, width)
    is_unquoted_row = delimiter == "\t" and lines[0].count("\t") + 1 >= width
    return not (is_unquoted_row or lines[0].endswith("\n"))


def _holds_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether any of the lines would be a full row on its own."""
    return any(len(next(split([line], delimiter), ())) >= width for line in lines[:_MOST_LINES_TRIED])


def _is_one_row(lines: list[str], delimiter: str, width: int) -> bool:
    return not _holds_rows(lines[1:], delimiter, width) and [len(row) for row in split(lines, delimiter)] == [width]


def _is_only_spaced(lines: list[str], delimiter: str) -> bool:
    """Whether the row keeps the rules but for spaces after its closing quotes."""
    tight = [re.sub(f'" +(?=[{delimiter}\n]|$)', '"', line) for line in lines]
    try:
        return len(list(csv.reader(tight, delimiter=delimiter, skipinitialspace=True, strict=True))) == 1
    except csv.Error:
        return False


def _without_quoting(lines: list[str], delimiter: str, width: int) -> tuple[list[str], bool]:
    """A row whose quotes break the rules, and whether it can be trusted."""
    plain = lines[0].rstrip("\n").split(delimiter)
    if delimiter == "\t" and len(lines) == 1 and len(plain) >= width and not any(plain[width:]):
        return plain, True  # Web of Science quotes nothing, so a title may begin with a quotation mark.
    cells = next(split(lines, delimiter), [])
    if len(cells) == width and _is_only_spaced(lines, delimiter):
        return cells, True
    if len(lines) == 1 and len(cells) != width and len(plain) == width:
        return plain, False
    return cells, False
