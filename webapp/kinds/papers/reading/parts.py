"""Turns a file's records into entries a few hundred at a time, so that a large file can use several cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from webapp.common import parallel
from webapp.formats.types import Entry, Problem

LINE_COST = 32
"""Each line adds this to its record's size, so that a flood of tiny lines is refused before it fills memory."""
_RECORD_COST = 200
"""Each record adds this to its part's size, so that a part cannot hold very many empty ones."""
_PART_CHARACTERS = 80_000

ReadValues = Callable[[Any], Entry]


class RawRecord(NamedTuple):
    """A record as it was cut from its file."""

    values: Any
    place: str
    raw: str


def entries(read: ReadValues, found: Iterable[RawRecord | Problem]) -> Iterator[Entry | Problem]:
    """The records as entries, in their order and with the problems among them.

    `read` gets only the values, since the text would double what is sent to another core. The place and the text are
    filled in here.
    """
    waiting: deque[list[RawRecord | Problem]] = deque()

    def values() -> Iterator[list[Any]]:
        for part in _parts(found):
            waiting.append(part)
            yield [one.values for one in part if isinstance(one, RawRecord)]

    for results in parallel.spread(partial(_read_all, read), values()):
        done = iter(results)
        for one in waiting.popleft():
            if isinstance(one, RawRecord):
                data, its_id, sources = next(done)
                yield Entry(data, one.place, one.raw, its_id, sources)
            else:
                yield one


def _parts(found: Iterable[RawRecord | Problem]) -> Iterator[list[RawRecord | Problem]]:
    part, size = [], 0
    for one in found:
        part.append(one)
        size += _RECORD_COST + (len(one.raw) if isinstance(one, RawRecord) else 0)
        if size > _PART_CHARACTERS:
            yield part
            part, size = [], 0
    yield part


def _read_all(read: ReadValues, part: list[Any]) -> list[tuple[dict[str, Any], str | None, tuple[str, ...]]]:
    """The data, id and sources of each record in a part."""
    return [(entry.data, entry.id, entry.sources) for entry in map(read, part)]
