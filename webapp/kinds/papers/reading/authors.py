"""Reads a record's authors, in whatever form a format gives them, and lets the file's habits settle what is in doubt.

"Deutsche Bundesbank" has the shape of "Ann Lee", and "Ruiz Sanz, Juan Carlos" that of "Ann Lee, Bo Chen". Alone, each
is read with the given name first. A file that puts the family name first everywhere else shows that it is not.
"""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice
from typing import Any, NamedTuple

from webapp.formats.tables import column_key
from webapp.formats.types import Entry, Problem
from webapp.kinds.papers.reading import name_forms, names
from webapp.kinds.papers.reading.markup import clean

EVIDENCE = "evidence"
"""The key under which a record carries its `Evidence` until it is `settled`."""
_FAMILY = ("family", "familyname", "lastname", "last", "surname")
_GIVEN = ("given", "givenname", "givennames", "firstname", "first", "forename", "initials")
_WHOLE = ("name", "displayname", "fullname", "authorname", "author", "text")
_PARTICLES = ("droppingparticle", "nondroppingparticle")
_NOT_AUTHORS = ("editor", "seriesEditor", "translator", "reviewedAuthor")
_PRINTED_LIST = re.compile(r"""(?:[\[({]|c\()\s*[\[{("']""")
_BETWEEN_TEXTS = re.compile(r"""(?<=['"])\s+(?=['"])""")
_LONGEST_PRINTED = 1_000_000
_LONGEST_IN_DOUBT = 2000
_RECORDS_WEIGHED = 200
_STRAYS = 0.1
"""A file keeps its habit although this share of its records has the given name first."""


class Written(NamedTuple):
    """One value of a record's authors."""

    text: str
    """Empty where the format says exactly what the names are."""
    names: list[str]


class Habit(Enum):
    COMMA = auto()
    """As in "Lee, Ann"."""
    INITIALS_LAST = auto()
    """As in "Lee AB"."""
    GIVEN_FIRST = auto()
    IN_DOUBT = auto()


class Evidence(NamedTuple):
    habit: Habit
    family_first: list[str]
    """The authors in a file that puts family names first, if they differ."""
    needs_comma: bool
    """Whether that holds only if the file parts the two names with a comma."""


def certain(name: str) -> Written:
    return Written("", [name])


def from_text(text: str, split: Callable[[str], list[str]] = names.split_authors) -> list[Written]:
    if listed := printed_list(text):
        return from_json(listed)[0]
    if not (text.isascii() and text.isprintable() and "&" not in text and "<" not in text):
        text = "\n".join(map(clean, text.split("\n")))
    found = split(text)
    return [Written(text, found)] if found else []


def printed_list(text: str) -> list[Any]:
    """The list that a script wrote into a cell, as JSON or as Python, NumPy or R print it."""
    if not _PRINTED_LIST.match(text) or len(text) > _LONGEST_PRINTED:
        return []
    with suppress(ValueError, RecursionError):
        return _as_list(json.loads(text))
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        items = text.removeprefix("c")[1:-1]
        return _as_list(ast.literal_eval(f"[{_BETWEEN_TEXTS.sub(', ', items)}]"))
    return []


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def from_json(value: list[Any] | dict[str, Any]) -> tuple[list[Written], bool]:
    """The authors, and whether every item was understood. Text such as "et al." is, though it gives no name."""
    found = [(item, _from_item(item)) for item in _as_list(value) if item]
    return [one for _, some in found for one in some], all(some or isinstance(item, str) for item, some in found)


def json_editors(record: dict[str, Any]) -> list[str]:
    """CSL lists them apart, and Zotero among the creators."""
    listed, creators = record.get("editor"), record.get("creators")
    given = list(listed) if isinstance(listed, list) else []
    for one in creators if isinstance(creators, list) else ():
        if isinstance(one, dict) and one.get("creatorType") == "editor":
            given.append(one | {"creatorType": "author"})
    return all_names(from_json(given)[0])


def _from_item(item: Any) -> list[Written]:
    if isinstance(item, list | tuple) and all(isinstance(part, str) for part in item):
        return _from_name(", ".join(item), names.split_authors)
    if isinstance(item, dict):
        return _from_parts(item["author"] if isinstance(item.get("author"), dict) else item)
    return _from_name(item, names.listed_name) if isinstance(item, str) else []


def _from_name(text: str, split: Callable[[str], list[str]]) -> list[Written]:
    text = clean(text)
    found = split(text)
    return [Written(text, found)] if found else []


