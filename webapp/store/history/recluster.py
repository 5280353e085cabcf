"""Brings the derived rows up to date after overrides change, for just the records that they can reach."""

from collections.abc import Collection, Sequence
from typing import Any

from webapp.engine.clustering import Clustering, cluster
from webapp.engine.pipeline import without_gc
from webapp.engine.types import Conflict, Override, OverrideType
from webapp.store import derived, tables
from webapp.store.database import Row, among
from webapp.store.history import actions
from webapp.store.history.actions import StandingOverride
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import decision, membership, run


class Reach:
    """The records reached from some seeds through every merge, blocked ones too, and all that was said about them.

    Following only the current clusters is not enough: a change can free a merge that was blocked.
    """

    @without_gc()
    def __init__(self, outcome: StoredOutcome, seeds: Collection[int]) -> None:
        self._outcome = outcome
        component, decisions, overrides = _explore(outcome, seeds)
        self.records = outcome.stored.some(component)
        self.positions = [row.id for row in decisions]
        """The id of each of `decisions`."""
        self.decisions = [derived.decision_of(row) for row in decisions]
        named = actions.named_by(self.decisions) | actions.named_by(overrides)
        self.before = outcome.clusters_of(component | named)
        """The present cluster of each record that is reached, or named beside one that is."""
        self.overrides = actions.among_records(overrides, self.before)
        self._items: dict[int, Any] = {}

    def _veto(self, a: int, b: int) -> Conflict | None:
        kind = self._outcome.kind
        for record in {a, b} - self._items.keys():
            self._items[record] = kind.matcher.prepare(self.records[record].matched)
        return kind.matcher.conflict(self._items[a], self._items[b], self._outcome.settings)

    @without_gc()
    def cluster(self, newer: Sequence[Override] = ()) -> Clustering:
        """Return the clusters as they would be with these further overrides. Nothing is stored."""
        outside = {record: its_cluster for record, its_cluster in self.before.items() if record not in self.records}
        return cluster(self.decisions, [*actions.as_overrides(self.overrides), *newer], self._veto, outside)


def _explore(outcome: StoredOutcome, seeds: Collection[int]) -> tuple[set[int], list[Row], list[StandingOverride]]:
    """Follow every merge from the seeds. Return the records, and their decisions and overrides in order."""
    component: set[int] = set()
    decisions: dict[int, Row] = {}
    overrides: set[StandingOverride] = set()
    # Whole clusters come at once, or a long chain of merges would take a round of queries for each link.
    frontier = outcome.with_fellows(seeds)
    while frontier:
        component |= frontier
        new_decisions = outcome.decisions_on(frontier)
        new_overrides = actions.standing(outcome.project, frontier)
        decisions.update((row.id, row) for row in new_decisions)
        overrides.update(new_overrides)
        reached = actions.named_by(row for row in new_decisions if row.verdict == "merge")
        reached |= actions.named_by(row for row in new_overrides if row.type == OverrideType.SAME)
        frontier = outcome.with_fellows(reached - component) - component
    return component, [decisions[position] for position in sorted(decisions)], sorted(overrides)


@without_gc()
def recluster(outcome: StoredOutcome, seeds: Collection[int]) -> None:
    reach = Reach(outcome, seeds)
    if reach.records:
        clustering = reach.cluster()
        _restate_decisions(outcome, reach, clustering)
        _move_members(outcome, reach, clustering)
        _replace_clusters(outcome, reach, clustering)


def _restate_decisions(outcome: StoredOutcome, reach: Reach, clustering: Clustering) -> None:
    changes = [
        {"key": position, "state": now.state, "blocked_by": now.blocked_by}
        for position, before, now in zip(reach.positions, reach.decisions, clustering.decisions, strict=True)
        if (before.state, before.blocked_by) != (now.state, now.blocked_by)
    ]
    outcome.update_rows(decision, changes)


def _move_members(outcome: StoredOutcome, reach: Reach, clustering: Clustering) -> None:
    after = {record: clustering.cluster_of(record) for record in reach.records}
    changes = [{"key": record, "cluster": now} for record, now in after.items() if now != reach.before[record]]
    outcome.update_rows(membership, changes)


def _replace_clusters(outcome: StoredOutcome, reach: Reach, clustering: Clustering) -> None:
    """Write the rows of the clusters anew, and keep the run's count of them right."""
    members = [reach.records[record] for record in sorted(reach.records)]
    rows = list(
        derived.cluster_rows(outcome.run_id, outcome.kind, outcome.settings, members, clustering, reach.overrides)
    )
    old = among(tables.cluster.c.id, reach.records)
    growth = sum(row["counted"] for row in rows) - outcome.count(tables.cluster, old, tables.cluster.c.counted)
    connection = outcome.connection
    connection.execute(tables.cluster.delete().where(outcome.owns(tables.cluster), old))
    connection.execute(tables.cluster.insert(), rows)
    connection.execute(run.update().where(run.c.id == outcome.run_id).values(clusters=run.c.clusters + growth))
