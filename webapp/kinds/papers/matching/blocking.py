"""Proposes the pairs worth comparing, without looking at all pairs.

Records that share a key form a block. All pairs of a small block are screened; in a large one, each record is paired
only with its neighbours in order of title and place.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from webapp.engine.types import Job, Progress
from webapp.kinds.papers.matching.abstracts import opening
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import author_names, read_name
from webapp.kinds.papers.matching.screening import Flags, Integers, Screen, Words, distinct
from webapp.kinds.papers.matching.text import STOP_WORDS, words

WHOLE_BLOCK = 200
"""The largest block in which every pair is screened."""
MOST_PARTNERS = 20
"""How many of the records after it in a block one record may be proposed with, the nearest first."""
NEIGHBOURS = 4
"""In a larger block, how many records on each side of it a record is paired with."""

_RARE_WORDS = 4
_TITLE_END = 24
_STEP = 500
_PAIRS_AT_ONCE = 20_000

_Test = Callable[[Screen, Integers, Integers], Flags]

_REPORT_EVERY = 200


class Cut(NamedTuple):
    """A block that was too large for all its pairs to be proposed."""

    size: int
    shared: str
    example: Paper


def sort_key(paper: Paper) -> tuple[object, ...]:
    """An order in which likely duplicates stand close together."""
    place = paper.place
    return paper.title, place.volume, place.issue, paper.year, paper.byline.surnames, place.pages.first


def _title_start(paper: Paper) -> Hashable:
    return paper.title[: 2 * _TITLE_END].replace(" ", "")[:_TITLE_END]


def _title_end(paper: Paper) -> Hashable:
    return paper.title[-2 * _TITLE_END :].replace(" ", "")[-_TITLE_END:]


def _page(paper: Paper) -> Hashable:
    volume, issue, pages, _ = paper.place
    if not (pages.first and (volume or paper.year)):
        return None
    if pages.is_telling:
        return volume, pages.first, paper.year
    return volume, pages.first, paper.year, issue


def _team(paper: Paper) -> Hashable:
    surnames = paper.byline.surnames
    if not surnames:
        return None
    return min(surnames), max(surnames), paper.year if len(surnames) == 1 else 0


def _author_in_issue(paper: Paper) -> Hashable:
    place, surnames = paper.place, paper.byline.surnames
    return (surnames[0], place.volume, place.issue) if place.volume and surnames else None


def _trial(paper: Paper) -> Hashable:
    """A registration's number, preferably that at ClinicalTrials.gov, which entries in other registers mostly cite."""
    numbers: list[str] = paper.data["registration_numbers"] if paper.registration else []
    return min(numbers, key=lambda number: (not number.startswith("NCT"), number), default="")


_KEYS: tuple[tuple[str, Callable[[Paper], Hashable], _Test], ...] = (
    ("the start of their title", _title_start, Screen.plausible_or_cited),
    ("the end of their title", _title_end, Screen.plausible_or_cited),
    ("a volume and a first page", _page, Screen.plausible),
    ("their authors", _team, Screen.plausible),
    ("a first author and an issue", _author_in_issue, Screen.plausible),
    ("the start of their abstract", lambda paper: opening(paper.data.get("abstract", "")), Screen.same_team),
    ("a PubMed ID", lambda paper: paper.pmid, Screen.everything),
    ("an arXiv or Cochrane number", lambda paper: paper.series_id, Screen.everything),
    ("a trial's number", lambda paper: paper.registration, Screen.everything),
    ("a trial's number", _trial, Screen.everything),
)


