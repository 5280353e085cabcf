"""Weighs a service's word that one record is the preprint of another. That alone never merges them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from webapp.engine.types import Evidence, Judgement, Settings, Verdict
from webapp.kinds.papers.matching import vetoes
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.context import Context
from webapp.kinds.papers.matching.decide import Match
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.references.types import VERSIONS

RULE = "known-version"
REASON = "Crossref or PubMed says that one is the preprint of the other."
_CONFIDENCE = {"merge": 0.95, "review": 0.8, "separate": 0.95}
_EVIDENCE = Evidence("known_version", "equal")


def _identifiers(paper: Paper) -> list[str]:
    return [f"{label}:{value}" for label, value in (("doi", paper.doi), ("pmid", paper.pmid)) if value]


def _names(one: Paper, other: Paper) -> bool:
    return any(version in _identifiers(other) for version in one.data.get(VERSIONS, ()))


def weighed(a: Paper, b: Paper, judgement: Judgement, settings: Settings) -> Judgement:
    """The judgement, given a service's link between the two.

    A question about one team's papers becomes a merge, and a pair that was kept apart becomes a question.
    """
    is_linked = _names(a, b) or _names(b, a)
    if not is_linked or judgement.verdict == "merge" or settings["doi_only"] or vetoes.first(vetoes.IN_KIND, a, b):
        return judgement
    comparison = Comparison(a, b, Context())
    is_borne_out = judgement.verdict == "review" and comparison.authors >= Overlap.MOST
    verdict: Verdict = settings["versions"] if is_borne_out or settings["versions"] == "separate" else "review"
    relation = "other version" if verdict == "separate" else ""
    return Judgement(verdict, RULE, _CONFIDENCE[verdict], REASON, (*comparison.evidence(), _EVIDENCE), relation)


def with_linked_pairs(
    matches: Iterable[Match], papers: Sequence[Paper], compare: Callable[[Paper, Paper], Judgement]
) -> Iterator[Match]:
    """The matches, in which each pair that a service links has the judgement of `compare` unless it is a merge."""
    linked = _linked_pairs(papers)
    for i, j, judgement in matches:
        pair = min(i, j), max(i, j)
        if judgement.verdict == "merge":
            linked.discard(pair)
        if pair not in linked:
            yield i, j, judgement
    for i, j in sorted(linked):
        yield i, j, compare(papers[i], papers[j])


def _linked_pairs(papers: Sequence[Paper]) -> set[tuple[int, int]]:
    naming = defaultdict(list)
    for number, paper in enumerate(papers):
        for version in paper.data.get(VERSIONS, ()):
            naming[version].append(number)
    if not naming:
        return set()
    linked = set()
    for number, paper in enumerate(papers):
        others = (other for identifier in _identifiers(paper) for other in naming.get(identifier, ()))
        linked |= {(min(number, other), max(number, other)) for other in others if other != number}
    return linked
