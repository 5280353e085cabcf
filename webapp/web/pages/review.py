"""The review queue: one pair at a time, as a list, in bulk, or by what was learned from the answers so far."""

from collections import Counter
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from flask import redirect, request, url_for
from werkzeug import Response

from webapp.store import learning, review_queue
from webapp.store.review_queue import PAGE
from webapp.web import context, htmx, stacks
from webapp.web.comparison import compare

blueprint = context.project_blueprint("review")
_FILTERS = ("pairs", "rule", "source", "lowest", "highest")
_UNLIKELY = 0.25
"""Accepting pairs of less confidence than this in bulk gets a warning."""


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
        paging = context.paging(outcome.awaiting_review, PAGE)
        return context.render(
            "review_list.html",
            outcome,
            pairs=stacks.stored_pairs(outcome, review_queue.waiting(outcome, paging.skipped, PAGE)),
            number=paging.number,
            more=paging.has_next,
            last=context.last_action(outcome, "list"),
        )


def _filters() -> dict[str, str]:
    # Without scripts, an answer comes with only the filters that were previewed.
    given = request.values if any(name in request.values for name in _FILTERS) else _previewed()
    return {name: given[name] for name in _FILTERS if given.get(name)}


def _previewed() -> dict[str, str]:
    return dict(parse_qsl(request.form.get("previewed", "")))


def _bulk_filter(given: Mapping[str, str]) -> review_queue.BulkFilter:
    context.choice("pairs", ("review", "merges"))
    return review_queue.BulkFilter(
        merges=given.get("pairs") == "merges",
        rule=given.get("rule", ""),
        source=given.get("source", ""),
        lowest=context.number("lowest", 0, given) / 100,
        highest=context.number("highest", 100, given) / 100,
    )


@blueprint.get("/review/bulk")
def bulk() -> str:
    wanted = _bulk_filter(_filters())
    with context.outcome() as outcome:
        preview = review_queue.preview(outcome, wanted)
        paging = context.paging(len(preview.rows), PAGE)
        held_back_first = sorted(preview.rows, key=lambda row: (row.a, row.b) not in preview.held_back)
        return context.render(
            "bulk.html",
            outcome,
            wanted=wanted,
            previewed=urlencode(_filters()),
            preview=preview,
            pairs=stacks.stored_pairs(outcome, paging.part_of(held_back_first), preview.held_back),
            unlikely=sum(row.confidence < _UNLIKELY for row in preview.acceptable),
            number=paging.number,
            more=paging.has_next,
            rules=sorted({*outcome.rules_used(("joined", "agrees", "asked")), wanted.rule} - {""}),
            by_rule=Counter(row.rule for row in preview.rows).most_common(),
        )


@blueprint.post("/review/bulk")
def answer_all() -> Response:
    same = context.choice("verdict", ("same", "different"), "different") == "same"
    shown = request.form.get("shown", "")
    wanted = _bulk_filter(_filters())
    previewed = _bulk_filter(_previewed()) if "previewed" in request.form else wanted
    with context.outcome(write=True) as outcome:
        if wanted != previewed:
            # The filters were changed just before the button was pressed. They count, but only for pairs on show.
            before = review_queue.preview(outcome, previewed)
            now = review_queue.preview(outcome, wanted)
            if before.digest != shown or not now.pairs <= before.pairs:
                context.tell(
                    "Nothing was done yet: these filters take in other pairs. Look at them first.", tone="warning"
                )
                return _bulk_page(_filters())
            shown = now.digest
        context.tell_of(outcome.project, review_queue.answer_all(outcome, context.actor(), wanted, same, shown))
        if review_queue.matching(outcome, wanted):
            return _bulk_page(_filters())
    # Nothing is left under these filters, so the page shows the remaining pairs.
    return _bulk_page({"pairs": "merges"} if wanted.merges else {})


def _bulk_page(filters: Mapping[str, str]) -> Response:
    return redirect(f"{url_for('.bulk')}?{urlencode(filters)}", 303)


@blueprint.get("/review/learned")
def learned() -> str:
    """The merges that the person's answers suggest: those that are held back first, and then the least sure."""
    with context.outcome() as outcome:
        offer = learning.offer(outcome)
        sifted = learning.sifted(outcome, offer)
        paging = context.paging(len(offer.merges), PAGE)
        merges = sorted(
            offer.merges, key=lambda one: ((one.a, one.b) not in sifted.held_back, one.judgement.confidence)
        )
        return context.render(
            "learned.html",
            outcome,
            offer=offer,
            sifted=sifted,
            pairs=stacks.pairs(outcome, paging.part_of(merges), sifted.held_back),
            last=context.last_action(outcome, "learned"),
            number=paging.number,
            more=paging.has_next,
        )


@blueprint.post("/review/learned")
def accept_learned() -> Response:
    with context.outcome(write=True) as outcome:
        action = learning.accept(outcome, context.actor(), request.form.get("shown", ""))
        context.tell_of(outcome.project, action)
    return htmx.go(url_for("reports.overview"))
