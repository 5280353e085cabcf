import gzip
import io
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from tests.samples import as_json, paper, unsure_pair
from tests.store.bench import Bench, take_out
from webapp.common.errors import InputError, StorageError
from webapp.formats.types import InputFile
from webapp.store import batches, listing, originals, soundness, tables, text_index, transfer
from webapp.store.folder import Store
from webapp.store.history import overrides


def worked_on_and_exported(bench):
    bench.add([paper(0), paper(0), paper(1), *unsure_pair()])
    bench.undo(bench.do(overrides.decide_pair, 1, 3, True))
    bench.do(take_out, 2)
    return b"".join(transfer.export_project(bench.store, bench.id))


@pytest.fixture(scope="module")
def exported(store):
    return worked_on_and_exported(Bench(store))


def imported(store, content):
    return Bench(store, *transfer.import_projects(store, InputFile("mine.twinsift", io.BytesIO(content))))


def changed(content, tmp_path, statement, sealed=False):
    """Unless it stays `sealed`, it has no checksum, like a file of the first release."""
    path = tmp_path / "changed.twinsift"
    path.write_bytes(content)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement + "; PRAGMA application_id = 0" * (not sealed))
    assert (soundness.seal_holds(path) is not None) == sealed
    return path.read_bytes()


def assert_empty(store):
    with store.database.read() as connection:
        for table in tables.metadata.sorted_tables:
            assert connection.execute(select(table)).all() == []
    assert list(store.scratch.iterdir()) == []


def test_a_project_arrives_on_another_machine_with_originals_decisions_and_history(bench, tmp_path):
    exported, other = worked_on_and_exported(bench), Store.open(tmp_path)
    Bench(other).add([paper(3)])
    copy = imported(other, exported)
    assert copy.json("dedup_log.json") == bench.json("dedup_log.json")
    files = [one.see(lambda outcome: b"".join(originals.content(outcome.project, 1))) for one in (copy, bench)]
    assert files[0] == files[1]
    assert [record.id for record in copy.see(lambda outcome: listing.find_records(outcome, "glucose", 5))] == [3]
    copy.undo(4)
    copy.run_again()
    assert copy.clusters() == [[1, 2], [3], [4], [5]]


def test_importing_beside_the_original_takes_another_name(bench):
    exported = worked_on_and_exported(bench)
    names = [one.see(lambda outcome: outcome.project.name) for one in (bench, imported(bench.store, exported))]
    assert names[1] == f"{names[0]} (2)"


def test_a_project_file_without_a_checksum_imports_whole(bench, tmp_path):
    exported = worked_on_and_exported(bench)
    copy = imported(Store.open(tmp_path / "other"), changed(exported, tmp_path, "SELECT 1"))
    assert copy.json("dedup_log.json") == bench.json("dedup_log.json")


def test_a_file_that_waited_to_be_read_is_read_after_the_import(bench, tmp_path):
    batches.upload(bench.store, bench.id, InputFile("late.json", io.BytesIO(as_json([paper(0), paper(0)]))), "Ann")
    copy = imported(Store.open(tmp_path), b"".join(transfer.export_project(bench.store, bench.id)))
    copy.work()
    assert copy.clusters() == [[1, 2]]


def test_the_backup_made_before_a_migration_imports_with_all_its_projects(tmp_path):
    released = Path(__file__).with_name("released")
    (tmp_path / "twinsift.sqlite").write_bytes(gzip.decompress((released / "format-0001.sqlite.gz").read_bytes()))
    (backup,) = (Store.open(tmp_path).folder / "backups").iterdir()
    other = Store.open(tmp_path / "other")
    with backup.open("rb") as stream:
        copies = transfer.import_projects(other, InputFile(backup.name, stream))
    expected = json.loads((released / "format-0001.json").read_bytes())
    assert [Bench(other, copy).clusters() for copy in copies] == [one["clusters"] for one in expected]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer version"),
        ("DROP TABLE cluster", "damaged"),
        ("DROP TABLE delivery", "damaged"),
        ("CREATE VIEW v AS SELECT 1", "SQL of its own"),
        ("UPDATE project SET name = NULL", "no project"),
        ("UPDATE project SET kind = 'recipes'", "damaged"),
        ("DELETE FROM record WHERE id = 4", "records of batch.json are missing"),
        ("UPDATE record SET data = '{' WHERE id = 4", "damaged"),
        ("UPDATE record SET id = 99 WHERE id = 4", "record that is missing"),
        ("UPDATE record SET data = '[]' WHERE id = 4", "damaged"),
        ("UPDATE run SET about = json_remove(about, '$.notes')", "damaged"),
        ("DELETE FROM batch", "parts of it are missing"),
        ("DELETE FROM chunk", "not the file that was added"),
        ("UPDATE chunk SET content = x'00ff'", "damaged"),
        ("DELETE FROM action WHERE id = 1", "history is missing"),
        ("DELETE FROM override", "history is missing"),
        ("UPDATE decision SET verdict = 'merge', state = 'joined'", "do not follow"),
        ("DELETE FROM cluster WHERE id = 3", "do not add up"),
        ("DELETE FROM membership WHERE id = 3", "do not add up"),
        ("DELETE FROM decision WHERE id = 0", "do not add up"),
    ],
)
def test_an_unsound_project_file_is_refused_and_leaves_nothing(exported, tmp_path, statement, cause):
    other = Store.open(tmp_path / "other")
    with pytest.raises(InputError, match=f"mine.twinsift: .*{cause}"):
        imported(other, changed(exported, tmp_path, statement))
    assert_empty(other)


def test_any_change_to_an_exported_file_is_noticed(store, exported, tmp_path):
    edited = changed(exported, tmp_path, "UPDATE action SET who = 'Bob'", sealed=True)
    for content in edited, exported.replace(b"glucose", b"glucosd", 1):
        with pytest.raises(InputError, match="changed since it was exported"):
            imported(store, content)


def test_an_import_that_fails_midway_leaves_nothing(exported, tmp_path, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    other = Store.open(tmp_path)
    monkeypatch.setattr(text_index, "rows", full)
    with pytest.raises(StorageError, match="disk is full"):
        imported(other, exported)
    assert_empty(other)


@pytest.mark.parametrize("length", [0, 10, 100, 40_000])
def test_a_cut_off_project_file_is_refused_by_name(store, exported, length):
    with pytest.raises(InputError, match=r"mine\.twinsift"):
        imported(store, exported[:length])


@pytest.mark.parametrize("position", [16, 19, 21, 47], ids=["page size", "read version", "payload", "schema format"])
def test_a_project_file_with_a_damaged_header_is_refused_by_name(store, exported, position):
    damaged = bytearray(exported)
    damaged[position] = 7
    with pytest.raises(InputError, match=r"mine\.twinsift: it is damaged"):
        imported(store, damaged)


def test_several_exports_and_imports_can_be_made_at_once(bench, tmp_path):
    worked_on_and_exported(bench)
    other = Store.open(tmp_path)

    def move(_):
        return imported(other, b"".join(transfer.export_project(bench.store, bench.id))).clusters()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(move, range(8))) == [bench.clusters()] * 8
