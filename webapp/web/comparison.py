"""Lays two records side by side, with their differing words marked and all that was decided about them."""

from collections.abc import Sequence
from typing import NamedTuple

from webapp.engine.types import Conflict, Decision, Evidence, Judgement, Level, Record
from webapp.kinds.base import Field, Kind
from webapp.store import derived, joins
from webapp.store.history import actions
from webapp.store.joins import Obstacle
from webapp.store.outcome import StoredOutcome
from webapp.web.marking import LONGEST_SHOWN, MarkedText, level_of, mark_differences, shortened, unmarked

_FELLOWS_SHOWN = 2
_FELLOWS_READ = 20


class ComparedField(NamedTuple):
    field: Field
    sides: tuple[MarkedText, MarkedText]
    level: Level
    alike: bool
    """Whether both records say it in the same words."""
    minor: bool
    """Whether the page folds it away."""


class SideBySide(NamedTuple):
    a: Record
    b: Record
    fields: list[ComparedField]
    decisions: list[Decision]
    """What a person, a model and the rules said of this very pair, in that order."""
    together: bool
    sizes: tuple[int, int]
    """How many records each one's cluster has."""
    fellows: tuple[list[Record], list[Record]]
    """Some of the records that a merge of the two would bring along, those that differ most first."""
    afresh: Judgement | None
    """What the rules make of a pair that the run did not log."""
    between: list[Decision]
    """Decisions between other members of the two clusters."""
    obstacle: Obstacle | None
    conflict: Conflict | None

    @property
    def folds_a_conflict(self) -> bool:
        """Whether a field conflicts although one record lacks it, as pages do with the other's article number."""
        return any(one.level == "conflict" and not all(side.text for side in one.sides) for one in self.fields)


def _compare_field(kind: Kind, field: Field, left: str, right: str, evidence: Sequence[Evidence]) -> ComparedField:
    # The evidence's level wins where there is any, so that a field has one colour on the page.
    stated = next((one.level for one in evidence if one.field == field.name), None)
    # A kind that weighs only one field has not said which fields matter less.
    is_unweighed = len(kind.view.weights) > 1 and field.name not in kind.view.weights
    minor = is_unweighed and stated in (None, "missing")
    plain = unmarked(left), unmarked(right)
    if not (left and right):
        return ComparedField(field, plain, stated or "missing", False, minor)

    left_pieces, right_pieces = mark_differences(shortened(left), shortened(right))
    has_marks = any(differs for _, differs in left_pieces + right_pieces)
    alike = not has_marks and left[LONGEST_SHOWN:] == right[LONGEST_SHOWN:]
    level: Level
    if stated:
        level = stated
    elif alike:
        level = "equal"
    else:
        clash = kind.view.clash(field.name, left, right)
        level = level_of(clash) if clash else "close"
    marked = MarkedText(left, left_pieces, level), MarkedText(right, right_pieces, level)
    return ComparedField(field, plain if level == "equal" else marked, level, alike, minor)


def _compare_fields(kind: Kind, a: Record, b: Record, evidence: Sequence[Evidence]) -> list[ComparedField]:
    compared = []
    for field in kind.view.fields:
        left, right = kind.view.text(a.data, field.name), kind.view.text(b.data, field.name)
        if left or right:
            compared.append(_compare_field(kind, field, left, right, evidence))
    return compared


def _fellows(outcome: StoredOutcome, record: Record, members: set[int]) -> list[Record]:
    others = outcome.stored.some(sorted(members - {record.id})[:_FELLOWS_READ]).values()
    by_doubt = sorted(others, key=lambda other: -outcome.kind.view.doubt([record.data, other.data]))
    return by_doubt[:_FELLOWS_SHOWN]


def decisions_on(outcome: StoredOutcome, records: list[int]) -> list[Decision]:
    """The decisions in force that name these records: people's first, then models', then the rules'."""
    people = outcome.in_force(actions.standing(outcome.project, records))
    stored = sorted(outcome.decisions_on(records), key=lambda row: row.by != "model")
    return [*outcome.of_people(people), *map(derived.decision_of, stored)]


def compare(outcome: StoredOutcome, a_id: int, b_id: int, *, blind: bool = False) -> SideBySide:
    """Compare two records. If `blind`, the rules' evidence does not colour their fields."""
    kind = outcome.kind
    left = set(outcome.member_ids(outcome.cluster_id(a_id)))
    right = set(outcome.member_ids(outcome.cluster_id(b_id)))
    a, b = outcome.record(a_id), outcome.record(b_id)
    together = left == right
    obstacle = joins.obstacle(outcome, a_id, b_id)

    # Each decision between two clusters names a member of the smaller one.
    smaller = min(left, right, key=len)
    searched = [a_id] if together else list(smaller)
    decisions, between = [], []
    for decision in decisions_on(outcome, searched):
        ends = {decision.a, decision.b}
        is_the_obstacle = obstacle is not None and ends == {obstacle.a, obstacle.b}
        if ends == {a_id, b_id}:
            decisions.append(decision)
        elif not together and ends & left and ends & right and not is_the_obstacle:
            between.append(decision)

    prepared = kind.matcher.prepare(a.matched), kind.matcher.prepare(b.matched)
    is_logged = any(decision.by != "person" and not decision.from_judge for decision in decisions)
    afresh = None if is_logged else kind.matcher.compare(*prepared, outcome.settings)
    judgements = [decision.judgement for decision in decisions]
    if afresh:
        judgements.append(afresh)
    evidence = [] if blind else [one for judgement in judgements for one in judgement.evidence]
    return SideBySide(
        a=a,
        b=b,
        fields=_compare_fields(kind, a, b, evidence),
        decisions=decisions,
        together=together,
        sizes=(len(left), len(right)),
        fellows=([], []) if together else (_fellows(outcome, a, left), _fellows(outcome, b, right)),
        afresh=afresh,
        between=between,
        obstacle=obstacle,
        conflict=None if together else kind.matcher.conflict(*prepared, outcome.settings),
    )
