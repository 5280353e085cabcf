"""Moves a project between machines as one file: a database of the same format that holds that project alone."""

import re
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, select
from sqlalchemy.exc import SQLAlchemyError

from webapp.batch.own_files import SQLITE_START
from webapp.common import clock
from webapp.common.controls import on_one_line
from webapp.common.errors import InputError, StorageError
from webapp.common.parts import in_parts
from webapp.formats.types import InputFile, Unreadable
from webapp.store import batches, projects, soundness, tables, text_index
from webapp.store.database import DamagedDatabase, Database
from webapp.store.folder import Store
from webapp.store.migrate import NewerFormat, is_current, migrate, revision_of
from webapp.store.projects import Project
from webapp.store.runs import execute, queue
from webapp.store.tables import BatchState, RunState, run

_PIECE_BYTES = 1 << 20
_FORBIDDEN_ON_WINDOWS = re.compile(r'[/\\:*?"<>|]')
_OF_BAD_ROWS = (SQLAlchemyError, InputError, ValueError, LookupError, TypeError, AttributeError, zlib.error)
"""The errors that reading a damaged row can raise."""


@contextmanager
def _scratch_database(store: Store, within: Path | None = None) -> Iterator[Database]:
    with (
        store.scratch_folder(within) as folder,
        closing(Database(folder / "project.twinsift", foreign=True)) as database,
    ):
        yield database


def file_name(project: Project) -> str:
    return _FORBIDDEN_ON_WINDOWS.sub("-", on_one_line(project.name)) + ".twinsift"


def export_project(store: Store, project_id: int, *elsewhere: Path) -> Iterator[bytes]:
    """Yield a project file. A full disk is when people most need a backup, so it may be built `elsewhere`."""
    places = [store.scratch]
    if not store.database.fits_a_copy():
        places += [*elsewhere, Path(tempfile.gettempdir())]
    roomiest = max(places, key=lambda place: shutil.disk_usage(place).free)
    with _scratch_database(store, roomiest) as target:
        migrate(target, backups=None)
        with store.read(project_id) as project:
            copy_id = _reserve(target, project)
            _copy(project, target, copy_id)
            with target.write() as connection:
                _finish(connection, copy_id, project)
        target.close()
        soundness.seal(target.path)
        with target.path.open("rb") as stream:
            yield from iter(partial(stream.read, _PIECE_BYTES), b"")


def import_projects(store: Store, file: InputFile) -> list[int]:
    """Import all the projects that a file holds, or none. A data folder's backup may hold several."""
    if not file.size:
        raise Unreadable(file.name, "it is empty. Export the project again, and wait for the download to finish.")
    if file.start(len(SQLITE_START)) != SQLITE_START:
        raise Unreadable(file.name, "it is not a Twinsift project file. Make one under a project's Settings.")
    with _scratch_database(store) as source:
        file.stream.seek(0)
        with source.path.open("wb") as stream:
            shutil.copyfileobj(file.stream, stream, _PIECE_BYTES)
        try:
            return _check_and_adopt(store, source)
        except NewerFormat as error:
            raise Unreadable(file.name, str(error).replace(str(source.path), "it")) from error
        except (DamagedDatabase, sqlite3.Error, *_OF_BAD_ROWS) as error:
            if str(store.database.path) in str(error):
                raise  # The fault is the data folder's, and not the file's.
            cause = f": {error}" if isinstance(error, DamagedDatabase) and not error.__cause__ else ""
            advice = "Nothing was imported. Export the project again, or use an earlier copy."
            raise Unreadable(file.name, f"it is damaged{cause}. {advice}") from error


def _check_and_adopt(store: Store, source: Database) -> list[int]:
    is_sealed = _check_file(source)
    migrate(source, backups=None)
    with source.read() as connection:
        found = [projects.load(connection, one.id) for one in reversed(projects.listed(connection))]
        if not found:
            raise DamagedDatabase("it holds no project")
        if not is_sealed:
            for project in found:
                for fault in soundness.faults(project):
                    raise DamagedDatabase(fault)
        return _adopt(store, found)


