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
)
from webapp.kinds.papers.reading.rules import RULES


class Format(NamedTuple):
    name: str
    sign: re.Pattern[str]
    """What a file of this format has near its start."""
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
"""This format is tried last, since Ovid numbers the records of its RIS in the same way."""

# Formats that people try and Twinsift does not read, each with the export to choose instead.
_EXPORT = "Export the search results as RIS or CSV"
_FROM_ENDNOTE = "In EndNote, choose File, Export, and save it as XML"
_REFUSED_BY_START = {
    b"%PDF-": f"it is a PDF. {_EXPORT}",
    b"{\\rtf": f"it is a Rich Text document. {_EXPORT}",
    b"SQLite format 3": f"it is a reference manager's own library. Export it as RIS. {_FROM_ENDNOTE}",
    b"\x1f\x8b": "it is compressed with gzip. Unpack it first",
    b"Rar!\x1a": "it is a RAR archive. Unpack it first",
    b"7z\xbc\xaf": "it is a 7-Zip archive. Unpack it first",
    b"\x89PNG": f"it is a picture. {_EXPORT}",
    b"\xff\xd8\xff": f"it is a picture. {_EXPORT}",
}
_REFUSED_BY_PART = {
    "word/document.xml": f"it is a Word document. {_EXPORT}",
    "META-INF/manifest.xml": "it is an OpenDocument file. Save it as Excel (.xlsx) or CSV",
}
_REFUSED_BY_TEXT = {
    r"\A\s*(?i:<(?:!doctype html|html|table|meta))": (
        "it is a web page, even if its name ends in .xls. Export the results as RIS, or open it in Excel and save it "
        "as .xlsx"
    ),
    r"\A\s*<(?s:.{0,2000})<(?:rdf:RDF|modsCollection)": "it is Zotero's RDF or MODS. Export the library as RIS",
    r"\A\s*<(?s:.{0,2000})<clinical_study\b": "it is ClinicalTrials.gov's old XML. Download the studies as CSV",
    r"\A\s*<(?:\?xml|!DOCTYPE)": f"it is XML of a kind that Twinsift does not read. {_EXPORT}",
    r"\AScopus\s+EXPORT DATE": "it is Scopus's plain text. In Scopus, export as RIS or CSV",
    r"^_{20,}\s+(?:Report Information from ProQuest|Document \d+ of \d+)": (
        "it is ProQuest's plain text. In ProQuest, choose All save options, and RIS"
    ),
    r"^RECORD \d+\s+TITLE\b": "it is Embase's plain text. In Embase, export as RIS",
    r"^Record: \d+\s+Title:": "it is EBSCO's plain text. In EBSCO, export as RIS",
    r"^Study \d+:\s+(?:NCT Number|Title):": "it is ClinicalTrials.gov's plain text. Download the studies as CSV",
}
_SEARCHED_FOR_REFUSALS = 8000


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    """The file's records, whatever its format. Raises `Unreadable`.

    `mapping` takes a table's columns, or JSON keys, to a paper's fields.
    """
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
    _refuse_by_bytes(file)
    if spreadsheet.is_workbook(file):
        return _or_list(table_records.read, file, mapping)
    lending = references.read(file)
    if lending:
        return lending
    head = text.head(file)
    if json_reader.looks_like_json(file):
        return _or_list(json_records.read, file, mapping)
    marked = _marked_format(head)
    if not marked and _PUBMED_TEXT.sign.match(head):
        marked = _PUBMED_TEXT
    if marked:
        return Reading(marked.name, _at_least_one(file, marked.name, marked.read(file)), counter=marked.counter)
    _refuse_by_text(file, head)
    return _or_list(table_records.read, file, mapping)


def _or_list(
    read_it: Callable[[InputFile, Mapping[str, str]], Reading], file: InputFile, mapping: Mapping[str, str]
) -> Reading:
    """The file as `read_it` reads it or, if that refuses it, as a list of identifiers."""
    try:
        return read_it(file, mapping)
    except Unreadable as refusal:
        # A workbook that was refused for another cause would only be refused again, as slowly.
        may_be_list = isinstance(refusal, UnknownColumns) or not spreadsheet.is_workbook(file)
        listed = identifier_lists.read(file) if may_be_list else None
        if listed:
            return listed
        raise


def _marked_format(head: str) -> Format | None:
    """The format whose sign comes first, unless it is only quoted in a cell of a table."""
    starts: dict[int, Format] = {}
    for format in _MARKED:
        found = format.sign.search(head)
        if found:
            starts.setdefault(found.start(), format)
        if 0 in starts:
            break  # No sign can come earlier.
    if not starts:
        return None
    start = min(starts)
    is_quoted = head.count('"', 0, start) % 2 == 1
    if is_quoted and tables.header_score(head[:start], table_records.columns({})) > 1:
        return None
    return starts[start]


def _at_least_one(file: InputFile, format: str, items: Iterator[Entry | Problem]) -> Iterator[Entry | Problem]:
    """The items. If no record is among them, the file is refused with the first of its problems."""
    first_problem = None
    has_record = False
    for item in items:
        if isinstance(item, Entry):
            has_record = True
        elif first_problem is None:
            first_problem = item
        yield item
    if not has_record:
        why = f" On {first_problem.place}: {first_problem.message}" if first_problem else ""
        raise Unreadable(file.name, f"it looks like {format}, but no record in it could be read.{why}")


def _refuse_by_bytes(file: InputFile) -> None:
    start = file.start(max(map(len, _REFUSED_BY_START)))
    for sign, cause in _REFUSED_BY_START.items():
        if start.startswith(sign):
            raise Unreadable(file.name, cause)
    parts = archive.open_zip(file).namelist() if archive.is_zip(file) else []
    for part, cause in _REFUSED_BY_PART.items():
        if part in parts:
            raise Unreadable(file.name, cause)


def _refuse_by_text(file: InputFile, head: str) -> None:
    for sign, cause in _REFUSED_BY_TEXT.items():
        if re.search(sign, head[:_SEARCHED_FOR_REFUSALS], re.MULTILINE):
            raise Unreadable(file.name, cause)
