"""The queue of pairs that await a person, and answers to many pairs at once."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from webapp.audit.action_types import PAIR_ACTIONS, ActionType
from webapp.common.errors import InputError
from webapp.common.phrases import counted, percent
from webapp.engine.types import PAIR_OVERRIDES, UNDECIDED, Override, OverrideType
from webapp.judges import pairs
from webapp.store import derived, joins
from webapp.store.database import Row
from webapp.store.history import actions, overrides, samples
from webapp.store.history.actions import Actor
from webapp.store.joins import Obstacle
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import action, decision, membership, override

PAGE = 20
_PAIRS_NAMED = 5
_ON_ONE_PAIR = (*PAIR_ACTIONS, ActionType.SPLIT, ActionType.SKIP, ActionType.AGREE)


class Stale(InputError):
    """The page was drawn before something else changed the pairs."""


def _asked(outcome: StoredOutcome) -> tuple[ColumnElement[bool], ...]:
    return outcome.owns(decision), decision.c.state == "asked"


def waiting(outcome: StoredOutcome, skip: int = 0, most: int | None = None) -> list[Row]:
    """Return pairs of the queue in its order: the likeliest duplicates first, and skipped pairs last."""
    query = select(decision).where(*_asked(outcome)).order_by(decision.c.skipped, decision.c.id)
    return list(outcome.connection.execute(query.offset(skip).limit(most)))


def for_a_judge(outcome: StoredOutcome) -> list[tuple[int, int]]:
    # A judge has answered even where a veto then refused its merge.
    query = select(decision).where(outcome.owns(decision), decision.c.state.in_(UNDECIDED) | (decision.c.by == "model"))
    rows = outcome.connection.execute(query.order_by(decision.c.skipped, decision.c.id)).all()
    return pairs.choose(list(map(derived.decision_of, rows)), outcome.clusters_of(actions.named_by(rows)).__getitem__)


def skipped(outcome: StoredOutcome) -> int:
    return outcome.count(decision, decision.c.state == "asked", decision.c.skipped > 0)


def answered(outcome: StoredOutcome) -> int:
    """Count the pairs that people have answered, one by one or in bulk, other than in a spot check."""
    theirs = outcome.project.owns(action), action.c.standing, action.c.place != samples.PLACE
    singly = select(func.count()).where(*theirs, action.c.type.in_(PAIR_ACTIONS))
    bulk_actions = select(action.c.id).where(*theirs, action.c.type == ActionType.BULK)
    in_bulk = select(func.count()).where(outcome.project.owns(override), override.c.action_id.in_(bulk_actions))
    return sum(outcome.connection.execute(query).scalar_one() for query in (singly, in_bulk))


def is_open(outcome: StoredOutcome, a: int, b: int) -> bool:
    return any({row.a, row.b} == {a, b} and row.state in UNDECIDED for row in outcome.decisions_on([a]))


def _order(outcome: StoredOutcome, a: int, b: int, place: int) -> None:
    """Give a pair its place in the queue. 0 is the usual one, a skip's id is behind that, and less is before it."""
    for one, other in ((a, b), (b, a)):
        pair = outcome.owns(decision), decision.c.a == one, decision.c.b == other
        outcome.connection.execute(decision.update().where(*pair).values(skipped=place))


def skip(outcome: StoredOutcome, actor: Actor, a: int, b: int) -> int:
    """Put a pair last. A skip is an action, so that it can be undone, keeps its note and outlasts the run."""
    summary = f"Skipped {overrides.named(outcome, a)} and #{outcome.record(b).id}"
    action_id = actions.append(outcome.project, actor, ActionType.SKIP, summary, {"records": [a, b]})
    _order(outcome, a, b, action_id)
    return action_id


def skip_notes(outcome: StoredOutcome, a: int, b: int) -> list[Row]:
    """Return the skips with a note on these two records' clusters, oldest first."""
    rows = actions.standing_actions(outcome.project, ActionType.SKIP, action.c.note != "")
    cluster = outcome.clusters_of([a, b, *(record for row in rows for record in row.detail["records"])])
    return [row for row in rows if set(map(cluster.get, row.detail["records"])) == {cluster[a], cluster[b]}]


def undone_notes(outcome: StoredOutcome, who: str) -> dict[frozenset[int], str]:
    """Return the note of each pair whose last answer by this person was undone, to offer with their next answer."""
    theirs = outcome.project.owns(action), action.c.who == who, action.c.type.in_(_ON_ONE_PAIR)
    first = select(func.min(action.c.id)).where(*theirs, ~action.c.standing, action.c.note != "").correlate(None)
    query = select(action).where(*theirs, action.c.id >= first.scalar_subquery()).order_by(action.c.id)
    last = {frozenset(row.detail["records"]): row for row in outcome.connection.execute(query)}
    return {pair: row.note for pair, row in last.items() if row.note and not row.standing}


