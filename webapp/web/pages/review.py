"""The review queue: one pair at a time, as a list, or in bulk."""

from collections import Counter

from flask import request
from werkzeug import Response

from webapp.store import actions, history, review
from webapp.web import context
from webapp.web.comparison import compare

blueprint = context.project_blueprint("review")
_PREVIEWED = 25


@blueprint.get("/review")
def queue() -> str:
    with context.results() as results:
        head = review.waiting(results, most=1)
        return context.render(
            "review.html",
            results,
            pair=compare(results, head[0].a, head[0].b) if head else None,
            answered=review.answered(results),
            skipped=review.skipped(results),
            last_answer=history.last_answer(results.project, context.who()),
        )


@blueprint.get("/review/list")
def listed() -> str:
    number = context.page_number()
    with context.results() as results:
        rows = review.waiting(results, (number - 1) * review.PAGE, review.PAGE)
        records = results.stored.some(actions.named_by(rows))
        more = number * review.PAGE < results.awaiting_review
        return context.render("review_list.html", results, rows=rows, records=records, number=number, more=more)


def _selection() -> review.Selection:
    return review.Selection(
        merges=context.choice("pairs", ("review", "merges"), "review") == "merges",
        rule=request.values.get("rule", ""),
        source=request.values.get("source", ""),
        lowest=context.number("lowest", 0) / 100,
        highest=context.number("highest", 100) / 100,
    )


@blueprint.get("/review/bulk")
def bulk() -> str:
    wanted = _selection()
    with context.results() as results:
        preview = review.preview(results, wanted)
        rows = preview.rows[:_PREVIEWED]
        records = results.stored.some(actions.named_by(rows))
        rules = results.rules_used(("joined", "agrees", "asked"))
        by_rule = Counter(row.rule for row in preview.rows).most_common()
        return context.render(
            "bulk.html",
            results,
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
    with context.results(write=True) as results:
        action = review.answer_all(results, context.actor(), _selection(), same, request.form.get("shown", ""))
        summary = history.get(results.project, action).summary
    context.tell(f"{summary}.", undo=action)
    return context.back()
