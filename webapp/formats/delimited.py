"""Splits comma-, semicolon- and tab-separated text into rows, and keeps one bad quote from swallowing the rest."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from webapp import limits
from webapp.formats import text
from webapp.formats.types import InputFile, Problem, Unreadable

DELIMITERS = ",;\t|"

csv.field_size_limit(2 * limits.RECORD_CHARACTERS)  # The limits are checked here, with better messages.


class Cells(NamedTuple):
    values: list[str]
    place: str
    raw: str


class _Feed:
    """Hands lines to the csv module, remembers those of the current row, and can take some back."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.lines = text.lines(file)
        self.returned: deque[str] = deque()
        self.taken: list[str] = []
        self.size = self.total = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        if self.size > limits.RECORD_CHARACTERS:
            raise StopIteration
        line = self.returned.popleft() if self.returned else next(self.lines)
        self.taken.append(line)
        self.size += len(line)
        self.total += len(line)
        return line


def split(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    """The rows of a few lines, forgiving any use of quotes."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def rows(file: InputFile, delimiter: str, skip: int, width: int) -> Iterator[Cells | Problem]:
    """The rows after the first `skip` lines, in a table that is `width` cells wide."""
    feed = _Feed(file)
    for _ in range(skip):
        next(feed.lines, None)
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True)
    number, reread = skip + 1, 0
    while True:
        feed.taken, feed.size = [], 0
        try:
            cells = next(reader, None)
        except csv.Error:
            cells = None
        taken, place = feed.taken, f"line {number}"
        if not taken:
            return
        if cells is None or (len(taken) > 1 and len(cells) != width):
            swallowed = len(taken) > 1 and (cells is None or _holds_rows(taken[1:], delimiter, width))
            if swallowed and not _is_one_row(taken, delimiter, width):
                if feed.size > limits.FIELD_CHARACTERS and not _holds_rows(taken[1:], delimiter, width):
                    raise text.field_too_long(file, place)
                reread += feed.size
                if reread > 8 * (feed.total - reread) + 100_000:  # Otherwise the time could grow as a square.
                    raise Unreadable(file.name, f"too many quotation marks are left open, the latest on {place}")
                feed.returned.extendleft(reversed(taken[1:]))
                taken, cells = taken[:1], None
            if cells is None:
                cells, sound = _without_quoting(taken, delimiter, width)
                if not sound:
                    yield Problem(place, "A quotation mark is out of place or not closed. Check this record's fields.")
        if feed.size > limits.FIELD_CHARACTERS and max(map(len, cells), default=0) > limits.FIELD_CHARACTERS:
            raise text.field_too_long(file, place)
        number += len(taken)
        yield Cells(cells, place, "".join(taken).rstrip("\n"))


def _holds_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether any of the lines would be a full row on its own."""
    return any(len(next(split([line], delimiter), ())) >= width for line in lines[:200])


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
    return (plain if len(lines) == 1 and len(cells) != width == len(plain) else cells), False
