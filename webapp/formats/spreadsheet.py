"""Reads Excel workbooks, after making sure that they fit in memory."""

import datetime
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from webapp import limits
from webapp.formats import archive, text
from webapp.formats.delimited import Cells
from webapp.formats.types import InputFile, Unreadable

_OLD_EXCEL = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_REFERENCE = re.compile(r"([A-Za-z]{0,7})(\d{0,12})")
_ADVICE = "save it as CSV"


def is_workbook(file: InputFile) -> bool:
    return text.start(file, 8) == _OLD_EXCEL or (archive.is_zip(file) and not archive.is_archive(file))


def sheets(file: InputFile) -> Iterator[tuple[str, Iterator[Cells]]]:
    """Each visible sheet's name and rows."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if archive.is_zip(file):
        _check_size(file)
    else:
        _try_apart(file)
    file.stream.seek(0)
    with _as_damage(file):
        book = CalamineWorkbook.from_filelike(file.stream)
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name)
                if sheet.start is not None:
                    yield about.name, _rows(file, sheet.iter_rows())


@contextmanager
def _as_damage(file: InputFile) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except BaseException as error:
        # A panic in calamine's Rust arrives as an exception that cannot be imported, and is no `Exception`.
        is_panic = type(error).__name__ == "PanicException"
        if is_panic or isinstance(error, CalamineError | OSError | ValueError | OverflowError):
            raise _damaged(file) from None
        raise


def _rows(file: InputFile, rows: Iterator[list[Any]]) -> Iterator[Cells]:
    with _as_damage(file):
        for number, row in enumerate(rows, 1):
            cells = [cell if isinstance(cell, str) else _as_text(cell) for cell in row]
            raw = "\t".join(cells)
            if len(raw) > limits.FIELD_CHARACTERS and max(map(len, cells)) > limits.FIELD_CHARACTERS:
                raise text.field_too_long(file, f"row {number}")
            yield Cells(cells, f"row {number}", raw)


def _as_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)


def _damaged(file: InputFile) -> Unreadable:
    return Unreadable(file.name, f"it is not an Excel workbook, or is damaged or protected by a password; {_ADVICE}")


def _too_large(file: InputFile) -> Unreadable:
    return Unreadable(
        file.name,
        f"the workbook is past the limit of {limits.SHEET_CELLS:,} cells or {limits.SHEET_BYTES >> 20} MiB "
        f"unpacked; {_ADVICE}",
    )


def _try_apart(file: InputFile) -> None:
    """An .xls cannot be measured unopened, and calamine ends its process when memory runs out, so another tries it."""
    if file.stream.seek(0, 2) > limits.SHEET_BYTES:
        raise _too_large(file)
    command = [sys.executable, "-P", str(Path(__file__).with_name("xls_trial.py"))]
    trial = subprocess.run(command, input=text.start(file, limits.SHEET_BYTES), capture_output=True, check=False)
    if trial.returncode == 1:
        raise _damaged(file)
    if trial.returncode or int(trial.stdout) > limits.SHEET_CELLS:
        raise _too_large(file)


def _check_size(file: InputFile) -> None:
    """Calamine holds a sheet as a full grid with a copy of each string, so a tiny file could take all memory."""
    from xml.etree.ElementTree import ParseError

    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import XMLParser

    book = archive.open_zip(file)
    if "xl/workbook.xml" not in book.namelist():
        raise Unreadable(file.name, f"it is a document, but not an Excel workbook (.xlsx or .xls); {_ADVICE}")
    if sum(part.file_size for part in book.infolist()) > limits.SHEET_BYTES:
        raise _too_large(file)
    gauge = _Gauge(file)
    try:
        for part in sorted(book.infolist(), key=lambda part: "sharedstrings" not in part.filename.lower()):
            if _is_xml(book, part):
                parser = XMLParser(target=gauge.for_next_part(), forbid_dtd=True)
                with book.open(part) as stream:
                    while piece := stream.read(1 << 20):
                        parser.feed(piece)
    except (ParseError, DefusedXmlException, LookupError, *archive.DAMAGE):
        raise _damaged(file) from None


def _is_xml(book: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    with book.open(part) as stream:
        return part.filename.endswith(".xml") or (b"<" in stream.read(4) and not part.filename.endswith(".vml"))


class _Gauge:
    """An XML parser's target, which adds up the cells and the text that calamine would hold."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.string_sizes: list[int] = []
        self.text_size = 0
        self.for_next_part()

    def for_next_part(self) -> "_Gauge":
        self.row = self.column = self.height = self.width = 0
        self.in_string = self.is_shared = False
        self.value = ""
        return self

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if name == "c":
            self.column += 1
            self._move(attributes.get("r", ""))
            self.is_shared, self.value = attributes.get("t") == "s", ""
        elif name in ("v", "is"):
            self.height, self.width = max(self.height, self.row), max(self.width, self.column)
            if self.height * self.width > limits.SHEET_CELLS:
                raise _too_large(self.file)
        elif name == "row":
            self.row, self.column = self.row + 1, 0
            self._move(attributes.get("r", ""))
        elif name == "si":
            self.in_string = True
            self.string_sizes.append(0)
            if len(self.string_sizes) > limits.SHEET_CELLS:
                raise _too_large(self.file)
        elif name == "sst" and int(attributes.get("uniqueCount", 0)) > limits.SHEET_CELLS:
            raise _too_large(self.file)

    def _move(self, reference: str) -> None:
        found = _REFERENCE.fullmatch(reference)
        if not found:
            raise _damaged(self.file)
        if found[1]:
            self.column = 0
            for letter in found[1].upper():
                self.column = 26 * self.column + ord(letter) - ord("@")
        if found[2]:
            self.row = int(found[2])

    def data(self, content: str) -> None:
        if self.in_string:
            self.string_sizes[-1] += len(content)
        elif self.is_shared:
            self.value += content

    def end(self, tag: str) -> None:
        name = tag.rpartition("}")[2]
        if name == "si":
            self.in_string = False
        elif name == "v" and self.is_shared:
            self.text_size += self.string_sizes[int(self.value.strip() or 0)]
            self.is_shared = False
            if self.text_size > limits.SHEET_BYTES:
                raise _too_large(self.file)
