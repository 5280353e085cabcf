"""Writes a run's rows under its own id, and then moves the project's pointer to it."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from sqlalchemy import select

from webapp.batch.outcome import MemoryOutcome
from webapp.engine.types import COUNTED_ROLES, Progress
from webapp.store import batches, changes, derived, file_warnings, review_queue, tables
from webapp.store.answers import unapplied
from webapp.store.changes import Snapshot
from webapp.store.database import Database
from webapp.store.folder import Store
from webapp.store.history import actions, typed_values
from webapp.store.history.actions import StandingOverride
from webapp.store.history.overrides import carry_over
from webapp.store.history.recluster import recluster
from webapp.store.outcome import About, StoredOutcome
from webapp.store.projects import Project
from webapp.store.runs.queue import Reporter
from webapp.store.tables import RunState, action, change, cluster, decision, loan, membership, run


def publish(store: Store, project_id: int, run_id: int, outcome: MemoryOutcome, reporter: Reporter) -> None:
    records = outcome.inputs.records
    with store.read(project_id) as project:
        next_action = project.next_id(action)
        standing = actions.standing(project)
        before = _snapshot(project)
        readings = [batches.get(project, batch.id).reading for batch in outcome.inputs.batches]
        last_answer = project.next_id(tables.answer) - 1
        verdicts = sum(row.verdicts for row in unapplied(project))
    overrides = actions.among_records(standing, {record.id for record in records})
    outcome.override(actions.as_overrides(overrides))

    after = _write_rows(store.database, run_id, outcome, overrides, reporter)
    changed = changes.compare(before, after)
    store.database.insert_many(change, ({"run_id": run_id} | row for row in changed.rows))
    papers = {after.cluster_of[record.id] for record in records if record.role in COUNTED_ROLES}
    finished = {
        "state": RunState.DONE,
        "about": _about(outcome, readings, last_answer),
        "changes": changed.counts | {"verdicts": verdicts},
        "clusters": len(papers),
    }
    with store.write(project_id) as project:
        reporter.check(project.connection)
        project.connection.execute(run.update().where(run.c.id == run_id).values(finished))
        project.update(current_run=run_id)
        project.current_run = run_id
        _catch_up(StoredOutcome(project), next_action)


def _snapshot(project: Project) -> Snapshot:
    """Read the clusters of the current run, which the new one is compared with."""
    members = select(membership.c.id, membership.c.cluster).where(membership.c.run_id == project.current_run)
    merges = select(cluster.c.id, cluster.c.kept, cluster.c.digest)
    merges = merges.where(cluster.c.run_id == project.current_run, cluster.c.size > 1)
    return Snapshot(
        {row[0]: row[1] for row in project.connection.execute(members)},
        {its_id: (kept, digest) for its_id, kept, digest in project.connection.execute(merges)},
    )


def _about(outcome: MemoryOutcome, readings: list[int], last_answer: int) -> About:
    made, inputs = outcome.run, outcome.inputs
    counted = [record for record in inputs.records if record.role in COUNTED_ROLES]
    judgements = (one.judgement for one in outcome.clustering.decisions)
    return About(
        id=made.id,
        kind=made.kind,
        version=made.version,
        settings=made.settings,
        started=made.started,
        finished=made.finished,
        seconds=made.seconds,
        notes=made.notes,
        facts=made.facts,
        method=made.method,
        readings=readings,
        answers=last_answer,
        batches=[(batch.id, batch.search.id, batch.source) for batch in inputs.batches],
        records=len(inputs.records),
        counted_records=len(counted),
        all_sources=sorted({source for record in counted for source in record.sources}),
        rules=sorted({judgement.rule for judgement in judgements if judgement.verdict == "merge"}),
    )


def _write_rows(
    database: Database, run_id: int, outcome: MemoryOutcome, overrides: list[StandingOverride], progress: Progress
) -> Snapshot:
    """Store the run's decisions, memberships, clusters and loans, and return what it is compared by."""
    records, clustering = outcome.inputs.records, outcome.clustering
    cluster_of = {record.id: clustering.cluster_of(record.id) for record in records}
    merged: dict[int, tuple[int, int | None]] = {}
    total = len(clustering.decisions) + len(records) + len(set(cluster_of.values()))
    written = count(1)

    def reporting(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for row in rows:
            progress("Saving", next(written), total)
            yield row

    def cluster_rows() -> Iterator[dict[str, Any]]:
        for row in derived.cluster_rows(run_id, outcome.kind, outcome.run.settings, records, clustering, overrides):
            if row["size"] > 1:
                merged[row["id"]] = row["kept"], row["digest"]
            yield row

    decision_rows = (derived.decision_row(run_id, position, one) for position, one in enumerate(clustering.decisions))
    member_rows = (
        {"run_id": run_id, "id": one.id, "cluster": cluster_of[one.id], "source": one.source} for one in records
    )
    database.insert_many(decision, reporting(decision_rows))
    database.insert_many(membership, reporting(member_rows))
    database.insert_many(cluster, reporting(cluster_rows()))
    database.insert_many(loan, ({"run_id": run_id, "id": one.id, "data": one.loan} for one in records if one.loan))
    return Snapshot(cluster_of, merged)


def _catch_up(published: StoredOutcome, first_missed: int) -> None:
    """Apply the actions from `first_missed` on, which the rows lack, and carry older ones over to the new run."""
    recluster(published, actions.touched_since(published.project, first_missed))
    if published.kind.reader.reads_folders:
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
            query = with_rows.where(run.c.state != RunState.DONE) if table is change else with_rows
            leftovers += [(table, run_id) for run_id in project.connection.scalars(query)]
    for table, run_id in leftovers:
        store.database.delete_many(table, table.c.run_id == run_id)
