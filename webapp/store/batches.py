"""Takes files in and keeps their bytes. A run reads them: see `runs.read`."""

import tempfile
from collections.abc import Container, Iterable, Iterator, Mapping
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
from webapp.store import originals, rounds, searches
from webapp.store.database import Row
from webapp.store.folder import Store
from webapp.store.projects import Missing, Project
from webapp.store.runs import queue
from webapp.store.tables import action, batch, chunk, passed_over, search

_ABANDONED_AFTER = timedelta(days=1)
_VISIBLE = ("waiting", "ready", "unmapped", "refused")
_KEPT = ("waiting", "ready", "unmapped")


class Receipt(NamedTuple):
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
    """The batch whose search it joins."""


_UPLOAD = Provenance()


def upload(store: Store, project_id: int, file: InputFile, who: str, mapping: Mapping[str, str] = {}) -> list[Receipt]:
    """Store a file, or each file in a zip, and ask for a run. Once this returns, the upload cannot be lost."""
    with store.read(project_id) as project:
        kind = project.kind
    return [receive(store, project_id, part, who, dict(mapping)) for part in intake.unpacked(kind, file)]


def receive(
    store: Store, project_id: int, file: InputFile, who: str, mapping: dict[str, str], offer: Provenance = _UPLOAD
) -> Receipt:
    with store.read(project_id) as project:
        kind = project.kind
    file = kind.reader.worth_storing(file)
    digest = file.sha256
    with store.write(project_id) as project:
        if twin := twin_of(project, file, offer):
            return _repeated(project, file, twin)
        batch_id = _insert(
            project, file.name, who, state="receiving", sha256=digest, mapping=mapping, options=file.options
        )
    try:
        originals.save(store, project_id, batch_id, file)
    except (StorageError, OSError, KeyboardInterrupt):
        # What it has stored so far may be just what fills the disk.
        with suppress(StorageError):
            with store.write(project_id) as project:
                update(project, batch_id, state="removed")
            discard_removed(store, project_id)
        raise
    with store.write(project_id) as project:
        if twin := twin_of(project, file, offer):
            update(project, batch_id, state="removed")
            return _repeated(project, file, twin)
        if offer.replaces:
            update(project, batch_id, search_id=offer.replaces.search_id, origin=offer.replaces.origin)
        elif offer.recognised:
            place(project, batch_id, file.name, offer.recognised, offer.role)
        update(project, batch_id, state="waiting")
        queue.add(project, "Files added")
        return Receipt(file.name, get(project, batch_id), False)


def discard_removed(store: Store, project_id: int) -> None:
    """Give back the room of the files that were removed, and of uploads that were cut off long ago."""
    abandoned = (batch.c.state == "receiving") & (batch.c.created < (datetime.now(UTC) - _ABANDONED_AFTER).isoformat())
    with store.read(project_id) as project:
        unwanted = select(batch.c.id).where(project.owns(batch), (batch.c.state == "removed") | abandoned)
        with_bytes = select(chunk.c.batch_id).where(project.owns(chunk), chunk.c.batch_id.in_(unwanted)).distinct()
        removed = project.connection.scalars(with_bytes).all()
    if removed:
        store.database.delete_many(chunk, project.owns(chunk), chunk.c.batch_id.in_(removed), size=4)
        store.database.shrink()


def twin_of(project: Project, file: InputFile, offer: Provenance) -> Row | None:
    """The batch that this file repeats. A search that is run again may find the very same records, and repeats none."""
    same_bytes = _with_search(project).where(batch.c.sha256 == file.sha256, batch.c.state.in_(_KEPT))
    twins = project.connection.execute(same_bytes.order_by(batch.c.id.desc())).all()
    closed = rounds.closed_batches(project) if twins else set()

    def role_of(twin: Row) -> Role:
        return "screened" if twin.id in closed else twin.role or "hits"

    for twin in twins:
        if role_of(twin) in (offer.role, "reference"):
            return twin
    for twin in twins:
        if twin.file != file.name or twin.id in offer.claimed or (twin.id in closed and offer.role != "hits"):
            continue
        # A screened file that has lain unchanged since it was added is not the result of a new search.
        is_old = offer.modified and offer.modified.replace(microsecond=0) <= datetime.fromisoformat(twin.created)
        if is_old or (role_of(twin), offer.role) != ("screened", "hits"):
            return twin
    return None


def _repeated(project: Project, file: InputFile, twin: Row) -> Receipt:
    if file.name != twin.file:
        pass_over(project, [ManifestLine.of_repeat(file.name, twin.file, file.sha256)])
    return Receipt(file.name, twin, True)


def place(project: Project, batch_id: int, file: str, recognised: Search, role: Role) -> None:
    """Put a file that has just been read into its search."""
    its_search = searches.for_file(project, file, recognised, role)
    update(project, batch_id, search_id=its_search.id, origin=recognised.origin)


