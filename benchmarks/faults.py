"""Kills the server and the worker, and crowds the database, and counts what is lost: `python -m benchmarks.faults`.

The seed fixes the records and the choices. The moments also depend on the computer.
"""

import argparse
import gzip
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.invented import searches
from benchmarks.ledger import FAULTS, HUNG_UP, IMPORTS, MIGRATIONS, Ledger, query
from benchmarks.server import TWINSIFT, Server
from benchmarks.tables import print_table
from webapp.store.folder import Store
from webapp.store.migrate import revision_of

WRITERS = 8
COUNTS = (
    _SERVER := "Kills of the server",
    _WORKER := "Kills of the worker",
    _IN_UPLOAD := "Kills while an upload was on its way",
    _IN_RUN := "Kills while a run was under way",
    _IN_READING := "Kills before a re-reading had finished",
    _IN_BULK := "Kills before a bulk action was answered",
    _IN_IMPORT := "Kills before an import was answered",
    _IN_MIGRATION := "Kills before a migration had finished",
    _CUT_OFF := "Requests cut off",
    _GAVE_UP := "Runs that gave up after five kills, and were started again",
    _COMMANDS := "`--project` commands",
    _UPLOADS := "Uploads acknowledged",
    _OVERRIDES := "Overrides and undos acknowledged",
)
_FIRST_FORMAT = Path(__file__).resolve().parents[1] / "tests/store/released/format-0001.sqlite.gz"


def kill_at_random(folder: Path, kills: int, seed: int, watch: Callable[[Counter[str]], object] = id) -> Counter[str]:
    """A project takes ten kills, and is then checked and deleted."""
    rng, counts = random.Random(seed), Counter[str]()
    files, migration = searches(rng, works=1500, size=200), _Migration(folder / "migrations")
    with Server(folder / "kills") as server:
        while (done := counts[_SERVER] + counts[_WORKER]) < kills:
            trial = _Trial(server, f"Kills from {done}", files, rng)
            others = [trial.during_reading, trial.during_bulk_action, trial.during_import]
            plan: list[Callable[[], list[str]]] = [
                *[trial.during_upload_or_run] * 6,
                *others,
                partial(migration.kill_once, rng),
            ]
            for kill in rng.sample(plan, min(len(plan), kills - done)):
                counts.update(kill())
            counts.update(trial.account())
            watch(counts)
    return counts


def _until(condition: Callable[[], object], seconds: float = 120) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(0.005)
    return met


