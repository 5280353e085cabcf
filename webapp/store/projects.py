"""Projects, and the handle through which the rest of the store reaches one."""

from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, func, select

from webapp import kinds
from webapp.common import clock
from webapp.common.controls import on_one_line
from webapp.common.errors import InputError
from webapp.engine.types import Settings
from webapp.kinds.base import Kind
from webapp.store import tables

NAME_LENGTH = 200
_ROOM_FOR_A_NUMBER = 10

UNNAMED = "Searches"
"""How the name of a project begins that was started by dropping files on the first page."""


class Missing(InputError):
    """What was asked for does not exist, or no longer does."""


@dataclass
class Project:
    """A project as seen within one transaction."""

    connection: Connection
    id: int
    name: str
    kind: Kind
    settings: Settings
    current_run: int | None

    def owns(self, table: Table) -> ColumnElement[bool]:
        return table.c.project_id == self.id

    def next_id(self, table: Table) -> int:
        return int(self.connection.scalar(select(func.max(table.c.id)).where(self.owns(table))) or 0) + 1

    def update(self, **values: Any) -> None:
        self.connection.execute(tables.project.update().where(tables.project.c.id == self.id).values(values))


class ListedProject(NamedTuple):
    id: int
    name: str
    kind: Kind
    created: str
    records: int
    clusters: int


def load(connection: Connection, project_id: int) -> Project:
    row = connection.execute(select(tables.project).where(tables.project.c.id == project_id)).first()
    if row is None or row.name is None:
        raise Missing("This project does not exist. It may have been deleted.")
    kind = kinds.get(row.kind)
    settings = {setting.name: row.settings.get(setting.name, setting.default) for setting in kind.settings}
    return Project(connection, row.id, row.name, kind, settings, row.current_run)


def named(connection: Connection, name: str) -> int | None:
    query = select(tables.project.c.id).where(tables.project.c.name == clean_name(name))
    return connection.execute(query).scalar_one_or_none()


def create(connection: Connection, name: str, kind: str) -> int:
    values = {"name": unused_name(connection, name), "kind": kinds.get(kind).name, "created": clock.now()}
    project_id = int(connection.execute(tables.project.insert().values(values)).lastrowid)
    connection.execute(tables.search_round.insert().values(project_id=project_id, id=1))
    return project_id


def clean_name(name: str) -> str:
    name = on_one_line(name)
    if not name:
        raise InputError("A name cannot be empty.")
    if len(name) > NAME_LENGTH:
        raise InputError(f"A name can have at most {NAME_LENGTH} characters.")
    return name


def unused_name(connection: Connection, name: str) -> str:
    if named(connection, name) is not None:
        raise InputError(f"There is already a project called “{clean_name(name)}”. Choose another name.")
    return clean_name(name)


def name_for_today(connection: Connection, what: str = UNNAMED) -> str:
    """Make up a name for a project that is started without one."""
    today = date.today()
    return numbered_name(connection, f"{what} of {today.day} {today:%b %Y}")


def numbered_name(connection: Connection, name: str) -> str:
    """Return the name if it is free, or else the first of "name (2)", "name (3)" and so on that is."""
    candidate, number = name, 1
    while named(connection, candidate) is not None:
        number += 1
        candidate = f"{name[: NAME_LENGTH - _ROOM_FOR_A_NUMBER]} ({number})"
    return candidate


def delete(project: Project) -> None:
    """Hide a project at once by taking its name. The worker then purges its rows, which can take a while."""
    project.update(name=None)


def listed(connection: Connection) -> list[ListedProject]:
    project, run = tables.project, tables.run
    rows = connection.execute(
        select(project, run.c.clusters, run.c.about["counted_records"].label("records"))
        .outerjoin(run, run.c.id == project.c.current_run)
        .where(project.c.name.is_not(None))
        .order_by(project.c.id.desc())
    )
    return [
        ListedProject(row.id, row.name, kinds.get(row.kind), row.created, row.records or 0, row.clusters or 0)
        for row in rows
    ]
