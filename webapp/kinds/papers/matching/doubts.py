"""What keeps a pair from merging, whatever its score. In each table, the first rule that holds names the pair."""

from webapp.kinds.papers.matching.abstracts import compare_trials
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.language import foreign_script
from webapp.kinds.papers.matching.people import Overlap, share_leads
from webapp.kinds.papers.matching.rules import PairRule
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.titles import signs_differ
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.vetoes import TWO_ARXIV_NUMBERS, differ, have_two_arxiv_numbers
from webapp.kinds.papers.matching.wording import Similarity, has_lookalikes

# Shares of two titles' words that both have.
_MOST_WORDS = 0.7
_NEARLY_ALL_WORDS = 0.8
# Numbers of a title's own words.
_SHORT_TITLE = 3
_LONG_TITLE = 4
# Numbers of words in both titles, by rarity, that show more than a common topic.
_SHARED_BY_ONE_TEAM = 2.5
_SHARED_IN_ONE_ISSUE = 2
_SHARED_AS_A_PHRASE = 3
_SHARED_HERE_AND_THERE = 5
_LARGE_TEAM = 3
# Years between a working paper and its publication.
_LONGEST_WAIT = 12
_LATEST_POSTING = 2


# Records that share a DOI or a PubMed ID


def _are_two_items(pair: Comparison) -> bool:
    """Whether they are plainly two items of the supplement or the book whose DOI they carry."""
    if pair.doi != "equal" or not pair.titles_differ or pair.is_translation:
        return False
    has_own_pages = pair.pages == "conflict"
    has_own_abstract = pair.abstract == "conflict" and not pair.on_own_page
    if pair.title.is_unlike or (pair.title.is_marked and not pair.same_page):
        return has_own_pages or has_own_abstract
    return has_own_pages and has_own_abstract


def identifier_is_contradicted(pair: Comparison) -> bool:
    if pair.titles_differ:
        return not _is_one_item_under_two_titles(pair)
    if pair.title.similarity == Similarity.MISSING:
        return pair.authors == Overlap.NONE or pair.pages == "conflict" or _is_far_apart(pair)
    # Two "Introduction"s in a book, or two letters under one heading, are told apart by their authors.
    are_namesakes = pair.authors == Overlap.NONE and (pair.own_words == 0 or pair.pages == "conflict")
    is_companion = pair.pages == "conflict" and not all(addition.is_explained for addition in pair.additions)
    are_two_texts = pair.pages == pair.abstract == "conflict"
    return are_namesakes or is_companion or are_two_texts


def _has_names_in_two_scripts(pair: Comparison) -> bool:
    return foreign_script(pair.a.data.get("authors", "")) != foreign_script(pair.b.data.get("authors", ""))


def _is_far_apart(pair: Comparison) -> bool:
    return (pair.year, pair.volume, pair.pages).count("conflict") > 1


def _is_one_item_under_two_titles(pair: Comparison) -> bool:
    # Names in another script often cannot be compared.
    by_others = pair.authors == Overlap.NONE and not (pair.is_translation and _has_names_in_two_scripts(pair))
    if by_others or _is_far_apart(pair):
        return pair.on_own_page and (pair.is_translation or not pair.title.is_unlike)
    if pair.on_own_page:
        return True
    if pair.pages == "conflict":
        # A journal in two languages may number the pages of each apart.
        return pair.is_translation and pair.authors >= Overlap.SUBSET and pair.abstract != "conflict"
    same_team = pair.authors >= Overlap.MOST
    is_light_edit = pair.title.score >= _NEARLY_ALL_WORDS and not pair.title.is_marked
    if pair.abstract == "conflict":
        return same_team and is_light_edit and pair.same_page
    if pair.is_translation:
        return pair.authors != Overlap.SOME or pair.same_page
    if pair.abstract == "equal":
        return same_team or pair.same_page
    # One team's abstracts in a supplement, or one author's chapters, share both a DOI and authors.
    if pair.has_meeting_abstract or pair.has_chapter:
        return same_team and is_light_edit
    if pair.title.is_unlike and pair.in_one_language:
        return False
    is_reworded = not (pair.title.is_unlike or pair.title.is_marked)
    return pair.same_page or is_reworded or (same_team and not pair.in_one_language)


