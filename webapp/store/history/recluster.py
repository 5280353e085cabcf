"""Brings the derived rows up to date after overrides change, for just the records that they can reach."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import bindparam

from webapp.engine.clustering import Clustering, cluster
from webapp.engine.pipeline import without_gc
from webapp.engine.types import Conflict, Override, OverrideType
from webapp.store import derived, tables
from webapp.store.database import Row, among
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import decision, membership, run


class Reach:
    """The records reached from some seeds through every merge, blocked ones too, and all that was said about them.

    Following only the current clusters is not enough: a change can free a merge that was blocked.
    """

    @without_gc()
    def __init__(self, outcome: StoredOutcome, seeds: Collection[int]) -> None:
        self.outcome = outcome
        component: set[int] = set()
        decisions: dict[int, Row] = {}
        overrides: dict[tuple[int, int], actions.StandingOverride] = {}
        reached = set(seeds)
        # Whole clusters come at once, or a long chain of merges would take a round of queries for each link.
        while frontier := outcome.with_fellows(reached - component) - component:
            component |= frontier
            new_decisions, new_overrides = outcome.decisions_on(frontier), actions.standing(outcome.project, frontier)
            decisions.update((row.id, row) for row in new_decisions)
            overrides.update(((row.action_id, row.id), row) for row in new_overrides)
            reached = actions.named_by(row for row in new_decisions if row.verdict == "merge")
            reached |= actions.named_by(row for row in new_overrides if row.type == OverrideType.SAME)
        self.positions = sorted(decisions)
        self.decisions = [derived.decision_of(decisions[key]) for key in self.positions]
        named = actions.named_by(self.decisions) | actions.named_by(overrides.values())
        self.before = outcome.clusters_of(component | named)
        self.overrides = actions.among_records(map(overrides.__getitem__, sorted(overrides)), self.before)
        self.records = outcome.stored.some(component)
        self._items: dict[int, Any] = {}

    def _veto(self, a: int, b: int) -> Conflict | None:
        kind = self.outcome.kind
        for record in {a, b} - self._items.keys():
            self._items[record] = kind.matcher.prepare(self.records[record].matched)
        return kind.matcher.conflict(self._items[a], self._items[b], self.outcome.settings)

    @without_gc()
    def cluster(self, newer: Sequence[Override] = ()) -> Clustering:
        """The clusters as they would be with these further overrides. Nothing is stored."""
        outside = {record: its_cluster for record, its_cluster in self.before.items() if record not in self.records}
        return cluster(self.decisions, [*actions.as_overrides(self.overrides), *newer], self._veto, outside)


@without_gc()
def recluster(outcome: StoredOutcome, seeds: Collection[int]) -> None:
    reach = Reach(outcome, seeds)
    if not (records := reach.records):
        return
    clustering, connection = reach.cluster(), outcome.connection
    restated = [
        {"key": position, "state": now.state, "blocked_by": now.blocked_by}
        for position, before, now in zip(reach.positions, reach.decisions, clustering.decisions, strict=True)
        if (before.state, before.blocked_by) != (now.state, now.blocked_by)
    ]
    moved = [{"key": r, "cluster": now} for r in records if (now := clustering.cluster_of(r)) != reach.before[r]]
    for table, changes in ((decision, restated), (membership, moved)):
        if changes:
            connection.execute(table.update().where(outcome.owns(table), table.c.id == bindparam("key")), changes)

    members = [records[record] for record in sorted(records)]
    clustered = members, clustering.cluster_of, clustering.decisions, reach.overrides
    rows = list(derived.cluster_rows(outcome.run_id, outcome.kind, outcome.settings, *clustered))
    old = among(tables.cluster.c.id, records)
    growth = sum(row["counted"] for row in rows) - outcome.count(tables.cluster, old, tables.cluster.c.counted)
    connection.execute(tables.cluster.delete().where(outcome.owns(tables.cluster), old))
    connection.execute(tables.cluster.insert(), rows)
    connection.execute(run.update().where(run.c.id == outcome.run_id).values(clusters=run.c.clusters + growth))
