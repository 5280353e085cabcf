"""The tables. A change here needs a new migration, and a test checks that the two agree.

Batches, records and actions are numbered within their project, so a project keeps its numbers on another machine.
"""

import zlib
from enum import StrEnum
from typing import Any

import orjson
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.types import TypeDecorator, TypeEngine

metadata = MetaData()
_PACKED_FROM_BYTES = 4000


class BatchState(StrEnum):
    RECEIVING = "receiving"
    """Its bytes are still being stored."""
    WAITING = "waiting"
    """It is stored, and the next run will read it."""
    READY = "ready"
    UNMAPPED = "unmapped"
    """It is a table whose columns a person has yet to name."""
    REFUSED = "refused"
    REMOVED = "removed"


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    REPLACED = "replaced"
    """It gave way to a newer run."""


class PackedJSON(TypeDecorator[Any]):
    """JSON that is compressed if it is long, as a record with its references is. SQL cannot look into it."""

    impl = JSON
    cache_ok = True

    @staticmethod
    def pack(value: Any) -> str | bytes:
        text = orjson.dumps(value)
        return text.decode() if len(text) < _PACKED_FROM_BYTES else zlib.compress(text, 1)

    def bind_processor(self, dialect: object) -> Any:
        return self.pack

    @staticmethod
    def unpack(stored: str | bytes | None) -> Any:
        if not stored:
            return stored
        return orjson.loads(zlib.decompress(stored) if isinstance(stored, bytes) else stored)

    def result_processor(self, dialect: object, coltype: object) -> Any:
        return self.unpack


def _key(name: str, *references: ForeignKey) -> Column[int]:
    return Column(name, Integer, *references, primary_key=True, autoincrement=False)


def _in_project() -> Column[int]:
    return _key("project_id", ForeignKey("project.id"))


def _in_run() -> Column[int]:
    return _key("run_id", ForeignKey("run.id"))


def _required(name: str, type_: type[TypeEngine[Any]], default: Any = None) -> Column[Any]:
    return Column(name, type_, nullable=False, default=default)


def _belongs_to(parent: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["project_id", f"{parent}_id"], [f"{parent}.project_id", f"{parent}.id"])


# Ids are never reused, so a stale page cannot act on another project.
project = Table(
    "project",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, unique=True),  # Null while it is being imported, and once it is deleted.
    _required("kind", Text),
    _required("settings", JSON, dict),
    Column("current_run", Integer),
    _required("created", Text),
    sqlite_autoincrement=True,
)

# The present round is the first that has no `numbers`. Any after it are left from a close that was undone.
search_round = Table(
    "search_round",
    metadata,
    _in_project(),
    _key("id"),
    _required("date", Text, ""),
    Column("previous_studies", Integer),
    Column("previous_reports", Integer),
    Column("numbers", JSON(none_as_null=True)),  # See `audit.rounds.Numbers`.
)

# A `Search`. Rows are never deleted, so that an edit can be undone. One with no files shows only if it is `listed`.
search = Table(
    "search",
    metadata,
    _in_project(),
    _key("id"),
    _required("round", Integer),
    _required("role", Text),
    _required("name", Text),
    _required("database", Text),
    _required("platform", Text),
    _required("method", Text),
    _required("date", Text),
    _required("strategy", Text),
    Column("expected", Integer),
    _required("by_source", Boolean),
    _required("listed", Boolean, False),
    Index("search_by_name", "project_id", "name"),
)

batch = Table(
    "batch",
    metadata,
    _in_project(),
    _key("id"),
    _required("file", Text),
    _required("sha256", Text),
    _required("state", Text),  # A `BatchState`.
    _required("created", Text),
    _required("who", Text),
    _required("mapping", JSON, dict),
    _required("format", Text, ""),
    _required("records", Integer, 0),
    _required("problems", JSON, list),
    _required("error", Text, ""),
    _required("withdrawn", Boolean, False),
    Column("search_id", Integer),  # Null until it has been read.
    Column("former_search", Integer),  # Its search before it was given another role.
    _required("origin", JSON, list),  # See `Search.origin`.
    _required("options", JSON, dict),  # What the user said of the file: arguments of `InputFile`.
    _required("check", JSON, dict),  # An `ImportCheck`.
    _required("readers", Integer, 0),  # The `intake.READERS` that read it.
    _required("reading", Integer, 0),  # Which of its readings is in use.
    _required("request", JSON, dict),  # Who has asked for it to be read again, and how.
    Index("batch_by_content", "project_id", "sha256"),
    Index("batch_by_file", "project_id", "file"),
    Index("batch_by_origin", "project_id", "origin"),
    Index("batch_by_search", "project_id", "search_id"),
)

