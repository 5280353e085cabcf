"""What keeps a pair from merging, whatever its score. In each table, the first rule that holds names the pair."""

from webapp.kinds.papers.matching.abstracts import compare_trials
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.language import foreign_script
from webapp.kinds.papers.matching.people import Overlap, share_leads
from webapp.kinds.papers.matching.rules import Rule
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.titles import signs_differ
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.vetoes import TWO_ARXIV_NUMBERS, differ, have_two_arxiv_numbers
from webapp.kinds.papers.matching.wording import Similarity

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


def _are_two_items(c: Comparison) -> bool:
    """Whether they are plainly two items of the supplement or the book whose DOI they carry."""
    if c.doi != "equal" or not c.titles_differ or c.is_translation:
        return False
    has_own_pages = c.pages == "conflict"
    has_own_abstract = c.abstract == "conflict" and not c.on_own_page
    if c.title.is_unlike or (c.title.is_marked and not c.same_page):
        return has_own_pages or has_own_abstract
    return has_own_pages and has_own_abstract


def identifier_is_contradicted(c: Comparison) -> bool:
    if c.titles_differ:
        return not _is_one_item_under_two_titles(c)
    if c.title.similarity == Similarity.MISSING:
        return c.authors == Overlap.NONE or c.pages == "conflict" or _is_far_apart(c)
    # Two "Introduction"s in a book, or two letters under one heading, are told apart by their authors.
    are_namesakes = c.authors == Overlap.NONE and (c.own_words == 0 or c.pages == "conflict")
    is_companion = c.pages == "conflict" and not all(addition.is_explained for addition in c.additions)
    are_two_texts = c.pages == c.abstract == "conflict"
    return are_namesakes or is_companion or are_two_texts


def _has_names_in_two_scripts(c: Comparison) -> bool:
    return foreign_script(c.a.data.get("authors", "")) != foreign_script(c.b.data.get("authors", ""))


def _is_far_apart(c: Comparison) -> bool:
    return (c.year, c.volume, c.pages).count("conflict") > 1


def _is_one_item_under_two_titles(c: Comparison) -> bool:
    # Names in another script often cannot be compared.
    by_others = c.authors == Overlap.NONE and not (c.is_translation and _has_names_in_two_scripts(c))
    if by_others or _is_far_apart(c):
        return c.on_own_page and (c.is_translation or not c.title.is_unlike)
    if c.on_own_page:
        return True
    if c.pages == "conflict":
        # A journal in two languages may number the pages of each apart.
        return c.is_translation and c.authors >= Overlap.SUBSET and c.abstract != "conflict"
    same_team = c.authors >= Overlap.MOST
    is_light_edit = c.title.score >= _NEARLY_ALL_WORDS and not c.title.is_marked
    if c.abstract == "conflict":
        return same_team and is_light_edit and c.same_page
    if c.is_translation:
        return c.authors != Overlap.SOME or c.same_page
    if c.abstract == "equal":
        return same_team or c.same_page
    # One team's abstracts in a supplement, or one author's chapters, share both a DOI and authors.
    if c.has_meeting_abstract or c.has_chapter:
        return same_team and is_light_edit
    is_reworded = not (c.title.is_unlike or c.title.is_marked)
    return c.same_page or is_reworded or (same_team and not c.both_in_english)


TWO_ITEMS = Rule(
    "two-items",
    "separate",
    "They share a DOI, as the items of a supplement or a book do, but each has its own title, and pages or abstract.",
    _are_two_items,
)
SHARED_DOI = Rule(
    "shared-doi",
    "review",
    "The records share a DOI, but other details contradict it. Supplements and books often have one DOI.",
    lambda c: c.doi == "equal" and identifier_is_contradicted(c),
)
SHARED_PMID = Rule(
    "shared-pmid",
    "review",
    "The records share a PubMed ID, but other details contradict it.",
    lambda c: c.pmid == "equal" and identifier_is_contradicted(c),
)


# Titles


def _has_two_dois(c: Comparison) -> bool:
    """Whether something ties two records together that have a DOI and a title of their own."""
    if c.doi != "conflict" or not c.title.is_unlike:
        return False
    by_one_team_on_one_page = c.same_page and c.authors >= Overlap.MOST and (c.is_translation or c.on_own_page)
    return c.pmid == "equal" or c.in_series or by_one_team_on_one_page


