"""From records to decisions: prepare, link exact copies, match, and put the strongest first."""

import gc
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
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
    fingerprint,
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
            gc.enable()


def find(kind: Matching[Any], records: Sequence[Record], job: Job) -> Matches:
    items: dict[int, Any] = {}
    keyed = []
    # Records lie in memory in the order of input, and are far quicker to go through in that order.
    for done, record in enumerate(records):
        if done % _REPORT_EVERY == 0:
            job.progress("Preparing records", done, len(records))
        item = kind.prepare(record.data)
        keyed.append((fingerprint(record.data), record.id, item, kind.copy_key(item, job.settings)))
    hubs: dict[Hashable, int] = {}
    distinct: list[int] = []
    copies: list[Decision] = []
    for _, record_id, item, key in sorted(keyed, key=itemgetter(0)):
        items[record_id] = item
        hub = record_id if key is None else hubs.setdefault(key, record_id)
        if hub == record_id:
            distinct.append(hub)
        else:
            copies.append(Decision(hub, record_id, _COPY))
    del hubs, keyed

    def veto(a: int, b: int) -> Any:
        return kind.conflict(items[a], items[b], job.settings)

    matches = sorted(kind.match([items[record] for record in distinct], job), key=lambda match: match[:2])
    job.progress("Clustering", 0, 0)
    decisions = [Decision(distinct[i], distinct[j], x, "model" if x.model else "rule") for i, j, x in matches]
    decisions.sort(key=_strength)
    decisions = sorted(withhold_ambiguous(decisions, veto), key=_strength)
    return Matches(copies + decisions, items, veto)


def _strength(decision: Decision) -> tuple[int, float]:
    judgement = decision.judgement
    if judgement.verdict == "merge":
        tier = 0 if judgement.firm else 3 if judgement.sparse else 2
    else:
        tier = 1 if forbids_merge(decision) else 4 if judgement.verdict == "review" else 5
    return tier, -judgement.confidence
