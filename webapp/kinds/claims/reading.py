"""Reads claims from a JSON array, JSON Lines or a table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from webapp.formats import counting, json_reader, tables, text
from webapp.formats.json_reader import list_key
from webapp.formats.types import Entry, InputFile, Problem, Reading, UnknownColumns, Unreadable
from webapp.kinds.claims import dates

NAMES = {
    "claim_id": ("claim_id", "id"),
    "claim_text": ("claim_text", "text", "claim"),
    "source_reference": ("source_reference", "source_ref", "source", "source_url", "url"),
    "date": ("date", "claim_date", "timestamp"),
}
"""Each field's names in an input, the preferred one first."""

SUPPLIED_IDS = ("batch_id", "run_id")
"""A pipeline's own names for its input, which the output gives back."""

COLUMNS = {name: field for field, names in NAMES.items() for name in names}
_OF_CHECKLISTS = {"claim_signature", "source_file", "verification_mode", "category"}
_OF_DOCUMENTS = {"title", "doi", "quoted_text"}
_SAMPLED = 1000
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_CHARACTERS = 5, 200, 200


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """One spelling for a name: "Claim ID" and "claimId" are both "claim_id"."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip(" \"'\r")).lower()


def _plainly_claims(keys: Iterable[str]) -> bool:
    names = set(map(plain_name, keys))
    if "claim_text" in names or ("claim_id" in names and not names.isdisjoint(NAMES["claim_text"])):
        return True
    named = "claim" in names or ({"id", "text"} <= names and names.isdisjoint(_OF_DOCUMENTS))
    return named and names.isdisjoint(_OF_CHECKLISTS)


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    if json_reader.looks_like_json(file):
        sample, items = json_reader.sampled(file, _SAMPLED)
        # As in a table, a mapped name outranks the known ones.
        names = {plain_name(name): field for name, field in mapping.items()}
        names |= {name: field for name, field in COLUMNS.items() if name not in names}
        _check_holds_claims(file, sample, names)
        certain = _plainly_claims(json_reader.keys_of(sample))
        return Reading("JSON", _with_own_names(_from_json(file, items, names), mapping), certain, counting.JSON_ITEMS)
    table = tables.read_table(file, COLUMNS, ("claim_text",), mapping)
    return Reading(
        table.format,
        _with_own_names(_from_table(table), mapping),
        _plainly_claims(table.layout.columns),
        counting.TABLE_ROWS.get(table.format),
        table.layout,
    )


def _with_own_names(items: Iterator[Entry | Problem], mapping: Mapping[str, str]) -> Iterator[Entry | Problem]:
    """Keep a mapped source or date under its column's name too, by which the user may say that it must agree."""
    renamed = {
        column: field
        for column, field in mapping.items()
        if field in ("source_reference", "date") and plain_name(column) not in COLUMNS
    }
    for item in items:
        for column, field in renamed.items():
            if isinstance(item, Entry) and field in item.data:
                item.data.setdefault("extra", {})[column] = item.data[field]
        yield item


def _check_holds_claims(file: InputFile, values: list[Any], names: Mapping[str, str]) -> None:
    objects = [value for value in values if isinstance(value, dict)]
    keys = list(dict.fromkeys(key for value in objects for key in value))
    if values and not keys:
        raise Unreadable(file.name, "it is JSON, but not a list of objects with a claim_text each")
    if keys and not any(names.get(plain_name(key)) == "claim_text" for key in keys):
        shown = keys[:_PREVIEW_COLUMNS]
        preview = [
            [str(value.get(key, ""))[:_PREVIEW_CHARACTERS] for key in shown] for value in objects[:_PREVIEW_ROWS]
        ]
        raise UnknownColumns(file.name, shown, preview)


def _ids_of_wrapper(file: InputFile) -> dict[str, Any]:
    """The ids in `{"batch_id": ..., "claims": [...]}`, or in an object beside the claims, such as its "metadata"."""
    if text.head(file).lstrip().startswith("["):
        return {}
    try:
        wrapper = json_reader.load(file)
    except Unreadable:
        return {}
    if list_key(wrapper) is None:
        return {}
    parts = [*(part for part in wrapper.values() if isinstance(part, dict)), wrapper]
    found = {plain_name(key): value for part in parts for key, value in part.items()}
    return {name: found[name] for name in SUPPLIED_IDS if id_text(found.get(name))}


def _from_json(
    file: InputFile, items: Iterator[json_reader.JsonItem | Problem], names: Mapping[str, str]
) -> Iterator[Entry | Problem]:
    ids = _ids_of_wrapper(file)
    for item in items:
        if isinstance(item, Problem):
            yield item
        elif isinstance(item.value, dict):
            yield from _claim(*_split(ids | item.value, names), item.place, item.raw)
        else:
            yield Problem(item.place, "A claim must be an object with claim_id and claim_text.", skipped=True)


def _from_table(table: tables.Table) -> Iterator[Entry | Problem]:
    for row in table.rows:
        if isinstance(row, Problem):
            yield row
        else:
            yield from _claim(row.fields, row.rest, row.place, row.raw)


def _split(value: dict[str, Any], names: Mapping[str, str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """An object's known fields, and the rest under their own names."""
    keys = {plain_name(key): key for key, content in value.items() if content is not None and str(content).strip()}
    rest = dict(value)
    fields = {}
    for name, field in names.items():
        if field and field not in fields and name in keys:
            fields[field] = rest.pop(keys[name])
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
