"""Writes to a project through the dashboard, remembers what was acknowledged, and checks that it is all there."""

import hashlib
import http.client
import itertools
import json
import random
import re
import sqlite3
import subprocess
import threading
from collections import Counter
from contextlib import closing
from typing import Any

from benchmarks.server import TWINSIFT, Reply, Server

HUNG_UP = (OSError, http.client.HTTPException)
_UPLOADS = "Acknowledged uploads lost"
_OVERRIDES = "Acknowledged overrides lost"
_READINGS = "Acknowledged re-readings lost"
_BULK = "Bulk actions lost or half done"
IMPORTS = "Imports lost, half done or not cleared away"
LOOK_UPS = "Look-ups that lost a reply, or differ from an undisturbed one"
CLOSINGS = "Closings of a round lost or half done"
MIGRATIONS = "Migrations or their backups that differ from an undisturbed one"
_ERRORS = 'Server errors, such as "database is locked"'
_INTEGRITY = "Integrity or foreign key faults"
_DIFFERENCES = "Records or decisions that differ from a fresh run's"
_UNVERIFIED = "Logs that `twinsift verify` rejects"
FAULTS = (
    _UPLOADS,
    _OVERRIDES,
    _READINGS,
    _BULK,
    IMPORTS,
    LOOK_UPS,
    CLOSINGS,
    MIGRATIONS,
    _ERRORS,
    _INTEGRITY,
    _DIFFERENCES,
    _UNVERIFIED,
)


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
        self.read_again: list[int] = []
        self.in_bulk: list[str] = []
        self.errors: list[str] = []
        self.id = int(self.project.split("/")[-1])
        self._numbers = itertools.count()
        self._undone: set[str] = set()
        self._choosing = threading.Lock()
        self.upload(first_file)
        server.wait(self.project)
        log = server.log(self.project)
        self._records = [record["ref"] for record in log["records"]]
        self._pairs = [(decision["a"], decision["b"]) for decision in log["decisions"]]

    def accepted(self, reply: Reply) -> bool:
        """A refusal with a reason, as of taking out a record that is already on its own, is no fault."""
        if reply.status not in (303, 400):
            self.errors.append(reply.text)
        return reply.status == 303

    def upload(self, content: bytes) -> None:
        if self.accepted(self.server.upload(f"{self.project}/files", {f"{next(self._numbers)}.csv": content})):
            self.uploads.append(content)

    def override(self, rng: random.Random) -> bool:
        """Make a random override, mostly on a pair that the run decided, or undo one. Returns whether it was taken."""
        note, type_ = f"note {next(self._numbers)}", rng.choice(("same", "different") * 3 + ("keep", "out", "undo"))
        a, b = rng.choice(self._pairs) if rng.random() < 0.9 else rng.sample(self._records, 2)
        expected: dict[str, str] | None
        undone_note = self._note_to_undo(rng) if type_ == "undo" else ""
        if undone_note:
            sql = "SELECT id FROM action WHERE project_id = ? AND note = ?"
            found = query(self.server, sql, self.id, undone_note)
            path, expected = f"history/{found[0][0] if found else 0}/undo", None
        elif type_ in ("same", "different"):
            path, expected = f"pairs/{a}/{b}", {"type": type_, "a": a, "b": b}
        elif type_ == "keep":
            path, expected = f"records/{a}/keep", {"type": "keep", "a": a}
        else:
            path, expected = f"records/{a}/take-out", {"type": "different", "a": a}
        if accepted := self.accepted(self.server.post(f"{self.project}/{path}", verdict=type_, note=note)):
            self.overrides[note] = expected
        return accepted

    def _note_to_undo(self, rng: random.Random) -> str:
        """No action is undone twice, since the second request would be answered, rightly, with no new action."""
        with self._choosing:
            notes = [note for note in list(self.overrides) if note not in self._undone]
            note = rng.choice(notes) if notes else ""
            self._undone.add(note)
            return note

    def ask_for_reading(self) -> bool:
        """Have a file read again that has not been before, if there is one."""
        ready = query(self.server, "SELECT id FROM batch WHERE project_id = ? AND state = 'ready'", self.id)
        for batch in sorted({number for (number,) in ready} - set(self.read_again))[:1]:
            if self.accepted(self.server.post(f"{self.project}/files/{batch}/again")):
                self.read_again.append(batch)
                return True
        return False

    def preview_merges(self) -> str:
        found = re.search(
            r'name="shown" value="(.*?)"', self.server.get(f"{self.project}/review/bulk?pairs=merges").text
        )
        return found[1] if found else ""

    def confirm_merges(self, shown: str) -> None:
        form = {"pairs": "merges", "verdict": "same", "shown": shown, "note": f"bulk {next(self._numbers)}"}
        if self.accepted(self.server.post(f"{self.project}/review/bulk", **form)):
            self.in_bulk.append(form["note"])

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
                _READINGS: self._lost_readings(),
                _BULK: self._broken_bulk_actions(log),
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

    def _lost_readings(self) -> int:
        sql = "SELECT id FROM batch WHERE project_id = ? AND reading > 0 AND request = '{}'"
        return len(set(self.read_again) - {number for (number,) in query(self.server, sql, self.id)})

    def _broken_bulk_actions(self, log: Any) -> int:
        """One that was cut off may be there or not, but must have as many overrides as its summary says."""
        logged = {action["note"]: action for action in log["history"] if action["type"] == "bulk"}
        half_done = sum(f" {len(one['overrides']):,} pair" not in one["summary"] for one in logged.values())
        return half_done + len(set(self.in_bulk) - logged.keys())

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
