"""Chooses the pairs that are worth a model's time, and turns its answers into judgements."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
"""The least chance from the small model at which the large one reads a pair."""
_WORTH_ASKING = 0.2
"""The least chance at which a pair goes to review."""
_EVEN = 0.5
_MUTUAL = 0.9
"""The chance that two claims with the same words in another order must have, both ways."""
_SURE = 0.9
_SCREENING_WEIGHT = 0.25
"""The small model's share in a chance that both models gave."""
_MOST_CONFIDENCE = 0.97
"""A model is never near-certain: it is sure of some pairs that are different."""
_FOLLOWS = 0.75
"""The chance from which the small model alone makes a question in the second look."""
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


class _Containment(NamedTuple):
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
    """The orders of premise and hypothesis in which an entailment is possible."""
    reordered: bool
    """Whether they have nearly the same words in another order, on which models are at their worst."""
    is_closest: bool = False
    """Whether neither claim has a closer partner before the models."""
    screened: dict[Pair, _Entailment] = field(default_factory=dict)
    decided: dict[Pair, _Entailment] = field(default_factory=dict)

    def chance(self, way: Pair) -> float:
        """The chance that the second claim follows from the first."""
        screened = self.screened[way].entails
        if way in self.decided:
            return _SCREENING_WEIGHT * screened + (1 - _SCREENING_WEIGHT) * self.decided[way].entails
        return _SCREENING_WEIGHT * screened if self.decided else screened


def judge(
    claims: Sequence[Claim], by_rules: Mapping[Pair, Judgement], models: LocalModels, progress: Progress
) -> dict[Pair, Judgement]:
    cosines = _cosines(claims, by_rules, models, progress)
    judged = {}
    cases = []
    for done, ((i, j), cosine) in enumerate(cosines.items()):
        if done % _ROWS == 0:
            progress("Checking similar claims", done, len(cosines))
        if cosine < _COSINES[0]:
            continue
        judged[i, j] = by_rules.get((i, j)) or rules.judge(claims[i], claims[j])
        if judged[i, j].verdict != "merge":
            cases.append(_case((i, j), claims[i], claims[j], cosine))

    chosen = _closest([case for case in cases if case])
    _put_to_models(chosen, claims, models)
    for case in chosen:
        i, j = case.pair
        judgement = _verdict(case, claims[i], claims[j])
        if judgement.rule.startswith("model-"):
            model = models.decide if case.decided else models.screen
            judgement = judgement._replace(model=model.name)
        judged[i, j] = judgement
    return judged | _second_look(claims, cosines, {**by_rules, **judged}, models)


def _cosines(
    claims: Sequence[Claim], by_rules: Iterable[Pair], models: LocalModels, progress: Progress
) -> dict[Pair, float]:
    """How close in meaning each claim is to its nearest ones, and to those that the rules compared it with."""
    readable = [at for at, claim in enumerate(claims) if claim.is_english and 0 < len(claim.terms) <= LONGEST]
    if len(readable) < 2:
        return {}
    vectors = models.embed([(claims[at].text,) for at in readable])
    row_of = {at: row for row, at in enumerate(readable)}
    near = candidates.in_each_scope([claims[at] for at in readable], lambda group: _nearest(vectors[group], progress))
    pairs = {(readable[i], readable[j]) for i, j in near}
    pairs.update((i, j) for i, j in by_rules if i in row_of and j in row_of)
    return {(i, j): round(float(vectors[row_of[i]] @ vectors[row_of[j]]), 3) for i, j in sorted(pairs)}


def _put_to_models(cases: Sequence[_Case], claims: Sequence[Claim], models: LocalModels) -> None:
    """Fill in the answers. The small model reads every case, and the large one only those that are close."""

    def ask(model: Predict, questions: Sequence[tuple[dict[Pair, _Entailment], Pair]]) -> None:
        chances = model([(claims[premise].text, claims[hypothesis].text) for _, (premise, hypothesis) in questions])
        for (answers, way), chance in zip(questions, chances, strict=True):
            answers[way] = _rounded(chance, 3)

    ask(models.screen, [(case.screened, way) for case in cases for way in case.ways])
    close = [case for case in cases if _is_close(case)]
    ask(models.decide, [(case.decided, max(case.ways, key=case.chance)) for case in close])
    unsettled = [case for case in close if _needs_both_ways(case)]
    ask(models.decide, [(case.decided, way) for case in unsettled for way in case.ways if way not in case.decided])


