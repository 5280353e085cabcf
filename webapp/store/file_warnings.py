"""What looks wrong with a project's files, and what a person can do about it."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from sqlalchemy import func, select

from webapp.audit.batches import CUT, PROBLEMS
from webapp.batch import intake
from webapp.common.errors import InputError
from webapp.engine.types import fingerprint
from webapp.formats.types import InputFile
from webapp.store import batches, rounds
from webapp.store.database import Row
from webapp.store.folder import Store
from webapp.store.history import actions, edits, overrides
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.tables import BatchState, batch, record, search


def dismiss(project: Project, actor: Actor, warnings: Mapping[int, str]) -> int | None:
    """Dismiss one warning on each of some batches: its text, or `CUT` or `PROBLEMS`. The log and the report keep it."""
    changes = []
    for batch_id, warning in warnings.items():
        row = batches.get(project, batch_id)
        if warning not in (CUT, PROBLEMS, *row.check.get("warnings", ())):
            raise InputError(f"{row.file} has been read again, and no longer has this warning.")
        dismissed = list(dict.fromkeys([*row.check.get("dismissed", ()), warning]))
        changes.append(edits.Change("check", row.check | {"dismissed": dismissed}, "batch", batch_id))
    return edits.apply(project, actor, f"Dismissed a warning about {edits.named(project, warnings)}", changes)


def cut_files(project: Project) -> list[Row]:
    """Return the files in use that stop too early, unless that was dismissed or their round is closed."""
    rows = batches.listed(project, ~batch.c.withdrawn, batch.c.check[CUT].as_string().is_not(None))
    closed = rounds.closed_batches(project) if rows else set()
    return [row for row in rows if row.id not in closed and CUT not in row.check.get("dismissed", ())]


def whole_copies(project: Project, rows: Sequence[Row]) -> dict[int, Row | None]:
    """Return, for each of the `cut_files`, the one among `rows` that seems to be the same export in full."""
    cut = cut_files(project)
    closed = rounds.closed_batches(project) if cut else set()

    def is_whole_copy(row: Row, of: Row) -> bool:
        is_in_use = row.state == BatchState.READY and not row.withdrawn and row.id not in closed and row.role == of.role
        return is_in_use and _start_alike(row, of) and CUT not in row.check and row.records >= of.records

    return {one.id: next((row for row in rows if is_whole_copy(row, one)), None) for one in cut}


def _start_alike(one: Row, other: Row) -> bool:
    return bool(one.check.get("sample", [])[:1] == other.check.get("sample", [])[:1])


def keep_decisions_of_cut_files(outcome: StoredOutcome) -> None:
    """Make people's decisions on the records of a withdrawn cut file hold for their copies in the whole one."""
    project = outcome.project
    withdrawn = batches.listed(project, batch.c.withdrawn, batch.c.check[CUT].as_string().is_not(None))
    if not withdrawn:
        return
    decided = actions.named_by(actions.standing(project))
    in_use = batches.listed(project, ~batch.c.withdrawn, batch.c.state == BatchState.READY)
    successor: dict[int, int] = {}
    for cut in withdrawn:
        wholes = [row for row in in_use if row.search_id == cut.search_id or _start_alike(row, cut)]
        # The newest file comes first, since a replacement is added after the other parts of its search.
        successor |= _copies(project, cut, wholes[::-1], decided)
    present = outcome.clusters_of([*successor.values(), *decided])
    successor = {old: new for old, new in successor.items() if new in present}
    if successor:
        overrides.pass_on(outcome, {one: one for one in present} | successor)


def _copies(project: Project, cut: Row, wholes: Sequence[Row], wanted: Container[int]) -> dict[int, int]:
    """Return the copy, in the whole files, of each wanted record of a cut file. A copy stands for one record only."""

    def records_of(row: Row) -> Iterator[tuple[int, bytes]]:
        query = select(record.c.id, record.c.data).where(project.owns(record), record.c.batch_id == row.id)
        for one in project.connection.execute(query.where(~record.c.dropped).order_by(record.c.id)):
            yield one.id, fingerprint(one.data)

    waiting: dict[bytes, list[int]] = defaultdict(list)
    for record_id, content in records_of(cut):
        waiting[content].append(record_id)
    copies = {}
    for whole in wholes:
        for record_id, content in records_of(whole):
            if waiting.get(content):
                copies[waiting[content].pop(0)] = record_id
    return {old: new for old, new in copies.items() if old in wanted}


def replace(store: Store, project_id: int, actor: Actor, batch_id: int, file: InputFile) -> int | None:
    """Add a file in another's place: in its search, and read as it was. Return the action that withdraws the old."""
    with store.read(project_id) as project:
        old = batches.get(project, batch_id)
        kind = project.kind
        if old.search_id is None or batch_id in rounds.closed_batches(project):
            raise InputError(f"{old.file} cannot be replaced, since it is not read or its round is closed.")
    if file.sha256 == old.sha256:
        raise InputError(f"{file.name} is the very same file as {old.file}. Export it again from the database.")
    new, *others = intake.unpacked(kind, InputFile(file.name, file.stream, **old.options))
    if others:
        raise InputError(f"{file.name} holds several files. Unpack it, and choose the one that replaces {old.file}.")
    intake.recognise(kind, new, old.mapping)  # The old one stays if the new one is of no use.
    provenance = batches.Provenance(old.role, replaces=old)
    receipt = batches.receive(store, project_id, new, actor.who, old.mapping, provenance)
    if receipt.known:
        advice = "Restore that file, and withdraw" if receipt.batch.withdrawn else "You need only withdraw"
        raise InputError(f"The project has {file.name} already, as {receipt.batch.file}. {advice} {old.file}.")
    with store.write(project_id) as project:
        return edits.withdraw(project, actor, [batch_id], withdrawn=True)


def searches_off_their_count(project: Project) -> int:
    """Count the present round's searches that hold another number of records than their database reported."""
    in_use = (
        project.owns(batch),
        batch.c.search_id == search.c.id,
        batch.c.state == BatchState.READY,
        ~batch.c.withdrawn,
    )
    held = select(func.coalesce(func.sum(batch.c.records), 0)).where(*in_use).scalar_subquery()
    is_shown = search.c.listed | select(batch.c.id).where(*in_use).exists()
    of_round = project.owns(search), search.c.round == rounds.present(project), is_shown
    return project.connection.execute(select(func.count()).where(*of_round, search.c.expected != held)).scalar_one()
