"""`--project`: stores a command's batches and run in the dashboard, and reads the outcome back from there."""

import argparse
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from filelock import Timeout

from webapp.batch.intake import Incoming
from webapp.batch.outcome import MemoryOutcome
from webapp.cli import judging
from webapp.cli.request import Request
from webapp.cli.terminal import progress_bar, say
from webapp.cores import in_parts
from webapp.errors import InputError, StorageError
from webapp.formats.types import Entry
from webapp.judges.answers import AnswerStore
from webapp.store import batches, projects
from webapp.store.folder import Store
from webapp.store.history import edits, searches
from webapp.store.history.actions import Actor, login_name
from webapp.store.outcome import StoredOutcome
from webapp.store.runs import execute, queue


def set_aside(spool: IO[bytes], incoming: list[Incoming]) -> list[Incoming]:
    """Read the files to their ends. Their entries wait in a temporary file, since they can be many."""

    def replay(parts: list[int]) -> Iterator[Entry]:
        for position in parts:
            spool.seek(position)
            yield from pickle.load(spool)

    def saved(entries: Iterator[Entry]) -> list[int]:
        parts = []
        for part in in_parts(entries):
            parts.append(spool.tell())
            pickle.dump(part, spool)
        return parts

    return [one._replace(entries=replay(saved(one.entries))) for one in incoming]


@contextmanager
def stored_outcome(
    request: Request, incoming: list[Incoming], settings: dict[str, Any], arguments: argparse.Namespace
) -> Iterator[StoredOutcome]:
    store = Store.open(arguments.data_dir)
    project_id = _find_or_create(store, request, arguments.project)
    lock = store.work_lock(project_id)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say("Waiting for this project's current run to finish.")
        lock.acquire()
    try:
        _work(store, project_id, _store_inputs(store, project_id, request, incoming, settings), arguments)
        with store.write(project_id) as project:
            last = queue.latest(project)
            if last and last.state in ("failed", "cancelled"):
                raise StorageError(f"The run did not finish. {last.error or 'It was cancelled in the dashboard.'}")
    finally:
        lock.release()
    with store.read(project_id) as project:
        yield StoredOutcome(project)


def _work(store: Store, project_id: int, parsed: dict[int, Incoming], arguments: argparse.Namespace) -> None:
    with ExitStack() as stack:
        progress = stack.enter_context(progress_bar())

        def consult(outcome: MemoryOutcome, answers: AnswerStore) -> None:
            # The bar would draw over the question.
            nonlocal progress
            stack.close()
            judging.consult(outcome, arguments, answers)
            progress = stack.enter_context(progress_bar())

        execute.work_on(store, project_id, lambda *report: progress(*report), execute.Command(parsed, consult))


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


def _store_inputs(
    store: Store, project_id: int, request: Request, incoming: list[Incoming], settings: dict[str, Any]
) -> dict[int, Incoming]:
    actor = Actor(login_name())
    receipts = [
        (batches.receive(store, project_id, one.file, actor.who, dict(request.mapping)), one) for one in incoming
    ]
    parsed = {}
    with store.write(project_id) as project:
        for (name, batch, known), one in receipts:
            told = request.mapping or one.file.named_encoding or not one.file.has_header
            if known and told and (dict(request.mapping), one.file.options) != (batch.mapping, batch.options):
                say(f"The project already has {name}, as {batch.file}, and reads it again as you have asked.")
                batches.read_again(project, actor.who, batch.id, request.mapping, one.file.options)
                parsed[batch.id] = one
            elif not known:
                parsed[batch.id] = one
            elif not request.replaces:
                withdrawn = ", and it stays withdrawn" * batch.withdrawn
                say(f"The project already has {name}, as {batch.file}{withdrawn}.")
        if screened := [receipt.batch.id for receipt, one in receipts if one.batch.screened]:
            searches.mark_screened(project, actor, screened, True)
        described = [
            edits.Change("search", vars(one.batch.search), receipt.batch.id)
            for receipt, one in receipts
            if any(search.holds(one.batch) for search in request.searches)
        ]
        edits.apply(project, actor, "Described the searches", described)
        if request.replaces and receipts:
            given = {receipt.batch.id for receipt, _ in receipts}
            for batch in batches.listed(project):
                edits.withdraw(project, actor, [batch.id], batch.id not in given)
        edits.change_settings(project, actor, settings)
        queue.add(project, "Command line")
    return parsed
