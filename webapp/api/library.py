"""Reads whatever a script holds: paths, open files, texts, lists, tables and review folders."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import IO, Any

from webapp import kinds
from webapp.batch import intake, objects
from webapp.batch.inputs import Inputs, Manifest, gather, opened, printable
from webapp.batch.objects import Frame
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine.types import Role
from webapp.formats.types import InputFile
from webapp.kinds.base import Kind
from webapp.kinds.findings import folder

Source = str | bytes | PathLike[str] | IO[str] | IO[bytes] | Mapping[str, Any] | Iterable[Any] | Frame

_DEFAULT_KIND = "papers"


class Library:
    """The records that `read` found. A record's index here is its name in a `Result`."""

    def __init__(self, kind: Kind, inputs: Inputs, rows: Sequence[int | None], given: int, paths: list[Path]):
        self._kind = kind
        self._inputs = inputs
        self._paths = paths
        self._rows = rows
        """Each row's record id."""
        self._given = given
        """How many of the rows are of the sources themselves. Screened and known papers come after those."""
        self.kind = kind.name
        self.manifest = [line._asdict() for line in inputs.manifest]
        """What became of each file: it was taken, or it repeated another."""
        self.records = [None if record is None else inputs.records[record - 1].data for record in rows]
        """Each record as read, in input order. None stands for a row of a list or a table that could not be read."""
        self.problems = [
            f"{batch.file}, {problem.place}: {problem.message}"
            for batch in inputs.batches
            for problem in batch.problems
        ]
        """What was wrong within the files, such as a damaged record."""

    def __repr__(self) -> str:
        records = counted(len(self._inputs.records), self._kind.noun)
        return f"<twinsift.Library: {records}, {counted(len(self.problems), 'problem')}>"


def read(
    *sources: Source,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    screened: Source | None = None,
    known: Source | None = None,
) -> Library:
    """Read the sources into a `Library`. `columns` takes a table's columns to fields.

    `screened` are papers that were screened before, and `known` those that the searches should find.
    """
    named = kind or next(filter(None, map(_kind_shown_by, sources)), None)
    chosen = kinds.get(named or _DEFAULT_KIND)
    if not chosen.searched and (screened is not None or known is not None):
        raise InputError(f"Only papers can be screened or known, not {chosen.noun}s.")
    mapping = intake.checked_mapping(chosen, columns or {})
    with ExitStack() as stack:
        taker = _Taker(chosen, stack, takes_texts=named is not None)
        for source in sources:
            taker.take(source, "hits")
        for source in _each(screened):
            taker.take(source, "screened")
        for source in _each(known):
            taker.take(source, "known")
        files = list(taker.manifest.roles)
        are_all_tables = len(files) == len(taker.lengths)
        if are_all_tables:
            objects.require_columns(mapping, taker.keys)
        inputs = gather(intake.take_in(chosen, files, mapping), taker.manifest)
    rows = list(_rows(inputs, files, taker.lengths))
    given = 0
    for file, batch in zip(files, inputs.batches, strict=True):
        if batch.role == "hits":
            given += taker.lengths.get(file, batch.records)
    return Library(chosen, inputs, rows, given, taker.paths)


def _kind_shown_by(source: Source) -> str | None:
    if isinstance(source, Mapping):
        return next((name for name in kinds.NAMES if name in source), None)
    return "review" if isinstance(source, str | PathLike) and _review_folder(source) else None


def _review_folder(path: str | PathLike[str]) -> Path | None:
    """Return the folder of review findings that a path is, or that it holds as a repository."""
    # Unlike `Path.is_dir`, this is false for a text that is too long to be a path.
    if not os.path.isdir(path):  # noqa: PTH112
        return None
    found = Path(path) if Path(path).resolve().name == folder.ROOT else Path(path, folder.ROOT)
    return found if found.is_dir() else None


def _each(sources: Source | None) -> list[Any]:
    """Return a list of sources, from one source or a list of paths."""
    if isinstance(sources, list | tuple) and all(isinstance(one, str | PathLike) for one in sources):
        return list(sources)
    return [] if sources is None else [sources]


def _is_content(text: str) -> bool:
    """Tell a file's content from a path. No path has a line break, or is a JSON array or object."""
    return "\n" in text or (text.lstrip().startswith(("[", "{")) and text.rstrip().endswith(("]", "}")))


