import errno
import os
import sqlite3
from pathlib import Path

import pytest

from tests.faults.staging import posix_only
from tests.samples import paper
from tests.store.bench import Bench
from webapp.common.errors import StorageError
from webapp.store.folder import Store


@posix_only
@pytest.mark.parametrize("earlier", [False, True], ids=["new", "of the first release"])
def test_others_cannot_read_the_database_in_an_open_folder(tmp_path, earlier):
    tmp_path.chmod(0o755)
    if earlier:
        (tmp_path / "twinsift.sqlite").touch(0o644)
    store = Store.open(tmp_path)
    Bench(store).add([paper(0)])
    private = [store.scratch, *(tmp_path / f"twinsift.sqlite{end}" for end in ("", "-wal", "-shm"))]
    assert store.access_token == (tmp_path / "access-token.txt").read_text()
    private.append(tmp_path / "access-token.txt")
    assert [path for path in private if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("left", [b"", b"\n", b"1234", b"\xff" * 48])
def test_a_damaged_token_is_replaced_and_the_new_one_stays(tmp_path, left):
    (tmp_path / "access-token.txt").write_bytes(left)
    token = Store(tmp_path).access_token
    assert len(bytes.fromhex(token)) == 24
    assert Store(tmp_path).access_token == token != Store(tmp_path / "other").access_token


def test_a_read_only_folder_is_reported_as_that(tmp_path, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    # Permissions would not stop an administrator.
    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(StorageError, match=r"The data folder .* is read-only.*--data-dir"):
        Store.open(tmp_path)


def test_an_sqlite_that_lacks_a_part_is_named(tmp_path, monkeypatch):
    def without_fts(*arguments, connect=sqlite3.connect):
        connection = connect(*arguments)
        connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_DENY * (action == sqlite3.SQLITE_CREATE_VTABLE))
        return connection

    monkeypatch.setattr(sqlite3, "connect", without_fts)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(StorageError, match=r"older than 3\.31 and was built without FTS5\. Install Python"):
        Store.open(tmp_path)


def test_opening_a_folder_clears_its_scratch_but_for_an_export_that_is_under_way(tmp_path):
    store = Store.open(tmp_path)
    (store.scratch / "left").mkdir()
    (store.scratch / "left/project.twinsift").touch()
    with store.scratch_folder() as busy:
        Store.open(tmp_path)
        assert list(store.scratch.iterdir()) == [busy]


def test_what_a_kill_leaves_of_the_trial_to_write_is_cleared_away(tmp_path, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Path, "unlink", lambda path: None)
        store = Store(tmp_path)
    (tmp_path / "trial-results.csv").touch()
    assert any(store.scratch.iterdir())
    store.prepare()
    assert [path.name for path in tmp_path.rglob("*trial*")] == ["trial-results.csv"]
