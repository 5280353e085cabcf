"""The append-only list of what people did, and the overrides that came of it."""

import getpass
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, and_, func, select

from webapp.audit.action_types import ActionType
from webapp.common import clock
from webapp.common.errors import InputError
from webapp.engine.types import Decision, Override, OverrideType
from webapp.store.database import Row, among
from webapp.store.projects import Missing, Project
from webapp.store.tables import action, override

NOTE_LENGTH = 2000
PAGE = 50
OF_ACTION = and_(action.c.project_id == override.c.project_id, action.c.id == override.c.action_id)


class Actor(NamedTuple):
    who: str
    note: str = ""
    place: str = ""
    """The page that they act on, if it has a key that undoes its last action."""


class StandingOverride(NamedTuple):
    """An override that has not been undone, with its action's facts."""

    action_id: int
    id: int
    type: OverrideType
    a: int
    b: int
    field: str
    value: str
    who: str
    at: str
    note: str
    action_type: ActionType


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def append(
    project: Project, actor: Actor, type_: ActionType, summary: str, detail: dict[str, Any], target: int | None = None
) -> int:
    if len(actor.note) > NOTE_LENGTH:
        raise InputError(f"A note can have at most {NOTE_LENGTH:,} characters.")
    action_id = project.next_id(action)
    values = {"type": type_, "summary": summary, "detail": detail, "target": target, "at": clock.now()}
    project.connection.execute(action.insert().values(project_id=project.id, id=action_id, **actor._asdict(), **values))
    return action_id


def attach(project: Project, action_id: int, made: Sequence[Override]) -> None:
    first = count_overrides(project, action_id)
    rows = [
        {"project_id": project.id, "action_id": action_id, "id": n}
        | {column: value or None for column, value in one._asdict().items()}
        for n, one in enumerate(made, first)
    ]
    if rows:
        project.connection.execute(override.insert(), rows)


def count_overrides(project: Project, action_id: int) -> int:
    query = select(func.count()).where(project.owns(override), override.c.action_id == action_id)
    return project.connection.execute(query).scalar_one()


def overrides_of(project: Project, action_id: int) -> list[Override]:
    query = select(override).where(project.owns(override), override.c.action_id == action_id).order_by(override.c.id)
    return as_overrides(project.connection.execute(query))


def standing(
    project: Project, touching: Collection[int] | None = None, action_types: Collection[ActionType] = ()
) -> list[StandingOverride]:
    """The overrides that have not been undone, oldest first: all of them, or those that name one of some records."""
    optional = (func.coalesce(override.c[name], none) for name, none in (("b", 0), ("field", ""), ("value", "")))
    query: Select[Any] = select(override.c.action_id, override.c.id, override.c.type, override.c.a, *optional)
    query = query.add_columns(action.c.who, action.c.at, action.c.note, action.c.type)
    query = query.join(action, OF_ACTION).where(project.owns(override), action.c.standing)
    if action_types:
        of_types = select(action.c.id).where(project.owns(action), action.c.type.in_(action_types)).correlate(None)
        query = query.where(override.c.action_id.in_(of_types))
    queries = [query] if touching is None else [query.where(among(override.c[end], touching)) for end in "ab"]
    found = {row[:2]: StandingOverride._make(row) for one in queries for row in project.connection.execute(one).all()}
    return [found[key] for key in sorted(found)]


def among_records(rows: Iterable[StandingOverride], present: Container[int]) -> list[StandingOverride]:
    """Less the overrides that sleep, because they name a record that is not in the run."""
    return [row for row in rows if row.a in present and (not row.b or row.b in present)]


def typed(rows: Iterable[StandingOverride]) -> list[StandingOverride]:
    """The typed values among these overrides, without those that their record has since handed on to another."""
    held: dict[tuple[int, int, str], StandingOverride] = {}
    for row in rows:
        if row.type == OverrideType.TYPED:
            held[row.action_id, row.a, row.field] = row
        elif row.type == OverrideType.HANDED_ON:
            held.pop((row.action_id, row.a, row.field), None)
    return list(held.values())


def as_overrides(rows: Iterable[Row | StandingOverride]) -> list[Override]:
    return [Override(row.type, row.a, row.b or 0, row.field or "", row.value or "") for row in rows]


def named_by(rows: Iterable[Row | StandingOverride | Override | Decision]) -> set[int]:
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


def last_at(project: Project, who: str, place: str, after: int = 0) -> Row | None:
    """This person's newest action on a page that still stands."""
    theirs = project.owns(action), action.c.who == who, action.c.place == place, action.c.id > after
    query = select(action).where(*theirs, action.c.standing, action.c.target.is_(None))
    return project.connection.execute(query.order_by(action.c.id.desc()).limit(1)).first()