def _is_retitled(c: Comparison) -> bool:
    if not c.titles_differ or c.is_placed or "abstract" not in c.a.data or "abstract" not in c.b.data:
        return False
    # A study shown at two meetings has two abstracts.
    at_two_meetings = c.a.is_abstract and c.b.is_abstract and c.venue < VenueMatch.SAME
    is_edited_version = bool(c.version) and c.title.score >= _NEARLY_ALL_WORDS
    if at_two_meetings or is_edited_version:
        return False
    return c.authors >= Overlap.MOST and c.abstract in ("equal", "close")


def _has_unexplained_words(c: Comparison) -> bool:
    """A longer title is taken for another item, such as a correction, unless something explains its added words."""
    if c.has_citation:
        return False
    if c.names_companion:
        return True
    unexplained = [addition for addition in c.additions if not addition.is_explained]
    if c.has_debris:
        unexplained = [addition for addition in unexplained if addition.is_before]
    has_words_inside = c.title.similarity == Similarity.EXTENDED and any(c.title.unmatched) and not c.version
    if not (unexplained or has_words_inside):
        return False
    # A comment stands in the issue of its subject, and may start on the same page, but other people write it.
    if c.authors == Overlap.NONE:
        return not c.on_own_page
    return not c.is_placed


def _titles_differ_in_substance(c: Comparison) -> bool:
    """Other records in the project can add this doubt but not lift it, so they never make unlike titles merge."""
    title = c.title
    if c.in_one_catalogue and title.similarity < Similarity.EQUAL and not c.is_placed:
        return True
    if title.similarity >= Similarity.RESPELLED:
        return not c.same_page and signs_differ(c.a.data["title"], c.b.data["title"])
    if c.on_own_page:
        return title.is_unlike and c.authors < Overlap.MOST
    if c.is_cut_off or c.is_one_text_on_one_page:
        return False
    if title.is_unlike or _has_replaced_words(c):
        return True
    if c.is_placed:
        # One team's abstracts stand side by side, with titles that differ in a few words.
        may_be_neighbours = c.may_share_page and c.pages != "missing"
        return may_be_neighbours and c.titles_differ and title.score < _NEARLY_ALL_WORDS
    is_narrower = title.narrowed and not c.lost_subtitle
    if title.sequel or c.a.part != c.b.part or is_narrower:
        return True
    if title.similarity != Similarity.REWORDED:
        return False
    # A citation garbles a title, and a journal edits a preprint's. Two catalogues do neither.
    may_be_edited = (c.has_citation and title.in_order) or bool(c.version)
    return title.score < _MOST_WORDS or not may_be_edited


def _has_replaced_words(c: Comparison) -> bool:
    """Whether a word or a number stands in place of another, and that is no slip of a citation or of a preprint."""
    title = c.title
    if not (title.numbers_differ or title.swapped):
        return False
    looks_like_slip = c.is_placed or (title.is_miscopied and not title.numbers_differ)
    return not (looks_like_slip and (c.has_citation or c.version))


def _share_only_a_topic(c: Comparison) -> bool:
    """In a search on one topic, many titles hold another, and their teams overlap."""
    are_versions_by_large_team = bool(c.version) and c.shared_authors >= _LARGE_TEAM
    if c.title.similarity >= Similarity.RESPELLED or c.same_page or are_versions_by_large_team:
        return False
    has_same_leads = c.authors >= Overlap.MOST and share_leads(c.a.byline, c.b.byline)
    if c.authors == Overlap.ALL or has_same_leads:
        in_one_place = c.same_issue or (c.year == "equal" and c.venue >= VenueMatch.SIMILAR)
        return c.shared_words < _SHARED_BY_ONE_TEAM and not in_one_place
    if c.title.similarity != Similarity.CONTAINED:
        return c.shared_words < _SHARED_HERE_AND_THERE
    return c.shared_words < (_SHARED_IN_ONE_ISSUE if c.same_issue else _SHARED_AS_A_PHRASE)


def _is_unplaced_heading(c: Comparison) -> bool:
    if c.own_words:
        return False
    same_pages = c.same_page and (c.issue == "equal" or c.a.place.pages == c.b.place.pages)
    if c.authors >= Overlap.MOST:
        return not (same_pages or c.same_issue or c.abstract == "equal")
    return not (same_pages and c.venue >= VenueMatch.SIMILAR and c.authors == Overlap.MISSING)


