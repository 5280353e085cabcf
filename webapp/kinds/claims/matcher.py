"""Proposes pairs of claims and judges them, with local models where there are some."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from webapp.engine.types import Job, Judgement
from webapp.kinds.claims import candidates, guards, rules, semantic
from webapp.kinds.claims.candidates import Pair
from webapp.kinds.claims.claim import Claim

_REPORT_EVERY = 1000
_MOST_RIVALS = 4 * candidates.NEIGHBOURS


def match(claims: Sequence[Claim], job: Job) -> Iterator[tuple[int, int, Judgement]]:
    _note_missing_fields(claims, job)
    pairs = candidates.by_words(claims, job.progress)
    judged: dict[Pair, Judgement] = {}
    for done, (i, j) in enumerate(pairs):
        if done % _REPORT_EVERY == 0:
            job.progress("Comparing claims", done, len(pairs))
        judged[i, j] = rules.judge(claims[i], claims[j])
    judged |= semantic.judge(claims, judged, job)
    judged |= _folds_in_doubt(claims, judged)
    for (i, j), judgement in judged.items():
        overlap = judgement.evidence[0].score or 0
        if judgement.verdict == "separate" and overlap < rules.LIKELY:
            continue
        held = rules.hold_if_unsure(judgement, job.settings)
        # The general claim of a fold comes second, which is how the output knows it in a stored run too.
        if held.sparse == "a":
            yield j, i, held._replace(sparse="b")
        else:
            yield i, j, held


def _note_missing_fields(claims: Sequence[Claim], job: Job) -> None:
    for column in zip(*(claim.required for claim in claims), strict=True):
        name = column[0][0]
        if not any(value for _, value in column):
            job.notes.append(f"The field “{name}” must agree, but no claim has it. Check its spelling.")


def _folds_in_doubt(claims: Sequence[Claim], judged: dict[Pair, Judgement]) -> dict[Pair, Judgement]:
    """Withhold a fold whose general claim may as well belong to a claim that conflicts with the specific one.

    The engine does this among merges. Here the rival may also be a pair that awaits review.
    """
    fuller = _fuller_claims(claims, judged)
    held = {}
    for (i, j), judgement in judged.items():
        if judgement.verdict != "merge" or not judgement.sparse:
            continue
        general, specific = (i, j) if judgement.sparse == "a" else (j, i)
        rivals = [other for other in sorted(fuller[general])[:_MOST_RIVALS] if other != specific]
        if any(guards.check(claims[specific], claims[rival]).is_grave for rival in rivals):
            rule = "fits-conflicting"
            held[i, j] = Judgement("review", rule, 0.5, rules.RULES[rule], judgement.evidence)
    return held


def _fuller_claims(claims: Sequence[Claim], judged: dict[Pair, Judgement]) -> dict[int, list[int]]:
    """For each claim, those that say more and that it may be a duplicate of."""
    fuller = defaultdict(list)
    for (i, j), judgement in judged.items():
        if judgement.verdict == "separate":
            continue
        for general, specific, side in ((i, j, "a"), (j, i, "b")):
            if judgement.sparse == side or claims[general].stems < claims[specific].stems:
                fuller[general].append(specific)
    return fuller
