"""Takes a comparison through the vetoes, the doubts and the score, in that order."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from webapp.engine.types import Judgement, Settings, Verdict
from webapp.kinds.papers.matching import doubts, rules, vetoes
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.context import Context
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap
from webapp.kinds.papers.matching.rules import PairRule
from webapp.kinds.papers.matching.score import Score, Weighing
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.venues import VenueMatch
from webapp.kinds.papers.matching.vetoes import Veto
from webapp.kinds.papers.matching.wording import Similarity

Match = tuple[int, int, Judgement]
"""The positions of two papers, and the judgement on them."""


class Thresholds(NamedTuple):
    merge: float
    review: float


THRESHOLDS = {"cautious": Thresholds(0.98, 0.05), "balanced": Thresholds(0.85, 0.2), "eager": Thresholds(0.7, 0.4)}
DIFFERENT = Judgement("separate", "different", 0.999, "Too little agrees for these to be one publication.")
"""The judgement of every pair that is too unlike to be worth a line in the log."""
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
) -> list[Match]:
    """Those of the numbered pairs that are worth a line in the log."""
    found = []
    for i, j, a, b in pairs:
        pair = Comparison(a, b, context)
        if settings["doi_only"] and pair.doi != "equal":
            continue
        judgement = decide(pair, settings, score)
        if judgement is not DIFFERENT:
            found.append((i, j, judgement))
    return found


def decide(pair: Comparison, settings: Settings, score: Score) -> Judgement:
    veto = vetoes.first(vetoes.IN_KIND, pair.a, pair.b)
    if veto:
        return _of_another_kind(pair, veto, score)
    thresholds = THRESHOLDS[settings["strictness"]]
    veto = None if vetoes.same_identifier(pair.a, pair.b) else vetoes.first(vetoes.IN_PUBLICATION, pair.a, pair.b)
    if veto:
        return _published_apart(pair, veto, score, thresholds)
    weighing = score.weigh(pair)
    is_hopeless = weighing.chance < _NEAR_MISS and not pair.is_identified
    if is_hopeless and not rules.first(doubts.ALWAYS_ASKED, pair):
        return DIFFERENT
    doubt = doubts.doubt_on(pair, is_eager=settings["strictness"] == "eager")
    if doubt:
        return _doubted(pair, doubt, score.weigh(pair, is_doubted=True), settings)
    if weighing.chance >= thresholds.merge:
        return _merged(pair, weighing, settings)
    return _doubted(pair, doubts.LITTLE_EVIDENCE, weighing, settings)


def _merged(pair: Comparison, weighing: Weighing, settings: Settings) -> Judgement:
    rule = rules.first(rules.GROUNDS, pair)
    assert rule
    if not pair.version:
        return _weighed(pair, rule, "merge", weighing)
    if settings["versions"] == "separate":
        return _kept_apart(pair, rule, "other version")
    return _weighed(pair, rule, settings["versions"], weighing)


def _doubted(pair: Comparison, doubt: PairRule, weighing: Weighing, settings: Settings) -> Judgement:
    is_likely_enough = weighing.chance >= THRESHOLDS[settings["strictness"]].review
    if not is_likely_enough and pair.names_companion and not pair.titles_differ:
        return _kept_apart(pair, doubt, "companion")
    if not (is_likely_enough or pair.is_identified or doubt in doubts.ALWAYS_ASKED):
        return _weighed(pair, doubt, "separate", weighing) if weighing.chance >= _NEAR_MISS else DIFFERENT
    if pair.version and settings["versions"] == "separate":
        return _kept_apart(pair, doubt, "other version")
    if doubt.verdict == "separate":
        return _kept_apart(pair, doubt)
    return _asked(pair, doubt, weighing)


def _asked(pair: Comparison, rule: PairRule, weighing: Weighing) -> Judgement:
    if doubts.OWN_PLACE.holds(pair):
        return _kept_apart(pair, doubts.OWN_PLACE, SIMILAR_PAPER)
    return _weighed(pair, rule, "review", weighing)


def _weighed(pair: Comparison, rule: PairRule, verdict: Verdict, weighing: Weighing) -> Judgement:
    """A judgement whose confidence is what the weights of its evidence add up to."""
    chance = min(max(weighing.chance, 1 - _SUREST), _SUREST)
    confidence = 1 - chance if verdict == "separate" else chance
    sparse = _sparse(pair) if verdict == "merge" else ""
    evidence = pair.evidence(weighing.by_field)
    return Judgement(verdict, rule.name, round(confidence, 4), rule.reason, evidence, sparse=sparse)


def _kept_apart(pair: Comparison, rule: PairRule | Veto, relation: str = "") -> Judgement:
    return Judgement("separate", rule.name, _VETOED, rule.reason, pair.evidence(), relation)


def _of_another_kind(pair: Comparison, veto: Veto, score: Score) -> Judgement:
    """Judge a pair that a veto of kind holds for. The veto is worth stating only if the two are alike."""
    same_team = pair.authors >= Overlap.MOST
    if pair.doi == "equal" and pair.title.is_unlike and not same_team:
        if doubts.TWO_ITEMS.holds(pair):
            return _kept_apart(pair, doubts.TWO_ITEMS)
        return _weighed(pair, doubts.SHARED_DOI, "review", score.weigh(pair, is_doubted=True))
    # The parts of a series have subtitles of their own.
    is_series = veto is vetoes.OTHER_PART
    if same_team and is_series:
        least = Similarity.LOOSE
    elif same_team or is_series:
        least = Similarity.REWORDED
    else:
        least = Similarity.CONTAINED
    is_alike = pair.title.similarity >= least and pair.own_words > 0
    if not (is_alike or pair.doi == "equal"):
        return DIFFERENT
    return _kept_apart(pair, veto, max(pair.a.notice, pair.b.notice) if veto is vetoes.NOTICE else veto.relation)


def _published_apart(pair: Comparison, veto: Veto, score: Score, thresholds: Thresholds) -> Judgement:
    """Judge a pair that came out in two places. One that may be a slip of a database still goes to review."""
    if not veto.relation:
        rule = rules.first((doubts.TWO_DOIS, doubts.OTHER_REGISTER), pair)
        if rule:
            return _weighed(pair, rule, "review", score.weigh(pair, is_doubted=True))
        if doubts.NEW_TITLE.holds(pair):
            return _kept_apart(pair, veto, SIMILAR_PAPER)
        may_be_slip = (
            pair.title.similarity >= Similarity.RESPELLED and pair.own_words and pair.venue >= VenueMatch.SIMILAR
        )
        if may_be_slip:
            weighing = score.weigh(pair, is_doubted=True)
            if weighing.chance >= thresholds.review:
                return _asked(pair, doubts.CONFLICTING_DETAILS, weighing)
    is_alike = pair.own_words and pair.title.similarity >= Similarity.REWORDED
    if not is_alike or pair.authors in (Overlap.NONE, Overlap.SOME):
        return DIFFERENT
    is_same_text = pair.title.similarity >= Similarity.CONTAINED and pair.authors >= Overlap.MOST
    return _kept_apart(pair, veto, veto.relation or (SIMILAR_PAPER if is_same_text else ""))


def _sparse(pair: Comparison) -> Literal["", "a", "b", "both"]:
    """The side that leaves out what could tell the other from a namesake."""
    if pair.title.similarity >= Similarity.RESPELLED and (pair.doi == "equal" or pair.same_page):
        return ""
    if _says_less(pair, pair.a, pair.b):
        return "both" if _says_less(pair, pair.b, pair.a) else "a"
    return "b" if _says_less(pair, pair.b, pair.a) else ""


def _says_less(pair: Comparison, paper: Paper, other: Paper) -> bool:
    is_part_of_other = pair.title.similarity in (Similarity.CONTAINED, Similarity.EXTENDED)
    has_shorter_title = is_part_of_other and len(paper.title) < len(other.title)
    # What a citation adds to a title is more often debris than a subtitle.
    lacks_words = has_shorter_title and not pair.on_own_page and (paper.is_citation or not other.is_citation)
    if not paper.title or lacks_words:
        return True
    if Stage.WORKING_PAPER in (paper.stage, other.stage) and paper.stage != other.stage:
        return paper.stage < other.stage
    if pair.doi == "equal" or pair.same_page or (pair.same_issue and pair.own_words > 0):
        return False
    if pair.has_citation:
        return not other.is_citation
    mine, theirs = paper.place, other.place
    return bool(
        (theirs.volume and not mine.volume)
        or (theirs.issue and not mine.issue and not mine.pages.first)
        or (theirs.pages.first and not mine.pages.first)
        or (other.venue.name and not paper.venue.name)
        or (other.byline.surnames and not paper.byline.surnames)
    )
