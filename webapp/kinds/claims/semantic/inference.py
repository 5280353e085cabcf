"""Chooses the pairs that are worth a model's time, and turns its answers into judgements."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from webapp.engine.types import Evidence, Judgement, Progress
from webapp.kinds.claims import candidates, guards, roles, rules
from webapp.kinds.claims.candidates import Pair, ordered
from webapp.kinds.claims.claim import LONGEST, Claim
from webapp.kinds.claims.differences import Difference
from webapp.kinds.claims.semantic.cache import Vector
from webapp.kinds.claims.semantic.models import LocalModels, Model, Reader

_NEIGHBOURS = 10
_COSINES = (0.4, 0.55, 0.65)
"""The least cosine of a claim's first, second and third pair for the models. There is no fourth, so the models'
work grows as the number of claims does."""
_FAINT = 0.25
"""The least cosine of a pair in which one claim does not name its subject, and so looks less like the other."""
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
_FOLLOWS = 0.75
_LENDINGS = 2
"""To how many of its closest partners a claim lends its subject."""
_SHORT = 8
"""The most words of content in a claim that models read surely, in whatever order another claim has them."""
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
    near = candidates.in_each_scope([claims[n] for n in readable], lambda group: _nearest(vectors[group], progress))
    pairs = {(readable[i], readable[j]) for i, j in near}
    pairs.update(pair for pair in by_rules if pair[0] in row and pair[1] in row)

    judged = {}
    cases = []
    cosines = {(i, j): round(float(vectors[row[i]] @ vectors[row[j]]), 3) for i, j in sorted(pairs)}
    for done, ((i, j), cosine) in enumerate(cosines.items()):
        if done % _ROWS == 0:
            progress("Checking similar claims", done, len(pairs))
        if cosine < _COSINES[0]:
            continue
        a, b = claims[i], claims[j]
        judged[i, j] = by_rules.get((i, j)) or rules.judge(a, b)
        if judged[i, j].verdict != "merge" and (case := _case((i, j), a, b, cosine)):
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
    return judged | _unnamed_subjects(claims, cosines, {**by_rules, **judged}, models.screen)


def _unnamed_subjects(
    claims: Sequence[Claim], cosines: Mapping[Pair, float], judged: Mapping[Pair, Judgement], screen: Model
) -> dict[Pair, Judgement]:
    """ "She joined the academy in 2001" does not entail "Okafor joined the academy" until it is lent that name.

    Only a person knows who "she" is, so such a pair goes to review. A claim is in one such pair at most.
    """
    merged = {n for pair, judgement in judged.items() if judgement.verdict == "merge" for n in pair}
    subjects, leans = [claim.subject for claim in claims], [claim.leans_on_context for claim in claims]
    offers = sorted(
        (-cosine - len(claims[vague].stems & claims[named].stems) / len(claims[named].stems), vague, named)
        for pair, cosine in cosines.items()
        for vague, named in (pair, pair[::-1])
        if leans[vague] and subjects[named] and not merged.issuperset(pair)
        if cosine >= _COSINES[0] or len(claims[vague].stems & claims[named].stems) > 1
    )
    tried: Counter[int] = Counter()
    lent = []
    for _, vague, named in offers:
        if tried[named] < _LENDINGS and _may_borrow(claims[vague], claims[named]):
            tried[named] += 1
            lent.append((vague, named))
    answers = screen([(f"{subjects[named]}: {claims[vague].text}", claims[named].text) for vague, named in lent])
    asked = {}
    placed: set[int] = set()
    for (vague, named), (entails, _) in zip(lent, answers, strict=True):
        pair, chance = ordered(vague, named), round(float(entails), 2)
        if chance < _FOLLOWS or not placed.isdisjoint(pair):
            continue
        placed.update(pair)
        if pair not in judged or judged[pair].verdict != "review":
            reason = (
                f"A local language model finds that one follows from the other, if both are about {subjects[named]}."
            )
            evidence = _evidence(claims[vague], claims[named], cosines[pair], chance)
            asked[pair] = Judgement("review", "unnamed-subject", 0.5, reason, evidence, model=screen.name)
    return asked


def _may_borrow(vague: Claim, named: Claim) -> bool:
    """Whether it lacks the other's subject, and is long enough to say the rest."""
    if named.subject.casefold() in vague.text.casefold() or len(named.stems) - len(named.subject.split()) > len(
        vague.stems
    ):
        return False
    return not _is_final(guards.check(vague, named).conflict, vague, named)


