"""Typing the values of a merged record by hand."""

from flask import request
from werkzeug import Response

from webapp.store.history import overrides
from webapp.web import context

blueprint = context.project_blueprint("corrections")


@blueprint.post("/records/<int:record_id>/values")
def save(record_id: int) -> Response:
    with context.outcome(write=True) as outcome:
        fields = {f"field.{name}": name for name in outcome.kind.merger.typable}
        texts = {fields[sent]: request.form.get(sent, "") for sent in context.changed(fields)}
        context.tell_of(outcome.project, overrides.type_values(outcome, context.actor(), record_id, texts))
    return context.back()
