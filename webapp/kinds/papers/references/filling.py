"""Fills a merged paper's gaps from its members' loans, and gives it their notices."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from webapp.audit.outcome import Cluster
from webapp.engine.types import Data, Record
from webapp.kinds.papers import merging, voting
from webapp.kinds.papers.fields import BY_NAME
from webapp.kinds.papers.matching.places import EARLY_VIEW
from webapp.kinds.papers.matching.stages import is_retracted
from webapp.kinds.papers.publication_types import RETRACTED_PUBLICATION
from webapp.kinds.papers.references.types import (
    CONCERN,
    NOTICES,
    OPENALEX,
    PARTIAL_RETRACTION,
    PUBLISHED_AS,
    PUBMED,
    REINSTATEMENT,
    REMOVAL,
    RETRACTION,
    WITHDRAWAL,
    Notice,
    Reply,
    replies,
)

_GAPS = ("doi", "pmid", "volume", "issue", "pages", "abstract")
_OF_A_BARE_IDENTIFIER = ("title", "authors", "year", "journal")
"""The fields that are lent only to a record with no title, as from a list of DOIs."""
_WARNINGS = {
    PARTIAL_RETRACTION: "Partly retracted",
    REMOVAL: "Removed",
    WITHDRAWAL: "Withdrawn",
    CONCERN: CONCERN,
}
_GRAVEST_FIRST = (RETRACTION, REINSTATEMENT, *_WARNINGS)
_TRUST = {PUBMED: 0, OPENALEX: 2}
"""PubMed's texts are curated, and OpenAlex's are rebuilt from an index. Crossref's lie between."""


class Filled(NamedTuple):
    data: Data
    lenders: dict[str, str]
    """The service that gave each field."""
    has_borrowed_abstract: bool = False
    """Whether the abstract was lent for another version, so that this one's is still worth asking for."""


def is_gap(data: Data, field: str) -> bool:
    value = data.get(field)
    return not value or value == EARLY_VIEW or voting.is_cut(field, value)


def _has_early_pages(data: Data) -> bool:
    """Whether the pages are provisional. Until it has a volume, a paper is paged from 1, or has words instead."""
    pages = data.get("pages", "")
    return is_gap(data, "volume") and (pages.startswith("1-") or not any(map(str.isdigit, pages)))


def lacking(data: Data, work: Data) -> Data:
    """The fields of a work that would fill a gap in a record."""
    lendable = _GAPS if data["title"] else _GAPS + _OF_A_BARE_IDENTIFIER
    names = [name for name in lendable if is_gap(data, name)]
    if _has_early_pages(data) and work.get("volume"):
        names.append("pages")
    whole = [name for name in names if not is_gap(work, name)]
    return {key: work[key] for name in whole for key in (name, *BY_NAME[name].followers) if key in work}


def filled(cluster: Cluster, members: Sequence[Record], data: Data) -> Filled:
    """The cluster's merged record, `data`, with what its members' loans add. `members` start with the kept one."""
    if not any(member.loan for member in members):
        return Filled(data, {})
    of_any_version = _used(members, cluster)
    of_kept_version = _used(merging.of_kept_version(cluster, members), cluster)
    of_this_version = _of_one_doi(of_kept_version, data["doi"])

    result = dict(data)
    lenders: dict[str, str] = {}
    is_borrowed = False
    for reply in (*of_this_version, *of_any_version):
        offered = reply.get("fields", {})
        is_of_another = reply not in of_this_version
        if is_of_another:
            offered = {"abstract": offered.get("abstract")}
        # Gaps are those of the members' own record, so that a title brings its authors, and a volume its pages.
        gaps = lacking(data, offered)
        for name in _GAPS + _OF_A_BARE_IDENTIFIER:
            if name in gaps and name not in (*lenders, *cluster.picks, *cluster.typed):
                result |= {key: gaps[key] for key in (name, *BY_NAME[name].followers) if key in gaps}
                lenders[name] = reply["service"]
                is_borrowed |= is_of_another

    notices = _notices(of_any_version, of_kept_version)
    if notices:
        result[NOTICES] = notices
        if _stands_retracted(notices) and not is_retracted(result):
            result["publication_types"] = [*result.get("publication_types", ()), RETRACTED_PUBLICATION]
    return Filled(result, lenders, is_borrowed)


def _notices(of_any_version: Sequence[Reply], of_kept_version: Sequence[Reply]) -> list[Notice]:
    """The replies' notices. One on a preprint says so, since it does not retract or withdraw the article."""
    own = [notice for reply in of_kept_version for notice in reply.get("notices", ())]
    notices = []
    for reply in of_any_version:
        for notice in reply.get("notices", ()):
            is_own = notice in own or notice["what"] == PUBLISHED_AS
            notices.append(notice if is_own else notice | {"what": f"{notice['what']} of another version"})
    return in_order(notices)


def _of_one_doi(used: list[Reply], own_doi: str) -> list[Reply]:
    """The replies that name the paper's DOI or none."""
    if own_doi:
        return [reply for reply in used if reply.get("doi") in (own_doi, "")]
    # Where the members led to two DOIs, nothing says which is the paper's.
    found = {reply.get("doi") for reply in used} - {""}
    return used if len(found) < 2 else []


def holding(members: Sequence[Record], cluster: Cluster) -> list[Reply]:
    """The members' replies, without those on an identifier that a person has replaced."""

    def still_holds(reply: Reply) -> bool:
        label, _, value = reply["asked"].partition(":")
        has_other_doi = reply.get("doi") not in ("", None, cluster.typed.get("doi", reply.get("doi")))
        return cluster.typed.get(label, value) == value and not has_other_doi

    return list(filter(still_holds, replies(members)))


def _used(members: Sequence[Record], cluster: Cluster) -> list[Reply]:
    """The replies that fit, the most trusted first."""
    used = [reply for reply in holding(members, cluster) if reply["status"] == "used"]
    return sorted(used, key=lambda reply: _TRUST.get(reply["service"], 1))


def in_order(notices: Iterable[Notice]) -> list[Notice]:
    """The notices, each once, the gravest first."""

    def place(notice: Notice) -> tuple[int, str, bool, str, str, str]:
        what = notice["what"]
        gravity = _GRAVEST_FIRST.index(what) if what in _GRAVEST_FIRST else len(_GRAVEST_FIRST)
        return gravity, what, not notice["date"], notice["date"], notice["source"], notice["where"]

    by_place = {place(notice): notice for notice in notices}
    return [by_place[key] for key in sorted(by_place)]


def _stands_retracted(notices: Sequence[Notice]) -> bool:
    """Whether a retraction stands. A reinstatement lifts it, unless the retraction is known to be the later."""
    retracted = [notice["date"] for notice in notices if notice["what"] == RETRACTION]
    reinstated = [notice["date"] for notice in notices if notice["what"] == REINSTATEMENT]
    return bool(retracted) and (not reinstated or max(retracted) > max(reinstated))


def warning(data: Data) -> str:
    """The word that no reader of this paper should miss."""
    if is_retracted(data):
        return "Retracted"
    return next((_WARNINGS[notice["what"]] for notice in data.get(NOTICES, ()) if notice["what"] in _WARNINGS), "")


def told(notice: Notice) -> str:
    """A notice as one line."""
    when = "" if notice["what"] == PUBLISHED_AS else notice["date"] or "no date given"
    details = ", ".join(filter(None, (when, notice["where"])))
    return f"{notice['what']}: {details} (source: {notice['source']})"
