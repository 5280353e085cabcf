"""`--searches` and `--known`: what the command line says of the searches behind its files."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import PurePath, PurePosixPath
from typing import Any, NamedTuple

from webapp.audit.batches import Batch
from webapp.audit.searches import KNOWN, Search
from webapp.batch.inputs import opened
from webapp.errors import InputError
from webapp.formats import json_reader, tables
from webapp.formats.csv_writer import unguarded
from webapp.formats.types import InputFile, Problem, UnknownColumns, Unreadable

_COLUMNS = {name: name for name in ("files", *vars(Search()))}


class Described(NamedTuple):
    """One search: patterns for its files' names, and its details."""

    files: Sequence[str]
    details: Mapping[str, Any]

    def holds(self, batch: Batch) -> bool:
        """A file in a zip goes by its own name, or by the zip's."""
        names = batch.file, PurePosixPath(batch.file).name, batch.file.partition("/")[0]
        return any(name == pattern or fnmatch(name, pattern) for name in names for pattern in self.files)


def known(paths: Sequence[str]) -> list[Described]:
    return [Described([glob.escape(PurePath(path).name) for path in paths], vars(KNOWN))] if paths else []


def read(path: str) -> list[Described]:
    described = []
    with opened(path) as file:
        for place, details in _entries(file):
            files = details.pop("files", "")
            patterns = files.split(";") if isinstance(files, str) else files
            try:
                Search().changed(details)
                if not (isinstance(patterns, list) and any(patterns)):
                    raise InputError('The search has no "files".')
            except InputError as error:
                raise Unreadable(file.name, f"{place}: {error}") from None
            described.append(Described([str(pattern).strip() for pattern in patterns], details))
    return described


def _entries(file: InputFile) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        rows = (
            json_reader.items(file)
            if json_reader.looks_like_json(file)
            else tables.read_table(file, _COLUMNS, ["files"], {}).rows
        )
    except UnknownColumns:
        raise Unreadable(
            file.name, f"it needs a column called files, and may have: {', '.join(vars(Search()))}."
        ) from None
    for row in rows:
        if isinstance(row, Problem):
            raise Unreadable(file.name, f"{row.place}: {row.message}")
        if isinstance(row, tables.Row):
            yield row.place, {name: unguarded(cell) for name, cell in row.fields.items()}
        elif isinstance(row.value, dict):
            yield row.place, dict(row.value)
        else:
            raise Unreadable(file.name, f"{row.place}: a search must be an object.")


def apply(described: Sequence[Described], batches: Sequence[Batch]) -> list[Batch]:
    """Give the batches their details, over those that were recognised. Returns the batches that got any."""
    changed = []
    for one in described:
        if not (its_batches := list(filter(one.holds, batches))):
            raise InputError(f"A search names the files {'; '.join(one.files)}, and no input is called that.")
        search = its_batches[0].search.changed(one.details)
        name = one.details.get("name") or one.details.get("database") or search.name or its_batches[0].source
        for batch in its_batches:
            batch.search = search.changed({"name": name})
        changed += its_batches
    return changed
