"""Puts the files of one command into searches. A project does the same with the searches that it has stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from webapp.audit.batches import Batch, ManifestLine
from webapp.audit.searches import Search
from webapp.common.errors import InputError
from webapp.engine.types import Role

_ONLY_ROUND = 1


class Described(NamedTuple):
    """What a user says of one search: patterns for its files' names, and its details."""

    files: Sequence[str]
    details: Mapping[str, Any]

    @property
    def name(self) -> str:
        """Empty if the search is to keep the name that it has."""
        return Search().changed({"name": self.details.get("name") or self.details.get("database")}).name

    def holds(self, file: str) -> bool:
        """A file in a zip goes by its own name, or by the zip's."""
        names = file, PurePosixPath(file).name, file.partition("/")[0]
        return any(name == pattern or fnmatch(name, pattern) for name in names for pattern in self.files)

    def applied_to(self, search: Search) -> Search:
        return search.changed({**self.details, "name": self.name or search.name})


def check_described(described: Sequence[Described], manifest: Sequence[ManifestLine]) -> None:
    for one in described:
        if one.files and not any(one.holds(line.file) for line in manifest if line.status != "skipped"):
            raise InputError(f"A search names the files {'; '.join(one.files)}, and no input is called that.")


def group(batches: Sequence[Batch], roles: Sequence[Role], described: Sequence[Described] = ()) -> list[Search]:
    """Give each batch its search, in place of the one that was recognised. Returns the searches with no files."""
    searches: dict[tuple[Role, str], Search] = {}

    def stored(search: Search) -> Search:
        key = search.role, search.name
        searches[key] = replace(search, id=searches[key].id if key in searches else len(searches) + 1)
        return searches[key]

    def named_in(role: Role, name: str) -> Search | None:
        return searches.get((role, name))

    keys = {}
    for batch, role in zip(batches, roles, strict=True):
        recognised = batch.search.in_role(role, _ONLY_ROUND)
        search = stored(recognised.or_namesake(partial(named_in, recognised.role)))
        keys[batch.id] = search.role, search.name
    without_files = []
    for one in described:
        its_batches = [batch for batch in batches if one.holds(batch.file) and batch.role != "reference"]
        first = searches[keys[its_batches[0].id]] if its_batches else Search()
        for batch in its_batches:
            role = keys[batch.id][0]
            named = searches.get((role, one.name))
            moved = replace(first, role=role, round=searches[keys[batch.id]].round)
            keys[batch.id] = role, stored(one.applied_to(named or moved)).name
        if not its_batches and one.name:
            without_files.append(stored(one.applied_to(searches.get(("hits", one.name), first))))
    for batch in batches:
        batch.search = searches[keys[batch.id]]
    return without_files