class Blocker:
    """Finds the candidate pairs among papers that are in the order of `sort_key`."""

    def __init__(self, papers: Sequence[Paper], progress: Progress) -> None:
        self.cuts: list[Cut] = []
        self._papers, self._progress = papers, progress
        progress("Finding candidates", 0, 0)
        self._titles = Words.of((f"{paper.title} {paper.other_title}" for paper in papers), STOP_WORDS)
        self._screen = Screen(papers, self._titles)

    def pairs(self) -> Integers:
        """Each proposed pair once, as the lower index times the number of papers plus the higher, in order."""
        found = [self._block(*self._word_pairs(), "rare words in their titles", Screen.plausible)]
        for keys, (shared, _, test) in zip(self._keys(), _KEYS, strict=True):
            owners = np.flatnonzero(keys)
            found.append(self._block(keys[owners], owners, shared, test))
        return distinct(np.concatenate(found))

    def _keys(self) -> Integers:
        """A row of hashes for each sort of key, in which 0 is none."""
        keys = np.empty((len(_KEYS), len(self._papers)), np.int64)
        # A few papers at a time stay in the processor's cache.
        for start in range(0, len(self._papers), _STEP):
            self._progress("Finding candidates", 0, 0)
            some = self._papers[start : start + _STEP]
            keys[:, start : start + _STEP] = [[hash(key or 0) for key in map(key_of, some)] for _, key_of, _ in _KEYS]
        return keys

    def _word_pairs(self) -> tuple[Integers, Integers]:
        """A key for every two of a title's rarest words, and the paper that has it.

        A word that no other title has, such as a typo, is left out, since it would match nothing.
        """
        texts, words, spellings = self._titles
        frequency = np.bincount(words, minlength=len(spellings))
        alphabetical = np.array(sorted(range(len(spellings)), key=spellings.__getitem__), np.int64)
        rank = np.argsort(alphabetical[np.argsort(frequency[alphabetical], kind="stable")])
        # Sorting one number that holds both gives each title's words together, the rarest first.
        size = len(rank) + 1
        is_shared = frequency[words] > 1
        owners, ranks = np.divmod(np.sort((texts * np.int64(size) + rank[words])[is_shared]), size)
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        lengths = np.diff(firsts, append=len(owners))
        # Debris in a bare record's title may take the place of one of its rarest words.
        lengths = np.minimum(lengths, _RARE_WORDS + self._screen.is_bare(owners[firsts]))
        keys, having = [], []
        for first, second in combinations(range(_RARE_WORDS + 1), 2):
            starts = firsts[lengths > second]
            keys.append(ranks[starts + first] * size + ranks[starts + second])
            having.append(owners[starts])
        return np.concatenate(keys), np.concatenate(having)

    def _block(self, keys: Integers, owners: Integers, shared: str, test: _Test) -> Integers:
        """The pairs that share a key and pass the test. `owners` has the paper of each key."""
        keys, owners = _shared_in_order(keys, owners)
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        sizes = np.diff(starts, append=len(keys))
        block_of = np.repeat(np.arange(len(starts)), sizes)
        is_cut = sizes > WHOLE_BLOCK
        # An entry's reach is how many of the entries after it it is paired with.
        reach = (starts + sizes)[block_of] - np.arange(len(keys)) - 1
        reach = np.where(is_cut[block_of], np.minimum(reach, NEIGHBOURS), reach)
        partners = np.zeros(len(keys), np.int8)

        # Each round pairs every entry that is still active with the one at the next distance.
        found = [np.empty(0, np.int64)]
        active, distance = np.flatnonzero(reach), 1
        while len(active):
            for start in range(0, len(active), _PAIRS_AT_ONCE):
                self._progress("Finding candidates", 0, 0)
                some = active[start : start + _PAIRS_AT_ONCE]
                passed = some[test(self._screen, owners[some], owners[some + distance])]
                partners[passed] += 1
                found.append(owners[passed] * len(self._papers) + owners[passed + distance])
            distance += 1
            active = active[reach[active] >= distance]
            has_enough = partners[active] >= MOST_PARTNERS
            is_cut[block_of[active[has_enough]]] = True
            active = active[~has_enough]

        for owner, size in sorted(zip(owners[starts[is_cut]].tolist(), sizes[is_cut].tolist(), strict=True)):
            self.cuts.append(Cut(size, shared, self._papers[owner]))
        return distinct(np.concatenate(found))


def _shared_in_order(keys: Integers, owners: Integers) -> tuple[Integers, Integers]:
    """The keys that several papers have, with their owners, sorted so that each block stands together."""
    order = np.lexsort((owners, keys))
    keys = keys[order]
    follows = keys[1:] == keys[:-1]
    is_shared = (np.r_[False, follows] | np.r_[follows, False])[: len(keys)]
    return keys[is_shared], owners[order[is_shared]]


def wide_pairs(papers: Sequence[Paper], job: Job) -> Iterator[tuple[int, int]]:
    """Yield the pairs that `--ask wide` adds, each once and with the lower index first.

    They share a surname, or their titles have a Jaccard index above two fifths.
    """
    titles = [frozenset(words(paper.data.get("title", ""))) for paper in papers]
    frequency = Counter(word for title in titles for word in title)
    by_surname: dict[str, list[int]] = defaultdict(list)
    by_word: dict[str, list[int]] = defaultdict(list)
    for j, (paper, title) in enumerate(zip(papers, titles, strict=True)):
        if j % _REPORT_EVERY == 0:
            job.progress("Finding pairs to ask about", j, len(papers))
        partners: set[int] = set()
        for surname in {read_name(name)[0] for name in author_names(paper.data)} - {""}:
            partners.update(by_surname[surname])
            by_surname[surname].append(j)
        # Such titles share over two fifths of the words of each, so they meet among the rarest three fifths.
        candidates: set[int] = set()
        for word in sorted(title, key=lambda word: (frequency[word], word))[: len(title) - 2 * len(title) // 5]:
            candidates.update(by_word[word])
            by_word[word].append(j)
        for i in candidates - partners:
            shared = len(title & titles[i])
            in_either = len(title) + len(titles[i]) - shared
            if 5 * shared > 2 * in_either:
                partners.add(i)
        for i in sorted(partners):
            yield i, j
