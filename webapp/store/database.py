"""Connections and transactions on one SQLite file."""

import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeAlias

import orjson
import sqlalchemy
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import JSON, URL, ColumnElement, Connection, Table, create_engine, event, func, select, tuple_
from sqlalchemy.exc import DBAPIError

from webapp.common.errors import StorageError
from webapp.common.parts import in_parts
from webapp.store.tables import OF_BYTES, PackedJSON

Row: TypeAlias = sqlalchemy.Row[*tuple[Any, ...]]

DISK_FULL = "The disk is full. Free some space and try again; nothing already saved was harmed"
_WAIT_SECONDS = 120
_ROWS_A_COMMIT = 2000
_PIECES_A_COMMIT = 2
"""For the tables whose rows are pieces of files, of up to 2 MB each."""
_PAGES_A_COMMIT = 64
SPARE_BYTES = 8 << 20
"""The room that is kept for decisions and for deleting, twice over: as free space, and as a spare file to give up."""
_ROOM_TO_OPEN = 1 << 20
"""Even to read, SQLite makes a file beside the database."""
_OLDEST_SQLITE = (3, 31)
_FAULTS = {
    "SQLITE_FULL": DISK_FULL,
    "SQLITE_IOERR": "The disk could not be read or written, and may be full; nothing already saved was harmed",
    "SQLITE_READONLY": "The data folder is read-only",
    "SQLITE_CANTOPEN": "The database cannot be opened. Check the data folder's permissions and free space",
    "SQLITE_NOTADB": "The file is not a Twinsift database",
    "SQLITE_CORRUPT": "The database is damaged",
    "SQLITE_BUSY": "Another program has held the database for too long. Close it and try again",
}
_PRAGMAS = (
    "foreign_keys = ON",
    f"journal_size_limit = {64 << 20}",
    # Some builds overwrite all that is deleted, for which a full disk has no room.
    "secure_delete = FAST",
    # Without this, macOS leaves what was committed in the drive's cache, where a power cut loses it.
    "fullfsync = ON",
)
_PRAGMAS_AT_HOME = ("journal_mode = WAL", "synchronous = FULL")
_PRAGMAS_IF_FOREIGN = ("trusted_schema = OFF",)


class DamagedDatabase(StorageError):
    """The file itself is at fault, and not the disk."""


class Database:
    def __init__(self, path: Path, *, foreign: bool = False) -> None:
        """Open a database. A `foreign` one travels: it has no write-ahead log, and its schema is not trusted."""
        self.path = path
        self._spare = _beside(path, "spare")
        if self._free_bytes() < _ROOM_TO_OPEN:
            self._give_up_spare()
        self._writer = threading.Lock()
        self._turnstile = nullcontext() if foreign else _lock_beside(path, "turn")
        self._write_lock = nullcontext() if foreign else _lock_beside(path, "write")
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            json_serializer=_as_json,
            json_deserializer=orjson.loads,
            hide_parameters=True,
            pool_size=16,
            max_overflow=-1,
        )
        pragmas = _PRAGMAS + (_PRAGMAS_IF_FOREIGN if foreign else _PRAGMAS_AT_HOME)
        event.listen(self._engine, "connect", lambda connection, _: _configure(connection, pragmas))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Read from one snapshot, which never blocks a writer."""
        with explained(self.path), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self, *, bulk: bool = False) -> Iterator[Connection]:
        """Write in one transaction.

        A `bulk` write is part of an upload, a run or an import. It is refused before the disk is quite full.
        """
        with self._alone():
            try:
                with explained(self.path), self._engine.begin() as connection:
                    if bulk and self._require_room(connection) > SPARE_BYTES // 2:
                        # Under a quota this fails first. Left to itself, SQLite would ignore that and fill the log too.
                        connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()
                    if self._free_bytes() < SPARE_BYTES:
                        self._make_room(bulk)
                    # The lock comes before any reading: SQLite does not wait when a read turns into a write.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                    yield connection
                    if bulk:
                        self._require_room(connection)
            except StorageError:
                self._make_room(bulk)
                raise

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Hold the writers' lock, which every commit and every checkpoint of every process takes.

        SQLite's own lock leaves checkpoints out, and before 3.51.3 a commit during one can corrupt the database.
        """
        with self._writer, ExitStack() as held:
            # Waiting writers poll rather than queue, so a busy process would starve the others. A writer holds the
            # turnstile while it waits, and the one that has just written cannot get past it to write again.
            with explained(self.path), self._turnstile:
                held.enter_context(self._write_lock)
            yield

    def insert_many(self, table: Table, rows: Iterable[dict[str, Any]], size: int | None = None) -> None:
        """Insert in short transactions, so that other writers get their turn."""
        for part in in_parts(rows, size or _rows_a_commit(table)):
            insert = insertion(table, part)
            with self.write(bulk=True) as connection:
                insert(connection)

    def delete_many(self, table: Table, *where: ColumnElement[bool], size: int | None = None) -> None:
        """Delete in short transactions, so that other writers get their turn."""
        size = size or _rows_a_commit(table)
        key = table.primary_key.columns
        some = table.delete().where(tuple_(*key).in_(select(*key).where(*where).limit(size)))
        while True:
            with self.write() as connection:
                if connection.execute(some).rowcount < size:
                    return

    def shrink(self) -> None:
        """Give the room that deleted rows took back to the disk."""
        while True:
            with self.write() as connection:
                free = connection.exec_driver_sql("PRAGMA freelist_count").scalar_one()
                for _ in range(min(free, _PAGES_A_COMMIT)):
                    connection.exec_driver_sql("PRAGMA incremental_vacuum(1)")
                if connection.exec_driver_sql("PRAGMA freelist_count").scalar_one() == free:
                    break
        with self._alone():
            self._empty_log()

    def tidy(self) -> None:
        """Use an idle moment to finish a shrinking that a download held up, and to set room aside again."""
        with suppress(StorageError, OSError):
            if _beside(self.path, "wal").stat().st_size:
                with self._alone():
                    self._empty_log()
            if not self._spare.exists() and self._free_bytes() > 3 * SPARE_BYTES:
                # Random, since some disks store zeros in no room.
                self._spare.write_bytes(os.urandom(SPARE_BYTES))

    def _empty_log(self) -> None:
        """Move the log into the database as far as readers allow, since waiting for them would hold up every writer.

        The caller holds the writers' lock.
        """
        with explained(self.path), closing(sqlite3.connect(self.path, timeout=0)) as connection:
            try:
                connection.execute("PRAGMA fullfsync = ON")
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise

    def fits_a_copy(self) -> bool:
        """Return whether the database's own disk has room for a copy of it."""
        with self.read() as connection:
            return self._free_bytes() > _size(connection) + 2 * SPARE_BYTES

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self.path.parent).free

    def _require_room(self, connection: Connection) -> int:
        """Raise if the disk is too full for bulk. Return how much the file has yet to grow by what is in the log."""
        only_in_log = _size(connection) - self.path.stat().st_size
        if self._free_bytes() - max(only_in_log, 0) < SPARE_BYTES:
            raise StorageError(f"{DISK_FULL} ({self.path}).")
        return only_in_log

    def _make_room(self, bulk: bool) -> None:
        if not bulk:
            self._give_up_spare()
        with suppress(StorageError):
            self._empty_log()

    def _give_up_spare(self) -> None:
        with suppress(OSError):
            self._spare.unlink()

    def mark_stuck(self, stuck: bool) -> None:
        """Tell readers that nothing can be written. The mark is an empty file, for which even a full disk has room."""
        with suppress(OSError):
            if stuck:
                _beside(self.path, "stuck").touch()
            else:
                _beside(self.path, "stuck").unlink()

    def close(self) -> None:
        self._engine.dispose()


