"""What shows two records to be distinct publications, however alike they are.

Clustering uses these as vetoes, so they look at the two records alone and are symmetric.
"""

from typing import NamedTuple

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines
from webapp.kinds.papers.matching.places import compare_numbers, compare_places
from webapp.kinds.papers.matching.stages import Stage, is_preprint_doi

_TYPES_APART = ("thesis", "dataset", "patent")


class Distinction(NamedTuple):
    rule: str
    relation: str = ""


MEETING_ABSTRACT = Distinction("meeting-abstract", "meeting abstract")


def in_kind(a: Paper, b: Paper) -> Distinction | None:
    """A difference in what the two are: a notice and its subject, two parts, two editions."""
    if a.notice != b.notice and not _one_notice(a, b):
        return Distinction("notice", max(a.notice, b.notice))
    if a.part and b.part and a.part != b.part:
        return Distinction("other-part", "other part")
    if _other_edition(a, b):
        return Distinction("other-edition", "other edition")
    return None


def _one_notice(a: Paper, b: Paper) -> bool:
    """Databases differ in whether they mark a notice in its title, so its place or its DOI counts for more."""
    volume, issue, pages = compare_places(a.place, b.place)
    notices = {a.notice, b.notice}
    if _same_identifier(a, b) and notices.isdisjoint(("erratum", "retraction")):
        return pages != "conflict"
    if not _same_identifier(a, b) and compare_bylines(a.byline, b.byline)[0] == Overlap.NONE:
        return False
    if pages == "missing" and notices == {"", "comment"}:
        # Nobody comments on their own paper in the issue that prints it.
        return volume == issue == "equal" and compare_bylines(a.byline, b.byline)[0] >= Overlap.SUBSET
    lengths = a.place.pages.length, b.place.pages.length
    fits = max(lengths) <= 2 or ("erratum" not in notices and lengths[0] == lengths[1])
    return pages == "equal" and fits and (volume == "equal" or _same_identifier(a, b))


def _other_edition(a: Paper, b: Paper) -> bool:
    if a.edition and b.edition:
        return a.edition != b.edition
    if _same_identifier(a, b) or not (a.year and b.year) or a.year == b.year:
        return False
    return (a.edition or b.edition) not in ("", "1") or (a.type == b.type == "book" and abs(a.year - b.year) > 1)


def _same_identifier(a: Paper, b: Paper) -> bool:
    return "" != a.doi == b.doi or "" != a.pmid == b.pmid


def versions(a: Paper, b: Paper) -> str:
    """The rule under which the two would be versions of one work, and not two records of one publication."""
    is_update = a.is_cochrane and b.is_cochrane
    if not (is_update or a.stage == Stage.WORKING_PAPER or b.stage == Stage.WORKING_PAPER) or _same_identifier(a, b):
        return ""
    differ = (a.year and b.year and a.year != b.year) or (a.doi and b.doi) or (a.pmid and b.pmid)
    if is_update:
        return "review-update" if differ or compare_numbers(a.place.issue, b.place.issue) == "conflict" else ""
    return "preprint-version" if differ or max(a.stage, b.stage) > Stage.WORKING_PAPER else ""


def in_publication(a: Paper, b: Paper) -> Distinction | None:
    """A difference in where or when the two came out, which no single slip in a database explains."""
    if _same_identifier(a, b):
        return None
    if _other_type(a, b) or _other_type(b, a):
        return Distinction("other-type", "other version")
    version = versions(a, b)
    if version == "review-update":
        return Distinction("other-identifier") if "" != a.series_id != b.series_id != "" else None
    if version:
        return MEETING_ABSTRACT if a.is_abstract or b.is_abstract else None
    if rule := _other_place(a, b):
        return MEETING_ABSTRACT if a.is_abstract or b.is_abstract else Distinction(rule)
    return None


def _other_type(a: Paper, b: Paper) -> bool:
    # Some exports call everything an article, so that one must have a journal's details too.
    is_in_venue = b.type not in _TYPES_APART and bool(b.venue.name) and bool(b.doi or b.place.pages.last)
    return a.type in _TYPES_APART and is_in_venue and a.venue.name != b.venue.name


def _other_place(a: Paper, b: Paper) -> str:
    if a.pmid and b.pmid:
        return "other-identifier"
    volume, issue, pages = compare_places(a.place, b.place)
    is_heading = min(a.own_words, b.own_words) < 3
    if pages == "equal" and a.place.pages.is_telling and not (is_heading and "conflict" in (volume, issue)):
        # One of volume, issue and year may be wrong when the pages agree.
        return "published-elsewhere" if volume == "conflict" and a.year != b.year else ""
    if a.doi and b.doi and _one_registrant(a.doi, b.doi):
        return "other-identifier"
    is_published = min(a.stage, b.stage) == Stage.PUBLISHED
    elsewhere = (
        volume == "conflict"
        or (issue == "conflict" and (is_heading or pages == "conflict" or a.is_abstract != b.is_abstract))
        or (pages == "conflict" and (is_heading or volume != "equal" or a.in_supplement != b.in_supplement))
        or (volume != "equal" and is_published and a.year and b.year and abs(a.year - b.year) > 1)
        or _is_abstract_of(a, b)
        or _is_abstract_of(b, a)
    )
    return "published-elsewhere" if elsewhere else ""


def _is_abstract_of(a: Paper, b: Paper) -> bool:
    return a.is_abstract and not b.is_abstract and not b.in_supplement and b.place.pages.length > 3


def _one_registrant(a: str, b: str) -> bool:
    """An archive or a new publisher may give a paper a second DOI, but one publisher does not."""
    if a.startswith(b) or b.startswith(a) or is_preprint_doi(a) != is_preprint_doi(b):
        return False
    return a.partition("/")[0] == b.partition("/")[0]
