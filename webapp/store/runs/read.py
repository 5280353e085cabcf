"""Reads waiting batches into records, and others again on request. The caller holds the project's work lock."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, select

from webapp.audit.action_types import ActionType
from webapp.audit.batches import Batch
from webapp.batch import intake
from webapp.batch.intake import Incoming
from webapp.common.errors import StorageError
from webapp.common.parts import in_parts
from webapp.common.phrases import counted
from webapp.engine.types import Progress, fingerprint
from webapp.formats import counting
from webapp.formats.types import Entry, UnknownColumns, Unreadable
from webapp.store import answers, batches, originals, saving, text_index
from webapp.store.database import Row, insertion
from webapp.store.folder import Store
from webapp.store.history import actions, edits, readings
from webapp.store.history.readings import Identity
from webapp.store.projects import Missing, Project
from webapp.store.runs.queue import RunStopped
from webapp.store.tables import BatchState, batch, record, shelved

_RECORDS_A_COMMIT = 1000


def read_waiting(store: Store, project_id: int, progress: Progress, parsed: dict[int, Incoming]) -> None:
    """Read every file that waits. `parsed` has those that a command has read already, and they are used up."""
    while True:
        discard_unfinished(store, project_id)
        with store.read(project_id) as project:
            waiting = batches.listed(project, (batch.c.state == BatchState.WAITING) | (batch.c.request != {}))
        if not waiting:
            return
        for row in waiting:
            if not _read_one(store, project_id, row, progress, parsed.pop(row.id, None)):
                discard_unfinished(store, project_id)


def _read_one(store: Store, project_id: int, row: Row, progress: Progress, incoming: Incoming | None) -> bool:
    """Read a file, or note why it is refused. Return whether its records were kept."""
    how = row.request or {"mapping": row.mapping, "options": row.options}
    with store.read(project_id) as project:
        if not _still_wanted(project, row):
            return False
        held = project.next_id(record) - 1 - row.records
    try:
        with ExitStack() as stack:
            if incoming is None:
                file = stack.enter_context(batches.opened(store, project_id, row, how["options"]))
                (incoming,) = intake.take_in(project.kind, [file], how["mapping"], held, progress)
            if row.request:
                return _read_again(store, project_id, row, incoming)
            return _read(store, project_id, row, incoming)
    except Unreadable as error:
        _refuse(store, project_id, row, error)
    except (RunStopped, Missing, StorageError, OSError, MemoryError):
        raise
    except Exception as error:
        # One file that trips a reader must not hold up the project's other files for good.
        logging.getLogger(__name__).exception("Reading %s failed", row.file)
        _refuse(store, project_id, row, Unreadable(row.file, f"Twinsift failed while reading it ({error!r})."))
    return False


def _still_wanted(project: Project, row: Row) -> Row | None:
    """Return the batch as it is now, or None if the user has removed it or asked for another reading meanwhile."""
    now = project.connection.execute(select(batch).where(project.owns(batch), batch.c.id == row.id)).one()
    is_unchanged = all(getattr(now, name) == getattr(row, name) for name in ("state", "request", "mapping", "options"))
    return now if is_unchanged else None


def _refuse(store: Store, project_id: int, row: Row, error: Unreadable) -> None:
    if row.request:
        state = row.state  # A file that was read before keeps that reading.
    elif isinstance(error, UnknownColumns):
        state = BatchState.UNMAPPED
    else:
        state = BatchState.REFUSED
    with store.write(project_id) as project:
        if _still_wanted(project, row):
            batches.update(project, row.id, state=state, error=error.cause, request={}, readers=intake.READERS)


def _columns(entry: Entry, finder: saving.Finder) -> dict[str, Any]:
    read = {"input_id": entry.id, "sources": entry.sources, "place": entry.place, "data": entry.data}
    return read | finder.columns(entry.raw)


def _what_was_read(read: Batch) -> dict[str, Any]:
    return {
        "format": read.format,
        "records": read.records,
        "problems": [list(problem) for problem in read.problems],
        "check": read.check,
        "readers": intake.READERS,
    }


def _read(store: Store, project_id: int, row: Row, incoming: Incoming) -> bool:
    """Store a new batch's records bit by bit, and then mark it as ready. Return False if it is no longer wanted."""
    with store.read(project_id) as project:
        kind = project.kind
        first = project.next_id(record)
    key = {"project_id": project_id, "batch_id": row.id, "dropped": False}
    finder = saving.Finder(store, project_id, row.id)
    for entries in in_parts(enumerate(incoming.entries, first), _RECORDS_A_COMMIT):
        last_number, _ = entries[-1]
        counting.check_room(incoming.file, last_number)
        rows = [key | {"id": number} | _columns(entry, finder) for number, entry in entries]
        words = text_index.rows(
            project_id, ((number, entry.id, kind.view.summary(entry.data)) for number, entry in entries)
        )
        insertions = insertion(record, rows), insertion(text_index.table, words)
        with store.database.write(bulk=True) as connection:
            for insert in insertions:
                insert(connection)
    with store.write(project_id) as project:
        now = _still_wanted(project, row)
        if now is None:
            return False
        if now.search_id is None:
            batches.place(project, row.id, row.file, incoming.batch.search, "hits")
        batches.update(project, row.id, state=BatchState.READY, error="", **_what_was_read(incoming.batch))
        edits.note_upload(project, actions.Actor(row.who), row)
        if kind.reader.reads_folders:
            edits.withdraw(project, actions.Actor(row.who), _earlier_versions(project, row.id), withdrawn=True)
    return True


