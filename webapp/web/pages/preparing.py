"""Preparing the papers for screening: the ticked rows of the list, setting aside, categories and studies."""

from collections import Counter
from dataclasses import replace

from flask import abort, request, url_for
from werkzeug import Response

from webapp.audit.facets import as_reason
from webapp.common.errors import InputError
from webapp.kinds.facets import REASON_LENGTH
from webapp.store import aside, joins, listing, review_queue
from webapp.store.filtering import Filter
from webapp.store.history import aside as setting_aside
from webapp.store.history import overrides, studies
from webapp.store.history.aside import AsidePreview
from webapp.store.outcome import StoredOutcome
from webapp.web import context, filters, htmx, stacks

blueprint = context.project_blueprint("preparing")
_PREVIEWED = 12
_STUDIES_A_PAGE = 20
_REPORTS_SHOWN = 200
_MATCHES_SHOWN = 10


def _require_papers(outcome: StoredOutcome) -> None:
    if not outcome.kind.screening.categories:
        abort(404)


@blueprint.post("/clusters/chosen")
def with_chosen() -> Response:
    chosen, wish = context.numbers("paper"), context.choice("do", ("compare", "merge", "study", "aside", "back"))
    if not chosen:
        raise InputError("Tick a row first.")
    if wish == "aside":
        return htmx.go(url_for(".preview", paper=chosen, back=context.origin()))
    if wish != "back" and len(chosen) != 2:
        raise InputError(f"Tick exactly two rows for this. You have ticked {len(chosen):,}.")
    with context.outcome(write=True) as outcome:
        if wish == "back":
            action = setting_aside.bring_back(outcome, context.actor(), chosen)
        elif wish == "study":
            action = studies.join(outcome, context.actor(), chosen[0], chosen[1])
        elif wish == "merge" and not joins.obstacle(outcome, chosen[0], chosen[1]):
            action = overrides.decide_pair(outcome, context.actor(), chosen[0], chosen[1], True)
        else:
            if wish == "merge":
                context.tell(
                    "They were not merged yet, since something speaks against it. Look, and answer.", tone="warning"
                )
            return htmx.go(url_for("pairs.show", a=chosen[0], b=chosen[1]))
        context.tell_of(outcome.project, action)
    return context.back()


def _preview(outcome: StoredOutcome, wanted: Filter) -> AsidePreview:
    _require_papers(outcome)
    if "paper" in request.args:
        return setting_aside.preview_of_papers(outcome, context.numbers("paper"))
    return setting_aside.preview_of_rule(outcome, wanted)


@blueprint.get("/set-aside/new")
def preview() -> str:
    wanted = filters.wanted()
    with context.outcome() as outcome:
        found = _preview(outcome, wanted)
        phrases = list(
            replace(wanted, state="" if wanted.state == "new" else wanted.state).phrases(
                outcome.kind.screening.categories
            )
        )
        return context.render(
            "aside_preview.html",
            outcome,
            preview=found,
            is_rule="paper" not in request.args,
            criteria=", ".join(phrases),
            reason=as_reason(phrases)[:REASON_LENGTH],
            longest=REASON_LENGTH,
            some=listing.listed(outcome, found.going[:_PREVIEWED]),
            known=listing.listed(outcome, found.known[:_REPORTS_SHOWN]),
            seen=stacks.seen(found.going),
            back=context.local(request.args.get("back") or url_for("clusters.index", **filters.query(wanted))),
        )


@blueprint.post("/set-aside/new")
def set_aside() -> Response:
    wanted, reason = filters.wanted(), request.form.get("reason", "")
    with context.outcome(write=True) as outcome:
        if stacks.seen(_preview(outcome, wanted).going) != request.form.get("seen"):
            raise review_queue.Stale(
                "These papers have changed since the preview was drawn. Reload it, and look again."
            )
        if "paper" in request.args:
            action = setting_aside.set_aside(outcome, context.actor(), context.numbers("paper"), reason)
            context.tell_of(outcome.project, action)
            return htmx.go(context.local(request.args.get("back") or url_for("clusters.index")))
        context.tell_of(outcome.project, setting_aside.add_rule(outcome, context.actor(), wanted, reason))
    return htmx.go(url_for(".aside_index"))


