"""A finished deduplication as exports see it, whether it lives in memory or in the database."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from webapp.audit.account import Account
from webapp.audit.batches import Batch, Unread
from webapp.audit.spot_check import SpotCheck
from webapp.engine.types import Decision, Facts, Record, Settings

Worked = TypeVar("Worked")


class Cluster(NamedTuple):
    """Records that are the same thing, in id order. The first one's id is the cluster's."""

    members: Sequence[Record]
    chosen: int | None = None
    """The member that a person chose to keep."""
    picks: Mapping[str, int] = {}
    """For each field that a person picked, the member that it comes from."""
    typed: Mapping[str, str] = {}
    """For each field that a person typed, the text. An empty one clears the field."""
    memo: dict[str, Any] | None = None
    """Where a kind may keep what it worked out from these members, if the outcome is in memory."""

    @property
    def id(self) -> int:
        return self.members[0].id

    @property
    def screened(self) -> bool:
        return any(member.screened for member in self.members)

    def remembered(self, name: str, work_out: Callable[[], Worked]) -> Worked:
        if self.memo is None:
            return work_out()
        if name not in self.memo:
            self.memo[name] = work_out()
        return cast(Worked, self.memo[name])

    def without(self, batches: Container[int]) -> "Cluster | None":
        """Less its members from these batches, if it has any others."""
        members = [member for member in self.members if member.batch not in batches]
        if len(members) == len(self.members):
            return self
        return self._replace(members=members, memo=None) if members else None


@dataclass
class Run:
    """How an outcome came about. Times are ISO 8601, in UTC."""

    id: str
    kind: str
    version: str
    settings: Settings
    started: str
    finished: str
    seconds: float
    batches: list[Batch]
    notes: list[str] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    unread: list[Unread] = field(default_factory=list)
    round_dates: Sequence[str] = ()

    @property
    def caveats(self) -> list[str]:
        """What the counts leave out."""
        return [f"{one.file} is not in these counts: {one.cause.rstrip('.')}." for one in self.unread]

    @property
    def known_batches(self) -> set[int]:
        return {batch.id for batch in self.batches if not batch.counted}


class SourceCount(NamedTuple):
    """A record counts under its first source, and a cluster under its kept record's."""

    source: str
    records: int
    kept: int

    @property
    def removed(self) -> int:
        return self.records - self.kept


class Effort(NamedTuple):
    """What people decided. Confirming an automatic merge decides nothing."""

    one_by_one: int = 0
    in_bulk: int = 0


@dataclass
class Counts:
    sources: list[SourceCount]
    account: Account
    awaiting_review: int
    effort: Effort = field(default_factory=Effort)
    spot_check: SpotCheck | None = None

    @property
    def records(self) -> int:
        return sum(source.records for source in self.sources)

    @property
    def clusters(self) -> int:
        return sum(source.kept for source in self.sources)

    @property
    def removed(self) -> int:
        return self.account.removed_by.total()


class Outcome(Protocol):
    """Each iterator streams and may be asked for again."""

    @property
    def run(self) -> Run: ...

    @property
    def counts(self) -> Counts: ...

    def records(self) -> Iterator[tuple[Record, int]]:
        """Every record with its cluster's id, in input order."""

    def clusters(self) -> Iterator[Cluster]:
        """Every cluster, single records too, in id order."""

    def decisions(self) -> Iterator[Decision]:
        """The decisions of people that are in force, then those of rules and models."""

    def actions(self) -> Iterator[dict[str, Any]]:
        """What people did, with its undos, oldest first, as the log shows it."""

    def record(self, record_id: int) -> Record: ...

    def cluster_of(self, record_id: int) -> Cluster: ...
