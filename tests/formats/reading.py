"""Helpers that read text or bytes as a file."""

import io
import zipfile

import openpyxl

from webapp import kinds
from webapp.batch.intake import recognise
from webapp.formats.types import Entry, InputFile, Problem


def as_file(content, name="export.txt"):
    return InputFile(name, io.BytesIO(content.encode() if isinstance(content, str) else content))


def read(content, mapping=None):
    """The entries and the problems."""
    items = list(recognise(kinds.get("papers"), as_file(content), mapping or {}).items)
    return [item for item in items if isinstance(item, Entry)], [item for item in items if isinstance(item, Problem)]


def read_papers(content, mapping=None):
    """The papers of a file that must have no problems."""
    entries, problems = read(content, mapping)
    assert problems == []
    return [entry.data for entry in entries]


def one(content, mapping=None):
    (paper,) = read_papers(content, mapping)
    return paper


def titles(entries):
    return [entry.data["title"] for entry in entries]


def ris(*lines):
    return "\n".join(("TY  - JOUR", *lines, "ER  - ", ""))


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
