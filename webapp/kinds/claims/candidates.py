"""Finds, for each claim, the few others that share the most words with it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from webapp.engine.types import Progress
from webapp.kinds.claims.claim import Claim

Pair = tuple[int, int]

NEIGHBOURS = 3
_LEAST_OVERLAP = 0.5
_RAREST = 5
_POSTINGS = 240
"""How many index entries one claim may look at. Templated claims share every word with thousands of others."""
_WINDOW = 24
_SHORTLIST = 16
_REPORT_EVERY = 1000


def overlap(a: Claim, b: Claim) -> float:
    """The share of their words that two claims have in common. A claim that lies wholly within another scores well."""
    shared = len(a.stems & b.stems)
    if shared < 2 and a.stems != b.stems:
        return shared / (len(a.stems) + len(b.stems)) * 2
    dice = 2 * shared / (len(a.stems) + len(b.stems) or 1)
    contained = shared / (min(len(a.stems), len(b.stems)) or 1)
    return max(dice, 0.65 * contained + 0.1 * dice)


def ordered(i: int, j: int) -> Pair:
    return (i, j) if i < j else (j, i)


def in_each_scope(claims: Sequence[Claim], find: Callable[[Sequence[int]], Iterable[Pair]]) -> set[Pair]:
    """What `find` pairs among all the claims, and within each scope, where other scopes cannot crowd a partner out.

    It is given indexes of claims, and gives pairs of positions among them.
    """
    scopes = defaultdict(list)
    for n, claim in enumerate(claims):
        scopes[claim.scope].append(n)
    groups: list[Sequence[int]] = [range(len(claims))]
    groups += (group for group in scopes.values() if 1 < len(group) < len(claims) and any(claims[group[0]].scope))
    return {ordered(group[i], group[j]) for group in groups for i, j in find(group)}


def by_words(claims: Sequence[Claim], progress: Progress) -> set[Pair]:
    return in_each_scope(claims, lambda group: _sharing_words([claims[n] for n in group], progress))


def _sharing_words(claims: Sequence[Claim], progress: Progress) -> set[Pair]:
    frequency = Counter(stem for claim in claims for stem in claim.stems)
    rarest_first = [
        [stem for _, stem in sorted((frequency[stem], stem) for stem in claim.stems if frequency[stem] > 1)]
        for claim in claims
    ]
    # Claims are indexed in this order so that, in a list too long to read whole, the most alike stand together.
    order = sorted(range(len(claims)), key=rarest_first.__getitem__)
    index: dict[Hashable, list[int]] = defaultdict(list)
    for rank, n in enumerate(order):
        for key in _keys(rarest_first[n]):
            index[key].append(rank)

    pairs = set(_by_gist(claims))
    for rank, n in enumerate(order):
        if rank % _REPORT_EVERY == 0:
            progress("Finding similar claims", rank, len(claims))
        met: list[int] = []
        for postings in sorted((index[key] for key in _keys(rarest_first[n])), key=len):
            if len(met) + len(postings) > _POSTINGS:
                start = max(0, bisect_left(postings, rank) - _WINDOW // 2)
                postings = postings[start : start + _WINDOW]
            met += postings
            if len(met) >= _POSTINGS:
                break
        shortlist = (order[other] for other, _ in Counter(met).most_common(_SHORTLIST) if other != rank)
        closest = sorted(((overlap(claims[n], claims[m]), m) for m in shortlist), reverse=True)[:NEIGHBOURS]
        pairs.update(ordered(n, m) for score, m in closest if score >= _LEAST_OVERLAP)
    return pairs


def _keys(stems: Sequence[str]) -> list[Hashable]:
    return [*stems[:40], *combinations(stems[:_RAREST], 2)]


def _by_gist(claims: Sequence[Claim]) -> Iterator[Pair]:
    """Claims that say the same thing always meet, however many others are like them."""
    dated: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for n, claim in enumerate(claims):
        dated[claim.gist][claim.when].append(n)
    for by_date in dated.values():
        for twins in by_date.values():
            yield from pairwise(twins)
        if undated := by_date.pop("", None):
            yield from (ordered(undated[0], twins[0]) for twins in list(by_date.values())[:NEIGHBOURS])
