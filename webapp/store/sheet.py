"""What the audit sheet lists: merges by how much contradicts them, a model's decisions, and what was kept apart."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, case, func, select

from webapp.engine.types import AMBIGUOUS_RULE
from webapp.store.database import Row
from webapp.store.derived import DOUBTFUL
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import cluster, decision, membership

PAGE = 20
_UNCHECKED = cluster.c.checked.is_(False)
MERGES: dict[str, tuple[ColumnElement[bool], ...]] = {
    "doubtful": (_UNCHECKED, cluster.c.doubt >= DOUBTFUL),
    "rest": (_UNCHECKED, cluster.c.doubt >= 0, cluster.c.doubt < DOUBTFUL),
    "checked": (cluster.c.checked.is_(True),),
}
"""Each merged cluster is in exactly one of these."""


class MergeCounts(NamedTuple):
    doubtful: int
    rest: int
    checked: int


def progress(outcome: StoredOutcome) -> MergeCounts:
    return MergeCounts(*(outcome.count(cluster, *MERGES[name]) for name in MergeCounts._fields))


def doubtful(outcome: StoredOutcome) -> int:
    """Count the doubtful merges that nobody has checked."""
    return outcome.count(cluster, *MERGES["doubtful"])


def is_checked(outcome: StoredOutcome, cluster_id: int) -> bool:
    query = select(cluster.c.checked).where(outcome.owns(cluster), cluster.c.id == cluster_id)
    return bool(outcome.connection.scalar(query))


def merges(outcome: StoredOutcome, which: str, number: int) -> list[Row]:
    """Return a page of one of the lists in `MERGES`, the most contradictory first."""
    ids = select(cluster.c.id).where(outcome.owns(cluster), *MERGES[which])
    order = cluster.c.doubt.desc(), cluster.c.id.desc()
    shown = outcome.connection.scalars(ids.order_by(*order).offset((number - 1) * PAGE).limit(PAGE)).all()
    return outcome.rows(cluster, shown)


def by_model(outcome: StoredOutcome, verdict: str, number: int) -> list[Row]:
    """Return a page of a model's decisions, the least sure first. It has one row too many if there is a next page."""
    query = select(decision).where(outcome.owns(decision), decision.c.by == "model")
    if verdict:
        # A merge that was withheld awaits review, but the model said "same".
        query = query.where(case((decision.c.rule == AMBIGUOUS_RULE, "merge"), else_=decision.c.verdict) == verdict)
    query = query.order_by(decision.c.confidence, decision.c.id)
    return list(outcome.connection.execute(query.offset((number - 1) * PAGE).limit(PAGE + 1)))


def kept_apart(outcome: StoredOutcome, rule: str, number: int) -> list[Row]:
    """Return a page with one decision for each two clusters that stay apart, the closest calls first.

    It has one row too many if there is a next page.
    """
    left, right = membership.alias(), membership.alias()
    ends = left.c.cluster, right.c.cluster
    # A merge that was refused, or a question that was answered, is a closer call than any separation by a rule.
    sureness = func.min(case((decision.c.verdict == "separate", decision.c.confidence), else_=0))
    query = select(decision.c.id, sureness).where(outcome.owns(decision), decision.c.state == "apart")
    for end, placed in ((decision.c.a, left), (decision.c.b, right)):
        query = query.join(placed, (placed.c.run_id == decision.c.run_id) & (placed.c.id == end))
    if rule:
        query = query.where(decision.c.rule == rule)
    query = query.group_by(func.min(*ends), func.max(*ends)).order_by(sureness, decision.c.id)
    shown = outcome.connection.scalars(query.offset((number - 1) * PAGE).limit(PAGE + 1)).all()
    return outcome.rows(decision, shown)
