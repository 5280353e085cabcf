"""The append-only list of what people did, and the overrides that came of it."""

import getpass
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, and_, func, select, union

from webapp import clock
from webapp.engine.types import Decision, Override
from webapp.errors import InputError
from webapp.store.database import Row, among
from webapp.store.projects import Missing, Project
from webapp.store.tables import action, override

NOTE_LENGTH = 2000
PAGE = 50
PAIR_TYPES = ("same", "different")
"""The types of override that say whether two records are one."""
ANSWER_TYPES = ("same", "different", "bulk")
"""The types of action with which a person answers on pairs."""
OF_ACTION = and_(action.c.project_id == override.c.project_id, action.c.id == override.c.action_id)


class Actor(NamedTuple):
    who: str
    note: str = ""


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


def attach(project: Project, action_id: int, made: Sequence[Override]) -> None:
    first = len(overrides_of(project, action_id))
    rows = [
        {"project_id": project.id, "action_id": action_id, "id": n}
        | {column: value or None for column, value in one._asdict().items()}
        for n, one in enumerate(made, first)
    ]
    if rows:
        project.connection.execute(override.insert(), rows)


def overrides_of(project: Project, action_id: int) -> list[Override]:
    query = select(override).where(project.owns(override), override.c.action_id == action_id).order_by(override.c.id)
    return as_overrides(project.connection.execute(query))


def standing(project: Project, touching: Collection[int] | None = None) -> list[Row]:
    """The overrides that have not been undone, oldest first: all of them, or those that name one of some records."""
    columns = (override, action.c.who, action.c.at, action.c.note, action.c.type.label("action_type"))
    query: Select[Any] = select(*columns).join(action, OF_ACTION).where(project.owns(override), action.c.standing)
    if touching is None:
        rows = project.connection.execute(query)
    else:
        rows = project.connection.execute(union(*(query.where(among(override.c[end], touching)) for end in "ab")))
    return sorted(rows, key=lambda row: (row.action_id, row.id))


def as_overrides(rows: Iterable[Row]) -> list[Override]:
    return [Override(row.type, row.a, row.b or 0, row.field or "", row.value or "") for row in rows]


def named_by(rows: Iterable[Row | Override | Decision]) -> set[int]:
    return {record for row in rows for record in (row.a, row.b) if record}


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
        if made := overrides_of(project, row.id):
            entry["overrides"] = [{k: str(v) for k, v in one._asdict().items() if v} for one in made]
        yield entry


def page(project: Project, number: int) -> list[Row]:
    """Newest first, with one row more than a page if there is a next one."""
    query = select(action).where(project.owns(action)).order_by(action.c.id.desc())
    return list(project.connection.execute(query.offset((number - 1) * PAGE).limit(PAGE + 1)))


def get(project: Project, action_id: int) -> Row:
    if row := project.connection.execute(select(action).where(project.owns(action), action.c.id == action_id)).first():
        return row
    raise Missing("The history holds no such action.")


def last_answer(project: Project, who: str) -> int | None:
    """This person's newest answer on a pair that still stands."""
    query = select(func.max(action.c.id)).where(
        project.owns(action), action.c.type.in_(ANSWER_TYPES), action.c.standing, action.c.who == who
    )
    found: int | None = project.connection.scalar(query)
    return found
