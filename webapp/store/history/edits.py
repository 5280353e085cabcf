"""Changes to a project's name and settings and to a batch's marks, each kept in the history with its old value."""

from typing import Any

from sqlalchemy import select

from webapp.engine.types import Settings
from webapp.errors import InputError
from webapp.kinds.settings import resolve
from webapp.store import batches, projects
from webapp.store.history import actions
from webapp.store.history.actions import Actor
from webapp.store.projects import Project
from webapp.store.runs import queue
from webapp.store.tables import batch

_RUN_CAUSES = {"settings": "Settings changed", "source": "Source renamed", "withdrawn": "File withdrawn or restored"}


def rename(project: Project, actor: Actor, name: str) -> int | None:
    name = projects.clean_name(name)
    return _edit(project, actor, f"Renamed the project from “{project.name}” to “{name}”", "name", name)


def change_settings(project: Project, actor: Actor, given: Settings) -> int | None:
    settings = resolve(project.kind.settings, {**project.settings, **given})
    changed = [s for s in project.kind.settings if settings[s.name] != project.settings[s.name]]
    summary = "Changed " + ", ".join(f"{s.label} to {_spelled(settings[s.name])}" for s in changed)
    return _edit(project, actor, summary, "settings", settings)


def name_source(project: Project, actor: Actor, batch_id: int, source: str) -> int | None:
    source = projects.clean_name(source)
    summary = f"Named the source of {batches.get(project, batch_id).file} “{source}”"
    return _edit(project, actor, summary, "source", source, batch_id)


def withdraw(project: Project, actor: Actor, batch_id: int, withdrawn: bool) -> int | None:
    summary = f"{'Withdrew' if withdrawn else 'Restored'} {batches.get(project, batch_id).file}"
    return _edit(project, actor, summary, "withdrawn", withdrawn, batch_id)


def mark_screened(project: Project, actor: Actor, batch_id: int, screened: bool) -> int | None:
    summary = f"Marked {batches.get(project, batch_id).file} as {'already' if screened else 'not yet'} screened"
    return _edit(project, actor, summary, "screened", screened, batch_id)


def _spelled(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value) or "none"


def _edit(
    project: Project, actor: Actor, summary: str, field: str, value: Any, batch_id: int | None = None
) -> int | None:
    """Returns the action, or None if there was nothing to change."""
    before = _value(project, field, batch_id)
    if before == value:
        return None
    _set(project, field, batch_id, value)
    detail = {"field": field, "batch": batch_id, "before": before, "after": value}
    return actions.append(project, actor, "edit", summary, detail)


def replay(project: Project, detail: dict[str, Any], forward: bool) -> None:
    """Undo an edit, or redo it."""
    expected, value = (detail["before"], detail["after"]) if forward else (detail["after"], detail["before"])
    if _value(project, detail["field"], detail["batch"]) != expected:
        raise InputError("This has been changed again since. Undo the later change first.")
    _set(project, detail["field"], detail["batch"], value)


def _value(project: Project, field: str, batch_id: int | None) -> Any:
    if batch_id is None:
        return getattr(project, field)
    return project.connection.scalar(select(batch.c[field]).where(project.owns(batch), batch.c.id == batch_id))


def _set(project: Project, field: str, batch_id: int | None, value: Any) -> None:
    if batch_id is not None:
        batches.update(project, batch_id, **{field: value})
    else:
        project.update(**{field: projects.unused_name(project.connection, value) if field == "name" else value})
    if field in _RUN_CAUSES and batches.listed(project):
        queue.add(project, _RUN_CAUSES[field])
