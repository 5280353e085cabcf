"""The public Python API, which the package `twinsift` re-exports. It hands out plain values, never internals."""

import io
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from copy import deepcopy
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import orjson

from webapp import kinds
from webapp.audit.log import logged_decision
from webapp.batch import intake
from webapp.batch import outcome as in_memory
from webapp.batch.inputs import Inputs, PathName, read_files
from webapp.batch.outputs import exports, refuse_inputs, write_files
from webapp.errors import InputError
from webapp.formats.types import InputFile
from webapp.kinds.base import Export, Kind
from webapp.kinds.settings import named_sources, require_sources, resolve


@runtime_checkable
class Frame(Protocol):
    """What is used of a pandas DataFrame, so that pandas need not be installed."""

    @property
    def columns(self) -> Any: ...

    def to_dict(self, *args: Any, **kwargs: Any) -> Any: ...


Source = str | PathLike[str] | Sequence[Mapping[str, Any]] | Frame


class Library:
    """The records that `read` found."""

    def __init__(self, kind: Kind[Any], inputs: Inputs, rows: Sequence[int | None], paths: Sequence[Path]) -> None:
        self._kind, self._inputs, self._rows, self._paths = kind, inputs, rows, paths
        self.manifest = [line._asdict() for line in inputs.manifest]
        """What became of each file: it was taken, or it repeated another."""
        self.records: list[dict[str, Any]] = [record.data for record in inputs.records]
        """Each record as read, in input order."""
        self.problems = [f"{batch.file}, {p.place}: {p.message}" for batch in inputs.batches for p in batch.problems]
        """What was wrong within the files, such as a damaged record."""


class Result:
    """What `deduplicate` found. Records are named by their index in `Library.records`."""

    def __init__(self, outcome: in_memory.MemoryOutcome, rows: Sequence[int | None], paths: Sequence[Path]) -> None:
        self._outcome, self._paths = outcome, paths
        self.clusters = [[member.id - 1 for member in cluster.members] for cluster in outcome.clusters()]
        """Every cluster, single records too."""
        asked = (one for one in outcome.decisions() if one.state == "asked")
        self.review = [(min(one.a, one.b) - 1, max(one.a, one.b) - 1) for one in asked]
        """The pairs that a person should look at. They stay apart."""
        label = {record: number for number, members in enumerate(self.clusters) for record in members}
        self.labels = [None if record is None else label[record] for record in rows]
        """For each row that was given, its cluster's index in `clusters`. None for a row that could not be read."""

    @cached_property
    def merged(self) -> list[dict[str, Any]]:
        """One record for each of `clusters`."""
        kind, settings = self._outcome.kind, self._outcome.run.settings
        return [deepcopy(kind.merge(cluster, settings).data) for cluster in self._outcome.clusters()]

    @cached_property
    def decisions(self) -> list[dict[str, Any]]:
        """As the log has them, but that `a` and `b` are indexes."""
        return [logged_decision(one) | {"a": one.a - 1, "b": one.b - 1} for one in self._outcome.decisions()]

    def export(self, name: str | None = None) -> bytes:
        """The content of an output, such as "merged_results.ris"; by default, of the main one."""
        return b"".join(self._named(name).write(self._outcome))

    def save(self, path: str | PathLike[str], name: str | None = None) -> None:
        """Write an output atomically. By default it is the one with the file's name, or else with its ending."""
        target, offered = Path(path), exports(self._outcome.kind)
        alike = (file for file in offered if target.suffix and file.endswith(target.suffix.lower()))
        export = self._named(name or (target.name if target.name in offered else next(alike, target.name)))
        refuse_inputs([target], self._paths)
        write_files({target: lambda: export.write(self._outcome)})

    def _named(self, name: str | None) -> Export:
        offered = exports(self._outcome.kind)
        if name is not None and name not in offered:
            raise InputError(f"There is no output {name!r}. The outputs are: {', '.join(offered)}.")
        return offered[name or next(iter(offered))]


def read(*sources: Source, kind: str = "papers", columns: Mapping[str, str] | None = None) -> Library:
    """Read files, DataFrames or lists of dictionaries. `columns` takes a table's columns to fields."""
    chosen = kinds.get(kind)
    files = [_as_file(source, number) for number, source in enumerate(sources, 1)]
    inputs = read_files(chosen, files, intake.checked_mapping(chosen, columns or {}))
    lists = {file.name for file in files if isinstance(file, InputFile)}
    paths = [Path(file).absolute() for file in files if not isinstance(file, InputFile)]
    return Library(chosen, inputs, _rows(inputs, lists), paths)


def _rows(inputs: Inputs, lists: Container[str]) -> list[int | None]:
    """Each row's record. A list's skipped rows keep their places, so that labels line up with the user's table."""
    indexes = iter(range(len(inputs.records)))
    rows = []
    for batch in inputs.batches:
        skipped = {problem.place for problem in batch.problems if problem.skipped and batch.file in lists}
        rows += [None if f"item {n + 1}" in skipped else next(indexes) for n in range(batch.records + len(skipped))]
    return rows


def _as_file(source: Source, number: int) -> PathName | InputFile:
    if isinstance(source, str | PathLike):
        return source
    if isinstance(source, Frame):
        if repeated := [name for name, count in Counter(source.columns).items() if count > 1]:
            raise InputError(f"Table {number} has two columns called {repeated[0]!r}. Rename or drop one.")
        rows = source.to_dict(orient="records")
    else:
        rows = list(source)
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError(f"List {number} must hold dictionaries. Pass several files as read(*paths).")
    lines = []
    for position, row in enumerate(rows, 1):
        try:
            lines.append(
                orjson.dumps({str(key): value for key, value in row.items()}, _plain, orjson.OPT_PASSTHROUGH_DATETIME)
            )
        except TypeError as error:
            cause = error.__cause__ or error
            raise InputError(f"List {number}, item {position}, holds a value that JSON cannot: {cause}.") from error
    return InputFile(f"batch{number}.json", io.BytesIO(b"[" + b",\n".join(lines) + b"]"))


def _plain(value: Any) -> Any:
    """A value of pandas, numpy or the standard library, as JSON can hold it."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.ndarray):
        return list(value)
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.generic) and not isinstance(value, np.timedelta64):
        return value.item()
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, Decimal | timedelta | np.timedelta64 | PathLike) or type(value).__module__.startswith(
        "pandas"
    ):
        return str(value)
    raise TypeError(f"a {type(value).__name__}. Turn it into text, a number or a list")


def deduplicate(library: Library, **settings: str | float | bool) -> Result:
    """Find the duplicates by local rules and models. It touches no database and asks no provider."""
    kind, inputs = library._kind, library._inputs
    require_sources(named_sources(kind.settings, resolve(kind.settings, settings)), inputs.names())
    return Result(in_memory.deduplicate(kind, inputs, settings), library._rows, library._paths)