TWO_ITEMS = PairRule(
    "two-items",
    "separate",
    "They share a DOI, as the items of a supplement or a book do, but each has its own title, and pages or abstract.",
    _are_two_items,
)
SHARED_DOI = PairRule(
    "shared-doi",
    "review",
    "The records share a DOI, but other details contradict it. Supplements and books often have one DOI.",
    lambda pair: pair.doi == "equal" and identifier_is_contradicted(pair),
)
SHARED_PMID = PairRule(
    "shared-pmid",
    "review",
    "The records share a PubMed ID, but other details contradict it.",
    lambda pair: pair.pmid == "equal" and identifier_is_contradicted(pair),
)


# Titles


def _has_two_dois(pair: Comparison) -> bool:
    """Whether something ties two records together that have a DOI and a title of their own."""
    if pair.doi != "conflict" or not pair.title.is_unlike:
        return False
    by_one_team_on_one_page = (
        pair.same_page and pair.authors >= Overlap.MOST and (pair.is_translation or pair.on_own_page)
    )
    return pair.pmid == "equal" or pair.in_series or by_one_team_on_one_page


def _is_retitled(pair: Comparison) -> bool:
    if not pair.titles_differ or pair.is_placed or "abstract" not in pair.a.data or "abstract" not in pair.b.data:
        return False
    # A study shown at two meetings has two abstracts.
    at_two_meetings = pair.a.is_abstract and pair.b.is_abstract and pair.venue < VenueMatch.SAME
    is_edited_version = bool(pair.version) and pair.title.score >= _NEARLY_ALL_WORDS
    if at_two_meetings or is_edited_version:
        return False
    return pair.authors >= Overlap.MOST and pair.abstract in ("equal", "close")


def _has_unexplained_words(pair: Comparison) -> bool:
    """Whether one title adds words that nothing explains, and so may be another item, such as a correction."""
    if pair.has_citation:
        return False
    if pair.names_companion:
        return True
    unexplained = [addition for addition in pair.additions if not addition.is_explained]
    if pair.has_debris:
        unexplained = [addition for addition in unexplained if addition.is_before]
    has_words_inside = pair.title.similarity == Similarity.EXTENDED and any(pair.title.unmatched) and not pair.version
    if not (unexplained or has_words_inside):
        return False
    # A comment stands in the issue of its subject, and may start on the same page, but other people write it.
    if pair.authors == Overlap.NONE:
        return not pair.on_own_page
    return not pair.is_placed


def _titles_differ_in_substance(pair: Comparison) -> bool:
    """Whether the titles differ in words that may matter.

    Other records in the project can add this doubt but not lift it, so they never make unlike titles merge.
    """
    title = pair.title
    if pair.in_one_catalogue and title.similarity < Similarity.EQUAL and not pair.is_placed:
        return True
    if title.similarity >= Similarity.RESPELLED:
        has_other_signs = not pair.same_page and signs_differ(pair.a.data["title"], pair.b.data["title"])
        return has_other_signs or _may_be_no_typo(pair)
    if pair.on_own_page:
        return title.is_unlike and pair.authors < Overlap.MOST
    if pair.is_cut_off or pair.is_one_text_on_one_page:
        return False
    if title.is_unlike or _has_replaced_words(pair):
        return True
    if pair.is_placed:
        # One team's abstracts stand side by side, with titles that differ in a few words.
        may_be_neighbours = pair.may_share_page and pair.pages != "missing"
        return may_be_neighbours and pair.titles_differ and title.score < _NEARLY_ALL_WORDS
    is_narrower = title.narrowed and not pair.lost_subtitle
    if title.sequel or pair.a.part != pair.b.part or is_narrower:
        return True
    if title.similarity != Similarity.REWORDED:
        return False
    # A citation garbles a title, and a journal edits a preprint's. Two catalogues do neither.
    may_be_edited = (pair.has_citation and title.in_order) or bool(pair.version)
    return title.score < _MOST_WORDS or not may_be_edited


