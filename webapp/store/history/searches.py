"""What a person can do to a project's searches: describe them, move files between them, and change a file's role."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from webapp.audit.batches import source_name
from webapp.audit.searches import DETAILS, Search, of_origin
from webapp.common.errors import InputError
from webapp.common.phrases import listed
from webapp.engine.types import Role
from webapp.store import batches, rounds, searches
from webapp.store.database import Row
from webapp.store.history import edits
from webapp.store.history.actions import Actor
from webapp.store.history.edits import Change
from webapp.store.projects import Project, clean_name

_MARKED_AS = {
    "hits": "found by a search",
    "screened": "already screened",
    "known": "known papers",
    "library": "already in my library",
}
_DETAIL_WORDS = {name: name for name in DETAILS if name != "name"} | {"expected": "expected count"}

_Leaving = dict[Search, set[int]]
"""The batches that leave each of some searches."""


def describe(project: Project, actor: Actor, search_id: int, details: Mapping[str, Any]) -> int | None:
    """Change those of a search's details that are given. A blank name leaves its name as it is."""
    old = searches.get(project, search_id)
    new = old.changed({**details, "name": _given_name(details).strip() or old.name})
    changed = listed([word for name, word in _DETAIL_WORDS.items() if new.details[name] != old.details[name]])
    if new.name == old.name:
        return edits.apply(project, actor, f"Changed the {changed} of the search “{new.name}”", _differences(old, new))
    if searches.named(project, old.round, old.role, new.name):
        raise InputError(
            f"There is already a search called “{new.name}”. To join them, tick the files and move them there."
        )
    changes = [*_differences(old, new), _rankings_following(project, [old], new.name)]
    summary = f"Renamed the search “{old.name}” to “{new.name}”"
    if changed:
        summary += f", and changed its {changed}"
    return edits.apply(project, actor, summary, changes)


def _given_name(details: Mapping[str, Any]) -> str:
    return str(details.get("name") or "")


def add_without_files(project: Project, actor: Actor, details: Mapping[str, Any]) -> int | None:
    """Record a search of the present round that has no export, as when it found nothing."""
    name = clean_name(_given_name(details))
    present = rounds.present(project)
    old = searches.named(project, present, "hits", name) or searches.add(project, Search(name, round=present))
    changes = [*_differences(old, old.changed(details)), Change("listed", True, "search", old.id)]
    return edits.apply(project, actor, f"Added the search “{name}”", changes)


def add_new(project: Project, actor: Actor, details: Mapping[str, Any]) -> int | None:
    """Do as `add_without_files` does, but never write over the details of a search that is there already."""
    namesake = searches.named(project, rounds.present(project), "hits", clean_name(_given_name(details)))
    if namesake in searches.shown(project):
        raise InputError("This round already has a search of that name. Edit its details, or choose another name.")
    return add_without_files(project, actor, details)


def remove(project: Project, actor: Actor, search_id: int) -> int | None:
    """Remove a search that has no files."""
    summary = f"Removed the search “{searches.get(project, search_id).name}”"
    return edits.apply(project, actor, summary, [Change("listed", False, "search", search_id)])


def move(project: Project, actor: Actor, batch_ids: Collection[int], name: str) -> int | None:
    """Put files into the search of this name, or into a new one. They keep their round and their role."""
    name = clean_name(name)
    moved = []
    by_round_and_role: dict[tuple[int, Role], _Leaving] = defaultdict(dict)
    for row in _read_files(project, batch_ids):
        search = searches.get(project, row.search_id)
        if search.name != name:
            moved.append(row.id)
            by_round_and_role[search.round, search.role].setdefault(search, set()).add(row.id)
    changes: list[Change] = []
    emptied: list[Search] = []
    for leaving in by_round_and_role.values():
        left_empty = [one for one, files in leaving.items() if searches.files_in_use(project, one.id) <= files]
        changes += _moved(project, leaving, left_empty, name)
        emptied += left_empty
    changes.append(_rankings_following(project, emptied, name))
    what = "search" if project.kind.searched else "source"
    return edits.apply(
        project, actor, f"Moved {edits.named(project, sorted(set(moved)))} to the {what} “{name}”", changes
    )


