"""Reads files into records."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webapp.audit.outcome import Batch
from webapp.engine.pipeline import without_gc
from webapp.engine.types import Progress, Record, silent
from webapp.formats.types import InputFile, Problem, Unreadable
from webapp.kinds import intake
from webapp.kinds.base import Kind

PathName = str | os.PathLike[str]


@dataclass
class Inputs:
    records: list[Record] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)

    def add(
        self,
        kind: Kind[Any],
        file: InputFile,
        mapping: Mapping[str, str],
        screened: bool = False,
        progress: Progress = silent,
    ) -> None:
        parts = intake.batches_in(kind, file)
        intake.check_count(kind, parts, mapping, held=len(self.records))
        with without_gc():
            for part in parts:
                self._add_batch(kind, part, mapping, screened, progress)

    def _add_batch(
        self, kind: Kind[Any], file: InputFile, mapping: Mapping[str, str], screened: bool, progress: Progress
    ) -> None:
        digest, source = intake.sha256(file), intake.source_name(file.name)
        reading = intake.read(kind, file, mapping)
        batch = Batch(len(self.batches) + 1, file.name, source, reading.format, digest, 0, [], screened)
        if twin := next((other for other in self.batches if other.sha256 == digest), None):
            batch.problems.append(Problem("whole file", f"It is the same file as {twin.file}, and was read again."))
        own_source = (source,)
        for item in reading.items:
            if isinstance(item, Problem):
                batch.problems.append(item)
                continue
            if batch.records % 1000 == 0:
                progress(f"Reading {file.name}", batch.records, 0)
            batch.records += 1
            ref = len(self.records) + 1
            intake.check_room(file, ref)
            sources = item.sources or own_source
            self.records.append(Record(ref, item.data, sources, file.name, item.id, batch.id, screened))
        self.batches.append(batch)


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
    kind: Kind[Any], paths: Iterable[PathName], mapping: Mapping[str, str] | None = None, progress: Progress = silent
) -> Inputs:
    inputs = Inputs()
    for path in paths:
        with opened(path) as file:
            inputs.add(kind, file, mapping or {}, progress=progress)
    return inputs
