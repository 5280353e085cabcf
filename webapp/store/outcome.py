"""A project's published run, with people's overrides in it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, TypedDict, TypeVar, cast

from sqlalchemy import ColumnElement, Table, bindparam, func, select

from webapp.audit import account, fates
from webapp.audit.account import Account, link
from webapp.audit.batches import ManifestLine
from webapp.audit.facets import Card, logged_rule
from webapp.audit.fates import Aside, Fate, Grounds, Handed, Placement
from webapp.audit.outcome import Cluster, Counts, Effort, Run
from webapp.audit.searches import Search
from webapp.audit.spot_check import SpotCheck
from webapp.audit.studies import Relation, Studies, StudyMarks
from webapp.common.parts import in_parts
from webapp.engine.types import (
    COUNTED_ROLES,
    LEARNED,
    PAIR_OVERRIDES,
    ROLES_BESIDE,
    SAME_STUDY,
    Decision,
    Facts,
    Judgement,
    OverrideType,
    Record,
    Settings,
)
from webapp.store import aside, by_people, derived, manifest, rounds, searches, stand_ins, tables
from webapp.store.database import Row, among
from webapp.store.history import actions, samples
from webapp.store.history.actions import StandingOverride
from webapp.store.projects import Missing, Project
from webapp.store.records import RecordLoader
from webapp.store.tables import action, cluster, decision, handed, membership, override, record

Worked = TypeVar("Worked")
_worked_out: dict[tuple[Any, ...], dict[Hashable, Any]] = {}
"""What `remembered` keeps, under the state of the project that it is true of."""
_worked_out_in_run: dict[tuple[Any, ...], dict[Hashable, Any]] = {}
"""What `remembered_in_run` keeps, under the run."""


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
    method: str
    batches: list[tuple[int, int, str]]
    """Each batch's id, and the id and the name of its search as the run saw them."""
    records: int
    counted_records: int
    readings: list[int]
    """Each batch's reading."""
    answers: int
    """The last of the judges' answers that it applied."""
    all_sources: list[str]
    """The sources of the records that are counted."""
    rules: list[str]
    """The rules that proposed a merge."""


class NoOutcome(Missing):
    """No run has finished yet."""


def _only_memory(memories: dict[tuple[Any, ...], dict[Hashable, Any]], key: tuple[Any, ...]) -> dict[Hashable, Any]:
    """Return the memory under this key. Only the one that was asked for last is kept."""
    memory = memories.get(key)
    if memory is None:
        memories.clear()
        memory = memories[key] = {}
    return memory


def _recalled(memory: dict[Hashable, Any], name: Hashable, work_out: Callable[[], Worked]) -> Worked:
    if name not in memory:
        memory[name] = work_out()
    return cast(Worked, memory[name])


