"""A project's published run, with people's overrides in it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import groupby
from typing import Any, TypedDict

from sqlalchemy import ColumnElement, Table, func, select

from webapp.audit.outcome import Cluster, Counts, Run, SourceCount
from webapp.audit.spot_check import SpotCheck
from webapp.engine.types import Decision, Facts, Judgement, Record, Settings
from webapp.store import derived, tables
from webapp.store.database import Row, among
from webapp.store.history import actions
from webapp.store.projects import Missing, Project
from webapp.store.records import Records
from webapp.store.tables import action, batch, cluster, decision, membership, record

PERSON_RULES = {
    "person-same": "A person marked the two records as the same.",
    "person-different": "A person marked the two records as different.",
}


class About(TypedDict):
    """The column `run.about`: an `audit.outcome.Run`, with what pages need without loading its records."""

    id: str
    kind: str
    version: str
    settings: Settings
    started: str
    finished: str
    seconds: float
    notes: list[str]
    facts: Facts
    batches: list[tuple[int, str]]
    """Each one's id, and its source as the run saw it."""
    sources: dict[str, int]
    """How many records have each as their first source."""
    all_sources: list[str]
    rules: list[str]
    """Those that proposed a merge."""


class NoOutcome(Missing):
    """No run has finished yet."""


class StoredOutcome:
    """An `Outcome` that streams from the database."""

    def __init__(self, project: Project) -> None:
        if project.current_run is None:
            raise NoOutcome("There are no results yet. Add files, and wait for the run to finish.")
        self.project, self.kind, self.connection = project, project.kind, project.connection
        self.run_id = project.current_run
        columns = select(tables.run.c.about, tables.run.c.clusters).where(tables.run.c.id == self.run_id)
        self.about: About
        self.about, self.cluster_count = self.connection.execute(columns).one()
        self.settings = {s.name: self.about["settings"].get(s.name, s.default) for s in self.kind.settings}
        self.stored = Records(project, dict(self.about["batches"]))

    def owns(self, table: Table) -> ColumnElement[bool]:
        return table.c.run_id == self.run_id

    def count(self, table: Table, *where: ColumnElement[bool]) -> int:
        return self.connection.execute(select(func.count()).where(self.owns(table), *where)).scalar_one()

    def clusters_of(self, records: Collection[int]) -> dict[int, int]:
        """The cluster of each of these records that the run holds."""
        query = select(membership.c.id, membership.c.cluster).where(
            self.owns(membership), among(membership.c.id, records)
        )
        return {row[0]: row[1] for row in self.connection.execute(query)}

    def cluster_id(self, record_id: int) -> int:
        for found in self.clusters_of([record_id]).values():
            return found
        raise Missing(f"Record {record_id} is not in the current results. Its file may have been withdrawn.")

    def member_ids(self, cluster_id: int) -> list[int]:
        query = select(membership.c.id).where(self.owns(membership), membership.c.cluster == cluster_id)
        return sorted(self.connection.scalars(query))

    def decisions_on(self, records: Collection[int]) -> list[Row]:
        """Every decision that names one of these records, strongest first."""
        queries = (select(decision).where(self.owns(decision), among(decision.c[end], records)) for end in "ab")
        found = {row.id: row for query in queries for row in self.connection.execute(query)}
        return [found[position] for position in sorted(found)]

    def in_force(self, overrides: list[Row]) -> list[Row]:
        """Of these overrides, the newest on each pair, unless newer ones on other pairs contradict it."""
        newest = {frozenset((row.a, row.b)): row for row in overrides if row.type in actions.PAIR_TYPES}
        clusters = self.clusters_of(actions.named_by(newest.values()))
        return [
            row
            for row in newest.values()
            if row.a in clusters and row.b in clusters and (clusters[row.a] == clusters[row.b]) == (row.type == "same")
        ]

    @cached_property
    def awaiting_review(self) -> int:
        return self.count(decision, decision.c.state == "asked")

    def rules_used(self, states: Collection[str]) -> list[str]:
        query = select(decision.c.rule).where(self.owns(decision), decision.c.state.in_(states)).distinct()
        return sorted(self.connection.scalars(query))

    def spot_check_answers(self) -> tuple[Row, dict[frozenset[int], bool]] | None:
        """The newest sample's action, and for each of its pairs that a person has judged, whether it is the same."""
        newest = select(action).where(self.project.owns(action), action.c.type == "spot-check", action.c.standing)
        drawn = self.connection.execute(newest.order_by(action.c.id.desc()).limit(1)).first()
        if drawn is None:
            return None
        pairs = set(map(frozenset, drawn.detail["pairs"]))
        overrides = actions.standing(self.project, {record for pair in pairs for record in pair})
        # A bulk answer is not a look at the pair.
        looked_at = (row for row in overrides if row.type in actions.PAIR_TYPES and row.action_type != "bulk")
        return drawn, {pair: row.type == "same" for row in looked_at if (pair := frozenset((row.a, row.b))) in pairs}

    @cached_property
    def spot_check(self) -> SpotCheck | None:
        if not (found := self.spot_check_answers()):
            return None
        detail, answers = found[0].detail, list(found[1].values())
        return SpotCheck(detail["seed"], detail["population"], len(detail["pairs"]), len(answers), answers.count(False))

    @cached_property
    def run(self) -> Run:
        about = self.about
        times = about["started"], about["finished"], about["seconds"]
        return Run(
            about["id"],
            about["kind"],
            about["version"],
            self.settings,
            *times,
            self.stored.batches(),
            about["notes"],
            about["facts"],
        )

    @cached_property
    def counts(self) -> Counts:
        def counted(column: ColumnElement[str], *where: ColumnElement[bool]) -> dict[str, int]:
            rows = self.connection.execute(select(column, func.count()).where(*where).group_by(column))
            return {row[0]: row[1] for row in rows}

        kept = counted(cluster.c.kept_source, self.owns(cluster))
        joined = counted(decision.c.by, self.owns(decision), decision.c.state == "joined")
        screened = select(func.count(membership.c.cluster.distinct())).where(self.owns(membership), self.screened())
        return Counts(
            [SourceCount(source, count, kept.get(source, 0)) for source, count in self.about["sources"].items()],
            joined_by_rule=joined.get("rule", 0),
            joined_by_model=joined.get("model", 0),
            awaiting_review=self.awaiting_review,
            screened_clusters=self.connection.execute(screened).scalar_one(),
            pairs_decided_by_people=len(self.in_force(actions.standing(self.project))),
            spot_check=self.spot_check,
        )

    def screened(self) -> ColumnElement[bool]:
        """Whether a row of `membership` is a record that was screened before."""
        batches = select(batch.c.id).where(self.project.owns(batch), batch.c.screened)
        return membership.c.id.in_(select(record.c.id).where(self.project.owns(record), record.c.batch_id.in_(batches)))

    def _placed(self, *order: ColumnElement[int]) -> Iterator[tuple[Record, int]]:
        query = self.stored.query(membership.c.cluster).where(self.owns(membership), membership.c.id == record.c.id)
        return ((self.stored.build(row), row[-1]) for row in self.connection.execute(query.order_by(*order)))

    def records(self) -> Iterator[tuple[Record, int]]:
        return self._placed(membership.c.id)

    def clusters(self) -> Iterator[Cluster]:
        choose = derived.chooser(actions.standing(self.project))
        for _, placed in groupby(self._placed(membership.c.cluster, membership.c.id), key=lambda pair: pair[1]):
            yield choose([member for member, _ in placed])

    def decisions(self) -> Iterator[Decision]:
        yield from map(person_decision, reversed(self.in_force(actions.standing(self.project))))
        query = select(decision).where(self.owns(decision)).order_by(decision.c.id)
        yield from map(derived.decision_of, self.connection.execute(query))

    def actions(self) -> Iterator[dict[str, Any]]:
        return actions.for_log(self.project)

    def record(self, record_id: int) -> Record:
        return self.stored.one(record_id)

    def cluster_of(self, record_id: int) -> Cluster:
        ids = self.member_ids(self.cluster_id(record_id))
        members = self.stored.some(ids)
        return derived.chooser(actions.standing(self.project, ids))([members[member] for member in ids])


def person_decision(row: Row) -> Decision:
    same = row.type == "same"
    reason = f"{row.who} marked them as {'the same' if same else 'different'}." + (
        f" Note: {row.note}" if row.note else ""
    )
    judgement = Judgement("merge" if same else "separate", f"person-{row.type}", 1.0, reason)
    return Decision(row.a, row.b, judgement, "person", "joined" if same else "apart")
