"""What the JSON API takes and gives. These models check its requests, and make its OpenAPI description.

A model's name is the public name of its schema, which is why some repeat the name of the class that they describe.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, create_model

from webapp import kinds
from webapp.common import limits
from webapp.store import filtering
from webapp.store.projects import NAME_LENGTH

Json = dict[str, Any]
Ref = Annotated[int, Field(ge=0, lt=10**15, description="A record's ref.")]
Name = Annotated[str, Field(min_length=1, max_length=NAME_LENGTH)]
Columns = Annotated[dict[str, str], Field(description='A field for each column or key, or "" to ignore it.')]
Settings = Annotated[Json, Field(description="By the names in the project's `settings`.")]


class Body(BaseModel):
    """An unknown key or a value of another type is refused, since a script would not notice that it had no effect."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Signed(Body):
    who: Name | None = Field(None, description="The name in the history. By default, the server's login name.")
    note: str = ""


class NewProject(Signed):
    name: Name
    kind: Annotated[str, WithJsonSchema({"type": "string", "enum": list(kinds.NAMES)})] = kinds.NAMES[0]
    settings: Settings = {}


class ProjectChange(Signed):
    name: Name | None = None
    settings: Settings = {}


class Upload(Body):
    files: Annotated[list[Any], WithJsonSchema({"type": "array", "items": {"type": "string", "format": "binary"}})]
    columns: str = Field("{}", description='A JSON object with a field for each column, such as {"Name": "title"}.')


class Records(Body):
    records: list[Json] = Field(min_length=1, description="In the kind's JSON form.")
    name: Name = Field("records.json", description="The file that they are stored as.")
    columns: Columns = {}


class FileChange(Signed):
    columns: Columns | None = None
    withdrawn: bool | None = None


class PairDecision(Body):
    a: Ref
    b: Ref
    verdict: Literal["same", "different"]
    note: str = ""


class OneDecision(PairDecision, Signed):
    pass


class ManyDecisions(Signed):
    decisions: list[PairDecision] = Field(min_length=1, max_length=limits.API_ITEMS)


class PairVerdict(Body):
    a: Ref
    b: Ref
    decision: bool | Annotated[str, Field(examples=["yes", "no"])]
    confidence: Literal["high", "medium", "low"] | Annotated[float, Field(ge=0, le=1)] = "medium"
    rationale: str = ""


class Verdicts(Body):
    verdicts: list[PairVerdict] = Field(min_length=1, max_length=limits.API_ITEMS)
    model: Name = Field("agent", description="The judge's name in the log.")
    who: Name | None = None


class Paged(Query):
    page: int = Field(1, ge=1, lt=10**12)
    per_page: int = Field(20, ge=1, le=limits.API_ITEMS)

    @property
    def skipped(self) -> int:
        return (self.page - 1) * self.per_page

    def next_page(self, total: int) -> int | None:
        return self.page + 1 if self.page * self.per_page < total else None


_FILTERS: dict[str, Any] = {name: (str, Field("", description="A filter of the list.")) for name in filtering.NAMES}
ClusterQuery = create_model(
    "ClusterQuery", __base__=Paged, per_page=(int, Field(40, ge=1, le=limits.API_ITEMS)), **_FILTERS
)


class Reply(BaseModel):
    """A later release may add keys."""

    model_config = ConfigDict(extra="allow", strict=True)


class Error(Reply):
    error: str


class Run(Reply):
    state: Literal["none", "queued", "running", "done", "failed", "cancelled"]
    stage: str
    done: int
    total: int
    error: str


class File(Reply):
    id: int
    file: str
    source: str
    role: str
    state: Literal["waiting", "ready", "refused", "unmapped"]
    format: str
    records: int
    problems: int
    skipped: int
    columns: dict[str, str]
    error: str
    withdrawn: bool


class StoredFile(File):
    known: bool = Field(description="Whether the project had it already.")


class Refusal(Error):
    file: str


class Stored(Reply):
    files: list[StoredFile]
    refused: list[Refusal]


class Project(Reply):
    id: int
    name: str
    kind: str
    settings: Json
    files: list[File]
    manifest: list[Json]
    run: Run
    stats: Json | None
    notes: list[str]


class ListedProject(Reply):
    id: int
    name: str
    kind: str
    created: str
    records: int
    clusters: int


class Projects(Reply):
    projects: list[ListedProject]


class Deleted(Reply):
    deleted: int


class SkippedRecord(Reply):
    file_id: int
    file: str
    place: str
    message: str


class Skipped(Reply):
    skipped: list[SkippedRecord]
    total: int
    next_page: int | None


class Record(Reply):
    ref: int
    id: str | None
    source: str
    file: str
    data: Json


class Decision(Reply):
    a: int
    b: int
    verdict: Literal["merge", "separate", "review"]
    by: Literal["rule", "model", "person"]
    rule: str
    confidence: float
    reason: str
    evidence: list[Json]


class Cluster(Reply):
    id: int
    kept: int
    merged: Json
    records: list[Record]
    fate: str


class ExplainedCluster(Cluster):
    decisions: list[Decision]


class Clusters(Reply):
    clusters: list[Cluster]
    next_page: int | None


class Obstacle(Reply):
    """Two other records that are kept apart, and that a "same" puts in one cluster."""

    a: int
    b: int
    reason: str


class Pair(Decision):
    records: list[Record]
    also_joins: Obstacle | None


class Queue(Reply):
    pairs: list[Pair]
    total: int
    next_page: int | None


class Action(Reply):
    id: int
    summary: str


class Decided(Action):
    also_joins: Obstacle | None


class ManyDecided(Reply):
    decisions: list[Decided]
