"""The words that every layer shares."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b
from typing import Any, Literal, NamedTuple, Protocol, TypedDict, TypeVar

import orjson

Data = dict[str, Any]
Settings = Mapping[str, Any]
Verdict = Literal["merge", "separate", "review"]
Level = Literal["equal", "close", "missing", "conflict"]
Decider = Literal["rule", "model", "person"]
Role = Literal["hits", "screened", "known", "reference", "library"]
"""What a file, and so each of its records, is for:

hits       a search found them
screened   they were screened before the project began, or outside it
known      the searches should find them. They are in no count and no export
reference  they lend fields and flags to the records that they fit
library    the user has them already, so the papers that they fit are not sent to Zotero
"""
COUNTED_ROLES: tuple[Role, ...] = ("hits", "screened")
ROLES_BESIDE: tuple[Role, ...] = ("reference", "library")
"""A run keeps their records out of its clusters: see `batch.references`."""
REFERENCE = "reference"
"""The key under which a reference's data says which service gave it, in answer to what, and when."""
MATCHED = "matched"
"""The key under which a loan has the values that take part in matching."""
IN_LIBRARY = "in_library"
"""The key under which a loan says that the user's library holds the record."""
Progress = Callable[[str, int, int], None]
"""A function that takes a stage's name, the work done and its total (0 if unknown). It may raise, to cancel the run."""

State = Literal["joined", "agrees", "asked", "open", "settled", "apart", "overruled"]
"""What became of a decision:

joined     this merge tied two clusters together
agrees     a merge whose records were tied by other decisions
asked      awaits review, and stands for its two clusters in the queue
open       awaits review, behind another pair between the same two clusters
settled    was for review or was refused, but its records are now in one cluster
apart      its records stay apart and nobody is asked
overruled  a separation whose records are in one cluster all the same
"""
UNDECIDED: tuple[State, ...] = ("asked", "open")
"""The states of a pair that awaits review."""

_VERDICT_OF: dict[State, Verdict] = {
    "joined": "merge",
    "agrees": "merge",
    "asked": "review",
    "open": "review",
    "settled": "review",
    "apart": "separate",
    "overruled": "separate",
}

COPY_RULE = "exact-copy"
AMBIGUOUS_RULE = "fits-several"
SAME_STUDY = "same study"
"""The relation of two records that a person called different reports of one study."""
LEARNED = "learned"
ENGINE_RULES = {
    COPY_RULE: "The two records say exactly the same thing.",
    AMBIGUOUS_RULE: "One record says so little that it fits several records that differ from each other.",
    LEARNED: "Answers on similar pairs suggest that these are the same, and a person accepted that for many at once.",
}
JUDGE_RULES = {
    "model-same": "A model judged the two records to be the same.",
    "model-different": "A model judged the two records to be different.",
    "model-second-opinion": "A second model disagreed with the first.",
}
"""The rules of a judge, which answers on what the run left open. A kind's own models decide within the run."""
CONFIDENCE = {"high": 0.95, "medium": 0.75, "low": 0.5}
"""What a judge's words for its confidence stand for."""

Item = TypeVar("Item")


def fingerprint(data: Data) -> bytes:
    """Name a record by its content. Stored model verdicts are keyed by this, so it must never change."""
    return blake2b(orjson.dumps(data, dict, orjson.OPT_SORT_KEYS), digest_size=16).digest()


def without(data: Data, key: str) -> Data:
    """Return the data without one key. The original is left as it is."""
    if key in data:
        data = data.copy()
        del data[key]
    return data


@dataclass(slots=True)
class Record:
    """One input record. Ids count from 1 in input order, and the log calls them `ref`."""

    id: int
    data: Data
    sources: tuple[str, ...] = ("input",)
    file: str = ""
    input_id: str | None = None
    batch: int = 1
    role: Role = "hits"
    loan: Data | None = None
    """What the files beside the run's records say of this one."""
    _fingerprint: bytes = field(default=b"", init=False, repr=False, compare=False)

    @property
    def source(self) -> str:
        return self.sources[0]

    @property
    def matched(self) -> Data:
        """Its data as matching sees it."""
        if self.loan and self.loan.get(MATCHED):
            lent: Data = self.loan[MATCHED]
            return self.data | lent
        return self.data

    def fingerprint(self) -> bytes:
        self._fingerprint = self._fingerprint or fingerprint(self.data)
        return self._fingerprint


class Evidence(NamedTuple):
    """How one field compares. Missing is not agreement."""

    field: str
    level: Level
    score: float | None = None
    weight: float | None = None
    """What it added to the log-odds that the two are the same, or took away, where a fitted score decided."""


