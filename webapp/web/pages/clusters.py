"""The list of clusters, one cluster, and what a person can do to its members."""

from urllib.parse import urlsplit

from flask import request, url_for
from werkzeug import Response

from webapp.engine.types import Decision
from webapp.store import derived, listing
from webapp.store.history import actions, overrides
from webapp.store.outcome import StoredOutcome
from webapp.web import context, filters, graph, htmx
from webapp.web.comparison import decisions_on, shortened

blueprint = context.project_blueprint("clusters")
MEMBERS_A_PAGE = 6
DECISIONS_SHOWN = 40


@blueprint.get("/clusters")
def index() -> str:
    wanted = filters.wanted()
    sort, number = context.choice("sort", listing.SORTS, "risk"), context.page_number()
    with context.outcome() as outcome:
        page = listing.page(outcome, wanted, sort, number)
        return context.render(
            "clusters.html",
            outcome,
            page=page,
            number=number,
            wanted=wanted,
            query=filters.query(wanted),
            sort=sort,
            listing=listing,
            untag=derived.untag,
        )


@blueprint.get("/clusters/<int:record_id>")
def show(record_id: int) -> str:
    with context.outcome() as outcome:
        cluster = outcome.cluster_of(record_id)
        merged = outcome.kind.merge(cluster, outcome.settings)
        members = sorted(cluster.members, key=lambda member: member.id != merged.kept.id)
        inside = {member.id for member in members}
        number = min(context.page_number(), (len(members) - 1) // MEMBERS_A_PAGE + 1)
        shown = members[(number - 1) * MEMBERS_A_PAGE :][:MEMBERS_A_PAGE]

        decisions = decisions_on(outcome, list(inside))
        within = [decision for decision in decisions if inside.issuperset(decision[:2])]
        apart = _kept_out(outcome, inside, decisions)
        others = outcome.stored.some([outsider for outsider, _ in apart[:DECISIONS_SHOWN]])
        return context.render(
            "cluster.html",
            outcome,
            cluster=cluster,
            merged=merged,
            shown=shown,
            number=number,
            more=number * MEMBERS_A_PAGE < len(members),
            within=within[:DECISIONS_SHOWN],
            apart=[(others[outsider], decision) for outsider, decision in apart[:DECISIONS_SHOWN]],
            unlisted=max(len(within) - DECISIONS_SHOWN, 0) + max(len(apart) - DECISIONS_SHOWN, 0),
            graph=graph.lay_out([member.id for member in members], within + [decision for _, decision in apart]),
            shortened=shortened,
        )


def _kept_out(outcome: StoredOutcome, inside: set[int], decisions: list[Decision]) -> list[tuple[int, Decision]]:
    """One record and one decision for each other cluster: a person's word, a question or a relation comes first."""
    ranked = sorted(decisions, key=lambda r: (r.by != "person", r.state != "asked", not r.judgement.relation))
    outward = [(end, decision) for decision in ranked for end in decision[:2] if end not in inside]
    clusters = outcome.clusters_of([outsider for outsider, _ in outward])
    first: dict[int, tuple[int, Decision]] = {}
    for outsider, decision in outward:
        first.setdefault(clusters[outsider], (outsider, decision))
    return list(first.values())


@blueprint.get("/records/<int:record_id>")
def original(record_id: int) -> str:
    with context.outcome() as outcome:
        record = outcome.record(record_id)
        place, raw = outcome.stored.original(record_id)
        template = "parts/original.html" if htmx.asked() else "record.html"
        return context.render(template, outcome, record=record, place=place, raw=raw)


@blueprint.post("/records/<int:record_id>/<any('take-out', keep, pick):order>")
def override(record_id: int, order: str) -> Response:
    with context.outcome(write=True) as outcome:
        members = outcome.member_ids(outcome.cluster_id(record_id))
        if order == "pick":
            action = overrides.pick(outcome, context.actor(), record_id, request.form.get("field", ""))
        else:
            action = (overrides.keep if order == "keep" else overrides.take_out)(outcome, context.actor(), record_id)
        summary = actions.get(outcome.project, action).summary
    context.tell(f"{summary}.", undo=action)
    if order == "take-out" and urlsplit(htmx.current_url()).path == url_for(".show", record_id=record_id):
        # The page's address named the record that left. The user is still working on the rest.
        return htmx.go(url_for(".show", record_id=next(member for member in members if member != record_id)))
    return context.back()
