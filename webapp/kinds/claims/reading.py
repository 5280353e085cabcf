"""Reads claims from a JSON array, JSON Lines or a table."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from webapp.formats import json_reader, tables, text
from webapp.formats.types import Entry, InputFile, Problem, Reading
from webapp.kinds.claims import dates

NAMES = {
    "claim_id": ("claim_id", "id"),
    "claim_text": ("claim_text", "text", "claim"),
    "source_reference": ("source_reference", "source_ref", "source", "source_url", "url"),
    "date": ("date", "claim_date", "timestamp"),
}
"""Each field's names in an input, the preferred one first."""

_COLUMNS = {name: field for field, names in NAMES.items() for name in names}
_OTHER_KINDS = {"claim_signature", "source_file", "verification_mode", "category", "title", "doi", "quoted_text"}
_JSON_KEY = re.compile(r'"([\w -]{1,40})"\s*:')
_CELL_BREAK = re.compile(r"[,;\t|]")


def plain_name(name: str) -> str:
    """ "Claim ID" and "claimId" are both "claim_id"."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip(" \"'\r")).lower()


def recognises(file: InputFile) -> bool:
    start = text.head(file)
    if json_reader.looks_like_json(file):
        names = set(map(plain_name, _JSON_KEY.findall(start)))
    else:
        # A title may stand above a table's header.
        cells = (cell for line in start.splitlines()[:5] for cell in _CELL_BREAK.split(line))
        names = {plain_name(cell) for cell in cells if len(cell) < 40}
    if "claim_text" in names or ("claim_id" in names and not names.isdisjoint(NAMES["claim_text"])):
        return True
    named = "claim" in names or ("text" in names and not names.isdisjoint(NAMES["claim_id"]))
    return named and names.isdisjoint(_OTHER_KINDS)


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    if json_reader.looks_like_json(file):
        return Reading("JSON", _from_json(file))
    table = tables.read_table(file, _COLUMNS, ("claim_text",), mapping)
    return Reading(table.format, _from_table(table))


def _from_json(file: InputFile) -> Iterator[Entry | Problem]:
    for item in json_reader.items(file):
        if isinstance(item, Problem):
            yield item
        elif isinstance(item.value, dict):
            yield from _claim(*_split(item.value), item.place, item.raw)
        else:
            yield Problem(item.place, "A claim must be an object with claim_id and claim_text.", skipped=True)


def _from_table(table: tables.Table) -> Iterator[Entry | Problem]:
    for row in table.rows:
        if isinstance(row, Problem):
            yield row
        else:
            yield from _claim(row.fields, row.rest, row.place, row.raw)


def _split(value: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """An object's known fields, and the rest under their own names."""
    keys = {plain_name(key): key for key, content in value.items() if content not in (None, "")}
    rest = dict(value)
    fields = {}
    for field, names in NAMES.items():
        if key := next((keys[name] for name in names if name in keys), None):
            fields[field] = rest.pop(key)
    return fields, rest


def _claim(fields: Mapping[str, Any], rest: Mapping[str, Any], place: str, raw: str) -> Iterator[Entry | Problem]:
    words, given_id = fields.get("claim_text", ""), fields.get("claim_id", "")
    if not isinstance(words, str):
        yield Problem(place, "Its claim_text is not text.", skipped=True)
        return
    if not words.strip():
        yield Problem(place, "It has no claim_text.", skipped=True)
        return
    claim_id = id_text(given_id)
    if not claim_id:
        cause = "It has no claim_id" if given_id == "" else "Its claim_id is neither text nor a number"
        yield Problem(place, f"{cause}, so the output names it by its position.")
    if fields.get("date") and dates.parse(fields["date"]) is None and dates.is_relative(words):
        yield Problem(
            place,
            f"Its date, {str(fields['date'])[:40]!r}, is not one clear day, so the relative date in its text was left "
            "as it is. Write it as YYYY-MM-DD.",
        )
    data = {**fields, "claim_id": claim_id}
    if rest:
        data["extra"] = dict(rest)
    yield Entry(data, place, raw, claim_id or None)


def id_text(value: Any) -> str:
    """An id as text, or "" for a value that cannot be one."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""
