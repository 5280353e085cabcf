"""From records to decisions: prepare, link exact copies, match, and put the strongest first."""

import gc
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from webapp.engine.ambiguity import withhold_ambiguous
from webapp.engine.clustering import Veto, forbids_merge
from webapp.engine.types import (
    COPY_RULE,
    ENGINE_RULES,
    Conflict,
    Decision,
    Evidence,
    Job,
    Judgement,
    Matching,
    Record,
)

_COPY = Judgement("merge", COPY_RULE, 1.0, ENGINE_RULES[COPY_RULE], (Evidence("content", "equal", 1.0),), firm=True)
_REPORT_EVERY = 2000
_FIRM_MERGE, _FIRM_SEPARATION, _MERGE, _SPARSE_MERGE, _QUESTION, _NEAR_MISS = range(6)
"""The tiers of decisions, in the order in which clustering applies them."""


@dataclass
class Matches:
    decisions: list[Decision]
    """The decisions in the order that clustering applies them, which depends on content and never on input order."""
    items: dict[int, Any]
    """Each record's prepared form, by record id, in content order."""
    veto: Veto


@contextmanager
def without_gc() -> Iterator[None]:
    """Pause the garbage collector. A run makes millions of objects and few cycles, so collecting only wastes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # What is still alive counts as old, or the very next collection would go through all of it.
            if not gc.get_freeze_count():  # Or it would thaw what the caller has frozen.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def find(matcher: Matching[Any], records: Sequence[Record], job: Job) -> Matches:
    """Match the records, and return the decisions on them. Clustering is left to the caller."""
    items, copies = _prepared(matcher, records, job)
    copied = {copy.b for copy in copies}
    distinct = [record for record in items if record not in copied]

    def veto(a: int, b: int) -> Conflict | None:
        return matcher.conflict(items[a], items[b], job.settings)

    matches = sorted(matcher.match([items[record] for record in distinct], job), key=lambda match: match[:2])
    job.progress("Clustering", 0, 0)
    decisions = [
        Decision(distinct[i], distinct[j], judgement, "model" if judgement.model else "rule")
        for i, j, judgement in matches
    ]
    decisions.sort(key=_strength)
    decisions = sorted(withhold_ambiguous(decisions, veto), key=_strength)
    return Matches(copies + decisions, items, veto)


def _prepared(matcher: Matching[Any], records: Sequence[Record], job: Job) -> tuple[dict[int, Any], list[Decision]]:
    """Return the prepared items in content order, and a link to each exact copy from the first of its set."""
    items: dict[int, Any] = {}
    hashes: dict[int, int] = {}
    # Records lie in memory in the order of input, and are far quicker to go through in that order.
    for record, item in zip(records, matcher.prepare_all([record.matched for record in records]), strict=True):
        if len(items) % _REPORT_EVERY == 0:
            job.progress("Preparing records", len(items), len(records))
        record.fingerprint()
        items[record.id] = item
        hashes[record.id] = hash(matcher.copy_key(item, job.settings))
    items = {record.id: items[record.id] for record in sorted(records, key=Record.fingerprint)}
    # The keys are large, so only those that may be equal are kept.
    uses = Counter(hashes.values())
    first_with: dict[Hashable, int] = {}
    copies = []
    for number, item in items.items():
        key = matcher.copy_key(item, job.settings) if uses[hashes[number]] > 1 else None
        if key is None:
            continue
        first = first_with.setdefault(key, number)
        if first != number:
            copies.append(Decision(first, number, _COPY))
    return items, copies


def _strength(decision: Decision) -> tuple[int, float, float]:
    # The surest merges all state one rounded confidence, so their log-odds decide among them.
    return _tier(decision), -decision.judgement.confidence, -decision.judgement.log_odds


def _tier(decision: Decision) -> int:
    judgement = decision.judgement
    if judgement.verdict == "review":
        return _QUESTION
    if judgement.verdict == "separate":
        return _FIRM_SEPARATION if forbids_merge(decision) else _NEAR_MISS
    if judgement.firm:
        return _FIRM_MERGE
    return _SPARSE_MERGE if judgement.sparse else _MERGE
