"""What proves a deduplication: the overview, the report and the spot check."""

import secrets

from flask import url_for
from werkzeug import Response

from webapp.store import batches, listing, sampling
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.web import context, htmx
from webapp.web.comparison import compare

blueprint = context.project_blueprint("reports")


@blueprint.get("/")
def overview() -> str | Response:
    with context.reading() as project:
        if project.current_run is None:
            return htmx.go(url_for("files.index"))
        outcome = StoredOutcome(project)
        return context.render(
            "overview.html",
            outcome,
            counts=outcome.counts,
            notes=[*outcome.run.notes, *outcome.kind.warnings(outcome)],
            unread=sum(batch.state in ("refused", "unmapped") for batch in batches.listed(project)),
            overlaps=listing.overlaps(outcome),
            spread=listing.confidence_spread(outcome),
        )


@blueprint.get("/report")
def report() -> str:
    with context.outcome() as outcome:
        return context.render("report.html", outcome, report=outcome.kind.report(outcome), counts=outcome.counts)


@blueprint.get("/spot-check")
def spot_check() -> str:
    with context.outcome() as outcome:
        pair = sampling.next_pair(outcome)
        return context.render(
            "spot_check.html",
            outcome,
            check=outcome.spot_check,
            pair=compare(outcome, *pair) if pair else None,
            last_answer=actions.last_answer(outcome.project, context.who()),
            seed=secrets.randbelow(100_000),
            largest=sampling.LARGEST,
        )


@blueprint.post("/spot-check")
def draw() -> Response:
    with context.outcome(write=True) as outcome:
        sampling.draw(outcome, context.actor(), context.number("size"), context.number("seed"))
    return context.back()
