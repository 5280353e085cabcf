"""Reasons to ask a person, however much evidence a pair has."""

from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.venues import Kinship
from webapp.kinds.papers.matching.wording import Likeness


def doubt(c: Comparison, eager: bool) -> str:
    """The name of the first rule that stands against a merge, if any does."""
    if _title_in_doubt(c, eager):
        return "similar-title"
    if c.own_words == 0 and c.title.likeness and not _column_is_placed(c):
        return "common-title"
    if c.authors == Overlap.NONE and not (
        c.own_words >= 4 and (c.same_issue or (c.same_page and not c.may_share_page))
    ):
        return "other-authors"
    if c.same_page:
        return "conflicting-details" if c.doi == "conflict" and c.may_share_page else ""
    if "conflict" in (c.pages, c.volume, c.issue, c.doi):
        return "conflicting-details"
    if c.same_issue:
        return ""
    if c.year == "conflict" or (c.year == "close" and not _year_may_slip(c)):
        return "other-year"
    if c.volume != "equal" and c.pages != "equal":
        if c.venue == Kinship.DISTINCT or (c.venue == Kinship.UNLIKE and _venues_are_reliable(c) and not eager):
            return "other-venue"
        if c.abstract == "conflict" and c.title.likeness < Likeness.RESPELLED:
            return "other-abstract"
    return ""


def _title_in_doubt(c: Comparison, eager: bool) -> bool:
    title = c.title
    if title.likeness >= Likeness.RESPELLED:
        return False
    if c.same_page and not c.may_share_page:
        return False
    if title.numbers_differ:
        return True
    if c.same_page:
        return title.likeness != Likeness.MISSING and title.likeness < Likeness.EXTENDED and title.score < 0.8
    if title.sequel or c.a.part != c.b.part:
        return not c.same_issue
    if title.likeness == Likeness.CONTAINED:
        return False
    if title.likeness == Likeness.MISSING:
        return not c.same_issue
    in_one_venue = c.venue >= Kinship.SIMILAR and c.year == "equal" and not (c.a.is_abstract or c.b.is_abstract)
    if title.likeness == Likeness.EXTENDED:
        return not (c.same_issue or in_one_venue or eager)
    return title.likeness < Likeness.REWORDED or not (c.same_issue or (eager and in_one_venue))


def _column_is_placed(c: Comparison) -> bool:
    if c.authors >= Overlap.MOST:
        return c.same_page or c.same_issue or c.abstract == "equal"
    return c.same_page and c.venue >= Kinship.SIMILAR and c.authors == Overlap.MISSING


def _year_may_slip(c: Comparison) -> bool:
    """Ahead of print, or in a search engine, a paper often has the year before that of its volume."""
    a, b = c.a, c.b
    if c.volume == "equal" or c.pages == "equal":
        return True
    if a.is_abstract or b.is_abstract:
        return False
    if c.venue == Kinship.MISSING:
        return bool(a.venue.name or b.venue.name)
    return c.venue >= Kinship.SIMILAR and (
        bool(a.volume) != bool(b.volume) or a.stage != b.stage or bool(a.doi) != bool(b.doi)
    )


def _venues_are_reliable(c: Comparison) -> bool:
    """A record with a volume or pages comes from a database that knows its venue."""
    a, b = c.a, c.b
    return bool(a.volume or b.volume or a.is_abstract or b.is_abstract)
