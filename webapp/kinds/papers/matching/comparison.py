"""Compares two papers field by field."""

from functools import lru_cache

from webapp.engine.types import Evidence, Level
from webapp.kinds.papers.matching.abstracts import compare_abstracts
from webapp.kinds.papers.matching.context import Context
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines
from webapp.kinds.papers.matching.places import compare_places
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.titles import is_clause_of, is_cut_off
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.wording import Similarity, Wording, compare_titles

_TITLE_LEVELS: dict[int, Level] = {
    Similarity.MISSING: "missing",
    Similarity.DIFFERENT: "conflict",
    Similarity.LOOSE: "conflict",
    Similarity.EQUAL: "equal",
}
_AUTHOR_LEVELS: dict[int, Level] = {
    Overlap.MISSING: "missing",
    Overlap.NONE: "conflict",
    Overlap.SOME: "conflict",
    Overlap.ALL: "equal",
}
_VENUE_LEVELS: dict[int, Level] = {VenueMatch.MISSING: "missing", VenueMatch.SIMILAR: "close", VenueMatch.SAME: "equal"}
_LONGEST_QUEUE = 3
"""Years that an accepted paper may wait for its issue."""
_evidence = lru_cache(maxsize=None)(Evidence)


class Comparison:
    def __init__(self, a: Paper, b: Paper, context: Context) -> None:
        self.a, self.b = a, b
        self.title = title = _best_wording(a, b)
        has_column = a.title in context.columns or b.title in context.columns
        self.has_heading = has_column or not (a.own_words and b.own_words)
        self.own_words = a.own_words if title.shorter is a.title else b.own_words
        """How many words of the shorter title are its own; none for a heading or a regular column."""
        if title.shorter in context.columns or (has_column and title.similarity >= Similarity.RESPELLED):
            self.own_words = 0
        self.rival_titles = (
            title.similarity < Similarity.EQUAL
            and a.title in context.repeated_titles
            and b.title in context.repeated_titles
        )
        """Two catalogues agree on each of the titles, so the difference is nobody's slip."""
        self.authors, self.shared_authors = compare_bylines(a.byline, b.byline)
        self.year = compare_years(a.year, b.year)
        if (
            self.year == "conflict"
            and Stage.FORTHCOMING in (a.stage, b.stage)
            and abs(a.year - b.year) <= _LONGEST_QUEUE
        ):
            self.year = "close"
        self.catalogues = context.catalogues(a, b)
        self.left_over = (
            self.catalogues == "two"
            and self.year == "equal"
            and self.authors == Overlap.ALL
            and not (a.place.volume or b.place.volume)
            and (a.title == b.title or context.repeated_titles.isdisjoint((a.title, b.title)))
        )
        """Two catalogues list the venue in full, and neither has a better match for these authors' paper."""
        self.venue = context.venue_match(a.venue, b.venue)
        if self.venue != VenueMatch.SAME and "issn" in a.data and a.data["issn"] == b.data.get("issn"):
            self.venue = VenueMatch.SAME
        self.volume, self.issue, self.pages = compare_places(a.place, b.place)
        self.doi = compare_identifiers(a.doi, b.doi)
        self.pmid = compare_identifiers(a.pmid, b.pmid)
        self.abstract, self.abstract_score = compare_abstracts(a.data.get("abstract", ""), b.data.get("abstract", ""))
        self.same_issue = (
            self.volume == self.issue == "equal" and self.pages != "conflict" and self.venue != VenueMatch.DISTINCT
        )
        self.same_page = self.pages == "equal" and self._in_one_volume()

    def _in_one_volume(self) -> bool:
        if not self.a.place.pages.is_telling:
            return self.same_issue
        if self.volume == "missing":
            return self.year == "equal" and self.venue >= VenueMatch.SIMILAR
        return self.volume == "equal"

    @property
    def may_share_page(self) -> bool:
        """Meeting abstracts and letters stand several to a page, so their page does not identify them."""
        a, b = self.a, self.b
        return a.is_abstract or b.is_abstract or max(a.place.pages.length, b.place.pages.length) <= 2

    @property
    def is_cut_off(self) -> bool:
        """Whether the titles differ only because one ends in an ellipsis."""
        return self.title.similarity == Similarity.CONTAINED and is_cut_off(self._by_length()[0].data["title"])

    @property
    def lost_subtitle(self) -> bool:
        short, long = self._by_length()
        return self.title.similarity == Similarity.CONTAINED and is_clause_of(short.title, long.data["title"])

    def _by_length(self) -> list[Paper]:
        return sorted((self.a, self.b), key=lambda paper: (len(paper.title), paper.title))

    def evidence(self) -> tuple[Evidence, ...]:
        """The title, authors, year and venue always; the other fields when both records have them."""
        title = self.title
        found = [
            _evidence(
                "title",
                _TITLE_LEVELS.get(title.similarity, "close"),
                round(title.score, 2) if title.similarity else None,
            ),
            _evidence("authors", _AUTHOR_LEVELS.get(self.authors, "close")),
            _evidence("year", self.year),
            _evidence("journal", _VENUE_LEVELS.get(self.venue, "conflict")),
        ]
        for name in ("volume", "issue", "pages", "doi", "pmid"):
            if (level := getattr(self, name)) != "missing":
                found.append(_evidence(name, level))
        if self.abstract_score is not None:
            found.append(_evidence("abstract", self.abstract, round(self.abstract_score, 2)))
        return tuple(found)


def _best_wording(a: Paper, b: Paper) -> Wording:
    best = compare_titles(a.title, b.title)
    if best.similarity < Similarity.RESPELLED and (a.other_title or b.other_title):
        for x, y in ((a.title, b.other_title), (a.other_title, b.title), (a.other_title, b.other_title)):
            # What two titles add in brackets may be a remark, such as the name of a conference.
            if (other := compare_titles(x, y)).similarity >= Similarity.RESPELLED and (x is a.title or y is b.title):
                best = max(best, other)
    return best


def compare_years(a: int, b: int) -> Level:
    return "missing" if not a or not b else "equal" if a == b else "close" if abs(a - b) == 1 else "conflict"


def compare_identifiers(a: str, b: str) -> Level:
    return "missing" if not a or not b else "equal" if a == b else "conflict"