def _rounded(chances: Vector, digits: int) -> _Entailment:
    """A model's answer without its last digits, which depend on which texts shared a batch."""
    return _Entailment(*(round(float(chance), digits) for chance in chances))


def _second_look(
    claims: Sequence[Claim], cosines: Mapping[Pair, float], judged: Mapping[Pair, Judgement], models: LocalModels
) -> dict[Pair, Judgement]:
    """Questions on pairs that are still apart, though one claim may hold all that the other says.

    "She joined the academy in 2001" does not entail "Okafor joined the academy" until it is lent that name. Only a
    person or a judge knows who "she" is, so nothing merges here.
    """
    asked = {}
    questions: Counter[int] = Counter()
    for found, chance, model in _following(_containments(claims, cosines, judged), claims, models):
        pair = ordered(found.general, found.fuller)
        if pair in asked or questions[found.general] or questions[found.fuller] >= _LENDINGS:
            continue
        questions.update(pair)
        a, b = claims[found.general], claims[found.fuller]
        evidence = _evidence(a, b, cosines[pair], chance)
        if found.lent and chance >= _EVEN:
            reason = f"A local language model finds that one follows from the other, if both are about {found.lent}."
            asked[pair] = Judgement("review", "unnamed-subject", _EVEN, reason, evidence, model=model)
        else:
            asked[pair] = _question(a, b, guards.check(a, b).doubt, chance, evidence)
    return asked


def _following(
    containments: Sequence[_Containment], claims: Sequence[Claim], models: LocalModels
) -> Iterator[tuple[_Containment, float, str]]:
    """Yield those in which the general claim may follow, each with its chance and the model that gave it."""
    inputs = [(found.premise, claims[found.general].text) for found in containments]
    screened = [_rounded(chances, 2).entails for chances in models.screen(inputs)]
    # The small model loses its way in a long sentence.
    unsure = [
        at
        for at, found in enumerate(containments)
        if screened[at] < _FOLLOWS and (screened[at] >= _WORTH_DECIDING or found.contained >= _MOSTLY)
    ]
    decided = dict(zip(unsure, models.decide([inputs[at] for at in unsure]), strict=True))
    for at, found in enumerate(containments):
        if at in decided:
            entails, contradicts = _rounded(decided[at], 2)
            if entails >= _WORTH_ASKING or (found.is_nearly_contained and contradicts < _EVEN):
                yield found, entails, models.decide.name
        elif screened[at] >= _FOLLOWS:
            yield found, screened[at], models.screen.name


def _containments(
    claims: Sequence[Claim], cosines: Mapping[Pair, float], judged: Mapping[Pair, Judgement]
) -> list[_Containment]:
    """For each claim, the partners that hold most of what it says, the likeliest first."""
    tried: Counter[int] = Counter()
    found = []
    for general, fuller in _still_apart(claims, cosines, judged):
        if tried[general] >= _LENDINGS:
            continue
        a, b = claims[general], claims[fuller]
        lent = a.names_not_in(b) if b.leans_on_context else ""
        sought = a.says if lent else a.stems
        held = len(sought & b.stems)
        contained = held / (len(sought) or 1)
        is_mostly_held = len(b.stems) > len(a.stems) and contained >= _MOSTLY
        if (lent or is_mostly_held) and not _is_final(guards.check(a, b).conflict, a, b):
            tried[general] += 1
            premise = f"{lent}: {b.text}" if lent else b.text
            is_nearly_contained = held >= _FEWEST_HELD and contained >= _NEARLY
            found.append(_Containment(general, fuller, lent, premise, contained, is_nearly_contained))
    return found


def _still_apart(
    claims: Sequence[Claim], cosines: Mapping[Pair, float], judged: Mapping[Pair, Judgement]
) -> list[Pair]:
    """The pairs of a brief claim and a fuller one that nothing has joined or asked about, the most alike first."""
    merged = {at for pair, judgement in judged.items() if judgement.verdict == "merge" for at in pair}
    says = [claim.says for claim in claims]
    ranked = []
    for pair, cosine in cosines.items():
        if merged.issuperset(pair) or (pair in judged and judged[pair].verdict != "separate"):
            continue
        for general, fuller in (pair, pair[::-1]):
            shared = claims[general].stems & claims[fuller].stems
            is_general = _are_brief(claims[general]) and len(says[general]) <= len(claims[fuller].stems)
            if is_general and (cosine >= _COSINES[0] or len(shared) > 1):
                likeness = cosine + len(shared) / (len(claims[general].stems) or 1)
                ranked.append((-likeness, general, fuller))
    return [(general, fuller) for _, general, fuller in sorted(ranked)]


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
    ways = []
    if _could_entail(a, b, doubt):
        ways.append(pair)
    if _could_entail(b, a, doubt):
        ways.append(pair[::-1])
    if not ways:
        return None
    fewer, more = sorted((a.stems, b.stems), key=len)
    adds_detail = fewer < more and len(fewer) <= _SHORT
    return _Case(pair, cosine, doubt, ways, reordered=roles.is_reordering(a, b) and not adds_detail)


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
    """Whether it is worth asking a model. A claim cannot follow from one that lacks its figures, or says far less."""
    if len(hypothesis.stems) > 1.5 * len(premise.stems) + 2:
        return False
    return bool(doubt) or all(term.stem in premise.stems or term.stem == "1" for term in hypothesis.figures)


