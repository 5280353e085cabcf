"""Checking the merges: the audit sheet, the lists of what a model decided and what was kept apart, the spot check."""

import secrets

from flask import request
from werkzeug import Response

from webapp.common.errors import InputError
from webapp.store import review_queue, sampling, sheet
from webapp.store.history import overrides
from webapp.web import context, stacks
from webapp.web.comparison import compare
from webapp.web.display import VERDICTS

blueprint = context.project_blueprint("check")
_SEEDS = 100_000


@blueprint.get("/check")
def merges() -> str:
    which = context.choice("show", sheet.MERGES, "doubtful")
    with context.outcome() as outcome:
        progress = sheet.progress(outcome)
        paging = context.paging(getattr(progress, which), sheet.PAGE)
        return context.render(
            "sheet.html",
            outcome,
            which=which,
            progress=progress,
            merges=[stacks.merge(outcome, row) for row in sheet.merges(outcome, which, paging.number)],
            number=paging.number,
            more=paging.has_next,
            last=context.last_action(outcome, "sheet"),
        )


@blueprint.post("/check")
def confirm() -> Response:
    shown = dict(zip(context.numbers("cluster"), request.form.getlist("seen"), strict=False))
    if not shown:
        raise InputError("No merge was chosen, so nothing was confirmed.")
    with context.outcome(write=True) as outcome:
        for cluster, seen in shown.items():
            members = outcome.member_ids(cluster)
            if len(members) < 2 or stacks.seen(members) != seen:
                raise review_queue.Stale(
                    "Those records have changed since this page was drawn. Reload it, and look again."
                )
        context.tell_of(outcome.project, overrides.confirm(outcome, context.actor(), list(shown)))
    return context.back()


@blueprint.get("/check/model")
def by_model() -> str:
    verdict, number = context.choice("verdict", VERDICTS), context.page_number()
    with context.outcome() as outcome:
        rows = sheet.by_model(outcome, verdict, number)
        return context.render(
            "by_model.html",
            outcome,
            verdicts=VERDICTS,
            verdict=verdict,
            pairs=stacks.stored_pairs(outcome, rows[: sheet.PAGE]),
            number=number,
            more=len(rows) > sheet.PAGE,
            last=context.last_action(outcome, "by-model"),
        )


@blueprint.get("/check/apart")
def apart() -> str:
    rule, number = request.args.get("rule", ""), context.page_number()
    with context.outcome() as outcome:
        rows = sheet.kept_apart(outcome, rule, number)
        return context.render(
            "apart.html",
            outcome,
            rules=outcome.rules_used(("apart",)),
            rule=rule,
            pairs=stacks.stored_pairs(outcome, rows[: sheet.PAGE]),
            number=number,
            more=len(rows) > sheet.PAGE,
            last=context.last_action(outcome, "apart"),
        )


@blueprint.get("/spot-check")
def spot_check() -> str:
    with context.outcome() as outcome:
        pair = sampling.next_pair(outcome)
        return context.render(
            "spot_check.html",
            outcome,
            check=outcome.spot_check,
            pair=compare(outcome, *pair, blind=True) if pair else None,
            last=context.last_action(outcome, "spot-check", after=sampling.last_draw(outcome)),
            seed=secrets.randbelow(_SEEDS),
            largest=sampling.LARGEST,
        )


@blueprint.post("/spot-check")
def draw() -> Response:
    with context.outcome(write=True) as outcome:
        if outcome.spot_check and outcome.spot_check.judged and "replace" not in request.form:
            raise InputError("A new sample replaces the one that you have checked. Tick the box if you want that.")
        sampling.draw(outcome, context.actor(), context.number("size"), context.number("seed"))
    return context.back()
