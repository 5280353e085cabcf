"""`--project`: stores a command's batches and run in the dashboard, and reads the outcome back from there."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from filelock import Timeout

from webapp.cli import judging
from webapp.cli.steps import Request
from webapp.cli.terminal import progress_bar, say
from webapp.deduplication.result import Result
from webapp.errors import InputError, StorageError
from webapp.judges.answers import AnswerStore
from webapp.store import batches, edits, jobs, overrides, projects, runs
from webapp.store.actions import Actor, login_name
from webapp.store.folder import Store
from webapp.store.results import Results


@contextmanager
def stored_outcome(request: Request, settings: dict[str, Any], arguments: argparse.Namespace) -> Iterator[Results]:
    store = Store.open(arguments.data_dir)
    project_id = _find_or_create(store, request, arguments.project)
    lock = store.work_lock(project_id)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say("Waiting for this project's current run to finish.")
        lock.acquire()
    try:
        _store_inputs(store, project_id, request, settings)
        _work(store, project_id, arguments)
        with store.write(project_id) as project:
            last = runs.latest(project)
            if last and last.state in ("failed", "cancelled"):
                raise StorageError(f"The run did not finish. {last.error or 'It was cancelled in the dashboard.'}")
            for batch in batches.listed(project):
                if batch.state in ("refused", "unmapped"):
                    say(f"Warning: the project's file {batch.file} is left out: {batch.error}")
            if request.replaces:
                overrides.carry_over(Results(project))
    finally:
        lock.release()
    with store.read(project_id) as project:
        yield Results(project)


def _work(store: Store, project_id: int, arguments: argparse.Namespace) -> None:
    with ExitStack() as stack:
        progress = stack.enter_context(progress_bar())

        def consult(result: Result, answers: AnswerStore) -> None:
            # The bar would draw over the question.
            nonlocal progress
            stack.close()
            judging.consult(result, arguments, answers)
            progress = stack.enter_context(progress_bar())

        jobs.work_on(store, project_id, lambda *report: progress(*report), consult)


def _find_or_create(store: Store, request: Request, name: str) -> int:
    with store.database.write() as connection:
        project_id = projects.named(connection, name)
        if project_id is None:
            if not request.files:
                raise InputError(
                    f"There is no project called “{name}” in {store.folder}, and no files to start it with."
                )
            return projects.create(connection, name, request.kind.name)
        kind = projects.load(connection, project_id).kind
    if kind is not request.kind:
        raise InputError(f"The project “{name}” holds {kind.noun}s, not {request.kind.noun}s.")
    return project_id


def _store_inputs(store: Store, project_id: int, request: Request, settings: dict[str, Any]) -> None:
    actor = Actor(login_name())
    receipts = [
        (receipt, screened)
        for file, screened in request.files
        for receipt in batches.receive(store, project_id, file, actor.who, request.mapping)
    ]
    with store.write(project_id) as project:
        for (name, batch, known), screened in receipts:
            if batch.state == "unmapped" and request.mapping:
                batches.map_columns(project, batch.id, request.mapping)
            elif known and not request.replaces:
                withdrawn = ", and it stays withdrawn" * batch.withdrawn
                say(f"The project already has {name}, as {batch.file}{withdrawn}.")
            if screened:
                edits.mark_screened(project, actor, batch.id, True)
        if request.replaces and receipts:
            given = {receipt.batch.id for receipt, _ in receipts}
            for batch in batches.listed(project):
                edits.withdraw(project, actor, batch.id, batch.id not in given)
        edits.change_settings(project, actor, settings)
        runs.queue(project, "Command line")
