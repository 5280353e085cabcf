"""The chance that two records are one publication. It is the sum of the log-odds of their evidence.

Each scale adds what `score.tsv` gives its level, which is fitted to labelled sets. Each sign adds a weight that is set.
"""

import csv
from bisect import bisect_right
from collections.abc import Callable, Container, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import NamedTuple

from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.doubts import identifier_is_contradicted
from webapp.kinds.papers.matching.people import Overlap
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
    return Scale(field, "agreement", levels, positions["missing"], lambda pair: positions[getattr(pair, field)])


_WORDING = (Similarity.DIFFERENT, Similarity.LOOSE, Similarity.MISSING, *list(Similarity)[3:])
_AUTHORS = (Overlap.NONE, Overlap.SOME, Overlap.MISSING, Overlap.MOST, Overlap.SUBSET, Overlap.ALL)
_VENUES = (VenueMatch.DISTINCT, VenueMatch.UNLIKE, VenueMatch.MISSING, VenueMatch.SIMILAR, VenueMatch.SAME)
_NO_YES = ("no", "yes")

_FIELD_SCALES = (
    # Its weights also hold the odds of a pair before any evidence.
    Scale(
        "title",
        "wording",
        [one.name.lower() for one in _WORDING],
        2,
        lambda pair: _WORDING.index(pair.title.similarity),
    ),
    Scale(
        "title",
        "share of words in both",
        ("below 0.4", "0.4", "0.6", "0.7", "0.8", "0.9"),
        0,
        lambda pair: bisect_right((0.4, 0.6, 0.7, 0.8, 0.9), pair.title.score),
    ),
    Scale(
        "title",
        "telling words of the shorter",
        ("0", "1", "2", "3", "4 or 5", "6 or more"),
        0,
        lambda pair: bisect_right((1, 2, 3, 4, 6), pair.own_words),
    ),
    Scale(
        "title",
        "unexplained words in each, by rarity",
        ("3 or more", "2", "1", "below 1"),
        3,
        lambda pair: 3 - min(int(pair.unexplained[0]), 3),
    ),
    Scale(
        "title",
        "unexplained words in either, by rarity",
        ("6 or more", "3 to 5", "1 or 2", "below 1"),
        3,
        lambda pair: 3 - bisect_right((1, 3, 6), pair.unexplained[1]),
    ),
    Scale(
        "title", "one is cut off or lacks a subtitle", _NO_YES, 0, lambda pair: pair.lost_subtitle or pair.is_cut_off
    ),
    Scale(
        "title",
        "they differ, in a bare citation",
        _NO_YES,
        0,
        lambda pair: pair.has_citation and pair.title.similarity < Similarity.RESPELLED,
    ),
    Scale(
        "title",
        "they differ, between versions",
        _NO_YES,
        0,
        lambda pair: bool(pair.version) and pair.title.similarity < Similarity.RESPELLED,
    ),
    Scale("authors", "overlap", [one.name.lower() for one in _AUTHORS], 2, lambda pair: _AUTHORS.index(pair.authors)),
    Scale(
        "authors",
        "number shared",
        ("0 or 1", "2", "3 or 4", "5 or more"),
        0,
        lambda pair: bisect_right((2, 3, 5), pair.shared_authors),
    ),
    _named("year", "conflict", "close", "missing", "equal"),
    Scale(
        "journal",
        "agreement",
        [one.name.lower() for one in _VENUES],
        2,
        lambda pair: _VENUES.index(pair.venue),
    ),
    _named("volume", "conflict", "missing", "equal"),
    _named("issue", "conflict", "missing", "equal"),
    _named("pages", "conflict", "missing", "close", "equal"),
    Scale("pages", "a page of its own in one volume", _NO_YES, 0, lambda pair: pair.on_own_page),
    _named("abstract", "conflict", "missing", "close", "equal"),
)
DOUBT = Scale("doubt", "a rule doubts the pair", _NO_YES[::-1], 1, lambda pair: 1)
"""Its level is not read off the comparison, since the doubts in force depend on the settings."""
SCALES = (*_FIELD_SCALES, DOUBT)
_OF_ONE_VERSION = frozenset(("year", "journal", "volume", "issue", "pages"))
"""Versions of a work have years, venues and places of their own."""
_OF_ONE_REVISION = _OF_ONE_VERSION | {"authors", "abstract"}
"""An entry at arXiv, at Cochrane or in a trial register keeps its number while all these change."""


class ScoreSign(NamedTuple):
    """Evidence that labels cannot weigh, because the labels were made from it or hold too little of it."""

    field: str
    weight: float
    holds: Callable[[Comparison], bool]


