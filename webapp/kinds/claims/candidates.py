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
_MOST_STEMS = 40
_RAREST = 5
"""A claim is indexed by each stem, and by every two of this many of its rarest."""
_POSTINGS = 240
"""How many index entries one claim may look at. Templated claims share every word with thousands of others."""
_WINDOW = 24
"""How many entries around its own a claim reads, in a list that is too long to read whole."""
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
    """The pairs that `find` gives among all claims, and within each scope, where others cannot crowd a partner out.

    `find` is given indexes of claims, and gives pairs of positions among them.
    """
    scopes = defaultdict(list)
    for at, claim in enumerate(claims):
        scopes[claim.scope].append(at)
    groups: list[Sequence[int]] = [range(len(claims))]
    for scope, group in scopes.items():
        if any(scope) and 1 < len(group) < len(claims):
            groups.append(group)
    return {ordered(group[i], group[j]) for group in groups for i, j in find(group)}


def by_words(claims: Sequence[Claim], progress: Progress) -> set[Pair]:
    return in_each_scope(claims, lambda group: _sharing_words([claims[at] for at in group], progress))


def _sharing_words(claims: Sequence[Claim], progress: Progress) -> set[Pair]:
    frequency = Counter(stem for claim in claims for stem in claim.stems)
    rarest_first = [
        [stem for _, stem in sorted((frequency[stem], stem) for stem in claim.stems if frequency[stem] > 1)]
        for claim in claims
    ]
    # Claims are indexed in this order so that, in a list too long to read whole, the most alike stand together.
    order = sorted(range(len(claims)), key=rarest_first.__getitem__)
    index: dict[Hashable, list[int]] = defaultdict(list)
    for rank, at in enumerate(order):
        for key in _keys(rarest_first[at]):
            index[key].append(rank)

    pairs = set(_by_gist(claims))
    for rank, at in enumerate(order):
        if rank % _REPORT_EVERY == 0:
            progress("Finding similar claims", rank, len(claims))
        met = _met(rank, [index[key] for key in _keys(rarest_first[at])])
        shortlist = (order[other] for other, _ in Counter(met).most_common(_SHORTLIST) if other != rank)
        closest = sorted(((overlap(claims[at], claims[partner]), partner) for partner in shortlist), reverse=True)[
            :NEIGHBOURS
        ]
        pairs.update(ordered(at, partner) for score, partner in closest if score >= _LEAST_OVERLAP)
    return pairs


def _met(rank: int, lists: Iterable[list[int]]) -> list[int]:
    """The entries that the claim of this rank reads in its lists of the index, the shortest list first."""
    met: list[int] = []
    for postings in sorted(lists, key=len):
        if len(met) + len(postings) > _POSTINGS:
            start = max(0, bisect_left(postings, rank) - _WINDOW // 2)
            postings = postings[start : start + _WINDOW]
        met += postings
        if len(met) >= _POSTINGS:
            break
    return met


def _keys(stems: Sequence[str]) -> list[Hashable]:
    return [*stems[:_MOST_STEMS], *combinations(stems[:_RAREST], 2)]


def _by_gist(claims: Sequence[Claim]) -> Iterator[Pair]:
    """Pair the claims that say the same thing, so that they meet however many others are like them."""
    dated: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, claim in enumerate(claims):
        dated[claim.gist][claim.when].append(at)
    for by_date in dated.values():
        for twins in by_date.values():
            yield from pairwise(twins)
        undated = by_date.pop("", None)
        if undated:
            yield from (ordered(undated[0], twins[0]) for twins in list(by_date.values())[:NEIGHBOURS])
