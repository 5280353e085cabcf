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


class Rule(NamedTuple):
    name: str
    verdict: Verdict
    reason: str
    holds: Callable[[Comparison], object]


def first(rules: Sequence[Rule], c: Comparison) -> Rule | None:
    for rule in rules:
        if rule.holds(c):
            return rule
    return None


def _at_one_place(c: Comparison) -> bool:
    return c.title.similarity <= Similarity.REWORDED and c.is_placed and c.authors >= Overlap.MOST


def _ahead_of_print(c: Comparison) -> bool:
    return c.year == "close" and c.venue >= VenueMatch.SIMILAR and c.one_lacks_volume


GROUNDS = (
    Rule(
        "same-doi",
        "merge",
        "Same DOI, and the titles agree.",
        lambda c: c.doi == "equal" and c.title.similarity >= Similarity.CONTAINED,
    ),
    Rule(
        "same-doi-other-title",
        "merge",
        "Same DOI. One title is translated, changed or missing, and the rest of the evidence outweighs that.",
        lambda c: c.doi == "equal",
    ),
    Rule(
        "same-pmid", "merge", "Same PubMed ID, and the rest of the evidence bears it out.", lambda c: c.pmid == "equal"
    ),
    Rule("same-registration", "merge", "The same number in one trial register.", lambda c: c.registration == "equal"),
    Rule(
        "preprint-version",
        "merge",
        "A preprint or working paper, and another version of it.",
        lambda c: c.version == "preprint-version",
    ),
    Rule("review-update", "merge", "Two versions of one Cochrane review.", lambda c: c.version == "review-update"),
    Rule(
        "same-page",
        "merge",
        "One title is a translation, and the two start on the same page.",
        lambda c: c.is_translation and c.same_page,
    ),
    Rule(
        "same-place",
        "merge",
        "The titles differ or one is missing, but the same authors stand at the same place in the journal.",
        _at_one_place,
    ),
    Rule(
        "reworded-title",
        "merge",
        "The titles differ in wording, and the other details outweigh that.",
        lambda c: c.title.similarity <= Similarity.REWORDED,
    ),
    Rule(
        "longer-title",
        "merge",
        "One title is the other with more words, such as a subtitle, and the other details bear that out.",
        lambda c: c.title.similarity <= Similarity.CONTAINED,
    ),
    Rule(
        "title-in-citation",
        "merge",
        "The titles agree, apart from authors' names or a venue that ran into one of them.",
        lambda c: c.has_debris,
    ),
    Rule(
        "same-citation",
        "merge",
        "The titles agree, and so do the venue or volume and the pages.",
        lambda c: c.same_page,
    ),
    Rule(
        "ahead-of-print",
        "merge",
        "The same title and venue, once ahead of print and once with its volume.",
        _ahead_of_print,
    ),
    Rule("same-title", "merge", "The titles agree, and the other details bear that out.", lambda c: True),
)
"""These only name a merge, by the first that holds. The score makes it."""
