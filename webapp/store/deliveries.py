"""Remembers which papers went to Zotero.

A row names the record that was kept when its paper was sent. So if that cluster is split later, one piece counts as
sent and the other does not, and a cluster that grows stays sent.
"""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple, TypedDict

from sqlalchemy import select

from webapp import clock
from webapp.store.database import among
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.tables import delivery

State = Literal["sent", "unknown"]


class Detail(TypedDict):
    records: list[int]
    """The cluster's members, the kept record first."""
    twinsift_id: str
    title: str
    target: str
    position: int
    """Within its part."""


class Delivered(NamedTuple):
    clusters: dict[int, State]
    gone: dict[str, State]
    """By Twinsift id, the papers whose records have all left the project. A new file may bring them back."""


def delivered(outcome: StoredOutcome) -> Delivered:
    # Sent rows come last, so that they prevail where two papers have since become one.
    query = select(delivery).where(outcome.project.owns(delivery)).order_by(delivery.c.state.desc())
    rows = outcome.connection.execute(query).all()
    cluster_of = outcome.clusters_of([record for row in rows for record in row.detail["records"]])
    found = Delivered({}, {})
    for row in rows:
        if cluster := next((cluster_of[record] for record in row.detail["records"] if record in cluster_of), None):
            found.clusters[cluster] = row.state
        else:
            found.gone[row.detail["twinsift_id"]] = row.state
    return found


def unknown(project: Project) -> list[tuple[str, Detail]]:
    """The papers that may or may not have arrived, in the order in which they were sent, each with that time."""
    query = select(delivery).where(project.owns(delivery), delivery.c.state == "unknown")
    found = [(row.at, row.detail) for row in project.connection.execute(query)]
    return sorted(found, key=lambda one: (one[0], one[1]["position"]))


def begin(project: Project, papers: Iterable[Detail]) -> None:
    """They count as unknown from before they are sent, so that not even a crash can make them go twice."""
    shared = {"project_id": project.id, "state": "unknown", "at": clock.now()}
    rows = [shared | {"id": detail["records"][0], "detail": detail} for detail in papers]
    project.connection.execute(delivery.insert().prefix_with("OR REPLACE"), rows)


def settle(project: Project, *, arrived: Collection[int] = (), missing: Collection[int] = ()) -> None:
    """Say what became of unknown papers, which are named by their kept records."""
    in_doubt = project.owns(delivery), delivery.c.state == "unknown"
    project.connection.execute(delivery.update().where(*in_doubt, among(delivery.c.id, arrived)).values(state="sent"))
    project.connection.execute(delivery.delete().where(*in_doubt, among(delivery.c.id, missing)))


def forget(project: Project) -> None:
    project.connection.execute(delivery.delete().where(project.owns(delivery)))
