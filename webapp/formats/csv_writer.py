"""Writes a table that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from webapp.common.controls import without_controls

_ROWS_A_PIECE = 200
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """UTF-8 with a BOM, without which Excel assumes a local code page."""
    yield _lines([columns]).encode("utf-8-sig")
    remaining = iter(rows)
    while text := _lines(islice(remaining, _ROWS_A_PIECE)):
        yield text.encode()


def unguarded(cell: str) -> str:
    """A cell as it was before `write_csv` put an apostrophe in front of it."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(_FORMULA_STARTS) else cell


def _lines(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    plain = (map(without_controls, row) for row in rows)
    # An apostrophe makes a spreadsheet take a would-be formula as text.
    safe = (["'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell for cell in row] for row in plain)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(safe)
    return text.getvalue()
