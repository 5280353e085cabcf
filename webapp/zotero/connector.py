"""Speaks to the server that Zotero runs for its browser connector and its local API.

It uses `http.client`, which obeys no proxy and follows no redirect, so nothing can leave this computer.
"""

import uuid
from collections.abc import Iterator
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPMessage
from typing import Any, NamedTuple

import orjson

from webapp.common.errors import InputError

DEFAULT_PORT = 23119
_ASKING_SECONDS = 15
_SAVING_SECONDS = 180


class NotSaved(InputError):
    """Zotero was not reached, or refused before it saved anything."""


class NotRunning(NotSaved):
    def __init__(self, port: int) -> None:
        super().__init__(f"Zotero is not running on this computer, or does not listen on port {port}.")


class NotMoved(InputError):
    """Zotero saved the papers, but perhaps in another collection."""


class ReplyLost(InputError):
    """The request went out, and there is no telling how much of it was carried out."""


class Target(NamedTuple):
    """A library or a collection that can be saved to."""

    id: str
    name: str
    """Its name, after those of the library and the collections that it lies in."""


class Targets(NamedTuple):
    every: list[Target]
    selected: str
    """The id of the one that is selected in Zotero's window, if that can be saved to."""


class Saved(NamedTuple):
    session: str
    """The id by which `move` names the items."""
    has_tags: bool
    """Whether any of them got a tag."""


class ZoteroReply(NamedTuple):
    status: int
    body: bytes
    headers: HTTPMessage


class Zotero:
    def __init__(self, port: int) -> None:
        self.port = port

    def targets(self) -> Targets:
        """Return the libraries and collections. Raise `NotRunning` if nothing answers as Zotero does."""
        try:
            self.ask("GET", "/connector/ping")
            found = orjson.loads(self.ask("POST", "/connector/getSelectedCollection", b"{}").body)
            every = list(_with_full_names(found["targets"]))
            selected = f"C{found['id']}" if found["id"] else f"L{found['libraryID']}"
        except (ReplyLost, orjson.JSONDecodeError, KeyError, TypeError) as error:
            raise NotRunning(self.port) from error
        if not every:
            raise NotSaved("Zotero has no library that you may add to.")
        return Targets(every, selected if any(target.id == selected for target in every) else "")

    def select(self, target_id: str) -> Target:
        """Have Zotero's window select a collection. It saves in whatever is selected, even in a shared group."""
        targets = self.targets()
        target = next((one for one in targets.every if one.id == target_id), None)
        if target is None:
            raise NotSaved("Zotero no longer has the collection that you chose. Choose another.")
        if targets.selected != target.id:
            # Moving a session selects its target, and one with no items touches nothing.
            session = uuid.uuid4().hex
            with suppress(ReplyLost):
                self.ask("POST", "/connector/saveItems", orjson.dumps({"sessionID": session, "items": []}))
            self.move(session, target)
            if self.targets().selected != target.id:
                raise NotSaved(f"Zotero did not open “{target.name}”. Select it there yourself, and try again.")
        return target

    def save(self, ris: bytes, papers: int) -> Saved:
        """Add papers to the collection that is selected in Zotero."""
        session = uuid.uuid4().hex
        status, reply, _ = self.ask("POST", f"/connector/import?session={session}", ris, "text/plain", _SAVING_SECONDS)
        answer = _parsed(reply)
        if status == HTTPStatus.CREATED and isinstance(answer, list) and len(answer) == papers:
            return Saved(session, any(isinstance(item, dict) and item.get("tags") for item in answer))
        if answer == {"libraryEditable": False}:
            raise NotSaved("The library that is selected in Zotero is read-only. Select another one there.")
        if HTTPStatus.BAD_REQUEST <= status < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise NotSaved(f"Zotero refused the papers (status {status}).")
        # Zotero saves one item after another, so after an error some of them may be there.
        raise ReplyLost(f"Zotero answered (status {status}) without confirming every paper.")

    def move(self, session: str, target: Target) -> bool:
        """Move the items of a session to a collection, and return whether Zotero confirmed that."""
        body = orjson.dumps({"sessionID": session, "target": target.id})
        try:
            return self.ask("POST", "/connector/updateSession", body, seconds=_SAVING_SECONDS).status == HTTPStatus.OK
        except (NotSaved, ReplyLost):
            return False

    def ask(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        media_type: str = "application/json",
        seconds: float = _ASKING_SECONDS,
    ) -> ZoteroReply:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=seconds)) as connection:
            try:
                connection.connect()
            except OSError as error:
                raise NotRunning(self.port) from error
            try:
                connection.request(method, path, body, {"Content-Type": media_type, "User-Agent": "Twinsift"})
                response = connection.getresponse()
                reply = response.read()
            except (OSError, HTTPException) as error:
                raise ReplyLost("Zotero's answer did not arrive. It may still be saving.") from error
        if not response.getheader("X-Zotero-Version"):
            raise ReplyLost("The answer was not Zotero's.")
        return ZoteroReply(response.status, reply, response.headers)


def _with_full_names(listed: list[dict[str, Any]]) -> Iterator[Target]:
    """Read Zotero's tree of collections, which comes as a flat list with each one's level."""
    path: list[str] = []
    for target in listed:
        path = [*path[: target["level"]], target["name"]]
        yield Target(target["id"], " › ".join(path))


def _parsed(reply: bytes) -> Any:
    try:
        return orjson.loads(reply)
    except orjson.JSONDecodeError:
        return None
