"""Turns a comparison into a judgement under a named rule."""

from typing import Literal

from webapp.engine.types import Judgement, Settings, Verdict
from webapp.kinds.papers.matching import distinctions
from webapp.kinds.papers.matching.abstracts import compare_trials
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.distinctions import Distinction
from webapp.kinds.papers.matching.doubts import doubt
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.rules import RULES
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.weights import THRESHOLDS, chance, weigh
from webapp.kinds.papers.matching.wording import Similarity

DIFFERENT = Judgement("separate", "different", 0.999, RULES["different"])
"""Stands for every pair that is too unlike to be worth a line in the log."""

_NEAR_MISS = 5.0
_OTHERWISE_ALIKE = 10.0
"""The weight at which a pair is put to review in spite of a distinction."""
_LONGEST_WAIT = 12
"""Years from a working paper to its publication."""


def decide(c: Comparison, settings: Settings, crowded: bool = False) -> Judgement:
    """`crowded` says that the pair's DOI is also on other works."""
    a, b = c.a, c.b
    if distinction := distinctions.in_kind(a, b):
        return _of_another_kind(c, distinction)
    if c.doi == "equal" or c.pmid == "equal":
        return _by_identifier(c, crowded)
    if distinction := distinctions.in_publication(a, b):
        return _published_apart(c, distinction)
    if (rule := distinctions.versions(a, b)) and _may_be_versions(c, rule):
        return _as_versions(c, rule, settings)
    return _by_weight(c, settings)


def _ruled(c: Comparison, verdict: Verdict, rule: str, confidence: float, relation: str = "") -> Judgement:
    sparse = _vague(c) if verdict == "merge" else ""
    return Judgement(verdict, rule, round(confidence, 3), RULES[rule], c.evidence(), relation, sparse=sparse)


def _of_another_kind(c: Comparison, distinction: Distinction) -> Judgement:
    similarity, by_same_people = c.title.similarity, c.authors >= Overlap.MOST
    if c.doi == "equal" and similarity < Similarity.REWORDED and not by_same_people:
        return _ruled(c, "review", "shared-doi", 0.02)
    if distinction.rule == "other-part":
        related = similarity >= Similarity.REWORDED or (by_same_people and similarity == Similarity.LOOSE)
    else:
        related = similarity >= Similarity.CONTAINED or (by_same_people and similarity >= Similarity.REWORDED)
    if c.doi == "equal" or (related and c.own_words > 0):
        return _ruled(c, "separate", distinction.rule, 0.95, distinction.relation)
    return DIFFERENT


def _published_apart(c: Comparison, distinction: Distinction) -> Judgement:
    if not distinction.relation and _is_retitled(c):
        return _ruled(c, "review", "new-title", 0.2)
    if c.title.similarity < Similarity.REWORDED or c.authors in (Overlap.NONE, Overlap.SOME) or c.own_words == 0:
        return DIFFERENT
    if c.title.similarity >= Similarity.RESPELLED and not distinction.relation and weigh(c) >= _OTHERWISE_ALIKE:
        return _ruled(c, "review", "conflicting-details", 0.5)
    return _ruled(c, "separate", distinction.rule, 0.99, distinction.relation)


def _by_identifier(c: Comparison, crowded: bool) -> Judgement:
    name = "doi" if c.doi == "equal" else "pmid"
    similarity, a, b = c.title.similarity, c.a, c.b
    # Two "Introduction"s in a book, or two letters under one heading, are told apart by their authors.
    namesakes = c.authors == Overlap.NONE and (c.own_words == 0 or c.pages == "conflict")
    if similarity >= Similarity.CONTAINED and not namesakes:
        return _ruled(c, "merge", f"same-{name}", 0.999)
    # One group's abstracts in a supplement, or one author's chapters, share both a DOI and authors.
    shared = crowded or c.pages == "conflict" or a.is_abstract or b.is_abstract or "chapter" in (a.type, b.type)
    if namesakes:
        agree = False
    elif similarity == Similarity.MISSING:
        agree = c.authors != Overlap.NONE and not shared
    elif shared:
        close = c.title.score >= 0.85 and not (c.title.numbers_differ or c.title.swapped)
        same_item = close or c.abstract == "equal" or (c.same_page and not c.may_share_page)
        agree = same_item and c.pages != "conflict" and c.authors >= Overlap.MOST
    else:
        unsigned = c.authors == Overlap.MISSING and (c.same_page or a.translated or b.translated)
        agree = c.authors >= Overlap.SOME or similarity >= Similarity.REWORDED or unsigned
    if agree:
        return _ruled(c, "merge", "same-doi-other-title" if name == "doi" else "same-pmid", 0.99)
    return _ruled(c, "review", f"shared-{name}", 0.3 if c.authors >= Overlap.MOST else 0.02)


def _may_be_versions(c: Comparison, rule: str) -> bool:
    if "" != c.a.series_id == c.b.series_id:
        return True
    if c.own_words == 0 or c.title.numbers_differ:
        return False
    if c.title.similarity >= Similarity.RESPELLED:
        # A Cochrane review may pass to a new team.
        return c.authors != Overlap.NONE or rule == "review-update"
    return c.authors >= Overlap.MOST and (c.title.similarity >= Similarity.EXTENDED or c.title.score >= 0.7)


