"""What shows two records to be distinct publications, however alike they are.

Clustering uses these as vetoes, so they look at the two records alone and are symmetric.
"""

from typing import NamedTuple

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.places import compare_numbers, compare_pages
from webapp.kinds.papers.matching.stages import Stage, is_preprint_doi

_TYPES_APART = ("thesis", "dataset", "patent")
_PUBLISHED_TYPES = ("article", "conference", "chapter", *_TYPES_APART)


class Distinction(NamedTuple):
    rule: str
    relation: str = ""


def in_kind(a: Paper, b: Paper) -> Distinction | None:
    """A difference in what the two are: a notice and its subject, two parts, two editions."""
    if a.notice != b.notice and not _one_notice(a, b):
        return Distinction("notice", max(a.notice, b.notice))
    if a.part and b.part and a.part != b.part:
        return Distinction("other-part", "other part")
    if (
        a.edition != b.edition
        and (a.edition or "1") != (b.edition or "1")
        and (a.year != b.year or (a.edition and b.edition))
    ):
        return Distinction("other-edition", "other edition")
    if a.type == b.type == "book" and a.year and b.year and abs(a.year - b.year) > 1 and not same_doi(a, b):
        return Distinction("other-edition", "other edition")
    return None


def _one_notice(a: Paper, b: Paper) -> bool:
    """Databases differ in whether they mark a notice in its title, so its place or its DOI counts for more."""
    pages = compare_pages(a.pages, b.pages)
    if same_doi(a, b) and {a.notice, b.notice}.isdisjoint(("erratum", "retraction")):
        return pages != "conflict"
    short = max(a.pages.length, b.pages.length) <= 2 or a.pages.length == b.pages.length
    return pages == "equal" and short and (same_doi(a, b) or compare_numbers(a.volume, b.volume) == "equal")


def same_doi(a: Paper, b: Paper) -> bool:
    return "" != a.doi == b.doi


def versions(a: Paper, b: Paper) -> str:
    """The rule under which the two would be versions of one work, and not two records of one publication."""
    if same_doi(a, b):
        return ""
    years_differ, dois_differ = bool(a.year and b.year and a.year != b.year), bool(a.doi and b.doi)
    if _is_cochrane(a) and _is_cochrane(b):
        return "review-update" if years_differ or dois_differ or compare_numbers(a.issue, b.issue) == "conflict" else ""
    if Stage.WORKING_PAPER not in (a.stage, b.stage):
        return ""
    if max(a.stage, b.stage) > Stage.WORKING_PAPER or years_differ or dois_differ:
        return "preprint-version"
    return ""


def _is_cochrane(paper: Paper) -> bool:
    return paper.venue.is_cochrane or paper.series_id[:2] in ("cd", "mr")


def in_publication(a: Paper, b: Paper) -> Distinction | None:
    """A difference in where or when the two came out, which no single slip in a database explains."""
    if same_doi(a, b) or "" != a.pmid == b.pmid:
        return None
    if a.type != b.type and a.type in _PUBLISHED_TYPES and b.type in _PUBLISHED_TYPES:
        typed, other = (a, b) if a.type in _TYPES_APART else (b, a)
        # Some exports call everything an article, so the other one must have a journal's details too.
        if typed.type in _TYPES_APART and (other.doi or other.pages.last) and typed.venue.name != other.venue.name:
            return Distinction("other-type", "other version")
    if version := versions(a, b):
        other_review = version == "review-update" and a.series_id and b.series_id and a.series_id != b.series_id
        return Distinction("other-identifier") if other_review else None
    rule = _other_place(a, b)
    if not rule:
        return None
    if a.is_abstract or b.is_abstract:
        return Distinction("meeting-abstract", "meeting abstract")
    return Distinction(rule)


def _other_place(a: Paper, b: Paper) -> str:
    volume, pages = compare_numbers(a.volume, b.volume), compare_pages(a.pages, b.pages)
    issue = compare_numbers(a.issue, b.issue)
    if a.pmid and b.pmid:
        return "other-identifier"
    if pages == "equal" and a.pages.first > 1 and a.pages.prefix != "roman":
        # One of volume, issue and year may be wrong when the pages agree.
        if volume == "conflict" and (a.year != b.year or a.pages.length <= 1 >= b.pages.length):
            return "published-elsewhere"
        return ""
    if a.doi and b.doi and _one_registrant(a.doi, b.doi):
        return "other-identifier"
    if volume == "conflict" or (issue == "conflict" and pages != "close"):
        return "published-elsewhere"
    if pages == "conflict" and (a.in_supplement != b.in_supplement or (a.pages.last and b.pages.last)):
        return "published-elsewhere"
    if (
        volume != "equal"
        and a.year
        and b.year
        and abs(a.year - b.year) > 1
        and min(a.stage, b.stage) == Stage.PUBLISHED
    ):
        return "published-elsewhere"
    if a.is_abstract != b.is_abstract and (b if a.is_abstract else a).pages.length > 3:
        return "published-elsewhere"
    return ""


def _one_registrant(a: str, b: str) -> bool:
    """An archive or a new publisher may give a paper a second DOI, but one publisher does not."""
    if a.startswith(b) or b.startswith(a) or is_preprint_doi(a) != is_preprint_doi(b):
        return False
    return a.partition("/")[0] == b.partition("/")[0]
