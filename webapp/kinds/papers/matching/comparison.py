"""Compares two papers field by field."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from webapp.engine.types import Evidence, Level
from webapp.kinds.papers.matching.abstracts import compare_abstracts
from webapp.kinds.papers.matching.additions import Addition, additions, without_debris
from webapp.kinds.papers.matching.context import Context
from webapp.kinds.papers.matching.language import ENGLISH, UNKNOWN, likely_language, title_language
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines, compare_garbled
from webapp.kinds.papers.matching.places import compare_exactly, compare_places
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.titles import content_words, is_cut_off, own_words
from webapp.kinds.papers.matching.venues import VenueMatch, compare_venues
from webapp.kinds.papers.matching.vetoes import compare_isbns, versions
from webapp.kinds.papers.matching.wording import Similarity, TitleLikeness, compare_titles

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
"""How many years an accepted paper may wait for its issue."""
_SHORT_ITEM = 2
"""Items of up to this many pages may stand several to a page."""
_evidence = lru_cache(maxsize=1 << 16)(Evidence)


class Comparison:
    """What the rules and the score know of a pair. What takes long to work out is left until it is asked for."""

    def __init__(self, a: Paper, b: Paper, context: Context) -> None:
        self._context = context
        self.has_citation = a.is_citation or b.is_citation
        self._compare_titles(a, b)
        has_one_title = self.title.similarity >= Similarity.RESPELLED and self.own_words
        if context.shared_identifiers and not has_one_title:
            a, b = context.without_shared_identifiers(a), context.without_shared_identifiers(b)
        self.a, self.b = a, b
        self.version = versions(a, b)
        self._compare_places(a, b)

        self.doi = compare_exactly(a.doi, b.doi)
        self.pmid = compare_exactly(a.pmid, b.pmid)
        self.registration = compare_exactly(a.registration, b.registration)
        self.isbn = compare_isbns(a, b)
        self.in_series = bool(a.series_id) and a.series_id == b.series_id
        self.same_entry = self.in_series or self.registration == "equal"
        """Whether they have one number at arXiv, at Cochrane or in a trial register, whose entries get revised."""
        self.is_identified = self.same_entry or "equal" in (self.doi, self.pmid)

    def _compare_titles(self, a: Paper, b: Paper) -> None:
        title = best_wording(a, b)
        self.has_debris = False
        """Whether the titles were compared without what ran into them."""
        if (a.is_bare or b.is_bare) and Similarity.MISSING < title.similarity < Similarity.RESPELLED:
            titles = without_debris(a, b)
            cleaned = title if titles == (a.title, b.title) else compare_titles(*titles)
            is_closer = (cleaned.similarity, cleaned.score) > (title.similarity, title.score)
            if is_closer and (self.has_citation or not title.numbers_differ):
                title, self.has_debris = cleaned, True
        self.title = title
        self.titles_differ = Similarity.MISSING < title.similarity < Similarity.CONTAINED
        """Whether neither title is the other, or a stretch of it."""

        columns = self._context.columns
        is_column = title.shorter in columns or (
            title.similarity >= Similarity.RESPELLED and (a.title in columns or b.title in columns)
        )
        self.own_words: int
        """How many words of the shorter title are its own; none for a heading or a regular column."""
        if is_column:
            self.own_words = 0
        elif title.shorter is a.title or title.shorter is b.title:
            self.own_words = min(a.own_words, b.own_words)
        else:
            self.own_words = own_words(title.shorter, a.venue.name + b.venue.name)

    def _compare_places(self, a: Paper, b: Paper) -> None:
        self.year = _compare_years(a, b)
        by_name = compare_venues(a.venue, b.venue)
        if "issn" in a.data and a.data["issn"] == b.data.get("issn"):
            by_name = VenueMatch.SAME
        self.venue = self._context.venue_match(a.venue, b.venue, by_name)
        self.volume, self.issue, self.pages = compare_places(a.place, b.place)
        self.same_issue = (
            self.volume == self.issue == "equal" and self.pages != "conflict" and by_name != VenueMatch.DISTINCT
        )
        in_one_volume = self.volume == "equal" or (
            self.volume == "missing" and self.year == "equal" and by_name >= VenueMatch.SIMILAR
        )
        self.same_page = self.pages == "equal" and (in_one_volume if a.place.pages.is_telling else self.same_issue)
        self.is_placed = self.same_page or self.same_issue
        self.on_own_page = self.same_page and not self.may_share_page

    @property
    def in_one_catalogue(self) -> bool:
        """Whether one catalogue lists both titles. It would not list one paper under two."""
        a, b = self.a, self.b
        crossed = (a.data.get("journal"), b.title), (b.data.get("journal"), a.title)
        return not (self.has_citation or self._context.catalogued.isdisjoint(crossed))

    @cached_property
    def _bylines(self) -> tuple[Overlap, int]:
        """How far the authors agree, and how many are shared. A bare record's names may be garbled."""
        a, b = self.a, self.b
        plain = compare_bylines(a.byline, b.byline)
        may_be_garbled = (a.is_bare or b.is_bare) and a.byline.surnames != b.byline.surnames
        if not (may_be_garbled and Overlap.MISSING < plain[0] < Overlap.SUBSET):
            return plain
        found = compare_garbled(a.data, b.data)
        overlap, shared = max(plain, *found)
        return (overlap, shared) if shared else min(found)

    @cached_property
    def authors(self) -> Overlap:
        return self._bylines[0]

    @property
    def shared_authors(self) -> int:
        return self._bylines[1]

    @cached_property
    def _abstracts(self) -> tuple[Level, float | None]:
        texts = self.a.data.get("abstract", ""), self.b.data.get("abstract", "")
        return compare_abstracts(*texts, to_the_end=self.titles_differ)

    @property
    def abstract(self) -> Level:
        return self._abstracts[0]

    @cached_property
    def unexplained(self) -> list[float]:
        """How much each title has that the other lacks, by rarity, the lesser first."""
        return sorted(map(self._context.rarity, self.title.unmatched)) if any(self.title.unmatched) else [0, 0]

    @property
    def shared_words(self) -> float:
        return self._context.rarity(content_words(self.title.shorter).difference(*self.title.unmatched))

    @property
    def may_share_page(self) -> bool:
        """Whether they are meeting abstracts or letters, which stand several to a page."""
        return self.has_meeting_abstract or max(self.a.place.pages.length, self.b.place.pages.length) <= _SHORT_ITEM

    @property
    def has_meeting_abstract(self) -> bool:
        return self.a.is_abstract or self.b.is_abstract

    @property
    def has_chapter(self) -> bool:
        return "chapter" in (self.a.type, self.b.type)

    @property
    def one_lacks_volume(self) -> bool:
        return bool(self.a.place.volume) != bool(self.b.place.volume)

    @property
    def venues_differ(self) -> bool:
        return self.venue in (VenueMatch.DISTINCT, VenueMatch.UNLIKE)

    @cached_property
    def _languages(self) -> set[str]:
        return {title_language(paper.data["title"]) for paper in (self.a, self.b)}

    @cached_property
    def in_one_language(self) -> bool:
        return likely_language(self.a.data["title"]) == likely_language(self.b.data["title"]) != UNKNOWN

    @cached_property
    def is_translation(self) -> bool:
        """Whether language accounts for the titles' difference, where a page or an identifier ties the two."""
        if not self.titles_differ or not (self.same_page or self.is_identified):
            return False
        in_two_languages = len(self._languages) > 1 and not self._languages <= {ENGLISH, UNKNOWN}
        return self.a.translated or self.b.translated or (in_two_languages and self.title.is_unlike)

    @cached_property
    def additions(self) -> list[Addition]:
        return additions(self.a, self.b) if self.a.title != self.b.title else []

    @property
    def names_companion(self) -> bool:
        """Whether added words announce a companion, and no page or identifier shows them to be the item's own."""
        if self.same_page or self.is_identified or self.has_citation:
            return False

        def may_be_heading(addition: Addition) -> bool:
            """A section's heading, such as "Commentary", stands before many titles, and search engines drop it."""
            return addition.is_before and self.same_issue and addition.shorter.is_bare

        return any(one.names_companion and not may_be_heading(one) for one in self.additions)

    @property
    def is_one_text_on_one_page(self) -> bool:
        """Whether the same team has the same abstract at the same page, whatever the titles say."""
        is_alike = self.same_page and self.abstract == "equal" and self.authors >= Overlap.MOST
        return is_alike and not self.has_meeting_abstract

    @property
    def is_cut_off(self) -> bool:
        """Whether the titles differ only because one ends in an ellipsis."""
        return self.title.similarity == Similarity.CONTAINED and is_cut_off(self._by_length()[0].data["title"])

    @property
    def lost_subtitle(self) -> bool:
        is_contained = self.title.similarity == Similarity.CONTAINED
        return is_contained and any(addition.is_lost_subtitle for addition in self.additions)

    def _by_length(self) -> tuple[Paper, Paper]:
        a, b = self.a, self.b
        return (a, b) if (len(a.title), a.title) <= (len(b.title), b.title) else (b, a)

    def evidence(self, weights: Mapping[str, float] = {}) -> tuple[Evidence, ...]:
        """The title, authors, year and venue always; the other fields when both records have them."""
        title, weight = self.title, weights.get
        score = round(title.score, 2) if title.similarity else None
        found = [
            _evidence("title", _TITLE_LEVELS.get(title.similarity, "close"), score, weight("title")),
            _evidence("authors", _AUTHOR_LEVELS.get(self.authors, "close"), None, weight("authors")),
            _evidence("year", self.year, None, weight("year")),
            _evidence("journal", _VENUE_LEVELS.get(self.venue, "conflict"), None, weight("journal")),
        ]
        for name in ("volume", "issue", "pages", "doi", "pmid", "isbn"):
            level = getattr(self, name)
            if level != "missing":
                found.append(_evidence(name, level, None, weight(name)))
        likeness = self._abstracts[1]
        if likeness is not None:
            found.append(_evidence("abstract", self.abstract, round(likeness, 2), weight("abstract")))
        if self.registration != "missing":
            found.append(_evidence("registration_numbers", self.registration, None, weight("registration_numbers")))
        if self.in_series:
            found.append(_evidence("work_number", "equal", None, weight("work_number")))
        if self.is_translation:
            found.append(_evidence("translation", "close", None, weight("translation")))
        if weight("doubt"):
            found.append(_evidence("doubt", "conflict", None, weight("doubt")))
        return tuple(found)


def best_wording(a: Paper, b: Paper) -> TitleLikeness:
    """Compare the titles, and if they differ, each with the other's second title."""
    best = compare_titles(a.title, b.title)
    if best.similarity >= Similarity.RESPELLED or not (a.other_title or b.other_title):
        return best
    # Two second titles are not compared, since what both add in brackets may be the name of a conference.
    for likeness in (compare_titles(a.title, b.other_title), compare_titles(a.other_title, b.title)):
        is_closer = (likeness.similarity, likeness.score) > (best.similarity, best.score)
        if is_closer and likeness.similarity >= Similarity.RESPELLED:
            best = likeness
    return best


def _compare_years(a: Paper, b: Paper) -> Level:
    if not a.year or not b.year:
        return "missing"
    gap = abs(a.year - b.year)
    if gap == 0:
        return "equal"
    if gap == 1 or (gap <= _LONGEST_QUEUE and Stage.FORTHCOMING in (a.stage, b.stage)):
        return "close"
    return "conflict"
