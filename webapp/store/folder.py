"""A data folder: its database, its locks and its access token."""

import errno
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_data_path

from webapp.common.errors import StorageError
from webapp.store import projects
from webapp.store.database import Database, require_sqlite
from webapp.store.projects import Project

_TRIAL = ".twinsift-trial-"
_DATABASE_FILE = "twinsift.sqlite"
_TOKEN_FILE = "access-token.txt"
_TOKEN = re.compile(r"[0-9a-f]{48}")


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        """Make the folder if need be, but do not migrate it. Use `open`, unless it is known to be up to date."""
        self.folder = (folder or user_data_path("twinsift", appauthor=False)).expanduser().resolve()
        self.scratch = self.folder / "scratch"
        self._make()
        self._keep_private()
        self.database = Database(self.folder / _DATABASE_FILE)

    def _make(self) -> None:
        try:
            for one in self.folder, self.folder / "locks", self.scratch:
                one.mkdir(mode=0o700, parents=True, exist_ok=True)
                _try_writing(one)
            # SQLite gives its other files the mode of this one.
            with suppress(FileExistsError):
                (self.folder / _DATABASE_FILE).touch(0o600, exist_ok=False)
        except OSError as error:
            cause = "it is a file" if self.folder.is_file() else error.strerror
            raise StorageError(
                f"The data folder {self.folder} is read-only, or cannot be made ({cause}). "
                "Allow writing to it, or name another with --data-dir."
            ) from error

    def _keep_private(self) -> None:
        """Take from other users any rights that they have to the projects or to the token."""
        databases = self.folder.glob(f"{_DATABASE_FILE}*")
        for private in self.scratch, self.folder / "backups", self.folder / _TOKEN_FILE, *databases:
            with suppress(OSError):
                private.chmod(private.stat().st_mode & 0o700)

    @classmethod
    def open(cls, folder: Path | None = None) -> "Store":
        store = cls(folder)
        store.prepare()
        return store

    def prepare(self) -> None:
        """Clear away what killed processes left, and bring the database to the current format."""
        # Alembic is slow to load, and the worker has no need of it.
        from webapp.store.migrate import migrate

        require_sqlite()
        self._clear_scratch()
        with self.lock("migration"):
            migrate(self.database, backups=self.folder / "backups")

    @cached_property
    def access_token(self) -> str:
        """The secret that every request to the dashboard must bear. Only the folder's owner can read its file."""
        file = self.folder / _TOKEN_FILE
        with suppress(FileNotFoundError):
            stored = file.read_text(encoding="ascii", errors="replace").strip()
            if _TOKEN.fullmatch(stored):
                return stored
        token = secrets.token_hex(24)
        # On a full disk the token lasts only until the next start, and people can still see their work.
        with suppress(OSError):
            file.touch(0o600)
            file.write_text(token, encoding="ascii")
        return token

    @contextmanager
    def scratch_folder(self, within: Path | None = None) -> Iterator[Path]:
        with ExitStack() as stack:
            # Until it has a lock of its own, a new folder looks like a leftover.
            with self.lock("scratch"):
                made = tempfile.TemporaryDirectory(
                    prefix=".twinsift-", dir=within or self.scratch, ignore_cleanup_errors=True
                )
                folder = Path(stack.enter_context(made))
                stack.enter_context(FileLock(folder / "lock"))
            yield folder

    def _clear_scratch(self) -> None:
        """Remove what a killed process left of a project that it was exporting or importing, or of a trial to write."""
        for trial in (*self.folder.glob(f"{_TRIAL}*"), *self.folder.glob(f"*/{_TRIAL}*")):
            with suppress(OSError):
                trial.unlink()
        for leftover in filter(Path.is_dir, self.scratch.iterdir()):
            with suppress(Timeout, OSError), self.lock("scratch"):
                # This raises if a live process is using the folder.
                FileLock(leftover / "lock").acquire(blocking=False).lock.release()
                shutil.rmtree(leftover)

    def project_named(self, name: str) -> int:
        with self.database.read() as connection:
            project_id = projects.named(connection, name)
        if project_id is None:
            raise projects.Missing(f"There is no project called “{name}” in {self.folder}.")
        return project_id

    def lock(self, name: str) -> BaseFileLock:
        """Return a lock between processes. The system frees it when its holder dies, however that happens."""
        return FileLock(self.folder / "locks" / f"{name}.lock")

    def work_lock(self, project_id: int) -> BaseFileLock:
        """Return the lock that a process holds while it reads a project's files, runs it or purges it."""
        return self.lock(f"project-{project_id}")

    @contextmanager
    def read(self, project_id: int) -> Iterator[Project]:
        with self.database.read() as connection:
            yield projects.load(connection, project_id)

    @contextmanager
    def write(self, project_id: int, *, bulk: bool = False) -> Iterator[Project]:
        with self.database.write(bulk=bulk) as connection:
            yield projects.load(connection, project_id)


def _try_writing(folder: Path) -> None:
    """Raise if the folder is read-only, which on Windows only trying tells.

    A full disk passes, since people must still be able to see their work.
    """
    trial = folder / f"{_TRIAL}{secrets.token_hex(6)}"
    try:
        trial.touch()
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
    with suppress(OSError):
        trial.unlink()
