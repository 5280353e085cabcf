"""Turns a file's bytes into text, piece by piece, with every line end as a line feed."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from weakref import WeakKeyDictionary

from webapp.common import limits
from webapp.formats.types import InputFile, Unreadable

CHUNK_BYTES = 1 << 16
HEAD_CHARACTERS = 1 << 16
_HEAD_CHUNKS = 4

_WESTERN = ("cp1252", "iso8859-1", "cp1250")
"""What UTF-8 is taken for, once it has a stray byte or is joined to a Windows export."""
_LINE_BEYOND_ASCII = re.compile(r"^[\0-\t\v-\x7f]*+[^\0-\x7f].*", re.MULTILINE)
_heads: WeakKeyDictionary[InputFile, str] = WeakKeyDictionary()


def chunks(file: InputFile) -> Iterator[str]:
    """The text, without byte order marks: joined exports have them in the middle too."""
    pieces = _decoded(file)
    if file.encoding_is_guessed and file.encoding in _WESTERN:
        pieces = _mended(pieces)
    return filter(None, (piece.replace("\ufeff", "") for piece in pieces))


def _decoded(file: InputFile) -> Iterator[str]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(file.encoding)("replace"), translate=True)
    for piece in chain(file.pieces(CHUNK_BYTES), [b""]):
        try:
            yield decoder.decode(piece, final=not piece)
        except UnicodeError:
            raise Unreadable(file.name, f"it is not in the encoding {file.encoding}. Name another") from None


def _mended(pieces: Iterator[str]) -> Iterator[str]:
    """Yield the text with misread UTF-8 mended. ftfy gets it line by line, so one stray byte spoils only its line."""
    from ftfy import fix_encoding

    unfinished = ""
    for piece in chain(pieces, [""]):
        text = unfinished + piece
        end = text.rfind("\n") + 1 if piece and len(unfinished) < CHUNK_BYTES else len(text)
        unfinished = text[end:]
        yield _LINE_BEYOND_ASCII.sub(lambda line: fix_encoding(line[0]), text[:end].replace("ï»¿", ""))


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
