"""Brings the derived rows up to date after overrides change, for just the records that they can reach."""

from collections.abc import Collection
from functools import cache
from typing import Any

from sqlalchemy import bindparam

from webapp.engine.clustering import cluster
from webapp.store import actions, derived, tables
from webapp.store.database import Row, among
from webapp.store.results import Results
from webapp.store.tables import decision, membership, run


def recluster(results: Results, seeds: Collection[int]) -> None:
    component, decisions, overrides = _component(results, seeds)
    if not component:
        return
    before = results.clusters_of(component | actions.named_by(decisions) | actions.named_by(overrides))
    overrides = [row for row in overrides if row.a in before and (row.b is None or row.b in before)]
    records = results.stored.some(component)
    kind, connection = results.kind, results.connection

    @cache
    def item(record: int) -> Any:
        return kind.prepare(records[record].data)

    clustering = cluster(
        [derived.ruling_of(row).decision for row in decisions],
        actions.on_pairs(overrides),
        lambda a, b: kind.conflict(item(a), item(b), results.settings),
        outside={record: its_cluster for record, its_cluster in before.items() if record not in component},
    )

    restated = [
        {"key": row.id, "state": ruling.state, "blocked_by": ruling.blocked_by}
        for row, ruling in zip(decisions, clustering.rulings, strict=True)
        if (row.state, row.blocked_by) != (ruling.state, ruling.blocked_by)
    ]
    moved = [{"key": r, "cluster": now} for r in component if (now := clustering.cluster_of(r)) != before[r]]
    for table, changes in ((decision, restated), (membership, moved)):
        if changes:
            connection.execute(table.update().where(results.owns(table), table.c.id == bindparam("key")), changes)

    members = [records[record] for record in sorted(component)]
    rows = list(derived.cluster_rows(results.run_id, kind, results.settings, members, clustering, overrides))
    old = tables.cluster.delete().where(results.owns(tables.cluster), among(tables.cluster.c.id, component))
    growth = len(rows) - connection.execute(old).rowcount
    connection.execute(tables.cluster.insert(), rows)
    connection.execute(run.update().where(run.c.id == results.run_id).values(clusters=run.c.clusters + growth))


def _component(results: Results, seeds: Collection[int]) -> tuple[set[int], list[Row], list[Row]]:
    """The records reached through every merge, blocked ones too, and all that was said about them.

    Following only the current clusters is not enough: a change can free a merge that was blocked.
    """
    component: set[int] = set()
    decisions: dict[int, Row] = {}
    overrides: dict[tuple[int, int], Row] = {}
    reached = set(seeds)
    while frontier := set(results.clusters_of(reached - component)):
        component |= frontier
        new_decisions, new_overrides = results.decisions_on(frontier), actions.standing(results.project, frontier)
        decisions.update((row.id, row) for row in new_decisions)
        overrides.update(((row.action_id, row.id), row) for row in new_overrides)
        reached = actions.named_by(row for row in new_decisions if row.verdict == "merge")
        reached |= actions.named_by(row for row in new_overrides if row.type == "same")
    return component, [decisions[key] for key in sorted(decisions)], [overrides[key] for key in sorted(overrides)]
