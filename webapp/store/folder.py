"""A data folder: its database and its locks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock
from platformdirs import user_data_path

from webapp.store import projects
from webapp.store.database import Database
from webapp.store.projects import Project


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        """Use `open`, unless the folder is known to be up to date."""
        self.folder = (folder or user_data_path("twinsift", appauthor=False)).expanduser().resolve()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / "locks").mkdir(exist_ok=True)
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir(exist_ok=True)
        self.database = Database(self.folder / "twinsift.sqlite")

    @classmethod
    def open(cls, folder: Path | None = None) -> "Store":
        store = cls(folder)
        store.migrate()
        return store

    def migrate(self) -> None:
        # Alembic is slow to load, and the worker has no need of it.
        from webapp.store.migrate import migrate

        with self.lock("migration"):
            migrate(self.database, backups=self.folder / "backups")

    def clear_scratch(self) -> None:
        """Remove what a killed server left of a project that it was exporting or importing."""
        for leftover in self.scratch.iterdir():
            shutil.rmtree(leftover, ignore_errors=True)

    def lock(self, name: str) -> BaseFileLock:
        """The system frees it when its holder dies, however that happens."""
        return FileLock(self.folder / "locks" / f"{name}.lock")

    def work_lock(self, project_id: int) -> BaseFileLock:
        """Held by whichever process reads a project's files, runs it or purges it."""
        return self.lock(f"project-{project_id}")

    @contextmanager
    def read(self, project_id: int) -> Iterator[Project]:
        with self.database.read() as connection:
            yield projects.load(connection, project_id)

    @contextmanager
    def write(self, project_id: int) -> Iterator[Project]:
        with self.database.write() as connection:
            yield projects.load(connection, project_id)
