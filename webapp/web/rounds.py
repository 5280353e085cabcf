"""Arranges a project's files for their page: rounds, with searches in them, with files in those."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from webapp.audit.account import Account
from webapp.audit.rounds import Round, SearchCount, name_of
from webapp.audit.searches import KNOWN_PAPERS, NO_ROUND, Search
from webapp.store import rounds, searches
from webapp.store.database import Row
from webapp.store.projects import Project

_NUMBER = re.compile(r"\d[\d,.]*")


@dataclass
class ShownSearch:
    search: Search
    files: list[Row] = field(default_factory=list)
    counts: list[SearchCount] = field(default_factory=list)
    """Its counts in the last run: one, or one for each source if its records name their own."""

    @property
    def files_in_use(self) -> list[Row]:
        return [file for file in self.files if not file.withdrawn]

    @property
    def records(self) -> int:
        return sum(file.records for file in self.files_in_use)

    @property
    def databases(self) -> Counter[str]:
        return sum((Counter(file.check.get("databases", {})) for file in self.files_in_use), Counter())

    @cached_property
    def shared_warnings(self) -> list[dict[int, str]]:
        """The warnings that several files have, apart from their numbers. Each gives its wording by file id."""
        alike: dict[str, dict[int, str]] = defaultdict(dict)
        for file in self.files_in_use:
            for warning in file.check.get("warnings", ()):
                if warning not in file.check.get("dismissed", ()):
                    alike[_NUMBER.sub("", warning)][file.id] = warning
        return [by_file for by_file in alike.values() if len(by_file) > 1]

    @cached_property
    def shared_wordings(self) -> set[str]:
        """The warnings that the search shows once, so that its files need not repeat them."""
        return {wording for by_file in self.shared_warnings for wording in by_file.values()}


class ShownRound(NamedTuple):
    name: str
    searches: list[ShownSearch]
    round: Round | None = None
    """None for the files that are in no round: known papers, and those that were screened elsewhere."""


def arrange(project: Project, files: Sequence[Row], account: Account | None) -> list[ShownRound]:
    """The present round, then the closed ones from the newest, then the groups of files that are in no round."""
    *closed, present = rounds.every(project)
    existing = {NO_ROUND, *(one.number for one in closed)}
    grouped = defaultdict(list)
    for shown in _searches(project, files, account):
        # A search whose round has been undone shows in the present one, which its files would join if restored.
        number = shown.search.round if shown.search.round in existing else present.number
        grouped[number, shown.search.role].append(shown)

    earlier = [ShownRound(one.numbers["name"], grouped[one.number, "hits"], one) for one in closed if one.numbers]
    screened = grouped[NO_ROUND, "screened"]
    has_screened = any(shown.files_in_use for shown in screened)
    name = name_of(present.number, [one.name for one in earlier], has_screened)
    in_no_round = (
        ShownRound(name_of(NO_ROUND, [], True), screened),
        ShownRound(KNOWN_PAPERS, grouped[NO_ROUND, "known"]),
        ShownRound("Your library", grouped[NO_ROUND, "library"]),
        ShownRound("References, which fill gaps and flag retractions", grouped[NO_ROUND, "reference"]),
    )
    return [
        ShownRound(name, grouped[present.number, "hits"], present),
        *reversed(earlier),
        *(group for group in in_no_round if group.searches),
    ]


def _searches(project: Project, files: Sequence[Row], account: Account | None) -> list[ShownSearch]:
    """Each search, with its counts and those of its files that have been read."""
    by_id = {search.id: ShownSearch(search) for search in searches.shown(project)}
    for file in files:
        if file.state == "ready":
            by_id[file.search_id].files.append(file)
    if account:
        for found in [*account.found, *account.known]:
            if found.count.search.id in by_id:
                by_id[found.count.search.id].counts.append(found.count)
    return list(by_id.values())
