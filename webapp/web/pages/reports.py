"""What proves a deduplication: the overview, the report and the spot check."""

import secrets

from flask import abort, request, url_for
from werkzeug import Response

from webapp.common.errors import InputError
from webapp.store import changes, listing, sampling, sheet
from webapp.store.outcome import StoredOutcome
from webapp.web import context, htmx
from webapp.web.comparison import compare

blueprint = context.project_blueprint("reports")
_LISTED = 500


@blueprint.get("/")
def overview() -> str | Response:
    with context.reading() as project:
        if project.current_run is None:
            return htmx.go(url_for("files.index"))
    with context.outcome() as outcome:
        return context.render(
            "overview.html",
            outcome,
            counts=outcome.counts,
            overlaps=listing.overlaps(outcome),
            notes=[*outcome.run.notes, *outcome.kind.writer.warnings(outcome)],
            progress=sheet.progress(outcome),
            verdicts=changes.of_run(outcome.project, outcome.run_id).get("verdicts", 0),
        )


@blueprint.get("/report")
def report() -> str:
    with context.outcome() as outcome:
        return context.render(
            "report.html", outcome, report=outcome.kind.searches.report(outcome), counts=outcome.counts
        )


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


@blueprint.get("/spot-check")
def spot_check() -> str:
    with context.outcome() as outcome:
        pair = sampling.next_pair(outcome)
        return context.render(
            "spot_check.html",
            outcome,
            check=outcome.spot_check,
            pair=compare(outcome, *pair, blind=True) if pair else None,
            last=context.last_action(outcome, "spot-check", after=sampling.last_draw(outcome)),
            seed=secrets.randbelow(100_000),
            largest=sampling.LARGEST,
        )


@blueprint.post("/spot-check")
def draw() -> Response:
    with context.outcome(write=True) as outcome:
        if outcome.spot_check and outcome.spot_check.judged and "replace" not in request.form:
            raise InputError("A new sample replaces the one that you have checked. Tick the box if you want that.")
        sampling.draw(outcome, context.actor(), context.number("size"), context.number("seed"))
    return context.back()
