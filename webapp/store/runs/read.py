"""Reads waiting batches into records, and others again on request. The caller holds the project's work lock."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from sqlalchemy import bindparam, func, select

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
from webapp.store import answers, batches, originals, text_index
from webapp.store.database import Row, insertion
from webapp.store.folder import Store
from webapp.store.history import actions, edits, readings
from webapp.store.history.readings import Identity
from webapp.store.projects import Missing, Project
from webapp.store.runs.queue import RunStopped
from webapp.store.tables import batch, record, shelved


def read_waiting(store: Store, project_id: int, progress: Progress, parsed: dict[int, Incoming]) -> None:
    """`parsed` has, by batch, the files that a command has read already. Each is used up."""
    while True:
        discard_unfinished(store, project_id)
        with store.read(project_id) as project:
            waiting = batches.listed(project, (batch.c.state == "waiting") | (batch.c.request != {}))
        if not waiting:
            return
        for row in waiting:
            if not _read_one(store, project_id, row, progress, parsed.pop(row.id, None)):
                discard_unfinished(store, project_id)


def _read_one(store: Store, project_id: int, row: Row, progress: Progress, incoming: Incoming | None) -> bool:
    """Returns whether its records were kept."""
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
            return (_read_again if row.request else _read)(store, project_id, row, incoming)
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
    """The batch as it is now, unless the user has removed it or asked for another reading meanwhile."""
    now = project.connection.execute(select(batch).where(project.owns(batch), batch.c.id == row.id)).one()
    return (
        now
        if all(getattr(now, name) == getattr(row, name) for name in ("state", "request", "mapping", "options"))
        else None
    )


def _refuse(store: Store, project_id: int, row: Row, error: Unreadable) -> None:
    """A file that was read before keeps that reading."""
    state = row.state if row.request else "unmapped" if isinstance(error, UnknownColumns) else "refused"
    with store.write(project_id) as project:
        if _still_wanted(project, row):
            batches.update(project, row.id, state=state, error=error.cause, request={}, readers=intake.READERS)


def _columns(entry: Entry, finder: originals.Finder) -> dict[str, Any]:
    read = {"input_id": entry.id, "sources": entry.sources, "place": entry.place, "data": entry.data}
    return read | finder.columns(entry.raw)


def _what_was_read(read: Batch) -> dict[str, Any]:
    found = {"format": read.format, "records": read.records, "problems": list(map(list, read.problems))}
    return found | {"check": read.check, "readers": intake.READERS}


def _read(store: Store, project_id: int, row: Row, incoming: Incoming) -> bool:
    with store.read(project_id) as project:
        kind, first = project.kind, project.next_id(record)
    key = {"project_id": project_id, "batch_id": row.id, "dropped": False}
    finder = originals.Finder(store, project_id, row.id)
    for entries in in_parts(enumerate(incoming.entries, first), 1000):
        counting.check_room(incoming.file, entries[-1][0])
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
        batches.update(project, row.id, state="ready", error="", **_what_was_read(incoming.batch))
        edits.note_upload(project, actions.Actor(row.who), row)
        if kind.reader.reads_folders:
            edits.withdraw(project, actions.Actor(row.who), _earlier_versions(project, row.id), True)
    return True


def _earlier_versions(project: Project, batch_id: int) -> list[int]:
    """The folders in use that have a path in common with this one, which takes their place."""
    paths = select(record.c.input_id).where(project.owns(record), record.c.batch_id == batch_id)
    sharing = select(record.c.batch_id).where(project.owns(record), record.c.input_id.in_(paths)).distinct()
    earlier = {one for one in project.connection.scalars(sharing) if one < batch_id}
    return [row.id for row in batches.listed(project) if row.id in earlier and not row.withdrawn]


def _read_again(store: Store, project_id: int, row: Row, incoming: Incoming) -> bool:
    """The new records are shelved bit by bit under passing numbers, and then take the old ones' place at once."""
    request, database = row.request, store.database
    key = {"project_id": project_id, "batch_id": row.id, "reading": request["reading"]}
    shelf = [shelved.c[name] == value for name, value in key.items()]
    finder = originals.Finder(store, project_id, row.id)
    new: list[Identity] = []
    contents: list[bytes] = []

    def rows() -> Iterator[dict[str, Any]]:
        for entry in incoming.entries:
            new.append(Identity.of(entry.raw, entry.place, entry.id, entry.data))
            contents.append(fingerprint(entry.data))
            yield key | {"id": -len(new)} | _columns(entry, finder)

    database.insert_many(shelved, rows(), size=1000)
    old, old_contents = {}, {}
    with store.read(project_id) as project:
        query = select(record).where(project.owns(record), record.c.batch_id == row.id).order_by(record.c.id)
        text = originals.texts(project, row.id)
        for one in project.connection.execute(query):
            old[one.id], old_contents[one.id] = (
                Identity.of(text(one.raw, one.span), one.place, one.input_id, one.data),
                fingerprint(one.data),
            )
        numbers = readings.numbered(old, new, project.next_id(record))
    renumber = shelved.update().where(*shelf, shelved.c.id == bindparam("passing")).values(id=bindparam("number"))
    for part in in_parts(enumerate(numbers, 1)):
        with database.write() as connection:
            connection.execute(renumber, [{"passing": -position, "number": number} for position, number in part])

    became = {old_contents[number]: content for number, content in zip(numbers, contents, strict=True) if number in old}
    changed = sum(old_contents.get(number) != content for number, content in zip(numbers, contents, strict=True))
    after = {name: request[name] for name in ("reading", "mapping", "options")} | _what_was_read(incoming.batch)
    with store.write(project_id) as project:
        if now := _still_wanted(project, row):
            before = {name: getattr(now, name) for name in readings.OF_READING}
            readings.switch(project, row.id, before, after)
            batches.update(project, row.id, request={})
            answers.follow(project, became)
            summary = f"Read {row.file} again: {counted(len(new), 'record')}, of which {changed:,} new or changed"
            detail = {"batch": row.id, "before": before, "after": after}
            actions.append(project, actions.Actor(request["who"]), ActionType.READ_AGAIN, summary, detail)
    return now is not None


def discard_unfinished(store: Store, project_id: int) -> None:
    """Clear what an interrupted or refused reading left, which is always the project's last records."""
    with store.read(project_id) as project:
        unread = select(batch.c.id).where(project.owns(batch), batch.c.state != "ready")
        first = project.connection.scalar(
            select(func.min(record.c.id + 0)).where(project.owns(record), record.c.batch_id.in_(unread))
        )
        requests = [(row.id, row.request["reading"]) for row in batches.listed(project, batch.c.request != {})]
    if first:
        text_index.forget(store.database, project_id, first)
        store.database.delete_many(record, project.owns(record), record.c.id >= first)
    for batch_id, reading in requests:
        its_shelf = shelved.c.batch_id == batch_id, shelved.c.reading == reading
        store.database.delete_many(shelved, project.owns(shelved), *its_shelf)
    batches.discard_removed(store, project_id)
