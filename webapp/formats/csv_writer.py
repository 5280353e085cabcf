"""Writes a table that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from webapp.common.controls import without_controls

_ROWS_A_PIECE = 200
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """Yield the table as UTF-8 with a byte order mark, without which Excel assumes a local code page."""
    yield _lines([columns]).encode("utf-8-sig")
    remaining = iter(rows)
    while text := _lines(islice(remaining, _ROWS_A_PIECE)):
        yield text.encode()


def _guarded(cell: str) -> str:
    """The cell, with an apostrophe before it if a spreadsheet would take it for a formula."""
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def unguarded(cell: str) -> str:
    """A cell as it was before `write_csv` put an apostrophe in front of it."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(_FORMULA_STARTS) else cell


def _lines(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    safe = ([_guarded(without_controls(cell)) for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(safe)
    return text.getvalue()
