"""The one check of what a merge of two clusters would tie together. Every way of saying "Same" asks it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import select

from webapp.engine.clustering import REPRESENTATIVES
from webapp.engine.groups import Groups
from webapp.engine.types import AMBIGUOUS_RULE, Decision, OverrideType, Record
from webapp.store.by_people import person_decision
from webapp.store.database import among
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import decision

_MOST_READ = 300
"""How many members of a huge cluster are read, to find some that differ from each other."""


class Obstacle(NamedTuple):
    """Two records that are kept apart, and that a merge would put in one cluster."""

    a: int
    b: int
    reason: str

    def __str__(self) -> str:
        return f"#{self.a} and #{self.b}, which were kept apart: {self.reason}"


class Sifted(NamedTuple):
    """Many pairs, parted into those that can be merged unseen and those that need a person's look."""

    clear: list[Decision]
    implied: list[Decision]
    """The pairs that come into one cluster anyway, once the clear ones are merged."""
    held_back: dict[tuple[int, int], Obstacle]


class Joins:
    """Checks some pairs against the present clusters, and against the joins that it has been told of since."""

    def __init__(self, outcome: StoredOutcome, pairs: Sequence[Sequence[Any]]) -> None:
        self._outcome = outcome
        named = [record for pair in pairs for record in pair[:2]]
        self._cluster = outcome.clusters_of(outcome.with_fellows(set(named)))
        self._joined = Groups()
        self._members: dict[int, list[int]] = defaultdict(list)
        for record in sorted(self._cluster):
            self._members[self._cluster[record]].append(record)
        self._to_read = [record for members in self._members.values() for record in members[:_MOST_READ]] + named
        self._items: dict[int, Any] = {}

    def _group(self, record: int) -> int:
        return self._joined.of(self._cluster[record])

    def together(self, a: int, b: int) -> bool:
        return self._group(a) == self._group(b)

    def join(self, a: int, b: int) -> None:
        members = self._members.pop(self._group(a)) + self._members.pop(self._group(b))
        self._joined.join(self._cluster[a], self._cluster[b])
        self._members[self._group(a)] = members

    def obstacle(self, a: int, b: int) -> Obstacle | None:
        """Return what speaks against a merge, beyond the two records themselves, which the person can see."""
        left = self._members[self._group(a)]
        right = self._members[self._group(b)]
        if left is right or len(left) + len(right) == 2:
            return None
        return self._separation(a, b, min(left, right, key=len)) or self._veto(a, b, left, right)

    def conflict(self, a: int, b: int) -> str:
        """Return the reason of the kind's veto on these two records, or "" if it has none."""
        kind = self._outcome.kind
        for record in {a, b} - self._items.keys():
            self._items[record] = kind.matcher.prepare(self._records[record].matched)
        conflict = kind.matcher.conflict(self._items[a], self._items[b], self._outcome.settings)
        return conflict.reason if conflict else ""

    def _separation(self, a: int, b: int, side: list[int]) -> Obstacle | None:
        """Return the weightiest separation between the two clusters, other than that of this very pair."""
        groups = {self._group(a), self._group(b)}
        ranked = [
            (rank, one)
            for member in side
            for rank, one in self._separations.get(member, ())
            if {one.a, one.b} != {a, b} and {self._group(one.a), self._group(one.b)} == groups
        ]
        return min(ranked)[1] if ranked else None

    def _veto(self, a: int, b: int, left: list[int], right: list[int]) -> Obstacle | None:
        # The duplicates of the two will have the same conflict as they do. The person is answering on that one.
        asked_about = self.conflict(a, b)
        for ours, theirs in product(self._distinct(left), self._distinct(right)):
            reason = self.conflict(ours, theirs)
            if reason and reason != asked_about:
                return Obstacle(ours, theirs, reason)
        return None

    def _distinct(self, members: list[int]) -> list[int]:
        """Return some members of a cluster that differ from each other."""
        by_content = {self._records[one].fingerprint(): one for one in members if one in self._records}
        return list(by_content.values())[:REPRESENTATIVES]

    @cached_property
    def _records(self) -> dict[int, Record]:
        return self._outcome.stored.some(self._to_read)

    @cached_property
    def _separations(self) -> dict[int, list[tuple[int, Obstacle]]]:
        """What keeps each record apart from another of those in question, ranked with people's word first."""
        outcome = self._outcome
        said = outcome.in_force(actions.standing(outcome.project, self._cluster))
        found = [
            Obstacle(row.a, row.b, person_decision(row).judgement.reason)
            for row in said
            if row.type == OverrideType.DIFFERENT
        ]
        columns = select(decision.c.a, decision.c.b, decision.c.blocked_by, decision.c.reason)
        apart = columns.where(outcome.owns(decision), decision.c.state == "apart", among(decision.c.a, self._cluster))
        for row in outcome.connection.execute(apart.order_by(decision.c.id)):
            found.append(Obstacle(row.a, row.b, row.blocked_by or row.reason))
        by_record = defaultdict(list)
        for rank, one in enumerate(found):
            if one.a in self._cluster and one.b in self._cluster:
                by_record[one.a].append((rank, one))
                by_record[one.b].append((rank, one))
        return by_record


def obstacle(outcome: StoredOutcome, a: int, b: int) -> Obstacle | None:
    is_one_cluster = outcome.cluster_id(a) == outcome.cluster_id(b)
    return None if is_one_cluster else Joins(outcome, [(a, b)]).obstacle(a, b)


def sift(outcome: StoredOutcome, pairs: Sequence[Decision], *, by_rule: bool = False) -> Sifted:
    """Check each pair as if those before it were merged. A merge `by_rule` must also pass the veto on its own pair."""
    joins = Joins(outcome, pairs)
    sifted = Sifted(clear=[], implied=[], held_back={})
    for pair in pairs:
        a, b = pair[:2]
        if joins.together(a, b):
            sifted.implied.append(pair)
            continue
        own_doubt = pair.judgement.reason if pair.judgement.rule == AMBIGUOUS_RULE else pair.blocked_by
        if by_rule:
            own_doubt = own_doubt or joins.conflict(a, b)
        found = joins.obstacle(a, b)
        if found or own_doubt:
            sifted.held_back[a, b] = found or Obstacle(a, b, own_doubt)
        else:
            joins.join(a, b)
            sifted.clear.append(pair)
    for pair in pairs:
        if (pair.a, pair.b) in sifted.held_back and joins.together(pair.a, pair.b):
            del sifted.held_back[pair.a, pair.b]
            sifted.implied.append(pair)
    return sifted
