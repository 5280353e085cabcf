"""The boxes at the top of a PRISMA 2020 flow diagram, in its wording, for the figure and the Word document."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from webapp.audit.outcome import Counts, Run
from webapp.audit.rounds import Round, RoundCount, SearchCount
from webapp.audit.searches import MAIN_METHODS, METHODS
from webapp.common.phrases import counted

_MOST_SEARCHES = 24
_LONGEST_NAME = 120


class Item(NamedTuple):
    label: str
    records: int | None = None
    indent: int = 0

    def __str__(self) -> str:
        return self.label if self.records is None else f"{self.label} (n = {self.records:,})"


class Column(NamedTuple):
    """A box that is empty is not drawn."""

    heading: str
    identified: list[Item]
    removed: list[Item]
    left: list[Item]


def columns(run: Run, counts: Counts) -> list[Column]:
    """The columns of the present round, from left to right, as PRISMA's templates have them."""
    account, present = counts.account, counts.account.present
    heading = f"Identification of {'new ' * account.is_update}studies via"
    return [
        *_previous_studies(run.rounds[-1]),
        _databases_and_registers(f"{heading} databases and registers", present, account.is_update),
        *_other_methods(f"{heading} other methods", present),
    ]


def _previous_studies(given: Round) -> Iterator[Column]:
    items = [
        Item("Studies included in previous version of review", given.previous_studies),
        Item("Reports of studies included in previous version of review", given.previous_reports),
    ]
    if stated := [item for item in items if item.records is not None]:
        yield Column("Previous studies", stated, [], [])


def _databases_and_registers(heading: str, present: RoundCount, is_update: bool) -> Column:
    flow = present.main
    identified = [Item("Records identified from:")]
    for method, label in zip(MAIN_METHODS, ("Databases", "Registers"), strict=True):
        searches = [one for one in present.searches if one.search.method == method]
        identified += [Item(label, present.identified(method), 1), *_searches(searches)]
    if present.carried_over:
        identified.append(Item("Carried over from earlier searches", present.carried_over, 1))
    removed = [
        Item("Records removed before screening:"),
        Item("Duplicate records removed", flow.duplicates, 1),
        Item("Records marked as ineligible by automation tools", 0, 1),
        Item("Records removed for other reasons", flow.papers - flow.new, 1),
    ]
    if is_update:
        removed.append(Item("Screened in an earlier round", flow.screened_before, 2))
    if flow.set_aside_before:
        removed.append(Item("Set aside in an earlier round", flow.set_aside_before, 2))
    removed += _largest(flow.reasons.items())
    return Column(heading, identified, removed, [Item("Records screened", flow.new)])


def _other_methods(heading: str, present: RoundCount) -> Iterator[Column]:
    """PRISMA gives this column no box for removals, so a footnote explains the difference."""
    used = {one.search.method for one in present.searches if not one.search.is_main}
    if used:
        found = [Item(label, present.identified(method), 1) for method, label in METHODS.items() if method in used]
        sought = Item("Reports sought for retrieval", present.other.new)
        yield Column(heading, [Item("Records identified from:"), *found], [], [sought])


def _searches(searches: Sequence[SearchCount]) -> Iterator[Item]:
    """A search that spans several databases is shown as those databases."""
    parts = []
    for one in searches:
        spanned = [(f"{name}, in {one.search.platform or one.search.name}", n) for name, n in one.by_database]
        parts += spanned or [(one.search.name, one.records)]
    return _largest(parts)


def _largest(counts: Iterable[tuple[str, int]]) -> Iterator[Item]:
    """The smallest of very many are summed."""
    parts = sorted(counts, key=lambda part: -part[1])
    shown = parts if len(parts) <= _MOST_SEARCHES else parts[: _MOST_SEARCHES - 1]
    for name, records in shown:
        yield Item(printable(name[:_LONGEST_NAME]) + "…" * (len(name) > _LONGEST_NAME), records, 2)
    if rest := parts[len(shown) :]:
        yield Item(f"{len(rest):,} others", sum(records for _, records in rest), 2)


def footnotes(run: Run, counts: Counts) -> Iterator[str]:
    other = counts.account.present.other
    not_sought = [Item("duplicates", other.duplicates), Item("screened in an earlier round", other.screened_before)]
    not_sought.append(Item("set aside", other.set_aside + other.set_aside_before))
    if reasons := [str(item) for item in not_sought if item.records]:
        yield f"Records from other methods that were not sought: {'; '.join(reasons)}."
    if pairs := counts.awaiting_review:
        yield f"Not yet reviewed, and counted as distinct: {counted(pairs, 'pair')} of possible duplicates."
    if run.unread:
        yield f"Not read, and not counted: {counted(len(run.unread), 'file')}."


def printable(text: str) -> str:
    """XML allows no control characters, even escaped."""
    return "".join(letter if letter.isprintable() or letter in "\n\t" else " " for letter in text)
