"""Tells the formats apart by their content, and hands a file to its reader."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from webapp.common.errors import InputError
from webapp.formats import archive, counting, json_reader, spreadsheet, tables, text
from webapp.formats.types import Entry, InputFile, Problem, Reading, RecordCounter, UnknownColumns, Unreadable
from webapp.kinds.papers.reading import (
    authors,
    bibtex,
    database_xml,
    endnote_xml,
    identifier_lists,
    json_records,
    pubmed_text,
    references,
    ris,
    table_records,
    tagged_formats,
    unread_formats,
)
from webapp.kinds.papers.reading.rules import RULES


class Format(NamedTuple):
    name: str
    sign: re.Pattern[str]
    """Found near the start of a file of this format."""
    read: Callable[[InputFile], Iterator[Entry | Problem]]
    counter: RecordCounter


_MARKED = [
    Format("RIS", ris.SIGN, ris.read, counting.lines_starting("TY {1,3}-")),
    Format("BibTeX", bibtex.SIGN, bibtex.read, counting.lines_starting(bibtex.ENTRY_START)),
    Format("EndNote XML", endnote_xml.SIGN, endnote_xml.read, RecordCounter(b"</record>")),
    Format(
        "PubMed XML", database_xml.PUBMED_SIGN, database_xml.read_pubmed, RecordCounter(b"</Pubmed(?:Book)?Article>")
    ),
    Format("EBSCO XML", database_xml.EBSCO_SIGN, database_xml.read_ebsco, RecordCounter(b"</rec>")),
    Format("WHO ICTRP XML", database_xml.ICTRP_SIGN, database_xml.read_ictrp, RecordCounter(b"</Trial>")),
    *(Format(one.name, one.sign, one.read, counting.lines_starting(one.first_line)) for one in tagged_formats.FORMATS),
]
_PUBMED_TEXT = Format(
    "PubMed text", pubmed_text.SIGN, pubmed_text.read, counting.lines_starting(pubmed_text.FIRST_LINE)
)
"""Tried last, since Ovid numbers the records of its RIS in the same way."""


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    """`mapping` takes a table's columns, or JSON keys, to a paper's fields. Raises `Unreadable`."""
    for column, field in mapping.items():
        if field and field not in RULES:
            raise InputError(f"Column {column!r} is mapped to {field!r}, which is not a field of a paper.")
    reading = _recognise(file, mapping)
    reading.items = authors.settled(reading.items)
    return reading


def _recognise(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    if archive.is_archive(file):
        archive.open_zip(file)  # It may be a damaged workbook.
        raise Unreadable(file.name, "it is a zip within a zip; unpack the outer one first")
    unread_formats.refuse_by_bytes(file)
    if spreadsheet.is_workbook(file):
        return _or_list(table_records.read, file, mapping)
    if lending := references.read(file):
        return lending
    head = text.head(file)
    if json_reader.looks_like_json(file):
        return _or_list(json_records.read, file, mapping)
    if marked := _marked_format(head) or (_PUBMED_TEXT.sign.match(head) and _PUBMED_TEXT):
        return Reading(marked.name, _at_least_one(file, marked.name, marked.read(file)), counter=marked.counter)
    unread_formats.refuse_by_text(file, head)
    return _or_list(table_records.read, file, mapping)


def _or_list(
    read_it: Callable[[InputFile, Mapping[str, str]], Reading], file: InputFile, mapping: Mapping[str, str]
) -> Reading:
    """What a reader refuses may still be a list of identifiers."""
    try:
        return read_it(file, mapping)
    except Unreadable as refusal:
        # A workbook that was refused for another cause would only be refused again, as slowly.
        may_be_list = isinstance(refusal, UnknownColumns) or not spreadsheet.is_workbook(file)
        if may_be_list and (listed := identifier_lists.read(file)):
            return listed
        raise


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
