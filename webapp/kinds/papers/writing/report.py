"""The identification numbers of PRISMA 2020, and the tables of searches that PRISMA-S asks for."""

from collections.abc import Iterator, Sequence

from webapp.audit.account import Account, by_decider
from webapp.audit.outcome import Counts, Run
from webapp.audit.rounds import SearchCount
from webapp.audit.searches import METHODS
from webapp.common.phrases import counted, listed, percent
from webapp.engine.types import LEARNED
from webapp.kinds.base import Report, ReportTable
from webapp.kinds.papers.databases import misnamed
from webapp.kinds.papers.references.types import RETRACTION_WATCH
from webapp.kinds.papers.writing.methods import DECIDERS, methods, services_asked

FIGURE = "prisma.svg"
_FILES = ("dedup_report.docx", FIGURE, "prisma.csv", "searches.csv", "dedup_report.md")


def report(run: Run, counts: Counts) -> Report:
    account = counts.account
    title = f"PRISMA 2020: identification{', in this update' if account.is_update else ''}"
    tables = [_searches_table(account), *_databases_table(account), *_rounds_table(account), *_yield_tables(account)]
    tables += _look_ups_table(run)
    to_do = [*misnamed_searches(account), *_still_to_give(account)]
    return Report(title, list(_rows(run, counts)), methods(run, counts), FIGURE, _FILES, tables, to_do)


def _rows(run: Run, counts: Counts) -> Iterator[tuple[str, int]]:
    """The numbers of the present round."""
    present, given = counts.account.present, run.rounds[-1]
    total = present.total
    if given.previous_studies is not None:
        yield "Studies included in the previous version of the review", given.previous_studies
    if given.previous_reports is not None:
        yield "Reports of studies included in the previous version of the review", given.previous_reports
    for one in present.searches:
        yield f"Records identified from {one.search.name}", one.records
        for database, records in one.by_database:
            yield f"Of those from {one.search.name}, in {database}", records
    if present.carried_over:
        yield "Records carried over from earlier searches", present.carried_over
    yield "Records identified, in total", total.identified
    yield "Of those, from databases", present.identified("database")
    yield "Of those, from registers", present.identified("register")
    yield "Of those, by other methods", present.other.identified
    for decider, removed in by_decider(present.removed_by).items():
        yield f"Duplicates removed by {DECIDERS[decider]}", removed
    yield "Duplicates removed, in total", total.duplicates
    learned = present.removed_by[LEARNED]
    if learned:
        yield "Of those by rules, learned from our answers", learned
    if counts.account.is_update:
        yield "Unique records screened before", total.screened_before
    if total.set_aside_before:
        yield "Unique records set aside in an earlier round", total.set_aside_before
    for reason, records in total.reasons.most_common():
        yield f"Records removed for other reasons: {reason}", records
    if total.set_aside:
        # It is the figure's number.
        removed = total.removed_for_other_reasons
        with_earlier = ", with those screened or set aside before" if removed > total.set_aside else ""
        yield f"Records removed for other reasons, in total{with_earlier}", removed
    yield "Records left to screen", total.new
    yield "Pairs awaiting review, counted as distinct", counts.awaiting_review


def _searches_table(account: Account) -> ReportTable:
    header = ["Search", "Method", "Platform", "Date", "Expected", "Records", "Found only here"]
    rows: list[list[str | int]] = []
    for one in account.rounds:
        for count in one.searches:
            search = count.search
            expected = "" if search.expected is None else search.expected
            details = METHODS[search.method], search.platform, search.date, expected
            row: list[str | int] = [search.name, *details, count.records, count.only_here]
            rows.append([one.name, *row] if account.is_update else row)
    others = "no other search"
    if account.is_update:
        header.insert(0, "Round")
        others += " of the same round"
    return ReportTable("Searches", f"“Found only here” counts the papers that {others} found.", header, rows)


def _databases_table(account: Account) -> Iterator[ReportTable]:
    rows = [(one.search.name, *part) for one in account.present.searches for part in one.by_database]
    if rows:
        note = "These searches each covered several databases. Each record counts under the one that it names."
        yield ReportTable("Databases", note, ("Search", "Database", "Records"), rows)


def _rounds_table(account: Account) -> Iterator[ReportTable]:
    if account.is_update:
        counts = {"Identified": "identified", "Duplicates": "duplicates", "Screened before": "screened_before"}
        if any(one.total.set_aside for one in account.rounds):
            counts |= {"Set aside before": "set_aside_before", "Set aside": "set_aside"}
        counts["New"] = "new"
        header = "Round", "Date", *counts
        rows = [(one.name, one.date, *(getattr(one.total, name) for name in counts.values())) for one in account.rounds]
        note = (
            "Each record of a round is counted in one of the columns after “Identified”. "
            "Duplicates that had been removed from a file before it was added are not counted."
        )
        yield ReportTable("Rounds", note, header, rows)


def _yield_tables(account: Account) -> Iterator[ReportTable]:
    for known in account.known:
        wanted, missed = len(known.clusters), len(account.missed(known))
        rows: list[Sequence[str | int]] = [
            (*one, _share(one.known, wanted), _share(one.known, one.papers)) for one in account.yields(known)
        ]
        found = wanted - missed
        shares = _share(found, wanted), _share(found, account.papers)
        rows.append(("All searches", account.records, account.papers, "", found, *shares))
        note = (
            f"The searches found {found:,} of these {counted(wanted, 'paper')}, and missed {missed:,}. Sensitivity is "
            "the share of the known papers that a database found, and precision the share of its papers that are known."
        )
        if account.is_update:
            note += " The table counts all rounds together."
        header = "Database", "Records", "Papers", "Found only here", "Known papers found", "Sensitivity", "Precision"
        yield ReportTable(known.name, note, header, rows)


def _look_ups_table(run: Run) -> Iterator[ReportTable]:
    rows = [
        (service, " to ".join(sorted({one["first"], one["last"]})), one["identifiers"], one["citations"], one["failed"])
        for service, one in services_asked(run)
        if service != RETRACTION_WATCH
    ]
    if rows:
        header = "Service", "Date", "Identifiers", "Citations", "Could not be asked"
        note = "Each row is one service's part in one look-up. A paper that no service knows has not been checked."
        yield ReportTable("Look-ups", note, header, rows)


def _share(part: int, whole: int) -> str:
    return percent(part / whole, decimals=1) if whole else ""


def unreported(count: SearchCount) -> list[str]:
    """What PRISMA-S asks for that the search lacks."""
    search = count.search
    needed = ["date", "strategy"] if search.is_main else ["date"]
    # A database that was recognised with no platform, such as PubMed or Scopus, is searched on its own site.
    if search.method == "database" and (search.platform or not count.databases):
        needed.insert(0, "platform")
    if search.method == "database" and search.platform and not count.databases:
        needed.insert(0, "database")
    return [name for name in needed if not getattr(search, name)]


def _still_to_give(account: Account) -> Iterator[str]:
    """The missing details of every round's searches, since the report's table has them all."""
    for its_round in account.rounds:
        when = f" in “{its_round.name}”" if its_round.closed else ""
        for one in its_round.searches:
            missing = unreported(one) if one.search.role == "hits" else []
            if missing:
                yield f"Still to be given for {one.search.name}{when}: the {listed(missing)}."


def misnamed_searches(account: Account) -> Iterator[str]:
    for one in account.present.searches:
        search = one.search
        for name in (search.name, search.database):
            warning = misnamed(name, search.platform, one.databases)
            if warning:
                yield f"The search “{search.name}”: {warning}"
                break
