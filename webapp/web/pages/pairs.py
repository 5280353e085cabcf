"""Any two records side by side: why they were merged or were not, and a person's word on them."""

from flask import request, url_for
from werkzeug import Response

from webapp.engine.types import SAME_STUDY, Override
from webapp.errors import InputError
from webapp.store import listing, review_queue
from webapp.store.history import overrides
from webapp.store.history.splitting import Splitter
from webapp.store.outcome import StoredOutcome
from webapp.web import context, htmx
from webapp.web.comparison import compare
from webapp.web.pages import splits

blueprint = context.project_blueprint("pairs")
_MATCHES_SHOWN = 15


@blueprint.get("/compare")
def choose() -> str | Response:
    first, second = context.number("a", 0), context.number("b", 0)
    if first and second:
        return htmx.go(url_for(".show", a=first, b=second))
    query = request.args.get("q", "").strip()
    with context.outcome() as outcome:
        found = listing.find_records(outcome, query, _MATCHES_SHOWN + 1) if query else []
        return context.render(
            "compare.html",
            outcome,
            first=outcome.record(first) if first else None,
            query=query,
            found=[record for record in found[:_MATCHES_SHOWN] if record.id != first],
            more=len(found) > _MATCHES_SHOWN,
        )


@blueprint.get("/pairs/<int:a>/<int:b>")
def show(a: int, b: int) -> str:
    if a == b:
        raise InputError("Choose two different records.")
    with context.outcome() as outcome:
        return context.render(
            "pair.html", outcome, pair=compare(outcome, a, b), skips=review_queue.skip_notes(outcome, a, b)
        )


@blueprint.post("/pairs/<int:a>/<int:b>")
def answer(a: int, b: int) -> Response:
    verdict = context.choice("verdict", ("same", "different", "study", "skip"), "skip")
    with context.outcome(write=True) as outcome:
        if "queued" in request.form and not review_queue.is_open(outcome, a, b):
            context.tell(
                "That pair was settled elsewhere in the meantime, so your answer was not saved.", tone="warning"
            )
            return context.back()
        relation = SAME_STUDY if verdict == "study" else ""
        if verdict == "skip":
            action = review_queue.skip(outcome, context.actor(), a, b)
        elif verdict != "same" and "ask" in request.form and _moves_more(outcome, a, b):
            return splits.offer(a, b=b, relation=relation or None)
        else:
            action = overrides.decide_pair(outcome, context.actor(), a, b, verdict == "same", relation)
        context.tell_of(outcome.project, action)
    return context.back()


def _moves_more(outcome: StoredOutcome, a: int, b: int) -> bool:
    if a == b or outcome.cluster_id(a) != outcome.cluster_id(b):
        return False
    splitter = Splitter(outcome, a)
    return splits.moves_more(splitter.plan(splitter.sides(a, b), Override("different", a, b)))
