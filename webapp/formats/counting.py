"""Refuses files with too many records before any is read. A count may fall short; the reader's own then decides."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from webapp.common import limits
from webapp.formats import delimited, json_reader, text
from webapp.formats.types import InputFile, RecordCounter, Unreadable

_SMALLEST_RECORD_BYTES = 2
_HEADER_ROWS = 100


def check_room(file: InputFile, records: int) -> None:
    if records > limits.PROJECT_RECORDS:
        raise Unreadable(file.name, f"it takes the project past the limit of {limits.PROJECT_RECORDS:,} records.")


def check_count(files: Sequence[tuple[InputFile, RecordCounter]], held: int) -> None:
    """Refuse files that would take a project of `held` records past its limit.

    Each of the three checks costs more than the one before, and is made only if that one leaves room for doubt.
    """
    if held + sum(file.size for file, _ in files) // _SMALLEST_RECORD_BYTES <= limits.PROJECT_RECORDS:
        return
    marks = [_marks(file, counter) for file, counter in files]
    if held + sum(marks) <= limits.PROJECT_RECORDS:
        return
    for (file, counter), marked in zip(files, marks, strict=True):
        # Faults are left for the reader to report.
        with suppress(Unreadable, csv.Error):
            held += counter.exact(file, limits.PROJECT_RECORDS - held + 1) if counter.exact else marked
        check_room(file, held)


def _marks(file: InputFile, counter: RecordCounter) -> int:
    # Marks are ASCII, which UTF-16 and UTF-32 only pad with zeros.
    pieces = (piece.replace(b"\0", b"").replace(b"\r", b"\n") for piece in file.pieces())
    return sum(len(re.findall(counter.mark, piece)) for piece in pieces)


def _count(items: Iterable[object], enough: int) -> int:
    return sum(1 for _ in islice(items, enough))


def _rows(file: InputFile, enough: int) -> int:
    delimiter = max(delimited.DELIMITERS, key=text.head(file).count)
    rows = csv.reader(text.lines(file), delimiter=delimiter, skipinitialspace=True)
    return max(_count((row for row in rows if any(row)), enough + _HEADER_ROWS) - _HEADER_ROWS, 0)


def lines_starting(pattern: str) -> RecordCounter:
    return RecordCounter(rf"\n{pattern}".encode())


JSON_ITEMS = RecordCounter(rb"\{", lambda file, enough: _count(json_reader.items(file), enough))
TABLE_ROWS = dict.fromkeys(("CSV", "TSV"), RecordCounter(rb"\n", _rows))
"""The counter for each format of table."""
