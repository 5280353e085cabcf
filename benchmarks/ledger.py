"""Writes to a project through the dashboard, remembers what was acknowledged, and checks that it is all there."""

import hashlib
import http.client
import itertools
import json
import random
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from typing import Any

from benchmarks.server import TWINSIFT, Reply, Server

HUNG_UP = (OSError, http.client.HTTPException)
FAULTS = (
    "Acknowledged uploads lost",
    "Acknowledged overrides lost",
    'Server errors, such as "database is locked"',
    "Integrity or foreign key faults",
    "Records or decisions that differ from a fresh run's",
    "Logs that `twinsift verify` rejects",
)
_UPLOADS, _OVERRIDES, _ERRORS, _INTEGRITY, _DIFFERENCES, _UNVERIFIED = FAULTS


def query(server: Server, sql: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(server.data_dir / "twinsift.sqlite", timeout=60, isolation_level=None)) as connection:
        return connection.execute(sql, values).fetchall()


def damage(server: Server) -> list[Any]:
    found = query(server, "PRAGMA integrity_check") + query(server, "PRAGMA foreign_key_check")
    return [row for row in found if row != ("ok",)]


class Ledger:
    def __init__(self, server: Server, name: str, first_file: bytes) -> None:
        self.server, self.project = server, server.create(name)
        self.uploads: list[bytes] = []
        self.overrides: dict[str, dict[str, str] | None] = {}
        """By its note, each acknowledged action, with the override that it must hold. An undo holds none."""
        self.errors: list[str] = []
        self._numbers = itertools.count()
        self.upload(first_file)
        server.wait(self.project)
        log = server.log(self.project)
        self._records = [record["ref"] for record in log["records"]]
        self._pairs = [(decision["a"], decision["b"]) for decision in log["decisions"]]

    def _accepted(self, reply: Reply) -> bool:
        """A refusal with a reason, as of taking out a record that is already on its own, is no fault."""
        if reply.status not in (303, 400):
            self.errors.append(reply.text)
        return reply.status == 303

    def upload(self, content: bytes) -> None:
        if self._accepted(self.server.upload(f"{self.project}/files", {f"{next(self._numbers)}.csv": content})):
            self.uploads.append(content)

    def override(self, rng: random.Random) -> bool:
        """Make a random override, mostly on a pair that the run decided, or undo one. Returns whether it was taken."""
        note, type_ = f"note {next(self._numbers)}", rng.choice(("same", "different") * 3 + ("keep", "out", "undo"))
        a, b = rng.choice(self._pairs) if rng.random() < 0.9 else rng.sample(self._records, 2)
        expected: dict[str, str] | None
        if type_ == "undo" and self.overrides:
            sql = "SELECT id FROM action WHERE project_id = ? AND note = ?"
            found = query(self.server, sql, int(self.project.split("/")[-1]), rng.choice(list(self.overrides)))
            path, expected = f"history/{found[0][0] if found else 0}/undo", None
        elif type_ in ("same", "different"):
            path, expected = f"pairs/{a}/{b}", {"type": type_, "a": a, "b": b}
        elif type_ == "keep":
            path, expected = f"records/{a}/keep", {"type": "keep", "a": a}
        else:
            path, expected = f"records/{a}/take-out", {"type": "different", "a": a}
        if accepted := self._accepted(self.server.post(f"{self.project}/{path}", verdict=type_, note=note)):
            self.overrides[note] = expected
        return accepted

    def check(self) -> Counter[str]:
        """Wait for the project to settle, and count each of `FAULTS`."""
        self.server.wait(self.project)
        text = self.server.get(f"{self.project}/export/dedup_log.json").body
        log = json.loads(text)
        verifying = subprocess.run([*TWINSIFT, "verify", "-"], input=text, capture_output=True)
        self.server.post(f"{self.project}/run")
        self.server.wait(self.project)
        fresh = self.server.log(self.project)
        if fresh["run"]["id"] == log["run"]["id"]:
            raise RuntimeError(f"The fresh run did not finish:\n{self.server.output}")
        return Counter(
            {
                _UPLOADS: self._lost_uploads(log),
                _OVERRIDES: self._lost_overrides(log),
                _ERRORS: len(self.errors),
                _INTEGRITY: len(damage(self.server)),
                _DIFFERENCES: sum(
                    ours != theirs
                    for key in ("records", "decisions")
                    for ours, theirs in itertools.zip_longest(log[key], fresh[key])
                ),
                _UNVERIFIED: int(verifying.returncode != 0),
            }
        )

    def _lost_uploads(self, log: Any) -> int:
        """An upload is whole if its bytes come back, and each of its rows is in the result once."""
        batches = {file["sha256"]: file["batch"] for file in log["files"]}
        records = Counter(record["batch"] for record in log["records"])

        def is_whole(content: bytes) -> bool:
            batch = batches.get(hashlib.sha256(content).hexdigest(), 0)
            original = self.server.get(f"{self.project}/files/{batch}/original").body
            return original == content and records[batch] == content.count(b"\n") - 1

        return sum(not is_whole(content) for content in self.uploads)

    def _lost_overrides(self, log: Any) -> int:
        logged = {action["note"]: action for action in log["history"]}
        undone = {action["id"] for action in log["history"] if action.get("undone")}

        def is_kept(action: Any, expected: dict[str, str] | None) -> bool:
            if expected is None:
                return action["target"] in undone
            return any(expected.items() <= override.items() for override in action["overrides"])

        return sum(note not in logged or not is_kept(logged[note], one) for note, one in self.overrides.items())
