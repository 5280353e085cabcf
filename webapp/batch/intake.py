"""The one way in, for the commands, the API and the dashboard: bytes, text, format, records."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from webapp import kinds
from webapp.audit.batches import Batch, source_name
from webapp.audit.searches import NO_ROUND, Search
from webapp.batch import own_files
from webapp.batch.checking import Checker
from webapp.batch.references import ReferenceChecker
from webapp.common import limits
from webapp.common.errors import InputError
from webapp.engine.types import Progress, silent
from webapp.formats import archive, counting
from webapp.formats.types import Entry, InputFile, Layout, Problem, Reading, UnknownColumns, Unreadable
from webapp.kinds.base import Kind

READERS = 2
"""The readers' version. When a release raises it, projects offer to read their older files again."""
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western European (Windows-1252)",
    "windows-1250": "Central European (Windows-1250)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "windows-1253": "Greek (Windows-1253)",
    "windows-1254": "Turkish (Windows-1254)",
    "windows-1255": "Hebrew (Windows-1255)",
    "windows-1256": "Arabic (Windows-1256)",
    "windows-1257": "Baltic (Windows-1257)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "gb18030": "Simplified Chinese (GBK)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift-JIS)",
    "cp949": "Korean (EUC-KR)",
}
"""The encodings that the dashboard offers. The command line takes any that Python knows."""
_ONLY_GUESSED = {"iso8859-1": "Western European (ISO-8859-1)", "big5hkscs": ENCODINGS["big5"], "utf-8-sig": "UTF-8"}
_REPORT_EVERY = 1000


class Incoming(NamedTuple):
    """A file whose format is known. Its batch gets its count, problems, check and search as the entries are taken."""

    file: InputFile
    batch: Batch
    entries: Iterator[Entry]
    own_sources: set[str]
    """The sources that its records name, once they have been taken."""


def too_large(name: str) -> Unreadable:
    return Unreadable(name, f"it is larger than {limits.FILE_BYTES >> 30} GiB. Export it in parts.")


def unpacked(kind: Kind, file: InputFile) -> list[InputFile]:
    """Return the file, or each file in a zip. A zip is checked to its end first, so that all or none is taken."""
    if file.size > limits.FILE_BYTES:
        raise too_large(file.name)
    if kind.reader.reads_folders or not archive.is_archive(file):
        return [file]
    members = [replace(file, name=f"{file.name}/{one.name}", stream=one.stream) for one in archive.members(file)]
    if not members:
        raise Unreadable(file.name, "the zip holds no files.")
    return members


def take_in(
    kind: Kind, files: Sequence[InputFile], mapping: Mapping[str, str], held: int = 0, progress: Progress = silent
) -> list[Incoming]:
    """Recognise unpacked files, and return each ready to be read. Take each file's entries before the next one's.

    `held` is how many records there are already, which count toward the limit.
    """
    readings = [(file, recognise(kind, file, mapping)) for file in files]
    counting.check_count([(file, reading.counter) for file, reading in readings if reading.counter], held)

    def entries(file: InputFile, reading: Reading, batch: Batch, own_sources: set[str]) -> Iterator[Entry]:
        nonlocal held
        size = file.size
        checker = ReferenceChecker() if reading.is_reference else Checker(kind, file, reading.layout)
        first_sources = set()
        for item in reading.items:
            if isinstance(item, Problem):
                batch.problems.append(item)
                continue
            if batch.records % _REPORT_EVERY == 0:
                progress(f"Reading {file.name}", file.stream.tell(), size)
            batch.records += 1
            held += 1
            counting.check_room(file, held)
            checker.see(item)
            own_sources.update(item.sources)
            first_sources.add(item.sources[0] if item.sources else "")
            yield item
        batch.check = checker.result(batch.problems)
        if isinstance(checker, Checker):
            batch.search = checker.inspector.search()
        else:
            batch.search = Search(reading.format, round=NO_ROUND, role="reference")
        if not batch.search.name:
            batch.search = _unrecognised(file.name, first_sources)

    incoming: list[Incoming] = []
    for number, (file, reading) in enumerate(readings, 1):
        batch = Batch(number, file.name, reading.format, file.sha256)
        own_sources: set[str] = set()
        incoming.append(Incoming(file, batch, entries(file, reading, batch, own_sources), own_sources))
    return incoming


def _unrecognised(file_name: str, first_sources: set[str]) -> Search:
    """Make the search of a file that shows no database. It has the name that all its records give, or the file's."""
    own_name = min(first_sources) if len(first_sources) == 1 else ""
    return Search(own_name or source_name(file_name), by_source=True)


def recognise(kind: Kind, file: InputFile, mapping: Mapping[str, str]) -> Reading:
    """Start reading a file. If this kind refuses it or is unsure of it, another kind may claim it."""
    own = own_files.identify(file)
    if own:
        raise Unreadable(file.name, f"it is {own.what}, not a list of {kind.noun}s. {own.advice}.")
    try:
        reading = kind.reader.read(file, mapping)
    except Unreadable:
        _refuse_other_kind(kind, file, mapping)
        raise
    if not reading.certain:
        _refuse_other_kind(kind, file, mapping)
    return reading


def _refuse_other_kind(kind: Kind, file: InputFile, mapping: Mapping[str, str]) -> None:
    if mapping:
        return  # The user has said how to read it.
    for other in kinds.every():
        if other is not kind and plainly_holds(other, file):
            raise Unreadable(file.name, holds_instead(kind, other)) from None


def holds_instead(kind: Kind, other: Kind) -> str:
    """Return the cause for which a file of the other kind is refused."""
    return f"it holds {other.noun}s, not {kind.noun}s."


def layout(kind: Kind, file: InputFile, mapping: Mapping[str, str]) -> Layout:
    """Return a table's columns, whether or not they are known."""
    try:
        found = kind.reader.read(file, mapping).layout
    except UnknownColumns as error:
        return Layout(error.columns, [""] * len(error.columns), error.preview)
    if found is None:
        raise Unreadable(file.name, "it is not a table, so it has no columns to change.")
    return found


def plainly_holds(kind: Kind, file: InputFile) -> bool:
    with suppress(Unreadable):
        return kind.reader.read(file, {}).certain
    return False


def checked_mapping(kind: Kind, mapping: Mapping[str, str]) -> dict[str, str]:
    fields = [column.name for column in kind.reader.columns]
    for column, field in mapping.items():
        if field and field not in fields:
            raise InputError(f"The column {column!r} cannot be read as {field!r}. The fields are: {', '.join(fields)}.")
    return dict(mapping)


def mapping_in_encoding(kind: Kind, file: InputFile, mapping: Mapping[str, str], encoding: str) -> dict[str, str]:
    """Return a mapping under the names that its columns have once the file is read in another encoding."""
    old = layout(kind, file, mapping).columns
    new = layout(kind, replace(file, named_encoding=encoding), {}).columns
    renamed = dict(zip(old, new, strict=True)) if len(old) == len(new) else {}
    return {renamed.get(column, column): field for column, field in mapping.items()}


def encoding_label(name: str) -> str:
    labels = {codecs.lookup(offered).name: label for offered, label in ENCODINGS.items()}
    return (labels | _ONLY_GUESSED).get(codecs.lookup(name).name, name.upper())


def checked_encoding(name: str) -> str:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding “{name[:40]}”. Some are: {', '.join(ENCODINGS)}.") from None
    return name
