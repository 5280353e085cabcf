"""What a run changed, compared with the run before it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import select

from webapp.store.database import Row
from webapp.store.projects import Project
from webapp.store.tables import change, run

PAGE = 50
_OTHERS_KEPT = 5


class RunChanges(NamedTuple):
    counts: dict[str, int]
    rows: list[dict[str, Any]]


Exported = Mapping[int, tuple[int, int | None]]
"""Each merged cluster's kept record, and the digest of its merged record."""


def compare(before: Mapping[int, int], after: Mapping[int, int], was: Exported, now: Exported) -> RunChanges:
    """`before` and `after` take each record to its cluster. A row names one record from each of the parts concerned."""
    came_from: dict[int, dict[int | None, int]] = defaultdict(dict)
    went_to: dict[int, dict[int, int]] = defaultdict(dict)
    for record, cluster in after.items() if before else ():
        came_from[cluster].setdefault(before.get(record), record)
        if record in before:
            went_to[before[record]].setdefault(cluster, record)
    found = [("split", list(parts.values())) for parts in went_to.values() if len(parts) > 1]
    for origins in came_from.values():
        old = [record for origin, record in origins.items() if origin is not None]
        if len(old) > 1:
            found.append(("merged", old))
        elif old and None in origins:
            found.append(("grew", [old[0], origins[None]]))
    found.sort(key=lambda one: one[0] == "grew")
    for cluster, (kept, digest) in now.items():
        if cluster in was and list(came_from[cluster]) == [cluster] and len(went_to[cluster]) == 1:
            if kept != was[cluster][0]:
                found.append(("kept", [kept, was[cluster][0]]))
            elif was[cluster][1] not in (None, digest):
                found.append(("fields", [kept]))
    counts = Counter(type_ for type_, _ in found)
    counts.update(added=len(after.keys() - before.keys()), withdrawn=len(before.keys() - after.keys()))
    rows = [
        {"id": n, "type": type_, "record": first, "others": others[:_OTHERS_KEPT]}
        for n, (type_, (first, *others)) in enumerate(found)
    ]
    return RunChanges(dict(counts), rows)


def finished_runs(project: Project) -> list[Row]:
    """Newest first."""
    told = (run.c.about[key].label(key) for key in ("settings", "finished"))
    query = select(run.c.id, run.c.cause, run.c.changes, *told).where(project.owns(run), run.c.state == "done")
    return list(project.connection.execute(query.order_by(run.c.id.desc())))


def of_run(project: Project, run_id: int) -> dict[str, int]:
    counts: dict[str, int] = project.connection.execute(select(run.c.changes).where(run.c.id == run_id)).scalar_one()
    return counts


def page(project: Project, run_id: int, number: int) -> list[Row]:
    query = select(change).where(change.c.run_id == run_id, change.c.id >= (number - 1) * PAGE).order_by(change.c.id)
    return list(project.connection.execute(query.limit(PAGE + 1)))
