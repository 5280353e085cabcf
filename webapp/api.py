"""The public Python API, which the package `twinsift` re-exports. It hands out plain values, never internals."""

import io
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from webapp import kinds
from webapp.batch import intake
from webapp.batch import outcome as in_memory
from webapp.batch.inputs import Inputs, PathName, read_files
from webapp.batch.outputs import exports, write_files
from webapp.errors import InputError
from webapp.formats.types import InputFile
from webapp.kinds.base import Export, Kind

Source = str | PathLike[str] | Sequence[Mapping[str, Any]]


class Library:
    """The records that `read` found."""

    def __init__(self, kind: Kind[Any], inputs: Inputs) -> None:
        self._kind, self._inputs = kind, inputs
        self.records: list[dict[str, Any]] = [record.data for record in inputs.records]
        """Each record as read, in input order."""
        self.problems = [f"{batch.file}, {p.place}: {p.message}" for batch in inputs.batches for p in batch.problems]
        """What was wrong within the files, such as a damaged record."""


class Result:
    """What `deduplicate` found. Records are named by their index in `Library.records`."""

    def __init__(self, outcome: in_memory.MemoryOutcome) -> None:
        self._outcome = outcome
        self.clusters = [[member.id - 1 for member in cluster.members] for cluster in outcome.clusters()]
        """Every cluster, single records too."""
        asked = (one for one in outcome.decisions() if one.state == "asked")
        self.review = [(min(one.a, one.b) - 1, max(one.a, one.b) - 1) for one in asked]
        """The pairs that a person should look at. They stay apart."""

    def export(self, name: str | None = None) -> bytes:
        """The content of an output, such as "merged_results.ris"; by default, of the main one."""
        return b"".join(self._named(name).write(self._outcome))

    def save(self, path: str | PathLike[str], name: str | None = None) -> None:
        """Write an output atomically. By default it is the one with the file's name, or else with its ending."""
        target, offered = Path(path), exports(self._outcome.kind)
        alike = (file for file in offered if target.suffix and file.endswith(target.suffix.lower()))
        export = self._named(name or (target.name if target.name in offered else next(alike, target.name)))
        write_files({target: lambda: export.write(self._outcome)})

    def _named(self, name: str | None) -> Export:
        offered = exports(self._outcome.kind)
        if name is not None and name not in offered:
            raise InputError(f"There is no output {name!r}. The outputs are: {', '.join(offered)}.")
        return offered[name or next(iter(offered))]


def read(*sources: Source, kind: str = "papers", columns: Mapping[str, str] | None = None) -> Library:
    """Read files, or lists of dictionaries in the kind's JSON form. `columns` takes a table's columns to fields."""
    chosen = kinds.get(kind)
    files = [_as_file(source, number) for number, source in enumerate(sources, 1)]
    return Library(chosen, read_files(chosen, files, intake.checked_mapping(chosen, columns or {})))


def _as_file(source: Source, number: int) -> PathName | InputFile:
    if isinstance(source, str | PathLike):
        return source
    if not all(isinstance(item, Mapping) for item in source):
        raise InputError(f"List {number} must hold dictionaries. Pass several files as read(*paths).")
    try:
        return InputFile(f"batch{number}.json", io.BytesIO(orjson.dumps([dict(item) for item in source])))
    except TypeError as error:
        raise InputError(f"List {number} holds a value that JSON cannot: {error}.") from error


def deduplicate(library: Library, **settings: str | float | bool) -> Result:
    """Find the duplicates by local rules and models. It touches no database and asks no provider."""
    return Result(in_memory.deduplicate(library._kind, library._inputs, settings))