@blueprint.get("/set-aside")
def aside_index() -> str:
    with context.outcome() as outcome:
        _require_papers(outcome)
        account = outcome.account
        counts = Counter(account.set_aside.values())
        said = aside.said_by_people(outcome)
        return context.render(
            "aside.html",
            outcome,
            rules=[
                (rule, len(account.set_aside.keys() & set(aside.matching(outcome, rule.wanted))))
                for rule in aside.rules(outcome.project)
            ],
            by_hand={why.reason: papers for why, papers in counts.most_common() if why.by == "person"},
            brought_back=sum(not reason for reason in said.values()),
            known=sum(len(one.clusters & account.set_aside.keys()) for one in account.known),
        )


@blueprint.post("/clusters/<int:record_id>/category")
def correct_category(record_id: int) -> Response:
    with context.outcome(write=True) as outcome:
        action = studies.correct_category(outcome, context.actor(), record_id, request.form.get("category", ""))
        context.tell_of(outcome.project, action)
    return context.back()


@blueprint.get("/studies")
def studies_index() -> str:
    with context.outcome() as outcome:
        _require_papers(outcome)
        found, of_unreported = outcome.studies, request.args.get("show") == "unreported"
        size = listing.PAGE if of_unreported else _STUDIES_A_PAGE
        total = len(found.unreported if of_unreported else found.every)
        number = context.page_among(total, size)
        part = slice((number - 1) * size, number * size)
        shown = [] if of_unreported else found.every[part]
        reports = (
            found.unreported[part] if of_unreported else [one for study in shown for one in study.reports[:_PREVIEWED]]
        )
        return context.render(
            "studies.html",
            outcome,
            found=found,
            of_unreported=of_unreported,
            shown=shown,
            reports=reports,
            papers={one.row.id: one for one in listing.listed(outcome, [report.cluster for report in reports])},
            most=_PREVIEWED,
            number=number,
            more=number * size < total,
        )


@blueprint.get("/studies/<int:record_id>")
def study(record_id: int) -> str | Response:
    """Any of its reports names a study. A paper that is in none can start one here."""
    query = request.args.get("q", "").strip()
    with context.outcome() as outcome:
        _require_papers(outcome)
        paper = outcome.cluster_id(record_id)
        found = studies.study_of(outcome, paper) if paper in outcome.studies.names else None
        inside = [report.cluster for report in found.reports] if found else [paper]
        matches = listing.page(outcome, Filter(query=query), "year", 1).clusters if query else []
        return context.render(
            "study.html",
            outcome,
            study=found,
            paper=paper,
            papers={one.row.id: one for one in listing.listed(outcome, inside[:_REPORTS_SHOWN])},
            query=query,
            matches=[one for one in matches if one.row.id not in inside][:_MATCHES_SHOWN],
        )


@blueprint.post("/studies/<int:record_id>/<any(add, remove, name):order>")
def change_study(record_id: int, order: str) -> Response:
    with context.outcome(write=True) as outcome:
        _require_papers(outcome)
        action: int | None
        if order == "add":
            action = studies.join(outcome, context.actor(), record_id, context.number("other"))
        elif order == "name":
            action = studies.rename(outcome, context.actor(), record_id, request.form.get("name", ""))
        else:
            reports = studies.study_of(outcome, record_id).reports
            rest = next(one.cluster for one in reports if one.cluster != outcome.cluster_id(record_id))
            context.tell_of(outcome.project, studies.take_out(outcome, context.actor(), record_id))
            return htmx.go(url_for(".study", record_id=rest))
        context.tell_of(outcome.project, action)
    return context.back()
