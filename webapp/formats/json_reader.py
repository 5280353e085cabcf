"""Reads JSON as scripts, services and models write it: an array, JSON Lines, or either in an object or a code fence."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from webapp.common import limits
from webapp.formats import text
from webapp.formats.json_cursor import Cursor, CutShort, InvalidJson
from webapp.formats.types import InputFile, Problem, Unreadable, cut_after_record, cut_in_record, empty

_OPENING = r"""(?:\{\s*(?:["'}]|$)|\[\s*(?:[\[{"]|\]|$|(?:-?[\d.]+|null|true|false)\s*(?:,|\]\s*$)))"""
_BARE = re.compile(rf"(?:\s|//[^\n]*\n)*+(?={_OPENING})")
_FENCED = re.compile(r"^[ \t]*(?:```|~~~)[ \t]*(?:json\w*|ndjson)?\s*+(?=[\[{])", re.MULTILINE | re.IGNORECASE)
_NEXT_DOCUMENT = re.compile(r"^(?=[\[{]\s*[\[{\"])|" + _FENCED.pattern, re.MULTILINE | re.IGNORECASE)
_FIRST_KEY = re.compile(r'\{\s*"([^"\n]{1,80})"')
_NEXT_OBJECT = re.compile(r'(?:\}\s*+,?|,)\s*+(?=\{\s*"([^"\n]{1,80})")')
_LIST_OF_OBJECTS = re.compile(r"\[\s*\{")
_FENCE_WITHIN = 4096
"""How far into a file a code fence may open."""
_SMALL = 1 << 18
"""The most characters of an object that is decoded whole, to see whether it wraps the records."""
_STREAMED_LEVELS = 2
_DEEPEST_WRAPPER = 4
_MOST_PROBLEMS_AT_THE_START = 1000
_MOST_FIRST_KEYS = 100
_LONGEST_INDENT = 200
_SAMPLED = 20

LIST_KEYS = {
    *("items", "records", "results", "data", "entries", "docs", "hits", "rows"),
    *("papers", "articles", "works", "publications", "studies", "claims", "checklist", "findings", "verdicts"),
}
ENVELOPE_KEYS = LIST_KEYS | {"message", "response", "result", "resultlist", "output"}
RECORD_KEYS = {"title", "doi", "claim", "claim_id", "claim_text", "text", "decision", "verdict"}
PART_KEYS = {"author", "authors", "authorships", "creators", "editor", "editors"}
_FIELD_KEYS = RECORD_KEYS | PART_KEYS | {"year", "abstract", "journal"}


class JsonItem(NamedTuple):
    value: Any
    place: str
    raw: str


def _start(head: str) -> int | None:
    found = _BARE.match(head) or _FENCED.search(head, 0, _FENCE_WITHIN)
    return found.end() if found else None


def looks_like_json(file: InputFile) -> bool:
    return _start(text.head(file)) is not None


def _open(file: InputFile) -> Cursor:
    cursor = Cursor(file)
    if not cursor.peek():
        raise empty(file)
    cursor.position = _start(cursor.buffer) or cursor.position
    return cursor


def load(file: InputFile) -> Any:
    """The file's one document. A large array or object is taken member by member, so limits apply to each."""
    cursor = _open(file)
    try:
        value = _load(cursor, 0)
    except InvalidJson as damage:
        raise Unreadable(file.name, f"it is not valid JSON: {damage}") from None
    if cursor.peek() not in ("", "`", "~"):
        raise Unreadable(file.name, f"it is not one JSON document: more follows on line {cursor.line}")
    return value


def _load(cursor: Cursor, depth: int) -> Any:
    cursor.forget()
    if depth < _STREAMED_LEVELS and cursor.skip("{"):
        return {key: _load(cursor, depth + 1) for key in _keys(cursor)}
    if depth < _STREAMED_LEVELS and cursor.skip("["):
        values = []
        while not cursor.skip("]"):
            cursor.forget()
            values.append(cursor.value(depth + 1)[0])
            if not cursor.skip(",") and cursor.peek() != "]":
                raise InvalidJson(f"expecting ',' or ']' on line {cursor.line}")
        return values
    return cursor.value(depth)[0]


def _keys(cursor: Cursor) -> Iterator[str]:
    """The remaining keys of an open object. The caller takes each one's value."""
    while True:
        cursor.skip(",")
        if cursor.skip("}"):
            return
        key = cursor.value()[0] if cursor.peek() == '"' else None
        if key is None or not cursor.skip(":"):
            raise InvalidJson(f"expecting a name in double quotes and ':' on line {cursor.line}")
        cursor.peek()
        yield key


