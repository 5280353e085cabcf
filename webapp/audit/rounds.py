"""A round of searches, and its numbers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from webapp.audit.searches import NO_ROUND, Search

Numbers = dict[str, Any]
"""A `RoundCount` as a closed round stores it. It is part of the database's format."""


@dataclass
class Round:
    """The first searches, or one update."""

    number: int = 1
    date: str = ""
    previous_studies: int | None = None
    """How many studies the review's previous version included, if the user has said."""
    previous_reports: int | None = None
    numbers: Numbers | None = None
    """Its numbers at its close, or None while it is open."""


@dataclass
class SearchCount:
    search: Search
    batches: list[int] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    records: int = 0
    papers: int = 0
    only_here: int = 0
    """Its papers that no other search of its round found."""
    databases: Counter[str] = field(default_factory=Counter)
    """How many of its records come from each database, as far as they say."""
    source: str = ""
    """The source that it stands for, if it counts only the records of a search that name that source."""

    @property
    def differs(self) -> bool:
        """Whether its files hold another number of records than the database reported."""
        return self.search.expected not in (None, self.records)

    @property
    def by_database(self) -> list[tuple[str, int]]:
        """Its records by database, the largest first, if it spans several. They add up to `records`."""
        if len(self.databases) < 2:
            return []
        parts = sorted(self.databases.items(), key=lambda part: (-part[1], part[0]))
        unstated = self.records - self.databases.total()
        return [*parts, ("unnamed databases", unstated)] if unstated else parts


@dataclass
class Flow:
    """One column of PRISMA's flow diagram. Each record that was identified is in one of the other five counts."""

    identified: int = 0
    duplicates: int = 0
    screened_before: int = 0
    new: int = 0
    set_aside: int = 0
    set_aside_before: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    """How many were set aside for each reason."""

    def __add__(self, other: "Flow") -> "Flow":
        return Flow(**{name: ours + getattr(other, name) for name, ours in vars(self).items()})

    @property
    def papers(self) -> int:
        return self.identified - self.duplicates

    @property
    def removed_for_other_reasons(self) -> int:
        """PRISMA's box for all but the duplicates: the papers set aside, and those that earlier rounds dealt with."""
        return self.papers - self.new

    @classmethod
    def of_stored(cls, stored: dict[str, Any]) -> "Flow":
        return replace(cls(**stored), reasons=Counter(stored["reasons"]))


@dataclass
class RoundCount:
    """What a round found and removed. The files that were screened before count as a round of their own, number 0."""

    number: int
    name: str
    date: str = ""
    searches: list[SearchCount] = field(default_factory=list)
    main: Flow = field(default_factory=Flow)
    other: Flow = field(default_factory=Flow)
    carried_over: int = 0
    """New papers that came to light among the records of earlier rounds. They are a part of `main`."""
    removed_by: Counter[str] = field(default_factory=Counter)
    closed: bool = False

    @property
    def total(self) -> Flow:
        return self.main + self.other

    def identified(self, method: str) -> int:
        return sum(one.records for one in self.searches if one.search.method == method)

    def as_numbers(self) -> Numbers:
        def search(one: SearchCount) -> dict[str, Any]:
            return {"id": one.search.id} | {name: value for name, value in vars(one).items() if name != "search"}

        return {
            "name": self.name,
            "searches": list(map(search, self.searches)),
            "removed_by": self.removed_by,
            "main": vars(self.main),
            "other": vars(self.other),
            "carried_over": self.carried_over,
        }

    @classmethod
    def of_closed(cls, closed: Round, numbers: Numbers, searches: Mapping[int, Search]) -> "RoundCount":
        """Restore a closed round's numbers. Its searches' details are today's, since those can still be given."""

        def count(stored: dict[str, Any]) -> SearchCount:
            search = searches[stored["id"]]
            if stored["source"]:
                search = replace(search, name=stored["source"], expected=None)
            return SearchCount(
                search,
                batches=stored["batches"],
                files=stored["files"],
                records=stored["records"],
                papers=stored["papers"],
                only_here=stored["only_here"],
                databases=Counter(stored["databases"]),
                source=stored["source"],
            )

        return cls(
            closed.number,
            numbers["name"],
            closed.date,
            list(map(count, numbers["searches"])),
            Flow.of_stored(numbers["main"]),
            Flow.of_stored(numbers["other"]),
            numbers["carried_over"],
            Counter(numbers["removed_by"]),
            closed=True,
        )


def name_of(number: int, closed_names: list[str], has_screened_files: bool) -> str:
    """Name a round that is not closed. `closed_names` are the names of the rounds before it."""
    if number == NO_ROUND:
        return "Screened before"
    if not (closed_names or has_screened_files):
        return "First searches"
    return f"Update {1 + sum(name.startswith('Update') for name in closed_names)}"
