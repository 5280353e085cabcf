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
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.invented import searches
from benchmarks.ledger import CLOSINGS, FAULTS, HUNG_UP, IMPORTS, LOOK_UPS, MIGRATIONS, Ledger, query
from benchmarks.server import TWINSIFT, Server, until
from benchmarks.services import Services
from benchmarks.tables import print_table
from benchmarks.undisturbed import Undisturbed, unzipped
from webapp.store.folder import Store
from webapp.store.migrate import revision_of

KILLS = 300
WRITERS = 8
_SERVER = "Kills of the server"
_WORKER = "Kills of the worker"
_IN_UPLOAD = "Kills while an upload was on its way"
_IN_RUN = "Kills while a run was under way"
_IN_READING = "Kills before a re-reading had finished"
_IN_BULK = "Kills before a bulk action was answered"
_IN_IMPORT = "Kills before an import was answered"
_IN_LOOK_UP = "Kills before a look-up had finished"
_IN_CLOSING = "Kills before the closing of a round was answered"
_IN_MIGRATION = {
    "0001": "Kills before a migration from format 0001 had finished",
    "0002": "Kills before a migration from format 0002 had finished",
}
_CUT_OFF = "Requests cut off"
_GAVE_UP = "Runs that gave up after five kills, and were started again"
_COMMANDS = "`--project` commands"
_UPLOADS = "Uploads acknowledged"
_OVERRIDES = "Overrides and undos acknowledged"
COUNTS = (
    _SERVER,
    _WORKER,
    _IN_UPLOAD,
    _IN_RUN,
    _IN_READING,
    _IN_BULK,
    _IN_IMPORT,
    _IN_LOOK_UP,
    _IN_CLOSING,
    *_IN_MIGRATION.values(),
    _CUT_OFF,
    _GAVE_UP,
    _COMMANDS,
    _UPLOADS,
    _OVERRIDES,
)
_RELEASED = Path(__file__).resolve().parents[1] / "tests/store/released"
_OVERSHOOT = 1.1
"""A kill may come a little after the work would have ended, so that its very last moment is reached too."""


