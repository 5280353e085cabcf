"""Works out how a cluster comes apart: which records belong on each side, and the overrides that put them there."""

from collections.abc import Sequence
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
_TWIN_SHARE = 0.25
"""A twin is at most this share as far from a record as the farthest member is."""


class Split(NamedTuple):
    """A planned split: its groups of records, and the overrides that give them."""

    groups: list[list[int]]
    made: list[Override]
    gained: list[list[int]]
    """For each group, the records of other clusters that join it, since what blocked their merge has left."""


class Splitter:
    """Plans splits of the cluster that holds a record. It stores nothing."""

    def __init__(self, outcome: StoredOutcome, record_id: int) -> None:
        self._view = outcome.kind.view
        self.members = outcome.member_ids(outcome.cluster_id(record_id))
        if len(self.members) == 1:
            raise InputError(f"Record {record_id} is no longer in a cluster with others, so nothing was changed.")
        self._reach = Reach(outcome, [record_id])
        self.records = self._reach.records
        inside = set(self.members)
        self._merges = [
            one for one in self._reach.decisions if one.judgement.verdict == "merge" and {one.a, one.b} <= inside
        ]
        self._by_hand = [
            (row.a, row.b)
            for row in self._reach.overrides
            if row.type == OverrideType.SAME and {row.a, row.b} <= inside
        ]

    def _distance(self, a: int, b: int) -> float:
        return self._view.doubt([self.records[a].data, self.records[b].data])

    def sides(self, a: int, b: int) -> list[list[int]]:
        """Return the members on the side of `a`, and those on the side of `b`.

        The cut is at the weakest link between the two. A link that only a person made is weaker than any of the run's.
        """
        groups = Groups()
        groups.keep_apart(a, b, "split")

        def join(links: Sequence[tuple[int, int]]) -> None:
            for link in links:
                if not groups.why_apart(*link):
                    groups.join(*link)

        join([(one.a, one.b) for one in self._merges if one.verdict == "merge"])
        loose = [link for link in self._by_hand if not (groups.together(*link) or groups.why_apart(*link))]
        join(sorted(loose, key=lambda link: self._distance(*link)))
        with_a = [member for member in self.members if groups.together(member, a)]
        return [with_a, sorted(set(self.members).difference(with_a))]

    def twins(self, record_id: int) -> list[int]:
        """Return the other members that agree with this one where the rest contradict it."""
        distances = self._distances_from(record_id)
        farthest = max(distances, key=distances.__getitem__)
        near = [member for member in self.members if distances[member] < _TWIN_SHARE * distances[farthest]]
        return [one for one in near if one != record_id and distances[one] < self._distance(one, farthest)]

    def _distances_from(self, record_id: int) -> dict[int, float]:
        """Measure each member's distance. Members with the same texts are measured once."""
        by_texts: dict[tuple[str, ...], float] = {}
        distances = {}
        for member in self.members:
            texts = tuple(self._view.text(self.records[member].data, field) for field in self._view.weights)
            if texts not in by_texts:
                by_texts[texts] = self._distance(record_id, member)
            distances[member] = by_texts[texts]
        return distances

    def without(self, leaving: Sequence[int]) -> list[list[int]]:
        """Return the groups that taking some members out gives."""
        return [list(leaving), sorted(set(self.members).difference(leaving))]

    def plan(self, groups: Sequence[Sequence[int]], named: Override | None = None) -> Split:
        """Find the overrides that give these groups. `named` is the person's answer on a pair that spans two."""
        if sorted(member for group in groups for member in group) != self.members:
            raise InputError("These records have changed since the page was drawn, so nothing was done. Look again.")
        if not 2 <= len(groups) <= MOST_GROUPS:
            raise InputError(f"A split needs from 2 to {MOST_GROUPS} groups. Move a record to another group first.")
        made = [Override(OverrideType.DIFFERENT, a, b) for a, b in self._pairs_across(groups)]
        if named:
            made = [one for one in made if {one.a, one.b} != {named.a, named.b}] + [named]

        # A group stays whole even if what held it together is now in another.
        while True:
            clustering = self._reach.cluster(made)
            mending = _joining_pieces(groups, clustering)
            if not mending:
                break
            made += mending
        made += self._answers_that_still_hold(clustering)

        cluster_of = clustering.cluster_of
        outsiders = sorted(self.records.keys() - set(self.members))
        gained = [[one for one in outsiders if cluster_of(one) == cluster_of(group[0])] for group in groups]
        return Split([list(group) for group in groups], made, gained)

    def _pairs_across(self, groups: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
        """Return the pairs to mark as different: every link between two groups, and some more against later merges."""
        pairs = [(one.a, one.b) for one in self._merges] + self._by_hand
        for ours, theirs in combinations(groups, 2):
            pairs += [(ours[0], member) for member in theirs[:_MOST_BARRED]]
            pairs += [(member, theirs[0]) for member in ours[:_MOST_BARRED]]
        group_of = {member: number for number, group in enumerate(groups) for member in group}
        across = []
        for a, b in pairs:
            if group_of[a] < group_of[b]:
                across.append((a, b))
            elif group_of[a] > group_of[b]:
                across.append((b, a))
        return list(dict.fromkeys(across))

    def _answers_that_still_hold(self, after: Clustering) -> list[Override]:
        """Keep another cluster apart from every group, where a person had called it different from the whole."""
        return [
            Override(OverrideType.DIFFERENT, now.a, now.b)
            for before, now in zip(self._reach.decisions, after.decisions, strict=True)
            if before.blocked_by == BY_PERSON and now.state == "asked"
        ]


def _joining_pieces(groups: Sequence[Sequence[int]], clustering: Clustering) -> list[Override]:
    """Return the overrides that tie together each group that has fallen into several clusters."""
    made = []
    for group in groups:
        one_of_each_piece = {clustering.cluster_of(member): member for member in group}
        first, *others = one_of_each_piece.values()
        made += [Override(OverrideType.SAME, first, other) for other in others]
    return made
