"""Typing the values of a merged record by hand."""

from flask import request
from werkzeug import Response

from webapp.store.history import corrections
from webapp.web import context, htmx

blueprint = context.project_blueprint("corrections")


@blueprint.get("/records/<int:record_id>/values")
def form(record_id: int) -> str:
    with context.outcome() as outcome:
        merged = outcome.kind.merge(outcome.cluster_of(record_id), outcome.settings)
        return context.render(
            "parts/correction_form.html" if htmx.asked() else "correction.html", outcome, merged=merged
        )


@blueprint.post("/records/<int:record_id>/values")
def save(record_id: int) -> Response:
    """Only what the user changed in the form counts, so a stale page cannot bring back old values."""
    with context.outcome(write=True) as outcome:
        given = {name: request.form[name] for name in outcome.kind.typable if name in request.form}
        changed = {
            name: text
            for name, text in given.items()
            if (was := request.form.get(f"was-{name}")) is None or was.split() != text.split()
        }
        context.tell_of(outcome.project, corrections.type_values(outcome, context.actor(), record_id, changed))
    return context.back()