class _Trial:
    """One project, and the ways to kill a process that works on it. Each returns what is to be counted."""

    def __init__(self, server: Server, name: str, files: Iterator[bytes], rng: random.Random) -> None:
        self._server, self._files, self._rng = server, files, rng
        began = time.monotonic()
        self._ledger = Ledger(server, name, next(files))
        self._run_seconds = time.monotonic() - began
        self._project = self._ledger.project
        self._log = server.log(self._project)
        began = time.monotonic()
        self._project_file = server.get(f"{self._project}/project.twinsift").body
        self._export_seconds = time.monotonic() - began

    @contextmanager
    def _killing(
        self, victim: str, *, overrides: bool = True
    ) -> Iterator[tuple[Callable[..., Future[Any]], list[str]]]:
        """The block starts requests and waits for its moment, at which the victim is killed and then replaced."""
        server, killed, rng = self._server, threading.Event(), random.Random(self._rng.random())
        worker, events, requests = server.worker(), [victim], []

        def override() -> None:
            while overrides and not killed.is_set():
                self._ledger.override(rng)

        def send(*request: Any) -> Future[Any]:
            requests.append(pool.submit(*request))
            return requests[-1]

        with ThreadPoolExecutor() as pool:
            try:
                send(override)
                yield send, events
                server.kill() if victim == _SERVER else worker.kill()
            finally:
                killed.set()
        for request in requests:
            try:
                request.result()
            except HUNG_UP:
                if victim == _WORKER:
                    raise
                events.append(_CUT_OFF)
        if victim == _SERVER:
            server.start()
        else:
            _until(lambda: server.worker() != worker)

    def _pause(self, most_seconds: float) -> None:
        time.sleep(self._rng.random() * most_seconds)

    def _runs(self) -> set[str]:
        sql = "SELECT state FROM run WHERE project_id = ? AND state IN ('queued', 'running')"
        return {state for (state,) in query(self._server, sql, self._ledger.id)}

    def during_upload_or_run(self) -> list[str]:
        file, early = next(self._files), self._rng.random() < 0.4
        with self._killing(self._rng.choice((_SERVER, _WORKER))) as (send, events):
            began = time.monotonic()
            self._server.get(f"{self._project}/files")
            request_seconds = time.monotonic() - began
            upload = send(self._ledger.upload, file)
            if early:
                self._pause(3 * request_seconds)
            else:
                upload.result()
                _until(lambda: self._runs() != {"queued"} and len(self._runs()) < 2)
                self._pause(self._run_seconds / 2)
            events += [_IN_RUN] * (not early and "running" in self._runs()) + [_IN_UPLOAD] * (not upload.done())
        return events

    def during_reading(self) -> list[str]:
        self._server.wait(self._project)
        with self._killing(self._rng.choice((_SERVER, _WORKER))) as (_, events):
            self._ledger.ask_for_reading()
            _until(lambda: self._runs() != {"queued"})
            self._pause(self._export_seconds)
            sql = "SELECT 1 FROM batch WHERE project_id = ? AND request != '{}'"
            events += [_IN_READING] * bool(query(self._server, sql, self._ledger.id))
        return events

    def during_bulk_action(self) -> list[str]:
        """Nothing else goes on, since a bulk action is refused if its pairs have changed."""
        self._server.wait(self._project)
        with self._killing(_SERVER, overrides=False) as (send, events):
            began = time.monotonic()
            shown = self._ledger.preview_merges()
            preview_seconds = time.monotonic() - began
            request = send(self._ledger.confirm_merges, shown)
            self._pause(2 * preview_seconds)
            events += [_IN_BULK] * (not request.done())
        return events

    def during_import(self) -> list[str]:
        server = self._server

        def copies() -> list[Any]:
            return query(server, "SELECT id, name FROM project WHERE id > ?", self._ledger.id)

        with self._killing(_SERVER) as (send, events):
            request = send(server.upload, "/projects/import", {"copy.twinsift": self._project_file}, "file")
            _until(lambda: request.done() or copies())
            self._pause(2 * self._export_seconds)
            events += [_IN_IMPORT] * (not request.done())
        scratch = server.data_dir / "scratch"
        # A worker that is starting tries to write there, for a moment.
        cleared = _until(lambda: all(name for _, name in copies())) and _until(lambda: not any(scratch.iterdir()), 2)
        if not cleared:
            print(f"Not cleared away: {copies()} {list(scratch.rglob('*'))}", file=sys.stderr)
        logs = [server.log(f"/projects/{number}") for number, name in copies() if name]
        if request.exception():
            whole = logs in ([], [self._log])
        else:
            whole = request.result().status == 303 and logs == [self._log]
        return events + [IMPORTS] * (not (cleared and whole))

    def account(self) -> Counter[str]:
        server, counts = self._server, Counter[str]()
        server.wait(self._project)
        if "stopped unexpectedly" in server.get(f"{self._project}/run").text:
            counts[_GAVE_UP] += 1
            server.post(f"{self._project}/run")
        counts.update(_account(self._ledger))
        for (number,) in query(server, "SELECT id FROM project WHERE name IS NOT NULL"):
            server.post(f"/projects/{number}/delete", confirm="yes")
        return counts


