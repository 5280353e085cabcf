"""Chooses the pairs to put to a judge, for the commands and the dashboard alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from webapp.batch.outcome import MemoryOutcome
from webapp.engine.clustering import BY_PERSON
from webapp.engine.types import COPY_RULE, Decision, OverrideType

Pair = tuple[int, int]


def choose(
    decisions: Sequence[Decision],
    cluster_of: Callable[[int], int],
    more: Iterable[Pair] = (),
    settled: Iterable[Pair] = (),
) -> list[Pair]:
    """The review queue and then `more`: one pair for each two clusters on which no judge or person has answered."""

    def clusters(pair: Pair) -> Pair:
        a, b = cluster_of(pair[0]), cluster_of(pair[1])
        return (a, b) if a <= b else (b, a)

    answered = (
        (decision.a, decision.b) for decision in decisions if decision.from_judge or decision.blocked_by == BY_PERSON
    )
    taken = set(map(clusters, chain(settled, answered)))
    chosen = []
    queue = ((decision.a, decision.b) for decision in decisions if decision.state == "asked")
    for pair in chain(queue, more):
        ends = clusters(pair)
        if ends[0] != ends[1] and ends not in taken:
            taken.add(ends)
            chosen.append(pair)
    return chosen


def of_run(outcome: MemoryOutcome, ask: str) -> list[Pair]:
    different = ((override.a, override.b) for override in outcome.overrides if override.type == OverrideType.DIFFERENT)
    wide = _wide(outcome) if ask == "wide" else ()
    return choose(outcome.clustering.decisions, outcome.clustering.cluster_of, wide, different)


def _wide(outcome: MemoryOutcome) -> Iterator[Pair]:
    yield from ((decision.a, decision.b) for decision in outcome.decisions() if decision.state == "apart")
    items = outcome.matches.items
    copies = {decision.b for decision in outcome.matches.decisions if decision.judgement.rule == COPY_RULE}
    distinct = [record for record in items if record not in copies]
    for i, j in sorted(outcome.kind.matcher.wide_pairs([items[record] for record in distinct], outcome.job)):
        yield distinct[i], distinct[j]
