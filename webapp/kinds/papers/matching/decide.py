"""Takes a comparison through the vetoes, the doubts and the score, in that order."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from webapp.engine.types import Judgement, Settings, Verdict
from webapp.kinds.papers.matching import doubts, rules, vetoes
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.context import Context
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.rules import Rule
from webapp.kinds.papers.matching.score import Score, Weighing
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.vetoes import Veto
from webapp.kinds.papers.matching.wording import Similarity


class Thresholds(NamedTuple):
    merge: float
    review: float


THRESHOLDS = {"cautious": Thresholds(0.98, 0.05), "balanced": Thresholds(0.85, 0.2), "eager": Thresholds(0.7, 0.4)}
DIFFERENT = Judgement("separate", "different", 0.999, "Too little agrees for these to be one publication.")
"""Stands for every pair that is too unlike to be worth a line in the log."""
NO_SHARED_DOI = Judgement("separate", "no-shared-doi", 0.5, "They share no DOI, and this run matches by DOI only.")
ASKED_AS_GROUP = Judgement(
    "separate",
    "asked-as-group",
    0.5,
    "Likelier pairs in review already link these two. If those are the same, so are these.",
)

SIMILAR_PAPER = "similar paper"
"""The relation of two alike papers by one team that each have their own place."""

_NEAR_MISS = 0.02
"""The chance below which a pair is not worth a line in the log."""
_SUREST = 0.9999
_VETOED = 0.95
"""What is stated of a separation that a rule makes. The score has no part in it, so its evidence has no weights."""


def judge_pairs(
    context: Context, settings: Settings, score: Score, pairs: Iterable[tuple[int, int, Paper, Paper]]
) -> list[tuple[int, int, Judgement]]:
    """Those of the numbered pairs that are worth a line in the log."""
    found = []
    for i, j, a, b in pairs:
        c = Comparison(a, b, context)
        if settings["doi_only"] and c.doi != "equal":
            continue
        if (judgement := decide(c, settings, score)) is not DIFFERENT:
            found.append((i, j, judgement))
    return found


def decide(c: Comparison, settings: Settings, score: Score) -> Judgement:
    if veto := vetoes.first(vetoes.IN_KIND, c.a, c.b):
        return _of_another_kind(c, veto, score)
    thresholds = THRESHOLDS[settings["strictness"]]
    veto = None if vetoes.same_identifier(c.a, c.b) else vetoes.first(vetoes.IN_PUBLICATION, c.a, c.b)
    if veto:
        return _published_apart(c, veto, score, thresholds)
    weighing = score.weigh(c)
    is_hopeless = weighing.chance < _NEAR_MISS and not c.is_identified
    if is_hopeless and not rules.first(doubts.ALWAYS_ASKED, c):
        return DIFFERENT
    doubt = doubts.doubt_on(c, is_eager=settings["strictness"] == "eager")
    if doubt:
        return _doubted(c, doubt, score.weigh(c, is_doubted=True), settings)
    if weighing.chance >= thresholds.merge:
        return _merged(c, weighing, settings)
    return _doubted(c, doubts.LITTLE_EVIDENCE, weighing, settings)


def _merged(c: Comparison, weighing: Weighing, settings: Settings) -> Judgement:
    rule = rules.first(rules.GROUNDS, c)
    assert rule
    if not c.version:
        return _weighed(c, rule, "merge", weighing)
    if settings["versions"] == "separate":
        return _kept_apart(c, rule, "other version")
    return _weighed(c, rule, settings["versions"], weighing)


def _doubted(c: Comparison, doubt: Rule, weighing: Weighing, settings: Settings) -> Judgement:
    is_likely_enough = weighing.chance >= THRESHOLDS[settings["strictness"]].review
    if not is_likely_enough and c.names_companion and not c.titles_differ:
        return _kept_apart(c, doubt, "companion")
    if not (is_likely_enough or c.is_identified or doubt in doubts.ALWAYS_ASKED):
        return _weighed(c, doubt, "separate", weighing) if weighing.chance >= _NEAR_MISS else DIFFERENT
    if c.version and settings["versions"] == "separate":
        return _kept_apart(c, doubt, "other version")
    if doubt.verdict == "separate":
        return _kept_apart(c, doubt)
    return _asked(c, doubt, weighing)


def _asked(c: Comparison, rule: Rule, weighing: Weighing) -> Judgement:
    if doubts.OWN_PLACE.holds(c):
        return _kept_apart(c, doubts.OWN_PLACE, SIMILAR_PAPER)
    return _weighed(c, rule, "review", weighing)


def _weighed(c: Comparison, rule: Rule, verdict: Verdict, weighing: Weighing) -> Judgement:
    """A judgement whose confidence is what the weights of its evidence add up to."""
    chance = min(max(weighing.chance, 1 - _SUREST), _SUREST)
    confidence = 1 - chance if verdict == "separate" else chance
    sparse = _sparse(c) if verdict == "merge" else ""
    evidence = c.evidence(weighing.by_field)
    return Judgement(verdict, rule.name, round(confidence, 4), rule.reason, evidence, sparse=sparse)


def _kept_apart(c: Comparison, rule: Rule | Veto, relation: str = "") -> Judgement:
    return Judgement("separate", rule.name, _VETOED, rule.reason, c.evidence(), relation)


def _of_another_kind(c: Comparison, veto: Veto, score: Score) -> Judgement:
    """A veto is worth stating only of a pair that is alike."""
    same_team = c.authors >= Overlap.MOST
    if c.doi == "equal" and c.title.is_unlike and not same_team:
        if doubts.TWO_ITEMS.holds(c):
            return _kept_apart(c, doubts.TWO_ITEMS)
        return _weighed(c, doubts.SHARED_DOI, "review", score.weigh(c, is_doubted=True))
    # The parts of a series have subtitles of their own.
    is_series = veto is vetoes.OTHER_PART
    if same_team and is_series:
        least = Similarity.LOOSE
    elif same_team or is_series:
        least = Similarity.REWORDED
    else:
        least = Similarity.CONTAINED
    is_alike = c.title.similarity >= least and c.own_words > 0
    if not (is_alike or c.doi == "equal"):
        return DIFFERENT
    return _kept_apart(c, veto, max(c.a.notice, c.b.notice) if veto is vetoes.NOTICE else veto.relation)


def _published_apart(c: Comparison, veto: Veto, score: Score, thresholds: Thresholds) -> Judgement:
    if not veto.relation:
        if rule := rules.first((doubts.TWO_DOIS, doubts.OTHER_REGISTER), c):
            return _weighed(c, rule, "review", score.weigh(c, is_doubted=True))
        if doubts.NEW_TITLE.holds(c):
            return _kept_apart(c, veto, SIMILAR_PAPER)
        may_be_slip = c.title.similarity >= Similarity.RESPELLED and c.own_words and c.venue >= VenueMatch.SIMILAR
        if may_be_slip and (weighing := score.weigh(c, is_doubted=True)).chance >= thresholds.review:
            return _asked(c, doubts.CONFLICTING_DETAILS, weighing)
    is_alike = c.own_words and c.title.similarity >= Similarity.REWORDED
    if not is_alike or c.authors in (Overlap.NONE, Overlap.SOME):
        return DIFFERENT
    is_same_text = c.title.similarity >= Similarity.CONTAINED and c.authors >= Overlap.MOST
    return _kept_apart(c, veto, veto.relation or (SIMILAR_PAPER if is_same_text else ""))


def _sparse(c: Comparison) -> Literal["", "a", "b", "both"]:
    """The side that leaves out what could tell the other from a namesake."""
    if c.title.similarity >= Similarity.RESPELLED and (c.doi == "equal" or c.same_page):
        return ""
    if _says_less(c, c.a, c.b):
        return "both" if _says_less(c, c.b, c.a) else "a"
    return "b" if _says_less(c, c.b, c.a) else ""


def _says_less(c: Comparison, paper: Paper, other: Paper) -> bool:
    is_part_of_other = c.title.similarity in (Similarity.CONTAINED, Similarity.EXTENDED)
    has_shorter_title = is_part_of_other and len(paper.title) < len(other.title)
    # What a citation adds to a title is more often debris than a subtitle.
    lacks_words = has_shorter_title and not c.on_own_page and other.is_citation <= paper.is_citation
    if not paper.title or lacks_words:
        return True
    if Stage.WORKING_PAPER in (paper.stage, other.stage) and paper.stage != other.stage:
        return paper.stage < other.stage
    if c.doi == "equal" or c.same_page or (c.same_issue and c.own_words > 0):
        return False
    if c.has_citation:
        return not other.is_citation
    mine, theirs = paper.place, other.place
    return bool(
        (theirs.volume and not mine.volume)
        or (theirs.issue and not mine.issue and not mine.pages.first)
        or (theirs.pages.first and not mine.pages.first)
        or (other.venue.name and not paper.venue.name)
        or (other.byline.surnames and not paper.byline.surnames)
    )
