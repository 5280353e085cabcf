"""What a rule is, and the rules that name a merge.

A rule's sentence says only what its test and its table establish. The names are part of the log's format.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from webapp.engine.types import Verdict
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.wording import Similarity


class PairRule(NamedTuple):
    name: str
    verdict: Verdict
    reason: str
    holds: Callable[[Comparison], object]


def first(rules: Sequence[PairRule], pair: Comparison) -> PairRule | None:
    for rule in rules:
        if rule.holds(pair):
            return rule
    return None


def _at_one_place(pair: Comparison) -> bool:
    return pair.title.similarity <= Similarity.REWORDED and pair.is_placed and pair.authors >= Overlap.MOST


def _ahead_of_print(pair: Comparison) -> bool:
    return pair.year == "close" and pair.venue >= VenueMatch.SIMILAR and pair.one_lacks_volume


GROUNDS = (
    PairRule(
        "same-doi",
        "merge",
        "Same DOI, and the titles agree.",
        lambda pair: pair.doi == "equal" and pair.title.similarity >= Similarity.CONTAINED,
    ),
    PairRule(
        "same-doi-other-title",
        "merge",
        "Same DOI. One title is translated, changed or missing, and the rest of the evidence outweighs that.",
        lambda pair: pair.doi == "equal",
    ),
    PairRule(
        "same-pmid",
        "merge",
        "Same PubMed ID, and the rest of the evidence bears it out.",
        lambda pair: pair.pmid == "equal",
    ),
    PairRule(
        "same-registration",
        "merge",
        "The same number in one trial register.",
        lambda pair: pair.registration == "equal",
    ),
    PairRule(
        "preprint-version",
        "merge",
        "A preprint or working paper, and another version of it.",
        lambda pair: pair.version == "preprint-version",
    ),
    PairRule(
        "review-update", "merge", "Two versions of one Cochrane review.", lambda pair: pair.version == "review-update"
    ),
    PairRule(
        "same-page",
        "merge",
        "One title is a translation, and the two start on the same page.",
        lambda pair: pair.is_translation and pair.same_page,
    ),
    PairRule(
        "same-place",
        "merge",
        "The titles differ or one is missing, but the same authors stand at the same place in the journal.",
        _at_one_place,
    ),
    PairRule(
        "reworded-title",
        "merge",
        "The titles differ in wording, and the other details outweigh that.",
        lambda pair: pair.title.similarity <= Similarity.REWORDED,
    ),
    PairRule(
        "longer-title",
        "merge",
        "One title is the other with more words, such as a subtitle, and the other details bear that out.",
        lambda pair: pair.title.similarity <= Similarity.CONTAINED,
    ),
    PairRule(
        "title-in-citation",
        "merge",
        "The titles agree, apart from authors' names or a venue that ran into one of them.",
        lambda pair: pair.has_debris,
    ),
    PairRule(
        "same-citation",
        "merge",
        "The titles agree, and so do the venue or volume and the pages.",
        lambda pair: pair.same_page,
    ),
    PairRule(
        "ahead-of-print",
        "merge",
        "The same title and venue, once ahead of print and once with its volume.",
        _ahead_of_print,
    ),
    PairRule("same-title", "merge", "The titles agree, and the other details bear that out.", lambda pair: True),
)
"""These only name a merge, by the first that holds. The score makes it."""
