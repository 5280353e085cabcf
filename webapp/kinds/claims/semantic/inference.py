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
from webapp.kinds.claims.semantic.models import LocalModels, Predict, Vector

_NEIGHBOURS = 10
_COSINES = (0.4, 0.55, 0.65)
"""The least cosine of a claim's first, second and third pair for the models. There is no fourth, so the models'
work grows as the number of claims does."""
_FAINT = 0.25
"""The least cosine of a pair in which one claim does not name its subject, and so looks less like the other."""
_ALIKE = 0.7
"""The cosine from which a pair goes to review unless a model finds a contradiction."""
_FAR = 0.65
"""Below this cosine, two brief claims merge only if they name one person or body."""
_CLOSE, _OWN_WORDS = 0.8, 2
"""Below this cosine, two claims that each have this many words of their own merge only if the models are sure."""
_WORTH_DECIDING = 0.05
_WORTH_ASKING = 0.2
_MUTUAL = 0.9
_SURE = 0.9
_SCREENING_WEIGHT = 0.25
_MOST_CONFIDENCE = 0.97
"""A model is never near-certain: it is sure of some pairs that are different."""
_FOLLOWS = 0.75
_LENDINGS = 2
"""How many of its closest partners a claim is held against in the second look."""
_MOSTLY, _NEARLY = 0.5, 0.65
"""The share of a claim's words that another must hold for the large model to read the two, and for a question."""
_FEWEST_HELD = 3
_CLOSEST_ALIKE = 0.6
"""The same as `_ALIKE`, for two brief claims of which each is the other's closest partner."""
_SHORT = 8
"""The most words of content in a claim that models read surely, in whatever order another claim has them."""
_BRIEF = 12
"""The most words of content in a claim that tells of one thing. Longer ones are often alike only in their topic."""
_ROWS = 256


class _Entailment(NamedTuple):
    entails: float
    contradicts: float


class _Offer(NamedTuple):
    """A claim that may follow from a fuller one."""

    general: int
    fuller: int
    lent: str
    """The names that the fuller claim lacks, and is read as being about."""
    premise: str
    contained: float
    """The share of the general claim's other words that the fuller one has."""
    is_nearly_contained: bool


@dataclass
class _Case:
    """A pair before the models. Answers are keyed by premise and hypothesis."""

    pair: Pair
    cosine: float
    doubt: Difference | None
    ways: list[Pair]
    reordered: bool
    """Nearly the same words in another order. Models are at their worst on these, so each must entail the other."""
    is_closest: bool = False
    """Whether neither claim has a closer partner before the models."""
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

    def ask(model: Predict, questions: Sequence[tuple[dict[Pair, _Entailment], Pair]]) -> None:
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
    return judged | _second_look(claims, cosines, {**by_rules, **judged}, models)


def _second_look(
    claims: Sequence[Claim], cosines: Mapping[Pair, float], judged: Mapping[Pair, Judgement], models: LocalModels
) -> dict[Pair, Judgement]:
    """Questions on pairs that are still apart, though one claim may hold all that the other says.

    "She joined the academy in 2001" does not entail "Okafor joined the academy" until it is lent that name. Only a
    person or a judge knows who "she" is, so nothing merges here.
    """
    offers = _offers(claims, cosines, judged)
    inputs = [(offer.premise, claims[offer.general].text) for offer in offers]
    chances = [round(float(entails), 2) for entails, _ in models.screen(inputs)]
    # The small model loses its way in a long sentence.
    unsure = [
        n
        for n, offer in enumerate(offers)
        if chances[n] < _FOLLOWS and (chances[n] >= _WORTH_DECIDING or offer.contained >= _MOSTLY)
    ]
    decided = dict(zip(unsure, models.decide([inputs[n] for n in unsure]), strict=True))
    asked = {}
    questions: Counter[int] = Counter()
    for n, offer in enumerate(offers):
        chance, model = chances[n], models.screen
        follows = chance >= _FOLLOWS
        if n in decided:
            (chance, contradicts), model = (round(float(value), 2) for value in decided[n]), models.decide
            follows = chance >= _WORTH_ASKING or (offer.is_nearly_contained and contradicts < 0.5)
        pair = ordered(offer.general, offer.fuller)
        if follows and pair not in asked and not questions[offer.general] and questions[offer.fuller] < _LENDINGS:
            questions.update(pair)
            a, b = claims[offer.general], claims[offer.fuller]
            evidence = _evidence(a, b, cosines[pair], chance)
            if offer.lent and chance >= 0.5:
                reason = (
                    f"A local language model finds that one follows from the other, if both are about {offer.lent}."
                )
                asked[pair] = Judgement("review", "unnamed-subject", 0.5, reason, evidence, model=model.name)
            else:
                question = rules.question(a, b, guards.check(a, b).doubt, min(max(chance, _WORTH_ASKING), 0.5))
                asked[pair] = question._replace(evidence=evidence)
    return asked


