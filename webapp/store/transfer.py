"""Moves a project between machines as one file: a database of the same format that holds that project alone."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, select
from sqlalchemy.exc import SQLAlchemyError

from webapp import clock
from webapp.errors import InputError, StorageError
from webapp.formats.types import InputFile, Unreadable
from webapp.store import projects, search, tables
from webapp.store.database import Database, in_parts
from webapp.store.folder import Store
from webapp.store.migrate import migrate, revision_of
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.runs import queue
from webapp.store.tables import run

_SQLITE = b"SQLite format 3\0"


@contextmanager
def _scratch_database(store: Store) -> Iterator[Database]:
    with (
        tempfile.TemporaryDirectory(dir=store.scratch) as folder,
        closing(Database(Path(folder, "project.twinsift"), foreign=True)) as database,
    ):
        yield database


def export_project(store: Store, project_id: int) -> Iterator[bytes]:
    with _scratch_database(store) as target:
        migrate(target, backups=None)
        with store.read(project_id) as project:
            copy_id = _reserve(target, project)
            _copy(project, target, copy_id)
            with target.write() as connection:
                _name(connection, copy_id, project.name)
        with target.path.open("rb") as stream:
            yield from iter(partial(stream.read, 1 << 20), b"")


def import_project(store: Store, file: InputFile) -> int:
    if file.start(len(_SQLITE)) != _SQLITE:
        raise Unreadable(file.name, "it is not a Twinsift project file. Make one under a project's Settings.")
    with _scratch_database(store) as source:
        file.stream.seek(0)
        with source.path.open("wb") as stream:
            shutil.copyfileobj(file.stream, stream)
        _check(source, file.name)
        try:
            with source.read() as connection:
                only = connection.scalars(select(tables.project.c.id).where(tables.project.c.name.is_not(None))).one()
                return _adopt(store, projects.load(connection, only))
        except (SQLAlchemyError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise Unreadable(file.name, "it is damaged, or does not hold exactly one project.") from error


def _check(source: Database, name: str) -> None:
    try:
        if revision_of(source.path) is None:
            raise StorageError("It is empty.")
        with source.read() as connection:
            sound = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            # A view or a trigger would run the file's own SQL.
            code = connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')").first()
        if code or not sound:
            raise StorageError("It is damaged.")
        migrate(source, backups=None)
    except StorageError as error:
        raise Unreadable(name, str(error).replace(f" ({source.path})", "").replace(str(source.path), "it")) from error


def _adopt(store: Store, original: Project) -> int:
    """Until it is named, the copy is one that the worker would purge, so a failed import leaves nothing."""
    with store.lock("import"):
        copy_id = _reserve(store.database, original)
        _copy(original, store.database, copy_id)
        records = select(tables.record.c.id, tables.record.c.input_id, tables.record.c.data)
        for rows in in_parts(original.connection.execute(records.where(original.owns(tables.record)))):
            words = search.rows(copy_id, ((row.id, row.input_id, original.kind.summary(row.data)) for row in rows))
            store.database.insert_many(search.table, words)
        last = queue.latest(original)
        with store.database.write() as connection:
            _name(connection, copy_id, projects.numbered_name(connection, projects.clean_name(original.name)))
            copy = projects.load(connection, copy_id)
            if copy.current_run and StoredOutcome(copy).counts.clusters != StoredOutcome(copy).cluster_count:
                raise InputError("The project file is damaged: its counts do not add up.")
            if last and last.state != "done":
                queue.add(copy, "Project imported")
    return copy_id


def _reserve(target: Database, original: Project) -> int:
    values: dict[str, Any] = {"kind": original.kind.name, "settings": dict(original.settings), "created": clock.now()}
    values["round_dates"] = original.round_dates
    with target.write() as connection:
        return int(connection.execute(tables.project.insert().values(values)).lastrowid)


def _name(connection: Connection, project_id: int, name: str) -> None:
    connection.execute(tables.project.update().where(tables.project.c.id == project_id).values(name=name))


def _copy(original: Project, target: Database, copy_id: int) -> None:
    def copy_rows(table: Table, where: ColumnElement[bool], **new: Any) -> None:
        rows = original.connection.execute(select(table).where(where)).mappings()
        target.insert_many(table, ({**row, **new} for row in rows), size=2 if table is tables.chunk else 2000)

    for table in tables.OF_PROJECT:
        copy_rows(table, original.owns(table), project_id=copy_id)
    # Only finished runs travel: consent to send pairs to a provider was given on this machine alone.
    finished = select(run).where(original.owns(run), run.c.state == "done").order_by(run.c.id)
    for row in original.connection.execute(finished).mappings().all():
        with target.write() as connection:
            run_id = connection.execute(run.insert().values({**row, "id": None, "project_id": copy_id})).lastrowid
            if current := row["id"] == original.current_run:
                connection.execute(
                    tables.project.update().where(tables.project.c.id == copy_id).values(current_run=run_id)
                )
        for table in tables.OF_RUN if current else [tables.change]:
            copy_rows(table, table.c.run_id == row["id"], run_id=run_id)
