"""Finds texts that are alike, and says how alike they are.

Pairs come from an index, at a fixed cost for each record. Their similarity is the cosine of TF-IDF vectors, with
frequencies from the run's own texts.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from webapp.engine.types import Judgement, Level, Verdict
from webapp.kinds.defects.terms import DefectTerm

_UNSEEN = 20
"""Texts that are imagined beside the real ones. Without them, all that two lone texts share would count as common."""
_FEW_TEXTS, _ONE_IN = 4, 20
"""A key is rare if at most this many texts hold it, or at most one in this many."""
_MOST_QUOTED = 5

Vector = Mapping[str, float]


class Ruling(NamedTuple):
    verdict: Verdict
    rule: str
    reason: str


class Unmerged(NamedTuple):
    """A pair that stays apart for now. Sorted in reverse, questions come first, and then the more alike."""

    is_question: bool
    score: float
    i: int
    j: int
    judgement: Judgement


def keys_of(terms: Iterable[DefectTerm]) -> Iterator[str]:
    for term in terms:
        if term.sort != "filler":
            yield term.key
            yield from term.parts


class Rarity:
    """How many texts hold each key."""

    def __init__(self, texts: Sequence[Iterable[str]]) -> None:
        self.holders = Counter(key for text in texts for key in set(text))
        self.size = len(texts)

    def vector(self, keys: Iterable[str]) -> Vector:
        """The keys, each weighted by its rarity. The vector has the length 1, unless it is empty."""
        weights = {
            key: (1 + math.log(count)) * math.log((self.size + _UNSEEN) / (self.holders[key] + 1))
            for key, count in Counter(keys).items()
        }
        length = math.hypot(*weights.values())
        return {key: weight / length for key, weight in weights.items()}

    def is_rare(self, key: str) -> bool:
        """Whether few enough texts hold it that it can tell what two of them are about."""
        return self.holders[key] <= max(_FEW_TEXTS, self.size // _ONE_IN)

    def rarest(self, terms: Iterable[DefectTerm], other: Vector) -> str:
        """The rarest of these terms that the other text has too, for a reason to quote."""
        shared = {term.key: term.written for term in terms if term.key in other}
        return ", ".join(shared[key] for key in sorted(shared, key=lambda key: (self.holders[key], key))[:_MOST_QUOTED])


def cosine(a: Vector, b: Vector) -> float:
    # An exact sum, so that the order in which a set happens to list its keys cannot tip a threshold.
    return min(math.fsum([a[key] * b[key] for key in a.keys() & b.keys()]), 1.0)


def level(a: object, b: object, close: bool = False) -> Level:
    """How two values agree, given whether they count as close when they are not equal."""
    if not (a and b):
        return "missing"
    if a == b:
        return "equal"
    return "close" if close else "conflict"


class Candidates:
    """Pairs each record with those that share its rarest keys, up to `budget` of them.

    Where a key is too common to follow in full, a record takes its neighbours in the given order. So sort the
    records by place first. Each record's keys must be distinct, and in an order that depends on content alone.
    """

    def __init__(self, keys: Sequence[Sequence[Hashable]], budget: int) -> None:
        self.keys = keys
        self.budget = budget
        self.cut_short = 0
        """How many records could not follow even their rarest key in full."""

    def __iter__(self) -> Iterator[tuple[int, set[int]]]:
        """Each record with its partners. A pair may come twice, once from each end."""
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for record, keys in enumerate(self.keys):
            for key in keys:
                holders[key].append(record)
        for record, keys in enumerate(self.keys):
            blocks = sorted((holders[key] for key in keys if len(holders[key]) > 1), key=len)
            if blocks and self._is_too_large(blocks[0]):
                self.cut_short += 1
            yield record, self._partners(record, blocks)

    def _is_too_large(self, block: Sequence[int]) -> bool:
        return len(block) > self.budget + 1

    def _partners(self, record: int, blocks: Iterable[list[int]]) -> set[int]:
        found = {record}
        for block in blocks:
            if self._is_too_large(block):
                room = self.budget + 1 - len(found)
                here, reach = bisect_left(block, record), max(room // 2, 1)
                found.update(block[max(here - reach, 0) : here + reach + 1])
                break
            found.update(block)
            if len(found) > self.budget:
                break
        return found - {record}


def pairs(*searches: Candidates) -> list[tuple[int, int]]:
    """Every pair that any search proposes, once, with the lower index first."""
    found = {(a, b) if a < b else (b, a) for search in searches for a, partners in search for b in partners}
    return sorted(found)
