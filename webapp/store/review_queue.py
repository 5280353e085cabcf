"""The queue of pairs that await a person, and answers to many pairs at once."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from webapp.engine.groups import Groups
from webapp.engine.types import AMBIGUOUS_RULE, Override
from webapp.errors import InputError
from webapp.judges import pairs
from webapp.plurals import counted
from webapp.store import derived
from webapp.store.database import Row
from webapp.store.history import actions, overrides
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import action, decision, membership, override

PAGE = 40


class Stale(InputError):
    """The page was drawn before something else changed the pairs."""


def _asked(outcome: StoredOutcome) -> tuple[ColumnElement[bool], ...]:
    return outcome.owns(decision), decision.c.state == "asked"


def waiting(outcome: StoredOutcome, skip: int = 0, most: int | None = None) -> list[Row]:
    """The likeliest duplicates first, and skipped pairs last."""
    query = select(decision).where(*_asked(outcome)).order_by(decision.c.skipped, decision.c.id)
    return list(outcome.connection.execute(query.offset(skip).limit(most)))


def for_a_judge(outcome: StoredOutcome) -> list[tuple[int, int]]:
    query = select(decision).where(outcome.owns(decision), decision.c.state.in_(("asked", "open")))
    rows = outcome.connection.execute(query.order_by(decision.c.skipped, decision.c.id)).all()
    return pairs.choose(list(map(derived.decision_of, rows)), outcome.clusters_of(actions.named_by(rows)).__getitem__)


def skipped(outcome: StoredOutcome) -> int:
    return outcome.count(decision, decision.c.state == "asked", decision.c.skipped > 0)


def answered(outcome: StoredOutcome) -> int:
    """Pairs that people have answered here, one by one or in bulk."""
    project = outcome.project
    answers = action.c.type.in_(actions.ANSWER_TYPES), action.c.standing, project.owns(action)
    query = select(func.count()).select_from(action.join(override, actions.OF_ACTION)).where(*answers)
    return outcome.connection.execute(query).scalar_one()


def is_open(outcome: StoredOutcome, a: int, b: int) -> bool:
    return any({row.a, row.b} == {a, b} and row.state in ("asked", "open") for row in outcome.decisions_on([a]))


def skip(outcome: StoredOutcome, a: int, b: int) -> None:
    last = outcome.connection.scalar(select(func.max(decision.c.skipped)).where(*_asked(outcome))) or 0
    pair = outcome.owns(decision), decision.c.a == a, decision.c.b == b
    outcome.connection.execute(decision.update().where(*pair).values(skipped=last + 1))


def bring_forward(outcome: StoredOutcome, action_id: int) -> None:
    """Put an undone answer's pair back at the head of the queue."""
    for one in actions.overrides_of(outcome.project, action_id)[:1]:
        pair = outcome.owns(decision), decision.c.a == one.a, decision.c.b == one.b
        first = outcome.connection.scalar(select(func.min(decision.c.skipped)).where(*_asked(outcome))) or 0
        outcome.connection.execute(decision.update().where(*pair).values(skipped=min(first, 0) - 1))


def digest(shown: Iterable[tuple[int, int]]) -> str:
    """Lets a form prove which pairs its page showed."""
    return hashlib.sha256(repr(sorted(shown)).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Selection:
    merges: bool = False
    """Automatic merges, rather than pairs that await review."""
    rule: str = ""
    source: str = ""
    lowest: float = 0.0
    highest: float = 1.0


class Preview(NamedTuple):
    rows: list[Row]
    acceptable: list[Row]
    """Those that can be merged unseen: not the ones that could tie together records which are known to differ."""

    @property
    def digest(self) -> str:
        return digest((row.a, row.b) for row in self.rows)


def preview(outcome: StoredOutcome, wanted: Selection) -> Preview:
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
    decided = {frozenset((row.a, row.b)) for row in standing if row.type in actions.PAIR_TYPES}
    rows = [
        r for r in outcome.connection.execute(query.order_by(decision.c.id)) if frozenset((r.a, r.b)) not in decided
    ]
    if wanted.merges:
        return Preview(rows, rows)

    different = [row for row in outcome.in_force(standing) if row.type == "different"]
    cluster = outcome.clusters_of(actions.named_by([*rows, *different]))
    groups = Groups()
    for row in different:
        groups.keep_apart(cluster[row.a], cluster[row.b], "different")
    acceptable = []
    for row in rows:
        if not (row.rule == AMBIGUOUS_RULE or row.blocked_by or groups.why_apart(cluster[row.a], cluster[row.b])):
            groups.join(cluster[row.a], cluster[row.b])
            acceptable.append(row)
    return Preview(rows, acceptable)


def answer_all(outcome: StoredOutcome, actor: Actor, wanted: Selection, same: bool, shown: str) -> int:
    found = preview(outcome, wanted)
    if found.digest != shown:
        raise Stale("The matching pairs have changed since this preview, so nothing was done. Look at it again.")
    made = [
        Override("same" if same else "different", row.a, row.b) for row in (found.acceptable if same else found.rows)
    ]
    if not made:
        raise InputError("No pairs match, so nothing was done.")
    terms = [f"rule {wanted.rule}" * bool(wanted.rule), f"source {wanted.source}" * bool(wanted.source)]
    terms.append(f"confidence {wanted.lowest:.0%} to {wanted.highest:.0%}")
    summary = f"Marked {counted(len(made), 'pair')} as {'the same' if same else 'different'} in bulk"
    return overrides.apply(outcome, actor, "bulk", f"{summary} ({', '.join(filter(None, terms))})", made)