def put_skipped_last(outcome: StoredOutcome) -> None:
    """Order the queue by the skips that stand. They go by clusters, since a new run may ask about other members."""
    skips = actions.standing_actions(outcome.project, ActionType.SKIP)
    columns = select(decision.c.id, decision.c.a, decision.c.b, decision.c.skipped)
    query = columns.where(outcome.owns(decision), decision.c.state.in_(UNDECIDED))
    if not skips:
        query = query.where(decision.c.skipped > 0)
    rows = outcome.connection.execute(query).all()
    skipped_records = {record for skip in skips for record in skip.detail["records"]}
    cluster = outcome.clusters_of(actions.named_by(rows) | skipped_records)
    places = {frozenset(map(cluster.get, skip.detail["records"])): skip.id for skip in skips}
    changes = []
    for row in rows:
        place = places.get(frozenset((cluster[row.a], cluster[row.b])), 0)
        # A pair that was brought forward stays there, unless it is skipped.
        if place != max(row.skipped, 0):
            changes.append({"key": row.id, "skipped": place})
    outcome.update_rows(decision, changes)


def bring_forward(outcome: StoredOutcome, action_id: int) -> None:
    """Put the pair of an undone answer or skip back at the head of the queue."""
    row = actions.get(outcome.project, action_id)
    if row.type in (*PAIR_ACTIONS, ActionType.SKIP):
        first = outcome.connection.scalar(select(func.min(decision.c.skipped)).where(*_asked(outcome))) or 0
        a, b = row.detail["records"]
        _order(outcome, a, b, min(first, 0) - 1)


def digest(shown: Iterable[tuple[int, int]]) -> str:
    """Hash some pairs, so that a form can prove which ones its page showed."""
    return hashlib.sha256(repr(sorted(shown)).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class BulkFilter:
    """The pairs that an answer in bulk is for."""

    merges: bool = False
    """Whether they are automatic merges, rather than pairs that await review."""
    rule: str = ""
    source: str = ""
    lowest: float = 0.0
    highest: float = 1.0


class BulkPreview(NamedTuple):
    rows: list[Row]
    held_back: dict[tuple[int, int], Obstacle]
    """The pairs that cannot be merged unseen, since they could tie together records which are known to differ."""

    @property
    def acceptable(self) -> list[Row]:
        return [row for row in self.rows if (row.a, row.b) not in self.held_back]

    @property
    def pairs(self) -> set[tuple[int, int]]:
        return {(row.a, row.b) for row in self.rows}

    @property
    def digest(self) -> str:
        # A pair that is held back counts twice, so that the digest changes when that does.
        return digest([*self.pairs, *self.held_back])


def matching(outcome: StoredOutcome, wanted: BulkFilter) -> list[Row]:
    """Return the decisions that pass the filter, without the pairs on which a person has decided."""
    query = select(decision).where(
        outcome.owns(decision),
        decision.c.state.in_(("joined", "agrees") if wanted.merges else ("asked",)),
        decision.c.confidence.between(wanted.lowest, wanted.highest),
    )
    if wanted.rule:
        query = query.where(decision.c.rule == wanted.rule)
    if wanted.source:
        from_source = select(membership.c.id).where(outcome.owns(membership), membership.c.source == wanted.source)
        query = query.where(decision.c.a.in_(from_source) | decision.c.b.in_(from_source))
    standing = actions.standing(outcome.project)
    decided = {frozenset((row.a, row.b)) for row in standing if row.type in PAIR_OVERRIDES}
    rows = outcome.connection.execute(query.order_by(decision.c.id))
    return [row for row in rows if frozenset((row.a, row.b)) not in decided]


def preview(outcome: StoredOutcome, wanted: BulkFilter) -> BulkPreview:
    rows = matching(outcome, wanted)
    if wanted.merges:
        return BulkPreview(rows, {})
    return BulkPreview(rows, joins.sift(outcome, list(map(derived.decision_of, rows))).held_back)


def answer_all(outcome: StoredOutcome, actor: Actor, wanted: BulkFilter, same: bool, shown: str) -> int:
    """Give one answer on all the pairs of a preview, if its digest is still the one that was `shown`."""
    found = preview(outcome, wanted)
    if found.digest != shown:
        raise Stale("The matching pairs have changed since this preview, so nothing was done. Look at it again.")
    if same:
        made = [Override(OverrideType.SAME, row.a, row.b) for row in found.acceptable]
    else:
        made = [Override(OverrideType.DIFFERENT, row.a, row.b) for row in found.rows]
    if not made:
        cause = "These pairs can be merged only one by one" if found.rows else "No pairs match"
        raise InputError(f"{cause}, so nothing was done.")
    answer = "the same" if same else "different"
    summary = f"Marked {counted(len(made), 'pair')} as {answer} in bulk ({_in_words(wanted)})"
    if same and found.held_back:
        summary += f", and held back {listed(found.held_back)}"
    return overrides.apply(outcome, actor, ActionType.BULK, summary, made)


def _in_words(wanted: BulkFilter) -> str:
    terms = []
    if wanted.rule:
        terms.append(f"rule {wanted.rule}")
    if wanted.source:
        terms.append(f"source {wanted.source}")
    terms.append(f"confidence {percent(wanted.lowest)} to {percent(wanted.highest)}")
    return ", ".join(terms)


def listed(some: Collection[tuple[int, int]]) -> str:
    """Say how many pairs there are, and name the first few, for an action's summary."""
    named = [f"#{a} and #{b}" for a, b in islice(some, _PAIRS_NAMED)]
    if len(some) > _PAIRS_NAMED:
        named.append(f"and {len(some) - _PAIRS_NAMED:,} more")
    return f"{counted(len(some), 'pair')}: {'; '.join(named)}"
