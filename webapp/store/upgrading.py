"""Finishes a migration, in its transaction, with the steps that need today's code: a kind's merging and its exports.

A migration cannot take these steps itself, since it must never change, and that code does.
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, func, select

from webapp.audit.action_types import PAIR_ACTIONS, ActionType
from webapp.audit.batches import ManifestLine
from webapp.audit.searches import NO_ROUND, Search
from webapp.audit.spot_check import SpotCheck
from webapp.common.parts import in_parts
from webapp.engine.clustering import Clustering
from webapp.engine.pipeline import without_gc
from webapp.engine.types import COUNTED_ROLES
from webapp.store import derived, projects, rounds, searches, text_index
from webapp.store.database import Row, among, insertion
from webapp.store.handing_over import hand_over
from webapp.store.history import actions, samples
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.tables import action, cluster, decision, membership, record, run, search_round


@without_gc()
def finish(connection: Connection, old_format: str) -> None:
    if old_format >= "0003":
        return
    for listed in projects.listed(connection):
        project = projects.load(connection, listed.id)
        _index_again(project)
        if project.current_run:
            _derive_again(StoredOutcome(project))
            _give_samples_a_basis(StoredOutcome(project))
            _close_earlier_rounds(project)


def _index_again(project: Project) -> None:
    """Give the text index trials' numbers and PMCIDs, and the years that the first release left out."""
    text_index.index_again(project, select(record.c.id, record.c.input_id, record.c.data).where(project.owns(record)))


def _derive_again(outcome: StoredOutcome) -> None:
    """Work out the rows of the clusters and the names of the sources. The clusters themselves stay as they are."""
    connection = outcome.connection
    placed = list(outcome.records())
    records = [one for one, _ in placed]
    cluster_of = {one.id: its_cluster for one, its_cluster in placed}
    joined = select(decision).where(outcome.owns(decision), decision.c.state == "joined")
    decisions = [derived.decision_of(row) for row in connection.execute(joined)]
    overrides = actions.among_records(actions.standing(outcome.project), cluster_of)
    clustering = Clustering(cluster_of.__getitem__, decisions)
    rows = derived.cluster_rows(outcome.run_id, outcome.kind, outcome.settings, records, clustering, overrides)
    for some_rows in in_parts(rows):
        insertion(cluster, some_rows)(connection)
    for part in in_parts(records):
        outcome.update_rows(membership, [{"key": one.id, "source": one.source} for one in part])

    counted = [one for one in records if one.role in COUNTED_ROLES]
    sources = sorted({source for one in counted for source in one.sources})
    about = {**outcome.about, "counted_records": len(counted), "all_sources": sources}
    papers = len({cluster_of[one.id] for one in counted})
    connection.execute(run.update().where(run.c.id == outcome.run_id).values(about=about, clusters=papers))


def _give_samples_a_basis(outcome: StoredOutcome) -> None:
    """Store the basis that the first release did not. A sample speaks of the present run if it was drawn after it."""
    project = outcome.project
    query = select(action).where(project.owns(action), action.c.type == ActionType.SPOT_CHECK)
    for row in project.connection.execute(query).all():
        if "basis" not in row.detail:
            basis: list[Any] = outcome.basis if row.at >= outcome.about["finished"] else []
            its_row = action.update().where(project.owns(action), action.c.id == row.id)
            project.connection.execute(its_row.values(detail=row.detail | {"basis": basis}))
            _place_answers(project, row)


def _place_answers(project: Project, drawn: Row) -> None:
    """Count any answer on a sampled pair as the spot check's, since the first release did not note the page."""
    unplaced = project.owns(action), action.c.id > drawn.id, action.c.place == ""
    answers = select(action.c.id, action.c.detail).where(*unplaced, action.c.type.in_(PAIR_ACTIONS))
    sample = set(map(frozenset, drawn.detail["pairs"]))
    judged = [row.id for row in project.connection.execute(answers) if frozenset(row.detail["records"]) in sample]
    project.connection.execute(action.update().where(*unplaced, among(action.c.id, judged)).values(place=samples.PLACE))


def _close_earlier_rounds(project: Project) -> None:
    last = project.connection.scalar(select(func.max(search_round.c.id)).where(project.owns(search_round)))
    while rounds.present(project) != last:
        hand_over(_AtItsClose(project))
    searches.take_in_strays(project)


class _AtItsClose(StoredOutcome):
    """The outcome without the rounds after the present one, whose records only hold the clusters together."""

    def _searches_of_batches(self) -> dict[int, Search]:
        present = rounds.present(self.project)
        return {
            number: replace(search, role="reference", round=NO_ROUND) if search.round > present else search
            for number, search in super()._searches_of_batches().items()
        }

    def _kept(self) -> set[int]:
        return {self.kind.merger.keep(one, self.settings).id for one in self.clusters()}

    @cached_property
    def _memory(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def manifest(self) -> list[ManifestLine]:
        """The manifest without the files that are still unread, which belong to the last round."""
        return [line for line in super().manifest if line.status != "refused"]

    @cached_property
    def spot_check(self) -> SpotCheck | None:
        """None, since the sample was drawn from all rounds, and the last round reports it."""
        return None
