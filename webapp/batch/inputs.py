"""Opens files, decides which of them are taken, and holds their records in memory."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from webapp.audit.batches import Batch, ManifestLine
from webapp.audit.facets import AsideRule
from webapp.audit.rounds import Round
from webapp.audit.searches import Search
from webapp.batch import intake
from webapp.batch.grouping import Described, group
from webapp.batch.spill import SpillFile
from webapp.engine.pipeline import without_gc
from webapp.engine.types import ROLES_BESIDE, Record, Role
from webapp.formats.types import InputFile, Unreadable
from webapp.kinds.base import Kind

PathName = str | os.PathLike[str]


class Manifest:
    """Decides, once, what becomes of each file that a command or a script offers."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self.lines: list[ManifestLine] = []
        self.roles: dict[InputFile, Role] = {}
        """The files that are taken, in order."""
        self.modified: dict[InputFile, datetime] = {}
        """When each was last changed, where that is known."""
        self._first_with: dict[tuple[str, Role], str] = {}

    def skip(self, name: str, reason: str) -> None:
        self.lines.append(ManifestLine(name, "skipped", reason))

    def offer(self, file: InputFile, role: Role = "hits", modified: datetime | None = None) -> None:
        """Take a file, or each file in a zip, unless the same bytes were taken in this role already."""
        for part in intake.unpacked(self._kind, file):
            twin = self._first_with.get((part.sha256, role))
            if twin is None:
                self._first_with[part.sha256, role] = part.name
                self.take(part, role)
                if modified:
                    self.modified[part] = modified
            else:
                self.lines.append(ManifestLine.of_repeat(part.name, twin, part.sha256))

    def take(self, file: InputFile, role: Role = "hits") -> None:
        self.roles[file] = role
        self.lines.append(ManifestLine(file.name, "taken", sha256=file.sha256))


@dataclass
class Inputs:
    records: list[Record] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    manifest: list[ManifestLine] = field(default_factory=list)
    searches: Sequence[Search] = field(default_factory=list)
    """The searches that are reported even with no files."""
    rounds: Sequence[Round] = field(default_factory=lambda: [Round()])
    aside_rules: Sequence[AsideRule] = ()
    beside: list[Record] = field(default_factory=list)
    """The records that stay out of the clusters, and are not among `records`."""

    def add(self, record: Record) -> None:
        if record.role in ROLES_BESIDE:
            self.beside.append(record)
        else:
            self.records.append(record)

    def names(self) -> set[str]:
        """Return the names of its searches, and of the sources that its records give."""
        searches = [*self.searches, *(batch.search for batch in self.batches)]
        return {search.name for search in searches} | {name for record in self.records for name in record.sources}


def gather(
    incoming: Sequence[intake.Incoming],
    manifest: Manifest,
    described: Sequence[Described] = (),
    spill: SpillFile | None = None,
) -> Inputs:
    """Read the files that the manifest takes into memory, and number their records."""
    inputs = Inputs(batches=[one.batch for one in incoming], manifest=manifest.lines)
    read: list[Record] = []
    with without_gc():
        for _, batch, entries, _ in incoming:
            records = (
                Record(ref, entry.data, entry.sources, batch.file, entry.id, batch.id)
                for ref, entry in enumerate(entries, len(read) + 1)
            )
            read += map(spill.lighten, records) if spill else records
    # A search is known only once its files have been read to their ends.
    inputs.searches = group(inputs.batches, list(manifest.roles.values()), described)
    roles = {batch.id: batch.role for batch in inputs.batches}
    sources = {batch.id: (batch.source,) for batch in inputs.batches}
    for record in read:
        record.role = roles[record.batch]
        record.sources = record.sources or sources[record.batch]
        inputs.add(record)
    # The records that are clustered count from 1 with no gaps, wherever the other files stood.
    for ref, record in enumerate([*inputs.records, *inputs.beside], 1):
        record.id = ref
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
    """Replace the bytes of a file's name that are not text, which JSON cannot hold."""
    return name.encode("utf-8", "replace").decode()


def read_files(kind: Kind, sources: Iterable[PathName | InputFile], mapping: Mapping[str, str] | None = None) -> Inputs:
    """Read paths and open files. The same bytes count once among the paths, but an open file always counts."""
    manifest = Manifest(kind)
    with ExitStack() as stack:
        for source in sources:
            if isinstance(source, InputFile):
                for part in intake.unpacked(kind, source):
                    manifest.take(part)
            else:
                manifest.offer(stack.enter_context(opened(source)))
        return gather(intake.take_in(kind, list(manifest.roles), mapping or {}), manifest)
