"""Takes files in, keeps their bytes, and says what became of each. A run reads them: see `runs.read`."""

import tempfile
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, select

from webapp.audit.batches import ManifestLine
from webapp.audit.searches import Search
from webapp.batch import intake
from webapp.common import clock
from webapp.common.errors import InputError, StorageError
from webapp.engine.types import Role
from webapp.formats.types import InputFile, Unreadable
from webapp.store import manifest, originals, rounds, saving, searches
from webapp.store.database import Row
from webapp.store.folder import Store
from webapp.store.manifest import VISIBLE_STATES
from webapp.store.projects import Missing, Project
from webapp.store.runs import queue
from webapp.store.tables import BatchState, action, batch, chunk, search

_ABANDONED_AFTER = timedelta(days=1)
_KEPT = (BatchState.WAITING, BatchState.READY, BatchState.UNMAPPED)


class Receipt(NamedTuple):
    """What came of offering one file."""

    file: str
    batch: Row
    known: bool
    """Whether the project already had this very file, as `batch`."""


class Provenance(NamedTuple):
    """What is known of a file before it is stored. A plain upload knows none of it."""

    role: Role = "hits"
    recognised: Search | None = None
    modified: datetime | None = None
    claimed: Container[int] = ()
    """The batches that the command's other files have turned out to be."""
    replaces: Row | None = None
    """The batch whose place it takes, and whose search it joins."""


_UPLOAD = Provenance()


def upload(store: Store, project_id: int, file: InputFile, who: str, mapping: Mapping[str, str] = {}) -> list[Receipt]:
    """Store a file, or each file in a zip, and ask for a run. Once this returns, the upload cannot be lost."""
    with store.read(project_id) as project:
        kind = project.kind
    return [receive(store, project_id, part, who, dict(mapping)) for part in intake.unpacked(kind, file)]


def receive(
    store: Store, project_id: int, file: InputFile, who: str, mapping: dict[str, str], provenance: Provenance = _UPLOAD
) -> Receipt:
    """Store one file and ask for a run, unless the project has that file already."""
    with store.read(project_id) as project:
        kind = project.kind
    file = kind.reader.worth_storing(file)
    digest = file.sha256  # It takes a pass over the file, which must not hold up other writers.
    with store.write(project_id) as project:
        twin = _twin_of(project, file, provenance)
        if twin:
            return _repeated(project, file, twin)
        batch_id = _insert(
            project, file.name, who, state=BatchState.RECEIVING, sha256=digest, mapping=mapping, options=file.options
        )
    _save_or_discard(store, project_id, batch_id, file)
    with store.write(project_id) as project:
        # The same file may have arrived from another tab while this one was being stored.
        twin = _twin_of(project, file, provenance)
        if twin:
            update(project, batch_id, state=BatchState.REMOVED)
            return _repeated(project, file, twin)
        if provenance.replaces:
            update(project, batch_id, search_id=provenance.replaces.search_id, origin=provenance.replaces.origin)
        elif provenance.recognised:
            place(project, batch_id, file.name, provenance.recognised, provenance.role)
        update(project, batch_id, state=BatchState.WAITING)
        queue.add(project, "Files added")
        return Receipt(file.name, get(project, batch_id), known=False)


def _save_or_discard(store: Store, project_id: int, batch_id: int, file: InputFile) -> None:
    try:
        saving.save(store, project_id, batch_id, file)
    except (StorageError, OSError, KeyboardInterrupt):
        # What it has stored so far may be just what fills the disk.
        with suppress(StorageError):
            with store.write(project_id) as project:
                update(project, batch_id, state=BatchState.REMOVED)
            discard_removed(store, project_id)
        raise


def discard_removed(store: Store, project_id: int) -> None:
    """Give back the room of the files that were removed, and of uploads that were cut off long ago."""
    long_ago = (datetime.now(UTC) - _ABANDONED_AFTER).isoformat()
    abandoned = (batch.c.state == BatchState.RECEIVING) & (batch.c.created < long_ago)
    with store.read(project_id) as project:
        unwanted = select(batch.c.id).where(project.owns(batch), (batch.c.state == BatchState.REMOVED) | abandoned)
        with_bytes = select(chunk.c.batch_id).where(project.owns(chunk), chunk.c.batch_id.in_(unwanted)).distinct()
        removed = project.connection.scalars(with_bytes).all()
    if removed:
        store.database.delete_many(chunk, project.owns(chunk), chunk.c.batch_id.in_(removed))
        store.database.shrink()


