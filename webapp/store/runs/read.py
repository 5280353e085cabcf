"""Reads waiting batches into records. The caller holds the project's work lock."""

import logging
import tempfile
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import func, select

from webapp.batch import intake
from webapp.batch.intake import Incoming
from webapp.engine.types import Progress
from webapp.errors import StorageError
from webapp.formats import counting
from webapp.formats.types import InputFile, UnknownColumns, Unreadable
from webapp.store import batches, search
from webapp.store.database import Row, in_parts, insertion
from webapp.store.folder import Store
from webapp.store.history import actions
from webapp.store.projects import Missing
from webapp.store.runs.queue import Stopped
from webapp.store.tables import batch, chunk, record

_ABANDONED_AFTER = timedelta(days=1)


def read_waiting(store: Store, project_id: int, progress: Progress, parsed: dict[int, Incoming]) -> None:
    """`parsed` has, by batch, the files that a command has read already. Each is used up."""
    while True:
        _discard_unfinished(store, project_id)
        with store.read(project_id) as project:
            waiting = select(batch).where(project.owns(batch), batch.c.state == "waiting").order_by(batch.c.id)
            row = project.connection.execute(waiting.limit(1)).first()
        if row is None:
            return
        try:
            outcome = _read(store, project_id, row, progress, parsed.pop(row.id, None))
        except UnknownColumns as error:
            preview = {"columns": error.columns, "rows": error.preview}
            outcome = {"state": "unmapped", "error": error.cause, "preview": preview}
        except Unreadable as error:
            outcome = {"state": "refused", "error": error.cause}
        except (Stopped, Missing, StorageError, OSError, MemoryError):
            raise
        except Exception as error:
            # One file that trips a reader must not hold up the project's other files for good.
            logging.getLogger(__name__).exception("Reading %s failed", row.file)
            outcome = {"state": "refused", "error": f"Twinsift failed while reading it ({error!r})."}
        with store.write(project_id) as project:
            still_wanted = batch.update().where(project.owns(batch), batch.c.id == row.id, batch.c.state == "waiting")
            if project.connection.execute(still_wanted.values(outcome)).rowcount and outcome["state"] == "ready":
                # Undoing an upload withdraws it.
                detail = {"field": "withdrawn", "batch": row.id, "before": True, "after": False}
                actions.append(project, actions.Actor(row.who), "upload", f"Added {row.file}", detail)


def _read(store: Store, project_id: int, row: Row, progress: Progress, incoming: Incoming | None) -> dict[str, Any]:
    with tempfile.TemporaryFile(dir=store.folder) as stream:
        with store.read(project_id) as project:
            kind, first = project.kind, project.next_id(record)
            if incoming is None:
                stream.writelines(batches.content(project, row.id))
        if incoming is None:
            (incoming,) = intake.take_in(kind, [InputFile(row.file, stream)], row.mapping, first - 1, progress)
        for entries in in_parts(enumerate(incoming.entries, first), 1000):
            counting.check_room(incoming.file, entries[-1][0])
            rows = [
                {"project_id": project_id, "id": n, "batch_id": row.id, "input_id": entry.id}
                | {
                    "sources": entry.sources,
                    "place": entry.place,
                    "data": entry.data,
                    "raw": entry.raw,
                    "dropped": False,
                }
                for n, entry in entries
            ]
            words = search.rows(project_id, ((n, entry.id, kind.summary(entry.data)) for n, entry in entries))
            insertions = insertion(record, rows), insertion(search.table, words)
            with store.database.write() as connection:
                for insert in insertions:
                    insert(connection)
    read = incoming.batch
    problems = list(map(list, read.problems))
    return {"state": "ready", "format": read.format, "records": read.records, "problems": problems, "error": ""}


def _discard_unfinished(store: Store, project_id: int) -> None:
    """Clear what an interrupted or refused reading left, which is always the project's last records."""
    long_ago = (datetime.now(UTC) - _ABANDONED_AFTER).isoformat()
    with store.read(project_id) as project:
        ready = select(func.coalesce(func.sum(batch.c.records), 0)).where(project.owns(batch), batch.c.state == "ready")
        first = project.connection.execute(ready).scalar_one() + 1
        unfinished = project.next_id(record) > first
        abandoned = (batch.c.state == "receiving") & (batch.c.created < long_ago)
        unwanted = select(batch.c.id).where(project.owns(batch), (batch.c.state == "removed") | abandoned)
        with_bytes = select(chunk.c.batch_id).where(project.owns(chunk), chunk.c.batch_id.in_(unwanted)).distinct()
        removed = project.connection.scalars(with_bytes).all()
    if unfinished:
        search.forget(store.database, project_id, first)
        store.database.delete_many(record, project.owns(record), record.c.id >= first)
    if removed:
        store.database.delete_many(chunk, project.owns(chunk), chunk.c.batch_id.in_(removed), size=4)
