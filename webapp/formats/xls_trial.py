"""Run as a script: opens the .xls on standard input, and prints how many cells its largest sheet has."""

import io
import sys
from contextlib import suppress

from python_calamine import CalamineWorkbook

_MEMORY_BYTES = 700 << 20

if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower cap may be in force, and macOS takes none.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    print(max((sheet.height * sheet.width for sheet in map(book.get_sheet_by_name, book.sheet_names)), default=0))
