"""Undoes or redoes any action in the history."""

from collections.abc import Callable

from webapp.errors import InputError
from webapp.store import answers
from webapp.store.database import Row
from webapp.store.history import actions, edits, readings
from webapp.store.history.actions import Actor
from webapp.store.history.recluster import recluster
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.runs import queue
from webapp.store.tables import action


def set_standing(project: Project, actor: Actor, action_id: int, standing: bool) -> int:
    """Undo an action or redo it. A redone action takes its old place, so the state is just as it was."""
    row = actions.get(project, action_id)
    if row.target:
        raise InputError("Undo or redo the original action instead.")
    if row.standing == standing:
        raise InputError(f"This has already been {'redone' if standing else 'undone'}, perhaps in another tab.")
    project.connection.execute(
        action.update().where(project.owns(action), action.c.id == row.id).values(standing=standing)
    )
    _EFFECTS[row.type](project, row, standing)
    type_, verb = ("redo", "Redid") if standing else ("undo", "Undid")
    return actions.append(project, actor, type_, f"{verb}: {row.summary}", {}, target=row.id)


def _replay_edit(project: Project, row: Row, standing: bool) -> None:
    edits.replay(project, row.detail, forward=standing)


def _switch_reading(project: Project, row: Row, standing: bool) -> None:
    sides = row.detail["before"], row.detail["after"]
    readings.switch(project, row.detail["batch"], *(sides if standing else reversed(sides)))
    queue.add(project, "Reading redone" if standing else "Reading undone")


def _run_again(project: Project, row: Row, standing: bool) -> None:
    queue.add(project, "Verdicts redone" if standing else "Verdicts undone")


def _recluster(project: Project, row: Row, standing: bool) -> None:
    if project.current_run:
        recluster(StoredOutcome(project), actions.named_by(actions.overrides_of(project, row.id)))


_EFFECTS: dict[str, Callable[[Project, Row, bool], None]] = {
    "edit": _replay_edit,
    "upload": _replay_edit,
    readings.ACTION: _switch_reading,
    answers.ACTION: _run_again,
    **dict.fromkeys((*actions.ANSWER_TYPES, "take-out", "keep", "pick", "spot-check"), _recluster),
}
"""What else must change when an action of each type is undone or redone."""
