"""Reads the history, and undoes or redoes any action in it."""

from sqlalchemy import func, select

from webapp.errors import InputError
from webapp.store import actions, answers, edits, runs
from webapp.store.actions import Actor
from webapp.store.database import Row
from webapp.store.projects import Missing, Project
from webapp.store.recluster import recluster
from webapp.store.results import Results
from webapp.store.tables import action

PAGE = 50
PAIR_ANSWERS = ("same", "different", "bulk")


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
        project.owns(action), action.c.type.in_(PAIR_ANSWERS), action.c.standing, action.c.who == who
    )
    found: int | None = project.connection.scalar(query)
    return found


def set_standing(project: Project, actor: Actor, action_id: int, standing: bool) -> int:
    """Undo an action or redo it. A redone action takes its old place, so the state is just as it was."""
    row = get(project, action_id)
    if row.target:
        raise InputError("Undo or redo the original action instead.")
    if row.standing == standing:
        raise InputError(f"This has already been {'redone' if standing else 'undone'}, perhaps in another tab.")
    project.connection.execute(
        action.update().where(project.owns(action), action.c.id == row.id).values(standing=standing)
    )
    if "field" in row.detail:
        edits.replay(project, row.detail, forward=standing)
    elif row.type == answers.ACTION:
        runs.queue(project, "Verdicts redone" if standing else "Verdicts undone")
    elif project.current_run:
        recluster(Results(project), actions.named_by(actions.orders_of(project, row.id)))
    type_, verb = ("redo", "Redid") if standing else ("undo", "Undid")
    return actions.append(project, actor, type_, f"{verb}: {row.summary}", {}, target=row.id)
