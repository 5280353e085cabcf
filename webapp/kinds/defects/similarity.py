"""Similarity weighted by rarity: the cosine of TF-IDF vectors, with frequencies from the run's own texts."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from webapp.engine.types import Level, Verdict
from webapp.kinds.defects.terms import Term

_UNSEEN = 20
"""Texts that are imagined beside the real ones. Without them, all that two lone texts share would count as common."""

Vector = Mapping[str, float]


class Ruling(NamedTuple):
    verdict: Verdict
    rule: str
    reason: str


def keys_of(terms: Iterable[Term]) -> Iterator[str]:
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
        """Of length 1, unless it is empty."""
        weights = {
            key: (1 + math.log(count)) * math.log((self.size + _UNSEEN) / (self.holders[key] + 1))
            for key, count in Counter(keys).items()
        }
        length = math.hypot(*weights.values())
        return {key: weight / length for key, weight in weights.items()}

    def is_rare(self, key: str) -> bool:
        """Whether few enough texts hold it that it can tell what two of them are about."""
        return self.holders[key] <= max(4, self.size // 20)

    def rarest(self, terms: Iterable[Term], other: Vector) -> str:
        """The rarest of these terms that the other text has too, for a reason to quote."""
        shared = {term.key: term.written for term in terms if term.key in other}
        return ", ".join(shared[key] for key in sorted(shared, key=lambda key: (self.holders[key], key))[:5])


def cosine(a: Vector, b: Vector) -> float:
    # An exact sum, so that the order in which a set happens to list its keys cannot tip a threshold.
    return min(math.fsum([a[key] * b[key] for key in a.keys() & b.keys()]), 1.0)


def level(x: object, y: object, close: bool = False) -> Level:
    return "missing" if not (x and y) else "equal" if x == y else "close" if close else "conflict"
