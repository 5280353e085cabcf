"""The checks that every file passes on its way to a kind's reader, in the dashboard and on the command line."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from webapp import kinds, limits
from webapp.errors import InputError
from webapp.formats import archive, counting
from webapp.formats.types import InputFile, Reading, Unreadable
from webapp.kinds.base import Kind


def check_size(file: InputFile) -> None:
    if file.stream.seek(0, os.SEEK_END) > limits.FILE_BYTES:
        raise Unreadable(file.name, f"it is larger than {limits.FILE_BYTES >> 30} GiB. Export it in parts.")


def check_room(file: InputFile, records: int) -> None:
    if records > limits.PROJECT_RECORDS:
        raise Unreadable(file.name, f"it takes the project past the limit of {limits.PROJECT_RECORDS:,} records.")


def check_count(kind: Kind[Any], files: Sequence[InputFile], mapping: Mapping[str, str], held: int) -> None:
    """Refuse files that plainly hold too many records, before any of those is in memory."""
    if held + sum(map(counting.at_most, files)) <= limits.PROJECT_RECORDS:
        return
    for file in files:
        # A workbook has a tighter limit of its own.
        if not archive.is_zip(file):
            held += counting.at_least(file, read(kind, file, mapping).format, limits.PROJECT_RECORDS - held + 1)
            check_room(file, held)


def batches_in(kind: Kind[Any], file: InputFile) -> list[InputFile]:
    """The file, or each file in a zip. A zip is checked to its end first, so that it is taken whole or not at all."""
    check_size(file)
    if kind.reads_folders or not archive.is_archive(file):
        return [file]
    if members := [InputFile(f"{file.name}/{member.name}", member.stream) for member in archive.members(file)]:
        return members
    raise Unreadable(file.name, "the zip holds no files.")


def read(kind: Kind[Any], file: InputFile, mapping: Mapping[str, str]) -> Reading:
    check_size(file)
    if not mapping and not kind.recognises(file):
        for other in kinds.every():
            if other.recognises(file):
                raise Unreadable(file.name, f"it holds {other.noun}s, not {kind.noun}s.")
    return kind.read(file, mapping)


def checked_mapping(kind: Kind[Any], mapping: Mapping[str, str]) -> dict[str, str]:
    fields = [column.name for column in kind.columns]
    for column, field in mapping.items():
        if field not in fields:
            raise InputError(f"The column {column!r} cannot be read as {field!r}. The fields are: {', '.join(fields)}.")
    return dict(mapping)


def source_name(file_name: str) -> str:
    return PurePosixPath(file_name).stem.strip() or "input"


def sha256(file: InputFile) -> str:
    file.stream.seek(0)
    digest = hashlib.sha256()
    while chunk := file.stream.read(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()
