"""A finished deduplication as exports see it, whether it lives in memory or in the database."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from webapp.audit import fates
from webapp.audit.account import Account
from webapp.audit.batches import Batch, ManifestLine
from webapp.audit.facets import Card
from webapp.audit.fates import Fate, Grounds
from webapp.audit.rounds import Round
from webapp.audit.searches import Search
from webapp.audit.spot_check import SpotCheck
from webapp.audit.studies import Relation, Studies, StudyMarks
from webapp.engine.types import COUNTED_ROLES, Decision, Facts, Judgement, Record, Settings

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
    """Where a kind may keep what it worked out from these members."""
    category: str = ""
    """The category that a person gave it."""
    whole_id: int = 0
    """Its id, where members have been left out."""

    @property
    def id(self) -> int:
        return self.whole_id or self.members[0].id

    def fate(self, outcome: "Outcome") -> Fate:
        return fates.of_paper(self.id, self.members, outcome.grounds)

    def remembered(self, name: str, work_out: Callable[[], Worked]) -> Worked:
        if self.memo is None:
            return work_out()
        if name not in self.memo:
            self.memo[name] = work_out()
        return cast(Worked, self.memo[name])

    def counted(self) -> "Cluster":
        """Return the cluster without the records that no search found, such as known papers, unless all are such."""
        members = [member for member in self.members if member.role in COUNTED_ROLES]
        if len(members) in (0, len(self.members)):
            return self
        return self._replace(members=members, memo=None, whole_id=self.id)


class WrittenFile(NamedTuple):
    """A file that a command wrote. A later one knows it by this, and does not take it for input."""

    file: str
    sha256: str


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
    method: str = ""
    """How it matched, in the words of the version that made it."""
    manifest: list[ManifestLine] = field(default_factory=list)
    rounds: Sequence[Round] = field(default_factory=lambda: [Round()])
    """The closed rounds, and then the present one."""
    searches: Sequence[Search] = ()
    """The searches that are reported even with no files."""
    outputs: list[WrittenFile] = field(default_factory=list)
    aside_rules: Sequence[dict[str, Any]] = ()
    """The `filter` and the `reason` of each standing rule, for the log."""

    @property
    def unread(self) -> list[ManifestLine]:
        """The inputs that the counts leave out."""
        return [line for line in self.manifest if line.status == "refused"]

    @property
    def caveats(self) -> list[str]:
        return list(map(str, self.unread))

    @property
    def is_update(self) -> bool:
        return len(self.rounds) > 1 or any(batch.role == "screened" for batch in self.batches)

    def is_earlier(self, batch: Batch) -> bool:
        """Return whether a file is counted, but not as a part of the present round."""
        return batch.role in COUNTED_ROLES and batch.search.round < self.rounds[-1].number


class Effort(NamedTuple):
    """How much people decided. Confirming an automatic merge decides nothing."""

    one_by_one: int = 0
    in_bulk: int = 0


@dataclass
class Counts:
    account: Account
    awaiting_review: int
    effort: Effort = field(default_factory=Effort)
    spot_check: SpotCheck | None = None


class Outcome(Protocol):
    """A finished run, as exports read it. Each iterator streams, and may be asked for again."""

    @property
    def run(self) -> Run: ...

    @property
    def counts(self) -> Counts: ...

    @property
    def grounds(self) -> Grounds: ...

    @property
    def studies(self) -> Studies: ...

    def cards(self, also: Collection[int]) -> dict[int, Card]:
        """Return the cards of the counted clusters that give a trial's number, or are among `also`."""

    def relations(self, names: Collection[str], holds: Callable[[Judgement], bool] = bool) -> Iterator[Relation]:
        """The clusters that the rules keep apart with one of these relations, by a judgement that passes `holds`."""

    def study_marks(self) -> StudyMarks: ...

    def records(self) -> Iterator[tuple[Record, int]]:
        """Yield every record with its cluster's id, in input order."""

    def clusters(self) -> Iterator[Cluster]:
        """Yield every cluster, single records too, in id order."""

    def decisions(self) -> Iterator[Decision]:
        """Yield the decisions of people that are in force, then those of rules and models."""

    def mixed_clusters(self) -> Iterator[Cluster]:
        """Yield the few clusters of which the kind's `is_mixed` holds, in id order."""

    def load(self, ids: Sequence[int]) -> Iterator[Cluster]:
        """Yield the clusters with these ids, in this order."""

    def actions(self) -> Iterator[dict[str, Any]]:
        """Yield what people did, with its undos, oldest first, as the log shows it."""

    def record(self, record_id: int) -> Record: ...

    def cluster_of(self, record_id: int) -> Cluster: ...