def kill_at_random(folder: Path, kills: int, seed: int, watch: Callable[[Counter[str]], object] = id) -> Counter[str]:
    """Kill twelve times for each project, which is then checked and deleted."""
    rng = random.Random(seed)
    counts: Counter[str] = Counter()
    files = searches(rng, works=1500, size=200)
    migrations = [_Migration(folder / f"format-{revision}", revision) for revision in _IN_MIGRATION]
    sample = next(searches(rng, works=600, size=400))
    with Services(sample) as services, Server(folder / "kills", environment=services.environment) as server:
        undisturbed = Undisturbed(server, services, sample)
        done = 0
        while done < kills:
            trial = _Trial(server, f"Kills from {done}", files, rng)
            plan: list[Callable[[], list[str]]] = [
                *[trial.during_upload_or_run] * 5,
                trial.during_reading,
                trial.during_bulk_action,
                trial.during_import,
                partial(trial.during_look_up, undisturbed),
                partial(trial.during_closing, undisturbed),
                *(partial(migration.kill_once, rng) for migration in migrations),
            ]
            for kill in rng.sample(plan, min(len(plan), kills - done)):
                counts.update(kill())
                done += 1
            counts.update(trial.account())
            watch(counts)
    return counts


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
        server = self._server
        killed = threading.Event()
        rng = random.Random(self._rng.random())
        worker = server.worker()
        events = [victim]
        requests = []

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
                if victim == _SERVER:
                    server.kill()
                else:
                    worker.kill()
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
            until(lambda: server.worker() != worker)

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
                until(lambda: self._runs() != {"queued"} and len(self._runs()) < 2)
                self._pause(self._run_seconds / 2)
                if "running" in self._runs():
                    events.append(_IN_RUN)
            if not upload.done():
                events.append(_IN_UPLOAD)
        return events

    def during_reading(self) -> list[str]:
        self._server.wait(self._project)
        with self._killing(self._rng.choice((_SERVER, _WORKER))) as (_, events):
            self._ledger.ask_for_reading()
            until(lambda: self._runs() != {"queued"})
            self._pause(self._export_seconds)
            sql = "SELECT 1 FROM batch WHERE project_id = ? AND request != '{}'"
            if query(self._server, sql, self._ledger.id):
                events.append(_IN_READING)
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
            if not request.done():
                events.append(_IN_BULK)
        return events

    def during_import(self) -> list[str]:
        server = self._server

        def copies() -> list[Any]:
            return query(server, "SELECT id, name FROM project WHERE id > ?", self._ledger.id)

        with self._killing(_SERVER) as (send, events):
            request = send(server.upload, "/projects/import", {"copy.twinsift": self._project_file}, "file")
            until(lambda: request.done() or copies())
            self._pause(2 * self._export_seconds)
            if not request.done():
                events.append(_IN_IMPORT)
        scratch = server.data_dir / "scratch"
        # A worker that is starting tries to write there, for a moment.
        cleared = until(lambda: all(name for _, name in copies())) and until(lambda: not any(scratch.iterdir()), 2)
        if not cleared:
            print(f"Not cleared away: {copies()} {list(scratch.rglob('*'))}", file=sys.stderr)
        logs = [server.log(f"/projects/{number}") for number, name in copies() if name]
        if request.exception():
            whole = logs in ([], [self._log])
        else:
            whole = request.result().status == 303 and logs == [self._log]
        if not (cleared and whole):
            events.append(IMPORTS)
        return events

    def during_look_up(self, undisturbed: Undisturbed) -> list[str]:
        """Kill in a look-up, which must finish by itself. Only the request that was on its way may be made again."""
        self._server.wait(self._project)
        requests = undisturbed.services.requests
        requests.clear()
        with undisturbed.copy() as copy:
            with self._killing(self._rng.choice((_SERVER, _WORKER))) as (_, events):
                copy.start_look_up()
                self._pause(_OVERSHOOT * undisturbed.look_up_seconds)
                if copy.is_looking_up():
                    events.append(_IN_LOOK_UP)
            if copy.looked_up() != undisturbed.looked_up or len(requests) > undisturbed.requests + 1:
                events.append(LOOK_UPS)
        return events

    def during_closing(self, undisturbed: Undisturbed) -> list[str]:
        """Kill in the closing of a round. If that was cut off, it may be open still, and must then close rightly."""
        with undisturbed.copy() as copy:
            copy.warm_up()
            with self._killing(_SERVER) as (send, events):
                request = send(copy.close_round)
                self._pause(_OVERSHOOT * undisturbed.closing_seconds)
                if not request.done():
                    events.append(_IN_CLOSING)
            if request.exception() and copy.rounds() == undisturbed.open_rounds:
                copy.close_round()
            if copy.rounds() != undisturbed.closed_rounds:
                events.append(CLOSINGS)
        return events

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
    """Kills a server that is starting on a data folder of an earlier release."""

    def __init__(self, folder: Path, revision: str) -> None:
        self._folder = folder
        self._database = folder / "twinsift.sqlite"
        self._revision = revision
        self._reset()
        self._old = _rows(self._database)
        with self._starting():
            began = time.monotonic()
            until(lambda: revision_of(self._database) != self._revision)
            self._seconds = time.monotonic() - began
        self._new = _rows(self._database)

    def _reset(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        released = _RELEASED / f"format-{self._revision}.sqlite.gz"
        self._database.write_bytes(gzip.decompress(released.read_bytes()))

    @contextmanager
    def _starting(self) -> Iterator[None]:
        """The block begins as the backup does, which is a migration's first step."""
        command = [*TWINSIFT, "--no-browser", "--port", "0", "--data-dir", str(self._folder)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                until((self._folder / "backups").exists)
                yield
            finally:
                process.kill()

    def kill_once(self, rng: random.Random) -> list[str]:
        self._reset()
        with self._starting():
            time.sleep(rng.random() * _OVERSHOOT * self._seconds)
        events = [_SERVER]
        unfinished = revision_of(self._database) == self._revision
        if unfinished:
            events.append(_IN_MIGRATION[self._revision])
        is_untouched_or_done = _rows(self._database) == (self._old if unfinished else self._new)
        Store.open(self._folder).database.close()
        backups = [_rows(path) for path in (self._folder / "backups").iterdir()]
        if not (is_untouched_or_done and _rows(self._database) == self._new and backups == [self._old]):
            events.append(MIGRATIONS)
        return events


def _rows(database: Path) -> dict[str, list[Any]]:
    with closing(sqlite3.connect(database)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = {name: connection.execute(f'SELECT * FROM "{name}"').fetchall() for name in tables}
        rows["integrity check"] = connection.execute("PRAGMA integrity_check").fetchall()
    if "handover" in rows:
        rows["handover"] = [(*key, unzipped(zlib.decompress(content))) for *key, content in rows["handover"]]
    return rows


def write_at_once(folder: Path, overrides: int, records: int, seed: int) -> Counter[str]:
    """The writers act only while a run is under way, and a new run starts as each one ends."""
    files = searches(random.Random(seed), works=records // 2, size=records)
    more_files = searches(random.Random(seed + 1), works=records // 2, size=max(records // 20, 50))
    with Server(folder / "writers") as server, ThreadPoolExecutor(WRITERS + 1) as pool:
        ledger = Ledger(server, "Writers", next(files))
        running = threading.Event()
        finished = threading.Event()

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


def main(seed: int = 1, kills: int = KILLS) -> None:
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
    parser.add_argument("--kills", type=int, default=KILLS)
    main(**vars(parser.parse_args()))
