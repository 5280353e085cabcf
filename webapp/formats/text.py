"""Turns a file's bytes into text, piece by piece, with every line end as a line feed."""

import codecs
import io
from collections.abc import Iterator

from webapp import limits
from webapp.formats.types import InputFile, Unreadable

CHUNK_BYTES = 1 << 16
HEAD_CHARACTERS = 1 << 16

# Windows itself reads the five bytes that its code page leaves undefined as control characters.
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _WINDOWS_1252[error.object[error.start]], error.start + 1


# Falling back byte by byte needs no second pass, and reads two exports in different encodings joined in one file.
codecs.register_error("twinsift-windows-1252", _as_windows_1252)


def start(file: InputFile, size: int) -> bytes:
    file.stream.seek(0)
    return file.stream.read(size)


def _encoding(first: bytes) -> str:
    for mark, encoding in _MARKS:
        if first.startswith(mark):
            return encoding
    even, odd = first[0::2].count(0), first[1::2].count(0)
    if max(even, odd) > len(first) / 4 > 10 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def chunks(file: InputFile) -> Iterator[str]:
    """The text, without byte order marks: joined exports have them in the middle too."""
    encoding = _encoding(start(file, 1024))
    errors = "twinsift-windows-1252" if encoding == "utf-8" else "replace"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    position = 0
    while True:
        file.stream.seek(position)  # Someone may have sniffed the file since the last piece.
        piece = file.stream.read(CHUNK_BYTES)
        position += len(piece)
        if text := decoder.decode(piece, final=not piece).replace("\ufeff", ""):
            yield text
        if not piece:
            return


def head(file: InputFile) -> str:
    """The start of the text, for telling formats apart."""
    text = ""
    for chunk in chunks(file):
        text += chunk
        if len(text) >= HEAD_CHARACTERS:
            break
    return text[:HEAD_CHARACTERS]


def is_binary(head: str) -> bool:
    return head.startswith("%PDF-") or head.count("\0") > 2 + len(head) // 1000


def lines(file: InputFile) -> Iterator[str]:
    """Each line with its line feed, as a file opened for text gives them."""
    unfinished: list[str] = []
    size = count = 0
    for chunk in chunks(file):
        *whole, rest = chunk.split("\n")
        if whole:
            whole[0] = "".join(unfinished) + whole[0]
            unfinished, size, count = [], 0, count + len(whole)
            for line in whole:
                yield line + "\n"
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