def _offers(claims: Sequence[Claim], cosines: Mapping[Pair, float], judged: Mapping[Pair, Judgement]) -> list[_Offer]:
    """For each claim, the partners that hold most of what it says, the likeliest first."""
    merged = {n for pair, judgement in judged.items() if judgement.verdict == "merge" for n in pair}
    says = [claim.says for claim in claims]
    ranked = []
    for pair, cosine in cosines.items():
        if merged.issuperset(pair) or (pair in judged and judged[pair].verdict != "separate"):
            continue
        for general, fuller in (pair, pair[::-1]):
            shared = claims[general].stems & claims[fuller].stems
            is_general = _are_brief(claims[general]) and len(says[general]) <= len(claims[fuller].stems)
            if is_general and (cosine >= _COSINES[0] or len(shared) > 1):
                ranked.append((-cosine - len(shared) / (len(claims[general].stems) or 1), general, fuller))
    tried: Counter[int] = Counter()
    offers = []
    for _, general, fuller in sorted(ranked):
        a, b = claims[general], claims[fuller]
        if tried[general] >= _LENDINGS:
            continue
        lent = a.names_not_in(b) if b.leans_on_context else ""
        sought = says[general] if lent else a.stems
        held = len(sought & b.stems)
        contained = held / (len(sought) or 1)
        is_unread = not lent and len(b.stems) > len(a.stems) and contained >= _MOSTLY
        if (lent or is_unread) and not _is_final(guards.check(a, b).conflict, a, b):
            tried[general] += 1
            premise = f"{lent}: {b.text}" if lent else b.text
            offers.append(
                _Offer(general, fuller, lent, premise, contained, held >= _FEWEST_HELD and contained >= _NEARLY)
            )
    return offers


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
    if found.restates or found.aspect == "field" or (found.aspect == "speaker" and found.certain):
        return True
    if a.normal == b.normal:
        return True
    # The guards read a small edit surely, but may misread two sentences that are built differently.
    return found.certain and not found.arguable and not guards.is_reworded(a, b)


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
            case.is_closest = not any(places[n] for n in case.pair)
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
    if case.decided and holds_up and not _is_loose(case, a, b, chance) and uncontradicted and chance >= 0.5:
        sparse = _general_side(case, way, a, b)
        rule = "model-general" if sparse else "model-paraphrase"
        return Judgement("merge", rule, chance, rules.RULES[rule], evidence, sparse=sparse)
    if case.doubt and case.doubt.certain and chance < 0.5:
        return rules.judge(a, b)
    if (chance >= _least_to_ask(case, a, b) and not refuted) or _is_alike(case, a, b, contradictions):
        return rules.question(a, b, case.doubt, min(max(chance, _WORTH_ASKING), 0.5))._replace(evidence=evidence)
    confidence = round(min(1 - chance, _MOST_CONFIDENCE), 2)
    return Judgement("separate", "model-unrelated", confidence, rules.RULES["model-unrelated"], evidence, firm=refuted)


def _is_loose(case: _Case, a: Claim, b: Claim, chance: float) -> bool:
    """Whether the two are too little alike for an entailment to show that they tell of one event."""
    # "A man died in a crash" follows from the report of any such crash.
    shares_a_name = any(
        term.sort == "name" and term.unit != "place" and term.stem in a.stems & b.stems for term in (*a.terms, *b.terms)
    )
    if case.cosine < _FAR and _are_brief(a, b) and not shares_a_name:
        return True
    # A model that hesitates is often only filling in from what it knows of the world.
    return chance < _SURE and case.cosine < _CLOSE and min(len(a.stems - b.stems), len(b.stems - a.stems)) >= _OWN_WORDS


def _least_to_ask(case: _Case, a: Claim, b: Claim) -> float:
    return 0.5 if case.doubt and case.doubt.grave and not _are_brief(a, b) else _WORTH_ASKING


def _is_alike(case: _Case, a: Claim, b: Claim, contradictions: Sequence[float]) -> bool:
    """Two reports of one event each add a detail of their own, so that neither follows from the other."""
    if _are_brief(a, b) and case.is_closest and case.cosine >= _CLOSEST_ALIKE and min(contradictions) < 0.5:
        return True
    is_in_grave_doubt = case.doubt is not None and case.doubt.grave and not _are_brief(a, b)
    return case.cosine >= _ALIKE and max(contradictions) < 0.5 and not is_in_grave_doubt


def _are_brief(*claims: Claim) -> bool:
    return all(len(claim.stems) <= _BRIEF for claim in claims)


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