class _Taker:
    """Turns sources into the files of a manifest. The same bytes count once among paths, and always in memory."""

    def __init__(self, kind: Kind, stack: ExitStack, takes_texts: bool) -> None:
        self._kind = kind
        self._stack = stack
        self._takes_texts = takes_texts
        self._count = 0
        self.manifest = Manifest(kind)
        self.paths: list[Path] = []
        self.lengths: dict[InputFile, int] = {}
        """The number of rows in each list or table."""
        self.keys: dict[Any, None] = {}
        """The columns of all the lists and tables."""

    def take(self, source: Any, role: Role) -> None:
        self._count += 1
        name = f"batch{self._count}"
        if isinstance(source, bytes) or (isinstance(source, str) and _is_content(source)):
            self._take_content(name, source, role)
        elif isinstance(source, str | PathLike):
            self._take_path(source, role)
        elif isinstance(source, io.IOBase) or (hasattr(source, "read") and hasattr(source, "seek")):
            path = getattr(source, "name", None)
            if isinstance(path, str):
                self.paths.append(Path(path).absolute())
                name = printable(Path(path).name)
            self._take_content(name, source.read(), role)
        else:
            self._take_rows(f"{name}.json", source, role)

    def _take_content(self, name: str, content: str | bytes, role: Role) -> None:
        if isinstance(content, str):
            file = InputFile(name, io.BytesIO(content.removeprefix("\ufeff").encode("utf-8", "replace")), "utf-8")
        else:
            file = InputFile(name, io.BytesIO(content))
        for part in intake.unpacked(self._kind, file):
            self.manifest.take(part, role)

    def _take_path(self, path: str | PathLike[str], role: Role) -> None:
        review = _review_folder(path) if self._kind.reader.reads_folders else None
        if review:
            self.paths += [*review.rglob(folder.ISSUE), *review.rglob(folder.INVESTIGATION)]
            self.manifest.offer(InputFile(folder.ROOT, io.BytesIO(folder.pack(review))), role)
        elif isinstance(path, str) and _is_sentence(path):
            raise InputError(f"There is no file {path[:60]!r}. To read texts as records, put them in a list.")
        else:
            self.paths.append(Path(path).absolute())
            self.manifest.offer(self._stack.enter_context(opened(path)), role)

    def _take_rows(self, name: str, source: Any, role: Role) -> None:
        what = f"Source {self._count}"
        table, beside = objects.unwrapped(source, what) if isinstance(source, Mapping) else (source, {})
        rows = objects.rows_of(table, what)
        texts = [row for row in rows if isinstance(row, str)]
        if texts and (not self._takes_texts or all(map(_exists, texts))):
            raise InputError(
                f"{what} is a list of texts. Pass files as read(*paths), and texts with their kind, as in "
                'read(texts, kind="claims").'
            )
        records = objects.records_of(self._kind, rows, what, sum(self.lengths.values()))
        file = objects.as_file(name, what, records, beside)
        self.lengths[file] = len(rows)
        self.keys |= dict.fromkeys(key for record in records for key in record)
        self.manifest.take(file, role)


def _is_sentence(text: str) -> bool:
    """Return whether a text that was passed as a path is more likely a record."""
    has_ending = Path(text).suffix[1:].isalnum()
    return " " in text and not has_ending and not _exists(text)


def _exists(path: str) -> bool:
    # Unlike `Path.exists`, this is false for a text that is too long to be a path.
    return os.path.exists(path)  # noqa: PTH110


def _rows(inputs: Inputs, files: Sequence[InputFile], lengths: Mapping[InputFile, int]) -> Iterator[int | None]:
    """Yield each row's record id. A skipped row gives None, so that indexes stay those of the user's table."""
    ids = (record.id for record in inputs.records)
    for file, batch in zip(files, inputs.batches, strict=True):
        if batch.role == "reference":
            continue
        skipped = {problem.place for problem in batch.problems if problem.skipped and file in lengths}
        count = batch.records + len(skipped)
        if count != lengths.get(file, count):
            raise InputError(
                f"{file.name} has {lengths[file]:,} rows, which were read as {count:,}. Give one record a row."
            )
        yield from (None if f"item {number}" in skipped else next(ids) for number in range(1, count + 1))
