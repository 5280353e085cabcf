"""The rules that read a comparison, in tables where the first that holds names the pair.

A rule's sentence says only what its test and its table establish. The names are part of the log's format.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from webapp.engine.types import Verdict
from webapp.kinds.papers.matching.abstracts import compare_trials
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.people import Overlap, share_leads
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.titles import signs_differ
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.vetoes import differ
from webapp.kinds.papers.matching.wording import Similarity

_LONGEST_WAIT = 12
"""Years from a working paper to its publication."""


class Rule(NamedTuple):
    name: str
    verdict: Verdict
    reason: str
    holds: Callable[[Comparison], object]


def first(rules: Sequence[Rule], c: Comparison) -> Rule | None:
    for rule in rules:
        if rule.holds(c):
            return rule
    return None


def _namesakes(c: Comparison) -> bool:
    """Two "Introduction"s in a book, or two letters under one heading, are told apart by their authors."""
    return c.authors == Overlap.NONE and (c.own_words == 0 or c.pages == "conflict")


def _titles_agree(c: Comparison) -> bool:
    return c.title.similarity >= Similarity.CONTAINED and not _namesakes(c)


def _details_agree(c: Comparison) -> bool:
    """Whether records that share an identifier, but not a title, are one publication."""
    if c.authors == Overlap.NONE or (c.year, c.volume, c.pages).count("conflict") > 1:
        return c.title.similarity >= Similarity.REWORDED and c.on_own_page
    # One group's abstracts in a supplement, or one author's chapters, share both a DOI and authors.
    if c.pages == "conflict" or c.a.is_abstract or c.b.is_abstract or "chapter" in (c.a.type, c.b.type):
        same_item = (c.title.score >= 0.85 and not c.title.is_marked) or c.abstract == "equal" or c.on_own_page
        return same_item and c.pages != "conflict" and c.authors >= Overlap.MOST
    is_vouched_for = c.same_page or c.a.translated or c.b.translated or c.title.similarity == Similarity.MISSING
    return c.authors >= Overlap.MOST or c.title.similarity >= Similarity.REWORDED or is_vouched_for


def _in_two_registers(c: Comparison) -> bool:
    a, b = c.a, c.b
    return differ(a.registration, b.registration) and (
        c.title.similarity >= Similarity.EXTENDED
        or not set(a.data["registration_numbers"]).isdisjoint(b.data["registration_numbers"])
    )


TWO_DOIS = Rule(
    "two-dois",
    "review",
    "Each has its own DOI, and the titles are unlike.",
    lambda c: c.doi == "conflict" and c.title.is_unlike and (c.pmid == "equal" or c.in_series),
)
SHARED_DOI = Rule(
    "shared-doi",
    "review",
    "The records share a DOI, but their titles or authors differ. Supplements and books often have one DOI.",
    lambda c: c.doi == "equal",
)
IDENTIFIERS = (
    TWO_DOIS,
    Rule("same-doi", "merge", "Same DOI, and the titles agree.", lambda c: c.doi == "equal" and _titles_agree(c)),
    Rule(
        "same-doi-other-title",
        "merge",
        "Same DOI, and the other details agree. One title is translated, changed or missing.",
        lambda c: c.doi == "equal" and _details_agree(c),
    ),
    SHARED_DOI,
    Rule(
        "same-pmid",
        "merge",
        "Same PubMed ID, and the title or the other details agree.",
        lambda c: c.pmid == "equal" and (_titles_agree(c) or _details_agree(c)),
    ),
    Rule(
        "shared-pmid",
        "review",
        "The records share a PubMed ID, but their titles or authors differ.",
        lambda c: c.pmid == "equal",
    ),
    Rule(
        "same-registration",
        "merge",
        "The same number in one trial register.",
        lambda c: c.a.registration and c.a.registration == c.b.registration,
    ),
    Rule(
        "same-page",
        "merge",
        "The titles differ, perhaps in language, but the same authors start on the same page of the same volume.",
        lambda c: (
            c.on_own_page
            and Similarity.MISSING < c.title.similarity <= Similarity.REWORDED
            and c.volume == "equal"
            and c.authors >= Overlap.SUBSET
            and c.venue != VenueMatch.DISTINCT
            and "conflict" not in (c.year, c.issue, c.doi, c.pmid)
        ),
    ),
    Rule("other-register", "review", "They may be one trial, entered in two registers.", _in_two_registers),
)


def _is_retitled(c: Comparison) -> bool:
    # A study shown at two meetings has two abstracts.
    at_two_meetings = c.a.is_abstract and c.b.is_abstract and c.venue < VenueMatch.SAME
    return (
        "abstract" in c.a.data
        and "abstract" in c.b.data
        and Similarity.MISSING < c.title.similarity < Similarity.CONTAINED
        and c.authors >= Overlap.MOST
        and c.abstract in ("equal", "close")
        and not (c.is_placed or at_two_meetings or (c.version and c.title.score >= 0.8))
    )


def title_in_doubt(c: Comparison) -> bool:
    """Other records in the project can add this doubt but not lift it, so they never make unlike titles merge."""
    title = c.title
    if c.in_one_catalogue and title.similarity < Similarity.EQUAL and not c.is_placed:
        return True
    if title.similarity >= Similarity.RESPELLED:
        return not c.same_page and signs_differ(c.a.data["title"], c.b.data["title"])
    if c.on_own_page:
        return title.is_unlike and (c.authors < Overlap.MOST or c.doi == "conflict")
    if c.is_cut_off:
        return False
    is_slip = (c.has_citation or c.version) and (c.is_placed or (title.is_miscopied and not title.numbers_differ))
    if title.is_unlike or ((title.numbers_differ or title.swapped) and not is_slip):
        return True
    if c.is_placed:
        # One team's abstracts stand side by side, with titles that differ in a few words.
        return (
            c.may_share_page and c.pages != "missing" and title.similarity < Similarity.CONTAINED and title.score < 0.8
        )
    if title.sequel or c.a.part != c.b.part or (title.narrowed and not c.lost_subtitle):
        return True
    # A citation garbles a title, and a journal edits a preprint's. Two catalogues do neither.
    is_reworded = title.similarity == Similarity.REWORDED
    return is_reworded and (title.score < 0.7 or not ((c.has_citation and title.in_order) or c.version))


def _one_topic(c: Comparison) -> bool:
    """In a search on one topic, many titles hold another, and their teams overlap."""
    if c.title.similarity >= Similarity.RESPELLED or c.same_page or (c.version and c.shared_authors > 2):
        return False
    if c.authors == Overlap.ALL or (c.authors >= Overlap.MOST and share_leads(c.a.byline, c.b.byline)):
        in_one_place = c.same_issue or (c.year == "equal" and c.venue >= VenueMatch.SIMILAR)
        return c.shared_words < 2.5 and not in_one_place
    return c.shared_words < (3 - c.same_issue if c.title.similarity == Similarity.CONTAINED else 5)


def _is_unplaced_heading(c: Comparison) -> bool:
    same_pages = c.same_page and (c.issue == "equal" or c.a.place.pages == c.b.place.pages)
    if c.authors >= Overlap.MOST:
        return c.own_words == 0 and not (same_pages or c.same_issue or c.abstract == "equal")
    return c.own_words == 0 and not (same_pages and c.venue >= VenueMatch.SIMILAR and c.authors == Overlap.MISSING)


def _other_authors(c: Comparison) -> bool:
    """One issue does not print two papers with one long title, but it does print several letters under one."""
    are_misread = c.own_words >= 4 and (c.on_own_page or (c.same_issue and c.pages == "missing"))
    is_thin = c.authors == Overlap.SOME and c.own_words < 4 and not (c.is_placed or c.has_citation)
    return is_thin or (c.authors == Overlap.NONE and not are_misread)


def _details_conflict(c: Comparison) -> bool:
    conflicts = (c.volume, c.issue, c.pages, c.doi).count("conflict")
    if c.version or not conflicts:
        return False
    if conflicts > 1 or c.pages == "conflict" or c.title.similarity < Similarity.CONTAINED or c.own_words < 3:
        return True
    if c.doi == "conflict":
        return not (c.on_own_page or (c.same_page and "equal" in (c.issue, c.abstract)))
    # One slip in the volume or the issue is outweighed by the pages, or by the abstract.
    return not (c.venue >= VenueMatch.SIMILAR and c.year == "equal" and "equal" in (c.pages, c.abstract))


def _other_year(c: Comparison) -> bool:
    a, b = c.a, c.b
    if c.is_placed or not differ(a.year, b.year) or c.version == "review-update":
        return False
    if c.version:
        early, late = sorted((a, b), key=lambda paper: (paper.stage != Stage.WORKING_PAPER, paper.year))
        earliest = -2 if c.title.similarity >= Similarity.RESPELLED else 0
        return not earliest <= late.year - early.year <= _LONGEST_WAIT
    # Ahead of print, or in a search engine, a paper often has the year before that of its volume.
    one_is_early = bool(a.place.volume) != bool(b.place.volume) or a.stage != b.stage or bool(a.doi) != bool(b.doi)
    may_slip = one_is_early and c.venue not in (VenueMatch.DISTINCT, VenueMatch.UNLIKE)
    is_explained = "equal" in (c.volume, c.pages) or (may_slip and not (a.is_abstract or b.is_abstract))
    return c.year == "conflict" or not is_explained


def _other_venue(c: Comparison) -> bool:
    a, b = c.a, c.b
    if c.version or "equal" in (c.volume, c.pages) or c.venue not in (VenueMatch.DISTINCT, VenueMatch.UNLIKE):
        return False
    # A citation's venue is often a fragment, and catalogues name one conference in ways that have no word in common.
    is_meeting = (a.venue.is_meeting or b.venue.is_meeting) and not (a.place.volume or b.place.volume)
    may_be_one = c.has_citation or (c.year == "equal" and (a.venue.is_cut or b.venue.is_cut or is_meeting))
    return c.venue == VenueMatch.DISTINCT or not may_be_one or a.is_abstract or b.is_abstract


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
OTHER_VENUE = Rule("other-venue", "review", "The journals or conferences seem to differ.", _other_venue)
DOUBTS = (
    NEW_TITLE,
    Rule(
        "other-number",
        "separate",
        "The titles differ in a number, such as a year, a dose or a phase.",
        lambda c: c.title.numbers_differ and not (c.is_placed or c.version or c.has_citation),
    ),
    Rule(
        "other-trial",
        "separate",
        "The abstracts cite different trial registrations.",
        lambda c: (
            c.abstract != "missing"
            and not c.is_placed
            and compare_trials(c.a.data["abstract"], c.b.data["abstract"]) == "conflict"
        ),
    ),
    LITTLE_EVIDENCE,
    Rule("similar-title", "review", "The titles differ in words that may matter.", title_in_doubt),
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
        _one_topic,
    ),
    Rule("other-authors", "review", "Few or no authors are on both records.", _other_authors),
    Rule(
        "other-address",
        "review",
        "They are unsigned web pages at different addresses.",
        lambda c: (
            c.a.type == c.b.type == "webpage"
            and c.authors == Overlap.MISSING
            and differ(c.a.data.get("url"), c.b.data.get("url"))
        ),
    ),
    CONFLICTING_DETAILS,
    Rule("other-year", "review", "The years differ, and nothing explains it.", _other_year),
    OTHER_VENUE,
    Rule(
        "other-abstract",
        "review",
        "The abstracts differ, and the titles are not quite the same.",
        lambda c: c.abstract == "conflict" and c.title.similarity < Similarity.RESPELLED and not c.is_placed,
    ),
)
"""Whatever its score, a pair is not merged while one of these holds."""

VERSIONS = (
    Rule(
        "preprint-version",
        "merge",
        "A preprint or working paper, and another version of it.",
        lambda c: c.version == "preprint-version",
    ),
    Rule("review-update", "merge", "Two versions of one Cochrane review.", lambda c: c.version == "review-update"),
)
GROUNDS = (
    *VERSIONS,
    Rule(
        "same-place",
        "merge",
        "The titles differ or one is missing, but the same authors stand at the same place in the journal.",
        lambda c: c.title.similarity <= Similarity.REWORDED and c.is_placed and c.authors >= Overlap.MOST,
    ),
    Rule(
        "reworded-title",
        "merge",
        "The titles share most of their words, and the other details bear that out.",
        lambda c: c.title.similarity <= Similarity.REWORDED,
    ),
    Rule(
        "longer-title",
        "merge",
        "One title is the other with more words, such as a subtitle, and the other details bear that out.",
        lambda c: c.title.similarity <= Similarity.CONTAINED,
    ),
    Rule(
        "title-in-citation",
        "merge",
        "The titles agree, apart from authors' names or a venue that ran into one of them.",
        lambda c: c.has_debris,
    ),
    Rule(
        "same-citation",
        "merge",
        "The titles agree, and so do the venue or volume and the pages.",
        lambda c: c.same_page,
    ),
    Rule(
        "ahead-of-print",
        "merge",
        "The same title and venue, once ahead of print and once with its volume.",
        lambda c: (
            c.year == "close" and c.venue >= VenueMatch.SIMILAR and bool(c.a.place.volume) != bool(c.b.place.volume)
        ),
    ),
    Rule("same-title", "merge", "The titles agree, and the other details bear that out.", lambda c: True),
)
"""These name a merge that the score made."""
