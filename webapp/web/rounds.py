"""Arranges a project's files for their page: rounds, with searches in them, with files in those."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from webapp.audit.account import Account, SearchCount, present_round
from webapp.audit.searches import Search
from webapp.store.database import Row
from webapp.store.records import as_batch

_NUMBER = re.compile(r"\d[\d,.]*")


@dataclass
class ShownSearch:
    search: Search
    files: list[Row] = field(default_factory=list)
    counts: list[SearchCount] = field(default_factory=list)
    """Of the last run. A file whose records name their own sources has one for each."""

    @property
    def records(self) -> int:
        return sum(row.records for row in self.files if not row.withdrawn)

    @property
    def shared_warnings(self) -> list[dict[str, str]]:
        """Each warning that several of its files have, but for its numbers: as each of those files has it."""
        alike: dict[str, dict[str, str]] = defaultdict(dict)
        for row in self.files:
            for warning in () if row.withdrawn else row.check.get("warnings", ()):
                alike[_NUMBER.sub("", warning)][row.file] = warning
        return [by_file for by_file in alike.values() if len(by_file) > 1]


class ShownRound(NamedTuple):
    number: int
    """0 for known papers, which are in no round."""
    date: str
    searches: list[ShownSearch]


def arrange(rows: Sequence[Row], dates: Sequence[str], account: Account | None) -> list[ShownRound]:
    """The present round first, and known papers last. Only files that were read are in any."""
    read = [(row, as_batch(row, row.source)) for row in rows if row.state == "ready"]
    present = present_round(batch for row, batch in read if not row.withdrawn)
    rounds: dict[int, dict[str, ShownSearch]] = {present: {}}
    for row, batch in read:
        name = batch.search.name or batch.source
        its_round = rounds.setdefault(batch.round_among(present), {})
        its_round.setdefault(name, ShownSearch(replace(batch.search, name=name))).files.append(row)
    by_file = {row.id: search for its_round in rounds.values() for search in its_round.values() for row in search.files}
    for count in [*account.searches, *account.known] if account else ():
        if search := by_file.get(count.batches[0].id):
            search.counts.append(count)
    return [
        ShownRound(number, dates[number - 1] if 0 < number <= len(dates) else "", list(rounds[number].values()))
        for number in sorted(rounds, reverse=True)
    ]
