"""Takes a comparison through the vetoes, the identifiers, the doubts and the score, in that order."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from webapp.engine.types import Judgement, Settings, Verdict
from webapp.kinds.papers.matching import rules, vetoes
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

_NEAR_MISS = 0.02
_RETITLED = 0.1
"""The least chance under a new title. The labelled sets have too few such pairs for the score to know them."""
_SUREST = 0.9999
_VETOED = 0.95
"""The least confidence of what a veto or an identifier decides, since the score does not see all that they do."""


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
    if rule := rules.first(rules.IDENTIFIERS, c):
        return _judged(c, rule, rule.verdict, score.weigh(c), _VETOED)
    thresholds = THRESHOLDS[settings["strictness"]]
    if veto := vetoes.first(vetoes.IN_PUBLICATION, c.a, c.b):
        return _published_apart(c, veto, score, thresholds)
    weighing = score.weigh(c)
    if c.version and c.in_series:
        return _merged(c, settings, weighing, _VETOED)
    if weighing.chance < _NEAR_MISS and not rules.NEW_TITLE.holds(c):
        return DIFFERENT
    doubt = rules.first(_doubts(c, settings), c)
    if weighing.chance >= thresholds.merge and not doubt:
        return _merged(c, settings, weighing)
    rule = doubt or rules.LITTLE_EVIDENCE
    if weighing.chance < thresholds.review and doubt is not rules.NEW_TITLE:
        return _judged(c, rule, "separate", weighing)
    if c.version and settings["versions"] == "separate":
        return _judged(c, rule, "separate", weighing, _VETOED, "other version")
    # About one in five of the pairs that score well, and that a rule still doubts, are distinct.
    tempered = weighing._replace(chance=min(weighing.chance, 0.8 + weighing.chance / 20)) if doubt else weighing
    return _judged(c, rule, rule.verdict, tempered, _VETOED)


def _doubts(c: Comparison, settings: Settings) -> tuple[Rule, ...]:
    if settings["strictness"] != "eager":
        return rules.DOUBTS
    waived = (rules.OTHER_VENUE, rules.LITTLE_EVIDENCE) if c.is_placed else (rules.OTHER_VENUE,)
    return tuple(rule for rule in rules.DOUBTS if rule not in waived)


def _judged(
    c: Comparison, rule: Rule | Veto, verdict: Verdict, weighing: Weighing, least: float = 0.0, relation: str = ""
) -> Judgement:
    chance = min(max(weighing.chance, 1 - _SUREST), _SUREST)
    if rule is rules.NEW_TITLE:
        chance = max(chance, _RETITLED)
    confidence = {"merge": max(chance, least), "separate": max(1 - chance, least), "review": chance}[verdict]
    sparse = _sparse(c) if verdict == "merge" else ""
    evidence = c.evidence(weighing.by_field)
    return Judgement(verdict, rule.name, round(confidence, 4), rule.reason, evidence, relation, sparse=sparse)


def _vetoed(c: Comparison, veto: Veto) -> Judgement:
    relation = max(c.a.notice, c.b.notice) if veto is vetoes.NOTICE else veto.relation
    return Judgement("separate", veto.name, _VETOED, veto.reason, c.evidence(), relation)


def _merged(c: Comparison, settings: Settings, weighing: Weighing, least: float = 0.0) -> Judgement:
    rule = rules.first(rules.GROUNDS, c)
    assert rule
    if c.version and settings["versions"] == "separate":
        return _judged(c, rule, "separate", weighing, _VETOED, "other version")
    return _judged(c, rule, settings["versions"] if c.version else "merge", weighing, least)


def _of_another_kind(c: Comparison, veto: Veto, score: Score) -> Judgement:
    """A veto is worth stating only of a pair that is alike."""
    similarity, by_same_people = c.title.similarity, c.authors >= Overlap.MOST
    if c.doi == "equal" and c.title.is_unlike and not by_same_people:
        return _judged(c, rules.SHARED_DOI, "review", score.weigh(c))
    # The parts of a series have subtitles of their own.
    least = Similarity.CONTAINED - 2 * (by_same_people + (veto.name == "other-part"))
    related = similarity >= max(least, Similarity.LOOSE) and c.own_words > 0
    return _vetoed(c, veto) if related or c.doi == "equal" else DIFFERENT


def _published_apart(c: Comparison, veto: Veto, score: Score, thresholds: Thresholds) -> Judgement:
    if not veto.relation and rules.NEW_TITLE.holds(c):
        return _judged(c, rules.NEW_TITLE, "review", score.weigh(c))
    may_be_slip = c.title.similarity >= Similarity.RESPELLED and c.own_words and c.venue >= VenueMatch.SIMILAR
    if may_be_slip and not veto.relation and (weighing := score.weigh(c)).chance >= thresholds.review:
        return _judged(c, rules.CONFLICTING_DETAILS, "review", weighing)
    is_alike = c.own_words and c.title.similarity >= Similarity.REWORDED
    return _vetoed(c, veto) if is_alike and c.authors not in (Overlap.NONE, Overlap.SOME) else DIFFERENT


def _sparse(c: Comparison) -> Literal["", "a", "b", "both"]:
    """The side that leaves out what could tell the other from a namesake."""
    if c.title.similarity >= Similarity.RESPELLED and (c.doi == "equal" or c.same_page):
        return ""
    sides: dict[tuple[bool, bool], Literal["a", "b", "both"]] = {
        (True, False): "a",
        (False, True): "b",
        (True, True): "both",
    }
    return sides.get((_says_less(c, 0), _says_less(c, 1)), "")


def _says_less(c: Comparison, side: int) -> bool:
    paper, other = (c.b, c.a) if side else (c.a, c.b)
    is_shorter = c.title.similarity in (Similarity.CONTAINED, Similarity.EXTENDED) and len(paper.title) < len(
        other.title
    )
    # What a citation adds to a title is more often debris than a subtitle.
    if not paper.title or (is_shorter and not c.on_own_page and other.is_citation <= paper.is_citation):
        return True
    if Stage.WORKING_PAPER in (paper.stage, other.stage) and paper.stage != other.stage:
        return paper.stage < other.stage
    if c.doi == "equal" or c.same_page or (c.same_issue and c.own_words > 0):
        return False
    if paper.is_citation or other.is_citation:
        return not other.is_citation
    mine, theirs = paper.place, other.place
    return bool(
        (theirs.volume and not mine.volume)
        or (theirs.issue and not mine.issue and not mine.pages.first)
        or (theirs.pages.first and not mine.pages.first)
        or (other.venue.name and not paper.venue.name)
        or (other.byline.surnames and not paper.byline.surnames)
    )
