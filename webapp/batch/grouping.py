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
        """The search's name, which is empty if it is to keep the one that it has."""
        return Search().changed({"name": self.details.get("name") or self.details.get("database")}).name

    def holds(self, file: str) -> bool:
        """Return whether a file is of this search. One in a zip goes by its own name, or by the zip's."""
        names = file, PurePosixPath(file).name, file.partition("/")[0]
        return any(name == pattern or fnmatch(name, pattern) for name in names for pattern in self.files)

    def applied_to(self, search: Search) -> Search:
        return search.changed({**self.details, "name": self.name or search.name})


def check_described(described: Sequence[Described], manifest: Sequence[ManifestLine]) -> None:
    for one in described:
        if one.files and not any(one.holds(line.file) for line in manifest if line.status != "skipped"):
            raise InputError(f"A search names the files {'; '.join(one.files)}, and no input is called that.")


def group(batches: Sequence[Batch], roles: Sequence[Role], described: Sequence[Described] = ()) -> list[Search]:
    """Give each batch its search, in place of the one that was recognised. Return the searches with no files."""
    searches = _Searches()
    for batch, role in zip(batches, roles, strict=True):
        recognised = batch.search.in_role(role, _ONLY_ROUND)
        searches.put(batch, recognised.or_namesake(partial(searches.named, recognised.role)))
    without_files = []
    for one in described:
        its_batches = [batch for batch in batches if one.holds(batch.file) and batch.role != "reference"]
        if its_batches:
            searches.describe(its_batches, one)
        elif one.name:
            without_files.append(searches.save(one.applied_to(searches.named("hits", one.name) or Search())))
    for batch in batches:
        batch.search = searches.of(batch)
    return without_files


class _Searches:
    """The searches of one command. Each is known by its role and its name, and may change after files join it."""

    def __init__(self) -> None:
        self._by_key: dict[tuple[Role, str], Search] = {}
        self._key_of_batch: dict[int, tuple[Role, str]] = {}

    def named(self, role: Role, name: str) -> Search | None:
        return self._by_key.get((role, name))

    def of(self, batch: Batch) -> Search:
        return self._by_key[self._key_of_batch[batch.id]]

    def save(self, search: Search) -> Search:
        """Keep a search in place of its namesake, or else under a new id."""
        namesake = self.named(search.role, search.name)
        search = replace(search, id=namesake.id if namesake else len(self._by_key) + 1)
        self._by_key[search.role, search.name] = search
        return search

    def put(self, batch: Batch, search: Search) -> None:
        self.save(search)
        self._key_of_batch[batch.id] = search.role, search.name

    def describe(self, batches: Sequence[Batch], described: Described) -> None:
        """Put batches into the described search. If it is new, it starts from the first batch's."""
        first = self.of(batches[0])
        for batch in batches:
            old = self.of(batch)
            home = self.named(old.role, described.name) or replace(first, role=old.role, round=old.round)
            self.put(batch, described.applied_to(home))
