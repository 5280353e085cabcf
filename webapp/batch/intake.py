"""The one way in, for the commands, the API and the dashboard: bytes, text, format, records."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from webapp import kinds, limits
from webapp.audit.outcome import Batch
from webapp.batch import own_files
from webapp.engine.types import Progress, silent
from webapp.errors import InputError
from webapp.formats import archive, counting
from webapp.formats.types import Entry, InputFile, Problem, Reading, Unreadable
from webapp.kinds.base import Kind

_REPORT_EVERY = 1000


class Incoming(NamedTuple):
    """A file whose format is known. Its batch gets its count and its problems as the entries are taken."""

    file: InputFile
    batch: Batch
    entries: Iterator[Entry]


def unpacked(kind: Kind[Any], file: InputFile) -> list[InputFile]:
    """The file, or each file in a zip. A zip is checked to its end first, so that it is taken whole or not at all."""
    if file.size > limits.FILE_BYTES:
        raise Unreadable(file.name, f"it is larger than {limits.FILE_BYTES >> 30} GiB. Export it in parts.")
    if kind.reads_folders or not archive.is_archive(file):
        return [file]
    if members := [replace(file, name=f"{file.name}/{one.name}", stream=one.stream) for one in archive.members(file)]:
        return members
    raise Unreadable(file.name, "the zip holds no files.")


def take_in(
    kind: Kind[Any], files: Sequence[InputFile], mapping: Mapping[str, str], held: int = 0, progress: Progress = silent
) -> list[Incoming]:
    """`files` are unpacked, and `held` records are there already. Take each file's entries before the next one's."""
    readings = [(file, recognise(kind, file, mapping)) for file in files]
    counting.check_count([(file, reading.counter) for file, reading in readings if reading.counter], held)

    def entries(file: InputFile, reading: Reading, batch: Batch) -> Iterator[Entry]:
        nonlocal held
        size = file.size
        for item in reading.items:
            if isinstance(item, Problem):
                batch.problems.append(item)
                continue
            if batch.records % _REPORT_EVERY == 0:
                progress(f"Reading {file.name}", file.stream.tell(), size)
            batch.records += 1
            counting.check_room(file, held := held + 1)
            yield item

    incoming = []
    for number, (file, reading) in enumerate(readings, 1):
        batch = Batch(number, file.name, source_name(file.name), reading.format, file.sha256, 0, [])
        incoming.append(Incoming(file, batch, entries(file, reading, batch)))
    return incoming


def recognise(kind: Kind[Any], file: InputFile, mapping: Mapping[str, str]) -> Reading:
    """Only a file that this kind refuses, or is unsure of, is shown to the other kinds."""
    if (own := own_files.identify(kind, file)) and own.advice:
        raise Unreadable(file.name, f"it is {own.what}, not a list of {kind.noun}s. {own.advice}.")
    try:
        reading = kind.read(file, mapping)
    except Unreadable:
        _refuse_other_kind(kind, file, mapping)
        raise
    if not reading.certain:
        _refuse_other_kind(kind, file, mapping)
    return reading


def _refuse_other_kind(kind: Kind[Any], file: InputFile, mapping: Mapping[str, str]) -> None:
    for other in () if mapping else kinds.every():
        if other is not kind and plainly_holds(other, file):
            raise Unreadable(file.name, f"it holds {other.noun}s, not {kind.noun}s.") from None


def plainly_holds(kind: Kind[Any], file: InputFile) -> bool:
    with suppress(Unreadable):
        return kind.read(file, {}).certain
    return False


def checked_mapping(kind: Kind[Any], mapping: Mapping[str, str]) -> dict[str, str]:
    fields = [column.name for column in kind.columns]
    for column, field in mapping.items():
        if field not in fields:
            raise InputError(f"The column {column!r} cannot be read as {field!r}. The fields are: {', '.join(fields)}.")
    return dict(mapping)


def source_name(file_name: str) -> str:
    return PurePosixPath(file_name).stem.strip() or "input"
