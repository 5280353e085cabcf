"""What proves a deduplication: the overview, the report and the spot check."""

import secrets

from flask import url_for
from werkzeug import Response

from webapp.store import batches, history, listing, sampling
from webapp.store.results import Results
from webapp.web import context, htmx
from webapp.web.comparison import compare

blueprint = context.project_blueprint("reports")


@blueprint.get("/")
def overview() -> str | Response:
    with context.reading() as project:
        if project.current_run is None:
            return htmx.go(url_for("files.index"))
        results = Results(project)
        return context.render(
            "overview.html",
            results,
            tally=results.tally,
            notes=[*results.run.notes, *results.kind.warnings(results)],
            unread=sum(batch.state in ("refused", "unmapped") for batch in batches.listed(project)),
            overlaps=listing.overlaps(results),
            spread=listing.confidence_spread(results),
        )


@blueprint.get("/report")
def report() -> str:
    with context.results() as results:
        return context.render("report.html", results, report=results.kind.report(results), tally=results.tally)


@blueprint.get("/spot-check")
def spot_check() -> str:
    with context.results() as results:
        pair = sampling.next_pair(results)
        return context.render(
            "spot_check.html",
            results,
            check=results.spot_check,
            pair=compare(results, *pair) if pair else None,
            last_answer=history.last_answer(results.project, context.who()),
            seed=secrets.randbelow(100_000),
            largest=sampling.LARGEST,
        )


@blueprint.post("/spot-check")
def draw() -> Response:
    with context.results(write=True) as results:
        sampling.draw(results, context.actor(), context.number("size"), context.number("seed"))
    return context.back()
