"""Takes files in and keeps their bytes. A run reads them: see `runs.read`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import select

from webapp import clock
from webapp.batch import intake
from webapp.errors import InputError, StorageError
from webapp.formats.types import InputFile
from webapp.store.database import Row
from webapp.store.folder import Store
from webapp.store.projects import NAME_LENGTH, Missing, Project
from webapp.store.runs import queue
from webapp.store.tables import batch, chunk

_CHUNK_BYTES = 2 << 20
_VISIBLE = ("waiting", "ready", "unmapped", "refused")
_KEPT = ("waiting", "ready", "unmapped")


class Receipt(NamedTuple):
    file: str
    batch: Row
    known: bool
    """Whether the project already had this very file, as `batch`."""


def upload(store: Store, project_id: int, file: InputFile, who: str) -> list[Receipt]:
    """Store a file, or each file in a zip, and ask for a run. Once this returns, the upload cannot be lost."""
    with store.read(project_id) as project:
        kind = project.kind
    return [receive(store, project_id, part, who, {}) for part in intake.unpacked(kind, file)]


def receive(store: Store, project_id: int, file: InputFile, who: str, mapping: dict[str, str]) -> Receipt:
    digest = file.sha256
    with store.write(project_id) as project:
        if twin := _twin(project, digest):
            return Receipt(file.name, twin, True)
        batch_id = project.next_id(batch)
        source = intake.source_name(file.name)[:NAME_LENGTH]
        values = {"file": file.name, "source": source, "sha256": digest, "who": who, "mapping": mapping}
        project.connection.execute(
            batch.insert().values(project_id=project_id, id=batch_id, state="receiving", created=clock.now(), **values)
        )
    try:
        _store_bytes(store, project_id, batch_id, file)
    except (StorageError, OSError):
        # What it has stored so far may be just what fills the disk.
        with suppress(StorageError), store.write(project_id) as project:
            update(project, batch_id, state="removed")
        raise
    with store.write(project_id) as project:
        if twin := _twin(project, digest):
            update(project, batch_id, state="removed")
            return Receipt(file.name, twin, True)
        update(project, batch_id, state="waiting")
        queue.add(project, "Files added")
        return Receipt(file.name, get(project, batch_id), False)


def _store_bytes(store: Store, project_id: int, batch_id: int, file: InputFile) -> None:
    for n, piece in enumerate(file.pieces(_CHUNK_BYTES)):
        with store.write(project_id) as project:
            project.connection.execute(
                chunk.insert().values(project_id=project_id, batch_id=batch_id, id=n, content=piece)
            )


def _twin(project: Project, digest: str) -> Row | None:
    query = select(batch).where(project.owns(batch), batch.c.sha256 == digest, batch.c.state.in_(_KEPT))
    return project.connection.execute(query).first()


def listed(project: Project) -> list[Row]:
    query = select(batch).where(project.owns(batch), batch.c.state.in_(_VISIBLE)).order_by(batch.c.id)
    return list(project.connection.execute(query))


def get(project: Project, batch_id: int) -> Row:
    query = select(batch).where(project.owns(batch), batch.c.id == batch_id, batch.c.state.in_(_VISIBLE))
    if row := project.connection.execute(query).first():
        return row
    raise Missing("This file is no longer in the project.")


def update(project: Project, batch_id: int, **values: Any) -> None:
    project.connection.execute(batch.update().where(project.owns(batch), batch.c.id == batch_id).values(values))


def content(project: Project, batch_id: int) -> Iterator[bytes]:
    query = select(chunk.c.content).where(project.owns(chunk), chunk.c.batch_id == batch_id).order_by(chunk.c.id)
    return iter(project.connection.scalars(query))


def map_columns(project: Project, batch_id: int, mapping: Mapping[str, str]) -> None:
    row = get(project, batch_id)
    if row.state != "unmapped":
        raise InputError(f"The columns of {row.file} have already been mapped.")
    if not mapping or set(mapping.values()) - {column.name for column in project.kind.columns}:
        raise InputError(f"Say which column holds the {project.kind.columns[0].label.lower()}, at least.")
    update(project, batch_id, state="waiting", mapping=dict(mapping))
    queue.add(project, "Columns mapped")


def remove(project: Project, batch_id: int) -> None:
    """Forget a file that was never read. One that was can only be withdrawn, as decisions may name its records."""
    row = get(project, batch_id)
    if row.state == "ready":
        raise InputError(f"{row.file} has been read in the meantime. Withdraw it instead.")
    update(project, batch_id, state="removed")