def _as_versions(c: Comparison, rule: str, settings: Settings) -> Judgement:
    if settings["versions"] == "separate":
        return _ruled(c, "separate", rule, 0.95, "other version")
    if not _surely_versions(c, rule):
        if c.title.similarity < Similarity.RESPELLED:
            rule = "new-title" if _is_retitled(c) else "similar-title"
        return _ruled(c, "review", rule, 0.6)
    return _ruled(c, "review" if settings["versions"] == "review" else "merge", rule, 0.97)


def _surely_versions(c: Comparison, rule: str) -> bool:
    a, b, title = c.a, c.b, c.title
    if "" != a.series_id == b.series_id:
        return True
    if c.authors < Overlap.MOST or title.sequel or a.part != b.part:
        return False
    if c.authors == Overlap.MOST and c.shared_authors == 1 and c.own_words < 4:
        return False
    if rule == "review-update":
        return title.similarity >= Similarity.RESPELLED
    early, late = sorted((a, b), key=lambda paper: (paper.stage != Stage.WORKING_PAPER, paper.year))
    if a.year and b.year and not -2 <= late.year - early.year <= _LONGEST_WAIT:
        return False
    gained_subtitle = (c.lost_subtitle or c.is_cut_off) and c.own_words >= 3 and c.authors == Overlap.ALL
    return title.similarity >= Similarity.RESPELLED or gained_subtitle


def _is_retitled(c: Comparison) -> bool:
    if c.abstract not in ("equal", "close") or c.authors < Overlap.MOST or c.title.similarity >= Similarity.CONTAINED:
        return False
    # A study shown at two meetings has two abstracts.
    return c.title.similarity != Similarity.MISSING and not (
        c.a.is_abstract and c.b.is_abstract and c.venue < VenueMatch.SAME
    )


def _by_weight(c: Comparison, settings: Settings) -> Judgement:
    bar, weight, retitled = THRESHOLDS[settings["strictness"]], weigh(c), _is_retitled(c)
    if weight < _NEAR_MISS and not retitled:
        return DIFFERENT
    if not (c.same_page or c.same_issue):
        if c.title.numbers_differ and not retitled:
            return _ruled(c, "separate", "other-number", 0.9)
        if c.abstract != "missing" and compare_trials(c.a.data["abstract"], c.b.data["abstract"]) == "conflict":
            return _ruled(c, "separate", "other-trial", 0.97)
    hesitation = doubt(c, eager=settings["strictness"] == "eager")
    if retitled and not (c.same_page or c.same_issue):
        hesitation = "new-title"
    if weight >= bar.merge and not hesitation:
        return _ruled(c, "merge", _grounds(c), min(chance(weight + 1), 0.998))
    if retitled:
        return _ruled(c, "review", "new-title", 0.5)
    if weight >= bar.review:
        return _ruled(c, "review", hesitation or "little-evidence", min(chance(weight), 0.5 if hesitation else 0.99))
    return _ruled(c, "separate", hesitation or "different", 1 - chance(weight))


def _grounds(c: Comparison) -> str:
    if c.title.similarity <= Similarity.REWORDED:
        return "same-place" if c.same_page or c.same_issue else "same-title"
    if c.title.similarity <= Similarity.CONTAINED:
        return "longer-title"
    if c.same_page:
        return "same-citation"
    if c.year == "close" and c.venue >= VenueMatch.SIMILAR and bool(c.a.place.volume) != bool(c.b.place.volume):
        return "ahead-of-print"
    return "same-title"


def _vague(c: Comparison) -> Literal["", "a", "b", "both"]:
    """The side that leaves out what could tell the other from a namesake."""
    if c.title.similarity >= Similarity.RESPELLED and (c.doi == "equal" or c.same_page):
        return ""
    if c.left_over and (c.own_words == 0 or c.title.similarity < Similarity.RESPELLED):
        return "both"
    a, b = _says_less(c.a, c.b, c), _says_less(c.b, c.a, c)
    return "both" if a and b else "a" if a else "b" if b else ""


def _says_less(paper: Paper, other: Paper, c: Comparison) -> bool:
    is_shorter = c.title.similarity in (Similarity.CONTAINED, Similarity.EXTENDED) and len(paper.title) < len(
        other.title
    )
    if not paper.title or (is_shorter and (c.may_share_page or not c.same_page)):
        return True
    if Stage.WORKING_PAPER in (paper.stage, other.stage) and paper.stage != other.stage:
        return paper.stage < other.stage
    if c.doi == "equal" or c.same_page or (c.same_issue and c.own_words > 0):
        return False
    mine, theirs = paper.place, other.place
    return bool(
        (other.year and not paper.year and not mine.volume)
        or (theirs.volume and not mine.volume)
        or (theirs.issue and not mine.issue and not mine.pages.first)
        or (theirs.pages.first and not mine.pages.first)
        or (other.venue.name and not paper.venue.name)
        or (other.byline.surnames and not paper.byline.surnames)
    )
