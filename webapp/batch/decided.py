"""An outcome in memory that keeps a person's decisions itself, as a project's history does for a stored one."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple, Self

from webapp.audit.facets import AsideRule
from webapp.batch.inputs import Inputs
from webapp.batch.outcome import MemoryOutcome
from webapp.common import clock
from webapp.engine.types import Decision, Job, Judgement, Override, OverrideType
from webapp.kinds.base import Kind


class Said(NamedTuple):
    """A person's answer on a pair."""

    override: Override
    who: str
    note: str
    at: str = ""

    @property
    def summary(self) -> str:
        return f"{self.who} marked them as {'the same' if self.override.type == OverrideType.SAME else 'different'}."

    @property
    def decision(self) -> Decision:
        is_same = self.override.type == OverrideType.SAME
        reason = f"{self.summary} Note: {self.note}" if self.note else self.summary
        judgement = Judgement("merge" if is_same else "separate", f"person-{self.override.type}", 1.0, reason)
        return Decision(self.override.a, self.override.b, judgement, "person", "joined" if is_same else "apart")


class DecidedOutcome(MemoryOutcome):
    """Its `with_` methods give a new outcome, which shares this one's matching."""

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
        other, now = self._copy(), clock.now()
        new = [said._replace(at=now) for answer in answers for said in (answer, *self._taken_back(answer))]
        other._said = [*self._said, *new]
        other.override([*self.overrides, *(said.override for said in new)])
        return other

    def _taken_back(self, answer: Said) -> Iterator[Said]:
        """A merge joins two whole clusters. An older "different" between other members would eject those."""
        if answer.override.type == OverrideType.SAME:
            for old in self.overrides:
                is_other_pair = {old.a, old.b} != {answer.override.a, answer.override.b}
                if (
                    old.type == OverrideType.DIFFERENT
                    and is_other_pair
                    and self._ends(old) == self._ends(answer.override)
                ):
                    yield answer._replace(override=Override(OverrideType.SAME, old.a, old.b))

    def _ends(self, override: Override) -> set[int]:
        return {self.clustering.cluster_of(override.a), self.clustering.cluster_of(override.b)}

    def decisions(self) -> Iterator[Decision]:
        """A person's come first, as far as newer ones have left them in force."""
        newest = {frozenset((said.override.a, said.override.b)): said for said in self._said}
        for said in reversed(newest.values()):
            if (len(self._ends(said.override)) == 1) == (said.override.type == OverrideType.SAME):
                yield said.decision
        yield from super().decisions()

    def actions(self) -> Iterator[dict[str, Any]]:
        for number, said in enumerate(self._said, 1):
            made = {"type": said.override.type, "a": str(said.override.a), "b": str(said.override.b)}
            about = {"who": said.who, "at": said.at, "summary": said.summary, "note": said.note}
            yield {"id": number, "type": said.override.type, **about, "undone": False, "overrides": [made]}
