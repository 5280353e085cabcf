"""Tells apart the versions of one work within a cluster: preprint and article, and the updates of a review."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from webapp.engine.types import Record
from webapp.kinds.papers.matching.stages import Stage, stage


class Update(NamedTuple):
    """Which update of a review a record describes. The greater of two is the newer."""

    number: int
    year: str = ""
    """It is set only where the record has no number, and is later than the update with this one."""


_REVIEW_DOI = re.compile(r"10\.1002/14651858\.[a-z]{2}\d+(?:\.pub(\d{1,3}))?")
_REVIEW_VENUE = re.compile(r"cochrane (?:database|db|library)", re.IGNORECASE)


def updates(members: Sequence[Record]) -> dict[int, Update]:
    """Which update each record of a Cochrane review describes. The DOI says so; without one, the year does."""
    numbered: dict[int, Update] = {}
    first_seen: dict[int, str] = {}
    unnumbered = []
    for member in members:
        match = _REVIEW_DOI.fullmatch(member.data["doi"])
        if match:
            number = int(match[1] or 1)
            numbered[member.id] = Update(number)
            year = str(member.data["year"])
            if year:
                first_seen[number] = min(year, first_seen.get(number, year))
        elif _REVIEW_VENUE.search(member.data.get("journal", "")):
            unnumbered.append(member)

    def by_year(year: str) -> Update:
        number = max((number for number, since in first_seen.items() if since <= year), default=0)
        return Update(number) if first_seen.get(number) == year else Update(number, year)

    return numbered | {member.id: by_year(member.data["year"]) for member in unnumbered}


def same_version(members: Sequence[Record]) -> list[Record]:
    """The members that describe the same version as the first, and so may lend it a DOI, a year or pages."""
    kept = members[0]
    update = updates(members)
    stages = {member.id: stage(member.data) for member in members}
    kept_is_preprint = stages[kept.id] == Stage.WORKING_PAPER
    mixed = Stage.WORKING_PAPER in stages.values() and max(stages.values()) > Stage.WORKING_PAPER

    def alike(member: Record) -> bool:
        if kept.id in update and update.get(member.id, update[kept.id]) != update[kept.id]:
            return False
        if not mixed or member is kept:
            return True
        if stages[member.id] == Stage.NO_VENUE and not member.data["doi"]:
            return False  # It could describe either version.
        return (stages[member.id] == Stage.WORKING_PAPER) == kept_is_preprint

    return list(filter(alike, members))
