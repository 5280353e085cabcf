"""Run as a script: writes the visible sheets of the workbook on standard input as JSON Lines.

Calamine holds a sheet as a full grid with a copy of each string, so a tiny file can ask for all memory, and then it
ends its process. The arguments are the limits on a sheet's cells and on all text. Exit 1 means damage, 4 that
Calamine does not load, and any other failure that the workbook is too large.
"""

import datetime
import io
import sys
from contextlib import suppress
from typing import Any

import orjson

try:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
except ImportError:
    sys.exit(4)

_MEMORY_BYTES = 1500 << 20
_TOO_LARGE = 2


def _as_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)


def main(most_cells: int, room: int) -> int:
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(about.name)
        if (sheet.total_height + 1) * (sheet.total_width + 1) > most_cells:
            return _TOO_LARGE
        if sheet.start is None:
            continue
        for row in sheet.iter_rows():
            cells = list(map(_as_text, row))
            room -= sum(map(len, cells))
            if room < 0:
                return _TOO_LARGE
            sys.stdout.buffer.write(orjson.dumps([about.name, cells], option=orjson.OPT_APPEND_NEWLINE))
    return 0


if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower cap may be in force, and macOS takes none.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    try:
        sys.exit(main(*map(int, sys.argv[1:])))
    except CalamineError as error:
        sys.exit(_TOO_LARGE if "limit exceeded" in str(error) else 1)
