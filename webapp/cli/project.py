"""`--project`: stores a command's batches and run in the dashboard, and reads the outcome back from there."""

import argparse
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import IO, Any

from filelock import Timeout

from webapp.audit.searches import checked_date
from webapp.batch.grouping import Described, group
from webapp.batch.intake import Incoming
from webapp.batch.outcome import MemoryOutcome
from webapp.cli import judging, look_up
from webapp.cli.request import Request
from webapp.cli.terminal import progress_bar, say
from webapp.common.errors import InputError, StorageError
from webapp.common.parts import in_parts
from webapp.formats.types import Entry
from webapp.judges.answers import AnswerStore
from webapp.kinds.facets import rules_among
from webapp.kinds.settings import named_sources, require_sources
from webapp.lookups.options import LookUpOptions
from webapp.store import batches, look_ups, manifest, projects, rounds, searches
from webapp.store.filtering import Filter
from webapp.store.folder import Store
from webapp.store.history import edits
from webapp.store.history import searches as search_edits
from webapp.store.history.actions import Actor, login_name
from webapp.store.history.aside import add_rule
from webapp.store.history.rounds import describe as describe_round
from webapp.store.history.rounds import start_update
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.runs import execute, queue
from webapp.store.tables import RunState

_Received = list[tuple[batches.Receipt, Incoming]]


def spooled(spool: IO[bytes], incoming: list[Incoming]) -> list[Incoming]:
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
    names = _names(store, request, incoming, arguments.project)
    require_sources(named_sources(request.kind.settings, settings), names)
    aside_rules = rules_among(request.aside_rules, names)
    project_id = _find_or_create(store, request, arguments.project)
    with _working_alone(store, project_id):
        if request.start_update is not None:
            _start_update(store, project_id, request, request.start_update)
        parsed = _store_inputs(store, project_id, request, incoming, settings)
        look_up_options = look_up.options(arguments)
        if look_up_options:
            _request_look_up(store, project_id, parsed, look_up_options, arguments)
        _work(store, project_id, parsed, arguments)
        with store.write(project_id) as project:
            last = queue.latest(project)
            if last and last.state in (RunState.FAILED, RunState.CANCELLED):
                raise StorageError(f"The run did not finish. {last.error or 'It was cancelled in the dashboard.'}")
            for criteria, reason in aside_rules:
                add_rule(StoredOutcome(project), Actor(login_name()), Filter(**vars(criteria)), reason)
    with store.read(project_id) as project:
        yield StoredOutcome(project)


@contextmanager
def _working_alone(store: Store, project_id: int) -> Iterator[None]:
    lock = store.work_lock(project_id)
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        say("Waiting for this project's current run to finish.")
        held = lock.acquire()
    with held:
        yield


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


def _request_look_up(
    store: Store, project_id: int, parsed: dict[int, Incoming], chosen: LookUpOptions, arguments: argparse.Namespace
) -> None:
    """Run once to know the papers, and ask for the run that looks them up. A judge is asked only in that one."""
    with progress_bar() as progress:
        execute.work_on(store, project_id, progress, execute.Command(parsed, lambda *_: None))
    with store.read(project_id) as project:
        if not queue.is_up_to_date(project):
            return
        plan = look_ups.overview(StoredOutcome(project)).plan
    is_agreed = look_up.agreed(plan, chosen, arguments)
    with store.write(project_id) as project:
        if is_agreed:
            look_ups.request(project, login_name(), chosen)
        else:
            queue.add(project, "Command line")


def _names(store: Store, request: Request, incoming: list[Incoming], project_name: str) -> set[str]:
    """Return the names of the searches and the sources that the project has, or is about to get."""
    batches_alone = [replace(one.batch) for one in incoming]
    without_files = group(batches_alone, list(request.manifest.roles.values()), request.searches)
    names = {search.name for search in (*without_files, *(batch.search for batch in batches_alone))}
    names.update(*(one.own_sources for one in incoming))
    with store.database.read() as connection:
        project_id = projects.named(connection, project_name)
        if project_id:
            project = projects.load(connection, project_id)
            names.update(search.name for search in searches.shown(project))
            if project.current_run:
                names.update(StoredOutcome(project).about["all_sources"])
    return names


def _start_update(store: Store, project_id: int, request: Request, date: str) -> None:
    with progress_bar() as progress:
        execute.work_on(store, project_id, progress)
    with store.write(project_id) as project:
        if _has_started_update(project, request, date):
            say("The update has been started already.")
        else:
            present = rounds.present(project)
            start_update(project, Actor(login_name()), date)
            say(f"Closed round {present}. Its files stay as they are: see `twinsift export --round {present}`.")


