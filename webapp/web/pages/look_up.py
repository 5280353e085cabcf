"""Looking papers up, and what came of it. Nothing is sent until the user presses the button."""

import os

from flask import g, request
from werkzeug import Response

from webapp.audit.outcome import Cluster
from webapp.common.errors import InputError
from webapp.kinds.papers.references import results
from webapp.kinds.papers.references.needs import Subject
from webapp.lookups.options import KEYS, LookUpOptions
from webapp.store import look_ups
from webapp.store.outcome import StoredOutcome
from webapp.web import context

blueprint = context.project_blueprint("look_up")
_PAGE = 50


def _overview(outcome: StoredOutcome) -> results.Overview:
    if outcome.kind.name != "papers":
        raise InputError("Only papers can be looked up.")
    return look_ups.overview(outcome)


def _shown(plan: results.Workload) -> str:
    """The plan's numbers as one text. The form sends it back, to show what the user agreed to."""
    return "-".join(map(str, vars(plan).values()))


@blueprint.app_template_global()
def looked_up(cluster: Cluster) -> results.PaperResult | None:
    """What references say of one paper, for its page."""
    if not any(member.loan and member.loan.get("replies") for member in cluster.members):
        return None
    return results.result_of(Subject.of(cluster.counted(), g.outcome.settings))


@blueprint.get("/look-up")
def index() -> str:
    with context.outcome() as outcome:
        overview = _overview(outcome)
        first = next((name for name, found in overview.groups.items() if found), "unchecked")
        group = context.choice("show", results.GROUPS, first)
        listed = overview.groups[group]
        paging = context.paging(len(listed), _PAGE)
        return context.render(
            "look_up.html",
            outcome,
            overview=overview,
            shown=_shown(overview.plan),
            labels=results.GROUPS,
            group=group,
            listed=paging.part_of(listed),
            number=paging.number,
            more=paging.has_next,
            references=[batch for batch in outcome.run.batches if batch.role == "reference"],
            is_unfinished=look_ups.journal(context.store(), g.project_id).has_lines,
            keys={service: (name, bool(os.environ.get(name))) for service, name in KEYS.items()},
        )


@blueprint.post("/look-up")
def start() -> Response:
    form = request.form
    options = LookUpOptions("citations" in form, "recheck" in form, form.get("contact", "").strip())
    with context.outcome() as outcome:
        plan, seen = _overview(outcome).plan, outcome.run_id
    with context.writing() as project:
        if form.get("shown") != _shown(plan) or project.current_run != seen:
            raise InputError("The papers have changed since this page was drawn, so nothing was sent. Reload it.")
        if not plan.papers(options.scope):
            raise InputError("With these choices there is nothing to look up.")
        look_ups.request(project, context.who(), options)
    return context.back()
