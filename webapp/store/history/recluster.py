"""Brings the derived rows up to date after overrides change, for just the records that they can reach."""

from collections.abc import Collection
from functools import cache
from typing import Any

from sqlalchemy import bindparam

from webapp.engine.clustering import cluster
from webapp.store import derived, tables
from webapp.store.database import Row, among
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import decision, membership, run


def recluster(outcome: StoredOutcome, seeds: Collection[int]) -> None:
    component, decisions, overrides = _component(outcome, seeds)
    if not component:
        return
    before = outcome.clusters_of(component | actions.named_by(decisions) | actions.named_by(overrides))
    overrides = [row for row in overrides if actions.named_by([row]) <= before.keys()]
    records = outcome.stored.some(component)
    kind, connection = outcome.kind, outcome.connection

    @cache
    def item(record: int) -> Any:
        return kind.prepare(records[record].data)

    clustering = cluster(
        [derived.decision_of(row) for row in decisions],
        actions.as_overrides(overrides),
        lambda a, b: kind.conflict(item(a), item(b), outcome.settings),
        outside={record: its_cluster for record, its_cluster in before.items() if record not in component},
    )

    restated = [
        {"key": row.id, "state": one.state, "blocked_by": one.blocked_by}
        for row, one in zip(decisions, clustering.decisions, strict=True)
        if (row.state, row.blocked_by) != (one.state, one.blocked_by)
    ]
    moved = [{"key": r, "cluster": now} for r in component if (now := clustering.cluster_of(r)) != before[r]]
    for table, changes in ((decision, restated), (membership, moved)):
        if changes:
            connection.execute(table.update().where(outcome.owns(table), table.c.id == bindparam("key")), changes)

    members = [records[record] for record in sorted(component)]
    rows = list(derived.cluster_rows(outcome.run_id, kind, outcome.settings, members, clustering, overrides))
    old = tables.cluster.delete().where(outcome.owns(tables.cluster), among(tables.cluster.c.id, component))
    growth = len(rows) - connection.execute(old).rowcount
    connection.execute(tables.cluster.insert(), rows)
    connection.execute(run.update().where(run.c.id == outcome.run_id).values(clusters=run.c.clusters + growth))


def _component(outcome: StoredOutcome, seeds: Collection[int]) -> tuple[set[int], list[Row], list[Row]]:
    """The records reached through every merge, blocked ones too, and all that was said about them.

    Following only the current clusters is not enough: a change can free a merge that was blocked.
    """
    component: set[int] = set()
    decisions: dict[int, Row] = {}
    overrides: dict[tuple[int, int], Row] = {}
    reached = set(seeds)
    while frontier := set(outcome.clusters_of(reached - component)):
        component |= frontier
        new_decisions, new_overrides = outcome.decisions_on(frontier), actions.standing(outcome.project, frontier)
        decisions.update((row.id, row) for row in new_decisions)
        overrides.update(((row.action_id, row.id), row) for row in new_overrides)
        reached = actions.named_by(row for row in new_decisions if row.verdict == "merge")
        reached |= actions.named_by(row for row in new_overrides if row.type == "same")
    return component, [decisions[key] for key in sorted(decisions)], [overrides[key] for key in sorted(overrides)]
