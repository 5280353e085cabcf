"""Keeps a record that says little from tying together records that are distinct."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from webapp.engine.clustering import Veto, cluster
from webapp.engine.groups import Groups
from webapp.engine.types import AMBIGUOUS_RULE, ENGINE_RULES, Decision


class _Fit(NamedTuple):
    """A merge, seen from the cluster of its vague side."""

    position: int
    vague: int
    target: int


def withhold_ambiguous(decisions: list[Decision], veto: Veto) -> list[Decision]:
    """Send a vague record's merges to review when the records that it fits do not all match each other."""
    vague = {n: d for n, d in enumerate(decisions) if d.judgement.vague and d.judgement.verdict == "merge"}
    if not vague:
        return decisions
    certain = [d for n, d in enumerate(decisions) if n not in vague and d.judgement.verdict != "review"]
    cluster_of = cluster(certain, (), veto).cluster_of

    fits = []
    for position, decision in vague.items():
        a, b = cluster_of(decision.a), cluster_of(decision.b)
        if a != b and decision.judgement.vague != "b":
            fits.append(_Fit(position, a, b))
        if a != b and decision.judgement.vague != "a":
            fits.append(_Fit(position, b, a))

    withheld = _ambiguous(fits)
    # Two records that do not match each other may both match a fuller one. What fits them both is then in no doubt.
    groups = Groups()
    for fit in fits:
        if fit.position not in withheld:
            groups.join(fit.vague, fit.target)
    reached = defaultdict(set)
    for fit in fits:
        if fit.position in withheld:
            reached[fit.vague].add(groups.of(fit.target))
    torn = {fit.position for fit in fits if len(reached.get(fit.vague, ())) > 1}
    withheld &= torn

    result = list(decisions)
    for position in withheld:
        judgement = vague[position].judgement._replace(
            verdict="review", rule=AMBIGUOUS_RULE, confidence=0.5, reason=ENGINE_RULES[AMBIGUOUS_RULE]
        )
        result[position] = vague[position]._replace(judgement=judgement)
    return result


def _ambiguous(fits: Sequence[_Fit]) -> set[int]:
    """The positions of the merges whose vague side fits two clusters that have no merge between them."""
    linked = {frozenset((fit.vague, fit.target)) for fit in fits}
    targets = defaultdict(set)
    for fit in fits:
        targets[fit.vague].add(fit.target)
    torn = {
        vague
        for vague, fitted in targets.items()
        if not all(frozenset(pair) in linked for pair in combinations(fitted, 2))
    }
    return {fit.position for fit in fits if fit.vague in torn}
