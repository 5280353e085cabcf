"""Reads from Zotero through its local API, which the user has to turn on, and adds what it reads to a project."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson

from webapp.audit.searches import NAME_LENGTH, Search
from webapp.common.controls import on_one_line
from webapp.common.errors import InputError
from webapp.engine.types import Role
from webapp.formats.types import InputFile
from webapp.store import batches, rounds
from webapp.store.folder import Store
from webapp.store.history import edits
from webapp.store.history.actions import Actor
from webapp.zotero.connector import NotRunning, ReplyLost, Zotero

ROLES: dict[Role, str] = {
    "library": "already in my library",
    "hits": "a search",
    "known": "known papers",
    "screened": "screened before",
}
"""The roles in which a collection can be added."""
_PAGE = 100
_READING_SECONDS = 120
_OWN_LIBRARY = "users/0"
_RIS_RECORD = re.compile(rb"^TY  - .*?^ER  -[^\n]*\n?", re.DOTALL | re.MULTILINE)
_TWINSIFT_ID = re.compile(rb"Twinsift ID: (ts[0-9a-f]{12}(?:-[0-9]+)?)")


class ApiOff(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Zotero does not let other programs read it. In Zotero, open Settings › Advanced, and tick “Allow other "
            "applications on this computer to communicate with Zotero”."
        )


class Folder(NamedTuple):
    """A library or a collection that can be read."""

    path: str
    """Its address in the API."""
    name: str
    """Its name, after those of the library and the collections that it lies in."""
    within: tuple[str, ...] = ()
    """The paths of the collections that it lies in."""


class Added(NamedTuple):
    """What Zotero has gained since some moment."""

    twinsift_ids: set[str]
    latest: datetime
    """When it last gained an item, or else that moment."""


def folders(zotero: Zotero) -> list[Folder]:
    """Return each library, followed by its collections as Zotero's window lists them."""
    return [folder for library in _libraries(zotero) for folder in (library, *_collections(zotero, library))]


def _libraries(zotero: Zotero) -> list[Folder]:
    groups = _listed(zotero, f"{_OWN_LIBRARY}/groups")
    return [Folder(_OWN_LIBRARY, "My Library"), *(Folder(f"groups/{int(one['id'])}", one["name"]) for one in groups)]


def _collections(zotero: Zotero, library: Folder) -> Iterator[Folder]:
    every = [one for one in _listed(zotero, f"{library.path}/collections") if not one.get("deleted")]
    children: dict[str, list[dict[str, Any]]] = {}
    for one in sorted(every, key=lambda one: one["name"].casefold()):
        children.setdefault(one.get("parentCollection") or "", []).append(one)

    def under(parent: Folder, key: str) -> Iterator[Folder]:
        within = (*parent.within, parent.path) if key else ()
        for one in children.get(key, ()):
            folder = Folder(f"{library.path}/collections/{one['key']}", f"{parent.name} › {one['name']}", within)
            yield folder
            yield from under(folder, one["key"])

    return under(library, "")


def read(zotero: Zotero, path: str) -> tuple[Folder, list[bytes]]:
    """Return a folder, and each of its items as RIS, with those of the collections in it."""
    every = folders(zotero)
    # For a collection that it does not have, Zotero would give the whole library.
    chosen = next((folder for folder in every if folder.path == path), None)
    if chosen is None:
        raise InputError("Zotero no longer has the collection that you chose. Choose another.")
    items: Counter[bytes] = Counter()
    for folder in every:
        if folder is chosen or path in folder.within:
            pages = _pages(zotero, f"{folder.path}/items/top?format=ris&sort=dateAdded&direction=asc")
            # An item that is in two collections is one record. Two equal items in one collection are two.
            items |= Counter(record.rstrip() for page in pages for record in _RIS_RECORD.findall(page))
    return chosen, [record + b"\r\n\r\n" for record in items.elements()]


def added_since(zotero: Zotero, moment: datetime) -> Added:
    """Look in every library for new items, since Zotero saves in whichever is selected when a part arrives."""
    ids: set[str] = set()
    latest = moment
    for library in _libraries(zotero):
        newest_first = f"{library.path}/items/top?sort=dateAdded&direction=desc"
        added = []
        for item in _listed(zotero, newest_first):
            when = datetime.fromisoformat(item["dateAdded"])
            if when < moment:
                break
            added.append(when)
        latest = max([latest, *added])
        if added:
            ris, _ = _get(zotero, f"{newest_first}&format=ris&limit={len(added)}")
            ids.update(found.decode() for found in _TWINSIFT_ID.findall(ris))
    return Added(ids, latest)


def _listed(zotero: Zotero, path: str) -> Iterator[dict[str, Any]]:
    for page in _pages(zotero, path):
        try:
            yield from [one["data"] for one in orjson.loads(page)]
        except (orjson.JSONDecodeError, KeyError, TypeError) as error:
            raise InputError("Zotero's answer could not be read. Update Zotero, or use a file.") from error


def _pages(zotero: Zotero, path: str) -> Iterator[bytes]:
    paged = f"{path}{'&' if '?' in path else '?'}limit={_PAGE}&start="
    page, total = _get(zotero, f"{paged}0")
    yield page
    for start in range(_PAGE, total, _PAGE):
        page, now = _get(zotero, f"{paged}{start}")
        if now != total:
            raise InputError("Zotero's library changed while it was being read. Try again once it has settled.")
        yield page


def _get(zotero: Zotero, path: str) -> tuple[bytes, int]:
    """Return one page, and how many results there are in all."""
    try:
        reply = zotero.ask("GET", f"/api/{path}", seconds=_READING_SECONDS)
    except ReplyLost as error:
        raise NotRunning(zotero.port) from error
    if reply.status == HTTPStatus.FORBIDDEN:
        raise ApiOff
    total = reply.headers.get("Total-Results", "")
    if reply.status != HTTPStatus.OK or not total.isdecimal():
        raise InputError(
            f"Zotero could not be read (status {reply.status}). It takes Zotero 7 or later; or use a file."
        )
    return reply.body, int(total)


def add_to_project(
    store: Store, project_id: int, actor: Actor, zotero: Zotero, path: str, role: Role
) -> tuple[str, int]:
    """Add a folder's items as a file, in place of an earlier reading of it. Return its name and how many they are."""
    folder, records = read(zotero, path)
    if not records:
        raise InputError(f"“{folder.name}” holds no papers, so nothing was added. Withdraw any earlier copy of it.")
    name = on_one_line(f"Zotero: {folder.name}")
    file = InputFile(f"{name.replace('/', '-')} ({ROLES[role]}).ris", io.BytesIO(b"".join(records)))
    offer = batches.Provenance(role, Search(name[:NAME_LENGTH]))
    added = batches.receive(store, project_id, file, actor.who, {}, offer).batch
    with store.write(project_id) as project:
        closed = rounds.closed_batches(project)
        namesakes = [row.id for row in batches.listed(project) if row.file == file.name and row.id not in closed]
        edits.withdraw(project, actor, [one for one in namesakes if one != added.id], withdrawn=True)
        edits.withdraw(project, actor, [added.id], withdrawn=False)
    return folder.name, len(records)