def items(file: InputFile) -> Iterator[JsonItem | Problem]:
    """Each item in turn. A damaged one is reported and the rest are read; with none whole, the file is unreadable."""
    found = _Items(_open(file)).documents()
    problems: list[Problem] = []
    for item in found:
        if isinstance(item, JsonItem):
            yield from problems
            yield item
            yield from found
            return
        problems.append(item)
        if len(problems) > _MOST_PROBLEMS_AT_THE_START:
            break
    if problems:
        raise Unreadable(file.name, f"{problems[0].place}: {problems[0].message}")


def sampled(file: InputFile, size: int = _SAMPLED) -> tuple[list[Any], Iterator[JsonItem | Problem]]:
    """The values of the first few items, by which to tell what they are, and all the items."""
    found = items(file)
    first = list(islice(found, size))
    return [item.value for item in first if isinstance(item, JsonItem)], chain(first, found)


def keys_of(values: Iterable[Any]) -> set[str]:
    return {key for value in values if isinstance(value, dict) for key in value}


class _Items:
    """Walks through a file's documents, and gives the items of each."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.count = 0
        self.first_keys: set[str] = set()
        """Names that records have begun with, by which the next one is found after damage."""
        self.is_cut = False
        self.unread_lists: list[Problem] = []
        """The lists of objects that stand before the one that is read."""

    def documents(self) -> Iterator[JsonItem | Problem]:
        cursor, json_lines = self.cursor, False
        while character := cursor.peek():
            if character == ",":
                cursor.position += 1
            elif character == "[":
                yield from self._array(1)
            elif character in "`~" or (character != "{" and self.count and not json_lines):
                yield from self._skip_prose()
            else:
                depth = self._enter_wrapper(1) if character == "{" and not json_lines else 0
                if depth:
                    yield from self._wrapped(depth)
                else:
                    json_lines = True
                    yield self._item(0)

    def _wrapped(self, depth: int) -> Iterator[JsonItem | Problem]:
        yield from self._array(depth + 1)
        yield from self.unread_lists
        self.unread_lists.clear()
        yield from self._leave_wrapper(depth)

    def _array(self, depth: int) -> Iterator[JsonItem | Problem]:
        cursor, damaged = self.cursor, False
        cursor.skip("[")
        while (character := cursor.peek()) not in ("]", ""):
            if character == ",":
                cursor.position += 1
            else:
                item = self._item(depth)
                damaged = isinstance(item, Problem)
                yield item
        if not cursor.skip("]") and not damaged:
            yield from self._stops()

    def _stops(self) -> Iterator[Problem]:
        if not self.is_cut:
            self.is_cut = True
            yield cut_after_record(f"line {self.cursor.line}")

    def _item(self, depth: int) -> JsonItem | Problem:
        self.cursor.forget()
        self.count += 1
        place = f"item {self.count}"
        first = _FIRST_KEY.match(self.cursor.buffer, self.cursor.position)
        if first and len(self.first_keys) < _MOST_FIRST_KEYS:
            self.first_keys.add(first[1])
        try:
            value, raw = self.cursor.value(depth)
        except InvalidJson as damage:
            line = self.cursor.line
            if not self._find_next_item() and isinstance(damage, CutShort):
                self.is_cut = True
                return cut_in_record(place, skipped=True)
            span = f"line {line}" if self.cursor.line <= line + 1 else f"lines {line} to {self.cursor.line}"
            return Problem(place, f"The JSON is not valid ({damage}), so the item on {span} was left out.", True)
        return JsonItem(value, place, raw)

    def _find_next_item(self) -> bool:
        """Move to the next object that is indented like the damaged one or begins as earlier ones did, if any does."""
        cursor = self.cursor
        before = cursor.buffer[max(0, cursor.position - _LONGEST_INDENT) : cursor.position].rpartition("\n")[2]
        aligned = None if before.strip() else re.compile(f"\n{re.escape(before)}(?={{)")
        after, reach = cursor.position + 1, 1 << 12
        while True:
            end = after + reach
            found = self._next_item_between(after, end, aligned)
            if found:
                cursor.position = found.end()
                return True
            if end >= len(cursor.buffer) and not cursor.extend():
                cursor.position = len(cursor.buffer)
                return False
            reach *= 2

    def _next_item_between(self, start: int, end: int, aligned: re.Pattern[str] | None) -> re.Match[str] | None:
        buffer = self.cursor.buffer
        by_indent = aligned.search(buffer, start, end) if aligned else None
        for by_key in _NEXT_OBJECT.finditer(buffer, start, by_indent.start() if by_indent else end):
            begins_alike = by_key[1] in self.first_keys or not self.first_keys
            # Where items are indented alike, an object that starts a line at another indent is nested.
            is_nested = by_indent and "\n" in by_key[0]
            if begins_alike and not is_nested:
                return by_key
        return by_indent

    def _enter_wrapper(self, depth: int) -> int:
        """Move to the list that the object at the cursor wraps, and return its depth. If it wraps none, return 0."""
        cursor, start = self.cursor, self.cursor.position
        already_unread = len(self.unread_lists)
        try:
            chosen = list_key(cursor.value(depth - 1, within=_SMALL)[0])
            may_wrap = chosen is not None
        except InvalidJson:
            chosen, may_wrap = None, True
        cursor.position = start + 1
        # Damage is reported when the object is read as an item.
        with suppress(InvalidJson):
            found = self._seek_list(depth, chosen, start) if may_wrap else 0
            if found:
                return found
        cursor.position = start
        del self.unread_lists[already_unread:]
        return 0

    def _seek_list(self, depth: int, chosen: str | None, start: int) -> int:
        """Walk an open object up to its records, and return their depth or 0.

        `chosen` is the key that leads to them. In a large or damaged object it is not known, and each key is judged
        as it comes.
        """
        cursor = self.cursor
        is_record = False
        for key in _keys(cursor):
            name = key.lower()
            is_record = is_record or name in RECORD_KEYS
            if chosen is None:
                may_hold_records = name in LIST_KEYS or not (is_record or name in PART_KEYS)
                is_list = may_hold_records and bool(_LIST_OF_OBJECTS.match(cursor.buffer, cursor.position))
                is_envelope = name in ENVELOPE_KEYS and not is_record
            else:
                is_list = key == chosen and cursor.peek() == "["
                is_envelope = key == chosen
            if is_list:
                return depth
            if is_envelope and depth < _DEEPEST_WRAPPER and cursor.peek() == "{":
                inner_depth = self._enter_wrapper(depth + 1)
                if inner_depth:
                    return inner_depth
            if len(self.unread_lists) < _SAMPLED:
                self.unread_lists += self._left_out(key)
            cursor.value(depth)
            if cursor.position - start > limits.RECORD_CHARACTERS:
                raise text.record_too_long(cursor.file, f"the object that reaches line {cursor.line}")
        return 0

    def _left_out(self, key: str) -> Iterator[Problem]:
        if _LIST_OF_OBJECTS.match(self.cursor.buffer, self.cursor.position):
            yield Problem(f"line {self.cursor.line}", f"Only one list is read, so {key!r} was left out.")

    def _leave_wrapper(self, depth: int) -> Iterator[Problem]:
        cursor = self.cursor
        try:
            for level in range(depth, 0, -1):
                if not cursor.peek():
                    yield from self._stops()
                    return
                for key in _keys(cursor):
                    yield from self._left_out(key)
                    cursor.value(level)
                    cursor.forget()
        except InvalidJson:
            yield from self._skip_prose()

    def _skip_prose(self) -> Iterator[Problem]:
        """Pass over a closing fence and remarks, up to the next document."""
        cursor, line = self.cursor, self.cursor.line
        while True:
            found = _NEXT_DOCUMENT.search(cursor.buffer, cursor.position + 1)
            if found or not cursor.extend():
                break
        end = found.end() if found else len(cursor.buffer)
        if _FIRST_KEY.search(cursor.buffer, cursor.position, end) or '":' in cursor.buffer[cursor.position : end]:
            yield Problem(f"line {line}", "What follows the end of the list is not valid JSON, and was left out.", True)
        cursor.position = end
        cursor.forget()


def _count_fields(value: Any) -> int:
    return sum(key.lower() in _FIELD_KEYS for key in value) if isinstance(value, dict) else 0


def list_key(value: Any) -> str | None:
    """The member of a whole object that holds its records, if it is not a record itself."""
    if not isinstance(value, dict):
        return None
    is_record = any(key.lower() in RECORD_KEYS and isinstance(member, str) for key, member in value.items())
    lists = [key for key, member in value.items() if isinstance(member, list)]
    of_objects = [key for key in lists if any(isinstance(item, dict) for item in value[key][:3])]
    choices = [key for key in of_objects if key.lower() in LIST_KEYS]
    if is_record:
        # A record may have "data" or "results" of its own, and then it is more of a record than they are.
        choices = [key for key in choices if _count_fields(value) <= max(1, *map(_count_fields, value[key][:3]))]
    else:
        choices += [key for key in value if key.lower() in ENVELOPE_KEYS and list_key(value[key]) is not None]
        choices += [key for key in lists if key.lower() in LIST_KEYS or len(value) == 1]
        choices += sorted((key for key in of_objects if key.lower() not in PART_KEYS), key=lambda key: -len(value[key]))
    return choices[0] if choices else None
