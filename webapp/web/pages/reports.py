"""What proves a deduplication: the overview, the report, and the lists of known and changed papers."""

from flask import abort, url_for
from werkzeug import Response

from webapp.store import changes, listing, sheet
from webapp.store.outcome import StoredOutcome
from webapp.web import charts, context, htmx

blueprint = context.project_blueprint("reports")
_LISTED = 500


@blueprint.get("/")
def overview() -> str | Response:
    with context.reading() as project:
        if project.current_run is None:
            return htmx.go(url_for("files.index"))
    with context.outcome() as outcome:
        overlaps = listing.overlaps(outcome)
        searches = [one.search.name for one in outcome.account.present.searches]
        return context.render(
            "overview.html",
            outcome,
            counts=outcome.counts,
            overlap=charts.overlap(overlaps, searches) if len(overlaps) > 1 else None,
            notes=[*outcome.run.notes, *outcome.kind.writer.warnings(outcome)],
            progress=sheet.progress(outcome),
            verdicts=changes.of_run(outcome.project, outcome.run_id).get("verdicts", 0),
        )


@blueprint.get("/report")
def report() -> str:
    with context.outcome() as outcome:
        written = outcome.kind.searches.report(outcome)
        rows = written.rows if written else _plain_counts(outcome)
        return context.render("report.html", outcome, report=written, rows=rows, counts=outcome.counts)


def _plain_counts(outcome: StoredOutcome) -> list[tuple[str, int]]:
    """The counts of a kind that has no report of its own."""
    account = outcome.account
    return [
        ("Records read", account.records),
        ("Merged by rules", account.removed_by["rule"] + account.removed_by["learned"]),
        ("Merged by a model", account.removed_by["model"]),
        ("Merged by people", account.removed_by["person"]),
        ("Left", account.papers),
        ("Pairs awaiting review", outcome.awaiting_review),
    ]


def _require_searches(outcome: StoredOutcome) -> None:
    if not outcome.kind.searched:
        abort(404)


@blueprint.get("/report/known")
def known() -> str:
    with context.outcome() as outcome:
        _require_searches(outcome)
        account = outcome.account
        missed = {one.name: account.missed(one) for one in account.known}
        records = outcome.stored.some([cluster for clusters in missed.values() for cluster in clusters[:_LISTED]])
        report = outcome.kind.searches.report(outcome)
        # The report ends with a table for each set of known papers.
        tables = report.tables[-len(missed) :] if report and missed else ()
        return context.render("known.html", outcome, missed=missed, records=records, tables=tables, listed=_LISTED)


@blueprint.get("/report/changed")
def changed() -> str:
    with context.outcome() as outcome:
        _require_searches(outcome)
        found = [
            (outcome.kind.merger.keep(cluster, outcome.settings), change)
            for cluster, change in outcome.kind.searches.changes(outcome)
        ]
        return context.render("changed.html", outcome, changes=found[:_LISTED], total=len(found))