# The other fields


def _in_two_registers(c: Comparison) -> bool:
    if c.registration != "conflict":
        return False
    cites_the_other = not set(c.a.data["registration_numbers"]).isdisjoint(c.b.data["registration_numbers"])
    return cites_the_other or c.title.similarity >= Similarity.EXTENDED


def _cite_other_trials(c: Comparison) -> bool:
    if c.abstract == "missing" or c.is_placed:
        return False
    return compare_trials(c.a.data["abstract"], c.b.data["abstract"]) == "conflict"


def _have_other_authors(c: Comparison) -> bool:
    has_long_title = c.own_words >= _LONG_TITLE
    if c.authors == Overlap.SOME:
        return not (has_long_title or c.is_placed or c.has_citation)
    # One issue does not print two papers with one long title, but it does print several letters under one.
    stands_alone = c.on_own_page or (c.same_issue and c.pages == "missing")
    return c.authors == Overlap.NONE and not (has_long_title and stands_alone)


def _are_pages_at_two_addresses(c: Comparison) -> bool:
    are_unsigned_pages = c.a.type == c.b.type == "webpage" and c.authors == Overlap.MISSING
    return are_unsigned_pages and differ(c.a.data.get("url"), c.b.data.get("url"))


def _is_book_and_article(c: Comparison) -> bool:
    book, other = (c.a, c.b) if c.a.is_book else (c.b, c.a)
    if not book.is_book or other.is_book or other.is_citation or c.same_page or c.isbn == "equal":
        return False
    return bool(other.venue.name) and c.venue < VenueMatch.SIMILAR


def _details_conflict(c: Comparison) -> bool:
    conflicts = (c.volume, c.issue, c.pages, c.doi).count("conflict")
    if c.version or not conflicts:
        return False
    is_title_weak = c.title.similarity < Similarity.CONTAINED or c.own_words < _SHORT_TITLE
    if conflicts > 1 or is_title_weak:
        return True
    if c.pages == "conflict":
        # Databases turn "21-8" round into "8-21", and some give only the last page.
        is_same_text = c.title.similarity >= Similarity.RESPELLED and c.authors == Overlap.ALL
        return not (is_same_text and c.abstract != "conflict" and c.a.place.pages.touches(c.b.place.pages))
    if c.doi == "conflict":
        is_confirmed = c.same_page and "equal" in (c.issue, c.abstract)
        return not (c.on_own_page or is_confirmed)
    # One slip in the volume or the issue is outweighed by the pages, or by the abstract.
    in_one_year_of_one_venue = c.venue >= VenueMatch.SIMILAR and c.year == "equal"
    return not (in_one_year_of_one_venue and "equal" in (c.pages, c.abstract))


def _have_other_years(c: Comparison) -> bool:
    a, b = c.a, c.b
    if c.is_placed or not differ(a.year, b.year) or c.version == "review-update":
        return False
    if c.version:
        early, late = sorted((a, b), key=lambda paper: (paper.stage != Stage.WORKING_PAPER, paper.year))
        shortest_wait = -_LATEST_POSTING if c.title.similarity >= Similarity.RESPELLED else 0
        return not shortest_wait <= late.year - early.year <= _LONGEST_WAIT
    if c.year == "conflict":
        return True
    # Ahead of print, or in a search engine, a paper often has the year before that of its volume.
    one_is_early = c.one_lacks_volume or a.stage != b.stage or bool(a.doi) != bool(b.doi)
    may_slip = one_is_early and not c.venues_differ and not c.has_meeting_abstract
    return not (may_slip or "equal" in (c.volume, c.pages))


def _have_other_venues(c: Comparison) -> bool:
    a, b = c.a, c.b
    if c.version or "equal" in (c.volume, c.pages) or not c.venues_differ:
        return False
    if c.venue == VenueMatch.DISTINCT or c.has_meeting_abstract:
        return True
    # A citation's venue is often a fragment, and catalogues name one conference in ways that have no word in common.
    is_meeting = (a.venue.is_meeting or b.venue.is_meeting) and not (a.place.volume or b.place.volume)
    has_loose_name = is_meeting or a.venue.is_cut or b.venue.is_cut
    return not (c.has_citation or (has_loose_name and c.year == "equal"))


