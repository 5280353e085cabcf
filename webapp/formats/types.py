"""What every reader takes and gives."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BufferedIOBase
from typing import IO, Any, NamedTuple, cast

from webapp.common.errors import InputError

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "gb18030", "big5hkscs", "cp932", "cp949"),
    # Every byte is valid in it. Without it, UTF-8 that has a stray byte passes for Cyrillic, which ftfy cannot mend.
    "iso8859-1",
)
"""The encodings that exports come in. With more to choose from, chardet takes a few accents for another alphabet."""
_SAMPLED_BYTES = 1 << 14
"""The number of bytes that chardet's statistics look at."""
_KEPT_AROUND = 150
"""How many bytes of ASCII stay at each end of a long run of it."""
_LONG_PLAIN_RUN = re.compile(rb"(?<![\t-~])[\t-~]{%d,}" % (2 * _KEPT_AROUND + 4))
_DOWNLOAD_AGAIN = "Download the export again."


@dataclass(eq=False)
class InputFile:
    """A file to read. The stream is seekable, and whoever reads it seeks first."""

    name: str
    stream: IO[bytes]
    named_encoding: str = ""
    """The encoding, where the user has named it."""
    has_header: bool = True
    """False if the user has said that a table's first row is data. Its columns are then "column 1" and so on."""

    @property
    def options(self) -> dict[str, Any]:
        """What the user said of it."""
        return {"named_encoding": self.named_encoding, "has_header": self.has_header}

    @property
    def size(self) -> int:
        return self.stream.seek(0, os.SEEK_END)

    def start(self, size: int = -1) -> bytes:
        self.stream.seek(0)
        return self.stream.read(size)

    def pieces(self, size: int = 1 << 16) -> Iterator[bytes]:
        """Yield the bytes from the start. It seeks before each piece, since another reader may share the stream."""
        position = 0
        while True:
            self.stream.seek(position)
            piece = self.stream.read(size)
            if not piece:
                return
            position += len(piece)
            yield piece

    @cached_property
    def sha256(self) -> str:
        self.stream.seek(0)
        return hashlib.file_digest(cast(BufferedIOBase, self.stream), "sha256").hexdigest()

    @cached_property
    def encoding(self) -> str:
        if self.named_encoding:
            return self.named_encoding
        import chardet

        found = chardet.detect(
            self._telling_bytes(),
            include_encodings=_ENCODINGS,
            max_bytes=_SAMPLED_BYTES,
            prefer_superset=True,
            compat_names=False,
        )
        return found["encoding"] or "utf-8"  # It names none for what is not text, which the readers then refuse.

    @property
    def encoding_is_guessed(self) -> bool:
        """Whether it is a code page that nobody named. Unlike Unicode, a code page cannot be told for certain."""
        return not (self.named_encoding or self.encoding.startswith("utf"))

    def _telling_bytes(self) -> bytes:
        """The first stretches that are not plain ASCII. An export in English may have its first accent far down."""
        sample = b""
        for piece in self.pieces():
            if not piece.isascii() or b"\0" in piece:
                sample += _LONG_PLAIN_RUN.sub(_without_middle, piece)
            if len(sample) > _SAMPLED_BYTES:
                break
        return sample


def _without_middle(run: re.Match[bytes]) -> bytes:
    """A long run of ASCII without its middle. Bytes go in fours, so that UTF-16 and UTF-32 stay in step."""
    left_out = (len(run[0]) - 2 * _KEPT_AROUND) // 4 * 4
    return run[0][:_KEPT_AROUND] + run[0][_KEPT_AROUND + left_out :]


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

    @property
    def is_cut(self) -> bool:
        """Whether it says that the file stops too early, so that any number of records may be missing."""
        return self.message.endswith(_DOWNLOAD_AGAIN)


def cut_in_record(place: str, *, skipped: bool = False) -> Problem:
    left_out = ", which was left out" if skipped else ""
    return Problem(place, f"The file stops in the middle of this record{left_out}. {_DOWNLOAD_AGAIN}", skipped)


def cut_after_record(place: str) -> Problem:
    return Problem(place, f"The file stops here, before its end, so records may be missing. {_DOWNLOAD_AGAIN}")


class RecordCounter(NamedTuple):
    """Counts a format's records without reading them, so that a file with too many is refused in seconds."""

    mark: bytes
    """A pattern that the bytes have at least once a record."""
    exact: Callable[[InputFile, int], int] | None = None
    """A true count, for a format in which other things have the mark too. It may stop at the given number."""


class Layout(NamedTuple):
    """A table's columns, or the keys of JSON objects, and how each is read."""

    columns: list[str]
    fields: list[str]
    """For each column, the name of the field that it gives, or ""."""
    rows: list[list[str]]
    """The first few rows."""
    guessed: bool = False
    """Whether it is no known tool's table and the user has mapped nothing, so that its names alone decided."""


@dataclass
class Reading:
    format: str
    """The format's name for the user, such as "RIS"."""
    items: Iterator[Entry | Problem]
    """Lazy, so that a large file is never whole in memory. It may still raise `Unreadable`."""
    certain: bool = True
    """Whether the file plainly holds this kind of record. If not, the other kinds are asked."""
    counter: RecordCounter | None = None
    """None where a tighter limit bounds the number of records."""
    layout: Layout | None = None
    is_reference: bool = False
    """Whether its records only lend to others, whatever the file was given as."""


class Unreadable(InputError):
    """A file that cannot be read at all."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.file = file
        self.cause = cause


def empty(file: InputFile) -> Unreadable:
    return Unreadable(file.name, "it is empty. If it should hold records, the download or the saving failed: repeat it")


class UnknownColumns(Unreadable):
    """A table that can be read once the user maps its columns to fields."""

    def __init__(self, file: str, columns: Sequence[str], preview: Sequence[Sequence[str]]) -> None:
        super().__init__(file, "its columns were not recognised. They are: " + ", ".join(map(repr, columns)))
        self.columns = list(columns)
        self.preview = [list(row) for row in preview]
