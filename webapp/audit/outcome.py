"""A finished deduplication as exports see it, whether it lives in memory or in the database."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from webapp.audit.spot_check import SpotCheck
from webapp.engine.types import Decision, Facts, Record, Settings
from webapp.formats.types import Problem


class Cluster(NamedTuple):
    """Records that are the same thing, in id order. The first one's id is the cluster's."""

    members: Sequence[Record]
    chosen: int | None = None
    """The member that a person chose to keep."""
    picks: Mapping[str, int] = {}
    """For each field that a person picked, the member that it comes from."""

    @property
    def id(self) -> int:
        return self.members[0].id

    @property
    def screened(self) -> bool:
        return any(member.screened for member in self.members)


@dataclass
class Batch:
    """One input file."""

    id: int
    file: str
    source: str
    format: str
    sha256: str
    records: int
    problems: list[Problem]
    screened: bool = False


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


class SourceCount(NamedTuple):
    """A record counts under its first source, and a cluster under its kept record's."""

    source: str
    records: int
    kept: int

    @property
    def removed(self) -> int:
        return self.records - self.kept


@dataclass
class Counts:
    """Counts that add up: records = clusters + removed by rules, by models and by people."""

    sources: list[SourceCount]
    joined_by_rule: int
    joined_by_model: int
    awaiting_review: int
    screened_clusters: int = 0
    """Clusters that hold a record which was screened before."""
    pairs_decided_by_people: int = 0
    spot_check: SpotCheck | None = None

    @property
    def records(self) -> int:
        return sum(source.records for source in self.sources)

    @property
    def clusters(self) -> int:
        return sum(source.kept for source in self.sources)

    @property
    def removed(self) -> int:
        return self.records - self.clusters

    @property
    def joined_by_person(self) -> int:
        return self.removed - self.joined_by_rule - self.joined_by_model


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
