"""Loads stored records."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from sqlalchemy import Select, bindparam, null, select

from webapp.audit.batches import Batch
from webapp.audit.searches import Search
from webapp.engine.types import Record, Role
from webapp.formats.types import Problem
from webapp.store import originals, searches
from webapp.store.database import Row, among
from webapp.store.projects import Missing, Project
from webapp.store.tables import BatchState, batch, loan, record


def batches_in_use(project: Project) -> dict[int, Search]:
    """Return the search of each batch that the next run will take."""
    query = select(batch.c.id, batch.c.search_id)
    query = query.where(project.owns(batch), batch.c.state == BatchState.READY, ~batch.c.withdrawn)
    by_id = searches.by_id(project)
    return {row.id: by_id[row.search_id] for row in project.connection.execute(query.order_by(batch.c.id))}


def _as_batch(row: Row, search: Search) -> Batch:
    problems = [Problem(*problem) for problem in row.problems]
    return Batch(row.id, row.file, row.format, row.sha256, row.records, problems, row.check, search)


class RecordLoader:
    def __init__(self, project: Project, in_run: Mapping[int, Search], lent_in: int | None = None) -> None:
        """Load a project's records as one run saw them.

        `in_run` has each batch's search at that time, so that a later change cannot unbalance the run's counts.
        `lent_in` is the run whose loans the records get.
        """
        self._project = project
        self._in_run = in_run
        self._lent_in = lent_in

    @cached_property
    def _batches(self) -> dict[int, tuple[tuple[str], str, Role]]:
        """The source, the file and the role of each batch that has records, withdrawn ones too."""
        query = select(batch.c.id, batch.c.file, batch.c.search_id)
        query = query.where(self._project.owns(batch), batch.c.search_id.is_not(None))
        found = {}
        for row in self._project.connection.execute(query).all():
            search = self._in_run.get(row.id) or searches.get(self._project, row.search_id)
            found[row.id] = (search.name,), row.file, search.role
        return found

    def query(self, *more: Any) -> Select[Any]:
        columns = record.c.id, record.c.batch_id, record.c.input_id, record.c.sources, record.c.data
        its_loan = select(loan.c.data).where(loan.c.run_id == self._lent_in, loan.c.id == record.c.id)
        lent = its_loan.scalar_subquery() if self._lent_in else null()
        return select(*columns, lent, *more).where(self._project.owns(record))

    def build(self, row: Row) -> Record:
        record_id, batch_id, input_id, own_sources, data, lent = row[:6]
        sources, file, role = self._batches[batch_id]
        return Record(record_id, data, tuple(own_sources) or sources, file, input_id, batch_id, role, lent)

    def all(self) -> Iterable[Record]:
        query = (
            self.query()
            .where(among(record.c.batch_id, self._in_run), ~record.c.dropped)
            .order_by(record.c.batch_id, record.c.id)
        )
        return map(self.build, self._project.connection.execute(query))

    def some(self, ids: Collection[int]) -> dict[int, Record]:
        rows = self._project.connection.execute(self.query().where(among(record.c.id, ids)))
        return {row.id: self.build(row) for row in rows}

    @cached_property
    def _by_id(self) -> Select[Any]:
        """The query for one record. An export may ask for every record, and building it costs more than running it."""
        return self.query().where(record.c.id == bindparam("id"))

    def one(self, record_id: int) -> Record:
        row = self._project.connection.execute(self._by_id, {"id": record_id}).first()
        if row is None:
            raise Missing(f"This project has no record {record_id}.")
        return self.build(row)

    def original(self, record_id: int) -> tuple[str, str]:
        """Return a record's place in its file, and its text there."""
        query = select(record).where(self._project.owns(record), record.c.id == record_id)
        row = self._project.connection.execute(query).one()
        return row.place, originals.texts(self._project, row.batch_id)(row.raw, row.span)

    def batches(self) -> list[Batch]:
        query = select(batch).where(self._project.owns(batch), among(batch.c.id, self._in_run)).order_by(batch.c.id)
        return [_as_batch(row, self._in_run[row.id]) for row in self._project.connection.execute(query)]
