"""Brings a database to the current format, and leaves one from a newer version untouched."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from webapp import assets
from webapp.errors import StorageError
from webapp.store.database import Database, explained


def migrate(database: Database, *, backups: Path | None, scripts: Path | None = None) -> None:
    config = Config()
    config.set_main_option("script_location", str(scripts or assets.folder("migrations")).replace("%", "%%"))
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    revision = revision_of(database.path)
    if revision == known[0]:
        return
    if revision and revision not in known:
        raise StorageError(f"{database.path} was saved by a newer version of Twinsift. Update Twinsift to open it.")
    if revision and backups:
        _back_up(database.path, backups / f"{database.path.stem}-format-{revision}.sqlite")
    # One explicit transaction, so that a failed migration takes its DDL with it.
    with database.write() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def revision_of(path: Path) -> str | None:
    """None for a database that is yet to be made."""
    if not path.exists():
        return None
    with explained(path), closing(sqlite3.connect(path, timeout=60)) as connection:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if not tables:
            return None
        if "alembic_version" in tables:
            for (revision,) in connection.execute("SELECT version_num FROM alembic_version"):
                return str(revision)
    raise StorageError(f"The file is not a Twinsift database ({path}).")


def _back_up(path: Path, backup: Path) -> None:
    backup.parent.mkdir(exist_ok=True)
    draft = backup.with_suffix(".part")
    draft.unlink(missing_ok=True)
    with explained(backup), closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as target:
        source.backup(target)
    draft.replace(backup)
