"""Tells a whole project file from a damaged one.

A file that Twinsift exports has a checksum. One of the first release has none, and nor has a copy of a data folder's
database, so their rows are checked against each other.
"""

import hashlib
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sqlalchemy import Column, ColumnElement, Table, func, select

from webapp.audit.action_types import WITHOUT_OVERRIDES
from webapp.audit.verify import verify_outcome
from webapp.batch.own_files import PROJECT_MARK, PROJECT_MARK_AT
from webapp.store import originals
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.tables import action, batch, cluster, decision, delivery, membership, override, record

# SQLite leaves two fields of its header to the application: "user version" and "application id".
_HEADER_BYTES, _CHECKSUM_AT = 100, 60


def _checksum(path: Path) -> bytes:
    value = 0
    with path.open("rb") as stream:
        stream.seek(_HEADER_BYTES)
        for piece in iter(partial(stream.read, 1 << 20), b""):
            value = zlib.crc32(piece, value)
    return value.to_bytes(4)


def seal(path: Path) -> None:
    with path.open("r+b") as stream:
        for position, value in (_CHECKSUM_AT, _checksum(path)), (PROJECT_MARK_AT, PROJECT_MARK):
            stream.seek(position)
            stream.write(value)


def seal_holds(path: Path) -> bool | None:
    """None if the file has no checksum."""
    with path.open("rb") as stream:
        header = stream.read(_HEADER_BYTES)
    return (
        header.startswith(_checksum(path), _CHECKSUM_AT) if header.startswith(PROJECT_MARK, PROJECT_MARK_AT) else None
    )


def faults(project: Project) -> Iterator[str]:
    """What is wrong with a project's rows. A row that cannot even be read raises an error."""

    def count(table: Table, *where: ColumnElement[bool]) -> int:
        return project.connection.execute(select(func.count()).where(project.owns(table), *where)).scalar_one()

    stored = batch.c.state.not_in(("receiving", "removed")) & (batch.c.sha256 != "")
    for row in project.connection.execute(select(batch).where(project.owns(batch), stored)).all():
        digest = hashlib.sha256()
        for piece in originals.content(project, row.id):
            digest.update(piece)
        if digest.hexdigest() != row.sha256:
            yield f"its copy of {row.file} is not the file that was added"
        if row.state == "ready" and count(record, record.c.batch_id == row.id, ~record.c.dropped) != row.records:
            yield f"records of {row.file} are missing"
    if any(count(override, _unknown(project, end)) for end in (override.c.a, override.c.b)):
        yield "a decision names a record that is missing"
    if count(delivery, _unknown(project, delivery.c.id)):
        yield "a record that went to Zotero is missing"
    effects = select(override.c.action_id).where(project.owns(override)).group_by(override.c.action_id)
    whole = effects.having(func.count() == func.max(override.c.id) + 1)
    gutted = action.c.type.not_in(WITHOUT_OVERRIDES) & action.c.id.not_in(whole)
    if count(action) != project.next_id(action) - 1 or count(action, gutted):
        yield "part of its history is missing"
    if project.current_run:
        yield from _faults_of_results(StoredOutcome(project))


def _unknown(project: Project, column: Column[int]) -> ColumnElement[bool]:
    return column.not_in(select(record.c.id).where(project.owns(record)))


def _faults_of_results(outcome: StoredOutcome) -> Iterator[str]:
    for column in membership.c.id, decision.c.a, decision.c.b, cluster.c.kept:
        if outcome.count(column.table, _unknown(outcome.project, column)):
            yield "its results name a record that is missing"
    rows = outcome.connection.execute
    sizes = select(membership.c.cluster, func.count()).where(outcome.owns(membership)).group_by(membership.c.cluster)
    listed = set(rows(select(cluster.c.id, cluster.c.size).where(outcome.owns(cluster))))
    last_decision = rows(select(func.coalesce(func.max(decision.c.id), -1)).where(outcome.owns(decision))).scalar_one()
    if (
        listed != set(rows(sizes))
        or outcome.count(cluster, cluster.c.counted) != outcome.cluster_count
        or outcome.count(membership) != outcome.about["records"]
        or outcome.count(decision) != last_decision + 1
    ):
        yield "its counts do not add up"
    if outcome.account.papers != outcome.cluster_count or verify_outcome(outcome).differences:
        yield "its clusters do not follow from its decisions"