def require_sqlite() -> None:
    """Raise if this Python's SQLite is too old, or was built without a part that the store uses."""
    lacks = []
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        lacks.append(f"is older than {'.'.join(map(str, _OLDEST_SQLITE))}")
    trials = {"FTS5": "CREATE VIRTUAL TABLE trial USING fts5(words)", "JSON": "SELECT * FROM json_each('[]')"}
    with closing(sqlite3.connect(":memory:")) as connection:
        for part, statement in trials.items():
            try:
                connection.execute(statement)
            except sqlite3.Error:
                lacks.append(f"was built without {part}")
    if lacks:
        raise StorageError(
            f"Twinsift cannot keep projects with this Python, whose SQLite ({sqlite3.sqlite_version}) "
            f"{' and '.join(lacks)}. Install Python from python.org, and start Twinsift with that."
        )


def _configure(connection: sqlite3.Connection, pragmas: Iterable[str]) -> None:
    is_new = connection.execute("PRAGMA page_count").fetchone() == (0,)
    if is_new:
        connection.executescript("PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL")
    for pragma in pragmas:
        connection.execute(f"PRAGMA {pragma}")


def _rows_a_commit(table: Table) -> int:
    return _PIECES_A_COMMIT if table in OF_BYTES else _ROWS_A_COMMIT


def _size(connection: Connection) -> int:
    pages = connection.exec_driver_sql("PRAGMA page_count").scalar_one()
    page_size = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
    return int(pages * page_size)


def _beside(database: Path, ending: str) -> Path:
    return database.with_name(f"{database.name}-{ending}")


def _lock_beside(database: Path, ending: str) -> BaseFileLock:
    return FileLock(_beside(database, ending), timeout=_WAIT_SECONDS, poll_interval=0.002)


def is_stuck(connection: Connection) -> bool:
    return _beside(Path(str(connection.engine.url.database)), "stuck").exists()


def _as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def _encoder(type_: object) -> Callable[[Any], str | bytes | None] | None:
    if isinstance(type_, PackedJSON):
        return PackedJSON.pack
    if isinstance(type_, JSON) and type_.none_as_null:
        return lambda value: None if value is None else _as_json(value)
    return _as_json if isinstance(type_, JSON) else None


def insertion(table: Table, rows: Sequence[Mapping[str, Any]]) -> Callable[[Connection], object]:
    """Encode whole rows now, and return a function that inserts them. So the write lock is held only for that."""
    columns = [(column.name, _encoder(column.type)) for column in table.columns]
    values = [tuple([encode(row[name]) if encode else row[name] for name, encode in columns]) for row in rows]
    names = ", ".join(f'"{name}"' for name, _ in columns)
    statement = f'INSERT INTO "{table.name}" ({names}) VALUES ({", ".join("?" * len(columns))})'
    return lambda connection: connection.exec_driver_sql(statement, values)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors about the file or the disk into messages for the user."""
    try:
        yield
    except Timeout as error:
        raise StorageError(f"{_FAULTS['SQLITE_BUSY']} ({path}).") from error
    except (DBAPIError, sqlite3.Error) as error:
        code = getattr(getattr(error, "orig", error), "sqlite_errorname", "")
        for prefix, message in _FAULTS.items():
            if code.startswith(prefix):
                fault = DamagedDatabase if prefix in ("SQLITE_NOTADB", "SQLITE_CORRUPT") else StorageError
                raise fault(f"{message} ({path}).") from error
        raise


def among(column: ColumnElement[Any], values: Iterable[int]) -> ColumnElement[bool]:
    """Make an `IN` condition for any number of values, which it passes as one parameter."""
    listed = func.json_each(_as_json(list(values))).table_valued("value")
    return column.in_(select(listed.c.value))
