"""Copies of one project, on which a look-up or the closing of a round can be compared with an undisturbed one."""

import io
import json
import re
import time
import zipfile
from typing import Any, NamedTuple

from benchmarks.ledger import query
from benchmarks.server import Reply, Server, until
from benchmarks.services import Services


class LookedUp(NamedTuple):
    """What a look-up leaves in a project."""

    replies: list[list[str]]
    """The lines of each file of replies, without their dates."""
    papers: bytes
    is_cleared: bool
    """Whether its file has left the data folder, and no run still asks for it."""


class Rounds(NamedTuple):
    """All that the closing of a round stores."""

    rounds: list[Any]
    handed: list[Any]
    downloads: dict[str, bytes]
    actions: list[Any]


class Copy:
    """A project that is imported for one `with` block, and is purged afterwards."""

    def __init__(self, server: Server, project_file: bytes) -> None:
        self._server = server
        reply = server.upload("/projects/import", {"copy.twinsift": project_file}, "file")
        self.id = int(reply.headers["Location"].split("/")[2])
        self.project = f"/projects/{self.id}"

    def __enter__(self) -> "Copy":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            _delete(self._server, self.id)

    def _rows(self, sql: str) -> list[Any]:
        return query(self._server, sql, self.id)

    def start_look_up(self) -> None:
        (shown,) = re.findall(r'name="shown" value="(.*?)"', self._server.get(f"{self.project}/look-up").text)
        # With a contact, Crossref may be asked three times as often.
        reply = self._server.post(f"{self.project}/look-up", shown=shown, contact="someone@example.org")
        if reply.status != 303:
            raise RuntimeError(f"The look-up was refused:\n{reply.text}")

    def is_looking_up(self) -> bool:
        return bool(self._rows("SELECT 1 FROM run WHERE project_id = ? AND look_up != '{}'"))

    def looked_up(self) -> LookedUp:
        """Wait for the project to settle, and return what it holds."""
        server = self._server
        server.wait(self.project)
        files = self._rows("SELECT id FROM batch WHERE project_id = ? AND state = 'ready' AND file LIKE 'Look-up%'")
        replies = []
        for (batch,) in files:
            lines = server.get(f"{self.project}/files/{batch}/original").text.splitlines()
            replies.append(sorted(json.dumps(json.loads(line) | {"date": ""}) for line in lines))
        papers = server.get(f"{self.project}/export/merged_results.ris").body
        leftovers = list(server.data_dir.glob("look-ups/*"))
        return LookedUp(replies, _undated(papers), is_cleared=not leftovers and not self.is_looking_up())

    def warm_up(self) -> None:
        """Have the server load its writers, which a closing would otherwise spend most of its time on."""
        self._server.get(f"{self.project}/export/dedup_report.docx")

    def close_round(self) -> Reply:
        return self._server.post(f"{self.project}/rounds", date="2026-01-05")

    def rounds(self) -> Rounds:
        files = self._rows("SELECT DISTINCT file FROM handover WHERE project_id = ?")
        return Rounds(
            self._rows("SELECT id, date, numbers FROM search_round WHERE project_id = ?"),
            self._rows("SELECT round, id, records, identity, set_aside FROM handed WHERE project_id = ?"),
            {file: unzipped(self._server.get(f"{self.project}/export/{file}?round=1").body) for (file,) in files},
            self._rows("SELECT id, type, summary, detail FROM action WHERE project_id = ?"),
        )


class Undisturbed:
    """A project, what a look-up and the closing of its round make of it, and how long each takes."""

    def __init__(self, server: Server, services: Services, file: bytes) -> None:
        self._server = server
        self.services = services
        project = server.create("Undisturbed")
        server.upload(f"{project}/files", {"search.csv": file})
        server.wait(project)
        self._project_file = server.get(f"{project}/project.twinsift").body
        _delete(server, int(project.split("/")[-1]))

        with self.copy() as copy:
            before = copy.looked_up()
            began = time.monotonic()
            copy.start_look_up()
            until(lambda: not copy.is_looking_up())
            self.look_up_seconds = time.monotonic() - began
            self.looked_up = copy.looked_up()
            self.requests = len(services.requests)
        if self.looked_up.papers == before.papers or not self.looked_up.is_cleared:
            raise RuntimeError(f"The look-up filled no gap, or did not finish:\n{server.output}")

        with self.copy() as copy:
            self.open_rounds = copy.rounds()
            copy.warm_up()
            began = time.monotonic()
            reply = copy.close_round()
            self.closing_seconds = time.monotonic() - began
            self.closed_rounds = copy.rounds()
        if not self.closed_rounds.handed:
            raise RuntimeError(f"The round was not closed:\n{reply.text}")

    def copy(self) -> Copy:
        return Copy(self._server, self._project_file)


def _delete(server: Server, project_id: int) -> None:
    server.post(f"/projects/{project_id}/delete", confirm="yes")
    if not until(lambda: not query(server, "SELECT 1 FROM project WHERE id = ?", project_id)):
        raise TimeoutError(f"The project was not purged:\n{server.output}")


def unzipped(content: bytes) -> bytes:
    """Return the files in a zip, such as a Word document, without the times that it notes. Other content stays."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def _undated(content: bytes) -> bytes:
    """Blank out the days, since midnight may come between two copies."""
    return re.sub(rb"\d{4}-\d\d-\d\d", b"", content)
