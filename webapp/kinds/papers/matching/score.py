"""The chance that two records are one publication. Each scale adds the log-odds that `score.tsv` gives its level."""

import csv
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import NamedTuple

from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.rules import title_in_doubt
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.wording import Similarity

TABLE = Path(__file__).with_name("score.tsv")


class Scale(NamedTuple):
    field: str
    name: str
    levels: Sequence[str]
    """From the most against a merge to the most for it. Fitting keeps the weights in this order."""
    neutral: int
    """The level that weighs nothing."""
    level_of: Callable[[Comparison], int]


def _named(field: str, *levels: str) -> Scale:
    positions = {level: at for at, level in enumerate(levels)}
    return Scale(field, "agreement", levels, positions["missing"], lambda c: positions[getattr(c, field)])


_WORDING = (Similarity.DIFFERENT, Similarity.LOOSE, Similarity.MISSING, *list(Similarity)[3:])
_AUTHORS = (Overlap.NONE, Overlap.SOME, Overlap.MISSING, Overlap.MOST, Overlap.SUBSET, Overlap.ALL)
_VENUES = (VenueMatch.DISTINCT, VenueMatch.UNLIKE, VenueMatch.MISSING, VenueMatch.SIMILAR, VenueMatch.SAME)
_NO_YES = ("no", "yes")

SCALES = (
    # Its weights also hold the odds of a pair before any evidence.
    Scale("title", "wording", [one.name.lower() for one in _WORDING], 2, lambda c: _WORDING.index(c.title.similarity)),
    Scale(
        "title",
        "share of words in both",
        ("below 0.4", "0.4", "0.6", "0.7", "0.8", "0.9"),
        0,
        lambda c: bisect_right((0.4, 0.6, 0.7, 0.8, 0.9), c.title.score),
    ),
    Scale(
        "title",
        "telling words of the shorter",
        ("0", "1", "2", "3", "4 or 5", "6 or more"),
        0,
        lambda c: bisect_right((1, 2, 3, 4, 6), c.own_words),
    ),
    Scale(
        "title",
        "unexplained words in each, by rarity",
        ("3 or more", "2", "1", "below 1"),
        3,
        lambda c: 3 - min(int(c.unexplained[0]), 3),
    ),
    Scale(
        "title",
        "unexplained words in either, by rarity",
        ("6 or more", "3 to 5", "1 or 2", "below 1"),
        3,
        lambda c: 3 - bisect_right((1, 3, 6), c.unexplained[1]),
    ),
    Scale("title", "they differ in words that may matter", _NO_YES[::-1], 1, lambda c: not title_in_doubt(c)),
    Scale("title", "one is cut off or lacks a subtitle", _NO_YES, 0, lambda c: c.lost_subtitle or c.is_cut_off),
    Scale(
        "title",
        "they differ, in a bare citation",
        _NO_YES,
        0,
        lambda c: c.has_citation and c.title.similarity < Similarity.RESPELLED,
    ),
    Scale(
        "title",
        "they differ, between versions",
        _NO_YES,
        0,
        lambda c: bool(c.version) and c.title.similarity < Similarity.RESPELLED,
    ),
    Scale("authors", "overlap", [one.name.lower() for one in _AUTHORS], 2, lambda c: _AUTHORS.index(c.authors)),
    Scale(
        "authors",
        "number shared",
        ("0 or 1", "2", "3 or 4", "5 or more"),
        0,
        lambda c: bisect_right((2, 3, 5), c.shared_authors),
    ),
    _named("year", "conflict", "close", "missing", "equal"),
    Scale(
        "journal",
        "agreement",
        [one.name.lower() for one in _VENUES],
        2,
        lambda c: _VENUES.index(c.venue),
    ),
    _named("volume", "conflict", "missing", "equal"),
    _named("issue", "conflict", "missing", "equal"),
    _named("pages", "conflict", "missing", "close", "equal"),
    Scale("pages", "a page of its own in one volume", _NO_YES, 0, lambda c: c.on_own_page),
    _named("doi", "conflict", "missing", "equal"),
    _named("abstract", "conflict", "missing", "close", "equal"),
)
_LEVELS_OF = [scale.level_of for scale in SCALES]
_OF_ONE_VERSION = ("year", "journal", "volume", "issue", "pages", "doi")

Levels = tuple[int, ...]


def levels(c: Comparison) -> Levels:
    if not c.version:
        return tuple([level_of(c) for level_of in _LEVELS_OF])
    # Versions of a work have years, venues and places of their own.
    return tuple([scale.neutral if scale.field in _OF_ONE_VERSION else scale.level_of(c) for scale in SCALES])


class Weighing(NamedTuple):
    chance: float
    by_field: dict[str, float]
    """The log-odds that each field added or took away."""


class Score:
    def __init__(self, weights: Sequence[Sequence[float]]) -> None:
        """For each scale, the weight of each level."""
        self.weights = weights
        self._weighings: dict[Levels, Weighing] = {}

    def weigh(self, c: Comparison) -> Weighing:
        found = levels(c)
        if found not in self._weighings:
            by_field: dict[str, float] = {}
            for scale, weights, level in zip(SCALES, self.weights, found, strict=True):
                by_field[scale.field] = round(by_field.get(scale.field, 0) + weights[level], 2)
            self._weighings[found] = Weighing(1 / (1 + exp(-sum(by_field.values()))), by_field)
        return self._weighings[found]

    def table(self) -> str:
        rows = [
            f"{scale.field}\t{scale.name}\t{level}\t{weight + 0:.2f}\n"
            for scale, weights in zip(SCALES, self.weights, strict=True)
            for level, weight in zip(scale.levels, weights, strict=True)
        ]
        return "field\tscale\tlevel\tlog-odds\n" + "".join(rows)


@cache
def shipped() -> Score:
    _, *rows = csv.reader(TABLE.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    weights = {(field, name, level): float(weight) for field, name, level, weight in rows}
    return Score([[weights[scale.field, scale.name, level] for level in scale.levels] for scale in SCALES])
