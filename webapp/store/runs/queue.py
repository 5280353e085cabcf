"""The run table as a queue."""

import time
from typing import Any

from sqlalchemy import Connection, case, func, select

from webapp.common.errors import InputError
from webapp.engine.types import Progress
from webapp.store.database import Database, Row, is_stuck
from webapp.store.projects import Project
from webapp.store.tables import RunState, run
from webapp.store.tables import project as project_table

ACTIVE = (RunState.QUEUED, RunState.RUNNING)
MOST_ATTEMPTS = 5
_REPORT_SECONDS = 0.25
_STUCK = "The disk is full, or cannot be written. Nothing already saved was harmed. Waiting for room"


class RunStopped(Exception):
    """The run was cancelled, or a newer one replaces it."""


def add(project: Project, cause: str) -> None:
    """Ask for a run. One that is under way gives way to it, and one that is waiting serves for both."""
    waiting = select(run.c.id).where(project.owns(run), run.c.state == RunState.QUEUED)
    if project.connection.scalar(waiting) is None:
        project.connection.execute(run.insert().values(project_id=project.id, state=RunState.QUEUED, cause=cause))


def add_judging(project: Project, cause: str, judge: dict[str, Any]) -> None:
    """Ask for a run that first puts some pairs to a judge."""
    if is_busy(project):
        raise InputError("A run is in progress, and may change the pairs. Wait for it to finish, then try again.")
    project.connection.execute(
        run.insert().values(project_id=project.id, state=RunState.QUEUED, cause=cause, judge=judge)
    )


def cancel(project: Project) -> None:
    project.connection.execute(
        run.update().where(project.owns(run), run.c.state.in_(ACTIVE)).values(state=RunState.CANCELLED)
    )


def latest(project: Project) -> Row | None:
    """Return the run to tell the user about: the one under way, or else the newest."""
    # When nothing can be written, a run cannot even say so. It is then shown as waiting for room.
    stuck = run.c.state.in_(ACTIVE if is_stuck(project.connection) else ())
    state = case((stuck, RunState.RUNNING), else_=run.c.state).label("state")
    stage = case((stuck, _STUCK), else_=run.c.stage).label("stage")
    columns = select(run.c.id, state, stage, run.c.done, run.c.total, run.c.error).where(project.owns(run))
    running = project.connection.execute(columns.where(run.c.state == RunState.RUNNING)).first()
    return running or project.connection.execute(columns.order_by(run.c.id.desc()).limit(1)).first()


def is_busy(project: Project) -> bool:
    last = latest(project)
    return last is not None and last.state in ACTIVE


def is_up_to_date(project: Project) -> bool:
    """Return whether the last run that was asked for has finished, if there is one."""
    last = latest(project)
    return last is None or last.state == RunState.DONE


def projects_with_work(connection: Connection) -> list[int]:
    """Return the projects that have a run to perform, and then those that are to be purged."""
    waiting = connection.scalars(select(run.c.project_id).where(run.c.state.in_(ACTIVE)).order_by(run.c.id))
    deleted = connection.scalars(select(project_table.c.id).where(project_table.c.name.is_(None)))
    return list(dict.fromkeys([*waiting, *deleted]))


def claim(project: Project) -> Row | None:
    """Take the next run. The caller holds the work lock, so one that is "running" was interrupted."""
    active = select(run).where(project.owns(run), run.c.state.in_(ACTIVE)).order_by(run.c.id)
    for row in project.connection.execute(active).all():
        its_row = run.update().where(run.c.id == row.id)
        if row.attempts < MOST_ATTEMPTS:
            project.connection.execute(
                its_row.values(state=RunState.RUNNING, attempts=row.attempts + 1, stage="Starting")
            )
            return row
        error = (
            f"It stopped unexpectedly {MOST_ATTEMPTS} times, last while “{row.stage}”. "
            "The computer may have run out of memory."
        )
        project.connection.execute(its_row.values(state=RunState.FAILED, error=error))
    return None


def end(database: Database, run_id: int, state: RunState, error: str = "") -> None:
    with database.write() as connection:
        connection.execute(
            run.update().where(run.c.id == run_id, run.c.state == RunState.RUNNING).values(state=state, error=error)
        )


def excuse_interruption(database: Database) -> None:
    """Give the running runs an attempt back. An orderly shutdown or a full disk is no crash."""
    with database.write() as connection:
        connection.execute(
            run.update().where(run.c.state == RunState.RUNNING).values(attempts=func.max(run.c.attempts - 1, 0))
        )


class Reporter:
    """A `Progress` that stores how far a run has come, and raises `RunStopped` once it is no longer wanted."""

    def __init__(self, database: Database, project_id: int, run_id: int, watch: Progress) -> None:
        self._database = database
        self._project_id = project_id
        self._run_id = run_id
        self._watch = watch
        self._reported = 0.0
        self.replaceable = False
        """Whether it gives way to a newer run. It does not while that would only have to do the same work."""

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._reported < _REPORT_SECONDS:
            return
        self._watch(stage, done, total)
        with self._database.write() as connection:
            self.check(connection)
            connection.execute(run.update().where(run.c.id == self._run_id).values(stage=stage, done=done, total=total))
        self._reported = time.monotonic()

    def check(self, connection: Connection) -> None:
        """Raise `RunStopped` if the run was cancelled, its project was deleted, or it may give way to a newer one."""
        active = select(run.c.id).where(run.c.project_id == self._project_id, run.c.state.in_(ACTIVE))
        wanted = connection.scalars(active).all()
        deleted = connection.scalar(select(project_table.c.name).where(project_table.c.id == self._project_id)) is None
        if deleted or self._run_id not in wanted or (self.replaceable and len(wanted) > 1):
            raise RunStopped