def _moved(project: Project, leaving: _Leaving, emptied: list[Search], name: str) -> Iterator[Change]:
    """Yield the changes that move files of one round and role. A search that is emptied passes its details on."""
    first = next(iter(leaving))
    home = searches.named(project, first.round, first.role, name)
    if home is None and emptied:
        home, *emptied = emptied
    elif home is None:
        # A search that is split off keeps its database, but is not the same query.
        home = searches.add(project, replace(first, name=name, date="", strategy="", expected=None, by_source=False))
    joined = home.changed({"name": name})
    has_files = bool(searches.files_in_use(project, home.id))
    for one in emptied:
        joined = _taking_details(joined, one, has_files)
        has_files = True
        yield Change("listed", False, "search", one.id)
    yield from _differences(home, joined)
    for files in leaving.values():
        yield from (Change("search_id", home.id, "batch", batch_id) for batch_id in sorted(files))


def _taking_details(home: Search, emptied: Search, has_files: bool) -> Search:
    """Fill a search's blanks from one that joins it. Its expected count must stay that of all its files."""
    home = replace(home, date=home.date or emptied.date, strategy=home.strategy or emptied.strategy)
    if emptied.expected is None:
        return home
    if home.expected is None and not has_files:
        return replace(home, expected=emptied.expected)
    if home.expected is not None and has_files:
        return replace(home, expected=home.expected + emptied.expected)
    return home


def set_role(project: Project, actor: Actor, batch_ids: Collection[int], role: Role) -> int | None:
    marked = [row for row in _read_files(project, batch_ids) if row.role != role]

    def changes() -> Iterator[Change]:
        # Each is made before the next is worked out, so that the parts of one search find each other.
        for row in marked:
            if row.role == "hits":
                yield Change("former_search", row.search_id, "batch", row.id)
            yield Change("search_id", _in_role(project, row, role).id, "batch", row.id)

    summary = f"Marked {edits.named(project, [row.id for row in marked])} as {_MARKED_AS[role]}"
    return edits.apply(project, actor, summary, changes())


def _in_role(project: Project, row: Row, role: Role) -> Search:
    """Return the search that a file joins in its new role: the one that it had, as far as that is known."""
    present = rounds.present(project)
    if row.role not in ("known", "library"):
        model = searches.get(project, row.search_id)
    elif row.former_search:
        model = searches.get(project, row.former_search)
    elif row.origin:
        model = of_origin(*row.origin)
    else:
        model = Search(source_name(row.file), by_source=True)
    if role == "hits" and row.former_search:
        former = searches.get(project, row.former_search)
        if former.round == present and former.name == model.name:
            return searches.named(project, present, role, former.name) or former
    return searches.namesake_or_new(project, model.in_role(role, present))


def _read_files(project: Project, batch_ids: Collection[int]) -> list[Row]:
    """Return the batches, and refuse any that is in no search."""
    if not batch_ids:
        raise InputError("Tick at least one file first.")
    rows = [batches.get(project, one) for one in sorted(batch_ids)]
    for row in rows:
        if row.search_id is None:
            raise InputError(f"{row.file} has not been read, so it is in no search yet.")
        if row.role == "reference":
            raise InputError(f"{row.file} only lends to other records, and is no search. It can only be withdrawn.")
    return rows


def _differences(old: Search, new: Search) -> list[Change]:
    return [Change(name, value, "search", old.id) for name, value in vars(new).items() if value != getattr(old, name)]


def _rankings_following(project: Project, renamed: Collection[Search], name: str) -> Change:
    """Make the settings that name these searches follow them to a new name, unless another still has the old one."""
    ids = {one.id for one in renamed}
    staying = {one.name.casefold() for one in searches.shown(project) if one.id not in ids}
    gone = {one.name.casefold() for one in renamed} - staying

    def follow(old: str) -> str:
        return name if old.casefold() in gone else old

    settings = dict(project.settings)
    for setting in project.kind.settings:
        value = settings[setting.name]
        if setting.names_source and isinstance(value, str):
            settings[setting.name] = follow(value)
        elif setting.names_source:
            settings[setting.name] = list(dict.fromkeys(map(follow, value)))
    return Change("settings", settings)
