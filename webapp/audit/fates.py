"""What became of each paper and each record. Every list, count, export and sentence goes by these functions."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol

from webapp.audit.searches import Search
from webapp.engine.types import COUNTED_ROLES, Role


class Fate(StrEnum):
    TO_SCREEN = "to screen"
    SCREENED = "screened before"
    SET_ASIDE = "set aside"
    SET_ASIDE_BEFORE = "set aside before"
    """A closed round set it aside, and has counted it."""
    DUPLICATE = "duplicate"
    """Another record stands for its paper. Only a record has this fate."""
    NOT_COUNTED = "not counted"
    """No search found it, as with a known paper."""


NEW = (Fate.TO_SCREEN, Fate.SET_ASIDE)
"""The fates of a paper that no earlier round has dealt with."""
EXPORTED = (Fate.TO_SCREEN, Fate.SCREENED)
ASIDE = (Fate.SET_ASIDE, Fate.SET_ASIDE_BEFORE)


class Aside(NamedTuple):
    reason: str
    by: Literal["rule", "person"]


class Grounds(NamedTuple):
    """All that decides a paper's fate, beside its records' roles."""

    screened: Collection[int] = frozenset()
    """The witnesses of the papers that closed rounds handed over for screening."""
    aside_before: Collection[int] = frozenset()
    """The witnesses of the papers that closed rounds set aside."""
    caught: Mapping[int, Aside] = {}
    """The clusters that a rule or a person would set aside now. Having been screened outranks that."""


class Member(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def role(self) -> Role: ...


class Placement(NamedTuple):
    """A record, as far as counting needs it."""

    id: int
    search: Search
    source: str
    cluster: int

    @property
    def role(self) -> Role:
        return self.search.role


class Handed(NamedTuple):
    """A paper that a closed round handed over for screening."""

    records: Sequence[int]
    """Its records at the time, starting with the one whose title the screener saw."""
    identity: str = ""
    """Its Twinsift id, by which it is known again if all those records leave the project."""


def witnesses(
    handed: Iterable[Handed], stand_ins: Mapping[int, int], identities: Callable[[set[int]], Mapping[str, int]]
) -> set[int]:
    """Return one record for each paper that was handed over, and whose first record has left the run since.

    Only the cluster that holds a paper's witness was screened. So when a merge is taken apart later, one piece was
    screened and the other is new. `stand_ins` has a record of the same paper for each first record that has one.
    `identities` gives a member of each cluster that holds none of the given records, by the cluster's Twinsift id.
    """
    found, gone = set(), set()
    for paper in handed:
        witness = stand_ins.get(paper.records[0])
        if witness is None:
            gone.add(paper.identity)
        else:
            found.add(witness)
    if gone:
        found |= {record for identity, record in identities(found).items() if identity in gone}
    return found


def of_paper(cluster: int, members: Iterable[Member], grounds: Grounds) -> Fate:
    """Return a paper's fate. It is set aside only while something catches it, so a preprint returns once published."""
    is_counted = was_screened = was_set_aside = False
    for member in members:
        is_counted |= member.role in COUNTED_ROLES
        was_screened |= member.role == "screened" or member.id in grounds.screened
        was_set_aside |= member.id in grounds.aside_before
    if not is_counted:
        return Fate.NOT_COUNTED
    if was_screened:
        return Fate.SCREENED
    if cluster in grounds.caught:
        return Fate.SET_ASIDE_BEFORE if was_set_aside else Fate.SET_ASIDE
    return Fate.TO_SCREEN


def set_aside(grounds: Grounds, paper_fates: Mapping[int, Fate]) -> dict[int, Aside]:
    """Return the papers that are set aside, in whichever round. `paper_fates` has at least those that are caught."""
    return {cluster: why for cluster, why in sorted(grounds.caught.items()) if paper_fates[cluster] in ASIDE}


def of_records(members: Sequence[Placement], paper: Fate, kept: Container[int]) -> Iterator[tuple[Placement, Fate]]:
    """Yield the fate of each member of a cluster whose own fate is `paper`.

    One record stands for a new paper. For one that an earlier round dealt with, one record of each round does.
    """

    def precedence(member: Placement) -> tuple[int, bool, bool, int]:
        # A record of another method is the duplicate, if a database or a register found the paper too.
        return -member.search.round, not member.search.is_main, member.id not in kept, member.id

    rounds_with_one: set[int] = set()
    for member in sorted(members, key=precedence) if len(members) > 1 else members:
        if member.role not in COUNTED_ROLES:
            yield member, Fate.NOT_COUNTED
        elif member.search.round in rounds_with_one or (rounds_with_one and paper in NEW):
            yield member, Fate.DUPLICATE
        else:
            rounds_with_one.add(member.search.round)
            yield member, paper
