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
from webapp.web.pages import pairs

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
        may_go_aside = wish == "merge" and pairs.is_one_set_aside(outcome, *chosen)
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
    if may_go_aside:
        pairs.tell_if_set_aside(chosen[0])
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
        # Only new papers are ever set aside, so "new" is no part of the reason.
        criteria = replace(wanted, state="") if wanted.state == "new" else wanted
        phrases = list(criteria.phrases(outcome.kind.screening.categories))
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
            back=context.local(request.args.get("back") or url_for("clusters.index", **wanted.in_address())),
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
        papers_by_reason = Counter(account.set_aside.values())
        said = aside.said_by_people(outcome)
        return context.render(
            "aside.html",
            outcome,
            rules=_papers_by_rule(outcome),
            by_hand={why.reason: papers for why, papers in papers_by_reason.most_common() if why.by == "person"},
            brought_back=sum(not reason for reason in said.values()),
            known=sum(len(one.clusters & account.set_aside.keys()) for one in account.known),
        )


def _papers_by_rule(outcome: StoredOutcome) -> list[tuple[aside.StandingRule, int]]:
    """Each rule with the papers that the report counts under it: not those of an older rule, or of a person."""
    uncounted = {paper for paper, why in outcome.set_aside.items() if why.by == "rule"}
    counts = []
    for rule in aside.rules(outcome.project):
        papers = uncounted.intersection(aside.matching(outcome, rule.wanted))
        uncounted -= papers
        counts.append((rule, len(papers)))
    return counts


@blueprint.post("/clusters/<int:record_id>/category")
def correct_category(record_id: int) -> Response:
    with context.outcome(write=True) as outcome:
        category = context.changed_values(["category"]).get("category")
        action = None if category is None else studies.correct_category(outcome, context.actor(), record_id, category)
        context.tell_of(outcome.project, action)
    return context.back()


@blueprint.get("/studies")
def studies_index() -> str:
    with context.outcome() as outcome:
        _require_papers(outcome)
        found = outcome.studies
        of_unreported = request.args.get("show") == "unreported"
        if of_unreported:
            paging = context.paging(len(found.unreported), listing.PAGE)
            shown, reports = [], list(paging.part_of(found.unreported))
        else:
            paging = context.paging(len(found.every), _STUDIES_A_PAGE)
            shown = list(paging.part_of(found.every))
            reports = [report for study in shown for report in study.reports[:_PREVIEWED]]
        return context.render(
            "studies.html",
            outcome,
            found=found,
            of_unreported=of_unreported,
            shown=shown,
            reports=reports,
            papers={one.row.id: one for one in listing.listed(outcome, [report.cluster for report in reports])},
            most=_PREVIEWED,
            number=paging.number,
            more=paging.has_next,
        )


@blueprint.get("/studies/<int:record_id>")
def study(record_id: int) -> str | Response:
    """The study of which this record's paper is a report. A paper that is in none can start one here."""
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
            name = context.changed_values(["name"]).get("name")
            action = None if name is None else studies.rename(outcome, context.actor(), record_id, name)
        else:
            reports = studies.study_of(outcome, record_id).reports
            # The study's page needs a report that stays, to be named by.
            staying = next(one.cluster for one in reports if one.cluster != outcome.cluster_id(record_id))
            context.tell_of(outcome.project, studies.take_out(outcome, context.actor(), record_id))
            return htmx.go(url_for(".study", record_id=staying))
        context.tell_of(outcome.project, action)
    return context.back()
