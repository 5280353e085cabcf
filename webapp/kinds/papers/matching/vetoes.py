"""What shows two records to be distinct publications, however alike they are. The first that holds names the pair.

Clustering uses these too, so they look at the two records alone and are symmetric.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from webapp.engine.types import Level
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines
from webapp.kinds.papers.matching.places import compare_exactly, compare_places
from webapp.kinds.papers.matching.stages import Stage, is_preprint_doi
from webapp.kinds.papers.reading.registers import register

_DIGITS = re.compile(r"\d")
_TYPES_APART = ("thesis", "dataset", "patent", "registration")
_SHORT_TITLE = 3
"""With fewer words of its own, a title may be a heading that every issue has."""
_LONGEST_NOTICE = 2
_SHORTEST_PAPER = 4
"""Both are numbers of pages."""
_ISBN_CORE = slice(-10, -1)
"""The digits that the old and the new form of an ISBN have in common."""

TWO_ARXIV_NUMBERS = "Each has its own arXiv number."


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
    are_distinct = differ(a.year, b.year) or differ(a.doi, b.doi) or differ(a.pmid, b.pmid)
    if is_update:
        in_two_issues = compare_exactly(a.place.issue, b.place.issue) == "conflict"
        return "review-update" if are_distinct or in_two_issues else ""
    one_is_further = min(a.stage, b.stage) == Stage.WORKING_PAPER and a.stage != b.stage
    return "preprint-version" if are_distinct or one_is_further else ""


def have_two_arxiv_numbers(a: Paper, b: Paper) -> bool:
    return differ(a.series_id, b.series_id) and differ(a.arxiv_number, b.arxiv_number) and not same_identifier(a, b)


def compare_isbns(a: Paper, b: Paper) -> Level:
    """Compare the ISBNs of books and chapters. Those of a conference's papers vary with the publisher."""
    if "isbn" not in a.data or "isbn" not in b.data:
        return "missing"
    if not all((paper.is_book or paper.type == "chapter") for paper in (a, b)):
        return "missing"
    ours, theirs = ({isbn.replace("-", "")[_ISBN_CORE] for isbn in paper.data["isbn"].split("; ")} for paper in (a, b))
    return "conflict" if ours.isdisjoint(theirs) else "equal"


def _is_notice_of(a: Paper, b: Paper) -> bool:
    """Whether one is a notice, such as an erratum, and the other is not the same notice.

    Databases differ in whether they mark a notice in its title, so its place or its DOI counts for more.
    """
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
    is_short = max(lengths) <= _LONGEST_NOTICE
    is_as_long = "erratum" not in notices and lengths[0] == lengths[1]
    in_one_volume = identified or (volume == "equal" and authors != Overlap.NONE)
    is_one_notice = pages == "equal" and in_one_volume and (is_short or is_as_long)
    return not is_one_notice


def _other_edition(a: Paper, b: Paper) -> bool:
    if a.edition and b.edition:
        return a.edition != b.edition
    if not differ(a.year, b.year) or same_identifier(a, b):
        return False
    one_is_revised = (a.edition or b.edition) not in ("", "1")
    are_books_years_apart = a.type == b.type == "book" and abs(a.year - b.year) > 1
    return one_is_revised or are_books_years_apart


def _stands_alone(paper: Paper) -> bool:
    return paper.type in _TYPES_APART or paper.is_book


def _other_type(a: Paper, b: Paper) -> bool:
    alone, other = (a, b) if _stands_alone(a) else (b, a)
    if not _stands_alone(alone) or _stands_alone(other) or alone.venue.name == other.venue.name:
        return False
    # Some exports call a chapter a book.
    if alone.is_book and _on_one_page(a, b):
        return False
    # Others call everything an article, so that one must have a journal's details too.
    return bool(other.venue.name and (other.doi or other.place.pages.last))


