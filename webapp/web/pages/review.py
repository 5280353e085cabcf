"""The review queue: one pair at a time, as a list, or in bulk."""

from collections import Counter

from flask import request
from werkzeug import Response

from webapp.store import review_queue
from webapp.store.history import actions
from webapp.web import context
from webapp.web.comparison import compare

blueprint = context.project_blueprint("review")
_PREVIEWED = 25


@blueprint.get("/review")
def queue() -> str:
    with context.outcome() as outcome:
        head = review_queue.waiting(outcome, most=1)
        return context.render(
            "review.html",
            outcome,
            pair=compare(outcome, head[0].a, head[0].b) if head else None,
            answered=review_queue.answered(outcome),
            skipped=review_queue.skipped(outcome),
            last_answer=actions.last_at(outcome.project, context.who(), "queue"),
        )


@blueprint.get("/review/list")
def listed() -> str:
    number = context.page_number()
    with context.outcome() as outcome:
        rows = review_queue.waiting(outcome, (number - 1) * review_queue.PAGE, review_queue.PAGE)
        records = outcome.stored.some(actions.named_by(rows))
        more = number * review_queue.PAGE < outcome.awaiting_review
        return context.render("review_list.html", outcome, rows=rows, records=records, number=number, more=more)


def _selection() -> review_queue.Selection:
    return review_queue.Selection(
        merges=context.choice("pairs", ("review", "merges"), "review") == "merges",
        rule=request.values.get("rule", ""),
        source=request.values.get("source", ""),
        lowest=context.number("lowest", 0) / 100,
        highest=context.number("highest", 100) / 100,
    )


@blueprint.get("/review/bulk")
def bulk() -> str:
    wanted = _selection()
    with context.outcome() as outcome:
        preview = review_queue.preview(outcome, wanted)
        rows = preview.rows[:_PREVIEWED]
        records = outcome.stored.some(actions.named_by(rows))
        rules = outcome.rules_used(("joined", "agrees", "asked"))
        by_rule = Counter(row.rule for row in preview.rows).most_common()
        return context.render(
            "bulk.html",
            outcome,
            wanted=wanted,
            preview=preview,
            rows=rows,
            records=records,
            rules=rules,
            by_rule=by_rule,
        )


@blueprint.post("/review/bulk")
def answer_all() -> Response:
    same = context.choice("verdict", ("same", "different"), "different") == "same"
    with context.outcome(write=True) as outcome:
        action = review_queue.answer_all(outcome, context.actor(), _selection(), same, request.form.get("shown", ""))
        summary = actions.get(outcome.project, action).summary
    context.tell(f"{summary}.", undo=action)
    return context.back()
