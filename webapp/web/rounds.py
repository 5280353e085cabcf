"""Arranges a project's files for their page: rounds, with searches in them, with files in those."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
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
    """Of the last run. A file whose records name their own sources has one for each."""

    @property
    def records(self) -> int:
        return sum(row.records for row in self.files if not row.withdrawn)

    @property
    def databases(self) -> Counter[str]:
        return sum((Counter(row.check.get("databases", {})) for row in self.files if not row.withdrawn), Counter())

    @property
    def shared_warnings(self) -> list[dict[int, str]]:
        """Each warning that several of its files have, but for its numbers: as each of those batches has it."""
        alike: dict[str, dict[int, str]] = defaultdict(dict)
        for row in self.files:
            for warning in () if row.withdrawn else row.check.get("warnings", ()):
                if warning not in row.check.get("dismissed", ()):
                    alike[_NUMBER.sub("", warning)][row.id] = warning
        return [by_file for by_file in alike.values() if len(by_file) > 1]


class ShownRound(NamedTuple):
    name: str
    searches: list[ShownSearch]
    round: Round | None = None
    """None for the files that are in no round: known papers, and those that were screened elsewhere."""


def arrange(project: Project, rows: Sequence[Row], account: Account | None) -> list[ShownRound]:
    """The present round first, and the files that are in no count last. Only files that were read are in any."""
    shown = {search.id: ShownSearch(search) for search in searches.shown(project)}
    for row in rows:
        if row.state == "ready":
            shown[row.search_id].files.append(row)
    for found in [*account.found, *account.known] if account else ():
        if found.count.search.id in shown:
            shown[found.count.search.id].counts.append(found.count)

    *closed, present = rounds.every(project)
    numbers = {NO_ROUND, *(one.number for one in closed)}
    by_place = defaultdict(list)
    for one in shown.values():
        # A file that was withdrawn from a round which has since been undone would join the present one.
        number = one.search.round if one.search.round in numbers else present.number
        by_place[number, one.search.role].append(one)
    screened, known = by_place[NO_ROUND, "screened"], by_place[NO_ROUND, "known"]
    earlier = [ShownRound(one.numbers["name"], by_place[one.number, "hits"], one) for one in closed if one.numbers]
    has_screened = any(not row.withdrawn for one in screened for row in one.files)
    name = name_of(present.number, [one.name for one in earlier], has_screened)
    others = (
        ShownRound(name_of(NO_ROUND, [], True), screened),
        ShownRound(KNOWN_PAPERS, known),
        ShownRound("Your library", by_place[NO_ROUND, "library"]),
        ShownRound("References, which fill gaps and flag retractions", by_place[NO_ROUND, "reference"]),
    )
    return [
        ShownRound(name, by_place[present.number, "hits"], present),
        *reversed(earlier),
        *(one for one in others if one.searches),
    ]
