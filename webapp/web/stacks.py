"""Stacks records one above the other, a line each, with what contradicts their being one marked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from webapp.engine.types import Decision, Level, Record
from webapp.kinds.base import Field, Kind, Summary
from webapp.store import derived, listing, review_queue
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.joins import Joins, Obstacle
from webapp.store.outcome import StoredOutcome
from webapp.web.marking import Shown, level_of, mark_among

MOST_LINES = 9
"""As many as there are number keys."""
_MOST_READ = 300

HeldBack = Mapping[tuple[int, int], Obstacle]


class Line(NamedTuple):
    record: Record
    cells: dict[str, Shown]


class Stack(NamedTuple):
    lines: list[Line]
    contradictions: list[tuple[Field, Level]]
    """The gravest first."""


class Merge(NamedTuple):
    row: Row
    summary: Summary
    rules: list[str]
    stack: Stack
    seen: str
    """Lets a form prove which members its page showed."""
    rivals: Sequence[Record]
    """The sides of a conflict that only a person can settle."""


class Pair(NamedTuple):
    decision: Decision
    stack: Stack
    together: bool
    others: int
    """How many more records are in the two records' clusters."""
    obstacle: Obstacle | None
    held_back: Obstacle | None
    """What stands in its way if it is merged unseen, along with other pairs."""


def line_fields(kind: Kind) -> list[Field]:
    return [field for field in kind.view.fields if field.name in kind.view.line]


def stack(kind: Kind, records: Sequence[Record]) -> Stack:
    lines = [Line(record, {}) for record in records]
    for field in line_fields(kind):
        texts = [kind.view.text(record.data, field.name) for record in records]
        shown = mark_among(kind, field.name, texts)
        for line, text in zip(lines, texts, strict=True):
            line.cells[field.name] = shown[text]
    clashes, weights = kind.view.contradictions([record.data for record in records]), kind.view.weights
    fields = sorted(
        (f for f in kind.view.fields if f.name in clashes), key=lambda f: -weights[f.name] * clashes[f.name]
    )
    return Stack(lines, [(field, level_of(clashes[field.name])) for field in fields])


def seen(members: Sequence[int]) -> str:
    return review_queue.digest((members[0], member) for member in members)


def alike_together(kind: Kind, records: Sequence[Record]) -> list[Record]:
    """The first record, and then the others by how much they contradict it, so that two papers show as two blocks."""
    first, *others = records
    return (
        [first, *sorted(others, key=lambda record: kind.view.doubt([first.data, record.data]))]
        if others[1:]
        else [*records]
    )


def merge(outcome: StoredOutcome, row: Row) -> Merge:
    """Of a large cluster, it shows the kept record and those that contradict it most."""
    ids = outcome.member_ids(row.id)
    records = outcome.stored.some([row.kept, *ids[:_MOST_READ]])
    kept, *others = alike_together(outcome.kind, [records.pop(row.kept), *map(records.__getitem__, sorted(records))])
    shown = stack(outcome.kind, [kept, *others[1 - MOST_LINES :]])
    rivals = outcome.kind.merger.rivals(outcome.cluster_of(row.id), outcome.settings) if len(ids) <= _MOST_READ else ()
    return Merge(row, listing.summary(outcome, row, kept), derived.untag(row.rules), shown, seen(ids), rivals)


def pairs(outcome: StoredOutcome, decisions: Sequence[Decision], held_back: HeldBack | None = None) -> list[Pair]:
    """`held_back` has what stands in the way of these pairs if they are merged together with others."""
    named = actions.named_by(decisions)
    records, cluster = outcome.stored.some(named), outcome.clusters_of(named)
    sizes = listing.sizes(outcome, cluster.values())
    joins, found = Joins(outcome, decisions), []
    for one in decisions:
        if one.a in cluster and one.b in cluster:
            clusters = {cluster[one.a], cluster[one.b]}
            shown = stack(outcome.kind, [records[one.a], records[one.b]])
            obstacles = joins.obstacle(one.a, one.b), (held_back or {}).get((one.a, one.b))
            found.append(Pair(one, shown, len(clusters) == 1, sum(sizes[its] for its in clusters) - 2, *obstacles))
    return found


def stored_pairs(outcome: StoredOutcome, rows: Sequence[Row], held_back: HeldBack | None = None) -> list[Pair]:
    return pairs(outcome, list(map(derived.decision_of, rows)), held_back)