def _check_file(source: Database) -> bool:
    """Raise if the file as a whole is damaged or unsafe. Return whether a checksum vouches for it."""
    sealed = soundness.seal_holds(source.path)
    try:
        is_current(revision_of(source.path), source.path)
    except DamagedDatabase:
        raise DamagedDatabase("it is cut off, or is not a Twinsift project file") from None
    if sealed is False:
        raise DamagedDatabase("it has changed since it was exported")
    with source.read() as connection:
        ask = connection.exec_driver_sql
        # A view or a trigger would run the file's own SQL.
        if ask("SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')").first():
            raise DamagedDatabase("it holds SQL of its own")
        if not sealed and (ask("PRAGMA integrity_check").scalar() != "ok" or ask("PRAGMA foreign_key_check").first()):
            raise DamagedDatabase("parts of it are missing")
    return bool(sealed)


def _adopt(store: Store, originals: list[Project]) -> list[int]:
    """Copy projects in, and name them last. The worker purges a nameless one, so a killed import leaves nothing."""
    copies: list[int] = []
    try:
        with store.lock("import"):
            for original in originals:
                copies.append(_reserve(store.database, original))
                _copy(original, store.database, copies[-1])
                _index(original, store.database, copies[-1])
            with store.database.write() as connection:
                for copy_id, original in zip(copies, originals, strict=True):
                    _finish(connection, copy_id, original)
    except BaseException:
        with suppress(StorageError):
            for copy_id in copies:
                with store.work_lock(copy_id):
                    execute.work_on(store, copy_id)
        raise
    return copies


def _index(original: Project, target: Database, copy_id: int) -> None:
    records = select(tables.record.c.id, tables.record.c.input_id, tables.record.c.data)
    for rows in in_parts(original.connection.execute(records.where(original.owns(tables.record)))):
        target.insert_many(text_index.table, text_index.rows_of_stored(copy_id, original.kind, rows))


def _reserve(target: Database, original: Project) -> int:
    """Add a project that has no name yet, and return its id."""
    values: dict[str, Any] = {"kind": original.kind.name, "settings": dict(original.settings), "created": clock.now()}
    with target.write() as connection:
        return int(connection.execute(tables.project.insert().values(values)).lastrowid)


def _finish(connection: Connection, copy_id: int, original: Project) -> None:
    """Name a copy, and ask for a run if its original was not up to date."""
    name = projects.numbered_name(connection, projects.clean_name(original.name))
    connection.execute(tables.project.update().where(tables.project.c.id == copy_id).values(name=name))
    has_unread_files = bool(batches.listed(original, tables.batch.c.state == BatchState.WAITING))
    if has_unread_files or not queue.is_up_to_date(original):
        queue.add(projects.load(connection, copy_id), "Project imported")


def _copy(original: Project, target: Database, copy_id: int) -> None:
    def copy_rows(table: Table, where: ColumnElement[bool], **new: Any) -> None:
        rows = original.connection.execute(select(table).where(where)).mappings()
        target.insert_many(table, ({**row, **new} for row in rows))

    for table in tables.OF_PROJECT:
        copy_rows(table, original.owns(table), project_id=copy_id)
    # Only finished runs travel: consent to send pairs to a provider was given on this machine alone.
    finished = select(run).where(original.owns(run), run.c.state == RunState.DONE).order_by(run.c.id)
    for row in original.connection.execute(finished).mappings().all():
        is_current_run = row["id"] == original.current_run
        with target.write() as connection:
            run_id = connection.execute(run.insert().values({**row, "id": None, "project_id": copy_id})).lastrowid
            if is_current_run:
                its_row = tables.project.update().where(tables.project.c.id == copy_id)
                connection.execute(its_row.values(current_run=run_id))
        for table in tables.OF_RUN if is_current_run else [tables.change]:
            copy_rows(table, table.c.run_id == row["id"], run_id=run_id)