TWO_DOIS = Rule("two-dois", "review", "Each has its own DOI, and the titles are unlike.", _has_two_dois)
OTHER_REGISTER = Rule("other-register", "review", "They may be one trial, entered in two registers.", _in_two_registers)
NEW_TITLE = Rule("new-title", "review", "The same authors and abstract under another title.", _is_retitled)
CONFLICTING_DETAILS = Rule(
    "conflicting-details",
    "review",
    "Much agrees, but the year, volume, issue, pages or an identifier does not.",
    _details_conflict,
)
LITTLE_EVIDENCE = Rule(
    "little-evidence",
    "review",
    "Some details agree, but too few to be sure.",
    lambda c: c.title.similarity == Similarity.MISSING,
)
OTHER_VENUE = Rule("other-venue", "review", "The journals or conferences seem to differ.", _have_other_venues)

WITH_IDENTIFIER = (TWO_DOIS, TWO_ITEMS, SHARED_DOI, SHARED_PMID)
"""For records that share a DOI, a PubMed ID or the number of an entry. It answers all the other doubts."""

WITHOUT_IDENTIFIER = (
    TWO_DOIS,
    OTHER_REGISTER,
    NEW_TITLE,
    Rule(
        "other-number",
        "separate",
        "The titles differ in a number, such as a year, a dose or a phase.",
        lambda c: c.title.numbers_differ and not (c.is_placed or c.version or c.has_citation),
    ),
    Rule("other-trial", "separate", "The abstracts cite different trial registrations.", _cite_other_trials),
    Rule("two-arxiv-numbers", "review", TWO_ARXIV_NUMBERS, lambda c: have_two_arxiv_numbers(c.a, c.b)),
    LITTLE_EVIDENCE,
    Rule("similar-title", "review", "The titles differ in words that may matter.", _titles_differ_in_substance),
    Rule(
        "added-words",
        "review",
        "One title has more words, and nothing explains them. It may be a correction, a reply or another companion.",
        _has_unexplained_words,
    ),
    Rule(
        "common-title",
        "review",
        "Many items have such a title, and nothing shows that these two are the same one.",
        _is_unplaced_heading,
    ),
    Rule(
        "same-topic",
        "review",
        "The titles differ, and what they and the authors share may be only a topic and a team.",
        _share_only_a_topic,
    ),
    Rule(
        "book-and-article", "review", "One is a book, and the other is in a journal or a volume.", _is_book_and_article
    ),
    Rule("two-isbns", "review", "Their ISBNs differ, as those of two books do.", lambda c: c.isbn == "conflict"),
    Rule("other-authors", "review", "Few or no authors are on both records.", _have_other_authors),
    Rule("other-address", "review", "They are unsigned web pages at different addresses.", _are_pages_at_two_addresses),
    CONFLICTING_DETAILS,
    Rule("other-year", "review", "The years differ, and nothing explains it.", _have_other_years),
    OTHER_VENUE,
    Rule(
        "other-abstract",
        "review",
        "The abstracts differ, and the titles are not quite the same.",
        lambda c: c.abstract == "conflict" and c.title.similarity < Similarity.RESPELLED and not c.is_placed,
    ),
)

ALWAYS_ASKED = (TWO_DOIS, SHARED_DOI, SHARED_PMID, OTHER_REGISTER, NEW_TITLE)
"""The labelled sets have too few such pairs for the score to know them, so a low score does not dismiss one."""


def doubt_on(c: Comparison, is_eager: bool = False) -> Rule | None:
    for rule in WITH_IDENTIFIER if c.is_identified else WITHOUT_IDENTIFIER:
        is_waived = is_eager and (rule is OTHER_VENUE or (rule is LITTLE_EVIDENCE and c.is_placed))
        if not is_waived and rule.holds(c):
            return rule
    return None


def _are_at_own_places(c: Comparison) -> bool:
    if c.version or c.is_identified or c.same_page or c.a.is_bare or c.b.is_bare:
        return False
    conflicts = (c.volume, c.pages, c.doi).count("conflict")
    # Under one title, a single conflict may be one database's slip.
    return conflicts > 1 or (conflicts == 1 and c.titles_differ)


OWN_PLACE = Rule(
    "own-place", "separate", "They are alike, but each was published at its own place.", _are_at_own_places
)
"""It takes the place of a question, since nobody would merge such a pair."""