def _meeting_abstract(a: Paper, b: Paper) -> bool:
    if not (a.is_abstract or b.is_abstract):
        return False
    other = b if a.is_abstract else a
    may_be_the_abstract = other.is_abstract or other.in_supplement or _on_one_page(a, b)
    is_whole_paper = other.place.pages.length >= _SHORTEST_PAPER and not may_be_the_abstract
    is_preprint = versions(a, b) == "preprint-version"
    return is_whole_paper or is_preprint or _other_identifier(a, b) or _published_elsewhere(a, b)


def _may_be_heading(a: Paper, b: Paper) -> bool:
    return min(a.own_words, b.own_words) < _SHORT_TITLE


def _on_one_page(a: Paper, b: Paper) -> bool:
    """Whether they start on one page. A wrong volume or issue is forgiven, but not for a heading, which recurs."""
    volume, issue, pages = compare_places(a.place, b.place)
    is_heading_in_two_issues = _may_be_heading(a, b) and "conflict" in (volume, issue)
    return pages == "equal" and a.place.pages.is_telling and not is_heading_in_two_issues


def _other_identifier(a: Paper, b: Paper) -> bool:
    version = versions(a, b)
    if version:
        return version == "review-update" and differ(a.series_id, b.series_id)
    if a.type == b.type in ("patent", "report") and differ(_own_number(a), _own_number(b)):
        return True
    two_dois_of_one_publisher = differ(a.doi, b.doi) and _one_registrant(a.doi, b.doi)
    return differ(a.pmid, b.pmid) or (two_dois_of_one_publisher and not _on_one_page(a, b))


def _own_number(paper: Paper) -> str:
    return "".join(_DIGITS.findall(paper.data.get("patent_number") or paper.data.get("report_number", "")))


def _one_registrant(a: str, b: str) -> bool:
    """Whether one publisher gave both DOIs. Only an archive or a new publisher gives a paper a second one."""
    if a.startswith(b) or b.startswith(a) or is_preprint_doi(a) != is_preprint_doi(b):
        return False
    return a.partition("/")[0] == b.partition("/")[0]


def _other_book(a: Paper, b: Paper) -> bool:
    """Whether their ISBNs differ. At the same pages they may be a book and its e-book, which a person decides."""
    return compare_isbns(a, b) == "conflict" and not _on_one_page(a, b)


def _published_elsewhere(a: Paper, b: Paper) -> bool:
    volume, issue, pages = compare_places(a.place, b.place)
    is_heading = _may_be_heading(a, b)
    are_years_apart = min(a.stage, b.stage) == Stage.PUBLISHED and a.year and b.year and abs(a.year - b.year) > 1
    in_other_volume = volume == "conflict" or (volume == "missing" and are_years_apart)
    in_other_issue = issue == "conflict" and (is_heading or pages == "conflict" or a.is_abstract != b.is_abstract)
    on_other_pages = pages == "conflict" and (is_heading or volume != "equal" or a.in_supplement != b.in_supplement)
    if not (in_other_volume or in_other_issue or on_other_pages) or versions(a, b):
        return False
    return not _on_one_page(a, b) or (volume == "conflict" and a.year != b.year)


NOTICE = Veto(
    "notice",
    "One is an erratum, retraction notice, reply, comment or supplement, and the other is what it refers to.",
    _is_notice_of,
)
OTHER_PART = Veto(
    "other-part", "They are different parts of a series.", lambda a, b: differ(a.part, b.part), "other part"
)
IN_KIND = (
    NOTICE,
    OTHER_PART,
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
        "One is a book, thesis, data set, patent or trial registration, and the other is another kind of publication.",
        _other_type,
        "other version",
    ),
    Veto(
        "meeting-abstract",
        "One is a meeting abstract, and the other was published apart from it.",
        _meeting_abstract,
        "meeting abstract",
    ),
    Veto("other-book", "They are two books, or stand in two, by their ISBNs.", _other_book, "other edition"),
    Veto(
        "other-identifier", "Each has its own DOI, PubMed ID, or Cochrane, report or patent number.", _other_identifier
    ),
    Veto(
        "published-elsewhere", "They were published in different years, volumes, issues or pages.", _published_elsewhere
    ),
)
"""Differences in where or when the two came out, which no single slip explains. A shared identifier outranks them."""
