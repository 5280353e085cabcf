"""The words that every layer shares."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

import orjson

Data = dict[str, Any]
Settings = Mapping[str, Any]
Verdict = Literal["merge", "separate", "review"]
Level = Literal["equal", "close", "missing", "conflict"]
Judge = Literal["rule", "model", "person"]
Progress = Callable[[str, int, int], None]
"""Takes a stage's name, the work done and its total (0 if unknown). It may raise, to cancel the run."""

COPY_RULE = "exact-copy"
AMBIGUOUS_RULE = "fits-several"
ENGINE_RULES = {
    COPY_RULE: "The two records say exactly the same thing.",
    AMBIGUOUS_RULE: "One record says so little that it fits several records that differ from each other.",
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
    return blake2b(orjson.dumps(data, option=orjson.OPT_SORT_KEYS), digest_size=16).digest()


@dataclass(slots=True)
class Record:
    """One input record. Ids count from 1 in input order, and the log calls them `ref`."""

    id: int
    data: Data
    sources: tuple[str, ...] = ("input",)
    file: str = ""
    input_id: str | None = None
    batch: int = 1
    screened: bool = False

    @property
    def source(self) -> str:
        return self.sources[0]


class Evidence(NamedTuple):
    """How one field compares. Missing is not agreement."""

    field: str
    level: Level
    score: float | None = None


class Judgement(NamedTuple):
    """What a rule or a model says of a pair. `confidence` is the chance that a merge or a separation is right;
    on a pair for review, it is the chance that the two are the same."""

    verdict: Verdict
    rule: str
    confidence: float
    reason: str
    evidence: tuple[Evidence, ...] = ()
    relation: str = ""
    """Set on distinct records that belong together, such as "erratum". Pages show them as related."""
    firm: bool = False
    """A merge that no conflict may block, or a separation that no chain of merges may cross."""
    vague: Literal["", "a", "b", "both"] = ""
    """On a merge, the side that says less. It goes to review if that side fits several distinct records."""
    model: str = ""
    """The kind's own model, where one decided rather than a rule."""


class Conflict(NamedTuple):
    """Why two records may never share a cluster, and what becomes of a merge that this blocks."""

    reason: str
    verdict: Literal["review", "separate"] = "review"


class Decision(NamedTuple):
    a: int
    b: int
    judgement: Judgement
    by: Judge = "rule"
    model: str = ""

    @property
    def from_judge(self) -> bool:
        return self.judgement.rule in JUDGE_RULES


class Override(NamedTuple):
    """A person's word that two records are, or are not, the same."""

    a: int
    b: int
    same: bool


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` of a run that nobody watches."""


@dataclass
class Job:
    """One run's settings, and its way back to the user."""

    settings: Settings
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)
    """Sentences for the user and the log, such as that a block was cut short."""
    facts: dict[str, Any] = field(default_factory=dict)
    """JSON values for the log, such as the models that were used."""


class Matching(Protocol[Item]):
    """The part of a kind that the engine needs. `Item` is the kind's own prepared form of a record."""

    def prepare(self, data: Data) -> Item:
        """Normalise one record, from its own content alone."""

    def copy_key(self, item: Item, settings: Settings) -> Hashable | None:
        """Equal keys make exact copies, which merge unasked. None for a record too empty to be called a copy."""

    def match(self, items: Sequence[Item], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        """Propose candidate pairs and judge them: each merge, review and near miss once, as indexes into `items`.

        `items` holds one of each set of exact copies, in an order that depends on content alone.
        """

    def conflict(self, a: Item, b: Item, settings: Settings) -> Conflict | None:
        """Veto a join between clusters that hold these two. It must be symmetric, cheap and free of any
        statistics of the project, because an override re-clusters a few records on their own."""