# The lines of the manifest for the files that were offered and did not become batches.
passed_over = Table(
    "passed_over",
    metadata,
    _in_project(),
    Column("file", Text, primary_key=True),
    Column("status", Text, primary_key=True),
    _required("reason", Text),
    _required("sha256", Text),
)

# A paper that a closed round handed over: see `audit.fates.Handed`.
handed = Table(
    "handed",
    metadata,
    _in_project(),
    _key("round"),
    _key("id"),  # The first of its records.
    _required("records", JSON),
    _required("identity", Text),
    _required("set_aside", Boolean),  # Whether it was set aside, rather than handed over for screening.
)

# The downloads of a closed round, as they were at its close, in compressed pieces.
handover = Table(
    "handover",
    metadata,
    _in_project(),
    _key("round"),
    Column("file", Text, primary_key=True),
    _key("id"),
    _required("content", LargeBinary),
)

# A batch's original bytes, in compressed pieces: see `originals`.
chunk = Table(
    "chunk",
    metadata,
    _in_project(),
    _key("batch_id"),
    _key("id"),
    _required("content", LargeBinary),
    _belongs_to("batch"),
)

record = Table(
    "record",
    metadata,
    _in_project(),
    _key("id"),
    _required("batch_id", Integer),
    Column("input_id", Text),
    _required("sources", JSON),  # Empty unless the record names its own.
    _required("place", Text),
    _required("data", PackedJSON),
    _required("raw", Text),  # Its original text, unless `span` says where the batch's bytes have it.
    Column("span", JSON),
    _required("dropped", Boolean, False),  # The batch's present reading does not have it.
    _belongs_to("batch"),
    Index("record_by_batch", "project_id", "batch_id", "id"),
)

# The records as a batch's other readings gave them, so that reading again can be undone and redone.
shelved = Table(
    "shelved",
    metadata,
    _in_project(),
    _key("batch_id"),
    _key("reading"),
    _key("id"),
    Column("input_id", Text),
    _required("sources", JSON),
    _required("place", Text),
    _required("data", PackedJSON),
    _required("raw", Text),
    Column("span", JSON),
    _belongs_to("batch"),
)

action = Table(
    "action",
    metadata,
    _in_project(),
    _key("id"),
    _required("type", Text),  # An `ActionType`.
    _required("who", Text),
    _required("at", Text),
    _required("summary", Text),
    _required("note", Text, ""),
    _required("detail", JSON, dict),
    Column("target", Integer),  # The action that an undo or a redo applies to.
    _required("standing", Boolean, True),  # Derived from the undos and redos that follow it.
    _required("place", Text, ""),  # The page whose key for "undo" takes it back.
)

override = Table(
    "override",
    metadata,
    _in_project(),
    _key("action_id"),
    _key("id"),
    _required("type", Text),  # An `OverrideType`.
    _required("a", Integer),
    Column("b", Integer),
    Column("field", Text),
    Column("value", Text),
    _belongs_to("action"),
    Index("override_by_a", "project_id", "a"),
    Index("override_by_b", "project_id", "b"),
)

# A model's or an agent's answer on two records, which it names by their content.
answer = Table(
    "answer",
    metadata,
    _in_project(),
    _key("id"),
    _required("action_id", Integer),
    _required("a", LargeBinary),
    _required("b", LargeBinary),
    _required("same", Boolean),
    _required("confidence", Float),
    _required("rationale", Text),
    _required("model", Text),
    _required("second", Boolean),
    _belongs_to("action"),
)

# The records whose papers went to Zotero, so that none goes twice.
delivery = Table(
    "delivery",
    metadata,
    _in_project(),
    _key("id"),  # The record.
    _required("state", Text),
    _required("at", Text),
    _required("detail", JSON, dict),
)

