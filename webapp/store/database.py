"""Connections and transactions on one SQLite file."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import orjson
import sqlalchemy
from sqlalchemy import URL, ColumnElement, Connection, Table, create_engine, event, func, select, tuple_
from sqlalchemy.exc import DBAPIError

from webapp.errors import StorageError

T = TypeVar("T")
Row: TypeAlias = sqlalchemy.Row[*tuple[Any, ...]]

_WAIT_SECONDS = 120
_ROWS_A_COMMIT = 2000
_FAULTS = {
    "SQLITE_FULL": "The disk is full. Free some space and try again; nothing already saved was harmed",
    "SQLITE_IOERR": "The disk could not be read or written, and may be full; nothing already saved was harmed",
    "SQLITE_READONLY": "The data folder is read-only",
    "SQLITE_CANTOPEN": "The database cannot be opened. Check the data folder's permissions and free space",
    "SQLITE_NOTADB": "The file is not a Twinsift database",
    "SQLITE_CORRUPT": "The database is damaged",
    "SQLITE_BUSY": "Another program has held the database for too long. Close it and try again",
}


class Database:
    def __init__(self, path: Path, *, foreign: bool = False) -> None:
        """A `foreign` file is one that travels: it has no write-ahead log, and its schema is not trusted."""
        self.path = path
        self._writer = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
            hide_parameters=True,
            pool_size=16,
            max_overflow=-1,
        )
        pragmas = ["page_size = 16384", "foreign_keys = ON", "journal_size_limit = 67108864"]
        pragmas += ["trusted_schema = OFF"] if foreign else ["journal_mode = WAL", "synchronous = FULL"]

        @event.listens_for(self._engine, "connect")
        def configure(connection: sqlite3.Connection, _: object) -> None:
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One snapshot, which never blocks a writer."""
        with explained(self.path), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Takes the lock before it reads: SQLite does not wait when a read turns into a write."""
        with explained(self.path), self._writer, self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert_many(self, table: Table, rows: Iterable[dict[str, Any]], size: int = _ROWS_A_COMMIT) -> None:
        """Insert in short transactions, so that other writers get their turn."""
        for part in in_parts(rows, size):
            with self.write() as connection:
                connection.execute(table.insert(), part)
            give_way()

    def delete_many(self, table: Table, *where: ColumnElement[bool], size: int = _ROWS_A_COMMIT) -> None:
        key = table.primary_key.columns
        some = table.delete().where(tuple_(*key).in_(select(*key).where(*where).limit(size)))
        while True:
            with self.write() as connection:
                if connection.execute(some).rowcount < size:
                    return
            give_way()

    def close(self) -> None:
        self._engine.dispose()


def give_way() -> None:
    """SQLite's waiting writers poll rather than queue, so one that never pauses would starve them."""
    time.sleep(0.01)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        code = getattr(getattr(error, "orig", error), "sqlite_errorname", "")
        for prefix, message in _FAULTS.items():
            if code.startswith(prefix):
                raise StorageError(f"{message} ({path}).") from error
        raise


def in_parts(items: Iterable[T], size: int = _ROWS_A_COMMIT) -> Iterator[list[T]]:
    iterator = iter(items)
    while part := list(islice(iterator, size)):
        yield part


def among(column: ColumnElement[Any], values: Iterable[int]) -> ColumnElement[bool]:
    """`IN` for any number of values, as one parameter."""
    listed = func.json_each(orjson.dumps(list(values)).decode()).table_valued("value")
    return column.in_(select(listed.c.value))
