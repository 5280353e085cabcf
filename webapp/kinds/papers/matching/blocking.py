"""Proposes the pairs worth comparing, without looking at all pairs.

Records that share a key form a block. All pairs of a small block are proposed; in a large one, each record is paired
only with its neighbours in order of title and place. A rough test on bit sets then drops most pairs at array speed.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webapp.engine.types import Job
from webapp.kinds.papers.matching.abstracts import SHORTEST, gist
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.titles import content_words

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

WHOLE_BLOCK = 40
"""The largest block in which every pair is proposed."""
NEIGHBOURS = 4
_RARE_WORDS = 4
_TITLE_END = 24
_STEP = 20_000
_STAGE = "Finding candidates"


def _title_start(paper: Paper) -> Hashable:
    return paper.title[: 2 * _TITLE_END].replace(" ", "")[:_TITLE_END]


def _title_end(paper: Paper) -> Hashable:
    return paper.title[-2 * _TITLE_END :].replace(" ", "")[-_TITLE_END:]


def _page(paper: Paper) -> Hashable:
    return (
        paper.place.pages.first
        and (paper.place.volume or paper.year)
        and (paper.place.volume, paper.place.pages.first, paper.year)
    )


def _team(paper: Paper) -> Hashable:
    surnames = paper.byline.surnames
    return surnames and (min(surnames), max(surnames), paper.year if len(surnames) == 1 else 0)


def _author_in_issue(paper: Paper) -> Hashable:
    return (
        paper.place.volume
        and paper.byline.surnames
        and (paper.byline.surnames[0], paper.place.volume, paper.place.issue)
    )


def _abstract_start(paper: Paper) -> Hashable:
    abstract = paper.data.get("abstract", "")
    return len(abstract) >= SHORTEST and gist.__wrapped__(abstract, 140)[:50]


_KEYS: dict[str, Callable[[Paper], Hashable]] = {
    "the start of their title": _title_start,
    "the end of their title": _title_end,
    "a volume and a first page": _page,
    "their authors": _team,
    "a first author and an issue": _author_in_issue,
    "the start of their abstract": _abstract_start,
}
_IDENTIFIERS: dict[str, Callable[[Paper], Hashable]] = {
    "a PubMed ID": lambda paper: paper.pmid,
    "an arXiv or Cochrane number": lambda paper: paper.series_id,
}


class _Bits(dict[str, int]):
    """Gives each word one bit of 64, the same in every process."""

    def __missing__(self, word: str) -> int:
        bit = self[word] = 1 << (crc32(word.encode("utf-8", "replace")) & 63)
        return bit

    def of(self, words: Iterable[str]) -> int:
        return sum(set(map(self.__getitem__, words)))


class Blocker:
    """`papers` must be in the order of `neighbourly`."""

    def __init__(self, papers: Sequence[Paper], job: Job) -> None:
        self.papers, self.job = papers, job
        bits = _Bits()
        self.frequency: Counter[str] = Counter()
        titles = []
        for paper in self._each():
            found = _words(paper)
            self.frequency.update(found)
            titles.append(bits.of(found))
        self.title = np.array(titles, np.uint64)
        self.surnames = np.fromiter((bits.of(paper.byline.surnames) for paper in papers), np.uint64)
        self.names = np.fromiter((bits.of(paper.byline.names.split()) for paper in self._each()), np.uint64)
        self.year = np.fromiter((paper.year for paper in papers), np.int64)
        self.volume = np.fromiter((paper.place.volume for paper in papers), np.int64)
        self.issue = np.fromiter((paper.place.issue for paper in papers), np.int64)
        self.page = np.fromiter((paper.place.pages.first for paper in papers), np.int64)
        self.heading = np.fromiter((paper.own_words == 0 for paper in papers), np.bool_)
        self.abstract = np.fromiter(("abstract" in paper.data for paper in papers), np.bool_)

    def pairs(self) -> Integers:
        """Each proposed pair once, as the lower index times the number of papers plus the higher, in order."""
        found = [self._block(*self._word_pairs(), "rare words in their titles", screen=True)]
        for shared, key_of in (_KEYS | _IDENTIFIERS).items():
            keys = np.fromiter((hash(key_of(paper) or 0) for paper in self._each()), np.int64)
            owners = np.flatnonzero(keys)
            found.append(self._block(keys[owners], owners, shared, screen=shared in _KEYS))
        return np.unique(np.concatenate(found))

    def _each(self) -> Iterator[Paper]:
        for start in range(0, len(self.papers), _STEP):
            self.job.progress(_STAGE, 0, 0)
            yield from self.papers[start : start + _STEP]

    def _word_pairs(self) -> tuple[Integers, Integers]:
        """Every two of a title's rarest words. A word that no other title has, such as a typo, would match nothing."""
        shared = sorted((count, word) for word, count in self.frequency.items() if count > 1)
        rank = {word: number for number, (_, word) in enumerate(shared, 1)}
        absent = len(rank) + 1
        padding = [absent] * _RARE_WORDS
        rarest = np.fromiter(
            ((sorted(filter(None, map(rank.get, _words(paper)))) + padding)[:_RARE_WORDS] for paper in self._each()),
            np.dtype((np.int64, _RARE_WORDS)),
        )
        keys, owners = [], []
        for first, second in combinations(range(_RARE_WORDS), 2):
            having = np.flatnonzero(rarest[:, second] != absent)
            keys.append(rarest[having, first] * absent + rarest[having, second])
            owners.append(having)
        return np.concatenate(keys), np.concatenate(owners)

    def _block(self, keys: Integers, owners: Integers, shared: str, screen: bool) -> Integers:
        order = np.lexsort((owners, keys))
        keys, owners = keys[order], owners[order]
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        sizes = np.diff(np.r_[starts, len(keys)])
        if (large := sizes > WHOLE_BLOCK).any():
            example = self.papers[owners[starts[sizes == sizes.max()]].min()]
            self.job.notes.append(cut_short(int(large.sum()), int(sizes.max()), shared, example))
        reach = np.repeat(starts + sizes, sizes) - np.arange(len(keys)) - 1
        reach = np.where(np.repeat(large, sizes), np.minimum(reach, NEIGHBOURS), reach)
        found = [np.empty(0, np.int64)]
        active, distance = np.flatnonzero(reach), 1
        while len(active):
            self.job.progress(_STAGE, 0, 0)
            a, b = owners[active], owners[active + distance]
            codes = a * len(self.papers) + b
            found.append(codes[self._plausible(a, b)] if screen else codes)
            distance += 1
            active = active[reach[active] >= distance]
        return np.unique(np.concatenate(found))

    def _plausible(self, a: Integers, b: Integers) -> Flags:
        def count(bits: NDArray[np.uint64]) -> Integers:
            return np.bitwise_count(bits).astype(np.int64)

        def equal(values: Integers) -> Flags:
            return np.asarray((values[a] == values[b]) & (values[a] != 0))

        def unequal(values: Integers) -> Flags:
            return np.asarray((values[a] != values[b]) & (values[a] != 0) & (values[b] != 0))

        size_a, size_b = count(self.title[a]), count(self.title[b])
        words, fewer, more = (
            count(self.title[a] & self.title[b]),
            np.minimum(size_a, size_b),
            np.maximum(size_a, size_b),
        )
        team = np.minimum(count(self.surnames[a]), count(self.surnames[b]))
        people = np.maximum(count(self.surnames[a] & self.names[b]), count(self.surnames[b] & self.names[a]))
        same_team = (team > 0) & (2 * people >= team)
        elsewhere = (unequal(self.volume) | unequal(self.issue)) & ~equal(self.page)
        same_place = equal(self.volume) & (equal(self.page) | (equal(self.issue) & ~unequal(self.page)))
        same_page = equal(self.page) & ~unequal(self.volume)

        nearly_all = (fewer > 0) & (5 * words >= 4 * fewer) & ((team == 0) | (2 * words >= more) | ~elsewhere)
        by_team = same_team & np.where(
            elsewhere,
            (fewer > 0) & (10 * words >= 6 * fewer),
            (np.where(equal(self.year), 3, 2) * words >= fewer) | same_place | (self.abstract[a] & self.abstract[b]),
        )
        by_place = same_page & ((2 * words >= fewer) | same_team)
        other_column = elsewhere & (self.heading[a] | self.heading[b])
        return np.asarray((nearly_all | by_team | by_place) & ~other_column)


def _words(paper: Paper) -> set[str]:
    return content_words(f"{paper.title} {paper.other_title}" if paper.other_title else paper.title)


def neighbourly(paper: Paper) -> tuple[object, ...]:
    """An order in which likely duplicates stand close together."""
    return (
        paper.title,
        paper.place.volume,
        paper.place.issue,
        paper.year,
        paper.byline.surnames,
        paper.place.pages.first,
    )


def cut_short(blocks: int, largest: int, shared: str, example: Paper) -> str:
    title = example.data.get("title", "")[:80]
    groups = (
        f"A group of {largest:,} records shares"
        if blocks == 1
        else f"{blocks:,} groups of up to {largest:,} records share"
    )
    return (
        f"{groups} {shared}, such as “{title}”. The search was cut short there: each record was compared with "
        f"its {2 * NEIGHBOURS} nearest neighbours, and with any record that it resembles in another way."
    )
