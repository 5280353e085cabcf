"""Judges a pair of claims with no model."""

from itertools import pairwise
from typing import Literal

from rapidfuzz.distance import OSA

from webapp.engine.types import Evidence, Judgement, Level, Settings
from webapp.kinds.claims import guards, lexicon
from webapp.kinds.claims.candidates import overlap
from webapp.kinds.claims.claim import Claim
from webapp.kinds.claims.differences import ASPECTS, Difference

RULES = {
    "same-statement": "The claims differ only in spelling, articles, voice or where the date stands.",
    "misspelling": "The claims are the same but for one letter, and only one spelling is in the dictionary.",
    "adds-date": "One claim is the other with a fuller date, so the general one folds into it.",
    "model-paraphrase": "A local language model finds that each claim follows from the other.",
    "model-general": "A local language model finds that the general claim follows from the more specific one.",
    "likely-paraphrase": "The claims may state the same fact in other words.",
    "possible-difference": "The claims are alike, but may differ in a way that matters.",
    "unnamed-subject": "A local language model finds that one claim follows from the other, if they have one subject.",
    "below-threshold": "The claims look like duplicates, but the confidence is below the threshold.",
    "fits-conflicting": "A general claim fits two more specific claims that conflict with each other.",
    "model-unrelated": "A local language model finds that neither claim follows from the other.",
    "different-wording": "The claims have too little in common.",
    **{f"different-{aspect}": sentence for aspect, sentence in ASPECTS.items()},
}

NEAR_CERTAIN = 0.98
LIKELY = 0.6
"""The overlap from which two claims are a near match: a question for a person, or a refusal for the log."""
_SURE_OF_A_CONFLICT = 0.95
_SURE_OF_A_RELATIVE_DATE = 0.9
_SURE_OF_A_SMALL_EDIT = 0.85
_CHANCE_IF_ALIKE, _CHANCE_IN_DOUBT = 0.65, 0.45
"""What the overlap is multiplied by, to give the chance of a pair for review."""
_SHORTEST_MISSPELLING = 7

Vague = Literal["", "a", "b"]


def threshold(settings: Settings) -> float:
    return max(float(settings["threshold"]), NEAR_CERTAIN if settings["risk"] == "high" else 0.0)


def hold_if_unsure(judgement: Judgement, settings: Settings) -> Judgement:
    least = threshold(settings)
    if judgement.verdict != "merge" or judgement.confidence >= least:
        return judgement
    reason = f"{judgement.reason} The confidence, {judgement.confidence:.2f}, is below the threshold of {least:g}."
    return judgement._replace(verdict="review", rule="below-threshold", reason=reason)


def wording(a: Claim, b: Claim, level: Level = "close") -> tuple[Evidence, ...]:
    return (Evidence("claim_text", level, round(overlap(a, b), 2)),)


def judge(a: Claim, b: Claim) -> Judgement:
    """What the rules make of a pair, before the threshold is applied."""
    conflict, doubt = guards.check(a, b)
    if conflict:
        return Judgement(
            "separate", f"different-{conflict.aspect}", _SURE_OF_A_CONFLICT, conflict.reason, wording(a, b, "conflict")
        )
    if not (a.terms and b.terms):
        return Judgement("separate", "different-wording", 1.0, RULES["different-wording"], wording(a, b, "missing"))
    if a.aligned == b.aligned or a.normal == b.normal:
        return _of_the_same_words(a, b)
    merge = None if doubt else _near_identical(a, b)
    if merge:
        return merge
    score = overlap(a, b)
    if score >= LIKELY or _may_be_restated(a, b, doubt):
        return question(a, b, doubt, round(score * (_CHANCE_IN_DOUBT if doubt else _CHANCE_IF_ALIKE), 2))
    confidence = round(1 - score / 2, 2)
    return Judgement("separate", "different-wording", confidence, RULES["different-wording"], wording(a, b, "conflict"))


def _of_the_same_words(a: Claim, b: Claim) -> Judgement:
    doubt = guards.of_circumstances(a, b)
    if doubt:
        return question(a, b, doubt, 0.5)
    if a.aligned == b.aligned:
        return _merge("same-statement", NEAR_CERTAIN, a, b)
    # They are not exact copies, so only one has a date to read its relative date against.
    return _merge("adds-date", _SURE_OF_A_RELATIVE_DATE, a, b, "a" if a.aligned == a.normal else "b")


def _may_be_restated(a: Claim, b: Claim, doubt: Difference | None) -> bool:
    """Whether the two may be one fact in two forms, which then have fewer words in common than paraphrases do."""
    return doubt is not None and doubt.restates and len(a.stems ^ b.stems) <= len(a.stems & b.stems) + 2


def question(a: Claim, b: Claim, doubt: Difference | None, chance: float) -> Judgement:
    if doubt:
        return Judgement("review", "possible-difference", chance, doubt.reason, wording(a, b))
    return Judgement("review", "likely-paraphrase", chance, RULES["likely-paraphrase"], wording(a, b))


def _merge(rule: str, confidence: float, a: Claim, b: Claim, sparse: Vague = "") -> Judgement:
    return Judgement("merge", rule, confidence, RULES[rule], wording(a, b), sparse=sparse)


def _near_identical(a: Claim, b: Claim) -> Judgement | None:
    if a.gist != b.gist:
        is_typo = a.when == b.when and _one_typo(a, b) and not _swaps_article(a, b)
        return _merge("misspelling", _SURE_OF_A_SMALL_EDIT, a, b) if is_typo else None
    if not a.stems or _swaps_article(a, b):
        return None
    if a.when == b.when:
        return _merge("same-statement", NEAR_CERTAIN, a, b)
    if a.stems < b.stems or b.stems < a.stems:
        return _merge("adds-date", _SURE_OF_A_SMALL_EDIT, a, b, "a" if a.stems < b.stems else "b")
    return None


def _swaps_article(a: Claim, b: Claim) -> bool:
    """Whether one has "a man" where the other has "the man"."""

    def articles(claim: Claim) -> set[tuple[bool, str]]:
        pairs = pairwise(claim.terms)
        return {(term.form == "the", noun.stem) for term, noun in pairs if term.sort == "article"}

    left, right = articles(a), articles(b)
    return not (right - left).isdisjoint((not definite, noun) for definite, noun in left - right)


def _one_typo(a: Claim, b: Claim) -> bool:
    if OSA.distance(a.gist, b.gist, score_cutoff=1) != 1:
        return False
    changed = [pair for pair in zip(a.gist.split(), b.gist.split(), strict=False) if pair[0] != pair[1]]
    plain_words = {term.form for claim in (a, b) for term in claim.terms if term.sort == "word"}
    return len(changed) == 1 and plain_words.issuperset(changed[0]) and _is_misspelling(*changed[0])


def _is_misspelling(a: str, b: str) -> bool:
    # No dictionary has every term, and a short word, another first or last letter, or one letter put for another
    # too often makes one.
    if min(len(a), len(b)) < _SHORTEST_MISSPELLING or a[0] != b[0] or a[-2:] != b[-2:]:
        return False
    is_slip = len(a) != len(b) or sorted(a.replace("z", "s")) == sorted(b.replace("z", "s"))
    return is_slip and lexicon.is_word(a) != lexicon.is_word(b)
