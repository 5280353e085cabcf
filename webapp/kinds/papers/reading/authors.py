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

CLUE = "habit_clue"
"""The key under which a record carries its `HabitClue` until it is `settled`."""
_FAMILY = ("family", "familyname", "lastname", "last", "surname")
_GIVEN = ("given", "givenname", "givennames", "firstname", "first", "forename", "initials")
_WHOLE = ("name", "displayname", "fullname", "authorname", "author", "text")
_ORGANISATION = ("literal", "collectivename")
_PARTICLES = ("droppingparticle", "nondroppingparticle")
_NOT_AUTHORS = ("editor", "seriesEditor", "translator", "reviewedAuthor")
_PRINTED_LIST = re.compile(r"""(?:[\[({]|c\()\s*[\[{("']""")
_BETWEEN_TEXTS = re.compile(r"""(?<=['"])\s+(?=['"])""")
_LONGEST_PRINTED = 1_000_000
_LONGEST_IN_DOUBT = 2000
_RECORDS_WEIGHED = 200
"""A file's habit is judged from so many of its first records."""
_STRAYS = 0.1
"""A file keeps its habit although this share of its records has the given name first."""


class AuthorValue(NamedTuple):
    """One value of a record's authors."""

    text: str
    """The value as the file has it. It is empty where the format says exactly what the names are."""
    names: list[str]


class Habit(Enum):
    """The order in which a file writes a person's names."""

    COMMA = auto()
    """As in "Lee, Ann"."""
    INITIALS_LAST = auto()
    """As in "Lee AB"."""
    GIVEN_FIRST = auto()
    IN_DOUBT = auto()


class HabitClue(NamedTuple):
    """What a record shows of its file's habit, and what that habit would change in it."""

    habit: Habit
    family_first: list[str]
    """The authors in a file that puts family names first, if they differ."""
    needs_comma: bool
    """Whether that holds only if the file parts the two names with a comma."""


def certain(name: str) -> AuthorValue:
    """A name that the format has given exactly, so that no habit can change it."""
    return AuthorValue("", [name])


def from_text(text: str, split: Callable[[str], list[str]] = names.split_authors) -> list[AuthorValue]:
    """The authors in one value of a tag or a cell. `split` knows how its format parts them."""
    listed = printed_list(text)
    if listed:
        people, _ = from_json(listed)
        return people
    is_plain = text.isascii() and text.isprintable() and "&" not in text and "<" not in text
    if not is_plain:
        text = "\n".join(map(clean, text.split("\n")))
    found = split(text)
    return [AuthorValue(text, found)] if found else []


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


def from_json(value: list[Any] | dict[str, Any]) -> tuple[list[AuthorValue], bool]:
    """The authors, and whether every item was understood. Text such as "et al." is, though it gives no name."""
    people: list[AuthorValue] = []
    all_understood = True
    for item in filter(None, _as_list(value)):
        found = _from_item(item)
        people += found
        if not found and not isinstance(item, str):
            all_understood = False
    return people, all_understood


def json_editors(record: dict[str, Any]) -> list[str]:
    """The editors of a JSON record. CSL lists them apart, and Zotero among the creators."""
    listed, creators = record.get("editor"), record.get("creators")
    given = list(listed) if isinstance(listed, list) else []
    for one in creators if isinstance(creators, list) else ():
        if isinstance(one, dict) and one.get("creatorType") == "editor":
            given.append(one | {"creatorType": "author"})
    return all_names(from_json(given)[0])


def _from_item(item: Any) -> list[AuthorValue]:
    if isinstance(item, list | tuple) and all(isinstance(part, str) for part in item):
        return _from_name(", ".join(item), names.split_authors)
    if isinstance(item, dict):
        return _from_parts(item["author"] if isinstance(item.get("author"), dict) else item)
    return _from_name(item, names.listed_name) if isinstance(item, str) else []


def _from_name(text: str, split: Callable[[str], list[str]]) -> list[AuthorValue]:
    text = clean(text)
    found = split(text)
    return [AuthorValue(text, found)] if found else []


