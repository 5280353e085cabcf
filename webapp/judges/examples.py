"""Reads pairs that the user has decided, and words them for a judge."""

from typing import Any

import orjson

from webapp.formats.rows import read_rows
from webapp.formats.tables import column_key
from webapp.formats.types import InputFile, Unreadable

MOST_CHARACTERS = 20_000
"""The limit on all examples together, since they go with every request."""

_NAMES = {
    "a": ("a", "text_a", "claim_a", "claim_text_a"),
    "b": ("b", "text_b", "claim_b", "claim_text_b"),
    "label": ("label", "decision", "verdict", "duplicate"),
    "reason": ("reason", "rationale"),
}
_COLUMNS = {column_key(name): field for field, names in _NAMES.items() for name in names}
_SAME = ("same", "duplicate", "yes", "true")
_DIFFERENT = ("different", "no", "false")


def read(file: InputFile) -> str:
    """The file's examples, as a paragraph of a judge's instructions."""
    rows = read_rows(file, _COLUMNS, ["label"], advice="examples need the columns a, b and label")
    lines = [orjson.dumps(_example(file, place, row)).decode() for place, row in rows]
    if not lines:
        raise Unreadable(file.name, "it holds no examples")
    size = sum(map(len, lines))
    if size > MOST_CHARACTERS:
        raise Unreadable(
            file.name,
            f"its examples take {size:,} characters, and would go with every request. "
            f"Keep the most telling, up to {MOST_CHARACTERS:,}",
        )
    return "\n".join(["I decided these pairs myself. Draw the line where they do:", *lines])


def _example(file: InputFile, place: str, row: Any) -> dict[str, str]:
    given = row if isinstance(row, dict) else {}
    fields = {_COLUMNS.get(column_key(name)): value for name, value in given.items() if value is not None}
    a, b, label, reason = (" ".join(str(fields.get(field, "")).split()) for field in _NAMES)
    if not (a and b):
        raise Unreadable(file.name, f"{place}: an example needs two texts, named a and b")
    if label.casefold() not in _SAME + _DIFFERENT:
        raise Unreadable(file.name, f"{place}: its label must be same or different, not “{label[:40]}”")
    example = {"a": a, "b": b, "decision": "yes" if label.casefold() in _SAME else "no"}
    if reason:
        example["rationale"] = reason
    return example
