"""What every reader takes and gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from webapp.errors import InputError


class InputFile(NamedTuple):
    """A file to read. The stream is seekable, and a reader rewinds it before use."""

    name: str
    stream: IO[bytes]


class Entry(NamedTuple):
    """One record as read. `data` holds only what orjson can write: no lone surrogates, no integers past 64 bits."""

    data: dict[str, Any]
    place: str
    """Where it starts in the file, such as "line 12" or "item 3"."""
    raw: str
    """Its original text."""
    id: str | None = None
    sources: tuple[str, ...] = ()
    """Set only where the format lets a record name its own sources; otherwise the batch's name is used."""


class Problem(NamedTuple):
    place: str
    message: str
    skipped: bool = False
    """True when a record stood here and could not be read, so entries plus skips equal the file's records."""


@dataclass
class Reading:
    format: str
    """The format's name for the user, such as "RIS"."""
    items: Iterator[Entry | Problem]
    """Lazy, so that a large file is never whole in memory. It may still raise `Unreadable`."""


class Unreadable(InputError):
    """A file that cannot be read at all."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.file = file
        self.cause = cause


class UnknownColumns(Unreadable):
    """A table that can be read once the user maps its columns to fields."""

    def __init__(self, file: str, columns: Sequence[str], preview: Sequence[Sequence[str]]) -> None:
        super().__init__(file, "its columns were not recognised. They are: " + ", ".join(map(repr, columns)))
        self.columns = list(columns)
        self.preview = [list(row) for row in preview]
