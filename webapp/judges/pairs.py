"""Chooses the pairs to put to a judge, over the whole project at once."""

from collections.abc import Iterable, Iterator
from typing import Any

from webapp.engine.clustering import BY_PERSON, Clustering
from webapp.engine.pipeline import Findings
from webapp.engine.types import COPY_RULE, Job, Override
from webapp.kinds.base import Kind


def select(
    kind: Kind[Any], findings: Findings, clustering: Clustering, job: Job, ask: str, overrides: Iterable[Override] = ()
) -> list[tuple[int, int]]:
    """One pair of record ids for each two clusters, the review queue first.

    "wide" needs people's `overrides`, since the rulings show them only where a rule proposed the pair.
    """

    def clusters(a: int, b: int) -> tuple[int, int]:
        a, b = clustering.cluster_of(a), clustering.cluster_of(b)
        return (a, b) if a <= b else (b, a)

    taken = {clusters(a, b) for a, b, same in overrides if not same}
    taken.update(
        clusters(ruling.decision.a, ruling.decision.b)
        for ruling in clustering.rulings
        if ruling.decision.from_judge or ruling.blocked_by == BY_PERSON
    )
    chosen = []
    for pair in _candidates(kind, findings, clustering, job, ask):
        ends = clusters(*pair)
        if ends[0] != ends[1] and ends not in taken:
            taken.add(ends)
            chosen.append(pair)
    return chosen


def _candidates(
    kind: Kind[Any], findings: Findings, clustering: Clustering, job: Job, ask: str
) -> Iterator[tuple[int, int]]:
    for state in ("asked", "apart") if ask == "wide" else ("asked",):
        yield from ((ruling.decision.a, ruling.decision.b) for ruling in clustering.rulings if ruling.state == state)
    if ask == "wide":
        copies = {decision.b for decision in findings.decisions if decision.judgement.rule == COPY_RULE}
        distinct = [record for record in findings.items if record not in copies]
        for i, j in sorted(kind.wide_pairs([findings.items[record] for record in distinct], job)):
            yield distinct[i], distinct[j]
