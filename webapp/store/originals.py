"""A file's bytes are stored once, in compressed chunks. A record's original text is a span of them."""

import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import select

from webapp.store.projects import Project
from webapp.store.tables import chunk

CHUNK_BYTES = 2 << 20
"""A chunk's size before compression. Stored spans depend on it, so it must never change."""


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
    """Return a function that gives a record's original text from its `raw` and `span`. It is quickest in file order."""

    @lru_cache(2)
    def piece(number: int) -> bytes:
        return chunk_at(project, batch_id, number)

    def text(raw: str, span: Span | None) -> str:
        if not span:
            return raw
        start, size, encoding = span
        parts = []
        for number in range(start // CHUNK_BYTES, (start + size) // CHUNK_BYTES + 1):
            offset = start - number * CHUNK_BYTES
            parts.append(piece(number)[max(offset, 0) : offset + size])
        return as_read(b"".join(parts), encoding)

    return text


def as_read(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