def _may_be_no_typo(pair: Comparison) -> bool:
    """Whether a word that passes for a typo may be another word, and nothing but the title shows that it is not."""
    has_loose_title = pair.a.is_bare or pair.b.is_bare
    if pair.title.similarity == Similarity.EQUAL or has_loose_title or pair.is_placed:
        return False
    return pair.abstract != "equal" and has_lookalikes(pair.a.title, pair.b.title)


def _has_replaced_words(pair: Comparison) -> bool:
    """Whether a word or a number stands in place of another, and that is no slip of a citation or of a preprint."""
    title = pair.title
    if not (title.numbers_differ or title.swapped):
        return False
    looks_like_slip = pair.is_placed or (title.is_miscopied and not title.numbers_differ)
    return not (looks_like_slip and (pair.has_citation or pair.version))


def _share_only_a_topic(pair: Comparison) -> bool:
    """Whether they share too few words. In a search on one topic, many titles hold another, and teams overlap."""
    are_versions_by_large_team = bool(pair.version) and pair.shared_authors >= _LARGE_TEAM
    if pair.title.similarity >= Similarity.RESPELLED or pair.same_page or are_versions_by_large_team:
        return False
    has_same_leads = pair.authors >= Overlap.MOST and share_leads(pair.a.byline, pair.b.byline)
    if pair.authors == Overlap.ALL or has_same_leads:
        in_one_place = pair.same_issue or (pair.year == "equal" and pair.venue >= VenueMatch.SIMILAR)
        return pair.shared_words < _SHARED_BY_ONE_TEAM and not in_one_place
    if pair.title.similarity != Similarity.CONTAINED:
        return pair.shared_words < _SHARED_HERE_AND_THERE
    return pair.shared_words < (_SHARED_IN_ONE_ISSUE if pair.same_issue else _SHARED_AS_A_PHRASE)


def _is_unplaced_heading(pair: Comparison) -> bool:
    if pair.own_words:
        return False
    same_pages = pair.same_page and (pair.issue == "equal" or pair.a.place.pages == pair.b.place.pages)
    if pair.authors >= Overlap.MOST:
        return not (same_pages or pair.same_issue or pair.abstract == "equal")
    return not (same_pages and pair.venue >= VenueMatch.SIMILAR and pair.authors == Overlap.MISSING)


# The other fields


def _in_two_registers(pair: Comparison) -> bool:
    if pair.registration != "conflict":
        return False
    cites_the_other = not set(pair.a.data["registration_numbers"]).isdisjoint(pair.b.data["registration_numbers"])
    return cites_the_other or pair.title.similarity >= Similarity.EXTENDED


def _cite_other_trials(pair: Comparison) -> bool:
    if pair.abstract == "missing" or pair.is_placed:
        return False
    return compare_trials(pair.a.data["abstract"], pair.b.data["abstract"]) == "conflict"


def _have_other_authors(pair: Comparison) -> bool:
    has_long_title = pair.own_words >= _LONG_TITLE
    if pair.authors == Overlap.SOME:
        return not (has_long_title or pair.is_placed or pair.has_citation)
    # One issue does not print two papers with one long title, but it does print several letters under one.
    stands_alone = pair.on_own_page or (pair.same_issue and pair.pages == "missing")
    return pair.authors == Overlap.NONE and not (has_long_title and stands_alone)


def _are_pages_at_two_addresses(pair: Comparison) -> bool:
    are_unsigned_pages = pair.a.type == pair.b.type == "webpage" and pair.authors == Overlap.MISSING
    return are_unsigned_pages and differ(pair.a.data.get("url"), pair.b.data.get("url"))


