"""The append-only list of what people did, and the overrides that came of it."""

import getpass
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, and_, select, union

from webapp import clock
from webapp.engine.types import Override
from webapp.errors import InputError
from webapp.store.database import Row, among
from webapp.store.projects import Project
from webapp.store.tables import action, override

NOTE_LENGTH = 2000
OF_ACTION = and_(action.c.project_id == override.c.project_id, action.c.id == override.c.action_id)


class Actor(NamedTuple):
    who: str
    note: str = ""


class Order(NamedTuple):
    """One row of the override table."""

    type: Literal["same", "different", "keep", "field"]
    a: int
    b: int | None = None
    field: str | None = None


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def append(
    project: Project, actor: Actor, type_: str, summary: str, detail: dict[str, Any], target: int | None = None
) -> int:
    if len(actor.note) > NOTE_LENGTH:
        raise InputError(f"A note can have at most {NOTE_LENGTH:,} characters.")
    action_id = project.next_id(action)
    values = {"type": type_, "summary": summary, "detail": detail, "target": target, "at": clock.now()}
    project.connection.execute(action.insert().values(project_id=project.id, id=action_id, **actor._asdict(), **values))
    return action_id


def attach(project: Project, action_id: int, orders: Sequence[Order]) -> None:
    first = len(orders_of(project, action_id))
    rows = [
        {"project_id": project.id, "action_id": action_id, "id": n, **o._asdict()} for n, o in enumerate(orders, first)
    ]
    if rows:
        project.connection.execute(override.insert(), rows)


def orders_of(project: Project, action_id: int) -> list[Order]:
    query = select(override).where(project.owns(override), override.c.action_id == action_id).order_by(override.c.id)
    return [Order(row.type, row.a, row.b, row.field) for row in project.connection.execute(query)]


def standing(project: Project, touching: Collection[int] | None = None) -> list[Row]:
    """The overrides that have not been undone, oldest first: all of them, or those that name one of some records."""
    columns = (override, action.c.who, action.c.at, action.c.note, action.c.type.label("action_type"))
    query: Select[Any] = select(*columns).join(action, OF_ACTION).where(project.owns(override), action.c.standing)
    if touching is None:
        rows = project.connection.execute(query)
    else:
        rows = project.connection.execute(union(*(query.where(among(override.c[end], touching)) for end in "ab")))
    return sorted(rows, key=lambda row: (row.action_id, row.id))


def on_pairs(rows: Iterable[Row]) -> list[Override]:
    return [Override(row.a, row.b, row.type == "same") for row in rows if row.b is not None]


def named_by(rows: Iterable[Row | Order]) -> set[int]:
    return {record for row in rows for record in (row.a, row.b) if record is not None}


def touched_since(project: Project, action_id: int) -> set[int]:
    """The records whose overrides were made, undone or redone from this action on."""
    later = select(action.c.id, action.c.target).where(project.owns(action), action.c.id >= action_id)
    actions = {row.target or row.id for row in project.connection.execute(later)}
    return named_by(
        project.connection.execute(select(override).where(project.owns(override), among(override.c.action_id, actions)))
    )


def for_log(project: Project) -> Iterator[dict[str, Any]]:
    for row in project.connection.execute(select(action).where(project.owns(action)).order_by(action.c.id)):
        entry = {key: getattr(row, key) for key in ("id", "type", "who", "at", "summary", "note")}
        if row.target:
            entry["target"] = row.target
        else:
            entry["undone"] = not row.standing
        if orders := orders_of(project, row.id):
            entry["overrides"] = [{k: str(v) for k, v in order._asdict().items() if v is not None} for order in orders]
        yield entry
