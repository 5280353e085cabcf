"""A file's bytes are stored once, in compressed chunks. A record's original text is a span of them."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from sqlalchemy import select

from webapp.formats.types import InputFile
from webapp.store.folder import Store
from webapp.store.projects import Project
from webapp.store.tables import chunk

CHUNK_BYTES = 2 << 20
"""Before compression. Stored spans depend on it, so it must never change."""
_LONGEST_GAP = 1 << 15


class Span(NamedTuple):
    start: int
    size: int
    encoding: str
    newline: str


def save(store: Store, project_id: int, batch_id: int, file: InputFile) -> None:
    for number, piece in enumerate(file.pieces(CHUNK_BYTES)):
        row = {"project_id": project_id, "batch_id": batch_id, "id": number, "content": zlib.compress(piece, 3)}
        with store.write(project_id, bulk=True) as project:
            project.connection.execute(chunk.insert().values(row))


def content(project: Project, batch_id: int) -> Iterator[bytes]:
    query = select(chunk.c.content).where(project.owns(chunk), chunk.c.batch_id == batch_id).order_by(chunk.c.id)
    return map(_unpacked, project.connection.scalars(query))


def _unpacked(packed: bytes) -> bytes:
    return zlib.decompressobj().decompress(packed, CHUNK_BYTES)


def _chunk(project: Project, batch_id: int, number: int) -> bytes:
    query = select(chunk.c.content).where(project.owns(chunk), chunk.c.batch_id == batch_id, chunk.c.id == number)
    return _unpacked(project.connection.scalar(query) or b"")


def texts(project: Project, batch_id: int) -> Callable[[str, Span | None], str]:
    """Gives a record's original text from its columns `raw` and `span`. It is quickest in the file's order."""

    @lru_cache(2)
    def piece(number: int) -> bytes:
        return _chunk(project, batch_id, number)

    def text(raw: str, span: Span | None) -> str:
        if not span:
            return raw
        start, size, encoding, newline = span
        numbers = range(start // CHUNK_BYTES, (start + size) // CHUNK_BYTES + 1)
        parts = (piece(n)[max(start - n * CHUNK_BYTES, 0) : start + size - n * CHUNK_BYTES] for n in numbers)
        return b"".join(parts).decode(encoding).replace(newline, "\n")

    return text


class Finder:
    """Finds records' texts in a stored file, in the order in which they were read."""

    def __init__(self, store: Store, project_id: int, batch_id: int) -> None:
        self._store, self._project_id, self._batch_id = store, project_id, batch_id
        self._forms = list(product(("utf-8", "cp1252", "utf-16-le"), ("\n", "\r\n")))
        self._window, self._window_start, self._position = b"", 0, 0
        self._next_chunk, self._at_end = 0, False

    def columns(self, raw: str) -> dict[str, object]:
        """A text that the file does not hold as it is, such as a workbook's row, is stored with its record."""
        for form in self._forms:
            encoding, newline = form
            with suppress(UnicodeEncodeError):
                wanted = raw.replace("\n", newline).encode(encoding)
                if (start := self._find(wanted)) is not None:
                    self._forms.sort(key=form.__ne__)
                    return {"raw": "", "span": (start, len(wanted), encoding, newline)}
        return {"raw": raw, "span": None}

    def _find(self, wanted: bytes) -> int | None:
        reach = len(wanted) + _LONGEST_GAP
        while len(self._window) - self._position < reach and not self._at_end:
            with self._store.read(self._project_id) as project:
                piece = _chunk(project, self._batch_id, self._next_chunk)
            self._window = self._window[self._position :] + piece
            self._window_start += self._position
            self._position, self._next_chunk, self._at_end = 0, self._next_chunk + 1, not piece
        found = self._window.find(wanted, self._position, self._position + reach)
        if found < 0:
            return None
        self._position = found + len(wanted)
        return self._window_start + found
