"""A project's published run, with people's overrides in it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, TypedDict, TypeVar, cast

from sqlalchemy import ColumnElement, Table, func, select

from webapp.audit import account, fates
from webapp.audit.account import Account, Link, link
from webapp.audit.action_types import SPLIT_ACTIONS, ActionType
from webapp.audit.batches import ManifestLine
from webapp.audit.facets import Card, logged_rule
from webapp.audit.fates import Grounds, Handed
from webapp.audit.outcome import Cluster, Counts, Effort, Run
from webapp.audit.searches import Search
from webapp.audit.spot_check import SpotCheck
from webapp.audit.studies import Relation, Studies, StudyMarks
from webapp.common.parts import in_parts
from webapp.engine.groups import Groups
from webapp.engine.types import (
    COUNTED_ROLES,
    LEARNED,
    PAIR_OVERRIDES,
    ROLES_BESIDE,
    SAME_STUDY,
    Decider,
    Decision,
    Facts,
    Judgement,
    OverrideType,
    Record,
    Settings,
)
from webapp.store import aside, batches, derived, rounds, searches, tables
from webapp.store.database import Row, among
from webapp.store.history import actions, samples
from webapp.store.history.actions import StandingOverride
from webapp.store.projects import Missing, Project
from webapp.store.records import RecordLoader
from webapp.store.tables import action, cluster, decision, handed, membership, override, record

PERSON_RULES = {
    "person-same": "A person marked the two records as the same.",
    "person-different": "A person marked the two records as different.",
    "rest-of-cluster": "They were in one cluster that a person took other records out of, and stay together.",
}
REST_RULE = "rest-of-cluster"
Worked = TypeVar("Worked")
_worked_out: dict[tuple[Any, ...], dict[Hashable, Any]] = {}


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
    """Each one's id, and the id and the name of its search as the run saw them."""
    records: int
    counted_records: int
    readings: list[int]
    """Each batch's reading."""
    answers: int
    """The last of the judges' answers that it applied."""
    all_sources: list[str]
    """Of the records that are counted."""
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
        in_run = self._searches_of_batches()
        self.has_loans = any(search.role in ROLES_BESIDE for search in in_run.values())
        self.stored = RecordLoader(project, in_run, self.run_id if self.has_loans else None)
        self._tied: dict[Decider, Groups] = {"rule": Groups(), "model": Groups()}
        self._traced: set[int] = set()

    def _searches_of_batches(self) -> dict[int, Search]:
        """Their details are today's, since a run does not depend on those."""
        by_id = searches.by_id(self.project)
        return {number: replace(by_id[its], name=name) for number, its, name in self.about["batches"]}

    def owns(self, table: Table) -> ColumnElement[bool]:
        return table.c.run_id == self.run_id

    def count(self, table: Table, *where: ColumnElement[bool]) -> int:
        return self.connection.execute(select(func.count()).where(self.owns(table), *where)).scalar_one()

    def rows(self, table: Table, ids: Sequence[int]) -> list[Row]:
        """One page's rows, in the order of their ids in `ids`."""
        found = self.connection.execute(select(table).where(self.owns(table), table.c.id.in_(ids)))
        return sorted(found, key=lambda row: ids.index(row.id))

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

    def with_fellows(self, records: Collection[int]) -> set[int]:
        """Those of these records that the run holds, and the other members of their clusters."""
        clusters = set(self.clusters_of(records).values())
        query = select(membership.c.id).where(self.owns(membership), among(membership.c.cluster, clusters))
        return set(self.connection.scalars(query).all())

    def decisions_on(self, records: Collection[int]) -> list[Row]:
        """Every decision that names one of these records, strongest first."""
        queries = (select(decision).where(self.owns(decision), among(decision.c[end], records)) for end in "ab")
        found = {row[1]: row for query in queries for row in self.connection.execute(query).all()}
        return [found[position] for position in sorted(found)]

    def in_force(self, overrides: list[StandingOverride]) -> list[StandingOverride]:
        """Of these overrides, the newest on each pair, unless newer ones on other pairs contradict it."""
        newest = {frozenset((row.a, row.b)): row for row in overrides if row.type in PAIR_OVERRIDES}
        clusters = self.clusters_of(actions.named_by(newest.values()))
        return [
            row
            for row in sorted(newest.values())
            if row.a in clusters
            and row.b in clusters
            and (clusters[row.a] == clusters[row.b]) == (row.type == OverrideType.SAME)
        ]

    @cached_property
    def awaiting_review(self) -> int:
        return self.count(decision, decision.c.state == "asked")

    def rules_used(self, states: Collection[str]) -> list[str]:
        query = select(decision.c.rule).where(self.owns(decision), decision.c.state.in_(states)).distinct()
        return sorted(self.connection.scalars(query))

    def spot_checks(self) -> list[tuple[Row, dict[frozenset[int], bool]]]:
        """Each sample's action, oldest first, and for each of its pairs that a person has judged, the answer."""
        return samples.judged(self.project)

    @property
    def basis(self) -> list[Any]:
        """All that decides the automatic merges. A sample speaks only of runs with the basis that it was drawn on."""
        about = self.about
        # A library has no part in any merge.
        used = {at: batch for at, batch in enumerate(self.run.batches) if batch.role != "library"}
        readings = [reading for at, reading in enumerate(about["readings"]) if at in used]
        uncounted = [batch.id for batch in used.values() if batch.role not in COUNTED_ROLES]
        inputs = [[batch.id for batch in used.values()], readings, uncounted]
        matching = {s.name: self.settings[s.name] for s in self.kind.settings if s.matches}
        return [*inputs, matching, about["version"], about["facts"].get("judged", {}), LEARNED in about["rules"]]

    @cached_property
    def spot_check(self) -> SpotCheck | None:
        if not (every := self.spot_checks()):
            return None
        *earlier, (drawn, judged) = every
        detail, answers = drawn.detail, list(judged.values())
        outdated = detail["basis"] != self.basis
        sample = detail["seed"], detail["population"], len(detail["pairs"])
        return SpotCheck(*sample, len(answers), answers.count(False), outdated, sum(bool(one[1]) for one in earlier))

    @cached_property
    def manifest(self) -> list[ManifestLine]:
        return batches.manifest(self.project, {number for number, _, _ in self.about["batches"]})

    @property
    def unread(self) -> list[ManifestLine]:
        return [line for line in self.manifest if line.status == "refused"]

    @cached_property
    def run(self) -> Run:
        about, batches = self.about, self.stored.batches()
        every_round = rounds.every(self.project)
        with_files = {batch.search.id for batch in batches if batch.search.round == every_round[-1].number}
        return Run(
            *(about["id"], about["kind"], about["version"], self.settings),
            *(about["started"], about["finished"], about["seconds"], batches),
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
        return self.remembered(
            "grounds", lambda: Grounds(self._witnesses(False), self._witnesses(True), aside.caught(self))
        )

    def _witnesses(self, set_aside: bool) -> set[int]:
        its_rows = self.project.owns(handed), handed.c.set_aside == set_aside
        in_run = select(membership.c.id).where(self.owns(membership), membership.c.id == handed.c.id).exists()
        # Nearly every paper still has its first record, and only the rest need a closer look.
        found = set(self.connection.scalars(select(handed.c.id).where(*its_rows, in_run)).all())
        query = select(handed.c.records, handed.c.identity).where(*its_rows, ~in_run)
        rest = [Handed(*row) for row in self.connection.execute(query)]
        present = self.clusters_of([member for paper in rest for member in paper.records])
        return found | fates.witnesses(rest, present, lambda more: self._identities(found | more))

    def _identities(self, witnesses: Collection[int]) -> dict[str, int]:
        """A member of each cluster that holds none of these records, by the paper's id."""
        held = set(self.clusters_of(witnesses).values())
        query = select(cluster.c.id).where(self.owns(cluster), cluster.c.counted, ~among(cluster.c.id, held))
        papers = (
            self.kind.searches.handed(one, self.settings) for one in self.load(self.connection.scalars(query).all())
        )
        identities: dict[str, int] = {}
        for paper in papers:
            identities.setdefault(paper.identity, paper.records[0])
        return identities

    @cached_property
    def counts(self) -> Counts:
        return Counts(self.account, self.awaiting_review, self._accounted[1], self.spot_check)

    @property
    def account(self) -> Account:
        return self._accounted[0]

    @cached_property
    def _accounted(self) -> tuple[Account, Effort]:
        return self.remembered("account", self._count)

    @cached_property
    def studies(self) -> Studies:
        return self.remembered("studies", lambda: self.kind.screening.find_studies(self))

    def remembered(self, name: Hashable, work_out: Callable[[], Worked]) -> Worked:
        """For what takes a pass over every record. It is kept until something is done to the project."""
        if name not in self._memory:
            self._memory[name] = work_out()
        return cast(Worked, self._memory[name])

    @cached_property
    def _memory(self) -> dict[Hashable, Any]:
        """Only the project that was looked at last has one."""
        overrides = select(func.count()).where(self.project.owns(override))
        state = self.about["id"], self.project.id, self.project.next_id(action), self.connection.scalar(overrides)
        key = str(self.connection.engine.url), rounds.present(self.project), *state
        memory = _worked_out.get(key)
        if memory is None:
            _worked_out.clear()
            memory = _worked_out[key] = {}
        return memory

    def _count(self) -> tuple[Account, Effort]:
        columns = membership.c.id, record.c.batch_id, membership.c.source, membership.c.cluster
        placed = select(*columns).where(
            self.project.owns(record), self.owns(membership), membership.c.id == record.c.id
        )
        merges = select(decision.c.a, decision.c.b, decision.c.by, decision.c.rule)
        merges = merges.where(self.owns(decision), decision.c.state == "joined").order_by(decision.c.id)
        automatic = [link(*row) for row in self.connection.execute(merges).all()]
        rows = self.in_force(actions.standing(self.project))
        by_hand = [link(one.a, one.b, one.by, "") for one in self.of_people(rows) if one.state == "joined"]
        run, placements = self.run, self.connection.execute(placed).all()
        links = automatic + by_hand
        found = account.count(run.rounds, run.searches, run.batches, placements, links, self._kept(), self.grounds)
        return found, _effort(rows, automatic)

    def _kept(self) -> set[int]:
        return set(self.connection.scalars(select(cluster.c.kept).where(self.owns(cluster))).all())

    def of_people(self, rows: list[StandingOverride]) -> Iterator[Decision]:
        """These overrides as decisions, newest first. A split is one decision for each two clusters that it parts."""
        cluster = self.clusters_of(actions.named_by(row for row in rows if row.action_type in SPLIT_ACTIONS))
        self._trace(actions.named_by(row for row in rows if _holds_the_rest(row)))
        parted = set()
        for row in reversed(rows):
            if _holds_the_rest(row):
                yield self._rest_of_cluster(row)
            elif row.action_type not in SPLIT_ACTIONS:
                yield person_decision(row)
            elif (key := (row.action_id, frozenset((cluster[row.a], cluster[row.b])))) not in parted:
                parted.add(key)
                yield person_decision(row)

    def _trace(self, records: set[int]) -> None:
        """Learn what the rules would tie these records to if people were silent, and what rules and models would."""
        while frontier := records - self._traced:
            self._traced |= frontier
            merges = [
                one for one in map(derived.decision_of, self.decisions_on(frontier)) if one.judgement.verdict == "merge"
            ]
            for one in merges:
                self._tied["model"].join(one.a, one.b)
                if one.by == "rule":
                    self._tied["rule"].join(one.a, one.b)
            records = actions.named_by(merges)

    def _rest_of_cluster(self, row: StandingOverride) -> Decision:
        """Nobody compared these two. Whoever had merged them through the records that left keeps the credit."""
        a, b = row.a, row.b
        credited: Iterator[Decider] = (by for by, tied in self._tied.items() if tied.together(a, b))
        reason = f"They were in one cluster, and stayed together when {row.who} took other records out of it."
        return Decision(a, b, Judgement("merge", REST_RULE, 1.0, reason), next(credited, "person"), "joined")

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
        yield from self.of_people(self.in_force(actions.standing(self.project)))
        query = select(decision).where(self.owns(decision)).order_by(decision.c.id)
        yield from map(derived.decision_of, self.connection.execute(query))

    def load(self, ids: Sequence[int]) -> Iterator[Cluster]:
        """The clusters with these ids, in this order."""
        for part in in_parts(ids):
            query = select(membership.c.cluster, membership.c.id)
            placed = sorted(
                self.connection.execute(query.where(self.owns(membership), among(membership.c.cluster, part)))
            )
            records = self.stored.some([member for _, member in placed])
            members = defaultdict(list)
            for cluster_id, member in placed:
                members[cluster_id].append(records[member])
            choose = derived.chooser(actions.standing(self.project, records))
            yield from (choose(members[cluster_id]) for cluster_id in part)

    def mixed_clusters(self) -> Iterator[Cluster]:
        query = select(cluster.c.id).where(self.owns(cluster), cluster.c.mixed.is_(True))
        return self.load(sorted(self.connection.scalars(query)))

    def cards(self, also: Collection[int]) -> dict[int, Card]:
        query = select(cluster.c.id, cluster.c.card).where(self.owns(cluster), cluster.c.counted)
        queries = query.where(cluster.c.has_trials.is_(True)), query.where(among(cluster.c.id, also))
        return {row.id: derived.card_of(row.card) for one in queries for row in self.connection.execute(one)}

    def relations(self, names: Collection[str]) -> Iterator[Relation]:
        apart = self.owns(decision), decision.c.state == "apart", decision.c.relation.in_(names)
        found = [derived.decision_of(row) for row in self.connection.execute(select(decision).where(*apart))]
        cluster_of = self.clusters_of(actions.named_by(found))
        for a, b, judgement, *_ in found:
            yield Relation(cluster_of[a], cluster_of[b], judgement.relation, judgement.evidence)

    def study_marks(self) -> StudyMarks:
        """A paper that leaves its study loses the links that people had made before."""
        marks = StudyMarks([], set(), {})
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
                marks.joined[:] = [one for one in marks.joined if paper not in one[:2]]
                marks.names.pop(paper, None)
            elif row.type == OverrideType.STUDY_NAME:
                marks.names.pop(paper, None)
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
        return derived.chooser(actions.standing(self.project, ids))([members[member] for member in ids])


def person_decision(row: StandingOverride) -> Decision:
    same, relation = row.type == OverrideType.SAME, row.value
    if row.action_type == ActionType.TAKE_OUT:
        reason = f"{row.who} took #{row.a} out of the cluster that holds #{row.b}."
    elif row.action_type == ActionType.CONFIRM:
        reason = f"{row.who} checked the merge, and confirmed it."
    else:
        what = "the same" if same else "two reports of one study" if relation == SAME_STUDY else "different"
        reason = f"{row.who} marked them as {what}{', in bulk' * (row.action_type == ActionType.BULK)}."
    reason += f" Note: {row.note}" if row.note else ""
    judgement = Judgement("merge" if same else "separate", f"person-{row.type}", 1.0, reason, relation=relation)
    return Decision(row.a, row.b, judgement, "person", "joined" if same else "apart")


def _holds_the_rest(row: StandingOverride) -> bool:
    return row.action_type in SPLIT_ACTIONS and row.type == OverrideType.SAME


def _effort(in_force: list[StandingOverride], automatic: list[Link]) -> Effort:
    merged = Groups()
    for a, b, _ in automatic if in_force else ():
        merged.join(a, b)
    decided = [row for row in in_force if row.type == OverrideType.DIFFERENT or not merged.together(row.a, row.b)]
    singly = {row.action_id for row in decided if row.action_type != ActionType.BULK}
    return Effort(len(singly), sum(row.action_type == ActionType.BULK for row in decided))