def _is_book_and_article(pair: Comparison) -> bool:
    book, other = (pair.a, pair.b) if pair.a.is_book else (pair.b, pair.a)
    if not book.is_book or other.is_book or other.is_citation or pair.same_page or pair.isbn == "equal":
        return False
    return bool(other.venue.name) and pair.venue < VenueMatch.SIMILAR


def _details_conflict(pair: Comparison) -> bool:
    conflicts = (pair.volume, pair.issue, pair.pages, pair.doi).count("conflict")
    if pair.version or not conflicts:
        return False
    is_title_weak = pair.title.similarity < Similarity.CONTAINED or pair.own_words < _SHORT_TITLE
    if conflicts > 1 or is_title_weak:
        return True
    if pair.pages == "conflict":
        # Databases turn "21-8" round into "8-21", and some give only the last page.
        is_same_text = pair.title.similarity >= Similarity.RESPELLED and pair.authors == Overlap.ALL
        return not (is_same_text and pair.abstract != "conflict" and pair.a.place.pages.touches(pair.b.place.pages))
    if pair.doi == "conflict":
        is_confirmed = pair.same_page and "equal" in (pair.issue, pair.abstract)
        return not (pair.on_own_page or is_confirmed)
    # One slip in the volume or the issue is outweighed by the pages, or by the abstract.
    in_one_year_of_one_venue = pair.venue >= VenueMatch.SIMILAR and pair.year == "equal"
    return not (in_one_year_of_one_venue and "equal" in (pair.pages, pair.abstract))


def _have_other_years(pair: Comparison) -> bool:
    a, b = pair.a, pair.b
    if pair.is_placed or not differ(a.year, b.year) or pair.version == "review-update":
        return False
    if pair.version:
        early, late = sorted((a, b), key=lambda paper: (paper.stage != Stage.WORKING_PAPER, paper.year))
        shortest_wait = -_LATEST_POSTING if pair.title.similarity >= Similarity.RESPELLED else 0
        return not shortest_wait <= late.year - early.year <= _LONGEST_WAIT
    if pair.year == "conflict":
        return True
    # Ahead of print, or in a search engine, a paper often has the year before that of its volume.
    one_is_early = pair.one_lacks_volume or a.stage != b.stage or bool(a.doi) != bool(b.doi)
    may_slip = one_is_early and not pair.venues_differ and not pair.has_meeting_abstract
    return not (may_slip or "equal" in (pair.volume, pair.pages))


def _have_other_venues(pair: Comparison) -> bool:
    a, b = pair.a, pair.b
    if pair.version or "equal" in (pair.volume, pair.pages) or not pair.venues_differ:
        return False
    if pair.venue == VenueMatch.DISTINCT or pair.has_meeting_abstract:
        return True
    # A citation's venue is often a fragment, and catalogues name one conference in ways that have no word in common.
    is_meeting = (a.venue.is_meeting or b.venue.is_meeting) and not (a.place.volume or b.place.volume)
    has_loose_name = is_meeting or a.venue.is_cut or b.venue.is_cut
    return not (pair.has_citation or (has_loose_name and pair.year == "equal"))


TWO_DOIS = PairRule("two-dois", "review", "Each has its own DOI, and the titles are unlike.", _has_two_dois)
OTHER_REGISTER = PairRule(
    "other-register", "review", "They may be one trial, entered in two registers.", _in_two_registers
)
NEW_TITLE = PairRule("new-title", "review", "The same authors and abstract under another title.", _is_retitled)
CONFLICTING_DETAILS = PairRule(
    "conflicting-details",
    "review",
    "Much agrees, but the year, volume, issue, pages or an identifier does not.",
    _details_conflict,
)
LITTLE_EVIDENCE = PairRule(
    "little-evidence",
    "review",
    "Some details agree, but too few to be sure.",
    lambda pair: pair.title.similarity == Similarity.MISSING,
)
OTHER_VENUE = PairRule("other-venue", "review", "The journals or conferences seem to differ.", _have_other_venues)

