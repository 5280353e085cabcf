import sqlite3

import pytest
from filelock import FileLock, Timeout

from tests.samples import paper
from tests.store.bench import Bench
from webapp.common.errors import StorageError
from webapp.store.folder import Store


def is_taken(lock_file):
    try:
        with FileLock(lock_file, blocking=False):
            return False
    except Timeout:
        return True


def test_every_checkpoint_and_commit_holds_the_lock_that_other_processes_write_under(tmp_path, monkeypatch):
    Store.open(tmp_path).database.close()
    seen = []

    def watch(statement):
        if statement == "COMMIT" or "wal_checkpoint" in statement:
            seen.append((statement, is_taken(tmp_path / "twinsift.sqlite-write")))

    def watched(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(watch)
        return connection

    # SQLAlchemy connects through the second name.
    monkeypatch.setattr(sqlite3, "connect", watched)
    monkeypatch.setattr(sqlite3.dbapi2, "connect", watched)
    store = Store(tmp_path)
    Bench(store).add([paper(0)])
    store.database.tidy()
    assert (tmp_path / "twinsift.sqlite-wal").stat().st_size == 0
    store.database.shrink()
    with pytest.raises(StorageError), store.database.write():
        raise StorageError("The disk is full.")
    assert set(seen) == {("COMMIT", True), ("PRAGMA wal_checkpoint(TRUNCATE)", True)}
    assert seen.count(("PRAGMA wal_checkpoint(TRUNCATE)", True)) == 3


def test_commits_reach_the_disk_itself_on_macos(store):
    with store.database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