run = Table(
    "run",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project_id", Integer, ForeignKey("project.id"), nullable=False),
    _required("state", Text),  # A `RunState`.
    _required("cause", Text),
    _required("judge", JSON, dict),  # Who agreed to send which pairs, with which options.
    _required("look_up", JSON, dict),  # Who agreed to a look-up, and to which.
    _required("attempts", Integer, 0),
    _required("stage", Text, ""),
    _required("done", Integer, 0),
    _required("total", Integer, 0),
    _required("error", Text, ""),
    _required("about", JSON, dict),  # An `outcome.About`.
    _required("changes", JSON, dict),
    _required("clusters", Integer, 0),  # Those that are counted.
    Index("run_by_project", "project_id"),
    Index("run_by_state", "state"),
    sqlite_autoincrement=True,
)

decision = Table(
    "decision",
    metadata,
    _in_run(),
    _key("id"),  # The order in which clustering applies them.
    _required("a", Integer),
    _required("b", Integer),
    _required("verdict", Text),
    _required("by", Text),
    _required("model", Text),
    _required("rule", Text),
    _required("confidence", Float),
    _required("reason", Text),
    _required("evidence", JSON),
    _required("relation", Text),
    _required("firm", Boolean),
    _required("state", Text),  # Derived, like `blocked_by`: see `engine.types.State`.
    _required("blocked_by", Text),
    _required("skipped", Integer, 0),  # A skipped pair goes to the back of the queue.
    Index("decision_by_a", "run_id", "a"),
    Index("decision_by_b", "run_id", "b"),
    Index("decision_by_state", "run_id", "state", "skipped", "id"),
)

membership = Table(
    "membership",
    metadata,
    _in_run(),
    _key("id"),  # The record.
    _required("cluster", Integer),
    _required("source", Text),
    Index("membership_by_cluster", "run_id", "cluster"),
    sqlite_with_rowid=False,
)

# What the files beside a run's records say of one: see `Record.loan`.
loan = Table(
    "loan",
    metadata,
    _in_run(),
    _key("id"),  # The record.
    _required("data", PackedJSON),
)


SORTED_BY_TEXT = ("title", "author", "journal")
_FILTERED_BY = ("counted", "profile", "size", "rules", "weakest", "year", "warning", "edited")


def _sorted_by(column: str) -> Index:
    """Make an index that also holds all that the filters test, so that any filter costs one pass over one index."""
    tested = [name for name in _FILTERED_BY if name != column]
    return Index(f"cluster_by_{column}", "run_id", column, "id", *tested)


# What the list of clusters filters and sorts by.
cluster = Table(
    "cluster",
    metadata,
    _in_run(),
    _key("id"),
    _required("size", Integer),
    _required("kept", Integer),
    _required("kept_source", Text),
    _required("profile", Integer),  # A digest of its card's `Profile`, by which the facets count.
    _required("card", JSON),
    _required("has_trials", Boolean),
    *(_required(f"{name}_key", Text) for name in SORTED_BY_TEXT),
    _required("rules", Text),
    _required("weakest", Float),
    Column("year", Integer),
    _required("warning", Text),
    _required("edited", Boolean),
    _required("counted", Boolean),  # False if no search found it, as with a known paper.
    _required("mixed", Boolean),  # See `kinds.base`, `is_mixed`.
    _required("doubt", Float),
    _required("checked", Boolean),
    Column("digest", Integer),  # Of the merged record, so that the next run can tell whether it changed.
    Column("summary", JSON),  # Of the merged record, for lists. Null where it is the kept record's own.
    Index("cluster_by_doubt", "run_id", "checked", "doubt", "id"),
    Index("cluster_by_mixed", "run_id", "mixed"),
    Index("cluster_by_trials", "run_id", "has_trials"),
    *(
        Index(f"cluster_by_{name}", "run_id", f"{name}_key", "id", "counted", "profile", "size", "weakest")
        for name in SORTED_BY_TEXT
    ),
    _sorted_by("profile"),
    _sorted_by("weakest"),
    _sorted_by("size"),
    _sorted_by("year"),
    sqlite_with_rowid=False,
)

# A cluster that differs from the run before.
change = Table(
    "change",
    metadata,
    _in_run(),
    _key("id"),
    _required("type", Text),
    _required("record", Integer),
    _required("others", JSON),
)

# Parents come before their children.
OF_PROJECT = (
    search_round,
    search,
    batch,
    passed_over,
    handed,
    handover,
    chunk,
    record,
    shelved,
    action,
    override,
    answer,
    delivery,
)
OF_BYTES = (chunk, handover)
"""Their rows are large, so few are copied or deleted at a time."""
OF_RUN = (decision, membership, loan, cluster, change)
