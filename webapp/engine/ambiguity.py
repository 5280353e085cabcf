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
    """A merge, seen from the cluster of its vague side."""

    position: int
    sparse: int
    target: int
    doubt: float
    """The chance that it is wrong."""


def withhold_ambiguous(decisions: list[Decision], veto: Veto) -> list[Decision]:
    """Send a vague record's merges to review when the records that it fits do not all match each other."""
    sparse = {n: d for n, d in enumerate(decisions) if d.judgement.sparse and d.judgement.verdict == "merge"}
    if not sparse:
        return decisions
    certain = [d for n, d in enumerate(decisions) if n not in sparse and d.judgement.verdict != "review"]
    cluster_of = cluster(certain, (), veto).cluster_of

    fits = []
    for position, decision in sparse.items():
        a, b = cluster_of(decision.a), cluster_of(decision.b)
        if a != b and decision.judgement.sparse != "b":
            fits.append(_Fit(position, a, b, 1 - decision.judgement.confidence))
        if a != b and decision.judgement.sparse != "a":
            fits.append(_Fit(position, b, a, 1 - decision.judgement.confidence))

    result = list(decisions)
    for position in _doubtful(fits):
        result[position] = sparse[position]._replace(judgement=_withheld(sparse[position].judgement))
    return result


def _withheld(merge: Judgement) -> Judgement:
    """A record that fits two others alike is as likely the one as the other, which cancels the evidence for each."""
    evidence = merge.evidence
    if merge.log_odds:
        evidence += (Evidence("other_fits", "conflict", weight=-round(merge.log_odds, 2)),)
    return merge._replace(
        verdict="review", rule=AMBIGUOUS_RULE, confidence=0.5, reason=ENGINE_RULES[AMBIGUOUS_RULE], evidence=evidence
    )


def _doubtful(fits: Sequence[_Fit]) -> set[int]:
    """The positions of the merges to withhold."""
    least: dict[int, float] = {}
    for fit in fits:
        least[fit.sparse] = min(fit.doubt, least.get(fit.sparse, 1))
    targets, all_targets = defaultdict(set), defaultdict(set)
    for fit in fits:
        all_targets[fit.sparse].add(fit.target)
        if fit.doubt <= _FAR_WEAKER * least[fit.sparse]:
            targets[fit.sparse].add(fit.target)
    groups = Groups()

    def torn_among(candidates: Iterable[int]) -> set[int]:
        linked = {frozenset((groups.of(fit.sparse), groups.of(fit.target))) for fit in fits}
        return {
            sparse
            for sparse in candidates
            if not all(frozenset(pair) in linked for pair in combinations(set(map(groups.of, targets[sparse])), 2))
        }

    torn = torn_among(targets)
    # Two records that do not match each other may both match a fuller one. What fits them both is then in no doubt.
    for fit in fits:
        if fit.sparse not in torn and fit.target not in torn and fit.target in targets[fit.sparse]:
            groups.join(fit.sparse, fit.target)
    torn = torn_among(torn)
    # Nor may a far weaker fit stand beside the best, or a still vaguer record carry a torn one into either cluster.
    return {
        fit.position
        for fit in fits
        if fit.sparse in torn
        or (fit.target not in targets[fit.sparse] and not groups.together(fit.sparse, fit.target))
        or (fit.target in torn and len(all_targets[fit.sparse]) > 1)
    }
