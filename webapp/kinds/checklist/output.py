"""The merged checklist."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count

from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Data, Record, Settings
from webapp.kinds.base import Merged
from webapp.kinds.checklist.item import BATCH_PREFIX
from webapp.kinds.defects.values import as_text

_BATCH_NAME = re.compile(r"batch[-_ ]?(\d+)", re.IGNORECASE)


def merged_items(outcome: Outcome, merge: Callable[[Cluster, Settings], Merged]) -> Iterator[Data]:
    """The kept items in their input order, which is not the order of their clusters."""
    prefixes = _prefixes(outcome)
    kept = []
    for cluster in outcome.clusters():
        merged = merge(cluster, outcome.run.settings)
        kept.append((merged.kept.id, merged.data, [_original_id(member, prefixes) for member in cluster.members]))
    for number, (_, data, ids) in enumerate(sorted(kept, key=lambda entry: entry[0]), 1):
        yield data | {"id": f"VC-{number}", "merged_from": ids}


def _original_id(record: Record, prefixes: dict[int, str]) -> str:
    original = record.input_id or f"ref-{record.id}"
    return f"{prefixes[record.batch]}:{original}" if prefixes and not _given_prefix(record) else original


def _given_prefix(record: Record) -> str:
    found = BATCH_PREFIX.match(as_text(record.data.get("id")))
    return found[1] if found else ""


def _prefixes(outcome: Outcome) -> dict[int, str]:
    """With several batches, each one's prefix: its own name if that is like "batch2", else "batch" and its position.

    A prefix that another batch's ids already carry is passed over, so that adding one never makes two ids collide.
    """
    batches = outcome.run.batches
    if len(batches) < 2:
        return {}
    carried: dict[str, set[int]] = {}
    for record, _ in outcome.records():
        if prefix := _given_prefix(record):
            carried.setdefault(prefix, set()).add(record.batch)

    names = {batch.id: f"batch{found[1]}" for batch in batches if (found := _BATCH_NAME.search(batch.source))}
    uses = Counter(names.values())
    prefixes = {id_: name for id_, name in names.items() if uses[name] == 1 and carried.get(name, set()) <= {id_}}
    for position, batch in enumerate(batches, 1):
        if batch.id not in prefixes:
            taken = set(prefixes.values())
            free = (name for number in count(position) if (name := f"batch{number}") not in taken)
            prefixes[batch.id] = next(name for name in free if carried.get(name, set()) <= {batch.id})
    return prefixes
