"""Lays two records side by side, with their differing words marked and all that was decided about them."""

from collections.abc import Sequence
from typing import NamedTuple

from webapp.engine.types import Conflict, Decision, Evidence, Judgement, Level, Record
from webapp.kinds.base import Field, Kind
from webapp.store import derived, joins
from webapp.store.history import actions
from webapp.store.joins import Obstacle
from webapp.store.outcome import StoredOutcome
from webapp.web.marking import LONGEST_SHOWN, Shown, level_of, mark_differences, shortened, unmarked

_FELLOWS_SHOWN = 2


class Line(NamedTuple):
    field: Field
    sides: tuple[Shown, Shown]
    level: Level
    alike: bool
    """Whether both say it in the same words."""
    minor: bool


class Comparison(NamedTuple):
    a: Record
    b: Record
    lines: list[Line]
    decisions: list[Decision]
    """What a person, a model and the rules said of this very pair, in that order."""
    together: bool
    sizes: tuple[int, int]
    fellows: tuple[list[Record], list[Record]]
    """Some of the records that a merge of the two would bring along, those that differ most first."""
    afresh: Judgement | None
    """What the rules make of a pair that the run did not log."""
    between: list[Decision]
    """Decisions between other members of the two clusters."""
    obstacle: Obstacle | None
    conflict: Conflict | None


def _line(kind: Kind, field: Field, left: str, right: str, evidence: Sequence[Evidence]) -> Line:
    """Its level is the evidence's where there is any, so that a field has one colour on the page."""
    stated = next((one.level for one in evidence if one.field == field.name), None)
    # Where only the first field is weighed, the kind has not said which fields matter less.
    is_unweighed = len(kind.view.weights) > 1 and field.name not in kind.view.weights
    minor = is_unweighed and stated in (None, "missing")
    if not (left and right):
        return Line(field, (unmarked(left), unmarked(right)), stated or "missing", False, minor)
    marked = mark_differences(shortened(left), shortened(right))
    alike = left[LONGEST_SHOWN:] == right[LONGEST_SHOWN:] and not any(d for side in marked for _, d in side)
    level = stated or ("equal" if alike else level_of(kind.view.clash(field.name, left, right) or 0.01))
    if level == "equal":
        return Line(field, (unmarked(left), unmarked(right)), level, alike, minor)
    return Line(field, (Shown(left, marked[0], level), Shown(right, marked[1], level)), level, alike, minor)


def _fellows(outcome: StoredOutcome, record: Record, members: set[int]) -> list[Record]:
    others = outcome.stored.some(sorted(members - {record.id})[: 10 * _FELLOWS_SHOWN]).values()
    return sorted(others, key=lambda other: -outcome.kind.view.doubt([record.data, other.data]))[:_FELLOWS_SHOWN]


def decisions_on(outcome: StoredOutcome, records: list[int]) -> list[Decision]:
    """All that stands on these records: people's word first, then models', then the rules'."""
    people = outcome.in_force(actions.standing(outcome.project, records))
    stored = sorted(outcome.decisions_on(records), key=lambda row: row.by != "model")
    return [*outcome.of_people(people), *map(derived.decision_of, stored)]


def compare(outcome: StoredOutcome, a_id: int, b_id: int, *, blind: bool = False) -> Comparison:
    """If `blind`, nothing that the rules made of the two colours their fields."""
    kind = outcome.kind
    left, right = (set(outcome.member_ids(outcome.cluster_id(record))) for record in (a_id, b_id))
    a, b = outcome.record(a_id), outcome.record(b_id)
    together = left == right
    decisions, between = [], []
    for decision in decisions_on(outcome, [a_id] if together else [*min(left, right, key=len)]):
        ends = {decision.a, decision.b}
        if ends == {a_id, b_id}:
            decisions.append(decision)
        elif not together and ends & left and ends & right:
            between.append(decision)
    items = kind.matcher.prepare(a.matched), kind.matcher.prepare(b.matched)
    logged = any(decision.by != "person" and not decision.from_judge for decision in decisions)
    afresh = None if logged else kind.matcher.compare(*items, outcome.settings)
    conflict = None if together else kind.matcher.conflict(*items, outcome.settings)

    judgements = [*(decision.judgement for decision in decisions), afresh]
    evidence = [one for judgement in judgements if judgement and not blind for one in judgement.evidence]
    texts = (
        (field, kind.view.text(a.data, field.name), kind.view.text(b.data, field.name)) for field in kind.view.fields
    )
    lines = [_line(kind, field, ours, theirs, evidence) for field, ours, theirs in texts if ours or theirs]
    fellows = ([], []) if together else (_fellows(outcome, a, left), _fellows(outcome, b, right))
    obstacle = joins.obstacle(outcome, a_id, b_id)
    between = [one for one in between if not obstacle or {one.a, one.b} != {obstacle.a, obstacle.b}]
    sizes = len(left), len(right)
    return Comparison(a, b, lines, decisions, together, sizes, fellows, afresh, between, obstacle, conflict)
