"""Writes a run's rows under its own id, and then moves the project's pointer to it."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from sqlalchemy import select

from webapp.batch.outcome import MemoryOutcome
from webapp.engine.types import COUNTED_ROLES
from webapp.store import batches, changes, derived, file_warnings, review_queue, tables
from webapp.store.answers import unapplied
from webapp.store.folder import Store
from webapp.store.history import actions, typed_values
from webapp.store.history.overrides import carry_over
from webapp.store.history.recluster import recluster
from webapp.store.outcome import About, StoredOutcome
from webapp.store.runs.queue import Reporter
from webapp.store.tables import action, change, cluster, decision, loan, membership, run


def publish(store: Store, project_id: int, run_id: int, outcome: MemoryOutcome, reporter: Reporter) -> None:
    records = outcome.inputs.records
    with store.read(project_id) as project:
        next_action = project.next_id(action)
        overrides = actions.standing(project)
        readings = [batches.get(project, one.id).reading for one in outcome.inputs.batches]
        old = select(membership.c.id, membership.c.cluster).where(membership.c.run_id == project.current_run)
        before = {row[0]: row[1] for row in project.connection.execute(old)}
        merged = select(cluster.c.id, cluster.c.kept, cluster.c.digest).where(cluster.c.size > 1)
        was = {
            row[0]: row[1:] for row in project.connection.execute(merged.where(cluster.c.run_id == project.current_run))
        }
        answers = project.next_id(tables.answer) - 1
        verdicts = sum(row.verdicts for row in unapplied(project))
    overrides = actions.among_records(overrides, {record.id for record in records})
    outcome.override(actions.as_overrides(overrides))

    clustering = outcome.clustering
    after = {record.id: clustering.cluster_of(record.id) for record in records}
    counted_records = [record for record in records if record.role in COUNTED_ROLES]
    cluster_count = len({after[record.id] for record in counted_records})
    total, written = len(clustering.decisions) + len(records) + len(set(after.values())), 0

    def counted(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        nonlocal written
        for row in rows:
            reporter("Saving", written := written + 1, total)
            yield row

    now: dict[int, tuple[int, int | None]] = {}

    def cluster_rows() -> Iterator[dict[str, Any]]:
        clustered = records, clustering.cluster_of, clustering.decisions, overrides
        for row in derived.cluster_rows(run_id, outcome.kind, outcome.run.settings, *clustered):
            if row["size"] > 1:
                now[row["id"]] = row["kept"], row["digest"]
            yield row

    for table, rows in (
        (decision, (derived.decision_row(run_id, n, one) for n, one in enumerate(clustering.decisions))),
        (membership, ({"run_id": run_id, "id": r.id, "cluster": after[r.id], "source": r.source} for r in records)),
        (cluster, cluster_rows()),
    ):
        store.database.insert_many(table, counted(rows))
    store.database.insert_many(loan, ({"run_id": run_id, "id": r.id, "data": r.loan} for r in records if r.loan))
    difference = changes.compare(before, after, was, now)
    store.database.insert_many(change, ({"run_id": run_id} | row for row in difference.rows))

    told = {key: value for key, value in vars(outcome.run).items() if key in About.__annotations__}
    about = cast(About, told) | {
        "readings": readings,
        "answers": answers,
        "batches": [(batch.id, batch.search.id, batch.source) for batch in outcome.inputs.batches],
        "records": len(records),
        "counted_records": len(counted_records),
        "all_sources": sorted({source for record in counted_records for source in record.sources}),
        "rules": sorted({r.judgement.rule for r in clustering.decisions if r.judgement.verdict == "merge"}),
    }
    with store.write(project_id) as project:
        reporter.check(project.connection)
        counts = difference.counts | {"verdicts": verdicts}
        values = {"state": "done", "about": about, "changes": counts, "clusters": cluster_count}
        project.connection.execute(run.update().where(run.c.id == run_id).values(values))
        project.update(current_run=run_id)
        project.current_run = run_id
        published = StoredOutcome(project)
        recluster(published, actions.touched_since(project, next_action))
        if project.kind.reader.reads_folders:
            carry_over(published)
        file_warnings.keep_decisions_of_cut_files(published)
        typed_values.outlast_withdrawals(published)
        review_queue.put_skipped_last(published)


def discard_unpublished(store: Store, project_id: int) -> None:
    """Drop the rows of every run but the current one. What a finished run changed is kept."""
    with store.read(project_id) as project:
        others = select(run.c.id).where(project.owns(run), run.c.id != (project.current_run or 0))
        leftovers = []
        for table in tables.OF_RUN:
            with_rows = others.where(select(table.c.id).where(table.c.run_id == run.c.id).exists())
            query = with_rows.where(run.c.state != "done") if table is change else with_rows
            leftovers += [(table, run_id) for run_id in project.connection.scalars(query)]
    for table, run_id in leftovers:
        store.database.delete_many(table, table.c.run_id == run_id)