def _closest(cases: Sequence[_Case]) -> list[_Case]:
    """Each claim's few closest cases, which are all that the models read."""
    partners: dict[int, int] = defaultdict(int)
    chosen = []
    for case in sorted(cases, key=lambda case: (-case.cosine, case.pair)):
        fewest = min(partners[claim] for claim in case.pair)
        if fewest < len(_COSINES) and case.cosine >= _COSINES[fewest]:
            case.is_closest = not any(partners[claim] for claim in case.pair)
            chosen.append(case)
            for claim in case.pair:
                partners[claim] += 1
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
    is_refuted = min(contradictions) >= _SURE
    evidence = _evidence(a, b, case.cosine, chance)
    is_entailed = bool(case.decided) and chance >= _EVEN and max(contradictions) < _EVEN
    is_mutual = min(map(case.chance, case.ways)) >= _MUTUAL
    if is_entailed and not case.doubt and (is_mutual or not case.reordered) and not _is_loose(case, a, b, chance):
        sparse = _general_side(case, way, a, b)
        rule = "model-general" if sparse else "model-paraphrase"
        return Judgement("merge", rule, chance, rules.RULES[rule], evidence, sparse=sparse)
    if case.doubt and case.doubt.certain and chance < _EVEN:
        return rules.judge(a, b)
    least_to_ask = _EVEN if _is_in_grave_doubt(case, a, b) else _WORTH_ASKING
    if (chance >= least_to_ask and not is_refuted) or _is_alike(case, a, b, contradictions):
        return _question(a, b, case.doubt, chance, evidence)
    confidence = round(min(1 - chance, _MOST_CONFIDENCE), 2)
    return Judgement(
        "separate", "model-unrelated", confidence, rules.RULES["model-unrelated"], evidence, firm=is_refuted
    )


def _question(a: Claim, b: Claim, doubt: Difference | None, chance: float, evidence: tuple[Evidence, ...]) -> Judgement:
    bounded = min(max(chance, _WORTH_ASKING), _EVEN)
    return rules.question(a, b, doubt, bounded)._replace(evidence=evidence)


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


def _is_in_grave_doubt(case: _Case, a: Claim, b: Claim) -> bool:
    return case.doubt is not None and case.doubt.grave and not _are_brief(a, b)


def _is_alike(case: _Case, a: Claim, b: Claim, contradictions: Sequence[float]) -> bool:
    """Whether the two may report one event, though each adds a detail and so neither follows from the other."""
    if _are_brief(a, b) and case.is_closest and case.cosine >= _CLOSEST_ALIKE and min(contradictions) < _EVEN:
        return True
    return case.cosine >= _ALIKE and max(contradictions) < _EVEN and not _is_in_grave_doubt(case, a, b)


def _are_brief(*claims: Claim) -> bool:
    return all(len(claim.stems) <= _BRIEF for claim in claims)


def _evidence(a: Claim, b: Claim, cosine: float, chance: float) -> tuple[Evidence, ...]:
    entailment = Evidence("entailment", "close" if chance >= _WORTH_ASKING else "conflict", chance)
    return *rules.wording(a, b), Evidence("meaning", "close", cosine), entailment


def _general_side(case: _Case, way: Pair, a: Claim, b: Claim) -> rules.Vague:
    """The claim that follows from the other and says less, if one does."""
    premise, hypothesis = (a, b) if way == case.pair else (b, a)
    back = case.decided.get(way[::-1]) or case.screened.get(way[::-1])
    if a.stems == b.stems or (back and back.entails >= _EVEN and not hypothesis.stems < premise.stems):
        return ""
    return "b" if way == case.pair else "a"
