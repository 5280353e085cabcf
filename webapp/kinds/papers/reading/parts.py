"""Turns a file's records into entries a few hundred at a time, so that a large file can use several cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from webapp.common import parallel
from webapp.formats.types import Entry, Problem

_PART_CHARACTERS = 300_000

Read = Callable[[Any], Entry]


class Unread(NamedTuple):
    """A record as it was cut from its file."""

    values: Any
    place: str
    raw: str


def entries(read: Read, found: Iterable[Unread | Problem]) -> Iterator[Entry | Problem]:
    """`read` gets only the values, since the text would double what is sent. The place and text are filled in here."""
    cut: deque[list[Unread | Problem]] = deque()

    def values() -> Iterator[list[Any]]:
        for part in _parts(found):
            cut.append(part)
            yield [one.values for one in part if isinstance(one, Unread)]

    for done in map(iter, parallel.spread(partial(_read_all, read), values())):
        for one in cut.popleft():
            if isinstance(one, Unread):
                data, its_id, sources = next(done)
                yield Entry(data, one.place, one.raw, its_id, sources)
            else:
                yield one


def _parts(found: Iterable[Unread | Problem]) -> Iterator[list[Unread | Problem]]:
    part, size = [], 0
    for one in found:
        part.append(one)
        size += 200 + (len(one.raw) if isinstance(one, Unread) else 0)
        if size > _PART_CHARACTERS:
            yield part
            part, size = [], 0
    yield part


def _read_all(read: Read, part: list[Any]) -> list[tuple[dict[str, Any], str | None, tuple[str, ...]]]:
    return [(entry.data, entry.id, entry.sources) for entry in map(read, part)]
