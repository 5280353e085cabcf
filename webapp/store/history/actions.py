"""The append-only list of what people did, and the overrides that came of it."""

import getpass
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, func, select

from webapp.audit.action_types import ActionType
from webapp.common import clock
from webapp.common.errors import InputError
from webapp.engine.types import Decision, Override, OverrideType
from webapp.store.database import Row, among
from webapp.store.projects import Missing, Project
from webapp.store.tables import action, override

NOTE_LENGTH = 2000
PAGE = 50
_OF_ACTION = and_(action.c.project_id == override.c.project_id, action.c.id == override.c.action_id)


class Actor(NamedTuple):
    """The person who does an action."""

    who: str
    note: str = ""
    place: str = ""
    """The page on which they act, if that page has a key that undoes its last action."""


class StandingOverride(NamedTuple):
    """An override that has not been undone, with the facts of its action. These sort from oldest to newest."""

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
    """Add an action to the history, and return its id. The `target` is the action that an undo or a redo is for."""
    if len(actor.note) > NOTE_LENGTH:
        raise InputError(f"A note can have at most {NOTE_LENGTH:,} characters.")
    action_id = project.next_id(action)
    values = {"type": type_, "summary": summary, "detail": detail, "target": target, "at": clock.now()}
    project.connection.execute(action.insert().values(project_id=project.id, id=action_id, **actor._asdict(), **values))
    return action_id


def attach(project: Project, action_id: int, made: Sequence[Override]) -> None:
    """Add overrides to an action, after any that it has."""
    existing = select(func.count()).where(project.owns(override), override.c.action_id == action_id)
    first = project.connection.execute(existing).scalar_one()
    rows = []
    for number, one in enumerate(made, first):
        columns = {name: value or None for name, value in one._asdict().items()}
        rows.append({"project_id": project.id, "action_id": action_id, "id": number, **columns})
    if rows:
        project.connection.execute(override.insert(), rows)


def overrides_of(project: Project, action_id: int) -> list[Override]:
    query = select(override).where(project.owns(override), override.c.action_id == action_id).order_by(override.c.id)
    return as_overrides(project.connection.execute(query))


def standing(
    project: Project, touching: Collection[int] | None = None, action_types: Collection[ActionType] = ()
) -> list[StandingOverride]:
    """Return the overrides that have not been undone, oldest first.

    With `touching`, only those that name one of these records are returned.
    """
    query: Select[Any] = select(
        override.c.action_id,
        override.c.id,
        override.c.type,
        override.c.a,
        func.coalesce(override.c.b, 0),
        func.coalesce(override.c.field, ""),
        func.coalesce(override.c.value, ""),
        action.c.who,
        action.c.at,
        action.c.note,
        action.c.type,
    )
    query = query.join(action, _OF_ACTION).where(project.owns(override), action.c.standing)
    if action_types:
        of_types = select(action.c.id).where(project.owns(action), action.c.type.in_(action_types)).correlate(None)
        query = query.where(override.c.action_id.in_(of_types))
    queries = [query]
    if touching is not None:
        # Each end has its own index, which one query with an OR would not use.
        queries = [query.where(among(override.c.a, touching)), query.where(among(override.c.b, touching))]
    by_key = {row[:2]: row for one in queries for row in project.connection.execute(one).all()}
    return [StandingOverride._make(by_key[key]) for key in sorted(by_key)]


def standing_actions(project: Project, action_type: ActionType, *conditions: ColumnElement[bool]) -> list[Row]:
    """Return the actions of a type that have not been undone, oldest first."""
    query = select(action).where(project.owns(action), action.c.type == action_type, action.c.standing, *conditions)
    return list(project.connection.execute(query.order_by(action.c.id)))


def among_records(rows: Iterable[StandingOverride], present: Container[int]) -> list[StandingOverride]:
    """Return the overrides without those that name a record which is not in the run, such as a withdrawn one."""
    return [row for row in rows if row.a in present and (not row.b or row.b in present)]


def typed(rows: Iterable[StandingOverride]) -> list[StandingOverride]:
    """Return the typed values among these overrides, without those that have since passed to another record."""
    held: dict[tuple[int, int, str], StandingOverride] = {}
    for row in rows:
        if row.type == OverrideType.TYPED:
            held[row.action_id, row.a, row.field] = row
        elif row.type == OverrideType.HANDED_ON:
            held.pop((row.action_id, row.a, row.field), None)
    return list(held.values())


def is_obeyed(answer: Override | StandingOverride, cluster_of: Mapping[int, int]) -> bool:
    """Return whether the two records of a "same" are in one cluster, or those of a "different" in two."""
    is_one_cluster = cluster_of[answer.a] == cluster_of[answer.b]
    return is_one_cluster == (answer.type == OverrideType.SAME)


def as_overrides(rows: Iterable[Row | StandingOverride]) -> list[Override]:
    return [Override(row.type, row.a, row.b or 0, row.field or "", row.value or "") for row in rows]


def named_by(rows: Iterable[Row | StandingOverride | Override | Decision]) -> set[int]:
    """Return the ids of the records that these overrides or decisions name."""
    return {record for row in rows for record in (row.a, row.b) if record}


def touched_since(project: Project, action_id: int) -> set[int]:
    """Return the records whose overrides were made, undone or redone from this action on."""
    later = select(action.c.id, action.c.target).where(project.owns(action), action.c.id >= action_id)
    action_ids = {row.target or row.id for row in project.connection.execute(later)}
    theirs = select(override).where(project.owns(override), among(override.c.action_id, action_ids))
    return named_by(project.connection.execute(theirs))


def for_log(project: Project) -> Iterator[dict[str, Any]]:
    """Yield every action as the log shows it, oldest first."""
    for row in project.connection.execute(select(action).where(project.owns(action)).order_by(action.c.id)):
        entry = {key: getattr(row, key) for key in ("id", "type", "who", "at", "summary", "note")}
        if row.target:
            entry["target"] = row.target
        else:
            entry["undone"] = not row.standing
        made = overrides_of(project, row.id)
        if made:
            entry["overrides"] = [_logged(one) for one in made]
        yield entry


def _logged(made: Override) -> dict[str, str]:
    return {name: str(value) for name, value in made._asdict().items() if value}


def page(project: Project, number: int) -> list[Row]:
    """Return a page of actions, newest first. It has one row too many if there is a next page."""
    query = select(action).where(project.owns(action)).order_by(action.c.id.desc())
    return list(project.connection.execute(query.offset((number - 1) * PAGE).limit(PAGE + 1)))


def get(project: Project, action_id: int) -> Row:
    row = project.connection.execute(select(action).where(project.owns(action), action.c.id == action_id)).first()
    if row is None:
        raise Missing("The history holds no such action.")
    return row


def last_at(project: Project, who: str, place: str, after: int = 0) -> Row | None:
    """Return the newest action that this person did on a page and has not undone."""
    theirs = project.owns(action), action.c.who == who, action.c.place == place, action.c.id > after
    query = select(action).where(*theirs, action.c.standing, action.c.target.is_(None))
    return project.connection.execute(query.order_by(action.c.id.desc()).limit(1)).first()
