"""A file's bytes are stored once, in compressed chunks. A record's original text is a span of them."""

import zlib
from collections.abc import Callable, Iterator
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


class Span(NamedTuple):
    start: int
    size: int
    encoding: str


def content(project: Project, batch_id: int) -> Iterator[bytes]:
    query = select(chunk.c.content).where(project.owns(chunk), chunk.c.batch_id == batch_id).order_by(chunk.c.id)
    return map(_unpacked, project.connection.scalars(query))


def _unpacked(packed: bytes) -> bytes:
    return zlib.decompressobj().decompress(packed, CHUNK_BYTES)


def chunk_at(project: Project, batch_id: int, number: int) -> bytes:
    query = select(chunk.c.content).where(project.owns(chunk), chunk.c.batch_id == batch_id, chunk.c.id == number)
    return _unpacked(project.connection.scalar(query) or b"")


def texts(project: Project, batch_id: int) -> Callable[[str, Span | None], str]:
    """Gives a record's original text from its columns `raw` and `span`. It is quickest in the file's order."""

    @lru_cache(2)
    def piece(number: int) -> bytes:
        return chunk_at(project, batch_id, number)

    def text(raw: str, span: Span | None) -> str:
        if not span:
            return raw
        start, size, encoding = span
        numbers = range(start // CHUNK_BYTES, (start + size) // CHUNK_BYTES + 1)
        parts = (piece(n)[max(start - n * CHUNK_BYTES, 0) : start + size - n * CHUNK_BYTES] for n in numbers)
        return as_read(b"".join(parts), encoding)

    return text


def as_read(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


_LONGEST_GAP = 1 << 15


def save(store: Store, project_id: int, batch_id: int, file: InputFile) -> None:
    for number, piece in enumerate(file.pieces(CHUNK_BYTES)):
        row = {"project_id": project_id, "batch_id": batch_id, "id": number, "content": zlib.compress(piece, 3)}
        with store.write(project_id, bulk=True) as project:
            project.connection.execute(chunk.insert().values(row))


class Finder:
    """Finds records' texts in a stored file, in the order in which they were read."""

    def __init__(self, store: Store, project_id: int, batch_id: int) -> None:
        self._store, self._project_id, self._batch_id = store, project_id, batch_id
        self._forms = list(product(("utf-8", "cp1252", "utf-16-le", "gb18030"), ("\n", "\r\n")))
        self._window = self._searched = b""
        self._window_start = self._position = self._next_chunk = 0
        self._at_end = False

    def columns(self, raw: str) -> dict[str, object]:
        """A text that the file does not hold as it is, such as a workbook's row, is stored with its record."""
        for form in self._forms:
            encoding, newline = form
            wanted = raw.replace("\n", newline).encode(encoding, "replace")
            reach = len(wanted) + _LONGEST_GAP
            self._load(reach)
            start = self._searched.find(wanted.replace(b"\r", b"\n"), self._position, self._position + reach)
            if start >= 0 and as_read(self._window[start : start + len(wanted)], encoding) == raw:
                self._position = start + len(wanted)
                self._forms.sort(key=form.__ne__)
                return {"raw": "", "span": (self._window_start + start, len(wanted), encoding)}
        return {"raw": raw, "span": None}

    def _load(self, reach: int) -> None:
        while len(self._window) - self._position < reach and not self._at_end:
            with self._store.read(self._project_id) as project:
                piece = chunk_at(project, self._batch_id, self._next_chunk)
            self._window = self._window[self._position :] + piece
            # Web of Science ends some lines of a record with a carriage return alone.
            self._searched = self._window.replace(b"\r", b"\n")
            self._window_start += self._position
            self._position, self._next_chunk, self._at_end = 0, self._next_chunk + 1, not piece
