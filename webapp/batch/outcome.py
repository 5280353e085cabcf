"""Runs the engine over records in memory, and holds the outcome."""

import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from webapp import __version__
from webapp.audit import account
from webapp.audit.account import link
from webapp.audit.facets import Card, logged_rule
from webapp.audit.fates import Aside, Grounds
from webapp.audit.outcome import Cluster, Counts, Run
from webapp.audit.studies import Relation, Studies, StudyMarks
from webapp.batch import references
from webapp.batch.inputs import Inputs
from webapp.common import clock
from webapp.engine.clustering import Clustering, cluster
from webapp.engine.learning import learned
from webapp.engine.pipeline import find, without_gc
from webapp.engine.types import COUNTED_ROLES, Decision, Job, Judgement, Override, Progress, Record, Settings, silent
from webapp.kinds.base import Kind
from webapp.kinds.settings import resolve


class MemoryOutcome:
    """An `Outcome` of rules and models. The store passes people's overrides in, and keeps their history itself."""

    def __init__(self, kind: Kind, inputs: Inputs, job: Job, overrides: Sequence[Override] = ()) -> None:
        self._began = time.monotonic()
        self.kind = kind
        self.inputs = inputs
        self.job = job
        self.overrides = overrides
        self.run = Run(
            id=uuid.uuid4().hex,
            kind=kind.name,
            version=__version__,
            settings=job.settings,
            started=clock.now(),
            finished="",
            seconds=0,
            batches=inputs.batches,
            notes=job.notes,
            facts=job.facts,
            method=kind.matcher.method,
            manifest=inputs.manifest,
            rounds=inputs.rounds,
            searches=inputs.searches,
        )
        self._records = {record.id: record for record in inputs.records}
        self._learned: list[Decision] = []
        with without_gc():
            references.lend(kind, inputs.records, inputs.beside, job, overrides)
            self.matches = find(kind.matcher, inputs.records, job)
            self.apply(())

    def apply(self, verdicts: Sequence[Decision]) -> None:
        """Cluster again with these decisions of models, in place of any that were applied before."""
        self._verdicts = verdicts
        self.run.aside_rules = [logged_rule(*rule) for rule in self.inputs.aside_rules]
        if verdicts:
            self.run.facts["judged"] = dict(Counter(verdict.judgement.model for verdict in verdicts))
        decisions = [*self.matches.decisions, *verdicts, *self._learned]
        self.clustering: Clustering = cluster(decisions, self.overrides, self.matches.veto)
        self._memos: dict[int, dict[str, Any]] = defaultdict(dict)
        self._members: dict[int, list[Record]] = {}
        for record in self.inputs.records:
            self._members.setdefault(self.clustering.cluster_of(record.id), []).append(record)
        for cached in "counts", "grounds", "studies":
            self.__dict__.pop(cached, None)
        self.run.finished = clock.now()
        self.run.seconds = round(time.monotonic() - self._began, 3)

    def learn(self, accepted: Mapping[tuple[int, int], float]) -> None:
        """Merge these pairs, each with its chance, where the run still asks about their clusters."""
        cluster_of = self.clustering.cluster_of
        chances = {frozenset(map(cluster_of, pair)): chance for pair, chance in accepted.items()}
        for one in self.clustering.decisions:
            # A pair that a person has since confirmed is no longer open, and is still the rule's merge.
            is_open = one.state == "asked" or (one.state == "settled" and (one.a, one.b) in accepted)
            if is_open and one.judgement.rule in self.kind.matcher.learnable:
                ends = frozenset((cluster_of(one.a), cluster_of(one.b)))
                if ends in chances:
                    self._learned.append(learned(one, accepted.get((one.a, one.b), chances[ends])))
        self.apply(self._verdicts)

    def override(self, overrides: Sequence[Override]) -> None:
        """Cluster again with these overrides, in place of the earlier ones."""
        if list(overrides) != list(self.overrides):
            self.overrides = overrides
            self.apply(self._verdicts)

    @cached_property
    def counts(self) -> Counts:
        run = self.run
        kept = {self.kind.merger.keep(one, run.settings).id for one in self.clusters()}
        placements = ((record.id, record.batch, record.source, cluster) for record, cluster in self.records())
        # A merge that a person only confirmed stays credited to the rule or the model that made it.
        merges = sorted((one for one in self.decisions() if one.state == "joined"), key=lambda one: one.by == "person")
        joined = [link(one.a, one.b, one.by, one.judgement.rule) for one in merges]
        return Counts(
            account.count(run.rounds, run.searches, run.batches, placements, joined, kept, self.grounds),
            awaiting_review=sum(one.state == "asked" for one in self.decisions()),
        )

    def records(self) -> Iterator[tuple[Record, int]]:
        return ((record, self.clustering.cluster_of(record.id)) for record in self.inputs.records)

    def clusters(self) -> Iterator[Cluster]:
        return map(self._cluster, self._members.values())

    def decisions(self) -> Iterator[Decision]:
        return iter(self.clustering.decisions)

    def mixed_clusters(self) -> Iterator[Cluster]:
        return (one for one in self.clusters() if self.kind.searches.is_mixed(one.members))

    def load(self, ids: Sequence[int]) -> Iterator[Cluster]:
        return map(self.cluster_of, ids)

    @cached_property
    def grounds(self) -> Grounds:
        """What the rules set aside. Closed rounds have no part here, since a project counts only its stored run."""
        caught: dict[int, Aside] = {}
        rules = [(criteria.tests().values(), reason) for criteria, reason in self.inputs.aside_rules]
        for cluster_id, card in self._cards() if rules else ():
            for tests, reason in rules:
                if all(test(card.profile) for test in tests):
                    caught.setdefault(cluster_id, Aside(reason, "rule"))
        return Grounds(caught=caught)

    @cached_property
    def studies(self) -> Studies:
        return self.kind.screening.find_studies(self)

    def _cards(self) -> Iterator[tuple[int, Card]]:
        """Each counted cluster's id and card. They are not kept, since few are needed again."""
        kind, settings = self.kind, self.run.settings
        for one in self.clusters():
            if any(member.role in COUNTED_ROLES for member in one.members):
                yield one.id, kind.screening.card(one, kind.merger.merge(one, settings).data, settings)

    def cards(self, also: Collection[int]) -> dict[int, Card]:
        return {cluster_id: card for cluster_id, card in self._cards() if card.trials or cluster_id in also}

    def relations(self, names: Collection[str], holds: Callable[[Judgement], bool] = bool) -> Iterator[Relation]:
        cluster_of = self.clustering.cluster_of
        for one in self.decisions():
            if one.judgement.relation in names and one.state == "apart" and holds(one.judgement):
                yield Relation(cluster_of(one.a), cluster_of(one.b), one.judgement.relation)

    def study_marks(self) -> StudyMarks:
        return StudyMarks(joined=[], left=set(), names={})

    def actions(self) -> Iterator[dict[str, Any]]:
        return iter(())

    def record(self, record_id: int) -> Record:
        return self._records[record_id]

    def cluster_of(self, record_id: int) -> Cluster:
        return self._cluster(self._members[self.clustering.cluster_of(record_id)])

    def _cluster(self, members: list[Record]) -> Cluster:
        return Cluster(members, memo=self._memos[members[0].id])


def deduplicate(kind: Kind, inputs: Inputs, settings: Settings, progress: Progress = silent) -> MemoryOutcome:
    return MemoryOutcome(kind, inputs, Job(resolve(kind.settings, settings), progress))
