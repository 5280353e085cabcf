"""An outcome in memory that keeps a person's decisions itself, as a project's history does for a stored one."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple, Self

from webapp.audit.facets import AsideRule
from webapp.batch.inputs import Inputs
from webapp.batch.outcome import MemoryOutcome
from webapp.common import clock
from webapp.engine.types import Decision, Job, Override, OverrideType
from webapp.kinds.base import Kind


class Said(NamedTuple):
    """A person's answer on a pair."""

    override: Override
    who: str
    note: str
    at: str = ""

    @property
    def is_same(self) -> bool:
        return self.override.type == OverrideType.SAME

    @property
    def summary(self) -> str:
        return f"{self.who} marked them as {'the same' if self.is_same else 'different'}."

    @property
    def decision(self) -> Decision:
        reason = f"{self.summary} Note: {self.note}" if self.note else self.summary
        return Decision.of_person(self.override.a, self.override.b, self.is_same, reason)


class DecidedOutcome(MemoryOutcome):
    """An outcome that never changes. Each `with_` method returns a new one, which shares this one's matching."""

    def __init__(self, kind: Kind, inputs: Inputs, job: Job) -> None:
        self._said: Sequence[Said] = ()
        super().__init__(kind, inputs, job)

    def _copy(self) -> Self:
        other = copy(self)
        other.run = replace(self.run, facts=self.run.facts.copy())
        return other

    def with_verdicts(self, verdicts: Sequence[Decision]) -> Self:
        other = self._copy()
        other.apply(verdicts)
        return other

    def with_aside_rules(self, rules: Sequence[AsideRule]) -> Self:
        other = self._copy()
        other.inputs = copy(self.inputs)
        other.inputs.aside_rules = [*self.inputs.aside_rules, *rules]
        other.apply(self._verdicts)
        return other

    def with_answers(self, answers: Sequence[Said]) -> Self:
        now = clock.now()
        new = [said._replace(at=now) for answer in answers for said in (answer, *self._taken_back(answer))]
        other = self._copy()
        other._said = [*self._said, *new]
        other.override([*self.overrides, *(said.override for said in new)])
        return other

    def _taken_back(self, answer: Said) -> Iterator[Said]:
        """Overrule each older "different" between other members of two merged clusters, which would eject those."""
        if not answer.is_same:
            return
        pair = {answer.override.a, answer.override.b}
        for old in self.overrides:
            is_other_separation = old.type == OverrideType.DIFFERENT and {old.a, old.b} != pair
            if is_other_separation and self._ends(old) == self._ends(answer.override):
                yield answer._replace(override=Override(OverrideType.SAME, old.a, old.b))

    def _ends(self, override: Override) -> set[int]:
        return {self.clustering.cluster_of(override.a), self.clustering.cluster_of(override.b)}

    def decisions(self) -> Iterator[Decision]:
        """Yield a person's decisions that newer ones have left in force, and then the run's."""
        newest = {frozenset((said.override.a, said.override.b)): said for said in self._said}
        for said in reversed(newest.values()):
            is_one_cluster = len(self._ends(said.override)) == 1
            if is_one_cluster == said.is_same:
                yield said.decision
        yield from super().decisions()

    def actions(self) -> Iterator[dict[str, Any]]:
        for number, said in enumerate(self._said, 1):
            made = {"type": said.override.type, "a": str(said.override.a), "b": str(said.override.b)}
            about = {"who": said.who, "at": said.at, "summary": said.summary, "note": said.note}
            yield {"id": number, "type": said.override.type, **about, "undone": False, "overrides": [made]}