def _from_parts(item: dict[Any, Any]) -> list[Written]:
    parts = {column_key(str(key)): clean(value) for key, value in item.items() if isinstance(value, str)}

    def first(keys: tuple[str, ...]) -> str:
        return next(filter(None, map(parts.get, keys)), "")

    if parts.get("creatortype") in _NOT_AUTHORS:
        return []
    if family := first(_FAMILY):
        family = " ".join([*(parts.get(key, "") for key in _PARTICLES), family])
        return [certain(name_forms.person(family, f"{first(_GIVEN)} {parts.get('suffix', '')}"))]
    # Zotero and Crossref have parts for a person's name, and give only an organisation's whole.
    has_parts = "creatortype" in parts or "sequence" in parts
    if organisation := first(("literal", "collectivename", "name") if has_parts else ("literal", "collectivename")):
        return [certain(name_forms.organisation(organisation))]
    return _from_name(first(_WHOLE), names.listed_name)


def all_names(byline: Sequence[Written]) -> list[str]:
    return [name for written in byline for name in written.names]


def evidence(byline: Sequence[Written]) -> Evidence | None:
    """What a record shows of its file's habit, and what that habit would change in it."""
    texts = [written for written in byline if written.text]
    if not texts:
        return None
    if len(byline) == 1 and (person := _as_one_person(texts[0])):
        return Evidence(Habit.IN_DOUBT, [person], needs_comma=True)
    habit = next(filter(None, map(_habit, texts)), None)
    unturned = [_unturned(written) for written in byline]
    changed = sum(
        old != new
        for written, its_names in zip(byline, unturned, strict=True)
        if its_names is not written.names
        for old, new in zip(written.names, its_names, strict=True)
    )
    if habit is None:
        # Several names that all have the given name first are people, pasted in from elsewhere.
        is_lone = changed == len(all_names(byline)) == 1
        if not is_lone:
            return Evidence(Habit.GIVEN_FIRST, [], False) if "," in texts[0].names[0] else None
        habit = Habit.IN_DOUBT
    return Evidence(habit, list(chain(*unturned)) if changed else [], needs_comma=False)


def _as_one_person(written: Written) -> str:
    if len(written.names) != 2 or written.text.count(",") != 1 or _habit(written):
        return ""
    as_item = names.listed_name(written.text)
    return as_item[0] if len(as_item) == 1 else ""


def _habit(written: Written) -> Habit | None:
    """Of its first name, if that has the family name first."""
    family, comma, _ = written.names[0].partition(",")
    if not (comma and written.text.startswith(family)):
        return None
    return Habit.COMMA if written.text.startswith(",", len(family)) else Habit.INITIALS_LAST


def _unturned(written: Written) -> list[str]:
    """Its names, with those that stand alone and were turned round left as they were written."""
    is_one_inverted = len(written.names) == 1 and "," in written.text
    if is_one_inverted or not 0 < len(written.text) < _LONGEST_IN_DOUBT:
        return written.names
    items = set(names.items(written.text))
    found = []
    for name in written.names:
        family, _, given = name.partition(", ")
        as_written = f"{given} {family}"
        is_in_doubt = as_written in items and not name_forms.has_initial(given)
        found.append(as_written if is_in_doubt else name)
    return found


def settled(items: Iterator[Entry | Problem]) -> Iterator[Entry | Problem]:
    """The records, with their authors as the habit of the first of them suggests."""
    first = list(islice(items, _RECORDS_WEIGHED))
    shown = [item.data.get(EVIDENCE) for item in first if isinstance(item, Entry)]
    votes = Counter(one.habit for one in shown if one)
    family_first = votes[Habit.COMMA] + votes[Habit.INITIALS_LAST]
    is_habit = family_first >= max(votes[Habit.IN_DOUBT], 1) and votes[Habit.GIVEN_FIRST] <= _STRAYS * family_first
    has_commas = votes[Habit.COMMA] > votes[Habit.INITIALS_LAST]
    for item in chain(first, items):
        found = item.data.pop(EVIDENCE, None) if isinstance(item, Entry) else None
        if found and found.family_first and is_habit and (has_commas or not found.needs_comma):
            assert isinstance(item, Entry)
            _replace_authors(item.data, found.family_first)
        yield item


def _replace_authors(data: dict[str, Any], people: list[str]) -> None:
    # A pipeline's own text stays as it was given.
    if data["authors"] == "; ".join(data["author_list"]):
        data["authors"] = "; ".join(people)
    data["author_list"] = people
