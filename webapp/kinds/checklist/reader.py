"""Reads batches of checklist items. An item that lacks something is kept, because a lost check is never run."""

from collections.abc import Iterator
from typing import Any

import orjson

from webapp.engine.types import Data
from webapp.formats import counting, json_reader
from webapp.formats.json_reader import list_key
from webapp.formats.types import Entry, InputFile, Problem, Reading, Unreadable
from webapp.kinds.checklist.item import BATCH_PREFIX, probe_of
from webapp.kinds.defects.values import as_text, parse_lines

_OWN_KEYS = {"claim_signature", "lite_probe", "verification_mode"}
_USUAL_KEYS = {"claim", "category", "source_file"}
_KEYS_OF_CLAIMS = {"claim_id", "claim_text"}


def read(file: InputFile) -> Reading:
    if not json_reader.looks_like_json(file):
        raise Unreadable(file.name, "it is not JSON. A checklist is a JSON array of items.")
    sample, items = json_reader.sampled(file)
    keys = json_reader.keys_of(item for value in sample for item in _batch_in(value) or [value])
    certain = bool(keys & _OWN_KEYS) or (keys >= _USUAL_KEYS and not keys & _KEYS_OF_CLAIMS)
    return Reading("Checklist JSON", _entries(file, items), certain, counting.JSON_ITEMS)


def _batch_in(value: Any) -> list[Any] | None:
    """The items of a member of the array that is itself a batch: a list, or an object round one."""
    while isinstance(value, dict) and "claim" not in value and _OWN_KEYS.isdisjoint(value):
        key = list_key(value)
        if key is None:
            return None
        value = value[key]
    return value if isinstance(value, list) else None


def _unbatched(items: Iterator[json_reader.JsonItem | Problem]) -> Iterator[tuple[json_reader.JsonItem | Problem, str]]:
    """Each item, with the name of its batch if the file is an array of batches."""
    batches = 0
    for item in items:
        batch = None if isinstance(item, Problem) else _batch_in(item.value)
        if batch is None:
            yield item, ""
            continue
        batches += 1
        for number, value in enumerate(batch, 1):
            raw = orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
            yield json_reader.JsonItem(value, f"batch {batches}, item {number}", raw), f"batch{batches}"


def _id_of(data: Data, batch: str) -> str | None:
    """The item's id. Each batch counts from VC-1, so an id within an array of batches gets its batch's name."""
    given = as_text(data.get("id"))
    if batch and given and not BATCH_PREFIX.match(given):
        return f"{batch}:{given}"
    return given or None


def _entries(file: InputFile, items: Iterator[json_reader.JsonItem | Problem]) -> Iterator[Entry | Problem]:
    any_item = any_claim = False
    for item, batch in _unbatched(items):
        any_item = True
        if isinstance(item, Problem):
            yield item
        elif not isinstance(item.value, dict):
            yield Problem(item.place, "It is not a JSON object, so it cannot be a checklist item.", skipped=True)
        else:
            any_claim = any_claim or "claim" in item.value or "claim_signature" in item.value
            yield from (Problem(item.place, fault) for fault in _faults(item.value))
            yield Entry(item.value, item.place, item.raw, _id_of(item.value, batch))
    if any_item and not any_claim:
        raise Unreadable(file.name, 'none of its items has a "claim", so it is not a checklist.')


def _faults(data: Data) -> Iterator[str]:
    if not as_text(data.get("id")):
        yield 'It has no "id". It is kept, and "merged_from" names it by its ref in the log.'
    if not as_text(data.get("claim")):
        yield 'It has no text in "claim". It is kept, and can merge only by its signature.'
    for name in ("category", "source_file", "claim_signature"):
        if isinstance(data.get(name), list | dict | bool):
            yield f'Its "{name}" is not text, and is treated as missing.'
    if not isinstance(data.get("lite_probe") or {}, dict):
        yield 'Its "lite_probe" is not a JSON object, and is treated as missing.'
    for name, holder in (("source_line", data), ("source_line_end", data), ("line_range", probe_of(data))):
        if holder.get(name) not in (None, "", []) and not parse_lines(holder[name]):
            yield f'Its "{name}" does not give line numbers, and is treated as missing.'
