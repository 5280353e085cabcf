"""Loads stored records."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from sqlalchemy import Select, bindparam, select

from webapp.audit.batches import Batch, source_name
from webapp.audit.searches import Search
from webapp.engine.types import Record
from webapp.formats.types import Problem
from webapp.store import originals
from webapp.store.database import Row, among
from webapp.store.projects import NAME_LENGTH, Missing, Project
from webapp.store.tables import batch, record


def batches_in_use(project: Project) -> dict[int, str]:
    """The source of each batch that the next run will take."""
    query = select(batch.c.id, batch.c.source).where(project.owns(batch), batch.c.state == "ready", ~batch.c.withdrawn)
    return {row.id: row.source for row in project.connection.execute(query.order_by(batch.c.id))}


def as_batch(row: Row, source: str) -> Batch:
    problems = [Problem(*problem) for problem in row.problems]
    read = row.format, row.sha256, row.records, problems
    return Batch(row.id, row.file, source, *read, row.screened, row.check, Search(**row.search), row.round)


class Records:
    def __init__(self, project: Project, sources: Mapping[int, str]) -> None:
        """`sources` names the batches as a run saw them, so that a later renaming cannot unbalance its counts."""
        self._project, self._sources = project, sources
        rows = project.connection.execute(
            select(batch.c.id, batch.c.file, batch.c.source, batch.c.screened).where(project.owns(batch))
        )
        self._batches = {row.id: ((sources.get(row.id, row.source),), row.file, row.screened) for row in rows}
        # A name that the user gave outranks the sources that a file's records name.
        self._renamed = {
            number
            for number, ((source,), file, _) in self._batches.items()
            if source != source_name(file)[:NAME_LENGTH]
        }

    def query(self, *more: Any) -> Select[Any]:
        columns = record.c.id, record.c.batch_id, record.c.input_id, record.c.sources, record.c.data
        return select(*columns, *more).where(self._project.owns(record))

    def build(self, row: Row) -> Record:
        record_id, batch_id, input_id, own_sources, data = row[:5]
        sources, file, screened = self._batches[batch_id]
        if own_sources and batch_id not in self._renamed:
            sources = tuple(own_sources)
        return Record(record_id, data, sources, file, input_id, batch_id, screened)

    def all(self) -> Iterable[Record]:
        query = (
            self.query()
            .where(record.c.batch_id.in_(self._sources), ~record.c.dropped)
            .order_by(record.c.batch_id, record.c.id)
        )
        return map(self.build, self._project.connection.execute(query))

    def some(self, ids: Collection[int]) -> dict[int, Record]:
        rows = self._project.connection.execute(self.query().where(among(record.c.id, ids)))
        return {row.id: self.build(row) for row in rows}

    @cached_property
    def _by_id(self) -> Select[Any]:
        """An export may look up each record, and building a query costs more than running it."""
        return self.query().where(record.c.id == bindparam("id"))

    def one(self, record_id: int) -> Record:
        if row := self._project.connection.execute(self._by_id, {"id": record_id}).first():
            return self.build(row)
        raise Missing(f"This project has no record {record_id}.")

    def original(self, record_id: int) -> tuple[str, str]:
        """A record's place in its file, and its text there."""
        query = select(record).where(self._project.owns(record), record.c.id == record_id)
        row = self._project.connection.execute(query).one()
        return row.place, originals.texts(self._project, row.batch_id)(row.raw, row.span)

    def batches(self) -> list[Batch]:
        query = select(batch).where(self._project.owns(batch), batch.c.id.in_(self._sources)).order_by(batch.c.id)
        return [as_batch(row, self._sources[row.id]) for row in self._project.connection.execute(query)]
