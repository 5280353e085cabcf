"""A rough test of candidate pairs, on bit sets and numbers, that drops most of them at array speed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webapp.common.parts import in_parts
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.stages import Stage

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint64]

_STEP = 2000
_FACTS = np.dtype(
    [
        *((name, np.int64) for name in ("year", "volume", "issue", "page")),
        *((name, np.bool_) for name in ("heading", "abstract", "preprint", "refers", "bare")),
    ]
)


class Words(NamedTuple):
    """Which texts have which words, each such pair once."""

    owners: NDArray[np.int32]
    ids: NDArray[np.int32]
    spellings: list[str]
    """Each word, by its id."""

    @classmethod
    def of(cls, texts: Iterable[str], ignored: Iterable[str] = ()) -> "Words":
        """Index the words of texts that are folded."""
        # No folded text has a full stop, so that word, with the id 0, can stand between them.
        numbers: dict[str, int] = defaultdict(count().__next__)
        skipped = max(numbers[word] for word in (".", *ignored))
        found = [np.empty(0, np.int64)]
        for at, part in enumerate(in_parts(texts, _STEP)):
            ids = np.fromiter(map(numbers.__getitem__, (" . ".join(part)).split()), np.int64)
            owners = at * _STEP + np.cumsum(ids == 0)
            found.append(distinct((owners << 32 | ids)[ids > skipped]))
        pairs = np.concatenate(found)
        return cls((pairs >> 32).astype(np.int32), pairs.astype(np.int32), list(numbers))

    def bits(self, texts: int) -> Bits:
        """For each text, one bit of 64 for each of its words, the same in every process."""
        places = np.array([crc32(word.encode("utf-8", "replace")) & 63 for word in self.spellings], np.uint64)
        found = np.zeros(texts, np.uint64)
        np.bitwise_or.at(found, self.owners, np.uint64(1) << places[self.ids])
        return found


def distinct(numbers: Integers) -> Integers:
    """The distinct numbers, in order. `np.unique` hashes, which takes several times as long."""
    numbers = np.sort(numbers)
    return np.asarray(numbers[np.diff(numbers, prepend=-1) != 0])


class Screen:
    """Each test takes two arrays of papers' positions, and says for each pair whether it is worth comparing."""

    def __init__(self, papers: Sequence[Paper], titles: Words) -> None:
        self._titles = titles.bits(len(papers))
        self._surnames = Words.of(" ".join(paper.byline.surnames) for paper in papers).bits(len(papers))
        self._names = Words.of(paper.byline.names for paper in papers).bits(len(papers))
        self._facts = np.fromiter(
            (
                (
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
                for paper in papers
            ),
            _FACTS,
        )
        self._cited = self._facts["bare"] & (self._facts["year"] == 0)

    def is_bare(self, papers: Integers) -> Flags:
        return np.asarray(self._facts["bare"][papers])

    def everything(self, first: Integers, second: Integers) -> Flags:
        return np.ones(len(first), np.bool_)

    def same_team(self, first: Integers, second: Integers) -> Flags:
        team, shared = self._people(first, second)
        return (team > 0) & (2 * shared >= team)

    def plausible_or_cited(self, first: Integers, second: Integers) -> Flags:
        """Also pass any pair with a citation, whose title may have lost its spaces, and so its words."""
        return np.asarray(self.plausible(first, second) | self._cited[first] | self._cited[second])

    def plausible(self, first: Integers, second: Integers) -> Flags:
        """Whether each pair could be merged, put to review or shown as related."""
        a, b = self._facts.take(first), self._facts.take(second)

        def equal(field: str) -> Flags:
            return np.asarray((a[field] == b[field]) & (a[field] != 0))

        def unequal(field: str, by: int = 0) -> Flags:
            return np.asarray((abs(a[field] - b[field]) > by) & (a[field] != 0) & (b[field] != 0))

        def either(field: str) -> Flags:
            return np.asarray(a[field] | b[field])

        titles = self._titles[first], self._titles[second]
        words, sizes = _count(titles[0] & titles[1]), list(map(_count, titles))
        fewer, more = np.minimum(*sizes), np.maximum(*sizes)
        team, people = self._people(first, second)
        same_team = (team > 0) & (2 * people >= team)
        same_page = equal("page") & ~unequal("volume") & (equal("volume") | equal("year"))
        same_issue = equal("volume") & equal("issue") & ~unequal("page")
        elsewhere = (unequal("volume") | unequal("issue") | unequal("year", by=1)) & ~equal("page") & ~same_issue

        three_fifths = 5 * words >= 3 * fewer
        nearly_all_words = (fewer > 0) & (5 * words >= 4 * fewer)
        nearly_all_words |= either("bare") & (words > 3) & three_fifths
        by_title = nearly_all_words & (~elsewhere | either("refers") | ((team == 0) & (2 * words >= more)))
        may_be_garbled = ~elsewhere & (either("bare") | either("preprint") | either("refers"))
        some_words = np.where(equal("year"), 3 * words >= fewer, 2 * words >= fewer)
        enough_words = np.where(may_be_garbled, some_words, three_fifths)
        retitled = a["abstract"] & b["abstract"] & (~elsewhere | either("preprint"))
        retitled |= either("preprint") & (people > 2)
        by_team = same_team & (enough_words | same_page | same_issue | retitled)
        by_place = same_page & (2 * words >= fewer)
        return np.asarray((by_title | by_team | by_place) & ~(elsewhere & either("heading")))

    def _people(self, first: Integers, second: Integers) -> tuple[Integers, Integers]:
        """About how many authors the smaller team has, and how many the two share."""
        a, b = self._surnames[first], self._surnames[second]
        shared = _count(a & self._names[second]), _count(b & self._names[first])
        return np.minimum(_count(a), _count(b)), np.maximum(*shared)


def _count(bits: Bits) -> Integers:
    return np.bitwise_count(bits).astype(np.int64)
