"""Keeps a merged paper's journal, volume, pages, type and DOI together, when its members name different places."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from webapp.engine.types import Data, Record
from webapp.kinds.papers.matching.places import Place, compare_places, read_place
from webapp.kinds.papers.matching.stages import is_preprint_doi
from webapp.kinds.papers.matching.venues import Venue, VenueMatch, compare_venues, read_venue
from webapp.kinds.papers.voting import votes

_MOST_COMPARED = 12
"""Only so many different citations of one cluster count, since they are compared in pairs."""


class _Citation(NamedTuple):
    venue: Venue
    issns: frozenset[str]
    place: Place
    doi: str

    @classmethod
    def of(cls, data: Data) -> "_Citation":
        issns = frozenset(data["issn"].split("; ") if "issn" in data else ())
        doi = "" if is_preprint_doi(data["doi"]) else data["doi"]
        return cls(read_venue(data.get("journal", "")), issns, read_place(data), doi)

    def conflicts(self, other: "_Citation") -> set[str]:
        """The fields in which the two plainly differ."""
        volume, _, pages = compare_places(self.place, other.place)
        # A series and its book, or a journal in two languages, are two names for one place.
        is_one_place = pages == "equal" and volume != "conflict"
        found = {
            "journal": not is_one_place and self._names_other_venue(other),
            "volume": volume == "conflict",
            "pages": pages == "conflict" and self.place.pages.first != other.place.pages.first,
            "doi": bool(self.doi and other.doi) and self.doi != other.doi,
        }
        return {field for field, differs in found.items() if differs}

    def _names_other_venue(self, other: "_Citation") -> bool:
        if not self.issns.isdisjoint(other.issns):
            return False
        match = compare_venues(self.venue, other.venue)
        has_loose_name = any(venue.is_meeting or venue.is_cut for venue in (self.venue, other.venue))
        return match == VenueMatch.DISTINCT or (match == VenueMatch.UNLIKE and not has_loose_name)

    def is_elsewhere(self, other: "_Citation") -> bool:
        """Whether the two name different places.

        One number that differs within a journal is only a slip, which a vote on that field settles.
        """
        conflicts = self.conflicts(other)
        return "journal" in conflicts or len(conflicts) > 1


def _by_citation(members: Sequence[Record]) -> dict[_Citation, list[Record]]:
    found: dict[_Citation, list[Record]] = {}
    for member in members:
        found.setdefault(_Citation.of(member.data), []).append(member)
    return dict(islice(found.items(), _MOST_COMPARED))


def agreeing(members: Sequence[Record], chosen: int | None) -> Sequence[Record]:
    """The members that name the best supported place, or none that differs from it. They keep their order."""
    cited = _by_citation(members)
    if not any(ours.is_elsewhere(theirs) for ours in cited for theirs in cited if ours is not theirs):
        return members

    def merit(citation: _Citation) -> tuple[object, ...]:
        fellows = [other for other in cited if other.venue.name and not citation.is_elsewhere(other)]
        backers = [member for other in fellows for member in cited[other]]
        is_chosen = any(member.id == chosen for member in cited[citation])
        has_doi = any(other.doi for other in fellows)
        return is_chosen, bool(citation.venue.name), votes(backers).sources, has_doi

    kept: list[_Citation] = []
    left_out: list[_Citation] = []
    for citation in sorted(cited, key=merit, reverse=True):
        # A record with no venue agrees with every place, but its DOI may show which one it means.
        means_other_place = not citation.venue.name and citation.doi and _only_in(citation.doi, left_out, kept)
        if means_other_place or any(map(citation.is_elsewhere, kept)):
            left_out.append(citation)
        else:
            kept.append(citation)
    ids = {member.id for citation in kept for member in cited[citation]}
    return [member for member in members if member.id in ids]


def _only_in(doi: str, these: Collection[_Citation], those: Collection[_Citation]) -> bool:
    return any(one.doi == doi for one in these) and not any(one.doi == doi for one in those)


def rivals(members: Sequence[Record], merged: Data, preferred: Collection[str]) -> list[Record]:
    """A member for each side, if as many sources contradict the merged citation as give it, and none is preferred."""
    cited = _by_citation(members)
    if len(cited) == 1:
        return []
    taken = _Citation.of(merged)
    for citation, its_members in cited.items():
        if not taken.conflicts(citation):
            continue
        ours = [member for other in cited if _takes_side(other, taken, citation) for member in cited[other]]
        theirs = [member for other in cited if _takes_side(other, citation, taken) for member in cited[other]]
        is_preferred = any(source.casefold() in preferred for member in ours for source in member.sources)
        if ours and votes(theirs).sources >= votes(ours).sources and not is_preferred:
            return [ours[0], its_members[0]]
    return []


def _takes_side(citation: _Citation, side: _Citation, other_side: _Citation) -> bool:
    return bool(citation.conflicts(other_side)) and not citation.conflicts(side)
