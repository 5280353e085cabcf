"""Turns a file's bytes into text, piece by piece, with every line end as a line feed."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any
from weakref import WeakKeyDictionary

from webapp import limits
from webapp.formats.types import InputFile, Unreadable

CHUNK_BYTES = 1 << 16
HEAD_CHARACTERS = 1 << 16
_HEAD_CHUNKS = 4

_AS_CP1252 = "twinsift.cp1252"
_heads: WeakKeyDictionary[InputFile, str] = WeakKeyDictionary()


def chunks(file: InputFile) -> Iterator[str]:
    """The text, without byte order marks: joined exports have them in the middle too."""
    # A file may be UTF-8 with a stray byte, or joined to a Windows export. Its UTF-8 is kept as such, because ftfy,
    # left to mend it afterwards, passes over names such as Håkansson.
    mixed = not file.named_encoding and file.encoding in ("utf-8", "utf-8-sig", "cp1252", None)
    decoder = codecs.getincrementaldecoder("utf-8" if mixed else str(file.encoding))
    lines = io.IncrementalNewlineDecoder(decoder(_AS_CP1252 if mixed else "replace"), translate=True)
    for piece in chain(file.pieces(CHUNK_BYTES), [b""]):
        try:
            text = lines.decode(piece, final=not piece)
        except UnicodeError:
            raise Unreadable(file.name, f"it is not in the encoding {file.encoding}. Name another") from None
        if text := text.replace("\ufeff", "") if "\ufeff" in text else text:
            yield text


def _as_cp1252(stray: Any) -> tuple[str, int]:
    return stray.object[stray.start : stray.end].decode("cp1252", "replace"), stray.end


codecs.register_error(_AS_CP1252, _as_cp1252)


def head(file: InputFile) -> str:
    """The start of the text, for telling formats apart."""
    if file not in _heads:
        _heads[file] = "".join(islice(chunks(file), _HEAD_CHUNKS))[:HEAD_CHARACTERS]
    return _heads[file]


def lines(file: InputFile) -> Iterator[str]:
    """Each line with its line feed, as a file opened for text gives them."""
    unfinished: list[str] = []
    size = count = 0
    for chunk in chunks(file):
        whole = io.StringIO(chunk, newline="\n").readlines()
        rest = "" if chunk.endswith("\n") else whole.pop()
        if whole:
            whole[0] = "".join(unfinished) + whole[0]
            unfinished, size, count = [], 0, count + len(whole)
            yield from whole
        unfinished.append(rest)
        size += len(rest)
        if size > limits.RECORD_CHARACTERS:
            raise record_too_long(file, f"line {count + 1}")
    if size:
        yield "".join(unfinished)


def field_too_long(file: InputFile, place: str) -> Unreadable:
    return Unreadable(file.name, f"{place} has a field longer than the limit of {limits.FIELD_CHARACTERS:,} characters")


def record_too_long(file: InputFile, place: str) -> Unreadable:
    return Unreadable(
        file.name,
        f"{place} is longer than the limit of {limits.RECORD_CHARACTERS:,} characters a record "
        f"({limits.FIELD_CHARACTERS:,} a field)",
    )
