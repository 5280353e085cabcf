"""Tells the formats apart by their content, and hands a file to its reader."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from webapp.errors import InputError
from webapp.formats import archive, counting, json_reader, spreadsheet, tables, text
from webapp.formats.types import Counter, Entry, InputFile, Problem, Reading, Unreadable
from webapp.kinds.papers.reading import bibtex, endnote_xml, json_records, ris, table_records, tagged_formats
from webapp.kinds.papers.reading.fields import RULES


class Format(NamedTuple):
    name: str
    sign: re.Pattern[str]
    """Found near the start of a file of this format."""
    read: Callable[[InputFile], Iterator[Entry | Problem]]
    counter: Counter


_MARKED = [
    Format("RIS", ris.SIGN, ris.read, counting.lines_starting("TY {1,3}-")),
    Format("BibTeX", bibtex.SIGN, bibtex.read, counting.lines_starting(bibtex.ENTRY_START)),
    Format("EndNote XML", endnote_xml.SIGN, endnote_xml.read, Counter(b"</record>")),
    *(Format(one.name, one.sign, one.read, counting.lines_starting(one.first_line)) for one in tagged_formats.FORMATS),
]
_XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE)")
_NOT_AN_EXPORT = (
    (re.compile(r"%PDF-"), "it is a PDF. Export the search results as RIS or CSV"),
    (re.compile(r"\{\\rtf"), "it is a Rich Text document. Export the search results as RIS or CSV"),
    (re.compile(r"\s*<(?:!doctype html|html)", re.IGNORECASE), "it is a web page, not an export. Download it again"),
)


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    """`mapping` takes a table's columns, or JSON keys, to a paper's fields. Raises `Unreadable`."""
    for column, field in mapping.items():
        if field and field not in RULES:
            raise InputError(f"Column {column!r} is mapped to {field!r}, which is not a field of a paper.")
    if archive.is_archive(file):
        archive.open_zip(file)  # It may be a damaged workbook.
        raise Unreadable(file.name, "it is a zip within a zip; unpack the outer one first")
    if spreadsheet.is_workbook(file):
        return table_records.read(file, mapping)
    head = text.head(file)
    for sign, cause in _NOT_AN_EXPORT:
        if sign.match(head) or sign.match(file.start(8).decode("latin-1")):
            raise Unreadable(file.name, cause)
    if json_reader.looks_like_json(file):
        return json_records.read(file, mapping)
    if marked := _marked_format(head):
        return Reading(marked.name, _at_least_one(file, marked.name, marked.read(file)), counter=marked.counter)
    if _XML.match(head):
        raise Unreadable(file.name, "it is XML, but not EndNote's. Export the search results as RIS or CSV")
    return table_records.read(file, mapping)


def _marked_format(head: str) -> Format | None:
    """The format whose sign comes first, unless it is only quoted in a cell of a table."""
    signs = [(found.start(), format) for format in _MARKED if (found := format.sign.search(head))]
    if not signs:
        return None
    start, format = min(signs, key=lambda sign: sign[0])
    if start and head.count('"', 0, start) % 2 and tables.header_score(head[:start], table_records.columns({})) > 1:
        return None
    return format


def _at_least_one(file: InputFile, format: str, items: Iterator[Entry | Problem]) -> Iterator[Entry | Problem]:
    problem, found = None, False
    for item in items:
        found |= isinstance(item, Entry)
        problem = problem or (item if isinstance(item, Problem) else None)
        yield item
    if not found:
        why = f" On {problem.place}: {problem.message}" if problem else ""
        raise Unreadable(file.name, f"it looks like {format}, but no record in it could be read.{why}")
