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
from webapp.store.tables import (
    BatchState,
    action,
    batch,
    cluster,
    decision,
    delivery,
    membership,
    override,
    record,
)

_HEADER_BYTES = 100
_CHECKSUM_AT = 60
"""The "user version", one of the two fields of its header that SQLite leaves to the application."""


def _checksum(path: Path) -> bytes:
    value = 0
    with path.open("rb") as stream:
        stream.seek(_HEADER_BYTES)
        for piece in iter(partial(stream.read, 1 << 20), b""):
            value = zlib.crc32(piece, value)
    return value.to_bytes(4)


def seal(path: Path) -> None:
    """Write a project file's checksum and Twinsift's mark into its header."""
    checksum = _checksum(path)
    with path.open("r+b") as stream:
        stream.seek(_CHECKSUM_AT)
        stream.write(checksum)
        stream.seek(PROJECT_MARK_AT)
        stream.write(PROJECT_MARK)


def seal_holds(path: Path) -> bool | None:
    """Return whether the file's checksum is right, or None if it has none."""
    with path.open("rb") as stream:
        header = stream.read(_HEADER_BYTES)
    if not header.startswith(PROJECT_MARK, PROJECT_MARK_AT):
        return None
    return header.startswith(_checksum(path), _CHECKSUM_AT)


def faults(project: Project) -> Iterator[str]:
    """Yield a clause for each thing that is wrong with a project's rows. A row that cannot be read raises an error."""
    yield from _faults_of_files(project)
    if _count(project, override, _unknown(project, override.c.a) | _unknown(project, override.c.b)):
        yield "a decision names a record that is missing"
    if _count(project, delivery, _unknown(project, delivery.c.id)):
        yield "a record that went to Zotero is missing"
    if _has_gaps_in_history(project):
        yield "part of its history is missing"
    if project.current_run:
        yield from _faults_of_results(StoredOutcome(project))


def _count(project: Project, table: Table, *where: ColumnElement[bool]) -> int:
    return project.connection.execute(select(func.count()).where(project.owns(table), *where)).scalar_one()


def _faults_of_files(project: Project) -> Iterator[str]:
    stored = batch.c.state.not_in((BatchState.RECEIVING, BatchState.REMOVED)) & (batch.c.sha256 != "")
    for row in project.connection.execute(select(batch).where(project.owns(batch), stored)).all():
        digest = hashlib.sha256()
        for piece in originals.content(project, row.id):
            digest.update(piece)
        if digest.hexdigest() != row.sha256:
            yield f"its copy of {row.file} is not the file that was added"
        records = _count(project, record, record.c.batch_id == row.id, ~record.c.dropped)
        if row.state == BatchState.READY and records != row.records:
            yield f"records of {row.file} are missing"


def _has_gaps_in_history(project: Project) -> bool:
    """Look for missing numbers. Actions count from 1, and the overrides of each action from 0."""
    if _count(project, action) != project.next_id(action) - 1:
        return True
    with_all_overrides = (
        select(override.c.action_id)
        .where(project.owns(override))
        .group_by(override.c.action_id)
        .having(func.count() == func.max(override.c.id) + 1)
    )
    return _count(project, action, action.c.type.not_in(WITHOUT_OVERRIDES), action.c.id.not_in(with_all_overrides)) > 0


def _unknown(project: Project, column: Column[int]) -> ColumnElement[bool]:
    return column.not_in(select(record.c.id).where(project.owns(record)))


def _faults_of_results(outcome: StoredOutcome) -> Iterator[str]:
    for column in membership.c.id, decision.c.a, decision.c.b, cluster.c.kept:
        if outcome.count(column.table, _unknown(outcome.project, column)):
            yield "its results name a record that is missing"
    if not _counts_add_up(outcome):
        yield "its counts do not add up"
    if outcome.account.papers != outcome.cluster_count or verify_outcome(outcome).differences:
        yield "its clusters do not follow from its decisions"


def _counts_add_up(outcome: StoredOutcome) -> bool:
    connection = outcome.connection
    sizes = select(membership.c.cluster, func.count()).where(outcome.owns(membership)).group_by(membership.c.cluster)
    stated_sizes = select(cluster.c.id, cluster.c.size).where(outcome.owns(cluster))
    last_decision = select(func.coalesce(func.max(decision.c.id), -1)).where(outcome.owns(decision))
    return (
        set(connection.execute(stated_sizes)) == set(connection.execute(sizes))
        and outcome.count(cluster, cluster.c.counted) == outcome.cluster_count
        and outcome.count(membership) == outcome.about["records"]
        and outcome.count(decision) == connection.execute(last_decision).scalar_one() + 1
    )
