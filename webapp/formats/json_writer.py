"""Writes JSON piece by piece, so that an export never has to be whole in memory. Any mapping is an object."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson


def write_array(items: Iterable[Any], *, indent: bool = False) -> Iterator[bytes]:
    """A JSON array with one item a line, or with each item spread over lines."""
    option = orjson.OPT_INDENT_2 if indent else 0
    separator = b"[\n"
    for item in items:
        yield separator + orjson.dumps(item, dict, option)
        separator = b",\n"
    yield b"[]\n" if separator == b"[\n" else b"\n]\n"


def write_object(members: Mapping[str, Any]) -> Iterator[bytes]:
    """A JSON object, in which a value that is an iterator is written as an array."""
    yield b"{"
    for position, (key, value) in enumerate(members.items()):
        yield (b",\n" if position else b"\n") + orjson.dumps(key) + b": "
        if isinstance(value, Iterator):
            yield from (piece.removesuffix(b"\n") for piece in write_array(value))
        else:
            yield orjson.dumps(value, dict, orjson.OPT_INDENT_2)
    yield b"\n}\n"
