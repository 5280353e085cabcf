"""Reads Excel workbooks, through a process whose memory is capped."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import IO

import orjson

from webapp.common import limits
from webapp.common.errors import temporary_folder_fault
from webapp.formats import archive, text
from webapp.formats.delimited import Cells
from webapp.formats.types import InputFile, Unreadable

_OLD_EXCEL = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IN_MEMORY_BYTES = 16 << 20
_ADVICE = "save it as CSV"
_DAMAGED, _NO_LIBRARY = 1, 4
"""Exit codes of `workbook_process.py`. Any other failure means that the workbook is too large."""


def is_workbook(file: InputFile) -> bool:
    return file.start(8) == _OLD_EXCEL or (archive.is_zip(file) and not archive.is_archive(file))


def sheets(file: InputFile) -> Iterator[tuple[str, Iterator[Cells]]]:
    """Each visible sheet's name and rows."""
    if _unpacked_size(file) > limits.SHEET_BYTES:
        raise _too_large(file)
    script = Path(__file__).with_name("workbook_process.py")
    command = [sys.executable, "-P", str(script), str(limits.SHEET_CELLS), str(limits.SHEET_BYTES)]
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as lines:
        code = _run(command, file, lines)
        if code == _DAMAGED:
            cause = "it is not an Excel workbook, or is damaged or protected by a password"
            raise Unreadable(file.name, f"{cause}; {_ADVICE}")
        if code == _NO_LIBRARY:
            raise Unreadable(file.name, f"the library that reads Excel does not load on this computer; {_ADVICE}")
        if code:
            raise _too_large(file)
        lines.seek(0)
        for name, rows in groupby(map(orjson.loads, lines), key=lambda line: line[0]):
            yield name, _rows(file, (cells for _, cells in rows))


def _run(command: list[str], file: InputFile, output: IO[bytes]) -> int:
    """Run the reader, and return its exit code. The output is stored here, so a full disk is not taken for damage."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        content = file.start()
        with suppress(OSError), process.stdin:  # If it has ended already, its exit code says why.
            process.stdin.write(content)
        try:
            shutil.copyfileobj(process.stdout, output)
            output.flush()
        except OSError as error:
            process.kill()
            with suppress(OSError):
                output.close()
            raise Unreadable(file.name, temporary_folder_fault(error)) from None
    return process.returncode


def _unpacked_size(file: InputFile) -> int:
    if not archive.is_zip(file):
        return file.size
    book = archive.open_zip(file)
    if "xl/workbook.xml" not in book.namelist():
        raise Unreadable(file.name, f"it is a document, but not an Excel workbook (.xlsx or .xls); {_ADVICE}")
    return sum(part.file_size for part in book.infolist())


def _rows(file: InputFile, rows: Iterable[list[str]]) -> Iterator[Cells]:
    for number, cells in enumerate(rows, 1):
        raw = "\t".join(cells)
        if len(raw) > limits.FIELD_CHARACTERS and max(map(len, cells)) > limits.FIELD_CHARACTERS:
            raise text.field_too_long(file, f"row {number}")
        yield Cells(cells, f"row {number}", raw)


def _too_large(file: InputFile) -> Unreadable:
    return Unreadable(
        file.name,
        f"the workbook is past the limit of {limits.SHEET_CELLS:,} cells or {limits.SHEET_BYTES >> 20} MiB "
        f"unpacked; {_ADVICE}",
    )
