"""The review queue: one pair at a time, as a list, or in bulk."""

from collections import Counter
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from flask import redirect, request, url_for
from werkzeug import Response

from webapp.store import learning, review_queue
from webapp.store.review_queue import PAGE
from webapp.web import context, stacks
from webapp.web.comparison import compare

blueprint = context.project_blueprint("review")
_FILTERS = ("pairs", "rule", "source", "lowest", "highest")


@blueprint.get("/review")
def queue() -> str:
    with context.outcome() as outcome:
        head = learning.next_question(outcome)
        return context.render(
            "review.html",
            outcome,
            pair=compare(outcome, head.a, head.b) if head else None,
            skips=review_queue.skip_notes(outcome, head.a, head.b) if head else [],
            offer=learning.offer(outcome),
            answered=review_queue.answered(outcome),
            skipped=review_queue.skipped(outcome),
            last=context.last_action(outcome, "queue"),
        )


@blueprint.get("/review/list")
def listed() -> str:
    with context.outcome() as outcome:
        number = context.page_among(outcome.awaiting_review, PAGE)
        return context.render(
            "review_list.html",
            outcome,
            pairs=stacks.stored_pairs(outcome, review_queue.waiting(outcome, (number - 1) * PAGE, PAGE)),
            number=number,
            more=number * PAGE < outcome.awaiting_review,
            last=context.last_action(outcome, "list"),
        )


def _filters() -> dict[str, str]:
    # Without scripts, an answer comes with only the filters that were previewed.
    given = request.values if any(name in request.values for name in _FILTERS) else _previewed()
    return {name: given[name] for name in _FILTERS if given.get(name)}


def _previewed() -> dict[str, str]:
    return dict(parse_qsl(request.form.get("previewed", "")))


def _selection(given: Mapping[str, str]) -> review_queue.BulkFilter:
    return review_queue.BulkFilter(
        merges=given.get("pairs") == "merges",
        rule=given.get("rule", ""),
        source=given.get("source", ""),
        lowest=context.number("lowest", 0, given) / 100,
        highest=context.number("highest", 100, given) / 100,
    )


@blueprint.get("/review/bulk")
def bulk() -> str:
    context.choice("pairs", ("review", "merges"))
    wanted = _selection(_filters())
    with context.outcome() as outcome:
        preview = review_queue.preview(outcome, wanted)
        number = context.page_among(len(preview.rows), PAGE)
        rows = sorted(preview.rows, key=lambda row: (row.a, row.b) not in preview.held_back)
        return context.render(
            "bulk.html",
            outcome,
            wanted=wanted,
            previewed=urlencode(_filters()),
            preview=preview,
            pairs=stacks.stored_pairs(outcome, rows[(number - 1) * PAGE :][:PAGE], preview.held_back),
            number=number,
            more=number * PAGE < len(preview.rows),
            rules=sorted({*outcome.rules_used(("joined", "agrees", "asked")), wanted.rule} - {""}),
            by_rule=Counter(row.rule for row in preview.rows).most_common(),
        )


@blueprint.post("/review/bulk")
def answer_all() -> Response:
    context.choice("pairs", ("review", "merges"))
    same = context.choice("verdict", ("same", "different"), "different") == "same"
    wanted, shown = _selection(_filters()), request.form.get("shown", "")
    previewed = _selection(_previewed()) if "previewed" in request.form else wanted
    with context.outcome(write=True) as outcome:
        if wanted != previewed:
            # The filters were changed just before the button was pressed. They count, but only for pairs on show.
            before, now = (review_queue.preview(outcome, one) for one in (previewed, wanted))
            if before.digest != shown or not now.pairs <= before.pairs:
                context.tell(
                    "Nothing was done yet: these filters take in other pairs. Look at them first.", tone="warning"
                )
                return _bulk_page(_filters())
            shown = now.digest
        context.tell_of(outcome.project, review_queue.answer_all(outcome, context.actor(), wanted, same, shown))
        if review_queue.matching(outcome, wanted):
            return _bulk_page(_filters())
    return _bulk_page({"pairs": "merges"} if wanted.merges else {})


def _bulk_page(filters: Mapping[str, str]) -> Response:
    return redirect(f"{url_for('.bulk')}?{urlencode(filters)}", 303)
