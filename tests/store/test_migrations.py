import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.store.bench import Bench
from webapp.common import assets
from webapp.common.errors import StorageError
from webapp.store import listing, sheet, tables
from webapp.store.folder import Store
from webapp.store.migrate import migrate, revision_of
from webapp.web.app import create_app

RELEASED = Path(__file__).with_name("released")


def with_next_migration(tmp_path, store, body):
    scripts = tmp_path / "migrations"
    shutil.copytree(assets.folder("migrations"), scripts)
    head = f"from alembic import op\nrevision = 'next'\ndown_revision = {revision_of(store.database.path)!r}\n"
    (scripts / "versions/next.py").write_text(f"{head}def upgrade():\n    {body}\n")
    return scripts


def columns(path):
    with closing(sqlite3.connect(path)) as connection:
        return [row[1] for row in connection.execute("PRAGMA table_info(project)")]


def test_the_migrations_match_the_tables(store):
    def ours(name, type_, _):
        return not (type_ == "table" and name.startswith("record_index"))

    with store.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": ours})
        assert compare_metadata(context, tables.metadata) == []


@pytest.mark.parametrize("fixture", sorted(RELEASED.glob("*.sqlite.gz")), ids=lambda path: path.name)
def test_a_database_of_each_released_format_opens_whole(fixture, tmp_path):
    (tmp_path / "twinsift.sqlite").write_bytes(gzip.decompress(fixture.read_bytes()))
    store = Store.open(tmp_path)
    for expected in json.loads(fixture.with_name(fixture.name.replace(".sqlite.gz", ".json")).read_text("utf-8")):
        bench = Bench(store, expected["id"])
        log = bench.json("dedup_log.json")
        assert bench.clusters() == expected["clusters"]
        assert [action["summary"] for action in log["history"]] == expected["history"]
        assert len(log["decisions"]) == expected["decisions"]
        assert bench.see(lambda outcome: listing.find_records(outcome, expected["word"], 1))  # noqa: B023
        assert create_app(store).test_client().get(f"/projects/{bench.id}/check").status_code == 200
        assert sum(bench.see(sheet.progress)) == sum(len(cluster) > 1 for cluster in expected["clusters"])
        assert bench.clusters() == expected["clusters"]
        bench.run_again()
        assert bench.differences() == []
        assert any(decision["by"] == "person" for decision in bench.json("dedup_log.json")["decisions"])


def test_the_edits_of_an_earlier_release_can_still_be_undone_and_redone(tmp_path):
    (tmp_path / "twinsift.sqlite").write_bytes(gzip.decompress((RELEASED / "format-0001.sqlite.gz").read_bytes()))
    bench = Bench(Store.open(tmp_path), 1)

    def files():
        return [(one["source"], one["role"]) for one in bench.json("dedup_log.json")["files"]]

    assert "fitted score" not in bench.export("dedup_report.md").decode()
    assert files() == [("old", "screened"), ("Scopus", "hits")]
    edits = [
        one["id"] for one in bench.json("dedup_log.json")["history"] if one["type"] == "edit" and not one["undone"]
    ]
    for action in reversed(edits):
        bench.undo(action)
    assert files() == [("old", "hits"), ("new", "hits"), ("withdrawn", "hits")]
    for action in edits:
        bench.redo(action)
    assert files() == [("old", "screened"), ("Scopus", "hits")]


def test_what_was_judged_in_a_spot_check_of_the_first_release_still_counts(tmp_path):
    path = tmp_path / "twinsift.sqlite"
    path.write_bytes(gzip.decompress((RELEASED / "format-0001.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        # Its one answer on a pair becomes a standing one, on a pair of the sample.
        sampled = "SELECT json_extract(detail, '$.pairs[0]') FROM action WHERE type = 'spot-check' AND project_id = 1"
        detail = f"json_object('records', json(({sampled})))"
        connection.execute(f"UPDATE action SET detail = {detail}, standing = 1 WHERE type = 'same' AND project_id = 1")
    assert Bench(Store.open(tmp_path), 1).see(lambda outcome: outcome.spot_check.judged) == 1


def test_every_format_has_a_fixture():
    formats = sorted(path.name[:4] for path in (assets.folder("migrations") / "versions").glob("*.py"))
    assert formats
    assert set(formats) == {path.name.removeprefix("format-")[:4] for path in RELEASED.glob("*.sqlite.gz")}


def test_the_database_is_backed_up_before_a_migration(tmp_path):
    store = Store.open(tmp_path / "data")
    Bench(store)
    scripts = with_next_migration(tmp_path, store, "op.execute('ALTER TABLE project ADD colour TEXT')")
    migrate(store.database, backups=store.folder / "backups", scripts=scripts)
    (backup,) = (store.folder / "backups").iterdir()
    assert columns(store.database.path) == [*columns(backup), "colour"]
    with closing(sqlite3.connect(backup)) as connection:
        assert connection.execute("SELECT count(*) FROM project").fetchone() == (1,)


def test_a_failed_migration_changes_nothing(tmp_path):
    store = Store.open(tmp_path / "data")
    scripts = with_next_migration(tmp_path, store, "op.execute('ALTER TABLE project ADD colour TEXT'); 1 / 0")
    with pytest.raises(ZeroDivisionError):
        migrate(store.database, backups=None, scripts=scripts)
    assert "colour" not in columns(store.database.path)


def test_a_database_from_a_newer_version_is_refused_untouched(tmp_path):
    store = Store.open(tmp_path / "data")
    migrate(store.database, backups=None, scripts=with_next_migration(tmp_path, store, "pass"))
    store.database.close()
    before = store.database.path.read_bytes()
    with pytest.raises(StorageError, match="newer version"):
        Store.open(tmp_path / "data")
    assert store.database.path.read_bytes() == before


def test_another_programs_file_is_refused_untouched(tmp_path):
    (tmp_path / "twinsift.sqlite").write_bytes(b"My shopping list\n" * 100)
    with pytest.raises(StorageError, match="not a Twinsift database"):
        Store.open(tmp_path)
    assert (tmp_path / "twinsift.sqlite").read_bytes() == b"My shopping list\n" * 100