class StoredOutcome:
    """An `Outcome` that streams from the database."""

    def __init__(self, project: Project) -> None:
        if project.current_run is None:
            raise NoOutcome("There are no results yet. Add files, and wait for the run to finish.")
        self.project = project
        self.kind = project.kind
        self.connection = project.connection
        self.run_id = project.current_run
        columns = select(tables.run.c.about, tables.run.c.clusters).where(tables.run.c.id == self.run_id)
        self.about: About
        self.about, self.cluster_count = self.connection.execute(columns).one()
        self.settings = {one.name: self.about["settings"].get(one.name, one.default) for one in self.kind.settings}
        self._in_run = self._searches_of_batches()
        has_loans = any(search.role in ROLES_BESIDE for search in self._in_run.values())
        self.stored = RecordLoader(project, self._in_run, self.run_id if has_loans else None)

    def _searches_of_batches(self) -> dict[int, Search]:
        """Return each batch's search, with the name that the run saw and today's other details."""
        by_id = searches.by_id(self.project)
        return {batch: replace(by_id[search], name=name) for batch, search, name in self.about["batches"]}

    def owns(self, table: Table) -> ColumnElement[bool]:
        return table.c.run_id == self.run_id

    def count(self, table: Table, *where: ColumnElement[bool]) -> int:
        return self.connection.execute(select(func.count()).where(self.owns(table), *where)).scalar_one()

    def update_rows(self, table: Table, changes: list[dict[str, Any]]) -> None:
        """Update some of the run's rows. Each change has a row's id as its `key`, and the new values."""
        if changes:
            self.connection.execute(table.update().where(self.owns(table), table.c.id == bindparam("key")), changes)

    def rows(self, table: Table, ids: Sequence[int]) -> list[Row]:
        """Return one page's rows, in the order of `ids`."""
        found = self.connection.execute(select(table).where(self.owns(table), table.c.id.in_(ids)))
        return sorted(found, key=lambda row: ids.index(row.id))

    def clusters_of(self, records: Collection[int]) -> dict[int, int]:
        """Return the cluster of each of these records that the run holds."""
        query = select(membership.c.id, membership.c.cluster).where(
            self.owns(membership), among(membership.c.id, records)
        )
        return {row[0]: row[1] for row in self.connection.execute(query)}

    def cluster_id(self, record_id: int) -> int:
        found = self.clusters_of([record_id])
        if not found:
            raise Missing(f"Record {record_id} is not in the current results. Its file may have been withdrawn.")
        return found[record_id]

    def member_ids(self, cluster_id: int) -> list[int]:
        query = select(membership.c.id).where(self.owns(membership), membership.c.cluster == cluster_id)
        return sorted(self.connection.scalars(query))

    def with_fellows(self, records: Collection[int]) -> set[int]:
        """Return those of these records that the run holds, and the other members of their clusters."""
        clusters = set(self.clusters_of(records).values())
        query = select(membership.c.id).where(self.owns(membership), among(membership.c.cluster, clusters))
        return set(self.connection.scalars(query).all())

    def decisions_on(self, records: Collection[int]) -> list[Row]:
        """Return every decision that names one of these records, strongest first."""
        queries = (select(decision).where(self.owns(decision), among(decision.c[end], records)) for end in "ab")
        found = {row[1]: row for query in queries for row in self.connection.execute(query).all()}
        return [found[position] for position in sorted(found)]

    def in_force(self, overrides: list[StandingOverride]) -> list[StandingOverride]:
        """Return the newest of these overrides on each pair, unless newer ones on other pairs contradict it."""
        newest = {frozenset((row.a, row.b)): row for row in overrides if row.type in PAIR_OVERRIDES}
        cluster_of = self.clusters_of(actions.named_by(newest.values()))
        present = actions.among_records(sorted(newest.values()), cluster_of)
        return [row for row in present if actions.is_obeyed(row, cluster_of)]

    @cached_property
    def awaiting_review(self) -> int:
        return self.count(decision, decision.c.state == "asked")

    def rules_used(self, states: Collection[str]) -> list[str]:
        query = select(decision.c.rule).where(self.owns(decision), decision.c.state.in_(states)).distinct()
        return sorted(self.connection.scalars(query))

    @property
    def basis(self) -> list[Any]:
        """All that decides the automatic merges. A sample speaks only of runs with the basis that it was drawn on."""
        about = self.about
        # A library has no part in any merge.
        used = {position: batch for position, batch in enumerate(self.run.batches) if batch.role != "library"}
        return [
            [batch.id for batch in used.values()],
            [reading for position, reading in enumerate(about["readings"]) if position in used],
            [batch.id for batch in used.values() if batch.role not in COUNTED_ROLES],
            {setting.name: self.settings[setting.name] for setting in self.kind.settings if setting.matches},
            about["version"],
            about["facts"].get("judged", {}),
            LEARNED in about["rules"],
        ]

    @cached_property
    def spot_check(self) -> SpotCheck | None:
        every = samples.judged(self.project)
        if not every:
            return None
        *earlier, (drawn, answers) = every
        return SpotCheck(
            seed=drawn.detail["seed"],
            population=drawn.detail["population"],
            size=len(drawn.detail["pairs"]),
            judged=len(answers),
            wrong=list(answers.values()).count(False),
            earlier_run=drawn.detail["basis"] != self.basis,
            replaced=len([its_answers for _, its_answers in earlier if its_answers]),
        )

    @cached_property
    def manifest(self) -> list[ManifestLine]:
        return manifest.lines(self.project, {number for number, _, _ in self.about["batches"]})

    @property
    def unread(self) -> list[ManifestLine]:
        return [line for line in self.manifest if line.status == "refused"]

    @cached_property
    def run(self) -> Run:
        about = self.about
        run_batches = self.stored.batches()
        every_round = rounds.every(self.project)
        with_files = {batch.search.id for batch in run_batches if batch.search.round == every_round[-1].number}
        return Run(
            id=about["id"],
            kind=about["kind"],
            version=about["version"],
            settings=self.settings,
            started=about["started"],
            finished=about["finished"],
            seconds=about["seconds"],
            batches=run_batches,
            notes=about["notes"],
            facts=about["facts"],
            method=about["method"],
            manifest=self.manifest,
            rounds=every_round,
            searches=[one for one in searches.reported(self.project) if one.id not in with_files],
            aside_rules=[logged_rule(rule.wanted, rule.reason) for rule in aside.rules(self.project)],
        )

    @cached_property
    def grounds(self) -> Grounds:
        def work_out() -> Grounds:
            return Grounds(self._witnesses(set_aside=False), self._witnesses(set_aside=True), aside.caught(self))

        return self.remembered("grounds", work_out)

    def _witnesses(self, set_aside: bool) -> set[int]:
        """Return one record of each paper that closed rounds set aside, or of each that they handed over."""
        its_rows = self.project.owns(handed), handed.c.set_aside == set_aside
        in_run = select(membership.c.id).where(self.owns(membership), membership.c.id == handed.c.id).exists()
        # Nearly every paper still has its first record, and only the rest need a closer look.
        found = set(self.connection.scalars(select(handed.c.id).where(*its_rows, in_run)).all())
        query = select(handed.c.records, handed.c.identity).where(*its_rows, ~in_run)
        rest = [Handed(*row) for row in self.connection.execute(query)]
        if not rest:
            return found
        others = stand_ins.among(self, {paper.records[0]: paper.records[1:] for paper in rest})
        return found | fates.witnesses(rest, others, lambda more: self._identities(found | more))

    def _identities(self, witnesses: Collection[int]) -> dict[str, int]:
        """Return, by the paper's id, a member of each cluster that holds none of these records."""
        held = set(self.clusters_of(witnesses).values())
        query = select(cluster.c.id).where(self.owns(cluster), cluster.c.counted, ~among(cluster.c.id, held))
        papers = (
            self.kind.searches.handed(one, self.settings) for one in self.load(self.connection.scalars(query).all())
        )
        identities: dict[str, int] = {}
        for paper in papers:
            identities.setdefault(paper.identity, paper.records[0])
        return identities

    @property
    def set_aside(self) -> dict[int, Aside]:
        """The same as the account's. Every page shows it, and need not wait for a pass over every record."""
        grounds = self.grounds
        return self.remembered("set aside", lambda: fates.set_aside(grounds, self._fates_of(grounds.caught)))

    def not_to_screen(self) -> list[int]:
        """Return the papers that were screened before or are set aside. Only those with some ground need a look."""
        screened_files = [batch for batch, search in self._in_run.items() if search.role == "screened"]
        query = select(record.c.id).where(self.project.owns(record), among(record.c.batch_id, screened_files))
        screened = self.clusters_of([*self.grounds.screened, *self.connection.scalars(query)])
        found = self._fates_of({*screened.values(), *self.grounds.caught})
        return [paper for paper, fate in found.items() if fate is not Fate.TO_SCREEN]

    def _fates_of(self, clusters: Collection[int]) -> dict[int, Fate]:
        if not clusters:
            return {}
        members = defaultdict(list)
        for record_id, batch_id, source, cluster_id in self._placements(among(membership.c.cluster, clusters)):
            members[cluster_id].append(Placement(record_id, self._in_run[batch_id], source, cluster_id))
        return {paper: fates.of_paper(paper, its, self.grounds) for paper, its in members.items()}

    def _placements(self, *conditions: ColumnElement[bool]) -> Sequence[tuple[int, int, str, int]]:
        """Return each record's id, batch, source and cluster."""
        query = select(membership.c.id, record.c.batch_id, membership.c.source, membership.c.cluster)
        query = query.where(self.project.owns(record), self.owns(membership), membership.c.id == record.c.id)
        return self.connection.execute(query.where(*conditions)).all()

    @cached_property
    def counts(self) -> Counts:
        counted, effort = self.remembered("account", self._count)
        return Counts(counted, self.awaiting_review, effort, self.spot_check)

    @property
    def account(self) -> Account:
        counted, _ = self.remembered("account", self._count)
        return counted

    @cached_property
    def studies(self) -> Studies:
        return self.remembered("studies", lambda: self.kind.screening.find_studies(self))

    def remembered(self, name: Hashable, work_out: Callable[[], Worked]) -> Worked:
        """Work out something that takes a pass over every record, and keep it until the project changes."""
        return _recalled(self._memory, name, work_out)

    def remembered_in_run(self, name: Hashable, work_out: Callable[[], Worked]) -> Worked:
        """Work out something that no action changes, and keep it until the next run."""
        return _recalled(_only_memory(_worked_out_in_run, self._which_run), name, work_out)

    @cached_property
    def _which_run(self) -> tuple[str, int, str]:
        return str(self.connection.engine.url), self.project.id, self.about["id"]

    @cached_property
    def _memory(self) -> dict[Hashable, Any]:
        """What is remembered of the project in its present state."""
        overrides = self.connection.scalar(select(func.count()).where(self.project.owns(override)))
        state = self._which_run, rounds.present(self.project), self.project.next_id(action), overrides
        return _only_memory(_worked_out, state)

    def _count(self) -> tuple[Account, Effort]:
        merges = select(decision.c.a, decision.c.b, decision.c.by, decision.c.rule)
        merges = merges.where(self.owns(decision), decision.c.state == "joined").order_by(decision.c.id)
        automatic = [link(*row) for row in self.connection.execute(merges).all()]
        in_force = self.in_force(actions.standing(self.project))
        by_hand = [link(one.a, one.b, one.by, "") for one in self.of_people(in_force) if one.state == "joined"]
        run = self.run
        placements = self._placements()
        links = automatic + by_hand
        counted = account.count(run.rounds, run.searches, run.batches, placements, links, self._kept(), self.grounds)
        return counted, by_people.effort(in_force, automatic)

    def _kept(self) -> set[int]:
        return set(self.connection.scalars(select(cluster.c.kept).where(self.owns(cluster))).all())

    def of_people(self, overrides: list[StandingOverride]) -> Iterator[Decision]:
        """Yield these overrides, which are in force, as decisions, newest first."""
        return by_people.decisions(overrides, self.clusters_of, self._credits)

    @cached_property
    def _credits(self) -> by_people.Credits:
        return by_people.Credits(self.decisions_on)

    def _placed(self, *order: ColumnElement[int]) -> Iterator[tuple[Record, int]]:
        query = self.stored.query(membership.c.cluster).where(self.owns(membership), membership.c.id == record.c.id)
        return ((self.stored.build(row), row[-1]) for row in self.connection.execute(query.order_by(*order)))

    def records(self) -> Iterator[tuple[Record, int]]:
        return self._placed(membership.c.id)

    def clusters(self) -> Iterator[Cluster]:
        choices = derived.Choices(actions.standing(self.project))
        for _, placed in groupby(self._placed(membership.c.cluster, membership.c.id), key=lambda pair: pair[1]):
            yield choices.cluster([member for member, _ in placed])

    def decisions(self) -> Iterator[Decision]:
        yield from self.of_people(self.in_force(actions.standing(self.project)))
        query = select(decision).where(self.owns(decision)).order_by(decision.c.id)
        yield from map(derived.decision_of, self.connection.execute(query))

    def load(self, ids: Sequence[int]) -> Iterator[Cluster]:
        """Yield the clusters with these ids, in this order."""
        for part in in_parts(ids):
            query = select(membership.c.cluster, membership.c.id)
            placed = sorted(
                self.connection.execute(query.where(self.owns(membership), among(membership.c.cluster, part)))
            )
            records = self.stored.some([member for _, member in placed])
            members = defaultdict(list)
            for cluster_id, member in placed:
                members[cluster_id].append(records[member])
            choices = derived.Choices(actions.standing(self.project, records))
            yield from (choices.cluster(members[cluster_id]) for cluster_id in part)

    def mixed_clusters(self) -> Iterator[Cluster]:
        query = select(cluster.c.id).where(self.owns(cluster), cluster.c.mixed.is_(True))
        return self.load(sorted(self.connection.scalars(query)))

    def cards(self, also: Collection[int]) -> dict[int, Card]:
        query = select(cluster.c.id, cluster.c.card).where(self.owns(cluster), cluster.c.counted)
        with_trials = query.where(cluster.c.has_trials.is_(True))
        rows = self.connection.execute(with_trials.union_all(query.where(among(cluster.c.id, also)))).all()
        return {cluster_id: derived.card_of(card) for cluster_id, card in rows}

    def relations(self, names: Collection[str], holds: Callable[[Judgement], bool] = bool) -> Iterator[Relation]:
        def cluster_of(end: ColumnElement[int]) -> ColumnElement[int]:
            return select(membership.c.cluster).where(self.owns(membership), membership.c.id == end).scalar_subquery()

        query = select(cluster_of(decision.c.a), cluster_of(decision.c.b), decision.c.relation, decision.c.state)
        query = query.where(self.owns(decision), among(decision.c.id, self._related(names, holds)))
        # The state is tested here, or SQLite would go through its index rather than by the few ids.
        return (Relation(a, b, name) for a, b, name, state in self.connection.execute(query).all() if state == "apart")

    def _related(self, names: Collection[str], holds: Callable[[Judgement], bool]) -> list[int]:
        """The ids of the decisions with such a judgement. Evidence is slow to read, and no action changes it."""

        def work_out() -> list[int]:
            rows = self.connection.execute(select(decision).where(self.owns(decision), decision.c.relation.in_(names)))
            return [row.id for row in rows if holds(derived.decision_of(row).judgement)]

        return self.remembered_in_run(("related", tuple(names), holds), work_out)

    def study_marks(self) -> StudyMarks:
        """Replay what people said of studies. A paper that leaves its study loses the links that they had made."""
        marks = StudyMarks(joined=[], left=set(), names={})
        standing = actions.standing(self.project)
        in_force = set(self.in_force(standing))
        said = [
            row
            for row in standing
            if row.type in (OverrideType.NO_STUDY, OverrideType.STUDY_NAME) or row.value == SAME_STUDY
        ]
        cluster_of = self.clusters_of(actions.named_by(said))
        for row in actions.among_records(said, cluster_of):
            paper = cluster_of[row.a]
            if row.type == OverrideType.NO_STUDY:
                marks.left.add(paper)
                marks.joined[:] = [one for one in marks.joined if paper not in (one.a, one.b)]
                marks.names.pop(paper, None)
            elif row.type == OverrideType.STUDY_NAME:
                marks.names.pop(paper, None)  # The new name goes last, as the newest.
                marks.names[paper] = row.value
            elif row in in_force:
                marks.joined.append(Relation(paper, cluster_of[row.b], SAME_STUDY))
        return marks

    def actions(self) -> Iterator[dict[str, Any]]:
        return actions.for_log(self.project)

    def record(self, record_id: int) -> Record:
        return self.stored.one(record_id)

    def cluster_of(self, record_id: int) -> Cluster:
        ids = self.member_ids(self.cluster_id(record_id))
        members = self.stored.some(ids)
        choices = derived.Choices(actions.standing(self.project, ids))
        return choices.cluster([members[member] for member in ids])
