"""Proposes pairs through an index, at a fixed cost for each record."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence


class Candidates:
    """Pairs each record with those that share its rarest keys, up to `budget` of them.

    Where a key is too common to follow in full, a record takes its neighbours in the given order. So sort the
    records by place first. Each record's keys must be distinct, and in an order that depends on content alone.
    """

    def __init__(self, keys: Sequence[Sequence[Hashable]], budget: int) -> None:
        self.keys = keys
        self.budget = budget
        self.cut_short = 0
        """How many records could not follow even their rarest key in full."""

    def __iter__(self) -> Iterator[tuple[int, set[int]]]:
        """Each record with its partners. A pair may come twice, once from each end."""
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for record, keys in enumerate(self.keys):
            for key in keys:
                holders[key].append(record)
        for record, keys in enumerate(self.keys):
            blocks = sorted((block for key in keys if len(block := holders[key]) > 1), key=len)
            self.cut_short += bool(blocks) and len(blocks[0]) > self.budget + 1
            found = {record}
            for block in blocks:
                room = self.budget + 1 - len(found)
                if len(block) > self.budget + 1:
                    here, reach = bisect_left(block, record), max(room // 2, 1)
                    found.update(block[max(here - reach, 0) : here + reach + 1])
                    break
                found.update(block)
                if len(found) > self.budget:
                    break
            yield record, found - {record}


def pairs(*searches: Candidates) -> list[tuple[int, int]]:
    """Every pair that any search proposes, once, with the lower index first."""
    found = {(a, b) if a < b else (b, a) for search in searches for a, partners in search for b in partners}
    return sorted(found)
