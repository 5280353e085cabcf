"""Reasons to ask a person, however much evidence a pair has."""

from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.titles import signs_differ
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.wording import Similarity

_LONG_TITLE = 7
"""Words. Another paper is unlikely to have all of so long a title within its own."""


def doubt(c: Comparison, eager: bool) -> str:
    """The name of the first rule that stands against a merge, if any does."""
    if c.title.similarity == Similarity.MISSING:
        return "" if eager and (c.same_page or c.same_issue) else "little-evidence"
    if _title_in_doubt(c, eager):
        return "similar-title"
    if c.own_words == 0 and not _column_is_placed(c):
        return "common-title"
    if c.authors == Overlap.NONE and not _authors_are_misread(c):
        return "other-authors"
    if _details_conflict(c):
        return "conflicting-details"
    if c.same_page or c.same_issue:
        return ""
    if c.year == "conflict" or (c.year == "close" and not _year_may_slip(c)):
        return "other-year"
    if c.volume != "equal" and c.pages != "equal":
        if c.venue == VenueMatch.DISTINCT or (c.venue == VenueMatch.UNLIKE and not (eager or _may_be_one_venue(c))):
            return "other-venue"
        if c.abstract == "conflict" and c.title.similarity < Similarity.RESPELLED:
            return "other-abstract"
    return ""


def _title_in_doubt(c: Comparison, eager: bool) -> bool:
    title = c.title
    # A catalogue does not list one paper under two titles.
    has_rival = c.rival_titles or (c.catalogues == "one" and title.similarity != Similarity.EQUAL)
    if title.similarity >= Similarity.RESPELLED:
        if not c.same_page and signs_differ(c.a.data["title"], c.b.data["title"]):
            return True
        return has_rival and not (c.same_page or c.same_issue)
    if c.same_page and not c.may_share_page:
        return title.similarity < Similarity.REWORDED and (c.authors < Overlap.MOST or c.volume != "equal")
    if title.numbers_differ or title.swapped:
        return True
    if c.same_page or c.same_issue:
        same_lead = c.a.byline.surnames[:1] == c.b.byline.surnames[:1]
        if c.a.is_abstract or c.b.is_abstract or (c.pages != "missing" and c.may_share_page):
            return title.similarity < Similarity.CONTAINED and not (title.score >= 0.8 and same_lead)
        if title.similarity >= Similarity.EXTENDED or title.score >= 0.8:
            return False
        alike = title.similarity == Similarity.REWORDED or (c.has_heading and title.similarity == Similarity.LOOSE)
        return not (alike and (same_lead or c.authors == Overlap.ALL))
    if c.is_cut_off:
        return False
    if title.sequel or c.a.part != c.b.part or has_rival:
        return True
    if c.lost_subtitle or (c.left_over and title.similarity >= Similarity.REWORDED and not title.narrowed):
        return False
    if title.narrowed:
        return True
    if title.similarity == Similarity.CONTAINED and c.own_words >= _LONG_TITLE:
        return False
    in_one_venue = c.venue >= VenueMatch.SIMILAR and c.year == "equal" and not (c.a.is_abstract or c.b.is_abstract)
    only_adds_words = title.similarity >= Similarity.EXTENDED
    return not (in_one_venue and (title.score >= 0.7 if eager else only_adds_words and title.score >= 0.8))


def _column_is_placed(c: Comparison) -> bool:
    same_pages = c.same_page and (c.issue == "equal" or c.a.place.pages == c.b.place.pages)
    if c.authors >= Overlap.MOST:
        return same_pages or c.same_issue or c.abstract == "equal" or c.left_over
    return same_pages and c.venue >= VenueMatch.SIMILAR and c.authors == Overlap.MISSING


def _authors_are_misread(c: Comparison) -> bool:
    """One issue does not print two papers with one long title, but it does print several letters under one."""
    return c.own_words >= 4 and ((c.same_page and not c.may_share_page) or (c.same_issue and c.pages == "missing"))


def _details_conflict(c: Comparison) -> bool:
    conflicts = (c.volume, c.issue, c.pages, c.doi).count("conflict")
    if conflicts != 1 or c.pages == "conflict":
        return conflicts > 0
    if c.title.similarity < Similarity.CONTAINED or c.own_words < 3:
        return True
    if c.doi == "conflict":
        return not (c.same_page and ("equal" in (c.issue, c.abstract) or not c.may_share_page))
    # One slip in the volume or the issue is outweighed by the pages, or by the abstract.
    return not (c.venue >= VenueMatch.SIMILAR and c.year == "equal" and "equal" in (c.pages, c.abstract))


def _year_may_slip(c: Comparison) -> bool:
    """Ahead of print, or in a search engine, a paper often has the year before that of its volume."""
    a, b = c.a, c.b
    if c.volume == "equal" or c.pages == "equal":
        return True
    if a.is_abstract or b.is_abstract:
        return False
    if c.venue == VenueMatch.MISSING:
        return bool(a.venue.name or b.venue.name)
    one_is_early = bool(a.place.volume) != bool(b.place.volume) or a.stage != b.stage or bool(a.doi) != bool(b.doi)
    return c.venue >= VenueMatch.SIMILAR and one_is_early


def _may_be_one_venue(c: Comparison) -> bool:
    """Catalogues name one conference in ways that have no word in common; journals have settled names."""
    if c.year != "equal" or (c.a.place.volume and c.b.place.volume) or c.a.is_abstract or c.b.is_abstract:
        return False
    a, b = c.a.venue, c.b.venue
    return a.is_cut or b.is_cut or ((a.is_meeting or b.is_meeting) and not (c.a.place.volume or c.b.place.volume))