class Judgement(NamedTuple):
    """What a rule, a model or a person says of a pair.

    `confidence` is the chance that a merge or a separation is right;
    on a pair for review, it is the chance that the two are the same."""

    verdict: Verdict
    rule: str
    confidence: float
    reason: str
    evidence: tuple[Evidence, ...] = ()
    relation: str = ""
    """How two distinct records belong together, such as "erratum". Pages show them as related."""
    firm: bool = False
    """A merge that no conflict may block, or a separation that no chain of merges may cross."""
    sparse: Literal["", "a", "b", "both"] = ""
    """On a merge, the side that says less. It goes to review if that side fits several distinct records."""
    model: str = ""
    """The judge or the kind's own model, where one decided rather than a rule."""

    @property
    def log_odds(self) -> float:
        """What the weights of its evidence add up to, or 0 if it has none."""
        return sum(one.weight or 0 for one in self.evidence)


class Conflict(NamedTuple):
    """Why two records may never share a cluster, and what becomes of a merge that this blocks."""

    reason: str
    verdict: Literal["review", "separate"] = "review"
    binds_models: bool = True
    """False if it stops only rules and local models, since a judge that has read both records may know better."""


class Decision(NamedTuple):
    """A judgement on two records, who made it, and what clustering then made of it."""

    a: int
    b: int
    judgement: Judgement
    by: Decider = "rule"
    state: State = "open"
    blocked_by: str = ""

    @classmethod
    def of_person(cls, a: int, b: int, same: bool, reason: str, relation: str = "") -> "Decision":
        """Make the decision for a person's answer that is in force."""
        if same:
            return cls(a, b, Judgement("merge", "person-same", 1.0, reason, relation=relation), "person", "joined")
        return cls(a, b, Judgement("separate", "person-different", 1.0, reason, relation=relation), "person", "apart")

    @property
    def verdict(self) -> Verdict:
        """The verdict as it stands after clustering, which may have refused a merge."""
        return _VERDICT_OF[self.state]

    @property
    def from_judge(self) -> bool:
        if self.judgement.rule == AMBIGUOUS_RULE:
            return any(one.field == "model" for one in self.judgement.evidence)
        return self.judgement.rule in JUDGE_RULES


class OverrideType(StrEnum):
    """What an override says of its records `a` and `b`. The values are stored, and the log shows them."""

    SAME = "same"
    DIFFERENT = "different"
    KEEP = "keep"
    """`a` is the record that its cluster keeps."""
    FIELD = "field"
    """The merged record takes a field from `a`."""
    TYPED = "typed"
    """`a` holds a value that a person typed for its merged record."""
    HANDED_ON = "handed-on"
    """`a` no longer holds a typed value, which has passed to another record."""
    CHECKED = "checked"
    """A person has looked at the cluster of `a`, and found it right."""
    ASIDE = "aside"
    BACK = "back"
    """The paper of `a` is not set aside, whatever the standing rules say."""
    NO_STUDY = "no-study"
    STUDY_NAME = "study-name"


PAIR_OVERRIDES = (OverrideType.SAME, OverrideType.DIFFERENT)
"""The overrides that say whether two records are one."""


class Override(NamedTuple):
    """What a person decided. `b` is the other record of a pair, and `field` the field that is taken from `a`.

    A choice of record or field that has a `b` holds only while that record is in the same cluster."""

    type: OverrideType
    a: int
    b: int = 0
    field: str = ""
    value: str = ""
    """What was typed for the field, or how two different records are related."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing. This is the `Progress` of a run that nobody watches."""


class Facts(TypedDict, total=False):
    """What a run noted on its way. Each is a key of the log."""

    pairs_compared: int
    models: dict[str, Any]
    """The kind's own models, by the setting that names each."""
    judging: dict[str, Any]
    """A provider's requests, tokens, retries, latency and dead letters."""
    ingested: dict[str, Any]
    """The pairs, verdicts and warnings of `--ingest-verdicts`."""
    judged: dict[str, int]
    """How many pairs each judge answered."""


@dataclass
class Job:
    """One run's settings, and its way back to the user."""

    settings: Settings
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)
    """Sentences for the user and the log, such as that a block was cut short."""
    facts: Facts = field(default_factory=Facts)


class Matching(Protocol[Item]):
    """The part of a kind that the engine needs. `Item` is the kind's own prepared form of a record."""

    def prepare(self, data: Data) -> Item:
        """Normalise one record, from its own content alone."""

    def prepare_all(self, records: Sequence[Data]) -> Iterable[Item]:
        return map(self.prepare, records)

    def copy_key(self, item: Item, settings: Settings) -> Hashable | None:
        """Return a key that exact copies share, or None for a record too empty to be called a copy."""

    def match(self, items: Sequence[Item], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        """Propose candidate pairs and judge them: each merge, review and near miss once, as indexes into `items`.

        `items` holds one of each set of exact copies, in an order that depends on content alone.
        """

    def conflict(self, a: Item, b: Item, settings: Settings) -> Conflict | None:
        """Veto a join between clusters that hold these two. It must be symmetric, cheap and free of any
        statistics of the project, because an override re-clusters a few records on their own."""
