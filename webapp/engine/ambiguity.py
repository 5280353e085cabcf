"""Keeps a record that says little from tying together records that are distinct."""

from collections import defaultdict
from itertools import combinations

from webapp.engine.clustering import Veto, cluster
from webapp.engine.types import AMBIGUOUS_RULE, ENGINE_RULES, Decision


def withhold_ambiguous(decisions: list[Decision], veto: Veto) -> list[Decision]:
    """Send a vague record's merges to review when the records that it fits do not all match each other."""
    vague = {n: d for n, d in enumerate(decisions) if d.judgement.vague and d.judgement.verdict == "merge"}
    if not vague:
        return decisions
    certain = [d for n, d in enumerate(decisions) if n not in vague and d.judgement.verdict != "review"]
    cluster_of = cluster(certain, (), veto).cluster_of

    linked = set()
    fits: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, decision in vague.items():
        a, b = cluster_of(decision.a), cluster_of(decision.b)
        if a == b:
            continue
        linked.add(frozenset((a, b)))
        if decision.judgement.vague != "b":
            fits[a][b].append(position)
        if decision.judgement.vague != "a":
            fits[b][a].append(position)

    result = list(decisions)
    for targets in fits.values():
        if all(frozenset(pair) in linked for pair in combinations(targets, 2)):
            continue
        for positions in targets.values():
            for position in positions:
                judgement = vague[position].judgement._replace(
                    verdict="review", rule=AMBIGUOUS_RULE, confidence=0.5, reason=ENGINE_RULES[AMBIGUOUS_RULE]
                )
                result[position] = vague[position]._replace(judgement=judgement)
    return result
