"""Reads a small file that the user wrote, such as a list of verdicts, whether it is JSON or a table."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from webapp.formats import json_reader, tables
from webapp.formats.csv_writer import unguarded
from webapp.formats.types import InputFile, Problem, UnknownColumns, Unreadable


def read_rows(
    file: InputFile, names: Mapping[str, str], required: Collection[str], *, advice: str, keep_unknown: bool = False
) -> Iterator[tuple[str, Any]]:
    """Yield each row's place and value. Unlike in a file of records, one fault makes the whole file unreadable.

    A JSON item comes as it is. A table's row comes as a dict by field: `names` takes columns to fields, and other
    columns are dropped unless `keep_unknown` is set. A table without a `required` field is refused with the `advice`.
    """
    rows: Iterator[json_reader.JsonItem | tables.Row | Problem]
    if json_reader.looks_like_json(file):
        rows = json_reader.items(file)
    else:
        try:
            rows = tables.read_table(file, names, required, {}).rows
        except UnknownColumns:
            raise Unreadable(file.name, advice) from None

    for row in rows:
        if isinstance(row, Problem):
            raise Unreadable(file.name, f"{row.place}: {row.message}")
        if isinstance(row, tables.Row):
            cells = row.fields | row.rest if keep_unknown else row.fields
            yield row.place, {name: unguarded(cell) for name, cell in cells.items()}
        else:
            yield row.place, row.value
