"""Reads pairs that the user has decided, and words them for a judge."""

from collections.abc import Iterator
from typing import Any

import orjson

from webapp.formats import json_reader, tables
from webapp.formats.types import InputFile, Problem, UnknownColumns, Unreadable

MOST_CHARACTERS = 20_000
"""They go with every request."""

_NAMES = {
    "a": ("a", "text_a", "claim_a", "claim_text_a"),
    "b": ("b", "text_b", "claim_b", "claim_text_b"),
    "label": ("label", "decision", "verdict", "duplicate"),
    "reason": ("reason", "rationale"),
}
_COLUMNS = {tables.column_key(name): field for field, names in _NAMES.items() for name in names}
_DECISIONS = dict.fromkeys(("same", "duplicate", "yes", "true"), "yes") | dict.fromkeys(
    ("different", "no", "false"), "no"
)


def read(file: InputFile) -> str:
    lines = []
    for place, row in _rows(file):
        a, b, label, reason = (" ".join(str(row.get(field, "")).split()) for field in _NAMES)
        if not (a and b):
            raise Unreadable(file.name, f"{place}: an example needs two texts, named a and b")
        if label.casefold() not in _DECISIONS:
            raise Unreadable(file.name, f"{place}: its label must be same or different, not “{label[:40]}”")
        example = {"a": a, "b": b, "decision": _DECISIONS[label.casefold()]} | ({"rationale": reason} if reason else {})
        lines.append(orjson.dumps(example).decode())
    if not lines:
        raise Unreadable(file.name, "it holds no examples")
    if (size := sum(map(len, lines))) > MOST_CHARACTERS:
        raise Unreadable(
            file.name,
            f"its examples take {size:,} characters, and would go with every request. "
            f"Keep the most telling, up to {MOST_CHARACTERS:,}",
        )
    return "\n".join(["I decided these pairs myself. Draw the line where they do:", *lines])


def _rows(file: InputFile) -> Iterator[tuple[str, dict[str, Any]]]:
    is_json = json_reader.looks_like_json(file)
    for item in json_reader.items(file) if is_json else _table(file):
        if isinstance(item, Problem):
            raise Unreadable(file.name, f"{item.place}: {item.message}")
        if isinstance(item, tables.Row):
            yield item.place, item.fields
        else:
            given = item.value.items() if isinstance(item.value, dict) else ()
            yield item.place, {_COLUMNS.get(tables.column_key(k), ""): v for k, v in given if v is not None}


def _table(file: InputFile) -> Iterator[tables.Row | Problem]:
    try:
        return tables.read_table(file, _COLUMNS, ("label",), {}).rows
    except UnknownColumns:
        raise Unreadable(file.name, "examples need the columns a, b and label") from None
