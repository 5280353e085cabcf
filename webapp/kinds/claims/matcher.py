"""Proposes pairs of claims and judges them, with local models where there are some."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from webapp.engine.types import Job, Judgement
from webapp.kinds.claims import candidates, guards, rules, semantic
from webapp.kinds.claims.candidates import Pair
from webapp.kinds.claims.claim import Claim

_REPORT_EVERY = 1000


def match(claims: Sequence[Claim], job: Job) -> Iterator[tuple[int, int, Judgement]]:
    for values in zip(*(claim.required for claim in claims), strict=True):
        if not any(value for _, value in values):
            job.notes.append(f"The field “{values[0][0]}” must agree, but no claim has it. Check its spelling.")
    pairs = candidates.by_words(claims, job.progress)
    judged: dict[Pair, Judgement] = {}
    for done, (i, j) in enumerate(pairs):
        if done % _REPORT_EVERY == 0:
            job.progress("Comparing claims", done, len(pairs))
        judged[i, j] = rules.judge(claims[i], claims[j])
    judged |= semantic.judge(claims, judged, job)
    judged |= _folds_in_doubt(claims, judged)
    for (i, j), judgement in judged.items():
        if judgement.verdict != "separate" or (judgement.evidence[0].score or 0) >= rules.LIKELY:
            held = rules.hold_if_unsure(judgement, job.settings)
            # The general claim of a fold comes second, which is how the output knows it in a stored run too.
            yield (j, i, held._replace(sparse="b")) if held.sparse == "a" else (i, j, held)


def _folds_in_doubt(claims: Sequence[Claim], judged: dict[Pair, Judgement]) -> dict[Pair, Judgement]:
    """Withhold a fold whose general claim may as well belong to a claim that conflicts with the specific one.

    The engine does this among merges. Here the rival may also be a pair that awaits review.
    """
    rivals = defaultdict(list)
    for (i, j), judgement in judged.items():
        if judgement.verdict != "separate":
            for general, specific, side in ((i, j, "a"), (j, i, "b")):
                if judgement.sparse == side or claims[general].stems < claims[specific].stems:
                    rivals[general].append(specific)
    held = {}
    for (i, j), judgement in judged.items():
        if judgement.verdict == "merge" and judgement.sparse:
            general, specific = (i, j) if judgement.sparse == "a" else (j, i)
            others = sorted(rivals[general])[: 4 * candidates.NEIGHBOURS]
            if any(other != specific and guards.check(claims[specific], claims[other]).is_grave for other in others):
                rule = "fits-conflicting"
                held[i, j] = Judgement("review", rule, 0.5, rules.RULES[rule], judgement.evidence)
    return held
