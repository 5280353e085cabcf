"""Counts a file's records without reading them, so that one with too many is refused in seconds.

A count may fall short, and then the reader's own count has the last word.
"""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from webapp.formats import delimited, json_reader, text
from webapp.formats.types import InputFile, Unreadable

_SMALLEST_RECORD_BYTES = 2
_HEADER_ROWS = 100
_STARTS = {
    "RIS": r"\nTY {1,3}-",
    "BibTeX": r"\n[ \t]{0,8}@(?!(?i:string|comment|preamble))[A-Za-z]{2,20}[ \t]?[{(]",
    "PubMed MEDLINE": r"\nPMID-",
    "Web of Science tagged": r"\nPT ",
    "EndNote tagged": r"\n%0 ",
    "Ovid tagged": r"\n<\d+(?:\. ?)?>",
    "Cochrane Library text": r"\nID: ",
    "RefWorks tagged": r"\nRT ",
}


def at_most(file: InputFile) -> int:
    return file.stream.seek(0, os.SEEK_END) // _SMALLEST_RECORD_BYTES


def at_least(file: InputFile, format: str, enough: int) -> int:
    """0 if there are plainly fewer than `enough`, at which it may stop. Faults are left for the reader to report."""
    with suppress(Unreadable, csv.Error):
        if format in _STARTS:
            start = re.compile(_STARTS[format])
            return sum(len(start.findall(piece)) for piece in _whole_lines(file))
        if format == "EndNote XML":
            return sum(chunk.count("</record>") for chunk in text.chunks(file))
        if format in ("CSV", "TSV"):
            return _rows(file, enough)
        if json_reader.looks_like_json(file):
            return _json_items(file, enough)
    return 0


def _occurrences(file: InputFile, mark: bytes) -> int:
    file.stream.seek(0)
    return sum(piece.count(mark) for piece in iter(partial(file.stream.read, 1 << 20), b""))


def _count(items: Iterable[object], enough: int) -> int:
    return sum(1 for _ in islice(items, enough))


def _json_items(file: InputFile, enough: int) -> int:
    # Each item is an object or, in a list of plain strings, comes with a comma.
    if (_occurrences(file, b"{") or _occurrences(file, b",") + 1) < enough:
        return 0
    return _count(json_reader.items(file), enough)


def _rows(file: InputFile, enough: int) -> int:
    if (_occurrences(file, b"\n") or _occurrences(file, b"\r")) < enough:
        return 0
    delimiter = max(delimited.DELIMITERS, key=text.head(file).count)
    rows = csv.reader(text.lines(file), delimiter=delimiter, skipinitialspace=True)
    return max(_count((row for row in rows if any(row)), enough + _HEADER_ROWS) - _HEADER_ROWS, 0)


def _whole_lines(file: InputFile) -> Iterator[str]:
    """Pieces of text that each begin with a line feed. Only the start of a very long line is kept."""
    unfinished = "\n"
    for chunk in text.chunks(file):
        piece = unfinished + chunk
        end = piece.rfind("\n")
        yield piece[:end]
        unfinished = piece[end : end + 100]
