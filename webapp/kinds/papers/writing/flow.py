"""The boxes at the top of a PRISMA 2020 flow diagram, in its wording, for the figure and the Word document."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webapp.audit.account import SearchCount
from webapp.audit.outcome import Counts, Run
from webapp.audit.searches import MAIN_METHODS, METHODS
from webapp.plurals import counted

_MOST_SEARCHES = 24
_LONGEST_NAME = 120


class Item(NamedTuple):
    label: str
    records: int | None = None
    indent: int = 0

    def __str__(self) -> str:
        return self.label if self.records is None else f"{self.label} (n = {self.records:,})"


class Column(NamedTuple):
    heading: str
    identified: list[Item]
    removed: list[Item]
    left: list[Item]


def columns(counts: Counts) -> list[Column]:
    """Of the present round. Other methods have a column only if there are any."""
    account, present = counts.account, counts.account.present
    heading = f"Identification of {'new ' * account.is_update}studies via"

    def of(method: str) -> list[SearchCount]:
        return [one for one in present.searches if one.search.method == method]

    def screened_before(count: int) -> Iterator[Item]:
        yield Item("Records removed for other reasons", count, 1)
        if account.is_update:
            yield Item("Screened in an earlier round", count, 2)

    identified = [Item("Records identified from:")]
    for method, label in zip(MAIN_METHODS, ("Databases", "Registers"), strict=True):
        identified += [Item(label, present.identified(method), 1), *_searches(of(method))]
    removed = [
        Item("Records removed before screening:"),
        Item("Duplicate records removed", present.main.duplicates, 1),
        Item("Records marked as ineligible by automation tools", 0, 1),
        *screened_before(present.main.screened_before),
    ]
    found = [
        Column(f"{heading} databases and registers", identified, removed, [Item("Records screened", present.main.new)])
    ]
    if others := [method for method in METHODS if method not in MAIN_METHODS and of(method)]:
        identified = [
            Item("Records identified from:"),
            *(Item(METHODS[one], present.identified(one), 1) for one in others),
        ]
        removed = [removed[0], Item("Duplicate records removed", present.other.duplicates, 1)]
        removed += screened_before(present.other.screened_before) if account.is_update else ()
        found.append(
            Column(f"{heading} other methods", identified, removed, [Item("Records left to assess", present.other.new)])
        )
    return found


def _searches(searches: Sequence[SearchCount]) -> Iterator[Item]:
    ordered = sorted(searches, key=lambda one: -one.records)
    shown = ordered if len(ordered) <= _MOST_SEARCHES else ordered[: _MOST_SEARCHES - 1]
    for one in shown:
        name = one.search.name
        yield Item(printable(name[:_LONGEST_NAME]) + "…" * (len(name) > _LONGEST_NAME), one.records, 2)
    if rest := ordered[len(shown) :]:
        yield Item(f"{len(rest):,} other searches", sum(one.records for one in rest), 2)


def footnotes(run: Run, counts: Counts) -> Iterator[str]:
    if pairs := counts.awaiting_review:
        yield f"Not yet reviewed, and counted as distinct: {counted(pairs, 'pair')} of possible duplicates."
    if run.unread:
        yield f"Not read, and not counted: {counted(len(run.unread), 'file')}."


def printable(text: str) -> str:
    """XML allows no control characters, even escaped."""
    return "".join(letter if letter.isprintable() or letter in "\n\t" else " " for letter in text)
