"""`--searches`: what the command line says of the searches behind its files."""

from collections.abc import Iterator
from typing import Any

from webapp.audit.searches import DETAILS, Search
from webapp.batch.grouping import Described
from webapp.batch.inputs import opened
from webapp.common.errors import InputError
from webapp.formats import json_reader, tables
from webapp.formats.csv_writer import unguarded
from webapp.formats.types import InputFile, Problem, UnknownColumns, Unreadable

_COLUMNS = {name: name for name in ("files", *DETAILS)}


def read(path: str) -> list[Described]:
    described = []
    with opened(path) as file:
        for place, details in _entries(file):
            try:
                described.append(_described(details))
            except InputError as error:
                raise Unreadable(file.name, f"{place}: {error}") from None
    return described


def _described(details: dict[str, Any]) -> Described:
    files = details.pop("files", None) or []
    patterns = files.split(";") if isinstance(files, str) else files
    if not isinstance(patterns, list):
        raise InputError('"files" must be a name, or a list of names.')
    described = Described([name for pattern in patterns if (name := str(pattern).strip())], details)
    expected = Search().changed(details).expected
    if not described.files and not (described.name and expected is not None):
        raise InputError('The search has no "files". If it found nothing, give its name, and 0 as "expected".')
    return described


def _entries(file: InputFile) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        rows = (
            json_reader.items(file)
            if json_reader.looks_like_json(file)
            else tables.read_table(file, _COLUMNS, ["files"], {}).rows
        )
    except UnknownColumns:
        raise Unreadable(file.name, f"it needs a column called files, and may have: {', '.join(DETAILS)}.") from None
    for row in rows:
        if isinstance(row, Problem):
            raise Unreadable(file.name, f"{row.place}: {row.message}")
        if isinstance(row, tables.Row):
            yield row.place, {name: unguarded(cell) for name, cell in row.fields.items()}
        elif isinstance(row.value, dict):
            yield row.place, dict(row.value)
        else:
            raise Unreadable(file.name, f"{row.place}: a search must be an object.")
