"""Reads the files in a zip, and packs files as one. Their paths are only names: nothing is ever written to disk."""

import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO

from webapp.common import limits
from webapp.formats.types import InputFile, Unreadable

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)
"""What `zipfile` raises on a damaged zip."""

_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml", "xl/workbook.xml"}
_DIRECTORY_BYTES_AN_ENTRY = 512
_ENCRYPTED = 1
"""A bit among an entry's flags."""
_END_RECORD, _END_RECORD_64 = b"PK\x05\x06", b"PK\x06\x06"
_TAIL_BYTES = 66_000
"""The end records lie in this much of a zip's end, even behind the longest comment."""
_END_RECORD_64_BYTES = 76
"""With its locator, after which the plain end record follows."""
_SIZE_AT, _SIZE_AT_64 = 12, 40
"""Where each end record has the directory's size."""


def is_zip(file: InputFile) -> bool:
    return file.start(4) in (b"PK\x03\x04", _END_RECORD)


def is_archive(file: InputFile) -> bool:
    """Whether the file is a zip of files, and not a spreadsheet or another document that is stored as a zip."""
    if not is_zip(file):
        return False
    try:
        return _OFFICE_PARTS.isdisjoint(open_zip(file).namelist())
    except Unreadable:
        return True  # `members` says what is wrong with it.


def open_zip(file: InputFile) -> zipfile.ZipFile:
    too_many = Unreadable(file.name, f"the zip has more than the limit of {limits.ZIP_ENTRIES:,} entries")
    if _directory_size(file) > limits.ZIP_ENTRIES * _DIRECTORY_BYTES_AN_ENTRY:
        raise too_many
    try:
        archive = zipfile.ZipFile(file.stream)
    except DAMAGE:
        raise Unreadable(file.name, "it is a damaged or incomplete zip or Excel file; download it again") from None
    if len(archive.infolist()) > limits.ZIP_ENTRIES:
        raise too_many
    for entry in archive.infolist():
        if entry.flag_bits & _ENCRYPTED:
            raise Unreadable(file.name, "the zip is protected by a password; unpack it first")
        # `zipfile` bounds the memory that it uses only for these two methods.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(file.name, "the zip uses an unusual kind of compression; unpack it first")
    return archive


def pack(name: str, files: Iterable[InputFile], into: IO[bytes]) -> InputFile:
    """The files as one zip. The same names and content give the same bytes."""
    with zipfile.ZipFile(into, "w") as packed:
        for file in files:
            member = zipfile.ZipInfo(file.name)
            member.create_system = 0  # The default depends on the platform.
            with packed.open(member, "w") as stream:
                stream.writelines(file.pieces())
    return InputFile(name, into)


def _directory_size(file: InputFile) -> int:
    """The size of the zip's directory, from its end records. `zipfile` would load it all before counting entries."""
    file.stream.seek(max(0, file.size - _TAIL_BYTES))
    tail = file.stream.read()
    end = tail.rfind(_END_RECORD)
    if end < 0 or end + _SIZE_AT + struct.calcsize("<I") > len(tail):
        return 0
    end_64 = end - _END_RECORD_64_BYTES
    if end_64 >= 0 and tail.startswith(_END_RECORD_64, end_64):
        return int(struct.unpack_from("<Q", tail, end_64 + _SIZE_AT_64)[0])
    return int(struct.unpack_from("<I", tail, end + _SIZE_AT)[0])


def members(file: InputFile) -> Iterator[InputFile]:
    """The zip's files, sorted by path. They can be read for as long as the zip's own stream is open."""
    archive = open_zip(file)
    if sum(entry.file_size for entry in archive.infolist()) > limits.ZIP_EXPANDED_BYTES:
        raise Unreadable(file.name, f"the zip expands to more than the limit of {limits.ZIP_EXPANDED_BYTES >> 30} GiB")
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        name = entry.filename.replace("\\", "/")
        parts = name.split("/")
        if not parts[-1] or parts[-1].startswith("._") or not _CLUTTER.isdisjoint(parts):
            continue
        if entry.file_size > limits.FILE_BYTES:
            raise Unreadable(file.name, f"{name} is larger than the limit of {limits.FILE_BYTES >> 30} GiB a file")
        try:
            # Read through once, so that damage shows here and not in the middle of some reader.
            with archive.open(entry) as stream:
                while stream.read(1 << 20):
                    pass
        except DAMAGE:
            raise Unreadable(file.name, f"{name} is damaged in the zip; download it again") from None
        yield InputFile(name, archive.open(entry))
