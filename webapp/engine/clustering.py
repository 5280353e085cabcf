"""Derives clusters from decisions and overrides.

People come first, newest first. The other decisions follow in their given order, which `pipeline.find` makes
strongest first, and a join that would cross a "different" or a conflict is skipped.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from webapp.engine.groups import Groups
from webapp.engine.types import COPY_RULE, Conflict, Decision, Override, OverrideType, State, Verdict

Veto = Callable[[int, int], Conflict | None]
REPRESENTATIVES = 24
"""How many members of a cluster are checked for conflicts. It keeps a huge cluster from costing its size squared."""

BY_PERSON = "A person marked these records, or others in their clusters, as different."


@dataclass
class Clustering:
    cluster_of: Callable[[int], int]
    decisions: list[Decision]
    """The given decisions with their states, in the same order."""


def forbids_merge(decision: Decision) -> bool:
    """Return whether a separation forbids later joins, rather than only recording a near miss."""
    return decision.judgement.verdict == "separate" and (decision.judgement.firm or decision.from_judge)


class _Clusterer:
    def __init__(self, veto: Veto) -> None:
        self.veto = veto
        self.clusters = Groups()
        # Conflicts count only within what rules and models joined. Otherwise a person who merged two records
        # in spite of a conflict would push the duplicates of each out of the cluster.
        self.automatic = Groups()
        self.representatives: dict[int, list[int]] = {}

    def override(self, override: Override) -> None:
        a, b = override.a, override.b
        if override.type == OverrideType.DIFFERENT:
            self.clusters.keep_apart(a, b, BY_PERSON)
        elif override.type == OverrideType.SAME and not self.clusters.why_apart(a, b):
            self.clusters.join(a, b)

    def merge(self, decision: Decision) -> Conflict | bool:
        """Apply a merge, and return what blocked it, or else whether it tied two automatic groups together."""
        a, b, judgement = decision[:3]
        group_a, group_b = self.automatic.of(a), self.automatic.of(b)
        if group_a == group_b:
            return False
        reason = self.clusters.why_apart(a, b)
        if reason:
            return Conflict(reason, "separate")
        left = self.representatives.get(group_a, [group_a])
        right = self.representatives.get(group_b, [group_b])
        conflict = None if judgement.firm else self._conflict(decision, left, right)
        if conflict:
            return conflict
        if judgement.rule == COPY_RULE:
            # A copy can raise no conflict that its original does not.
            right = [member for member in right if member != b]
        self.representatives.pop(max(group_a, group_b), None)
        self.representatives[min(group_a, group_b)] = (left + right)[:REPRESENTATIVES]
        self.automatic.join(a, b)
        self.clusters.join(a, b)
        return True

    def _conflict(self, decision: Decision, left: list[int], right: list[int]) -> Conflict | None:
        """Return what forbids joining two automatic groups: a firm separation, or a veto between their members."""
        reason = self.automatic.why_apart(decision.a, decision.b)
        if reason:
            return Conflict(reason, "review")
        is_local = decision.by == "rule" or (decision.judgement.model and not decision.from_judge)
        for ours in left:
            for theirs in right:
                conflict = self.veto(ours, theirs)
                if conflict and (conflict.binds_models or is_local):
                    return conflict
        return None


def cluster(
    decisions: Sequence[Decision],
    overrides: Sequence[Override],
    veto: Veto,
    outside: Mapping[int, int] | None = None,
) -> Clustering:
    """Cluster the records that `decisions` and `overrides` (oldest first) name; any other record is on its own.

    To re-cluster one component, pass all that touches its records, and in `outside` the clusters of the other ends.
    """
    work = _Clusterer(veto)
    for record, its_cluster in (outside or {}).items():
        work.clusters.join(record, its_cluster)
    for override in reversed(overrides):
        work.override(override)
    merges: dict[int, Conflict | bool] = {}
    for position, decision in enumerate(decisions):
        if decision.judgement.verdict == "merge":
            merges[position] = work.merge(decision)
        elif forbids_merge(decision):
            work.automatic.keep_apart(decision.a, decision.b, decision.judgement.reason)
    return Clustering(work.clusters.of, _with_states(decisions, merges, work.clusters))


def _with_states(
    decisions: Sequence[Decision], merges: Mapping[int, Conflict | bool], clusters: Groups
) -> list[Decision]:
    """Give each decision its state. `merges` has, by position, what came of applying each merge."""

    def ends(decision: Decision) -> tuple[int, int]:
        a, b = clusters.of(decision.a), clusters.of(decision.b)
        return (a, b) if a <= b else (b, a)

    denied = {
        ends(one): f"{one.judgement.model} judged them different."
        for one in decisions
        if one.from_judge and forbids_merge(one)
    }
    asked = set()
    stated = []
    for position, decision in enumerate(decisions):
        pair = ends(decision)
        verdict = decision.judgement.verdict
        if pair[0] == pair[1]:
            state, blocked_by = _state_within(verdict, merges.get(position)), ""
        elif verdict == "separate":
            state, blocked_by = "apart", ""
        else:
            state, blocked_by = _state_across(clusters.why_apart(*pair) or denied.get(pair), merges.get(position))
        # Of the open questions between two clusters, only the first is put to a person.
        if state == "open" and pair not in asked:
            state = "asked"
            asked.add(pair)
        stated.append(Decision(*decision[:4], state, blocked_by))
    return stated


def _state_within(verdict: Verdict, merged: Conflict | bool | None) -> State:
    """Return the state of a decision whose records are in one cluster."""
    if isinstance(merged, bool):
        return "joined" if merged else "agrees"
    return "overruled" if verdict == "separate" else "settled"


def _state_across(answer: str | None, merged: Conflict | bool | None) -> tuple[State, str]:
    """Return the state of a merge or a question between two clusters, and what blocked it.

    The `answer` is that of a person or a judge who has called the clusters different.
    """
    if answer:
        return "apart", answer
    if isinstance(merged, Conflict):
        return ("apart" if merged.verdict == "separate" else "open"), merged.reason
    return "open", ""
