import io
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from tests.samples import paper, unsure_pair
from tests.store.bench import Bench
from webapp.errors import InputError
from webapp.formats.types import InputFile
from webapp.store import listing, originals, projects, tables, transfer
from webapp.store.folder import Store
from webapp.store.history import overrides


@pytest.fixture
def exported(bench):
    bench.add([paper(0), paper(0), paper(1), *unsure_pair()])
    bench.undo(bench.do(overrides.decide_pair, 1, 3, True))
    bench.do(overrides.take_out, 2)
    return b"".join(transfer.export_project(bench.store, bench.id))


def imported(store, content):
    return Bench(store, *transfer.import_projects(store, InputFile("mine.twinsift", io.BytesIO(content))))


def changed(content, tmp_path, statement):
    path = tmp_path / "changed.twinsift"
    path.write_bytes(content)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)
    return path.read_bytes()


def test_a_project_arrives_on_another_machine_with_originals_decisions_and_history(bench, exported, tmp_path):
    other = Store.open(tmp_path)
    Bench(other).add([paper(3)])
    copy = imported(other, exported)
    assert copy.json("dedup_log.json") == bench.json("dedup_log.json")
    files = [one.see(lambda outcome: b"".join(originals.content(outcome.project, 1))) for one in (copy, bench)]
    assert files[0] == files[1]
    assert [record.id for record in copy.see(lambda outcome: listing.find_records(outcome, "glucose", 5))] == [3]
    copy.undo(4)
    copy.run_again()
    assert copy.clusters() == [[1, 2], [3], [4], [5]]


def test_importing_beside_the_original_takes_another_name(bench, exported):
    names = [one.see(lambda outcome: outcome.project.name) for one in (bench, imported(bench.store, exported))]
    assert names[1] == f"{names[0]} (2)"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer version"),
        ("DROP TABLE cluster", "damaged"),
        ("DELETE FROM cluster WHERE id = 3", "damaged"),
        ("CREATE VIEW v AS SELECT 1", "damaged"),
    ],
)
def test_an_unsound_project_file_is_refused_and_leaves_nothing(exported, tmp_path, statement, cause):
    other = Store.open(tmp_path / "other")
    with pytest.raises(InputError, match=cause):
        imported(other, changed(exported, tmp_path, statement))
    Bench(other, 1).work()
    with other.database.read() as connection:
        assert projects.listed(connection) == []
        assert connection.execute(select(tables.record)).all() == []


@pytest.mark.parametrize("length", [0, 10, 100, 40_000])
def test_a_cut_off_project_file_is_refused_by_name(store, exported, length):
    with pytest.raises(InputError, match=r"mine\.twinsift"):
        imported(store, exported[:length])
