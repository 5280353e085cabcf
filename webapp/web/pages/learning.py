"""The merges that a person's answers suggest: shown in full, and accepted as one action."""

from flask import request, url_for
from werkzeug import Response

from webapp.store import learning, review_queue
from webapp.web import context, htmx, stacks

blueprint = context.project_blueprint("learning")


@blueprint.get("/review/learned")
def offer() -> str:
    with context.outcome() as outcome:
        found = learning.offer(outcome)
        sifted = learning.sifted(outcome, found)
        number = context.page_among(len(found.merges), review_queue.PAGE)
        in_order = sorted(found.merges, key=lambda one: (one[:2] not in sifted.held_back, one.judgement.confidence))
        shown = in_order[(number - 1) * review_queue.PAGE : number * review_queue.PAGE]
        return context.render(
            "learned.html",
            outcome,
            offer=found,
            sifted=sifted,
            pairs=stacks.pairs(outcome, shown, sifted.held_back),
            last=context.last_action(outcome, "learned"),
            number=number,
            more=number * review_queue.PAGE < len(found.merges),
        )


@blueprint.post("/review/learned")
def accept() -> Response:
    with context.outcome(write=True) as outcome:
        action = learning.accept(outcome, context.actor(), request.form.get("shown", ""))
        context.tell_of(outcome.project, action)
    return htmx.go(url_for("reports.overview"))
