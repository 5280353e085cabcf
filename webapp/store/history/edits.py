"""Changes to a project's name, settings, files, searches and rounds, each kept in the history with its old value."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import select

from webapp.audit.action_types import ActionType
from webapp.common.errors import InputError
from webapp.engine.types import Settings
from webapp.kinds.settings import resolve
from webapp.store import batches, projects, rounds, searches, tables
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.history.actions import Actor
from webapp.store.projects import Project
from webapp.store.runs import queue

_FILES_NAMED = 3
_RUN_CAUSES = {
    ("project", "settings"): "Settings changed",
    ("search", "name"): "Source renamed",
    ("batch", "search_id"): "Files moved or marked",
    ("batch", "withdrawn"): "File withdrawn or restored",
}
"""The tables and fields on which a run depends, each with the cause that the next run states."""


class Change(NamedTuple):
    """A new value for one field of the project, or of one of its rows."""

    field: str
    value: Any
    table: str = "project"
    id: int | None = None
    """The row, unless the field is the project's own."""


def rename(project: Project, actor: Actor, name: str) -> int | None:
    name = projects.clean_name(name)
    return apply(project, actor, f"Renamed the project from “{project.name}” to “{name}”", [Change("name", name)])


def change_settings(project: Project, actor: Actor, given: Settings) -> int | None:
    settings = resolve(project.kind.settings, {**project.settings, **given})
    changed = [one for one in project.kind.settings if settings[one.name] != project.settings[one.name]]
    summary = "Changed " + ", ".join(f"{one.label} to {spelled(settings[one.name])}" for one in changed)
    return apply(project, actor, summary, [Change("settings", settings)])


def withdraw(project: Project, actor: Actor, batch_ids: Collection[int], withdrawn: bool) -> int | None:
    batch_ids = [one for one in batch_ids if batches.get(project, one).withdrawn != withdrawn]
    summary = f"{'Withdrew' if withdrawn else 'Restored'} {named(project, batch_ids)}"
    return apply(project, actor, summary, [Change("withdrawn", withdrawn, "batch", one) for one in batch_ids])


def note_upload(project: Project, actor: Actor, row: Row) -> None:
    """Put an upload in the history as the change that restores its file, so that undoing it withdraws the file."""
    change = {"table": "batch", "id": row.id, "field": "withdrawn", "before": True, "after": False}
    actions.append(project, actor, ActionType.UPLOAD, f"Added {row.file}", {"changes": [change]})


def named(project: Project, batch_ids: Collection[int]) -> str:
    """Name some files in an action's summary."""
    files = [batches.get(project, one).file for one in batch_ids]
    if len(files) > _FILES_NAMED:
        return f"{files[0]} and {len(files) - 1:,} other files"
    return ", ".join(files)


def spelled(value: object) -> str:
    """Return a setting's value as a sentence gives it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    text = ", ".join(value) if isinstance(value, list | tuple) else str(value)
    return text or "none"


def apply(project: Project, actor: Actor, summary: str, changes: Iterable[Change]) -> int | None:
    """Make the changes as one action, and return that. Return None if they change nothing."""
    made = []
    for change in changes:
        before = _value(project, change)
        if before != change.value:
            _set(project, change)
            place = {"table": change.table, "id": change.id, "field": change.field}
            made.append(place | {"before": before, "after": change.value})
    if not made:
        return None
    _settle_files(project, made)
    return actions.append(project, actor, ActionType.EDIT, summary, {"changes": made})


def replay(project: Project, detail: dict[str, Any], forward: bool) -> None:
    """Redo an edit, or undo it if not `forward`. It is refused if one of its fields has changed again since."""
    for made in detail["changes"] if forward else reversed(detail["changes"]):
        expected, value = made["before"], made["after"]
        if not forward:
            expected, value = value, expected
        if made["field"] == "settings":
            # Only the settings that the edit changed are replayed, since a later release may have more.
            changed = [name for name in value if value[name] != expected.get(name)]
            expected = {**project.settings, **{name: expected[name] for name in changed}}
            value = {**project.settings, **{name: value[name] for name in changed}}
        change = Change(made["field"], value, made["table"], made["id"])
        if _value(project, change) != expected:
            raise InputError("This has been changed again since. Undo the later change first.")
        _set(project, change)
    _settle_files(project, detail["changes"])


def _settle_files(project: Project, made: Sequence[dict[str, Any]]) -> None:
    """Put each file in its round, and refuse a change by which one export would count twice there."""
    searches.take_in_strays(project)
    changed = {one["id"] for one in made if one["table"] == "batch"}
    if not changed:
        return
    closed = rounds.closed_batches(project)
    first_with: dict[str, Row] = {}
    for row in batches.listed(project, ~tables.batch.c.withdrawn):
        if row.role != "hits" or row.id in closed:
            continue
        twin = first_with.setdefault(row.sha256, row)
        if twin is not row and {twin.id, row.id} & changed:
            raise InputError(
                f"{twin.file} and {row.file} are one export, which would count twice. Withdraw the one in use first."
            )


def _value(project: Project, change: Change) -> Any:
    """Return the value that the change would replace."""
    if change.id is None:
        return getattr(project, change.field)
    table = tables.metadata.tables[change.table]
    return project.connection.scalar(select(table.c[change.field]).where(project.owns(table), table.c.id == change.id))


def _set(project: Project, change: Change) -> None:
    """Store the new value, and ask for a run if the results depend on it."""
    field, value, table_name, row_id = change
    if row_id is None:
        stored = projects.unused_name(project.connection, value) if field == "name" else value
        project.update(**{field: stored})
        setattr(project, field, value)
    else:
        _refuse_if_closed(project, change, row_id)
        table = tables.metadata.tables[table_name]
        its_row = table.update().where(project.owns(table), table.c.id == row_id)
        project.connection.execute(its_row.values({field: value}))
    if (table_name, field) in _RUN_CAUSES and batches.has_any(project):
        queue.add(project, _RUN_CAUSES[table_name, field])


def _refuse_if_closed(project: Project, change: Change, row_id: int) -> None:
    """Refuse to change a closed round's searches and their files, since its numbers rest on them."""
    if change.field == "search_id" and row_id in rounds.closed_batches(project):
        raise InputError(
            f"{batches.get(project, row_id).file} is counted in a closed round, and stays there. "
            "Reopen that round to move it or to change its role."
        )
    if change.table == "search" and change.field in ("listed", "method"):
        search = searches.get(project, row_id)
        if search.role == "hits" and search.round < rounds.present(project):
            raise InputError(f"“{search.name}” is counted in a closed round. Reopen that round to change this.")
