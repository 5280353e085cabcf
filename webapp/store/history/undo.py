"""Undoes or redoes any action in the history."""

from collections.abc import Callable

from webapp.audit.action_types import ActionType
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine.types import PAIR_OVERRIDES, OverrideType
from webapp.store import review_queue
from webapp.store.database import Row
from webapp.store.history import actions, edits, readings, rounds
from webapp.store.history.actions import Actor
from webapp.store.history.recluster import recluster
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.runs import queue
from webapp.store.tables import action

IN_VAIN = "Redid, but"
"""How the summary of a redo begins if later decisions leave it without effect."""


def set_standing(project: Project, actor: Actor, action_id: int, standing: bool) -> int:
    """Undo an action or redo it. A redone action takes its old place, so the state is just as it was."""
    row = actions.get(project, action_id)
    if row.target:
        raise InputError("Undo or redo the original action instead.")
    if row.standing == standing:
        raise InputError(f"This has already been {'redone' if standing else 'undone'}, perhaps in another tab.")
    its_row = action.update().where(project.owns(action), action.c.id == row.id)
    project.connection.execute(its_row.values(standing=standing))
    _EFFECTS[row.type](project, row, standing)
    if not standing:
        return actions.append(project, actor, ActionType.UNDO, f"Undid: {row.summary}", {}, target=row.id)
    hindrance = _why_without_effect(StoredOutcome(project), row) if project.current_run else ""
    summary = f"{IN_VAIN} {hindrance}: {row.summary}" if hindrance else f"Redid: {row.summary}"
    return actions.append(project, actor, ActionType.REDO, summary, {}, target=row.id)


def _why_without_effect(outcome: StoredOutcome, row: Row) -> str:
    """Return a clause that says why an action does not have its effect, or "" if it has."""
    made = actions.overrides_of(outcome.project, row.id)
    cluster = outcome.clusters_of(actions.named_by(made))
    if not actions.named_by(made) <= cluster.keys():
        return "it names records that are not in the current results"

    overruled = [one for one in made if one.type in PAIR_OVERRIDES and not actions.is_obeyed(one, cluster)]
    if overruled:
        first, *others = overruled
        how = "apart" if first.type == OverrideType.SAME else "merged"
        clause = f"a later decision keeps #{first.a} and #{first.b} {how}"
        if others and row.type == ActionType.BULK:
            clause += f", and overrides it on {counted(len(others), 'more pair')}"
        return clause

    choice = next((one for one in made if one.type in (OverrideType.KEEP, OverrideType.FIELD)), None)
    if choice:
        its_cluster = outcome.cluster_of(choice.a)
        chosen = its_cluster.picks.get(choice.field) if choice.field else its_cluster.chosen
        if chosen != choice.a:
            return "a later decision overrides it"
    return ""


def _replay_edit(project: Project, row: Row, standing: bool) -> None:
    edits.replay(project, row.detail, forward=standing)


def _nothing(project: Project, row: Row, standing: bool) -> None:
    """Do nothing, for an action whose effect is worked out from the history whenever it is needed."""


def _replay_round(project: Project, row: Row, standing: bool) -> None:
    rounds.replay(project, row.detail, forward=standing)


def _switch_reading(project: Project, row: Row, standing: bool) -> None:
    batch_id, before, after = row.detail["batch"], row.detail["before"], row.detail["after"]
    if standing:
        readings.switch(project, batch_id, before, after)
        queue.add(project, "Reading redone")
    else:
        readings.switch(project, batch_id, after, before)
        queue.add(project, "Reading undone")


def _run_again(project: Project, row: Row, standing: bool) -> None:
    what = "Verdicts" if row.type == ActionType.VERDICTS else "Learned merges"
    queue.add(project, f"{what} {'redone' if standing else 'undone'}")


def _order_queue(project: Project, row: Row, standing: bool) -> None:
    if project.current_run:
        review_queue.put_skipped_last(StoredOutcome(project))


def _recluster(project: Project, row: Row, standing: bool) -> None:
    if project.current_run:
        recluster(StoredOutcome(project), actions.named_by(actions.overrides_of(project, row.id)))


_EFFECTS: dict[ActionType, Callable[[Project, Row, bool], None]] = {
    ActionType.UPLOAD: _replay_edit,
    ActionType.READ_AGAIN: _switch_reading,
    ActionType.EDIT: _replay_edit,
    ActionType.ROUND: _replay_round,
    ActionType.SAME: _recluster,
    ActionType.DIFFERENT: _recluster,
    ActionType.SKIP: _order_queue,
    ActionType.BULK: _recluster,
    ActionType.TAKE_OUT: _recluster,
    ActionType.SPLIT: _recluster,
    ActionType.CONFIRM: _recluster,
    ActionType.KEEP: _recluster,
    ActionType.PICK: _recluster,
    ActionType.VERDICTS: _run_again,
    ActionType.LEARN: _run_again,
    ActionType.SPOT_CHECK: _nothing,
    ActionType.AGREE: _nothing,
    ActionType.ASIDE_RULE: _nothing,
    ActionType.SET_ASIDE: _nothing,
    ActionType.STUDY: _nothing,
}
"""What else must change when an action of each type is undone or redone. An undo or a redo is never undone itself."""