class _Migration:
    """Kills a server that is starting on a data folder of the first release."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._database = folder, folder / "twinsift.sqlite"
        self._reset()
        self._old, self._revision = _rows(self._database), revision_of(self._database)
        with self._starting():
            began = time.monotonic()
            _until(lambda: revision_of(self._database) != self._revision)
            self._seconds = time.monotonic() - began
        self._new = _rows(self._database)

    def _reset(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        self._database.write_bytes(gzip.decompress(_FIRST_FORMAT.read_bytes()))

    @contextmanager
    def _starting(self) -> Iterator[None]:
        """The block begins as the backup does, which is a migration's first step."""
        command = [*TWINSIFT, "--no-browser", "--port", "0", "--data-dir", str(self._folder)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                _until((self._folder / "backups").exists)
                yield
            finally:
                process.kill()

    def kill_once(self, rng: random.Random) -> list[str]:
        self._reset()
        with self._starting():
            time.sleep(rng.random() * self._seconds)
        unfinished = revision_of(self._database) == self._revision
        Store.open(self._folder).database.close()
        backups = [_rows(path) for path in (self._folder / "backups").iterdir()]
        whole = _rows(self._database) == self._new and backups == [self._old]
        return [_SERVER] + [_IN_MIGRATION] * unfinished + [MIGRATIONS] * (not whole)


def _rows(database: Path) -> dict[str, list[Any]]:
    with closing(sqlite3.connect(database)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        queries = [f'SELECT * FROM "{name}"' for name in tables] + ["PRAGMA integrity_check"]
        return {sql: connection.execute(sql).fetchall() for sql in queries}


def write_at_once(folder: Path, overrides: int, records: int, seed: int) -> Counter[str]:
    """The writers act only while a run is under way, and a new run starts as each one ends."""
    files = searches(random.Random(seed), works=records // 2, size=records)
    more_files = searches(random.Random(seed + 1), works=records // 2, size=max(records // 20, 50))
    with Server(folder / "writers") as server, ThreadPoolExecutor(WRITERS + 1) as pool:
        ledger, running, finished = Ledger(server, "Writers", next(files)), threading.Event(), threading.Event()

        def write(writer: int) -> None:
            rng = random.Random(f"{seed} {writer}")
            for _ in range(writer, overrides, WRITERS):
                while not (running.wait() and ledger.override(rng)) and not ledger.errors:
                    pass

        commands = pool.submit(_keep_commanding, ledger, more_files, finished)
        writers = [pool.submit(write, writer) for writer in range(WRITERS)]
        try:
            while not all(writer.done() for writer in writers):
                if not server.busy(ledger.project):
                    running.clear()
                    server.post(f"{ledger.project}/run")
                running.set()
                time.sleep(0.1)
        finally:
            running.set()
            finished.set()
        for writer in writers:
            writer.result()
        counts = Counter({_COMMANDS: commands.result()})
        counts.update(_account(ledger))
        return counts


def _keep_commanding(ledger: Ledger, files: Iterator[bytes], finished: threading.Event) -> int:
    """Add files from the command line, by turns to the writers' project and to another, and count the commands."""
    folder, count = ledger.server.data_dir, 0
    while count < 2 or not finished.is_set():
        content, name = next(files), ("Other", "Writers")[count % 2]
        where = ("--project", name, "--data-dir", folder, "-o", folder.parent / "out.json")
        ended = subprocess.run(
            [*TWINSIFT, "papers", "--inputs", "-", "--yes", *where], input=content, capture_output=True
        )
        if ended.returncode:
            ledger.errors.append(ended.stderr.decode())
        elif name == "Writers":
            ledger.uploads.append(content)
        count += 1
    return count


def _account(ledger: Ledger) -> dict[str, int]:
    return {**ledger.check(), _UPLOADS: len(ledger.uploads), _OVERRIDES: len(ledger.overrides)}


def main(seed: int = 1, kills: int = 1000) -> None:
    def watch(counts: Counter[str]) -> None:
        print(f"So far: {dict(+counts)}", file=sys.stderr, flush=True)

    with tempfile.TemporaryDirectory() as name:
        results = kill_at_random(Path(name), kills, seed, watch), write_at_once(Path(name), 2000, 10_000, seed)
    rows = ((row, *(counts[row] for counts in results)) for row in (*COUNTS, *FAULTS))
    print_table("Faults", ("Count", f"{kills:,} kills", f"{WRITERS} writers during runs on 10,000 records"), rows)
    if any(counts[fault] for counts in results for fault in FAULTS):
        raise SystemExit(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=1000)
    main(**vars(parser.parse_args()))
