"""What a run changed, compared with the run before it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy import select

from webapp.store.database import Row
from webapp.store.projects import Project
from webapp.store.tables import RunState, change, run

PAGE = 50
_OTHERS_KEPT = 5


class RunChanges(NamedTuple):
    counts: dict[str, int]
    rows: list[dict[str, Any]]
    """The rows of the table `change`."""


class Snapshot(NamedTuple):
    """As much of a run as the comparison needs."""

    cluster_of: Mapping[int, int]
    merged: Mapping[int, tuple[int, int | None]]
    """For each cluster of several records, its kept record and the digest of its merged record."""


_Found = tuple[str, list[int]]
"""A type of change, and one record from each of the parts concerned."""


def compare(before: Snapshot, after: Snapshot) -> RunChanges:
    found = _Comparer(before, after).changes() if before.cluster_of else []
    counts = Counter(change_type for change_type, _ in found)
    counts["added"] = len(after.cluster_of.keys() - before.cluster_of.keys())
    counts["withdrawn"] = len(before.cluster_of.keys() - after.cluster_of.keys())
    rows = [
        {"id": number, "type": change_type, "record": first, "others": others[:_OTHERS_KEPT]}
        for number, (change_type, (first, *others)) in enumerate(found)
    ]
    return RunChanges(dict(counts), rows)


class _Comparer:
    def __init__(self, before: Snapshot, after: Snapshot) -> None:
        self._before = before
        self._after = after
        self._came_from: dict[int, dict[int | None, int]] = defaultdict(dict)
        """For each new cluster, one record from each old cluster that it draws on. None stands for new records."""
        self._went_to: dict[int, dict[int, int]] = defaultdict(dict)
        """For each old cluster, one of its records in each new cluster."""
        for record, cluster in after.cluster_of.items():
            old_cluster = before.cluster_of.get(record)
            self._came_from[cluster].setdefault(old_cluster, record)
            if old_cluster is not None:
                self._went_to[old_cluster].setdefault(cluster, record)

    def changes(self) -> list[_Found]:
        """Return the changes, those that matter most first."""
        split = [("split", list(parts.values())) for parts in self._went_to.values() if len(parts) > 1]
        merged, grown = [], []
        for origins in self._came_from.values():
            old = [record for origin, record in origins.items() if origin is not None]
            if len(old) > 1:
                merged.append(("merged", old))
            elif old and None in origins:
                grown.append(("grew", [old[0], origins[None]]))
        return [*split, *merged, *grown, *self._within_clusters()]

    def _within_clusters(self) -> Iterator[_Found]:
        """Yield the clusters that have neither gained nor been split, but whose merged record has changed."""
        for cluster, (kept, digest) in self._after.merged.items():
            is_intact = list(self._came_from[cluster]) == [cluster] and len(self._went_to[cluster]) == 1
            if is_intact and cluster in self._before.merged:
                old_kept, old_digest = self._before.merged[cluster]
                if kept != old_kept:
                    yield "kept", [kept, old_kept]
                elif old_digest not in (None, digest):
                    yield "fields", [kept]


def finished_runs(project: Project) -> list[Row]:
    """Return the runs that finished, newest first."""
    told = (run.c.about[key].label(key) for key in ("settings", "finished"))
    query = select(run.c.id, run.c.cause, run.c.changes, *told).where(project.owns(run), run.c.state == RunState.DONE)
    return list(project.connection.execute(query.order_by(run.c.id.desc())))


def of_run(project: Project, run_id: int) -> dict[str, int]:
    """Return how many changes of each type a run made."""
    counts: dict[str, int] = project.connection.execute(select(run.c.changes).where(run.c.id == run_id)).scalar_one()
    return counts


def page(project: Project, run_id: int, number: int) -> list[Row]:
    """Return a page of a run's changes. It has one row too many if there is a next page."""
    query = select(change).where(change.c.run_id == run_id, change.c.id >= (number - 1) * PAGE).order_by(change.c.id)
    return list(project.connection.execute(query.limit(PAGE + 1)))
