"""Tells the formats apart by their content, and hands a file to its reader."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from webapp.errors import InputError
from webapp.formats import archive, json_reader, spreadsheet, tables, text
from webapp.formats.own_files import is_log
from webapp.formats.papers import bibtex, endnote_xml, json_records, ris, table_records, tagged_formats
from webapp.formats.papers.fields import RULES
from webapp.formats.types import Entry, InputFile, Problem, Reading, Unreadable

_Reader = Callable[[InputFile], Iterator[Entry | Problem]]

_MARKED: list[tuple[str, re.Pattern[str], _Reader]] = [
    ("RIS", ris.SIGN, ris.read),
    ("BibTeX", bibtex.SIGN, bibtex.read),
    ("EndNote XML", endnote_xml.SIGN, endnote_xml.read),
    *((format.name, format.sign, format.read) for format in tagged_formats.FORMATS),
]
_XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE)")
_EMITTED = re.compile(r'"(?:doi_merge_log|pairs)":\s*\[')
_PAPER_KEYS = re.compile(r'"(?:authors?|doi|journal|abstract|year|issued|authorships)"\s*:', re.IGNORECASE)
_TITLE_KEY = re.compile(r'"title"\s*:', re.IGNORECASE)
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
        if sign.match(head):
            raise Unreadable(file.name, cause)
    if json_reader.looks_like_json(file):
        _refuse_own_files(file, head)
        return json_records.read(file, mapping)
    if marked := _marked_format(head):
        return Reading(marked[0], _at_least_one(file, marked[0], marked[1](file)))
    if _XML.match(head):
        raise Unreadable(file.name, "it is XML, but not EndNote's. Export the search results as RIS or CSV")
    return table_records.read(file, mapping)


def recognises(file: InputFile) -> bool:
    """Whether the file plainly holds papers."""
    if archive.is_archive(file):
        return False
    if not spreadsheet.is_workbook(file):
        head = text.head(file)
        if json_reader.looks_like_json(file):
            return bool(_TITLE_KEY.search(head) and _PAPER_KEYS.search(head)) and not is_log(head)
        if _marked_format(head):
            return True
    with suppress(Unreadable):
        known = table_records.columns({})
        for line in tables.read_lines(file, known)[1]:
            if isinstance(line, tables.Line):
                rules = {known.fields.get(tables.column_key(name)) for name in line.header}
                return not rules.isdisjoint(("author", "authors", "year", "doi", "journal", "abstract"))
    return False


def _marked_format(head: str) -> tuple[str, _Reader] | None:
    """The format whose sign comes first, unless it is only quoted in a cell of a table."""
    signs = [(found.start(), name, reader) for name, sign, reader in _MARKED if (found := sign.search(head))]
    if not signs:
        return None
    start, name, reader = min(signs, key=lambda sign: sign[0])
    if start and head.count('"', 0, start) % 2 and tables.header_score(head[:start], table_records.columns({})) > 1:
        return None
    return name, reader


def _at_least_one(file: InputFile, format: str, items: Iterator[Entry | Problem]) -> Iterator[Entry | Problem]:
    problem, found = None, False
    for item in items:
        found |= isinstance(item, Entry)
        problem = problem or (item if isinstance(item, Problem) else None)
        yield item
    if not found:
        why = f" On {problem.place}: {problem.message}" if problem else ""
        raise Unreadable(file.name, f"it looks like {format}, but no record in it could be read.{why}")


def _refuse_own_files(file: InputFile, head: str) -> None:
    """Both list papers, but read as input they would lose their sources or count them twice."""
    if is_log(head):
        raise Unreadable(file.name, "it is a Twinsift log, not a list of papers. Use merged_results.json instead")
    if head.lstrip().startswith("{") and '"papers"' in head:
        tail = ""
        for chunk in text.chunks(file):
            if _EMITTED.search(tail + chunk):
                raise Unreadable(file.name, "it holds emitted pairs. Give it to --ingest-verdicts, with the verdicts")
            tail = chunk[-40:]
