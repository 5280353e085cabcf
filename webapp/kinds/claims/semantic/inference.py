"""Chooses the pairs that are worth a model's time, and turns its answers into judgements."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from webapp.engine.types import Evidence, Judgement, Progress
from webapp.kinds.claims import guards, roles, rules
from webapp.kinds.claims.candidates import Pair, ordered
from webapp.kinds.claims.claim import LONGEST, Claim
from webapp.kinds.claims.differences import Difference
from webapp.kinds.claims.semantic.cache import Vector
from webapp.kinds.claims.semantic.models import LocalModels, Reader

_NEIGHBOURS = 10
_COSINES = (0.4, 0.55, 0.65)
"""The least cosine of a claim's first, second and third pair for the models. There is no fourth, so the models'
work grows as the number of claims does."""
_ALIKE = 0.7
"""The cosine from which a pair goes to review unless a model finds a contradiction."""
_WORTH_DECIDING = 0.05
_WORTH_ASKING = 0.2
_MUTUAL = 0.75
_SURE = 0.9
_SCREENING_WEIGHT = 0.25
_MOST_CONFIDENCE = 0.97
"""A model is never near-certain: it is sure of some pairs that are different."""
_REWORDED = 5
"""How many words two claims must differ in before a model may send a pair that a guard refused to review."""
_ROWS = 256


class _Entailment(NamedTuple):
    entails: float
    contradicts: float


@dataclass
class _Case:
    """A pair before the models. Answers are keyed by premise and hypothesis."""

    pair: Pair
    cosine: float
    doubt: Difference | None
    ways: list[Pair]
    reordered: bool
    """Nearly the same words in another order. Models are at their worst on these, so each must entail the other."""
    screened: dict[Pair, _Entailment] = field(default_factory=dict)
    decided: dict[Pair, _Entailment] = field(default_factory=dict)

    def chance(self, way: Pair) -> float:
        screened = self.screened[way].entails
        if way not in self.decided:
            return screened * (_SCREENING_WEIGHT if self.decided else 1)
        return _SCREENING_WEIGHT * screened + (1 - _SCREENING_WEIGHT) * self.decided[way].entails


def judge(
    claims: Sequence[Claim], by_rules: Mapping[Pair, Judgement], models: LocalModels, progress: Progress
) -> dict[Pair, Judgement]:
    readable = [n for n, claim in enumerate(claims) if claim.is_english and 0 < len(claim.terms) <= LONGEST]
    if len(readable) < 2:
        return {}
    vectors = models.embed([(claims[n].text,) for n in readable])
    row = {n: at for at, n in enumerate(readable)}
    pairs = {ordered(readable[i], readable[j]) for i, j in _nearest(vectors, progress)}
    pairs.update(pair for pair in by_rules if pair[0] in row and pair[1] in row)

    judged = {}
    cases = []
    for done, (i, j) in enumerate(sorted(pairs)):
        if done % _ROWS == 0:
            progress("Checking similar claims", done, len(pairs))
        a, b = claims[i], claims[j]
        judged[i, j] = by_rules.get((i, j)) or rules.judge(a, b)
        if judged[i, j].verdict != "merge" and (case := _case((i, j), a, b, vectors[row[i]] @ vectors[row[j]])):
            cases.append(case)
    cases = _closest(cases)

    def ask(model: Reader, questions: Sequence[tuple[dict[Pair, _Entailment], Pair]]) -> None:
        chances = model([(claims[premise].text, claims[hypothesis].text) for _, (premise, hypothesis) in questions])
        for (answers, way), chance in zip(questions, chances, strict=True):
            # Rounded, because the last digits depend on which texts shared a batch.
            answers[way] = _Entailment(*(round(float(value), 3) for value in chance))

    ask(models.screen, [(case.screened, way) for case in cases for way in case.ways])
    close = [case for case in cases if _is_close(case)]
    ask(models.decide, [(case.decided, max(case.ways, key=case.chance)) for case in close])
    unsettled = [case for case in close if _needs_both_ways(case)]
    ask(models.decide, [(case.decided, way) for case in unsettled for way in case.ways if way not in case.decided])
    for case in cases:
        verdict = _verdict(case, claims[case.pair[0]], claims[case.pair[1]])
        model = models.decide if case.decided else models.screen
        judged[case.pair] = verdict._replace(model=model.name) if verdict.rule.startswith("model-") else verdict
    return judged


def _nearest(vectors: Vector, progress: Progress) -> Iterator[Pair]:
    count = min(_NEIGHBOURS + 1, len(vectors))
    for start in range(0, len(vectors), _ROWS):
        progress("Finding claims with a similar meaning", start, len(vectors))
        cosines = vectors[start : start + _ROWS] @ vectors.T
        for at, columns in enumerate(np.argpartition(cosines, -count)[:, -count:].tolist()):
            yield from ((start + at, j) for j in columns if j != start + at and cosines[at, j] >= _COSINES[0])


def _case(pair: Pair, a: Claim, b: Claim, cosine: Vector) -> _Case | None:
    conflict, doubt = guards.check(a, b)
    # The guards read a small edit surely, but may misread two sentences that are built differently.
    if conflict and not conflict.arguable and len(a.stems ^ b.stems) < _REWORDED:
        return None
    doubt = conflict or doubt
    ways = [way for way, claims in ((pair, (a, b)), (pair[::-1], (b, a))) if _could_entail(*claims, doubt)]
    return _Case(pair, round(float(cosine), 3), doubt, ways, roles.is_reordering(a, b)) if ways else None


def _could_entail(premise: Claim, hypothesis: Claim, doubt: Difference | None) -> bool:
    """A claim cannot follow from one that lacks its figures, or that says far less."""
    if len(hypothesis.stems) > 1.5 * len(premise.stems) + 2:
        return False
    return bool(doubt) or all(term.stem in premise.stems or term.stem == "1" for term in hypothesis.figures)


def _closest(cases: Sequence[_Case]) -> list[_Case]:
    places: dict[int, int] = defaultdict(int)
    chosen = []
    for case in sorted(cases, key=lambda case: (-case.cosine, case.pair)):
        place = min(places[n] for n in case.pair)
        if place < len(_COSINES) and case.cosine >= _COSINES[place]:
            chosen.append(case)
            for n in case.pair:
                places[n] += 1
    return chosen


def _is_close(case: _Case) -> bool:
    """Whether the large model could make a merge of it or, for a pair in doubt, spare a person the question."""
    return max(map(case.chance, case.ways)) >= (_WORTH_ASKING if case.doubt else _WORTH_DECIDING)


def _needs_both_ways(case: _Case) -> bool:
    chance = max(map(case.chance, case.ways))
    return not case.doubt and chance > _WORTH_ASKING and (chance < _SURE or case.reordered)


def _verdict(case: _Case, a: Claim, b: Claim) -> Judgement:
    way = max(case.decided or case.ways, key=case.chance)
    chance = round(case.chance(way) * _MOST_CONFIDENCE, 2)
    contradictions = [answer.contradicts for answer in (case.decided or case.screened).values()]
    uncontradicted, refuted = max(contradictions) < 0.5, min(contradictions) >= _SURE
    evidence = (
        *rules.wording(a, b),
        Evidence("meaning", "close", case.cosine),
        Evidence("entailment", "close" if chance >= _WORTH_ASKING else "conflict", chance),
    )
    holds_up = not case.doubt and (not case.reordered or min(map(case.chance, case.ways)) >= _MUTUAL)
    if case.decided and holds_up and uncontradicted and chance >= 0.5:
        sparse = _general_side(case, way, a, b)
        rule = "model-general" if sparse else "model-paraphrase"
        return Judgement("merge", rule, chance, rules.RULES[rule], evidence, sparse=sparse)
    if case.doubt and case.doubt.certain and chance < 0.5:
        return rules.judge(a, b)
    if (chance >= _WORTH_ASKING and not refuted) or (uncontradicted and _is_alike(case, a, b)):
        return rules.question(a, b, case.doubt, min(max(chance, _WORTH_ASKING), 0.5))._replace(evidence=evidence)
    confidence = round(min(1 - chance, _MOST_CONFIDENCE), 2)
    return Judgement("separate", "model-unrelated", confidence, rules.RULES["model-unrelated"], evidence, firm=refuted)


def _general_side(case: _Case, way: Pair, a: Claim, b: Claim) -> rules.Vague:
    """The claim that follows from the other and says less, if one does."""
    premise, hypothesis = (a, b) if way == case.pair else (b, a)
    back = case.decided.get(way[::-1]) or case.screened.get(way[::-1])
    if a.stems == b.stems or (back and back.entails >= 0.5 and not hypothesis.stems < premise.stems):
        return ""
    return "b" if way == case.pair else "a"


def _is_alike(case: _Case, a: Claim, b: Claim) -> bool:
    # "She joined the academy" does not entail "Okafor joined the academy", yet may be that very fact.
    half_shared = 2 * len(a.stems & b.stems) >= max(min(len(a.stems), len(b.stems)), 4)
    return case.cosine >= _ALIKE or (half_shared and a.leans_on_context != b.leans_on_context)