def _earlier_versions(project: Project, batch_id: int) -> list[int]:
    """Return the folders in use that have a path in common with this one, which takes their place."""
    paths = select(record.c.input_id).where(project.owns(record), record.c.batch_id == batch_id)
    sharing = select(record.c.batch_id).where(project.owns(record), record.c.input_id.in_(paths)).distinct()
    earlier = {one for one in project.connection.scalars(sharing) if one < batch_id}
    return [row.id for row in batches.listed(project) if row.id in earlier and not row.withdrawn]


class _Seen(NamedTuple):
    """As much of a record as it takes to compare two readings."""

    identity: Identity
    content: bytes


def _read_again(store: Store, project_id: int, row: Row, incoming: Incoming) -> bool:
    """Shelve the new records bit by bit, and then swap them for the old at once. Return False if no longer wanted."""
    request = row.request
    seen = _shelve_new(store, project_id, row, incoming)
    with store.read(project_id) as project:
        old = _stored_records(project, row.id)
        identities = {number: one.identity for number, one in old.items()}
        numbers = readings.numbered(identities, [one.identity for one in seen], project.next_id(record))
    _renumber(store, project_id, row, numbers)

    new = dict(zip(numbers, seen, strict=True))
    became = {old[number].content: one.content for number, one in new.items() if number in old}
    changed = [number for number, one in new.items() if number not in old or old[number].content != one.content]
    summary = f"Read {row.file} again: {counted(len(new), 'record')}, of which {len(changed):,} new or changed"
    after = {name: request[name] for name in ("reading", "mapping", "options")} | _what_was_read(incoming.batch)
    with store.write(project_id) as project:
        now = _still_wanted(project, row)
        if now is None:
            return False
        before = {name: getattr(now, name) for name in readings.OF_READING}
        readings.switch(project, row.id, before, after)
        batches.update(project, row.id, request={})
        answers.follow(project, became)
        detail = {"batch": row.id, "before": before, "after": after}
        actions.append(project, actions.Actor(request["who"]), ActionType.READ_AGAIN, summary, detail)
    return True


def _shelve_new(store: Store, project_id: int, row: Row, incoming: Incoming) -> list[_Seen]:
    """Shelve a new reading under the numbers -1, -2 and so on, since its own are not known until it has ended."""
    key = {"project_id": project_id, "batch_id": row.id, "reading": row.request["reading"]}
    finder = saving.Finder(store, project_id, row.id)
    seen: list[_Seen] = []

    def rows() -> Iterator[dict[str, Any]]:
        for entry in incoming.entries:
            seen.append(_Seen(Identity.of(entry.raw, entry.place, entry.id, entry.data), fingerprint(entry.data)))
            yield key | {"id": -len(seen)} | _columns(entry, finder)

    store.database.insert_many(shelved, rows(), size=_RECORDS_A_COMMIT)
    return seen


def _stored_records(project: Project, batch_id: int) -> dict[int, _Seen]:
    query = select(record).where(project.owns(record), record.c.batch_id == batch_id).order_by(record.c.id)
    text = originals.texts(project, batch_id)
    return {
        row.id: _Seen(Identity.of(text(row.raw, row.span), row.place, row.input_id, row.data), fingerprint(row.data))
        for row in project.connection.execute(query)
    }


def _renumber(store: Store, project_id: int, row: Row, numbers: list[int]) -> None:
    its_rows = _of_request(project_id, row)
    renumber = shelved.update().where(*its_rows, shelved.c.id == bindparam("passing")).values(id=bindparam("number"))
    for part in in_parts(enumerate(numbers, 1)):
        with store.database.write() as connection:
            connection.execute(renumber, [{"passing": -position, "number": number} for position, number in part])


def _of_request(project_id: int, row: Row) -> list[ColumnElement[bool]]:
    """Return the conditions for the shelved records of the reading that a batch's request asks for."""
    return [
        shelved.c.project_id == project_id,
        shelved.c.batch_id == row.id,
        shelved.c.reading == row.request["reading"],
    ]


def discard_unfinished(store: Store, project_id: int) -> None:
    """Clear what an interrupted or refused reading left, which is always the project's last records."""
    with store.read(project_id) as project:
        unread = select(batch.c.id).where(project.owns(batch), batch.c.state != BatchState.READY)
        # Adding 0 keeps SQLite from walking through every record in the order of their ids.
        first = project.connection.scalar(
            select(func.min(record.c.id + 0)).where(project.owns(record), record.c.batch_id.in_(unread))
        )
        with_requests = batches.listed(project, batch.c.request != {})
    if first:
        text_index.forget(store.database, project_id, first)
        store.database.delete_many(record, project.owns(record), record.c.id >= first)
    for row in with_requests:
        store.database.delete_many(shelved, *_of_request(project_id, row))
    batches.discard_removed(store, project_id)
