"""The report, and the files that go with it."""

from collections.abc import Iterator

from webapp.audit.facets import SEVERAL_TRIALS
from webapp.audit.outcome import Cluster, Outcome
from webapp.audit.rounds import SearchCount
from webapp.audit.searches import DETAILS
from webapp.formats.csv_writer import write_csv
from webapp.kinds.base import Export
from webapp.kinds.papers import merging
from webapp.kinds.papers.changes import changes
from webapp.kinds.papers.reading.own_output import CATEGORY, STUDY
from webapp.kinds.papers.writing.figure import draw
from webapp.kinds.papers.writing.markdown import write_report
from webapp.kinds.papers.writing.report import FIGURE, report

_CITED = ("title", "authors", "year", "doi")


def _word(outcome: Outcome) -> Iterator[bytes]:
    # Imported here, since python-docx is slow to load.
    from webapp.kinds.papers.writing.word import write_word

    yield write_word(outcome.run, outcome.counts)


def _numbers(outcome: Outcome) -> Iterator[bytes]:
    rows = report(outcome.run, outcome.counts).rows
    return write_csv(("item", "count"), ((item, str(count)) for item, count in rows))


def _searches(outcome: Outcome) -> Iterator[bytes]:
    def row(one: SearchCount) -> list[str]:
        details = ("" if value is None else value for value in one.search.details.values())
        databases = "; ".join(f"{name} ({records})" for name, records in one.databases.items())
        counts = one.records, one.papers, one.only_here
        return list(map(str, (one.search.round, *details, *counts, "; ".join(one.files), databases)))

    header = "round", *DETAILS, "records", "papers", "found_only_here", "files", "databases"
    return write_csv(header, map(row, outcome.counts.account.searches))


def _cited(cluster: Cluster, outcome: Outcome) -> list[str]:
    data = merging.kept_first(cluster, outcome.run.settings)[0].data
    return [*(data.get(name, "") for name in _CITED), str(cluster.id)]


def _known(outcome: Outcome) -> Iterator[bytes]:
    account = outcome.counts.account

    def found_by(cluster: int) -> str:
        return "; ".join(dict.fromkeys(one.name for one in account.found if cluster in one.clusters))

    rows = (
        [known.name, *_cited(outcome.cluster_of(cluster).counted(), outcome), found_by(cluster)]
        for known in account.known
        for cluster in sorted(known.clusters)
    )
    return write_csv(("set", *_CITED, "twinsift_cluster", "found_by"), rows)


def _changed(outcome: Outcome) -> Iterator[bytes]:
    rows = ([change, *_cited(cluster, outcome)] for cluster, change in changes(outcome))
    return write_csv(("change", *_CITED, "twinsift_cluster"), rows)


def _studies(outcome: Outcome) -> Iterator[bytes]:
    studies = outcome.studies
    reports = [(study.name, one, one.reason) for study in studies.every for one in study.reports]
    reports += [("", one, "") for one in studies.unreported if one.cluster not in studies.names]
    unreported = {one.cluster for one in studies.unreported}

    def rows() -> Iterator[list[str]]:
        clusters = outcome.load([one.cluster for _, one, _ in reports])
        for (study, one, reason), cluster in zip(reports, clusters, strict=True):
            trials = "; ".join(number for number in one.card.trials if number != SEVERAL_TRIALS)
            remark = "No report of this trial is in the project" if cluster.id in unreported else ""
            details = one.card.profile.category, trials, reason, cluster.fate(outcome), remark
            yield [study, *_cited(cluster.counted(), outcome), *details]

    header = STUDY, *_CITED, "twinsift_cluster", CATEGORY, "trial_numbers", "reason", "fate", "remark"
    return write_csv(header, rows())


_EXPORTS = (
    Export(
        "dedup_report.docx",
        "Report for Word",
        "The methods paragraph, the PRISMA flow diagram, the table of searches and their strategies.",
        _word,
    ),
    Export(
        "dedup_report.md",
        "Report",
        "The PRISMA numbers, the methods paragraph, the searches, the files and any reading problems.",
        lambda outcome: write_report(outcome.run, outcome.counts),
        beside="dedup_report.md",
    ),
    Export(
        FIGURE,
        "PRISMA figure",
        "The identification part of the PRISMA 2020 flow diagram.",
        lambda outcome: iter([draw(outcome.run, outcome.counts).encode()]),
    ),
    Export("prisma.csv", "PRISMA numbers", "The same numbers as a table.", _numbers),
    Export("searches.csv", "Searches", "Each search, with its details and counts.", _searches),
    Export("studies.csv", "Studies", "Each study's reports, and the registrations that have none.", _studies),
    Export("known_papers.csv", "Known papers", "Each known paper, and the searches that found it.", _known),
    Export(
        "changed_records.csv",
        "Screened papers that changed",
        "Those that are now retracted, corrected, published or updated.",
        _changed,
        beside="changed_records.csv",
        needs="update",
    ),
)
REPORT_EXPORTS = tuple(export._replace(of_round=True) for export in _EXPORTS)
