"""Stacks records one above the other, a line each, and marks where they contradict each other."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from webapp.engine.types import Decision, Level, Record
from webapp.kinds.base import Field, Kind, Summary
from webapp.store import derived, listing, review_queue
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.joins import Joins, Obstacle
from webapp.store.outcome import StoredOutcome
from webapp.web.marking import MarkedText, level_of, mark_among

_MOST_LINES = 9
"""A merge on the audit sheet shows as many records as there are number keys."""
_MOST_READ = 300

HeldBack = Mapping[tuple[int, int], Obstacle]


class RecordLine(NamedTuple):
    record: Record
    cells: dict[str, MarkedText]


class Stack(NamedTuple):
    lines: list[RecordLine]
    contradictions: list[tuple[Field, Level]]
    """The fields in which the records disagree, the gravest first."""


class StackedMerge(NamedTuple):
    row: Row
    summary: Summary
    rules: list[str]
    stack: Stack
    seen: str
    """The digest of its members, from `seen`."""
    rivals: Sequence[Record]
    """The sides of a conflict that only a person can settle."""


class StackedPair(NamedTuple):
    decision: Decision
    stack: Stack
    together: bool
    others: int
    """How many more records are in the two records' clusters."""
    obstacle: Obstacle | None
    held_back: Obstacle | None
    """Why a bulk answer or a learned offer would leave this pair out."""


def line_fields(kind: Kind) -> list[Field]:
    return [field for field in kind.view.fields if field.name in kind.view.line]


def stack(kind: Kind, records: Sequence[Record]) -> Stack:
    lines = [RecordLine(record, {}) for record in records]
    for field in line_fields(kind):
        texts = [kind.view.text(record.data, field.name) for record in records]
        shown = mark_among(kind, field.name, texts)
        for line, text in zip(lines, texts, strict=True):
            line.cells[field.name] = shown[text]
    clashes = kind.view.contradictions([record.data for record in records])
    disputed = [field for field in kind.view.fields if field.name in clashes]
    disputed.sort(key=lambda field: -kind.view.weights[field.name] * clashes[field.name])
    return Stack(lines, [(field, level_of(clashes[field.name])) for field in disputed])


def seen(records: Sequence[int]) -> str:
    """A digest of the records that a page shows. Its form sends it back, and is refused if they have changed."""
    return review_queue.digest((records[0], record) for record in records)


def alike_together(kind: Kind, records: Sequence[Record]) -> list[Record]:
    """The first record, and then the others by how much they contradict it, so that two papers show as two blocks."""
    first, *others = records
    if len(others) > 1:
        others.sort(key=lambda record: kind.view.doubt([first.data, record.data]))
    return [first, *others]


def merge(outcome: StoredOutcome, row: Row) -> StackedMerge:
    """Stack a cluster's records. Of a large one, these are the kept record and those that contradict it most."""
    kind = outcome.kind
    members = outcome.member_ids(row.id)
    records = outcome.stored.some([row.kept, *members[:_MOST_READ]])
    kept = records.pop(row.kept)
    _, *others = alike_together(kind, [kept, *(records[member] for member in sorted(records))])
    most_contrary = others[-(_MOST_LINES - 1) :]
    is_read_whole = len(members) <= _MOST_READ
    return StackedMerge(
        row=row,
        summary=listing.summary(outcome, row, kept),
        rules=derived.untag(row.rules),
        stack=stack(kind, [kept, *most_contrary]),
        seen=seen(members),
        rivals=kind.merger.rivals(outcome.cluster_of(row.id), outcome.settings) if is_read_whole else (),
    )


def pairs(
    outcome: StoredOutcome, decisions: Sequence[Decision], held_back: HeldBack | None = None
) -> list[StackedPair]:
    """Stack the two records of each decision, unless one of them is no longer in the run."""
    named = actions.named_by(decisions)
    records = outcome.stored.some(named)
    cluster_of = outcome.clusters_of(named)
    sizes = listing.sizes(outcome, cluster_of.values())
    joins = Joins(outcome, decisions)
    stacked = []
    for decision in decisions:
        a, b = decision.a, decision.b
        if a not in cluster_of or b not in cluster_of:
            continue
        clusters = {cluster_of[a], cluster_of[b]}
        stacked.append(
            StackedPair(
                decision=decision,
                stack=stack(outcome.kind, [records[a], records[b]]),
                together=len(clusters) == 1,
                others=sum(sizes[cluster] for cluster in clusters) - 2,
                obstacle=joins.obstacle(a, b),
                held_back=held_back.get((a, b)) if held_back else None,
            )
        )
    return stacked


def stored_pairs(outcome: StoredOutcome, rows: Sequence[Row], held_back: HeldBack | None = None) -> list[StackedPair]:
    return pairs(outcome, list(map(derived.decision_of, rows)), held_back)
