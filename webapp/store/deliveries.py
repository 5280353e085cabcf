"""Remembers which papers went to Zotero.

A row names the record that was kept when its paper was sent. So if that cluster is split later, one piece counts as
sent and the other does not, and a cluster that grows stays sent.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, NotRequired, TypedDict

from sqlalchemy import ColumnElement, select

from webapp.common import clock
from webapp.engine.types import IN_LIBRARY
from webapp.store.database import Row, among
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.tables import delivery, loan

DeliveryState = Literal["sent", "unknown"]


class Detail(TypedDict):
    """What is stored of a paper that was sent."""

    records: list[int]
    """The cluster's members, the kept record first."""
    twinsift_id: str
    title: str
    target: str
    target_id: NotRequired[str]
    position: int
    """Its place within the part in which it was sent."""


class Delivered(NamedTuple):
    clusters: dict[int, DeliveryState]
    gone: dict[str, DeliveryState]
    """By Twinsift id, the papers whose records have all left the project. A new file may bring them back."""


def _placed(outcome: StoredOutcome, *where: ColumnElement[bool]) -> list[tuple[Row, int | None]]:
    """Return each row with the cluster that it stands for now, or with None if all its records have left."""
    # Sent rows come last, so that they prevail where two papers have since become one.
    query = select(delivery).where(outcome.project.owns(delivery), *where).order_by(delivery.c.state.desc())
    rows = outcome.connection.execute(query).all()
    cluster_of = outcome.clusters_of([record for row in rows for record in row.detail["records"]])
    placed = []
    for row in rows:
        present = [record for record in row.detail["records"] if record in cluster_of]
        placed.append((row, cluster_of[present[0]] if present else None))
    return placed


def delivered(outcome: StoredOutcome) -> Delivered:
    found = Delivered({}, {})
    for row, cluster in _placed(outcome):
        if cluster:
            found.clusters[cluster] = row.state
        else:
            found.gone[row.detail["twinsift_id"]] = row.state
    return found


def in_library(outcome: StoredOutcome) -> set[int]:
    """Return the clusters that the user's library holds already."""
    if not any(batch.role == "library" for batch in outcome.run.batches):
        return set()
    loans = outcome.connection.execute(select(loan.c.id, loan.c.data).where(outcome.owns(loan)))
    return set(outcome.clusters_of([row.id for row in loans if row.data.get(IN_LIBRARY)]).values())


def last(project: Project) -> Detail | None:
    query = select(delivery.c.detail).where(project.owns(delivery)).order_by(delivery.c.at.desc(), delivery.c.id.desc())
    found: Detail | None = project.connection.scalar(query.limit(1))
    return found


def unknown(outcome: StoredOutcome) -> list[tuple[str, Detail]]:
    """Return the papers that may or may not have arrived, each with the time of its sending, earliest first."""
    placed = _placed(outcome, delivery.c.state == "unknown")
    held = in_library(outcome) if placed else set()
    found = [(row.at, row.detail) for row, cluster in placed if cluster not in held]
    return sorted(found, key=lambda one: (one[0], one[1]["position"]))


def begin(project: Project, papers: Iterable[Detail]) -> None:
    """Note papers as unknown before they are sent, so that not even a crash can make them go twice."""
    shared = {"project_id": project.id, "state": "unknown", "at": clock.now()}
    rows = [shared | {"id": detail["records"][0], "detail": detail} for detail in papers]
    project.connection.execute(delivery.insert().prefix_with("OR REPLACE"), rows)


def settle(project: Project, *, arrived: Collection[int] = (), missing: Collection[int] = ()) -> None:
    """Say what became of unknown papers, which are named by their kept records."""
    in_doubt = project.owns(delivery), delivery.c.state == "unknown"
    project.connection.execute(delivery.update().where(*in_doubt, among(delivery.c.id, arrived)).values(state="sent"))
    project.connection.execute(delivery.delete().where(*in_doubt, among(delivery.c.id, missing)))


def forget(outcome: StoredOutcome, papers: Mapping[int, str], *, all_gone: bool) -> None:
    """Forget that these clusters, each with its Twinsift id, were sent. `all_gone` adds every paper that has left."""
    ids = set(papers.values())
    rows = []
    for row, cluster in _placed(outcome, delivery.c.state == "sent"):
        is_gone_and_meant = cluster is None and (all_gone or row.detail["twinsift_id"] in ids)
        if cluster in papers or is_gone_and_meant:
            rows.append(row.id)
    outcome.connection.execute(delivery.delete().where(outcome.project.owns(delivery), among(delivery.c.id, rows)))
