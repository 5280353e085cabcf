"""A rough test of candidate pairs, on bit sets and numbers, that drops most of them at array speed."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.stages import Stage

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_SKETCH = np.dtype(
    [
        *((name, np.uint64) for name in ("title", "surnames", "names")),
        *((name, np.int64) for name in ("year", "volume", "issue", "page")),
        *((name, np.bool_) for name in ("heading", "abstract", "preprint", "refers", "bare")),
    ]
)


class _Bits(dict[str, int]):
    """Gives each word one bit of 64, the same in every process."""

    def __missing__(self, word: str) -> int:
        bit = self[word] = 1 << (crc32(word.encode("utf-8", "replace")) & 63)
        return bit

    def of(self, words: Iterable[str]) -> int:
        return sum(set(map(self.__getitem__, words)))


class Screen:
    def __init__(self, papers: Iterable[tuple[Paper, Iterable[str]]]) -> None:
        """Takes each paper with the words of its title."""
        bits = _Bits().of
        self._sketches = np.fromiter(
            (
                (
                    bits(words),
                    bits(paper.byline.surnames),
                    bits(paper.byline.names.split()),
                    paper.year,
                    paper.place.volume,
                    paper.place.issue,
                    paper.place.pages.first,
                    paper.own_words == 0,
                    "abstract" in paper.data,
                    paper.stage == Stage.WORKING_PAPER,
                    bool(paper.notice or paper.part or paper.is_cochrane),
                    paper.is_bare,
                )
                for paper, words in papers
            ),
            _SKETCH,
        )

    def is_bare(self, papers: Integers) -> Flags:
        return np.asarray(self._sketches["bare"][papers])

    def everything(self, first: Integers, second: Integers) -> Flags:
        return np.ones(len(first), np.bool_)

    def same_team(self, first: Integers, second: Integers) -> Flags:
        team, shared = _people(self._sketches[first], self._sketches[second])
        return (team > 0) & (2 * shared >= team)

    def plausible_or_cited(self, first: Integers, second: Integers) -> Flags:
        """A search engine loses the spaces in a title, and then its words say nothing."""
        a, b = self._sketches[first], self._sketches[second]
        cited = (a["bare"] & (a["year"] == 0)) | (b["bare"] & (b["year"] == 0))
        return np.asarray(self.plausible(first, second) | cited)

    def plausible(self, first: Integers, second: Integers) -> Flags:
        """Whether each pair could be merged, put to review or shown as related."""
        a, b = self._sketches[first], self._sketches[second]

        def equal(field: str) -> Flags:
            return np.asarray((a[field] == b[field]) & (a[field] != 0))

        def unequal(field: str, by: int = 0) -> Flags:
            return np.asarray((abs(a[field] - b[field]) > by) & (a[field] != 0) & (b[field] != 0))

        def either(field: str) -> Flags:
            return np.asarray(a[field] | b[field])

        words, sizes = _count(a["title"] & b["title"]), (_count(a["title"]), _count(b["title"]))
        fewer, more = np.minimum(*sizes), np.maximum(*sizes)
        team, people = _people(a, b)
        same_team = (team > 0) & (2 * people >= team)
        same_page = equal("page") & ~unequal("volume") & (equal("volume") | equal("year"))
        same_issue = equal("volume") & equal("issue") & ~unequal("page")
        elsewhere = (unequal("volume") | unequal("issue") | unequal("year", by=1)) & ~equal("page") & ~same_issue

        nearly_all_words = (fewer > 0) & (5 * words >= 4 * fewer)
        nearly_all_words |= either("bare") & (words > 3) & (5 * words >= 3 * fewer)
        by_title = nearly_all_words & (~elsewhere | either("refers") | ((team == 0) & (2 * words >= more)))
        may_be_garbled = ~elsewhere & (either("bare") | either("preprint") | either("refers"))
        enough_words = np.where(may_be_garbled, np.where(equal("year"), 3, 2) * words >= fewer, 5 * words >= 3 * fewer)
        retitled = a["abstract"] & b["abstract"] & (~elsewhere | either("preprint"))
        retitled |= either("preprint") & (people > 2)
        by_team = same_team & (enough_words | same_page | same_issue | retitled)
        by_place = same_page & (2 * words >= fewer)
        return np.asarray((by_title | by_team | by_place) & ~(elsewhere & either("heading")))


def _count(bits: NDArray[np.uint64]) -> Integers:
    return np.bitwise_count(bits).astype(np.int64)


def _people(a: NDArray[np.void], b: NDArray[np.void]) -> tuple[Integers, Integers]:
    """About how many authors the smaller team has, and how many the two share."""
    team = np.minimum(_count(a["surnames"]), _count(b["surnames"]))
    return team, np.maximum(_count(a["surnames"] & b["names"]), _count(b["surnames"] & a["names"]))
