"""What shows two records to be distinct publications, however alike they are. The first that holds names the pair.

Clustering uses these too, so they look at the two records alone and are symmetric.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines
from webapp.kinds.papers.matching.places import compare_numbers, compare_places
from webapp.kinds.papers.matching.stages import Stage, is_preprint_doi
from webapp.kinds.papers.reading.registers import register

_DIGITS = re.compile(r"\d")
_TYPES_APART = ("thesis", "dataset", "patent", "registration")


class Veto(NamedTuple):
    name: str
    reason: str
    holds: Callable[[Paper, Paper], object]
    relation: str = ""


def first(vetoes: Sequence[Veto], a: Paper, b: Paper) -> Veto | None:
    for veto in vetoes:
        if veto.holds(a, b):
            return veto
    return None


def differ(a: object, b: object) -> bool:
    return bool(a and b and a != b)


def same_identifier(a: Paper, b: Paper) -> bool:
    return bool(
        (a.doi and a.doi == b.doi)
        or (a.pmid and a.pmid == b.pmid)
        or (a.registration and a.registration == b.registration)
    )


def versions(a: Paper, b: Paper) -> str:
    """The rule under which the two would be versions of one work, and not two records of one publication."""
    is_update = a.is_cochrane and b.is_cochrane
    in_series = a.series_id and a.series_id == b.series_id
    if not (is_update or in_series or Stage.WORKING_PAPER in (a.stage, b.stage)) or same_identifier(a, b):
        return ""
    distinct = differ(a.year, b.year) or differ(a.doi, b.doi) or differ(a.pmid, b.pmid)
    if is_update:
        return "review-update" if distinct or compare_numbers(a.place.issue, b.place.issue) == "conflict" else ""
    return (
        "preprint-version" if distinct or min(a.stage, b.stage) == Stage.WORKING_PAPER < max(a.stage, b.stage) else ""
    )


def _is_notice_of(a: Paper, b: Paper) -> bool:
    """Databases differ in whether they mark a notice in its title, so its place or its DOI counts for more."""
    if a.notice == b.notice:
        return False
    volume, issue, pages = compare_places(a.place, b.place)
    notices, identified = {a.notice, b.notice}, same_identifier(a, b)
    authors = compare_bylines(a.byline, b.byline)[0]
    if identified and notices.isdisjoint(("erratum", "retraction")):
        return pages == "conflict"
    if pages == "missing" and notices == {"", "comment"}:
        # Nobody comments on their own paper in the issue that prints it.
        return not (volume == issue == "equal" and authors >= Overlap.SUBSET)
    lengths = a.place.pages.length, b.place.pages.length
    fits = max(lengths) <= 2 or ("erratum" not in notices and lengths[0] == lengths[1])
    return not (pages == "equal" and fits and (identified or (volume == "equal" and authors != Overlap.NONE)))


def _other_edition(a: Paper, b: Paper) -> bool:
    if a.edition and b.edition:
        return a.edition != b.edition
    is_revised = (a.edition or b.edition) not in ("", "1") or (a.type == b.type == "book" and abs(a.year - b.year) > 1)
    return is_revised and differ(a.year, b.year) and not same_identifier(a, b)


def _other_type(a: Paper, b: Paper) -> bool:
    # Some exports call everything an article, so that one must have a journal's details too.
    if a.type not in _TYPES_APART:
        a, b = b, a
    is_in_venue = b.type not in _TYPES_APART and b.venue.name and (b.doi or b.place.pages.last)
    return bool(a.type in _TYPES_APART and is_in_venue and a.venue.name != b.venue.name)


def _meeting_abstract(a: Paper, b: Paper) -> bool:
    if a.is_abstract < b.is_abstract:
        a, b = b, a
    if not a.is_abstract:
        return False
    is_whole = not (b.is_abstract or b.in_supplement or _on_one_page(a, b)) and b.place.pages.length > 3
    return is_whole or versions(a, b) == "preprint-version" or _other_identifier(a, b) or _published_elsewhere(a, b)


def _on_one_page(a: Paper, b: Paper) -> bool:
    """One of volume, issue and year may be wrong when the pages agree, but a heading keeps its page in every issue."""
    volume, issue, pages = compare_places(a.place, b.place)
    is_heading = min(a.own_words, b.own_words) < 3
    return pages == "equal" and a.place.pages.is_telling and not (is_heading and "conflict" in (volume, issue))


def _other_identifier(a: Paper, b: Paper) -> bool:
    if version := versions(a, b):
        return version == "review-update" and differ(a.series_id, b.series_id)
    numbers = (
        _DIGITS.findall(paper.data.get("patent_number") or paper.data.get("report_number", "")) for paper in (a, b)
    )
    if a.type == b.type in ("patent", "report") and differ(*map("".join, numbers)):
        return True
    return differ(a.pmid, b.pmid) or (differ(a.doi, b.doi) and _one_registrant(a.doi, b.doi) and not _on_one_page(a, b))


def _one_registrant(a: str, b: str) -> bool:
    """An archive or a new publisher may give a paper a second DOI, but one publisher does not."""
    if a.startswith(b) or b.startswith(a) or is_preprint_doi(a) != is_preprint_doi(b):
        return False
    return a.partition("/")[0] == b.partition("/")[0]


def _published_elsewhere(a: Paper, b: Paper) -> bool:
    volume, issue, pages = compare_places(a.place, b.place)
    is_heading = min(a.own_words, b.own_words) < 3
    years_apart = min(a.stage, b.stage) == Stage.PUBLISHED and a.year and b.year and abs(a.year - b.year) > 1
    elsewhere = (
        volume == "conflict"
        or (issue == "conflict" and (is_heading or pages == "conflict" or a.is_abstract != b.is_abstract))
        or (pages == "conflict" and (is_heading or volume != "equal" or a.in_supplement != b.in_supplement))
        or (volume != "equal" and years_apart)
    )
    if not elsewhere or versions(a, b):
        return False
    return not _on_one_page(a, b) or (volume == "conflict" and a.year != b.year)


NOTICE = Veto(
    "notice",
    "One is an erratum, retraction notice, reply, comment or supplement, and the other is what it refers to.",
    _is_notice_of,
)
IN_KIND = (
    NOTICE,
    Veto("other-part", "They are different parts of a series.", lambda a, b: differ(a.part, b.part), "other part"),
    Veto("other-edition", "They are different editions.", _other_edition, "other edition"),
    Veto(
        "other-registration",
        "They have different numbers in one trial register.",
        lambda a, b: differ(a.registration, b.registration) and register(a.registration) == register(b.registration),
    ),
)
"""These hold even against a shared identifier."""

IN_PUBLICATION = (
    Veto(
        "other-type",
        "One is a thesis, data set, patent or trial registration, and the other is another kind of publication.",
        _other_type,
        "other version",
    ),
    Veto(
        "meeting-abstract",
        "One is a meeting abstract, and the other was published apart from it.",
        _meeting_abstract,
        "meeting abstract",
    ),
    Veto(
        "other-identifier", "Each has its own DOI, PubMed ID, or Cochrane, report or patent number.", _other_identifier
    ),
    Veto(
        "published-elsewhere", "They were published in different years, volumes, issues or pages.", _published_elsewhere
    ),
)
"""Differences in where or when the two came out, which no single slip explains. A shared identifier outranks them."""
