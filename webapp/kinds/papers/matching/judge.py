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
from webapp.kinds.papers.matching.venues import Kinship
from webapp.kinds.papers.matching.weights import BARS, chance, weigh
from webapp.kinds.papers.matching.wording import Likeness

DIFFERENT = Judgement("separate", "different", 0.999, RULES["different"])
"""Stands for every pair that is too unlike to be worth a line in the log."""

_NEAR_MISS = 5.0
_LONGEST_WAIT = 12
"""Years from a working paper to its publication."""


def judge(c: Comparison, settings: Settings, crowded: bool = False) -> Judgement:
    """`crowded` says that the pair's DOI is also on other works."""
    a, b = c.a, c.b
    if distinction := distinctions.in_kind(a, b):
        return _distinct(c, distinction)
    if c.doi == "equal" or c.pmid == "equal":
        return _by_identifier(c, crowded)
    if distinction := distinctions.in_publication(a, b):
        return _distinct(c, distinction)
    if (rule := distinctions.versions(a, b)) and (judgement := _as_versions(c, rule, settings)):
        return judgement
    return _by_weight(c, settings)


def _ruled(c: Comparison, verdict: Verdict, rule: str, confidence: float, relation: str = "") -> Judgement:
    vague = _vague(c) if verdict == "merge" else ""
    return Judgement(verdict, rule, round(confidence, 3), RULES[rule], c.evidence(), relation, vague=vague)


def _distinct(c: Comparison, distinction: Distinction) -> Judgement:
    rule, relation = distinction
    likeness = c.title.likeness
    if c.doi == "equal" and likeness < Likeness.REWORDED:
        return _ruled(c, "review", "shared-doi", 0.05)
    if rule in ("notice", "other-part"):
        alike = likeness >= Likeness.EXTENDED or (
            likeness >= Likeness.LOOSE and c.authors >= Overlap.MOST and bool(c.a.part)
        )
        alike = alike or (likeness == Likeness.REWORDED and c.authors >= Overlap.MOST)
    else:
        alike = likeness >= Likeness.REWORDED and c.authors not in (Overlap.NONE, Overlap.SOME)
    if c.doi == "equal" or (alike and c.own_words > 0):
        if not relation and likeness >= Likeness.RESPELLED and weigh(c) >= 9:
            return _ruled(c, "review", "conflicting-details", 0.4)
        return _ruled(c, "separate", rule, 0.97, relation)
    return DIFFERENT


def _by_identifier(c: Comparison, crowded: bool) -> Judgement:
    name = "doi" if c.doi == "equal" else "pmid"
    likeness, a, b = c.title.likeness, c.a, c.b
    if likeness >= Likeness.CONTAINED and (c.own_words > 0 or c.authors != Overlap.NONE):
        if c.pages != "conflict" or c.authors != Overlap.NONE:
            return _ruled(c, "merge", f"same-{name}", 0.999)
    # One group's abstracts in a supplement, or one author's chapters, share a DOI and authors.
    shared = crowded or c.pages == "conflict" or a.is_abstract or b.is_abstract or "chapter" in (a.type, b.type)
    if likeness == Likeness.MISSING:
        agree = c.authors != Overlap.NONE and not shared
    elif shared:
        close = likeness >= Likeness.REWORDED and c.title.score >= 0.85 and not c.title.numbers_differ
        agree = c.pages != "conflict" and c.authors >= Overlap.MOST and (c.abstract == "equal" or close)
    else:
        agree = (
            c.authors >= Overlap.SOME or likeness >= Likeness.REWORDED or (c.authors == Overlap.MISSING and c.same_page)
        )
    if agree:
        return _ruled(c, "merge", "same-doi-other-title" if name == "doi" else "same-pmid", 0.99)
    return _ruled(c, "review", f"shared-{name}", 0.3 if c.authors >= Overlap.MOST else 0.05)


