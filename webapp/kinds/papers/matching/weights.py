"""Adds up the evidence that two records are one publication. The unit is about one step of natural log-odds."""

from math import exp
from typing import NamedTuple

from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.wording import Similarity


class Thresholds(NamedTuple):
    merge: float
    review: float


THRESHOLDS = {"cautious": Thresholds(11.5, 5.0), "balanced": Thresholds(9.0, 6.0), "eager": Thresholds(8.0, 7.0)}
EVEN = 7.5
"""The weight at which a pair is as likely to be one publication as two."""

_TITLES = {
    Similarity.MISSING: 0.0,
    Similarity.DIFFERENT: -3.0,
    Similarity.LOOSE: 0.0,
    Similarity.REWORDED: 2.5,
    Similarity.EXTENDED: 4.5,
    Similarity.CONTAINED: 6.0,
    Similarity.RESPELLED: 7.5,
    Similarity.EQUAL: 8.0,
}
_MOST_FOR_TITLE = (2.0, 4.5, 5.5, 6.5)
"""By the number of its own words: unrelated papers often share a short title."""
_AUTHORS = {
    Overlap.MISSING: 0.0,
    Overlap.NONE: -4.0,
    Overlap.SOME: -0.5,
    Overlap.MOST: 1.5,
    Overlap.SUBSET: 2.5,
    Overlap.ALL: 3.0,
}
_VENUES = {
    VenueMatch.MISSING: 0.0,
    VenueMatch.DISTINCT: -3.0,
    VenueMatch.UNLIKE: -1.5,
    VenueMatch.SIMILAR: 1.0,
    VenueMatch.SAME: 1.5,
}
_YEARS = {"equal": 1.0, "close": -1.0, "missing": 0.0, "conflict": -4.0}
_VOLUMES = {"equal": 1.0, "missing": 0.0, "conflict": -4.0}
_ISSUES = {"equal": 1.5, "missing": 0.0, "conflict": -2.0}
_PAGES = {"equal": 3.5, "close": 1.5, "missing": 0.0, "conflict": -4.0}
_DOIS = {"equal": 6.0, "missing": 0.0, "conflict": -3.0}
_ABSTRACTS = {"equal": 3.0, "close": 2.0, "missing": 0.0, "conflict": -1.0}


def weigh(c: Comparison) -> float:
    title = _TITLES[c.title.similarity]
    if c.title.similarity == Similarity.REWORDED and c.title.score >= 0.8 and not c.title.swapped:
        title = _TITLES[Similarity.EXTENDED]
    if c.own_words < len(_MOST_FOR_TITLE):
        title = min(title, _MOST_FOR_TITLE[c.own_words])
    if c.own_words == 0 and c.year == c.volume == "missing":
        title = min(title, 0)
    if title < 0 and (c.a.translated or c.b.translated or c.has_heading):
        title = 0
    year, venue = _YEARS[c.year], _VENUES[c.venue]
    if c.same_page or c.same_issue:
        # The place is the better witness: databases differ on years, and on what a journal is called.
        year, venue = max(year, -1), max(venue, 0)
    return (
        title
        + _AUTHORS[c.authors]
        + (0.5 if c.shared_authors >= 3 else 0)
        + year
        + venue
        + _VOLUMES[c.volume]
        + (_ISSUES[c.issue] if c.volume == "equal" or c.issue == "conflict" else 0)
        + (_PAGES[c.pages] if c.pages != "equal" or c.a.place.pages.is_telling else _PAGES["close"])
        + (1.5 if c.same_page and not c.may_share_page else 0)
        + (2 if c.left_over else 0)
        + _DOIS[c.doi]
        + _ABSTRACTS[c.abstract]
    )


def chance(weight: float) -> float:
    """The chance that a pair of this weight is one publication."""
    return 1 / (1 + exp(EVEN - weight))
