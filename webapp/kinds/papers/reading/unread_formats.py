"""Formats that people try and Twinsift does not read, each named with the export to choose instead."""

import re

from webapp.formats import archive
from webapp.formats.types import InputFile, Unreadable

_EXPORT = "Export the search results as RIS or CSV"
_FROM_ENDNOTE = "In EndNote, choose File, Export, and save it as XML"
_BY_START = {
    b"%PDF-": f"it is a PDF. {_EXPORT}",
    b"{\\rtf": f"it is a Rich Text document. {_EXPORT}",
    b"SQLite format 3": f"it is a reference manager's own library. Export it as RIS. {_FROM_ENDNOTE}",
    b"\x1f\x8b": "it is compressed with gzip. Unpack it first",
    b"Rar!\x1a": "it is a RAR archive. Unpack it first",
    b"7z\xbc\xaf": "it is a 7-Zip archive. Unpack it first",
    b"\x89PNG": f"it is a picture. {_EXPORT}",
    b"\xff\xd8\xff": f"it is a picture. {_EXPORT}",
}
_BY_PART = {
    "word/document.xml": f"it is a Word document. {_EXPORT}",
    "META-INF/manifest.xml": "it is an OpenDocument file. Save it as Excel (.xlsx) or CSV",
}
_BY_TEXT = {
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


def refuse_by_bytes(file: InputFile) -> None:
    start = file.start(16)
    parts = archive.open_zip(file).namelist() if archive.is_zip(file) else []
    causes = [cause for sign, cause in _BY_START.items() if start.startswith(sign)]
    if causes := causes or [cause for part, cause in _BY_PART.items() if part in parts]:
        raise Unreadable(file.name, causes[0])


def refuse_by_text(file: InputFile, head: str) -> None:
    for sign, cause in _BY_TEXT.items():
        if re.search(sign, head[:8000], re.MULTILINE):
            raise Unreadable(file.name, cause)
