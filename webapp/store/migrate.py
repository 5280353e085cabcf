"""Brings a database to the current format, and leaves one from a newer version untouched."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from webapp.common import assets
from webapp.common.errors import StorageError
from webapp.store import upgrading
from webapp.store.database import DamagedDatabase, Database, explained

_ALEMBIC = threading.Lock()
"""Alembic's `op` and `context` are globals, so two threads would run their statements on each other's connection."""


class NewerFormat(StorageError):
    """The file was saved by a later version."""


def _config(scripts: Path | None) -> Config:
    config = Config()
    config.set_main_option("script_location", str(scripts or assets.folder("migrations")).replace("%", "%%"))
    return config


def is_current(revision: str | None, path: Path, scripts: Path | None = None) -> bool:
    """Return whether a format is the current one. Raise `NewerFormat` if it is a later one."""
    known = [script.revision for script in ScriptDirectory.from_config(_config(scripts)).walk_revisions()]
    if revision and revision not in known:
        raise NewerFormat(f"{path} was saved by a newer version of Twinsift. Update Twinsift to open it.")
    return revision == known[0]


def migrate(database: Database, *, backups: Path | None, scripts: Path | None = None) -> None:
    """Upgrade a database, after a copy into `backups` if that folder is given."""
    config = _config(scripts)
    revision = revision_of(database.path)
    if is_current(revision, database.path, scripts):
        return
    if revision and backups:
        _back_up(database.path, backups / f"{database.path.stem}-format-{revision}.sqlite")
    # One explicit transaction, so that a failed migration takes its DDL with it.
    with _ALEMBIC, database.write() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        if revision:
            upgrading.finish(connection, revision)
    if revision and backups:
        database.shrink()


def revision_of(path: Path) -> str | None:
    """Return a database's format, or None if the database is yet to be made."""
    if not path.exists():
        return None
    with explained(path), closing(sqlite3.connect(path, timeout=60)) as connection:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if not tables:
            return None
        if "alembic_version" in tables:
            for (revision,) in connection.execute("SELECT version_num FROM alembic_version"):
                return str(revision)
    raise DamagedDatabase(f"The file is not a Twinsift database ({path}).")


def _back_up(path: Path, backup: Path) -> None:
    backup.parent.mkdir(mode=0o700, exist_ok=True)
    draft = backup.with_suffix(".part")
    draft.unlink(missing_ok=True)
    try:
        with explained(backup), closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
        draft.replace(backup)
    finally:
        draft.unlink(missing_ok=True)
