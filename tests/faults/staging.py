"""Brings real processes to the moment that a test is about."""

import os
import random
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from benchmarks.invented import searches
from benchmarks.ledger import query
from benchmarks.server import Server

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="sets another process's resource limits")

# Twinsift, but a run stands still at one step for as long as the file "hold" exists. A script, because the
# worker loads the server's script again and so is held too.
_HELD = """
import sys, time
from pathlib import Path
from webapp.cli.main import twinsift
from webapp.store import changes

def held(*arguments, compare=changes.compare):
    here = Path(__file__).parent
    while (here / "hold").exists():
        (here / "held").touch()
        time.sleep(0.02)
    return compare(*arguments)

changes.compare = held
if __name__ == "__main__":
    sys.exit(twinsift())
"""


def papers(size, seed=1):
    return next(searches(random.Random(seed), works=size // 2, size=size))


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found


def finished_project(server, name="Review", size=100):
    project = server.create(name)
    server.upload(f"{project}/files", {"first.csv": papers(size)})
    server.wait(project)
    return project


def last_run(server):
    return query(server, "SELECT state, attempts FROM run ORDER BY id DESC LIMIT 1")[0]


def records_in(server, project):
    return server.log(project)["stats"]["total_input"]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class HoldableServer(Server):
    def __init__(self, folder):
        self._folder = folder
        (folder / "held_twinsift.py").write_text(_HELD)
        super().__init__(folder / "data", command=(sys.executable, folder / "held_twinsift.py"))

    @contextmanager
    def mid_run(self, project):
        """Add 60 records, and hold their run when it has clustered, with the overrides so far, but saved nothing."""
        (self._folder / "hold").touch()
        try:
            self.upload(f"{project}/files", {"second.csv": papers(60, seed=2)})
            self.await_hold()
            yield
        finally:
            (self._folder / "hold").unlink()

    def await_hold(self):
        (self._folder / "held").unlink(missing_ok=True)
        until((self._folder / "held").exists)
