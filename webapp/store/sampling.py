"""Draws the spot check: a seeded random sample of automatic merges."""

import random

from sqlalchemy import func, select

from webapp.audit.account import removing
from webapp.audit.action_types import ActionType
from webapp.common.errors import InputError
from webapp.store.history import actions, overrides, samples
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import action, decision

LARGEST = 2000


def draw(outcome: StoredOutcome, actor: Actor, size: int, seed: int) -> int:
    """Draw a sample of the removed duplicates. Each stands in it as the one merge that removed it."""
    if not 1 <= size <= LARGEST:
        raise InputError(f"A sample has from 1 to {LARGEST:,} merges.")
    query = select(decision.c.a, decision.c.b).where(outcome.owns(decision), decision.c.state == "joined")
    joined = [(a, b, "") for a, b in outcome.connection.execute(query.order_by(decision.c.id))]
    merges = [(a, b) for a, b, _ in removing(joined, outcome.account.counted_records)]
    if not merges:
        raise InputError("There are no automatic merges to check.")
    pairs = random.Random(seed).sample(merges, min(size, len(merges)))
    summary = f"Drew a spot check of {len(pairs):,} of {len(merges):,} automatic merges, with seed {seed}"
    detail = {"seed": seed, "population": len(merges), "pairs": pairs, "basis": outcome.basis}
    return actions.append(outcome.project, actor, ActionType.SPOT_CHECK, summary, detail)


def agree(outcome: StoredOutcome, actor: Actor, a: int, b: int) -> int:
    """Judge a sampled merge right. That measures the rules, and does not overrule them."""
    summary = f"Judged the merge of {overrides.named(outcome, a)} and #{b} right, in the spot check"
    if outcome.cluster_id(a) != outcome.cluster_id(b):
        summary += ". They have been parted since it was drawn, and stay apart"
    return actions.append(outcome.project, actor, ActionType.AGREE, summary, {"records": [a, b]})


def awaits_judging(outcome: StoredOutcome, a: int, b: int) -> bool:
    return (a, b) in _unjudged(outcome)


def _unjudged(outcome: StoredOutcome) -> list[tuple[int, int]]:
    """Return the pairs of the latest sample that nobody has judged."""
    every = samples.judged(outcome.project)
    if not every:
        return []
    drawn, answers = every[-1]
    return [(a, b) for a, b in drawn.detail["pairs"] if frozenset((a, b)) not in answers]


def last_draw(outcome: StoredOutcome) -> int:
    drawn = outcome.project.owns(action), action.c.type == ActionType.SPOT_CHECK, action.c.standing
    return outcome.connection.scalar(select(func.max(action.c.id)).where(*drawn)) or 0


def next_pair(outcome: StoredOutcome) -> tuple[int, int] | None:
    left = _unjudged(outcome)
    present = outcome.clusters_of([record for pair in left for record in pair])
    return next(((a, b) for a, b in left if a in present and b in present), None)
