"""Kills the server and the worker, and crowds the database, and counts what is lost: `python -m benchmarks.faults`.

The seed fixes the records and the choices. The moments also depend on the computer.
"""

import argparse
import random
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.invented import searches
from benchmarks.ledger import FAULTS, HUNG_UP, Ledger
from benchmarks.server import TWINSIFT, Server
from benchmarks.tables import print_table

WRITERS = 8
COUNTS = (
    "Kills of the server",
    "Kills of the worker",
    "Kills while an upload was on its way",
    "Kills while a run was under way",
    "Requests cut off",
    "Runs that gave up after five kills, and were started again",
    "`--project` commands",
    "Uploads acknowledged",
    "Overrides and undos acknowledged",
)
_SERVER, _WORKER, _IN_UPLOAD, _IN_RUN, _CUT_OFF, _GAVE_UP, _COMMANDS, _UPLOADS, _OVERRIDES = COUNTS
_KILLS_A_PROJECT = 10


def kill_at_random(folder: Path, kills: int, seed: int) -> Counter[str]:
    rng, counts = random.Random(seed), Counter[str]()
    files = searches(rng, works=1500, size=400)
    with Server(folder / "kills") as server:
        for done in range(0, kills, _KILLS_A_PROJECT):
            began = time.monotonic()
            ledger = Ledger(server, f"Kills from {done}", next(files))
            run_seconds = time.monotonic() - began
            for _ in range(min(_KILLS_A_PROJECT, kills - done)):
                counts.update(_kill_once(ledger, next(files), rng, run_seconds))
            server.wait(ledger.project)
            if "stopped unexpectedly" in server.get(f"{ledger.project}/run").text:
                counts[_GAVE_UP] += 1
                server.post(f"{ledger.project}/run")
            counts.update(_account(ledger))
    return counts


def _kill_once(ledger: Ledger, file: bytes, rng: random.Random, run_seconds: float) -> list[str]:
    """Overrides go on throughout. The kill comes during an upload, or at some point of the run that follows it."""
    server, killed, overriding = ledger.server, threading.Event(), random.Random(rng.random())
    victim, early, moment = rng.choice((_SERVER, _WORKER)), rng.random() < 0.4, rng.random()
    worker = server.worker()

    def override() -> None:
        while not killed.is_set():
            ledger.override(overriding)

    def is_running() -> bool:
        status = server.get(f"{ledger.project}/run").text
        return "<progress" in status and "Waiting to start" not in status

    with ThreadPoolExecutor() as pool:
        try:
            requests = [pool.submit(override)]
            began = time.monotonic()
            server.get(f"{ledger.project}/files")
            request_seconds = time.monotonic() - began
            requests.append(upload := pool.submit(ledger.upload, file))
            if early:
                time.sleep(moment * 3 * request_seconds)
            else:
                upload.result()
                while server.busy(ledger.project) and not is_running():
                    time.sleep(0.02)
                time.sleep(moment * run_seconds)
            events = [victim] + [_IN_RUN] * (not early and is_running()) + [_IN_UPLOAD] * (not upload.done())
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
        while server.worker() == worker:
            time.sleep(0.02)
    return events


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


def main(seed: int = 1) -> None:
    with tempfile.TemporaryDirectory() as name:
        results = kill_at_random(Path(name), 100, seed), write_at_once(Path(name), 2000, 10_000, seed)
    rows = ((row, *(counts[row] for counts in results)) for row in (*COUNTS, *FAULTS))
    print_table("Faults", ("Count", "100 kills", f"{WRITERS} writers during runs on 10,000 records"), rows)
    if any(counts[fault] for counts in results for fault in FAULTS):
        raise SystemExit(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    main(**vars(parser.parse_args()))
