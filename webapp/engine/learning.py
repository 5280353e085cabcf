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
_SHARED_VARIANCE = 4.0
_RULE_VARIANCE = 1.0
_LEAST_CHANCE = 0.001
_MOST_CHANCE = 0.999
_LONGEST_STEP = 1
_GOLDEN = (sqrt(5) - 1) / 2
_STEPS = 40

Answered = tuple[Judgement, bool]
"""A question, and whether the person answered "same"."""


def spread_position(answered: int, waiting: int) -> int:
    """Return where in the queue to ask next. Steps of the golden ratio cover it evenly, however soon one stops."""
    return int(answered * _GOLDEN % 1 * waiting)


def _log_odds(judgement: Judgement) -> float:
    chance = min(max(judgement.confidence, _LEAST_CHANCE), _MOST_CHANCE)
    return log(chance / (1 - chance))


def _chance(odds: float) -> float:
    return 1 / (1 + exp(-odds))


def _traits(judgement: Judgement) -> dict[str, float]:
    """Return what may shift a pair's log-odds, each with the variance that its shift is expected to have."""
    return {"": _SHARED_VARIANCE, judgement.rule: _RULE_VARIANCE}


class Calibration:
    """Ridge logistic regression of a shift in the log-odds: one for the project, and a smaller one for each rule."""

    def __init__(self, answers: Sequence[Answered]) -> None:
        self._shift: dict[str, float] = defaultdict(float)
        self._variance: dict[str, float] = {}
        self._is_same = [is_same for _, is_same in answers]
        self._odds = [_log_odds(judgement) for judgement, _ in answers]
        having: dict[tuple[str, float], list[int]] = defaultdict(list)
        for position, (judgement, _) in enumerate(answers):
            for trait, prior in _traits(judgement).items():
                having[trait, prior].append(position)
        for _ in range(_STEPS):
            for (trait, prior), positions in sorted(having.items()):
                self._step(trait, prior, positions)

    def _step(self, trait: str, prior: float, positions: list[int]) -> None:
        """Take one step of Newton's method for the shift of a trait, which the answers at these positions have."""
        chances = [_chance(self._odds[position]) for position in positions]
        self._variance[trait] = 1 / (sum(chance * (1 - chance) for chance in chances) + 1 / prior)
        slope = sum(self._is_same[position] for position in positions) - sum(chances) - self._shift[trait] / prior
        move = min(max(slope * self._variance[trait], -_LONGEST_STEP), _LONGEST_STEP)
        self._shift[trait] += move
        for position in positions:
            self._odds[position] += move

    def chance(self, judgement: Judgement) -> float:
        """Return a pair's chance, nearer to even for a rule with few answers (MacKay's approximation)."""
        odds = _log_odds(judgement) + sum(self._shift[trait] for trait in _traits(judgement))
        return _chance(odds / sqrt(1 + pi * self._variance.get(judgement.rule, _RULE_VARIANCE) / 8))


def suggest(answers: Sequence[Answered], waiting: Sequence[Decision]) -> list[Decision]:
    """Return merges for the waiting pairs that the answers make all but sure, the surest first."""
    if len(answers) < FEWEST_ANSWERS:
        return []
    calibration = Calibration(answers)
    chances = ((one, round(calibration.chance(one.judgement), 4)) for one in waiting)
    merges = [learned(one, chance) for one, chance in chances if chance >= _SURE]
    return sorted(merges, key=lambda merge: -merge.judgement.confidence)


def learned(question: Decision, chance: float) -> Decision:
    """Turn a question into a learned merge. It is not firm, so every veto and all that people said still bind it."""
    evidence = tuple(one._replace(weight=None) for one in question.judgement.evidence)
    return Decision(question.a, question.b, Judgement("merge", LEARNED, chance, ENGINE_RULES[LEARNED], evidence))


def expected_wrong(merges: Sequence[Decision]) -> float:
    return sum(1 - merge.judgement.confidence for merge in merges)
