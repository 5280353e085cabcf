"""Reads authors that JSON gives one by one: as text, as pairs, or as objects with the parts of a name."""

from typing import Any

from webapp.formats.tables import column_key
from webapp.kinds.papers.reading import name_forms, names
from webapp.kinds.papers.reading.markup import clean

_FAMILY = ("family", "familyname", "lastname", "last", "surname")
_GIVEN = ("given", "givenname", "givennames", "firstname", "first", "forename", "initials")
_WHOLE = ("name", "displayname", "fullname", "authorname", "author", "text")
_PARTICLES = ("droppingparticle", "nondroppingparticle")


def read(value: list[Any] | dict[str, Any]) -> tuple[list[str], bool]:
    """The names, and whether every item was understood. Text such as "et al." is, though it gives no name."""
    found = [(item, _names(item)) for item in (value if isinstance(value, list) else [value]) if item]
    return [name for _, some in found for name in some], all(some or isinstance(item, str) for item, some in found)


def editors(record: dict[str, Any]) -> list[str]:
    """CSL lists them apart, and Zotero among the creators."""
    listed, creators = record.get("editor"), record.get("creators")
    given = listed if isinstance(listed, list) else []
    for one in creators if isinstance(creators, list) else ():
        if isinstance(one, dict) and one.get("creatorType") == "editor":
            given = [*given, one | {"creatorType": ""}]
    return read(given)[0]


def _names(item: Any) -> list[str]:
    if isinstance(item, list) and all(isinstance(part, str) for part in item):
        return names.split_authors(clean(", ".join(item)))
    if isinstance(item, dict):
        return _from_parts(item["author"] if isinstance(item.get("author"), dict) else item)
    return names.listed_name(clean(item)) if isinstance(item, str) else []


def _from_parts(item: dict[str, Any]) -> list[str]:
    parts = {column_key(key): clean(value) for key, value in item.items() if isinstance(value, str)}

    def first(keys: tuple[str, ...]) -> str:
        return next(filter(None, map(parts.get, keys)), "")

    if parts.get("creatortype") in ("editor", "seriesEditor", "translator", "reviewedAuthor"):
        return []
    if family := first(_FAMILY):
        particles = [parts.get(key, "") for key in _PARTICLES]
        return [name_forms.person(" ".join([*particles, family]), f"{first(_GIVEN)} {parts.get('suffix', '')}")]
    if organisation := first(("literal", "collectivename")):
        return [name_forms.organisation(organisation)]
    return names.listed_name(first(_WHOLE))
