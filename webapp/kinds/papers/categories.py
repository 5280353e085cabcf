"""Gives each paper one category. In doubt it is "article", since a category may remove a paper from screening."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from webapp.audit.outcome import Cluster
from webapp.engine.types import Data, Record, Settings
from webapp.kinds.base import Categorised
from webapp.kinds.papers import merging
from webapp.kinds.papers.matching.paper import prepare
from webapp.kinds.papers.matching.stages import Stage, stage
from webapp.kinds.papers.publication_types import (
    ERRATUM,
    FROM_A_MEETING,
    MEETING_ABSTRACT,
    RESEARCH,
    RETRACTION,
    meanings,
)

ARTICLE = "article"
CATEGORIES = {
    ARTICLE: "Article",
    "review": "Review",
    MEETING_ABSTRACT: "Meeting abstract",
    "conference-paper": "Conference paper",
    "registration": "Trial registration",
    "protocol": "Protocol",
    "preprint": "Preprint",
    "book": "Book",
    "chapter": "Book chapter",
    "thesis": "Thesis",
    "report": "Report",
    "comment": "Comment, editorial or letter",
    "notice": "Erratum or retraction notice",
    "front-matter": "Front matter",
    "other": "Other",
}
_PRECEDENCE = (
    *("registration", "front-matter", "notice", MEETING_ABSTRACT, "protocol", "preprint", "thesis", "chapter", "book"),
    *("comment", "review", "conference-paper", "report", "other"),
)
"""Where several hold, the first wins: a review that is only a meeting abstract is screened as an abstract."""
_CONTESTABLE = ("comment", "review", "conference-paper", "report", "other")
"""Databases disagree on these. Each holds only if more records say so than say that the paper is research."""
_OF_TYPE = {
    "conference": "conference-paper",
    **{name: name for name in ("registration", "preprint", "book", "chapter", "thesis", "report")},
    **dict.fromkeys(("dataset", "patent", "software", "presentation", "newspaper"), "other"),
}
_OF_MEANING = {ERRATUM: "notice", RETRACTION: "notice", FROM_A_MEETING: MEETING_ABSTRACT}
_OF_NOTICE = {ERRATUM: "notice", RETRACTION: "notice", "reply": "comment", "comment": "comment"}
_STUDY = r"(?:study|trial|review|analysis|substudy|sub-study|cohort|registry|evaluation|RCT)"
_IN_TITLES = {
    # A protocol of care, as in "a standardised sedation protocol", is the subject of an article.
    "protocol": re.compile(
        rf"\b(?:study|trial|review|research) protocol(?:\W*$| (?:for|of) |\s?[:(])"
        rf"|(?:^|[:.?–—-] ?)(?:an? |the )?protocol(?: paper)? (?:for|of) .*\b{_STUDY}\b",
        re.IGNORECASE,
    ),
    "review": re.compile(
        r"(?:^|[:.?–—-] ?)(?:an? )?(?:\w+ ){0,2}(?:systematic|scoping|narrative|umbrella|integrative) "
        r"(?:literature )?review\b",
        re.IGNORECASE,
    ),
}
_MAY_BE_NOTICE = re.compile(r"errat|corri|correct|retract|concern|addend|repl[yi]|rejoin|respon|comment|letter|^re:")
_MAY_BE_ABSTRACT = re.compile(r"\bsup|abstr|conference:", re.IGNORECASE)
_PROCEEDINGS = re.compile(r"(?:companion |adjunct )?proceedings of (?:the )?\d", re.IGNORECASE)
_FROM_PAGE_ONE = re.compile(r"1-|\d*$")
_TITLE = "its title"
_WITHOUT_A_SIGN = Categorised(ARTICLE)
_SEARCHED_IN_A_TITLE = 600


class _Indication(NamedTuple):
    """A record that speaks for a category, and what in it does so."""

    record: Record
    sign: str


def categorised(cluster: Cluster, merged: Data, settings: Settings) -> Categorised:
    """A paper's category. Only its kept version has a say, so a preprint does not speak for its article."""
    if cluster.category:
        return Categorised(cluster.category, sign="a person's correction")
    cluster = cluster.counted()
    members = merging.of_kept_version(cluster, merging.kept_first(cluster, settings))
    return cluster.remembered("category", lambda: _categorise(members, merged))


def _categorise(members: Sequence[Record], merged: Data) -> Categorised:
    by_category: dict[str, list[_Indication]] = {}
    for member in members:
        for category, sign in _signs(member.data, merged).items():
            by_category.setdefault(category, []).append(_Indication(member, sign))
    research = by_category.get(RESEARCH, [])
    for category in filter(by_category.__contains__, _PRECEDENCE):
        indications = by_category[category]
        is_in_title = any(one.sign == _TITLE for one in indications)
        if category not in _CONTESTABLE or is_in_title or len(indications) > len(research):
            return Categorised(category, indications[0].record, indications[0].sign)
    if research:
        return Categorised(ARTICLE, research[0].record, research[0].sign)
    return _WITHOUT_A_SIGN


def _by_type(data: Data) -> str:
    """The category that a record's type speaks for. Some databases type a part as the whole, or a whole as a part."""
    category, venue = _OF_TYPE.get(data.get("type", ""), ""), data.get("journal", "")
    if category == "book" and venue and not _FROM_PAGE_ONE.match(data.get("pages", "")):
        category = "chapter"
    if category == "chapter" and _PROCEEDINGS.match(venue):
        return "conference-paper"
    if category in ("book", "conference-paper") and _PROCEEDINGS.match(data["title"]):
        return "front-matter"
    return category


def _signs(data: Data, merged: Data) -> dict[str, str]:
    """Each category that a record speaks for, and by what."""
    signs = {}
    category = _by_type(data)
    if category:
        is_plain = category == _OF_TYPE[data["type"]]
        signs[category] = f"its type, “{data['type']}”" if is_plain else "where it appeared"
    elif stage(data) == Stage.WORKING_PAPER:
        signs["preprint"] = "where it appeared"
    for meaning, word in meanings(data.get("publication_types", ())).items():
        signs[_OF_MEANING.get(meaning, meaning)] = f"its publication type, “{word}”"
    if stage(merged) == Stage.PUBLISHED and merged.get("type") != "preprint":
        signs.pop("preprint", None)
    title = data["title"].lower()
    if "protocol" in title or "review" in title:
        signs |= {
            category: _TITLE for category, pattern in _IN_TITLES.items() if pattern.search(title[:_SEARCHED_IN_A_TITLE])
        }
    # Reading a record as the matcher does is slow, so only the few that may show something are read.
    place = (data.get(name, "") for name in ("issue", "volume", "journal"))
    # MEDLINE indexes no meeting abstracts, so a short item with a PMID in a supplement is something else.
    may_be_abstract = not (merged.get("pmid") or RESEARCH in signs) and any(map(_MAY_BE_ABSTRACT.search, place))
    if may_be_abstract or _MAY_BE_NOTICE.search(title):
        paper = prepare(data)
        # A journal may print a meeting's full papers in a supplement, under numbers that show no length.
        may_be_full_paper = category == "conference-paper" and "pages" not in data
        if paper.is_abstract and may_be_abstract and not may_be_full_paper:
            signs.setdefault(MEETING_ABSTRACT, "its place in a supplement")
        if paper.notice in _OF_NOTICE and RESEARCH not in signs:
            signs.setdefault(_OF_NOTICE[paper.notice], _TITLE)
    return signs
