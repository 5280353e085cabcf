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
    Decision,
    Evidence,
    Job,
    Judgement,
    Matching,
    Record,
)

_COPY = Judgement("merge", COPY_RULE, 1.0, ENGINE_RULES[COPY_RULE], (Evidence("content", "equal", 1.0),), firm=True)
_REPORT_EVERY = 2000


@dataclass
class Matches:
    decisions: list[Decision]
    """In the order that clustering applies them. The order depends on content, never on input position."""
    items: dict[int, Any]
    """Each record's prepared form, by record id, in content order."""
    veto: Veto


@contextmanager
def without_gc() -> Iterator[None]:
    """A run makes millions of objects and next to no cycles; collecting them would take a third of its time."""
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
    items, copies = _prepared(matcher, records, job)
    copied = {copy.b for copy in copies}
    distinct = [record for record in items if record not in copied]

    def veto(a: int, b: int) -> Any:
        return matcher.conflict(items[a], items[b], job.settings)

    matches = sorted(matcher.match([items[record] for record in distinct], job), key=lambda match: match[:2])
    job.progress("Clustering", 0, 0)
    decisions = [Decision(distinct[i], distinct[j], x, "model" if x.model else "rule") for i, j, x in matches]
    decisions.sort(key=_strength)
    decisions = sorted(withhold_ambiguous(decisions, veto), key=_strength)
    return Matches(copies + decisions, items, veto)


def _prepared(matcher: Matching[Any], records: Sequence[Record], job: Job) -> tuple[dict[int, Any], list[Decision]]:
    """The items in content order, and a link to each exact copy from the first of its set."""
    items: dict[int, Any] = {}
    hashes: dict[int, int] = {}
    # Records lie in memory in the order of input, and are far quicker to go through in that order.
    for record, item in zip(records, matcher.prepare_all([record.matched for record in records]), strict=True):
        if len(items) % _REPORT_EVERY == 0:
            job.progress("Preparing records", len(items), len(records))
        record.fingerprint()
        items[record.id], hashes[record.id] = item, hash(matcher.copy_key(item, job.settings))
    items = {record.id: items[record.id] for record in sorted(records, key=Record.fingerprint)}
    # The keys are large, so only those that may be equal are kept.
    uses = Counter(hashes.values())
    hubs: dict[Hashable, int] = {}
    copies = []
    for number, item in items.items():
        key = matcher.copy_key(item, job.settings) if uses[hashes[number]] > 1 else None
        if key is not None and (hub := hubs.setdefault(key, number)) != number:
            copies.append(Decision(hub, number, _COPY))
    return items, copies


def _strength(decision: Decision) -> tuple[int, float, float]:
    judgement = decision.judgement
    if judgement.verdict == "merge":
        tier = 0 if judgement.firm else 3 if judgement.sparse else 2
    else:
        tier = 1 if forbids_merge(decision) else 4 if judgement.verdict == "review" else 5
    # The surest merges all state one rounded confidence.
    return tier, -judgement.confidence, -judgement.log_odds
