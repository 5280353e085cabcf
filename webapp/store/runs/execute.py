"""Does a project's outstanding work, for the worker and for `--project` alike."""

import errno
import logging
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from filelock import Timeout
from sqlalchemy import select

from webapp.batch.inputs import Inputs
from webapp.batch.intake import Incoming
from webapp.batch.outcome import MemoryOutcome
from webapp.batch.spill import SpillFile
from webapp.common import parallel
from webapp.common.errors import InputError, StorageError
from webapp.engine.pipeline import without_gc
from webapp.engine.types import Job, Progress, silent
from webapp.judges import answers as model_answers
from webapp.judges.asking import ask
from webapp.judges.options import JudgeOptions
from webapp.store import learning, look_ups, rounds, searches, tables, text_index
from webapp.store.answers import ProjectAnswers
from webapp.store.database import DISK_FULL, Row
from webapp.store.folder import Store
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing, Project
from webapp.store.records import RecordLoader, batches_in_use
from webapp.store.runs import queue
from webapp.store.runs.publish import discard_unpublished, publish
from webapp.store.runs.read import discard_unfinished, read_waiting
from webapp.store.tables import RunState


class Command(NamedTuple):
    """What a `--project` command brings to a run."""

    parsed: dict[int, Incoming]
    """The files that it has read, by batch."""
    consult: Callable[[MemoryOutcome, ProjectAnswers], None]
    """A step that may put pairs to a judge before the run is published."""


def work_on(store: Store, project_id: int, watch: Progress = silent, command: Command | None = None) -> None:
    """Perform the project's runs until none waits, or purge it if it was deleted. The caller holds its work lock."""
    try:
        while True:
            with store.write(project_id) as project:
                run = queue.claim(project)
            if run is None:
                break
            _attempt(store, project_id, run, watch, command)
        discard_unpublished(store, project_id)
    except Missing:
        _purge_if_deleted(store, project_id)


def _purge_if_deleted(store: Store, project_id: int) -> None:
    # A project that is being imported has no name yet either, so nothing is purged during an import.
    with suppress(Timeout), store.lock("import").acquire(blocking=False):
        with store.database.read() as connection:
            name = connection.scalar(select(tables.project.c.name).where(tables.project.c.id == project_id))
        if name is None:
            _purge(store, project_id)


def _attempt(store: Store, project_id: int, run: Row, watch: Progress, command: Command | None) -> None:
    """Perform one run, and note how it ended."""
    reporter = queue.Reporter(store.database, project_id, run.id, watch)
    try:
        with without_gc(), parallel.sharing(), ExitStack() as stack:
            if run.look_up:
                read_waiting(store, project_id, reporter, {})
                look_ups.carry_out(store, project_id, run, reporter)
            discard_unpublished(store, project_id)
            read_waiting(store, project_id, reporter, command.parsed if command else {})
            outcome = _deduplicate(store, project_id, run, reporter, stack)
            if command:
                command.consult(outcome, ProjectAnswers(store, project_id))
            publish(store, project_id, run.id, outcome, reporter)
    except queue.RunStopped:
        queue.end(store.database, run.id, RunState.REPLACED)
    except Missing:
        raise
    except KeyboardInterrupt:
        if command and run.look_up:
            # Or the next command would go on sending, unasked.
            queue.end(store.database, run.id, RunState.CANCELLED)
        raise
    except (InputError, StorageError, OSError) as error:
        # What the run has stored may be just what fills the disk.
        with suppress(StorageError):
            discard_unfinished(store, project_id)
            discard_unpublished(store, project_id)
            store.database.shrink()
        full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        queue.end(store.database, run.id, RunState.FAILED, f"{DISK_FULL}." if full else str(error))
        raise
    except MemoryError:
        queue.end(store.database, run.id, RunState.FAILED, "The computer ran out of memory.")
    except Exception as error:
        logging.getLogger(__name__).exception("Run %s failed", run.id)
        queue.end(store.database, run.id, RunState.FAILED, f"Twinsift met an unexpected error: {error!r}")


def _deduplicate(store: Store, project_id: int, run: Row, reporter: queue.Reporter, stack: ExitStack) -> MemoryOutcome:
    """Match the project's records, with all that people and judges have said. The outcome needs the `stack` open."""
    with store.read(project_id) as project:
        spill = stack.enter_context(closing(SpillFile(project.kind.reader.bulk)))
        inputs = _load(project, spill, reporter)
        standing = actions.standing(project)
        accepted = learning.accepted(project)
        last_report = StoredOutcome(project).about["facts"].get("judging") if project.current_run else None

    job = Job(project.settings, reporter)
    records = {record.id: record for record in inputs.records}
    answers = ProjectAnswers(store, project_id, run.judge.get("who", ""))
    if run.judge:
        pairs = [(records[a], records[b]) for a, b in run.judge["pairs"] if a in records and b in records]
        job.facts["judging"] = ask(project.kind, pairs, JudgeOptions(**run.judge["options"]), answers, reporter)
    stored_answers = answers.load()
    if last_report and not run.judge:
        # Unless they were undone, the verdicts carry over, and so does the report on them and on what failed.
        were_undone = last_report["answered"] and not stored_answers
        if not were_undone:
            job.facts["judging"] = last_report | {"stopped": "", "earlier": True}

    # A run that has paid for a judge is published even if another waits, so that its report is not lost.
    reporter.replaceable = not run.judge
    overrides = actions.as_overrides(actions.among_records(standing, records))
    outcome = MemoryOutcome(project.kind, inputs, job, overrides)
    if stored_answers:
        outcome.apply(model_answers.decisions(outcome, stored_answers))
    if accepted:
        outcome.learn({pair: chance for pair, chance in accepted.items() if set(pair) <= records.keys()})
    return outcome


def _load(project: Project, spill: SpillFile, progress: Progress) -> Inputs:
    stored = RecordLoader(project, batches_in_use(project))
    inputs = Inputs(batches=stored.batches(), searches=searches.reported(project), rounds=rounds.every(project))
    total = sum(batch.records for batch in inputs.batches)
    for done, record in enumerate(stored.all()):
        progress("Loading records", done, total)
        inputs.add(spill.lighten(record))
    inputs.records.sort(key=lambda record: record.id)
    return inputs


def _purge(store: Store, project_id: int) -> None:
    database = store.database
    with database.read() as connection:
        run_ids = connection.scalars(select(tables.run.c.id).where(tables.run.c.project_id == project_id)).all()
    for table in tables.OF_RUN:
        database.delete_many(table, table.c.run_id.in_(run_ids))
    text_index.forget(database, project_id)
    look_ups.journal(store, project_id).path.unlink(missing_ok=True)
    for table in (tables.run, *reversed(tables.OF_PROJECT)):
        database.delete_many(table, table.c.project_id == project_id)
    database.delete_many(tables.project, tables.project.c.id == project_id)
    database.shrink()