def _has_started_update(project: Project, request: Request, date: str) -> bool:
    """Tell a command that is given twice, which must not close the update that it started itself."""
    closed = rounds.closed_batches(project)
    if not closed:
        return False
    *earlier, present = rounds.every(project)
    date = checked_date(date)
    if date and date != present.date and date in (one.date for one in earlier):
        raise InputError(f"The update of {date} is closed. Give a new date, or leave out --start-update.")
    stored = batches.listed(project)
    in_update = {row.sha256 for row in stored if row.role == "hits" and row.id not in closed}
    if not in_update:
        return not any(search.round == present.number for search in searches.listed(project))
    given = {file.sha256 for file, role in request.manifest.roles.items() if role == "hits"}
    if not in_update <= given:
        return False
    has_new_files = bool(given - {row.sha256 for row in stored})
    if date and (present.date or has_new_files):
        return date == present.date
    if has_new_files:
        raise InputError(
            "The files are those of the present update, and some new ones. To add these to that update, leave out "
            "--start-update. To start another update with them, give --start-update its date."
        )
    return True


def _find_or_create(store: Store, request: Request, name: str) -> int:
    with store.database.write() as connection:
        project_id = projects.named(connection, name)
        if project_id is None:
            if not request.manifest.roles:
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
    """Store the command's files and all that it says of them. Return, by batch, those that the run is to read."""
    actor = Actor(login_name())
    received = _receive(store, project_id, actor, request, incoming)
    parsed = {}
    with store.write(project_id) as project:
        manifest.pass_over(project, (line for line in request.manifest.lines if line.status != "taken"))
        for receipt, one in received:
            if not receipt.known or _meet_again(project, actor, request, receipt, one):
                parsed[receipt.batch.id] = one
        _arrange_searches(project, actor, request, received)
        previous = {name: str(count) for name, count in request.previous.items()}
        describe_round(project, actor, rounds.present(project), previous)
        if request.replaces and received:
            given = {receipt.batch.id for receipt, _ in received}
            for batch in batches.listed(project):
                edits.withdraw(project, actor, [batch.id], withdrawn=batch.id not in given)
        edits.change_settings(project, actor, settings)
        queue.add(project, "Command line")
    return parsed


def _receive(store: Store, project_id: int, actor: Actor, request: Request, incoming: list[Incoming]) -> _Received:
    manifest = request.manifest
    received = []
    claimed: set[int] = set()
    for one in incoming:
        provenance = batches.Provenance(
            manifest.roles[one.file], one.batch.search, manifest.modified.get(one.file), claimed
        )
        receipt = batches.receive(store, project_id, one.file, actor.who, dict(request.mapping), provenance)
        received.append((receipt, one))
        claimed.add(receipt.batch.id)
    return received


def _arrange_searches(project: Project, actor: Actor, request: Request, received: _Received) -> None:
    """Give the files their roles and their searches. Those of a closed round stay as they are."""
    closed = rounds.closed_batches(project)
    movable = [(receipt, one) for receipt, one in received if receipt.batch.id not in closed]
    for role in "screened", "known":
        # A new file was stored in its role already.
        known = [
            receipt.batch.id for receipt, one in movable if receipt.known and request.manifest.roles[one.file] == role
        ]
        if known:
            search_edits.set_role(project, actor, known, role)
    for described in request.searches:
        its_batches = [receipt.batch.id for receipt, _ in movable if described.holds(receipt.file)]
        if its_batches:
            _describe(project, actor, described, its_batches)
        elif described.name and not any(described.holds(receipt.file) for receipt, _ in received):
            search_edits.add_without_files(project, actor, {**described.details, "name": described.name})


def _meet_again(project: Project, actor: Actor, request: Request, receipt: batches.Receipt, one: Incoming) -> bool:
    """Deal with a file that the project already has. Return whether it is to be read again."""
    name, batch, _ = receipt
    if batch.search_id is None:
        batches.place(project, batch.id, name, one.batch.search, request.manifest.roles[one.file])
    says_how_to_read = request.mapping or one.file.named_encoding or not one.file.has_header
    if says_how_to_read and (dict(request.mapping), one.file.options) != (batch.mapping, batch.options):
        say(f"The project already has {name}, as {batch.file}, and reads it again as you have asked.")
        batches.read_again(project, actor.who, batch.id, request.mapping, one.file.options)
        return True
    if not request.replaces:
        withdrawn = ", and it stays withdrawn" if batch.withdrawn else ""
        say(f"The project already has {name}, as {batch.file}{withdrawn}.")
    return False


def _describe(project: Project, actor: Actor, described: Described, batch_ids: list[int]) -> None:
    name = described.name or batches.get(project, batch_ids[0]).source
    search_edits.move(project, actor, batch_ids, name)
    for search_id in {batches.get(project, batch_id).search_id for batch_id in batch_ids}:
        search_edits.describe(project, actor, search_id, {**described.details, "name": name})
