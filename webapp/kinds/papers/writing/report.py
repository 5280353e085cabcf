"""The identification numbers of PRISMA 2020, and the tables of searches that PRISMA-S asks for."""

from collections.abc import Iterable, Iterator, Sequence

from webapp.audit.account import Account, Round, SearchCount, by_decider
from webapp.audit.outcome import Counts, Run
from webapp.audit.searches import METHODS
from webapp.engine.types import LEARNED
from webapp.kinds.base import Report, ReportTable
from webapp.kinds.papers.writing.methods import DECIDERS, methods
from webapp.plurals import counted

FIGURE = "prisma.svg"
_FILES = ("dedup_report.docx", FIGURE, "prisma.csv", "searches.csv", "dedup_report.md")


def report(run: Run, counts: Counts) -> Report:
    account = counts.account
    title = f"PRISMA 2020: identification{', in this update' if account.is_update else ''}"
    tables = [searches_table(account), *rounds_table(account), *yield_tables(account)]
    rows = list(_rows(counts, account.present.sources.items()))
    shown = list(_rows(counts, ((one.search.name, one.records) for one in account.present.searches)))
    return Report(title, rows, methods(run, counts), FIGURE, _FILES, tables, shown)


def _rows(counts: Counts, origins: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Of the present round."""
    present = counts.account.present
    total = present.total
    for origin, records in origins:
        yield f"Records identified from {origin}", records
    yield "Records identified, in total", total.identified
    yield "Of those, from databases", present.identified("database")
    yield "Of those, from registers", present.identified("register")
    yield "Of those, by other methods", present.other.identified
    for decider, removed in by_decider(present.removed_by).items():
        yield f"Duplicates removed by {DECIDERS[decider]}", removed
    yield "Duplicates removed, in total", total.duplicates
    if learned := present.removed_by[LEARNED]:
        yield "Of those by rules, learned from our answers", learned
    if counts.account.is_update:
        yield "Unique records screened before", total.screened_before
    yield "Records left to screen", total.new
    yield "Pairs awaiting review, counted as distinct", counts.awaiting_review


def round_name(one: Round, account: Account) -> str:
    position = [other.number for other in account.rounds].index(one.number)
    return f"Update {position}" if position else "First searches"


def searches_table(account: Account) -> ReportTable:
    header = ["Search", "Method", "Platform", "Date", "Expected", "Records", "Found only here"]
    rows: list[list[str | int]] = []
    for one in account.rounds:
        for count in one.searches:
            search = count.search
            expected = "" if search.expected is None else search.expected
            details = METHODS[search.method], search.platform, search.date, expected
            row: list[str | int] = [search.name, *details, count.records, count.only_here]
            rows.append([round_name(one, account), *row] if account.is_update else row)
    note = f"“Found only here” counts the papers that no other search{' of the same round' * account.is_update} found."
    return ReportTable("Searches", note, ["Round"] * account.is_update + header, rows)


def rounds_table(account: Account) -> Iterator[ReportTable]:
    if account.is_update:
        header = "Round", "Date", "Identified", "Duplicates", "Screened before", "New"
        rows = [(round_name(one, account), one.date, *vars(one.total).values()) for one in account.rounds]
        note = (
            "Each record of a round is a duplicate within it, a paper that an earlier round found, or a new paper. "
            "Duplicates that had been removed from a file before it was added are not counted."
        )
        yield ReportTable("Rounds", note, header, rows)


def yield_tables(account: Account) -> Iterator[ReportTable]:
    for known in account.known:
        wanted, missed = len(known.clusters), len(account.missed(known))
        rows: list[Sequence[str | int]] = [
            (*one, _share(one.known, wanted), _share(one.known, one.papers)) for one in account.yields(known)
        ]
        found = wanted - missed
        rows.append(
            (
                "All searches",
                account.records,
                account.papers,
                "",
                found,
                _share(found, wanted),
                _share(found, account.papers),
            )
        )
        note = (
            f"The searches found {found:,} of these {counted(wanted, 'paper')}, and missed {missed:,}. Sensitivity is "
            "the share of the known papers that a database found, and precision the share of its papers that are known."
        ) + " The table counts all rounds together." * account.is_update
        header = "Database", "Records", "Papers", "Found only here", "Known papers found", "Sensitivity", "Precision"
        yield ReportTable(known.search.name, note, header, rows)


def _share(part: int, whole: int) -> str:
    """Never rounded to none or to all when it is neither."""
    if not whole:
        return ""
    share = part / whole
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def unreported(search: SearchCount) -> list[str]:
    """What PRISMA-S asks for that the search lacks."""
    needed = ("date", "strategy") if search.search.method in ("database", "register") else ("date",)
    return [name for name in needed if not getattr(search.search, name)]
