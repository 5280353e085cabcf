"""Opens files, and holds their records in memory."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webapp.audit.batches import Batch
from webapp.batch import intake
from webapp.batch.shelf import Shelf
from webapp.engine.pipeline import without_gc
from webapp.engine.types import Record
from webapp.formats.types import InputFile, Problem, Unreadable
from webapp.kinds.base import Kind

PathName = str | os.PathLike[str]


@dataclass
class Inputs:
    records: list[Record] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)


def gather(incoming: Iterable[intake.Incoming], shelf: Shelf | None = None) -> Inputs:
    inputs = Inputs()
    with without_gc():
        for _, batch, entries in incoming:
            if twin := next((other for other in inputs.batches if other.sha256 == batch.sha256), None):
                batch.problems.append(Problem("whole file", f"It is the same file as {twin.file}, and was read again."))
            own_source = (batch.source,)
            records = (
                Record(ref, entry.data, entry.sources or own_source, batch.file, entry.id, batch.id, batch.screened)
                for ref, entry in enumerate(entries, len(inputs.records) + 1)
            )
            inputs.records += map(shelf.lighten, records) if shelf else records
            inputs.batches.append(batch)
    return inputs


@contextmanager
def opened(path: PathName) -> Iterator[InputFile]:
    """Open a file to read, where "-" is standard input."""
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            cause = "it is a folder" if Path(path).is_dir() else (error.strerror or str(error)).lower()
            raise Unreadable(printable(os.fspath(path)), f"{cause}.") from error
        if path == "-" or not stream.seekable():
            spool = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, spool)
            stream = spool
        yield InputFile("stdin" if path == "-" else printable(Path(path).name), stream)


def printable(name: str) -> str:
    """A file's name may hold bytes that are not text, which JSON cannot."""
    return name.encode("utf-8", "replace").decode()


def read_files(
    kind: Kind[Any], sources: Iterable[PathName | InputFile], mapping: Mapping[str, str] | None = None
) -> Inputs:
    with ExitStack() as stack:
        files = (one if isinstance(one, InputFile) else stack.enter_context(opened(one)) for one in sources)
        return gather(
            intake.take_in(kind, [part for file in files for part in intake.unpacked(kind, file)], mapping or {})
        )
