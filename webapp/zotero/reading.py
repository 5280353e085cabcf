"""Adds a collection or a library of Zotero to a project, as a file like any other."""

import io

from webapp.audit.searches import NAME_LENGTH, Search
from webapp.common.controls import on_one_line
from webapp.common.errors import InputError
from webapp.engine.types import Role
from webapp.formats.types import InputFile
from webapp.store import batches, rounds
from webapp.store.folder import Store
from webapp.store.history import edits
from webapp.store.history.actions import Actor
from webapp.zotero import library
from webapp.zotero.connector import Zotero

ROLES: dict[Role, str] = {
    "library": "already in my library",
    "hits": "a search",
    "known": "known papers",
    "screened": "screened before",
}


def add(store: Store, project_id: int, actor: Actor, zotero: Zotero, path: str, role: Role) -> tuple[str, int]:
    """Returns the folder's name and how many records it gave. They take the place of an earlier reading of it."""
    folder, records = library.read(zotero, path)
    if not records:
        raise InputError(f"“{folder.name}” holds no papers, so nothing was added.")
    name = on_one_line(f"Zotero: {folder.name}")
    file = InputFile(f"{name.replace('/', '-')} ({ROLES[role]}).ris", io.BytesIO(b"".join(records)))
    offer = batches.Offer(role, Search(name[:NAME_LENGTH]))
    added = batches.receive(store, project_id, file, actor.who, {}, offer).batch
    with store.write(project_id) as project:
        closed = rounds.closed_batches(project)
        namesakes = [row.id for row in batches.listed(project) if row.file == file.name and row.id not in closed]
        edits.withdraw(project, actor, [one for one in namesakes if one != added.id], True)
        edits.withdraw(project, actor, [added.id], False)
    return folder.name, len(records)
