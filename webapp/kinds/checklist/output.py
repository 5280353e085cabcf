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
        prefix = _given_prefix(record)
        if prefix:
            carried.setdefault(prefix, set()).add(record.batch)

    def is_free_for(batch_id: int, prefix: str) -> bool:
        return carried.get(prefix, set()) <= {batch_id}

    own = {batch.id: _own_prefix(batch.source) for batch in batches}
    uses = Counter(own.values())
    prefixes = {id_: name for id_, name in own.items() if name and uses[name] == 1 and is_free_for(id_, name)}
    for position, batch in enumerate(batches, 1):
        if batch.id not in prefixes:
            names = (f"batch{number}" for number in count(position))
            prefixes[batch.id] = next(
                name for name in names if name not in prefixes.values() and is_free_for(batch.id, name)
            )
    return prefixes


def _own_prefix(batch_name: str) -> str:
    found = _BATCH_NAME.search(batch_name)
    return f"batch{found[1]}" if found else ""