def _with_search(project: Project) -> Select[Any]:
    """Batches with the `source` and the `role` that their searches give them, which are null until they are read."""
    of_batch = (search.c.project_id == batch.c.project_id) & (search.c.id == batch.c.search_id)
    columns = select(batch, search.c.name.label("source"), search.c.role)
    return columns.outerjoin_from(batch, search, of_batch).where(project.owns(batch))


def listed(project: Project, *conditions: ColumnElement[bool]) -> list[Row]:
    query = _with_search(project).where(batch.c.state.in_(_VISIBLE), *conditions).order_by(batch.c.id)
    return list(project.connection.execute(query))


def has_any(project: Project) -> bool:
    query = select(batch.c.id).where(project.owns(batch), batch.c.state.in_(_VISIBLE)).limit(1)
    return project.connection.scalar(query) is not None


def get(project: Project, batch_id: int) -> Row:
    for row in listed(project, batch.c.id == batch_id):
        return row
    raise Missing("This file is no longer in the project.")


def update(project: Project, batch_id: int, **values: Any) -> None:
    project.connection.execute(batch.update().where(project.owns(batch), batch.c.id == batch_id).values(values))


@contextmanager
def opened(store: Store, project_id: int, row: Row, options: Mapping[str, Any]) -> Iterator[InputFile]:
    """The batch's original, to be read with these options."""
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
    if row.state == "ready":
        # No two readings of a batch get one number, since each that succeeds is an action.
        update(project, batch_id, request=how | {"who": who, "reading": project.next_id(action)}, error="")
    elif row.sha256:
        update(project, batch_id, state="waiting", **how)
    else:
        raise InputError(f"{row.file} was not stored, so it cannot be read again. Add it anew.")
    queue.add(project, "File read again")


def confirm_columns(project: Project, batch_id: int) -> None:
    update(project, batch_id, check=get(project, batch_id).check | {"guessed": False}, error="")


def is_outdated(row: Row) -> bool:
    """Whether today's readers may make more of it."""
    return bool(row.state != "waiting" and row.sha256 and row.readers < intake.READERS and not row.request)


def refuse(project: Project, who: str, error: Unreadable) -> None:
    """Keep a row for a file that could not even be stored, so that it is not forgotten."""
    _insert(project, error.file, who, state="refused", sha256="", error=error.cause)


def _insert(project: Project, file: str, who: str, **values: Any) -> int:
    batch_id = project.next_id(batch)
    project.connection.execute(
        batch.insert().values(project_id=project.id, id=batch_id, file=file, who=who, created=clock.now(), **values)
    )
    return batch_id


def remove(project: Project, batch_id: int) -> None:
    """Forget a file that was never read. One that was can only be withdrawn, as decisions may name its records."""
    row = get(project, batch_id)
    if row.state == "ready":
        raise InputError(f"{row.file} has been read in the meantime. Withdraw it instead.")
    update(project, batch_id, state="removed")


_LEFT_OUT = {
    "refused": "",
    "unmapped": "its columns have not been mapped",
    "waiting": "it has not been read yet",
    "ready": "no run has finished since it was added",
}


def pass_over(project: Project, passed: Iterable[ManifestLine]) -> None:
    """Keep the lines of files that are not stored. A file that is offered again has one line, the latest."""
    for line in passed:
        values = line._asdict() | {"project_id": project.id}
        project.connection.execute(passed_over.insert().prefix_with("OR REPLACE").values(values))


def manifest(project: Project, in_results: Container[int]) -> list[ManifestLine]:
    """`in_results` has the batches of the published run."""
    columns = select(batch.c.id, batch.c.file, batch.c.sha256, batch.c.state, batch.c.error, batch.c.withdrawn)
    query = columns.where(project.owns(batch), batch.c.state.in_(_LEFT_OUT)).order_by(batch.c.id)
    found = []
    first_with: dict[str, Row] = {}
    for row in project.connection.execute(query):
        if row.id in in_results:
            twin = first_with.setdefault(row.sha256, row)
            remark = "" if twin is row else f"it is the same file as {twin.file}, in another round or role"
            found.append(ManifestLine(row.file, "taken", remark, row.sha256))
        elif row.withdrawn:
            found.append(ManifestLine(row.file, "skipped", "it was withdrawn", row.sha256))
        else:
            found.append(ManifestLine(row.file, "refused", _LEFT_OUT[row.state] or row.error.rstrip("."), row.sha256))
    passed = select(*(passed_over.c[name] for name in ManifestLine._fields)).where(project.owns(passed_over))
    return found + [ManifestLine(*row) for row in project.connection.execute(passed.order_by(passed_over.c.file))]
