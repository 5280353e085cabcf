"""The boxes at the top of a PRISMA 2020 flow diagram, in its wording, for the figure and the Word document."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from webapp.audit.outcome import Counts, Run
from webapp.audit.rounds import Round, RoundCount, SearchCount
from webapp.audit.searches import MAIN_METHODS, METHODS
from webapp.common.controls import printable
from webapp.common.phrases import counted

_MOST_SEARCHES = 24
_LONGEST_NAME = 120


class BoxItem(NamedTuple):
    label: str
    records: int | None = None
    indent: int = 0

    def __str__(self) -> str:
        return self.label if self.records is None else f"{self.label} (n = {self.records:,})"


class Column(NamedTuple):
    """One column of the diagram, with the items of its three boxes. A box that is empty is not drawn."""

    heading: str
    identified: list[BoxItem]
    removed: list[BoxItem]
    left: list[BoxItem]


def columns(run: Run, counts: Counts) -> list[Column]:
    """The columns of the present round, from left to right, as PRISMA's templates have them."""
    account, present = counts.account, counts.account.present
    heading = "Identification of new studies via" if account.is_update else "Identification of studies via"
    return [
        *_previous_studies(run.rounds[-1]),
        _databases_and_registers(f"{heading} databases and registers", present, account.is_update),
        *_other_methods(f"{heading} other methods", present),
    ]


def _previous_studies(given: Round) -> Iterator[Column]:
    items = [
        BoxItem("Studies included in previous version of review", given.previous_studies),
        BoxItem("Reports of studies included in previous version of review", given.previous_reports),
    ]
    stated = [item for item in items if item.records is not None]
    if stated:
        yield Column("Previous studies", stated, [], [])


def _databases_and_registers(heading: str, present: RoundCount, is_update: bool) -> Column:
    flow = present.main
    identified = [BoxItem("Records identified from:")]
    for method, label in zip(MAIN_METHODS, ("Databases", "Registers"), strict=True):
        searches = [one for one in present.searches if one.search.method == method]
        identified += [BoxItem(label, present.identified(method), 1), *_searches(searches)]
    if present.carried_over:
        identified.append(BoxItem("Carried over from earlier searches", present.carried_over, 1))
    removed = [
        BoxItem("Records removed before screening:"),
        BoxItem("Duplicate records removed", flow.duplicates, 1),
        BoxItem("Records marked as ineligible by automation tools", 0, 1),
        BoxItem("Records removed for other reasons", flow.removed_for_other_reasons, 1),
    ]
    if is_update:
        removed.append(BoxItem("Screened in an earlier round", flow.screened_before, 2))
    if flow.set_aside_before:
        removed.append(BoxItem("Set aside in an earlier round", flow.set_aside_before, 2))
    removed += _largest(flow.reasons.items())
    return Column(heading, identified, removed, [BoxItem("Records screened", flow.new)])


def _other_methods(heading: str, present: RoundCount) -> Iterator[Column]:
    """The column for other methods, if any was used. PRISMA gives it no box for removals, so a footnote has those."""
    used = {one.search.method for one in present.searches if not one.search.is_main}
    if used:
        found = [BoxItem(label, present.identified(method), 1) for method, label in METHODS.items() if method in used]
        sought = BoxItem("Reports sought for retrieval", present.other.new)
        yield Column(heading, [BoxItem("Records identified from:"), *found], [], [sought])


def _searches(searches: Sequence[SearchCount]) -> Iterator[BoxItem]:
    """An item for each search, or for each of its databases if it spans several."""
    parts = []
    for one in searches:
        spanned = [(f"{name}, in {one.search.platform or one.search.name}", n) for name, n in one.by_database]
        parts += spanned or [(one.search.name, one.records)]
    return _largest(parts)


def _largest(counts: Iterable[tuple[str, int]]) -> Iterator[BoxItem]:
    """An item for each count, largest first. The smallest of very many are summed."""
    parts = sorted(counts, key=lambda part: -part[1])
    shown = parts if len(parts) <= _MOST_SEARCHES else parts[: _MOST_SEARCHES - 1]
    for name, records in shown:
        ellipsis = "…" if len(name) > _LONGEST_NAME else ""
        yield BoxItem(printable(name[:_LONGEST_NAME]) + ellipsis, records, 2)
    rest = parts[len(shown) :]
    if rest:
        yield BoxItem(f"{len(rest):,} others", sum(records for _, records in rest), 2)


def footnotes(run: Run, counts: Counts) -> Iterator[str]:
    other = counts.account.present.other
    not_sought = [
        BoxItem("duplicates", other.duplicates),
        BoxItem("screened in an earlier round", other.screened_before),
        BoxItem("set aside", other.set_aside + other.set_aside_before),
    ]
    reasons = [str(item) for item in not_sought if item.records]
    if reasons:
        yield f"Records from other methods that were not sought: {'; '.join(reasons)}."
    if counts.awaiting_review:
        pairs = counted(counts.awaiting_review, "pair")
        yield f"Not yet reviewed, and counted as distinct: {pairs} of possible duplicates."
    if run.unread:
        yield f"Not read, and not counted: {counted(len(run.unread), 'file')}."