def _from_parts(item: dict[Any, Any]) -> list[AuthorValue]:
    parts = {column_key(str(key)): clean(value) for key, value in item.items() if isinstance(value, str)}

    def first(keys: tuple[str, ...]) -> str:
        return next(filter(None, map(parts.get, keys)), "")

    if parts.get("creatortype") in _NOT_AUTHORS:
        return []
    family = first(_FAMILY)
    if family:
        family = " ".join([*(parts.get(key, "") for key in _PARTICLES), family])
        return [certain(name_forms.person(family, f"{first(_GIVEN)} {parts.get('suffix', '')}"))]
    # Zotero and Crossref have parts for a person's name, and give only an organisation's whole.
    has_parts = "creatortype" in parts or "sequence" in parts
    organisation = first((*_ORGANISATION, "name") if has_parts else _ORGANISATION)
    if organisation:
        return [certain(name_forms.organisation(organisation))]
    return _from_name(first(_WHOLE), names.listed_name)


def all_names(byline: Sequence[AuthorValue]) -> list[str]:
    return [name for written in byline for name in written.names]


def habit_clue(byline: Sequence[AuthorValue]) -> HabitClue | None:
    """The clue that a record's authors give, or None if they show nothing of the file's habit."""
    texts = [written for written in byline if written.text]
    if not texts:
        return None
    if len(byline) == 1:
        person = _as_one_person(texts[0])
        if person:
            return HabitClue(Habit.IN_DOUBT, [person], needs_comma=True)
    unturned: list[str] = []
    changed = 0
    for written in byline:
        its_names = _unturned(written)
        unturned += its_names
        if its_names is not written.names:
            changed += sum(old != new for old, new in zip(written.names, its_names, strict=True))
    habit = next(filter(None, map(_habit, texts)), None)
    if habit:
        return HabitClue(habit, unturned if changed else [], needs_comma=False)
    if changed == len(unturned) == 1:
        return HabitClue(Habit.IN_DOUBT, unturned, needs_comma=False)
    # Several names that all have the given name first are people, pasted in from elsewhere.
    is_person = "," in texts[0].names[0]
    return HabitClue(Habit.GIVEN_FIRST, [], needs_comma=False) if is_person else None


def _as_one_person(written: AuthorValue) -> str:
    """The one name that a value would be, if its comma parts a family and a given name and not two people."""
    if len(written.names) != 2 or written.text.count(",") != 1 or _habit(written):
        return ""
    as_item = names.listed_name(written.text)
    return as_item[0] if len(as_item) == 1 else ""


def _habit(written: AuthorValue) -> Habit | None:
    """The habit that a value's first name shows, or None unless that has the family name first."""
    family, comma, _ = written.names[0].partition(",")
    if not (comma and written.text.startswith(family)):
        return None
    return Habit.COMMA if written.text.startswith(",", len(family)) else Habit.INITIALS_LAST


def _unturned(written: AuthorValue) -> list[str]:
    """A value's names, in which each that was turned round and may be no person's is put back as it was written."""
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
    clues = [item.data.get(CLUE) for item in first if isinstance(item, Entry)]
    votes = Counter(clue.habit for clue in clues if clue)
    family_first = votes[Habit.COMMA] + votes[Habit.INITIALS_LAST]
    is_habit = family_first >= max(votes[Habit.IN_DOUBT], 1) and votes[Habit.GIVEN_FIRST] <= _STRAYS * family_first
    has_commas = votes[Habit.COMMA] > votes[Habit.INITIALS_LAST]
    for item in chain(first, items):
        if isinstance(item, Entry):
            clue = item.data.pop(CLUE, None)
            if clue and clue.family_first and is_habit and (has_commas or not clue.needs_comma):
                _replace_authors(item.data, clue.family_first)
        yield item


def _replace_authors(data: dict[str, Any], people: list[str]) -> None:
    # A pipeline's own text stays as it was given.
    if data["authors"] == "; ".join(data["author_list"]):
        data["authors"] = "; ".join(people)
    data["author_list"] = people