def _twin_of(project: Project, file: InputFile, provenance: Provenance) -> Row | None:
    """Return the batch that this file repeats, if any.

    The same bytes are not always a repeat. A search that is run again may find the very same records.
    """
    same_bytes = _with_search(project).where(batch.c.sha256 == file.sha256, batch.c.state.in_(_KEPT))
    twins = project.connection.execute(same_bytes.order_by(batch.c.id.desc())).all()
    closed = rounds.closed_batches(project) if twins else set()

    def role_of(twin: Row) -> Role:
        if twin.id in closed:
            return "screened"
        return twin.role or "hits"

    for twin in twins:
        if role_of(twin) in (provenance.role, "reference"):
            return twin
    # In another role, it is the same file only if it has the same name too.
    for twin in twins:
        if twin.file != file.name or twin.id in provenance.claimed:
            continue
        if twin.id in closed and provenance.role != "hits":
            continue
        may_be_a_new_search = role_of(twin) == "screened" and provenance.role == "hits"
        if not may_be_a_new_search or _is_unchanged_since(twin, provenance.modified):
            return twin
    return None


def _is_unchanged_since(twin: Row, modified: datetime | None) -> bool:
    """Return whether a file has lain unchanged since its twin was added, and so is not the result of a new search."""
    return modified is not None and modified.replace(microsecond=0) <= datetime.fromisoformat(twin.created)


def _repeated(project: Project, file: InputFile, twin: Row) -> Receipt:
    if file.name != twin.file:
        manifest.pass_over(project, [ManifestLine.of_repeat(file.name, twin.file, file.sha256)])
    return Receipt(file.name, twin, known=True)


def place(project: Project, batch_id: int, file: str, recognised: Search, role: Role) -> None:
    """Put a file that has just been read into its search."""
    its_search = searches.for_file(project, file, recognised, role)
    update(project, batch_id, search_id=its_search.id, origin=recognised.origin)


def _with_search(project: Project) -> Select[Any]:
    """Select batches with the `source` and the `role` of their searches, which are null until they are read."""
    of_batch = (search.c.project_id == batch.c.project_id) & (search.c.id == batch.c.search_id)
    columns = select(batch, search.c.name.label("source"), search.c.role)
    return columns.outerjoin_from(batch, search, of_batch).where(project.owns(batch))


def listed(project: Project, *conditions: ColumnElement[bool]) -> list[Row]:
    query = _with_search(project).where(batch.c.state.in_(VISIBLE_STATES), *conditions).order_by(batch.c.id)
    return list(project.connection.execute(query))


def has_any(project: Project) -> bool:
    query = select(batch.c.id).where(project.owns(batch), batch.c.state.in_(VISIBLE_STATES)).limit(1)
    return project.connection.scalar(query) is not None


def get(project: Project, batch_id: int) -> Row:
    found = listed(project, batch.c.id == batch_id)
    if not found:
        raise Missing("This file is no longer in the project.")
    return found[0]


def update(project: Project, batch_id: int, **values: Any) -> None:
    project.connection.execute(batch.update().where(project.owns(batch), batch.c.id == batch_id).values(values))


@contextmanager
def opened(store: Store, project_id: int, row: Row, options: Mapping[str, Any]) -> Iterator[InputFile]:
    """Open a batch's original file, to be read with these options."""
    with tempfile.TemporaryFile(dir=store.folder) as stream:
        with store.read(project_id) as project:
            stream.writelines(originals.content(project, row.id))
        yield InputFile(row.file, stream, **options)


def read_again(
    project: Project, who: str, batch_id: int, mapping: Mapping[str, str], options: Mapping[str, Any]
) -> None:
    """Ask for a file to be read in another way, or by today's readers. The next run does it."""
    row = get(project, batch_id)
    how = {"mapping": intake.checked_mapping(project.kind, mapping), "options": dict(options)}
    if row.state == BatchState.READY:
        # No two readings of a batch get one number, since each that succeeds is an action.
        update(project, batch_id, request=how | {"who": who, "reading": project.next_id(action)}, error="")
    elif row.sha256:
        update(project, batch_id, state=BatchState.WAITING, **how)
    else:
        raise InputError(f"{row.file} was not stored, so it cannot be read again. Add it anew.")
    queue.add(project, "File read again")


def confirm_columns(project: Project, batch_id: int) -> None:
    update(project, batch_id, check=get(project, batch_id).check | {"guessed": False}, error="")


def is_outdated(row: Row) -> bool:
    """Return whether today's readers may make more of a batch than those that read it."""
    return bool(row.state != BatchState.WAITING and row.sha256 and row.readers < intake.READERS and not row.request)


def refuse(project: Project, who: str, error: Unreadable) -> None:
    """Keep a row for a file that could not even be stored, so that it is not forgotten."""
    _insert(project, error.file, who, state=BatchState.REFUSED, sha256="", error=error.cause)


def _insert(project: Project, file: str, who: str, **values: Any) -> int:
    batch_id = project.next_id(batch)
    project.connection.execute(
        batch.insert().values(project_id=project.id, id=batch_id, file=file, who=who, created=clock.now(), **values)
    )
    return batch_id


def remove(project: Project, batch_id: int) -> None:
    """Forget a file that was never read. One that was can only be withdrawn, as decisions may name its records."""
    row = get(project, batch_id)
    if row.state == BatchState.READY:
        raise InputError(f"{row.file} has been read in the meantime. Withdraw it instead.")
    update(project, batch_id, state=BatchState.REMOVED)
