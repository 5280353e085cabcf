"""Recalibrates the review queue on a person's answers, and picks the pairs that those answers settle."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp, log, pi, sqrt

from webapp.engine.types import ENGINE_RULES, LEARNED, Decision, Judgement

LONG_QUEUE = 60
FEWEST_ANSWERS = 20
SPREAD_ANSWERS = 30
"""So many questions are taken from all over a long queue, before it goes on with the likeliest."""

_SURE = 0.9
_SHARED_VARIANCE, _RULE_VARIANCE = 4.0, 1.0
_GOLDEN = (sqrt(5) - 1) / 2
_STEPS = 40

Answered = tuple[Judgement, bool]


def spread_position(answered: int, waiting: int) -> int:
    """Where in the queue to ask next. Steps of the golden ratio cover it evenly, however soon the person stops."""
    return int(answered * _GOLDEN % 1 * waiting)


def _odds(judgement: Judgement) -> float:
    chance = min(max(judgement.confidence, 0.001), 0.999)
    return log(chance / (1 - chance))


def _chance(odds: float) -> float:
    return 1 / (1 + exp(-odds))


def _traits(judgement: Judgement) -> dict[str, float]:
    """What may shift a pair's log-odds, each with the variance that its shift is expected to have."""
    return {"": _SHARED_VARIANCE, judgement.rule: _RULE_VARIANCE}


class Calibration:
    """Ridge logistic regression of a shift in the log-odds: one for the project, and a smaller one for each rule."""

    def __init__(self, answers: Sequence[Answered]) -> None:
        self._shift: dict[str, float] = defaultdict(float)
        self._variance: dict[str, float] = {}
        traits = [_traits(judgement) for judgement, _ in answers]
        odds = [_odds(judgement) for judgement, _ in answers]
        priors = sorted({item for its in traits for item in its.items()})
        for _ in range(_STEPS):
            for trait, prior in priors:
                having = [at for at, its in enumerate(traits) if trait in its]
                chances = [_chance(odds[at]) for at in having]
                self._variance[trait] = 1 / (sum(chance * (1 - chance) for chance in chances) + 1 / prior)
                slope = sum(answers[at][1] for at in having) - sum(chances) - self._shift[trait] / prior
                move = min(max(slope * self._variance[trait], -1), 1)
                self._shift[trait] += move
                for at in having:
                    odds[at] += move

    def chance(self, judgement: Judgement) -> float:
        """Nearer to even for a rule on which there are few answers (MacKay's approximation)."""
        odds = _odds(judgement) + sum(self._shift[trait] for trait in _traits(judgement))
        return _chance(odds / sqrt(1 + pi * self._variance.get(judgement.rule, _RULE_VARIANCE) / 8))


def suggest(answers: Sequence[Answered], waiting: Sequence[Decision]) -> list[Decision]:
    """Merges for those of the waiting pairs that the answers make all but sure, the surest first."""
    if len(answers) < FEWEST_ANSWERS:
        return []
    calibration = Calibration(answers)
    chances = ((one, round(calibration.chance(one.judgement), 4)) for one in waiting)
    merges = [learned(one, chance) for one, chance in chances if chance >= _SURE]
    return sorted(merges, key=lambda merge: -merge.judgement.confidence)


def learned(question: Decision, chance: float) -> Decision:
    """It is not firm, so clustering still holds it to every veto and to all that people said."""
    evidence = tuple(one._replace(weight=None) for one in question.judgement.evidence)
    return Decision(question.a, question.b, Judgement("merge", LEARNED, chance, ENGINE_RULES[LEARNED], evidence))


def expected_wrong(merges: Sequence[Decision]) -> float:
    return sum(1 - merge.judgement.confidence for merge in merges)
