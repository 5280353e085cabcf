"""Works out how a cluster comes apart: which records belong on each side, and the overrides that put them there."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from webapp.common.errors import InputError
from webapp.engine.clustering import BY_PERSON, Clustering
from webapp.engine.groups import Groups
from webapp.engine.types import Override, OverrideType
from webapp.store.history.recluster import Reach
from webapp.store.outcome import StoredOutcome

MOST_GROUPS = 12
_MOST_BARRED = 50
"""How many members of a group are each marked as different from the other groups, against later merges."""
_TWIN = 0.25
"""A twin is at most this share as far from a record as the farthest member is."""


class Split(NamedTuple):
    groups: list[list[int]]
    made: list[Override]
    gained: list[list[int]]
    """For each group, the records of other clusters that join it, since what blocked their merge has left."""


class Splitter:
    def __init__(self, outcome: StoredOutcome, record_id: int) -> None:
        self._kind = outcome.kind
        self.members = outcome.member_ids(outcome.cluster_id(record_id))
        if len(self.members) == 1:
            raise InputError(f"Record {record_id} is no longer in a cluster with others, so nothing was changed.")
        self._reach = reach = Reach(outcome, [record_id])
        self.records, inside = reach.records, set(self.members)
        self._merges = [d for d in reach.decisions if d.judgement.verdict == "merge" and {d.a, d.b} <= inside]
        self._by_hand = [
            (row.a, row.b) for row in reach.overrides if row.type == OverrideType.SAME and {row.a, row.b} <= inside
        ]

    def _distance(self, a: int, b: int) -> float:
        return self._kind.view.doubt([self.records[a].data, self.records[b].data])

    def sides(self, a: int, b: int) -> list[list[int]]:
        """Cut at the weakest link between the two. One that only a person made is weaker than any of the run's."""
        groups = Groups()
        groups.keep_apart(a, b, "split")

        def join(links: Sequence[tuple[int, int]]) -> None:
            for link in links:
                if not groups.why_apart(*link):
                    groups.join(*link)

        join([(d.a, d.b) for d in self._merges if d.verdict == "merge"])
        loose = [link for link in self._by_hand if not (groups.together(*link) or groups.why_apart(*link))]
        join(sorted(loose, key=lambda link: self._distance(*link)))
        with_a = [member for member in self.members if groups.together(member, a)]
        return [with_a, sorted(set(self.members).difference(with_a))]

    def twins(self, record_id: int) -> list[int]:
        """The other members that agree with this one where the rest contradict it."""
        standing_for: dict[tuple[str, ...], int] = {}
        measure = cache(lambda member: self._distance(record_id, member))
        distances = {}
        for member in self.members:
            texts = tuple(self._kind.view.text(self.records[member].data, field) for field in self._kind.view.weights)
            distances[member] = measure(standing_for.setdefault(texts, member))
        farthest = max(distances, key=distances.__getitem__)
        return [
            member
            for member, distance in distances.items()
            if member != record_id
            and distance < _TWIN * distances[farthest]
            and distance < self._distance(member, farthest)
        ]

    def without(self, leaving: Sequence[int]) -> list[list[int]]:
        return [list(leaving), sorted(set(self.members).difference(leaving))]

    def plan(self, groups: Sequence[Sequence[int]], named: Override | None = None) -> Split:
        """`named` is the pair that the person spoke of, which must span two groups."""
        if sorted(member for group in groups for member in group) != self.members:
            raise InputError("These records have changed since the page was drawn, so nothing was done. Look again.")
        if not 2 <= len(groups) <= MOST_GROUPS:
            raise InputError(f"A split needs from 2 to {MOST_GROUPS} groups. Move a record to another group first.")
        number = {member: n for n, group in enumerate(groups) for member in group}
        pairs = [(d.a, d.b) for d in self._merges] + self._by_hand
        for ours, theirs in combinations(groups, 2):
            pairs += [(ours[0], member) for member in theirs[:_MOST_BARRED]]
            pairs += [(member, theirs[0]) for member in ours[:_MOST_BARRED]]
        crossing = dict.fromkeys(
            (a, b) if number[a] < number[b] else (b, a) for a, b in pairs if number[a] != number[b]
        )
        made = [
            Override(OverrideType.DIFFERENT, a, b) for a, b in crossing if not named or {a, b} != {named.a, named.b}
        ]
        made += [named] if named else []

        # A group stays whole even if what held it together is now in another.
        while True:
            clustering = self._reach.cluster(made)
            cluster_of = clustering.cluster_of
            pieces = [list({cluster_of(member): member for member in group}.values()) for group in groups]
            if all(len(its) == 1 for its in pieces):
                break
            made += [Override(OverrideType.SAME, first, piece) for first, *rest in pieces for piece in rest]
        made += self._answers_that_still_hold(clustering)
        outsiders = sorted(self.records.keys() - number.keys())
        gained = [[one for one in outsiders if cluster_of(one) == cluster_of(group[0])] for group in groups]
        return Split([list(group) for group in groups], made, gained)

    def _answers_that_still_hold(self, after: Clustering) -> list[Override]:
        """A person who called another cluster different from this one answered for all its members."""
        return [
            Override(OverrideType.DIFFERENT, now.a, now.b)
            for before, now in zip(self._reach.decisions, after.decisions, strict=True)
            if before.blocked_by == BY_PERSON and now.state == "asked"
        ]