def _as_versions(c: Comparison, rule: str, settings: Settings) -> Judgement | None:
    a, b, likeness = c.a, c.b, c.title.likeness
    if a.is_abstract or b.is_abstract:
        if rule == "preprint-version":
            return _distinct(c, Distinction("meeting-abstract", "meeting abstract"))
    if "" != a.series_id == b.series_id:
        sure = True
    elif c.authors == Overlap.NONE and rule == "review-update" and likeness >= Likeness.RESPELLED:
        sure = False
    elif likeness < Likeness.REWORDED or c.authors == Overlap.NONE or c.own_words == 0 or c.title.numbers_differ:
        return None
    elif likeness <= Likeness.EXTENDED and (c.authors < Overlap.MOST or c.title.score < 0.75):
        return None
    else:
        early, late = sorted((a, b), key=lambda paper: (paper.stage != Stage.WORKING_PAPER, paper.year))
        plausible = not (a.year and b.year) or -2 <= late.year - early.year <= _LONGEST_WAIT or rule == "review-update"
        same_title = likeness >= Likeness.RESPELLED or (
            likeness == Likeness.CONTAINED
            and rule == "preprint-version"
            and c.own_words >= 3
            and c.authors == Overlap.ALL
        )
        sure = plausible and same_title and c.authors >= Overlap.MOST and not c.title.sequel and a.part == b.part
    if settings["versions"] == "separate":
        return _ruled(c, "separate", rule, 0.95, "other version")
    if not sure and likeness < Likeness.RESPELLED:
        return _ruled(c, "review", "new-title" if c.abstract in ("equal", "close") else "similar-title", 0.6)
    if not sure or settings["versions"] == "review":
        return _ruled(c, "review", rule, 0.95 if sure else 0.6)
    return _ruled(c, "merge", rule, 0.97)


def _by_weight(c: Comparison, settings: Settings) -> Judgement:
    bar, weight = BARS[settings["strictness"]], weigh(c)
    retitled = c.title.likeness < Likeness.CONTAINED and c.abstract in ("equal", "close") and c.authors >= Overlap.MOST
    if weight < _NEAR_MISS and not retitled:
        return DIFFERENT
    if not c.same_page:
        if c.title.numbers_differ and not retitled:
            return _ruled(c, "separate", "other-number", 0.95)
        if c.abstract != "missing" and compare_trials(c.a.data["abstract"], c.b.data["abstract"]) == "conflict":
            return _ruled(c, "separate", "other-trial", 0.97)
    hesitation = doubt(c, eager=settings["strictness"] == "eager")
    if weight >= bar.merge and not hesitation:
        return _ruled(c, "merge", _grounds(c), min(chance(weight + 1.5), 0.998))
    if retitled:
        return _ruled(c, "review", "new-title", 0.7)
    if weight >= bar.review:
        return _ruled(c, "review", hesitation or "little-evidence", min(chance(weight - 1), 0.9))
    return _ruled(c, "separate", hesitation or "different", 1 - chance(weight - 1))


def _grounds(c: Comparison) -> str:
    if c.title.likeness <= Likeness.REWORDED:
        return "same-place"
    if c.title.likeness <= Likeness.CONTAINED:
        return "longer-title"
    if c.same_page:
        return "same-citation"
    if c.year == "close" and c.venue >= Kinship.SIMILAR and bool(c.a.volume) != bool(c.b.volume):
        return "ahead-of-print"
    return "same-title"


def _vague(c: Comparison) -> Literal["", "a", "b", "both"]:
    """The side that leaves out what could tell the other from a namesake."""
    if c.title.likeness >= Likeness.RESPELLED and (c.doi == "equal" or c.same_page):
        return ""
    a, b = _says_less(c.a, c.b, c), _says_less(c.b, c.a, c)
    return "both" if a and b else "a" if a else "b" if b else ""


def _says_less(paper: Paper, other: Paper, c: Comparison) -> bool:
    if not paper.title or (c.title.likeness < Likeness.RESPELLED and len(paper.title) < len(other.title)):
        return True
    if Stage.WORKING_PAPER in (paper.stage, other.stage) and paper.stage != other.stage:
        return paper.stage < other.stage
    if c.same_issue and c.own_words > 0:
        return False
    return bool(
        (other.year and not paper.year and not paper.volume)
        or (other.volume and not paper.volume)
        or (other.issue and not paper.issue and not paper.pages.first)
        or (other.pages.first and not paper.pages.first)
        or (other.venue.name and not paper.venue.name)
        or (other.byline.surnames and not paper.byline.surnames)
    )