WITH_IDENTIFIER = (TWO_DOIS, TWO_ITEMS, SHARED_DOI, SHARED_PMID)
"""The doubts on records that share a DOI, a PubMed ID or the number of an entry, which answers all other doubts."""

WITHOUT_IDENTIFIER = (
    TWO_DOIS,
    OTHER_REGISTER,
    NEW_TITLE,
    PairRule(
        "other-number",
        "separate",
        "The titles differ in a number, such as a year, a dose or a phase.",
        lambda pair: pair.title.numbers_differ and not (pair.is_placed or pair.version or pair.has_citation),
    ),
    PairRule("other-trial", "separate", "The abstracts cite different trial registrations.", _cite_other_trials),
    PairRule("two-arxiv-numbers", "review", TWO_ARXIV_NUMBERS, lambda pair: have_two_arxiv_numbers(pair.a, pair.b)),
    LITTLE_EVIDENCE,
    PairRule("similar-title", "review", "The titles differ in words that may matter.", _titles_differ_in_substance),
    PairRule(
        "added-words",
        "review",
        "One title has more words, and nothing explains them. It may be a correction, a reply or another companion.",
        _has_unexplained_words,
    ),
    PairRule(
        "common-title",
        "review",
        "Many items have such a title, and nothing shows that these two are the same one.",
        _is_unplaced_heading,
    ),
    PairRule(
        "same-topic",
        "review",
        "The titles differ, and what they and the authors share may be only a topic and a team.",
        _share_only_a_topic,
    ),
    PairRule(
        "book-and-article", "review", "One is a book, and the other is in a journal or a volume.", _is_book_and_article
    ),
    PairRule(
        "two-isbns", "review", "Their ISBNs differ, as those of two books do.", lambda pair: pair.isbn == "conflict"
    ),
    PairRule("other-authors", "review", "Few or no authors are on both records.", _have_other_authors),
    PairRule(
        "other-address", "review", "They are unsigned web pages at different addresses.", _are_pages_at_two_addresses
    ),
    CONFLICTING_DETAILS,
    PairRule("other-year", "review", "The years differ, and nothing explains it.", _have_other_years),
    OTHER_VENUE,
    PairRule(
        "other-abstract",
        "review",
        "The abstracts differ, and the titles are not quite the same.",
        lambda pair: (
            pair.abstract == "conflict" and pair.title.similarity < Similarity.RESPELLED and not pair.is_placed
        ),
    ),
)

ALWAYS_ASKED = (TWO_DOIS, SHARED_DOI, SHARED_PMID, OTHER_REGISTER, NEW_TITLE)
"""The labelled sets have too few such pairs for the score to know them, so a low score does not dismiss one."""


def doubt_on(pair: Comparison, is_eager: bool = False) -> PairRule | None:
    for rule in WITH_IDENTIFIER if pair.is_identified else WITHOUT_IDENTIFIER:
        is_waived = is_eager and (rule is OTHER_VENUE or (rule is LITTLE_EVIDENCE and pair.is_placed))
        if not is_waived and rule.holds(pair):
            return rule
    return None


def _are_at_own_places(pair: Comparison) -> bool:
    if pair.version or pair.is_identified or pair.same_page or pair.a.is_bare or pair.b.is_bare:
        return False
    conflicts = (pair.volume, pair.pages, pair.doi).count("conflict")
    # Under one title, a single conflict may be one database's slip.
    return conflicts > 1 or (conflicts == 1 and pair.titles_differ)


OWN_PLACE = PairRule(
    "own-place", "separate", "They are alike, but each was published at its own place.", _are_at_own_places
)
"""This rule takes the place of a question, since nobody would merge such a pair."""
