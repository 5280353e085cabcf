"""Keeps a record that says little from tying together records that are distinct."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from webapp.engine.clustering import Veto, cluster
from webapp.engine.groups import Groups
from webapp.engine.types import AMBIGUOUS_RULE, ENGINE_RULES, Decision, Evidence, Judgement

_FAR_WEAKER = 5
"""A fit with this many times the doubt of a record's best is no rival to it."""


class _Fit(NamedTuple):
    """A merge, seen from the cluster of its sparse side."""

    position: int
    sparse: int
    target: int
    doubt: float
    """The chance that it is wrong."""


def withhold_ambiguous(decisions: list[Decision], veto: Veto) -> list[Decision]:
    """Send a sparse record's merges to review when the records that it fits do not all match each other."""
    sparse = {
        position: one
        for position, one in enumerate(decisions)
        if one.judgement.sparse and one.judgement.verdict == "merge"
    }
    if not sparse:
        return decisions
    certain = [
        one for position, one in enumerate(decisions) if position not in sparse and one.judgement.verdict != "review"
    ]
    cluster_of = cluster(certain, (), veto).cluster_of

    fits = []
    for position, decision in sparse.items():
        a, b = cluster_of(decision.a), cluster_of(decision.b)
        doubt = 1 - decision.judgement.confidence
        if a != b and decision.judgement.sparse in ("a", "both"):
            fits.append(_Fit(position, a, b, doubt))
        if a != b and decision.judgement.sparse in ("b", "both"):
            fits.append(_Fit(position, b, a, doubt))

    result = list(decisions)
    for position in _to_withhold(fits):
        result[position] = sparse[position]._replace(judgement=_withheld(sparse[position].judgement))
    return result


def _withheld(merge: Judgement) -> Judgement:
    """Turn a merge into a question. A record that fits two others is as likely the one as the other."""
    evidence = merge.evidence
    if merge.log_odds:
        evidence += (Evidence("other_fits", "conflict", weight=-round(merge.log_odds, 2)),)
    return merge._replace(
        verdict="review", rule=AMBIGUOUS_RULE, confidence=0.5, reason=ENGINE_RULES[AMBIGUOUS_RULE], evidence=evidence
    )


def _to_withhold(fits: Sequence[_Fit]) -> set[int]:
    """Return the positions of the merges that go to review. A sparse record is "torn" if its targets differ."""
    rivals = _rival_targets(fits)
    groups = Groups()
    torn = _torn(rivals, rivals, fits, groups)
    # Two records that do not match each other may both match a fuller one. What fits them both is then in no doubt.
    for fit in fits:
        if fit.sparse not in torn and fit.target not in torn and fit.target in rivals[fit.sparse]:
            groups.join(fit.sparse, fit.target)
    torn = _torn(torn, rivals, fits, groups)

    all_targets = defaultdict(set)
    for fit in fits:
        all_targets[fit.sparse].add(fit.target)
    positions = set()
    for fit in fits:
        is_outdone = fit.target not in rivals[fit.sparse] and not groups.together(fit.sparse, fit.target)
        # A still sparser record would otherwise carry a torn one into another cluster.
        carries_a_torn_one = fit.target in torn and len(all_targets[fit.sparse]) > 1
        if fit.sparse in torn or is_outdone or carries_a_torn_one:
            positions.add(fit.position)
    return positions


def _rival_targets(fits: Sequence[_Fit]) -> dict[int, set[int]]:
    """Return the targets of each sparse record, without those that it fits far worse than its best."""
    least_doubt: dict[int, float] = {}
    for fit in fits:
        least_doubt[fit.sparse] = min(fit.doubt, least_doubt.get(fit.sparse, 1))
    rivals = defaultdict(set)
    for fit in fits:
        if fit.doubt <= _FAR_WEAKER * least_doubt[fit.sparse]:
            rivals[fit.sparse].add(fit.target)
    return rivals


def _torn(candidates: Iterable[int], rivals: dict[int, set[int]], fits: Sequence[_Fit], groups: Groups) -> set[int]:
    """Return the sparse records with two rival targets that are neither in one group nor linked by a fit."""
    linked = {frozenset((groups.of(fit.sparse), groups.of(fit.target))) for fit in fits}
    torn = set()
    for sparse in candidates:
        targets = set(map(groups.of, rivals[sparse]))
        if any(frozenset(pair) not in linked for pair in combinations(targets, 2)):
            torn.add(sparse)
    return torn
