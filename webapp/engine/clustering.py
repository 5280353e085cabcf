"""Derives clusters from decisions and overrides.

People come first, newest first. The other decisions follow in their given order, which `pipeline.find` makes
strongest first, and a join that would cross a "different" or a conflict is skipped.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from webapp.engine.groups import Groups
from webapp.engine.types import COPY_RULE, Conflict, Decision, Override, OverrideType, State

Veto = Callable[[int, int], Conflict | None]
REPRESENTATIVES = 24
"""How many members of a cluster are checked for conflicts. It keeps a huge cluster from costing its size squared."""

BY_PERSON = "A person marked these records, or others in their clusters, as different."


@dataclass
class Clustering:
    cluster_of: Callable[[int], int]
    decisions: list[Decision]
    """The given ones with their states, in the same order."""


def forbids_merge(decision: Decision) -> bool:
    """Whether a separation forbids later joins, rather than only recording a near miss."""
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
        """Apply a merge. Returns what blocked it, or whether it tied two clusters, whatever a person has confirmed."""
        a, b, judgement = decision[:3]
        group_a, group_b = self.automatic.of(a), self.automatic.of(b)
        if group_a == group_b:
            return False
        if reason := self.clusters.why_apart(a, b):
            return Conflict(reason, "separate")
        left, right = self.representatives.get(group_a, [group_a]), self.representatives.get(group_b, [group_b])
        if not judgement.firm:
            if reason := self.automatic.why_apart(a, b):
                return Conflict(reason, "review")
            is_local = decision.by == "rule" or (judgement.model and not decision.from_judge)
            for x in left:
                for y in right:
                    if (conflict := self.veto(x, y)) and (conflict.binds_models or is_local):
                        return conflict
        if judgement.rule == COPY_RULE:
            right = [member for member in right if member != b]
        self.representatives.pop(max(group_a, group_b), None)
        self.representatives[min(group_a, group_b)] = (left + right)[:REPRESENTATIVES]
        self.automatic.join(a, b)
        self.clusters.join(a, b)
        return True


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
    def ends(decision: Decision) -> tuple[int, int]:
        a, b = clusters.of(decision.a), clusters.of(decision.b)
        return (a, b) if a <= b else (b, a)

    denied = {
        ends(d): f"{d.judgement.model} judged them different." for d in decisions if d.from_judge and forbids_merge(d)
    }
    asked = set()
    stated = []
    for position, decision in enumerate(decisions):
        pair, verdict, merged = ends(decision), decision.judgement.verdict, merges.get(position)
        blocked_by = ""
        state: State
        if pair[0] == pair[1]:
            if isinstance(merged, bool):
                state = "joined" if merged else "agrees"
            else:
                state = "overruled" if verdict == "separate" else "settled"
        elif verdict == "separate":
            state = "apart"
        elif answer := clusters.why_apart(*pair) or denied.get(pair):
            state, blocked_by = "apart", answer
        else:
            if isinstance(merged, Conflict):
                blocked_by, verdict = merged.reason, merged.verdict
            if verdict == "separate":
                state = "apart"
            else:
                state = "open" if pair in asked else "asked"
                asked.add(pair)
        stated.append(Decision(*decision[:4], state, blocked_by))
    return stated
