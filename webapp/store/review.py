"""The queue of pairs that await a person, and answers to many pairs at once."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from webapp.engine.groups import Groups
from webapp.engine.types import AMBIGUOUS_RULE, JUDGE_RULES
from webapp.errors import InputError
from webapp.plurals import counted
from webapp.store import actions, overrides
from webapp.store.actions import Actor, Order
from webapp.store.database import Row
from webapp.store.results import Results
from webapp.store.tables import action, decision, membership, override

PAGE = 40


class Stale(InputError):
    """The page was drawn before something else changed the pairs."""


def _asked(results: Results) -> tuple[ColumnElement[bool], ...]:
    return results.owns(decision), decision.c.state == "asked"


def waiting(results: Results, skip: int = 0, most: int | None = None) -> list[Row]:
    """The likeliest duplicates first, and skipped pairs last."""
    query = select(decision).where(*_asked(results)).order_by(decision.c.skipped, decision.c.id)
    return list(results.connection.execute(query.offset(skip).limit(most)))


def for_a_judge(results: Results) -> list[tuple[int, int]]:
    """The queue, less the pairs of clusters that a model has already answered on."""
    judged = select(decision.c.a, decision.c.b).where(
        results.owns(decision), decision.c.state.in_(("asked", "open")), decision.c.rule.in_(JUDGE_RULES)
    )
    answered_on, queue = results.connection.execute(judged).all(), waiting(results)
    cluster = results.clusters_of(actions.named_by([*answered_on, *queue]))
    done = {frozenset((cluster[row.a], cluster[row.b])) for row in answered_on}
    return [(row.a, row.b) for row in queue if frozenset((cluster[row.a], cluster[row.b])) not in done]


def skipped(results: Results) -> int:
    return results.count(decision, decision.c.state == "asked", decision.c.skipped > 0)


def answered(results: Results) -> int:
    """Pairs that people have answered here, one by one or in bulk."""
    project = results.project
    answers = action.c.type.in_(("same", "different", "bulk")), action.c.standing, project.owns(action)
    query = select(func.count()).select_from(action.join(override, actions.OF_ACTION)).where(*answers)
    return results.connection.execute(query).scalar_one()


def is_open(results: Results, a: int, b: int) -> bool:
    return any({row.a, row.b} == {a, b} and row.state in ("asked", "open") for row in results.decisions_on([a]))


def skip(results: Results, a: int, b: int) -> None:
    last = results.connection.scalar(select(func.max(decision.c.skipped)).where(*_asked(results))) or 0
    pair = results.owns(decision), decision.c.a == a, decision.c.b == b
    results.connection.execute(decision.update().where(*pair).values(skipped=last + 1))


def bring_forward(results: Results, action_id: int) -> None:
    """Put an undone answer's pair back at the head of the queue."""
    for order in actions.orders_of(results.project, action_id)[:1]:
        pair = results.owns(decision), decision.c.a == order.a, decision.c.b == order.b
        first = results.connection.scalar(select(func.min(decision.c.skipped)).where(*_asked(results))) or 0
        results.connection.execute(decision.update().where(*pair).values(skipped=min(first, 0) - 1))


def digest(pairs: Iterable[tuple[int, int]]) -> str:
    """Lets a form prove which pairs its page showed."""
    return hashlib.sha256(repr(sorted(pairs)).encode()).hexdigest()[:24]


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


def preview(results: Results, wanted: Selection) -> Preview:
    query = select(decision).where(
        results.owns(decision),
        decision.c.state.in_(("joined", "agrees") if wanted.merges else ("asked",)),
        decision.c.confidence.between(wanted.lowest, wanted.highest),
    )
    if wanted.rule:
        query = query.where(decision.c.rule == wanted.rule)
    if wanted.source:
        from_source = select(membership.c.id).where(results.owns(membership), membership.c.source == wanted.source)
        query = query.where(decision.c.a.in_(from_source) | decision.c.b.in_(from_source))
    standing = actions.standing(results.project)
    decided = {frozenset((row.a, row.b)) for row in standing}
    rows = [
        r for r in results.connection.execute(query.order_by(decision.c.id)) if frozenset((r.a, r.b)) not in decided
    ]
    if wanted.merges:
        return Preview(rows, rows)

    different = [row for row in results.in_force(standing) if row.type == "different"]
    cluster = results.clusters_of(actions.named_by([*rows, *different]))
    groups = Groups()
    for row in different:
        groups.bar(cluster[row.a], cluster[row.b], "different")
    acceptable = []
    for row in rows:
        if not (row.rule == AMBIGUOUS_RULE or row.blocked_by or groups.barrier(cluster[row.a], cluster[row.b])):
            groups.join(cluster[row.a], cluster[row.b])
            acceptable.append(row)
    return Preview(rows, acceptable)


def answer_all(results: Results, actor: Actor, wanted: Selection, same: bool, shown: str) -> int:
    found = preview(results, wanted)
    if found.digest != shown:
        raise Stale("The matching pairs have changed since this preview, so nothing was done. Look at it again.")
    orders = [
        Order("same" if same else "different", row.a, row.b) for row in (found.acceptable if same else found.rows)
    ]
    if not orders:
        raise InputError("No pairs match, so nothing was done.")
    terms = [f"rule {wanted.rule}" * bool(wanted.rule), f"source {wanted.source}" * bool(wanted.source)]
    terms.append(f"confidence {wanted.lowest:.0%} to {wanted.highest:.0%}")
    summary = f"Marked {counted(len(orders), 'pair')} as {'the same' if same else 'different'} in bulk"
    return overrides.apply(results, actor, "bulk", f"{summary} ({', '.join(filter(None, terms))})", orders)