def _nearest(vectors: Vector, progress: Progress) -> Iterator[Pair]:
    count = min(_NEIGHBOURS + 1, len(vectors))
    for start in range(0, len(vectors), _ROWS):
        progress("Finding claims with a similar meaning", start, len(vectors))
        cosines = vectors[start : start + _ROWS] @ vectors.T
        for at, columns in enumerate(np.argpartition(cosines, -count)[:, -count:].tolist()):
            yield from ((start + at, j) for j in columns if j != start + at and cosines[at, j] >= _FAINT)


def _case(pair: Pair, a: Claim, b: Claim, cosine: float) -> _Case | None:
    conflict, doubt = guards.check(a, b)
    if _is_final(conflict or doubt, a, b):
        return None
    doubt = conflict or doubt
    ways = [way for way, claims in ((pair, (a, b)), (pair[::-1], (b, a))) if _could_entail(*claims, doubt)]
    general = min(a.stems, b.stems, key=len)
    adds_detail = general < a.stems | b.stems and general == a.stems & b.stems and len(general) <= _SHORT
    return _Case(pair, cosine, doubt, ways, roles.is_reordering(a, b) and not adds_detail) if ways else None


def _is_final(found: Difference | None, a: Claim, b: Claim) -> bool:
    """Whether a model has nothing to add to what the guards found."""
    if found is None:
        return False
    if (
        found.restates
        or found.aspect == "field"
        or (found.aspect == "speaker" and (found.certain or a.normal == b.normal))
    ):
        return True
    # The guards read a small edit surely, but may misread two sentences that are built differently.
    return found.certain and not found.arguable and len(a.stems ^ b.stems) < _REWORDED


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
    return max(map(case.chance, case.ways)) >= _WORTH_DECIDING


def _needs_both_ways(case: _Case) -> bool:
    chance = max(map(case.chance, case.ways))
    return not case.doubt and chance > _WORTH_ASKING and (chance < _SURE or case.reordered)


def _verdict(case: _Case, a: Claim, b: Claim) -> Judgement:
    way = max(case.decided or case.ways, key=case.chance)
    chance = round(case.chance(way) * _MOST_CONFIDENCE, 2)
    contradictions = [answer.contradicts for answer in (case.decided or case.screened).values()]
    uncontradicted, refuted = max(contradictions) < 0.5, min(contradictions) >= _SURE
    evidence = _evidence(a, b, case.cosine, chance)
    holds_up = not case.doubt and (not case.reordered or min(map(case.chance, case.ways)) >= _MUTUAL)
    if case.decided and holds_up and uncontradicted and chance >= 0.5:
        sparse = _general_side(case, way, a, b)
        rule = "model-general" if sparse else "model-paraphrase"
        return Judgement("merge", rule, chance, rules.RULES[rule], evidence, sparse=sparse)
    if case.doubt and case.doubt.certain and chance < 0.5:
        return rules.judge(a, b)
    if (chance >= _WORTH_ASKING and not refuted) or (uncontradicted and case.cosine >= _ALIKE):
        return rules.question(a, b, case.doubt, min(max(chance, _WORTH_ASKING), 0.5))._replace(evidence=evidence)
    confidence = round(min(1 - chance, _MOST_CONFIDENCE), 2)
    return Judgement("separate", "model-unrelated", confidence, rules.RULES["model-unrelated"], evidence, firm=refuted)


def _evidence(a: Claim, b: Claim, cosine: float, chance: float) -> tuple[Evidence, ...]:
    entailment = Evidence("entailment", "close" if chance >= _WORTH_ASKING else "conflict", chance)
    return *rules.wording(a, b), Evidence("meaning", "close", cosine), entailment


def _general_side(case: _Case, way: Pair, a: Claim, b: Claim) -> rules.Vague:
    """The claim that follows from the other and says less, if one does."""
    premise, hypothesis = (a, b) if way == case.pair else (b, a)
    back = case.decided.get(way[::-1]) or case.screened.get(way[::-1])
    if a.stems == b.stems or (back and back.entails >= 0.5 and not hypothesis.stems < premise.stems):
        return ""
    return "b" if way == case.pair else "a"