_IDENTIFIER = 10.0
"""Enough to merge a bare identifier with its paper, or a title with its translation, when nothing speaks against it."""
_CONTRADICTED_IDENTIFIER = 3.0
"""Against other details, an identifier is more often a supplement's, a book's or a slip. It cannot outweigh a title."""
_ENTRY_NUMBER = 12.0
"""A register gives a number to one work only, so it outweighs even a title that has nothing in common."""
_OTHER_IDENTIFIER = -5.0
"""A paper seldom has two, so they about cancel an equal title and equal authors."""
_TRANSLATION = 4.0
"""It takes back most of what unlike titles cost, and leaves the verdict to the authors and the place."""
_ONE_TEXT = 2.5
"""The same for two renderings of a title in one language, which only the abstract and the page can show."""
_COMPANION = -2.0
"""The labelled sets have hardly any companions, so the fit takes their words for a subtitle."""


def _is_rendered_twice(pair: Comparison) -> bool:
    return pair.title.is_unlike and pair.is_one_text_on_one_page and not pair.is_translation


def _pmid_counts(pair: Comparison) -> bool:
    """Whether an equal PubMed ID adds anything. It is copied with the DOI, so the two say no more than one."""
    return pair.pmid == "equal" and pair.doi != "equal"


SIGNS = (
    ScoreSign("doi", _IDENTIFIER, lambda pair: pair.doi == "equal" and not identifier_is_contradicted(pair)),
    ScoreSign("doi", _CONTRADICTED_IDENTIFIER, lambda pair: pair.doi == "equal" and identifier_is_contradicted(pair)),
    ScoreSign("doi", _OTHER_IDENTIFIER, lambda pair: pair.doi == "conflict" and not pair.version),
    ScoreSign("pmid", _IDENTIFIER, lambda pair: _pmid_counts(pair) and not identifier_is_contradicted(pair)),
    ScoreSign("pmid", _CONTRADICTED_IDENTIFIER, lambda pair: _pmid_counts(pair) and identifier_is_contradicted(pair)),
    ScoreSign(
        "pmid", _OTHER_IDENTIFIER, lambda pair: pair.pmid == "conflict" and pair.doi != "conflict" and not pair.version
    ),
    ScoreSign("isbn", _OTHER_IDENTIFIER, lambda pair: pair.isbn == "conflict" and pair.doi == "missing"),
    ScoreSign("registration_numbers", _ENTRY_NUMBER, lambda pair: pair.registration == "equal"),
    ScoreSign("work_number", _ENTRY_NUMBER, lambda pair: pair.in_series and pair.doi != "equal"),
    ScoreSign("translation", _TRANSLATION, lambda pair: pair.is_translation),
    ScoreSign("abstract", _ONE_TEXT, _is_rendered_twice),
    ScoreSign("title", _COMPANION, lambda pair: pair.names_companion),
)


class Levels(NamedTuple):
    """All that the score sees of a pair."""

    scales: tuple[int, ...]
    signs: tuple[bool, ...]

    def set_weights(self) -> list[tuple[str, float]]:
        return [(sign.field, sign.weight) for sign, holds in zip(SIGNS, self.signs, strict=True) if holds]


def levels(pair: Comparison, is_doubted: bool) -> Levels:
    changeable: Container[str] = ()
    if pair.same_entry:
        changeable = _OF_ONE_REVISION
    elif pair.version:
        changeable = _OF_ONE_VERSION
    found = [scale.neutral if scale.field in changeable else scale.level_of(pair) for scale in _FIELD_SCALES]
    return Levels((*found, not is_doubted), tuple([sign.holds(pair) for sign in SIGNS]))


class Weighing(NamedTuple):
    chance: float
    by_field: dict[str, float]
    """The log-odds that each field added or took away."""


class Score:
    def __init__(self, weights: Sequence[Sequence[float]]) -> None:
        """`weights` has, for each scale, the weight of each level."""
        self.weights = weights
        self._weighings: dict[Levels, Weighing] = {}

    def weigh(self, pair: Comparison, is_doubted: bool = False) -> Weighing:
        found = levels(pair, is_doubted)
        if found not in self._weighings:
            fitted = zip(SCALES, self.weights, found.scales, strict=True)
            lines = [(scale.field, weights[level]) for scale, weights, level in fitted] + found.set_weights()
            by_field: dict[str, float] = {}
            for field, weight in lines:
                by_field[field] = round(by_field.get(field, 0) + weight, 2)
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
