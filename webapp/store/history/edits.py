"""Changes to a project's name and settings and to a batch's marks, each kept in the history with its old value."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import select

from webapp.engine.types import Settings
from webapp.errors import InputError
from webapp.kinds.settings import resolve
from webapp.store import batches, projects
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.history.actions import Actor
from webapp.store.projects import Project
from webapp.store.runs import queue
from webapp.store.tables import batch

_FILES_NAMED = 3
_RUN_CAUSES = {"settings": "Settings changed", "source": "Source renamed", "withdrawn": "File withdrawn or restored"}


class Change(NamedTuple):
    field: str
    value: Any
    batch: int | None = None
    """None for a field of the project."""


def rename(project: Project, actor: Actor, name: str) -> int | None:
    name = projects.clean_name(name)
    return apply(project, actor, f"Renamed the project from “{project.name}” to “{name}”", [Change("name", name)])


def change_settings(project: Project, actor: Actor, given: Settings) -> int | None:
    settings = resolve(project.kind.settings, {**project.settings, **given})
    changed = [s for s in project.kind.settings if settings[s.name] != project.settings[s.name]]
    summary = "Changed " + ", ".join(f"{s.label} to {spelled(settings[s.name])}" for s in changed)
    return apply(project, actor, summary, [Change("settings", settings)])


def name_source(project: Project, actor: Actor, batch_id: int, source: str) -> int | None:
    source = projects.clean_name(source)
    row = batches.get(project, batch_id)
    return apply(project, actor, f"Named the source of {row.file} “{source}”", source_changes(project, [row], source))


def source_changes(project: Project, rows: Sequence[Row], source: str) -> list[Change]:
    """Gives these batches one source. A setting that names a source follows it, once no file has the old name."""
    renamed = {row.id for row in rows}
    staying = {row.source.casefold() for row in batches.listed(project) if row.id not in renamed}
    gone = {row.source.casefold() for row in rows} - staying

    def follow(name: str) -> str:
        return source if name.casefold() in gone else name

    settings = dict(project.settings)
    for name in (setting.name for setting in project.kind.settings if setting.names_source):
        value = settings[name]
        settings[name] = follow(value) if isinstance(value, str) else type(value)(dict.fromkeys(map(follow, value)))
    return [*(Change("source", source, row.id) for row in rows), Change("settings", settings)]


def withdraw(project: Project, actor: Actor, batch_ids: Collection[int], withdrawn: bool) -> int | None:
    summary = f"{'Withdrew' if withdrawn else 'Restored'} {named(project, batch_ids)}"
    return apply(project, actor, summary, [Change("withdrawn", withdrawn, one) for one in batch_ids])


def named(project: Project, batch_ids: Collection[int]) -> str:
    files = [batches.get(project, one).file for one in batch_ids]
    return ", ".join(files) if len(files) <= _FILES_NAMED else f"{files[0]} and {len(files) - 1:,} other files"


def spelled(value: object) -> str:
    """A setting's value in a sentence."""
    if isinstance(value, list | tuple):
        value = ", ".join(value)
    return ("on" if value else "off") if isinstance(value, bool) else str(value) or "none"


def apply(project: Project, actor: Actor, summary: str, changes: Iterable[Change]) -> int | None:
    """Makes the changes as one action, and returns it, or None if they change nothing."""
    made = []
    for field, value, batch_id in changes:
        if (before := _value(project, field, batch_id)) != value:
            _set(project, field, batch_id, value)
            made.append({"field": field, "batch": batch_id, "before": before, "after": value})
    return actions.append(project, actor, "edit", summary, {"changes": made}) if made else None


def replay(project: Project, detail: dict[str, Any], forward: bool) -> None:
    """Undo an edit, or redo it. An upload, and an edit of the first release, is its one change."""
    for change in detail.get("changes", [detail]):
        field, batch_id = change["field"], change["batch"]
        expected, value = (change["before"], change["after"]) if forward else (change["after"], change["before"])
        if field == "settings":
            # Only those that it changed, since a later release may have more.
            own = [name for name in value if value[name] != expected.get(name)]
            expected, value = ({**project.settings, **{name: side[name] for name in own}} for side in (expected, value))
        if _value(project, field, batch_id) != expected:
            raise InputError("This has been changed again since. Undo the later change first.")
        _set(project, field, batch_id, value)


def _value(project: Project, field: str, batch_id: int | None) -> Any:
    if batch_id is None:
        return getattr(project, field)
    return project.connection.scalar(select(batch.c[field]).where(project.owns(batch), batch.c.id == batch_id))


def _set(project: Project, field: str, batch_id: int | None, value: Any) -> None:
    if batch_id is not None:
        batches.update(project, batch_id, **{field: value})
    else:
        project.update(**{field: projects.unused_name(project.connection, value) if field == "name" else value})
        setattr(project, field, value)
    if field in _RUN_CAUSES and batches.listed(project):
        queue.add(project, _RUN_CAUSES[field])
