"""The list of clusters, one cluster, and what a person can do to its members."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from flask import render_template, request, url_for
from werkzeug import Response

from webapp.engine.pipeline import without_gc
from webapp.engine.types import Data, Decision, Record
from webapp.kinds.base import Field, Kind
from webapp.store import filtering, listing, sheet
from webapp.store.history import overrides
from webapp.store.history.splitting import Splitter
from webapp.store.outcome import StoredOutcome
from webapp.web import charts, context, filters, htmx, stacks
from webapp.web.comparison import decisions_on
from webapp.web.marking import MarkedText, mark_among, unmarked
from webapp.web.pages import splits

blueprint = context.project_blueprint("clusters")
_MEMBERS_A_PAGE = 30
_DECISIONS_SHOWN = 20


class FieldWording(NamedTuple):
    """One text of a field, and the members that have it."""

    shown: MarkedText
    records: list[int]


class FieldRow(NamedTuple):
    """A field of the merged record, with the other wordings that members have."""

    field: Field
    merged: FieldWording
    contrary: list[FieldWording]
    """The wordings that say something else. The page shows them, and folds the rest away."""
    respelled: list[FieldWording]


@blueprint.get("/clusters")
def index() -> str:
    wanted = filters.wanted()
    number = context.page_number()
    with context.outcome() as outcome:
        is_screened = bool(outcome.kind.screening.categories)
        # Papers have the audit sheet for their doubtful merges.
        sort = context.choice("sort", listing.SORTS, "title" if is_screened else "risk")
        wanted = filtering.checked(outcome, wanted)
        page = listing.page(outcome, wanted, sort, number)
        paging = context.paging(page.matches, listing.PAGE)
        if paging.number != number:
            # The page is gone, since setting papers aside shortens the list.
            page = listing.page(outcome, wanted, sort, paging.number)
        return context.render(
            "clusters.html",
            outcome,
            page=page,
            number=paging.number,
            more=paging.has_next,
            wanted=wanted,
            query=wanted.in_address(),
            sort=sort,
            sorts=listing.SORTS,
            sizes=list(filtering.SIZES),
            states={name: label for name, label in filtering.STATES.items() if is_screened or name != "aside"},
            facets=filters.facets(outcome, wanted, sort),
            set_aside=outcome.set_aside,
        )


@blueprint.get("/clusters/<int:record_id>/abstract")
def abstract(record_id: int) -> str:
    with context.outcome() as outcome:
        merged = outcome.kind.merger.merge(outcome.cluster_of(record_id), outcome.settings)
        return render_template("parts/abstract.html", text=outcome.kind.view.text(merged.data, "abstract"))


@blueprint.get("/clusters/<int:record_id>")
@without_gc()
def show(record_id: int) -> str:
    with context.outcome() as outcome:
        cluster = outcome.cluster_of(record_id)
        merged = outcome.kind.merger.merge(cluster, outcome.settings)
        members = sorted(cluster.members, key=lambda member: member.id != merged.kept.id)
        inside = {member.id for member in members}
        exportable = {member.id for member in cluster.counted().members}
        paging = context.paging(len(members), _MEMBERS_A_PAGE)
        shown = stacks.alike_together(outcome.kind, paging.part_of(members))

        decisions = decisions_on(outcome, [member.id for member in shown])
        within = [decision for decision in decisions if decision.a in inside and decision.b in inside]
        reasons = defaultdict(list)
        for decision in within:
            reasons[decision.verdict, decision.judgement.reason].append(decision)
        apart = _kept_out(outcome, inside, decisions)
        others = outcome.stored.some([outsider for outsider, _ in apart[:_DECISIONS_SHOWN]])
        return context.render(
            "cluster.html",
            outcome,
            cluster=cluster,
            merged=merged,
            categorised=outcome.kind.screening.categorised(cluster, merged.data, outcome.settings),
            exportable=exportable,
            checked=sheet.is_checked(outcome, cluster.id),
            seen=stacks.seen(sorted(inside)),
            stack=stacks.stack(outcome.kind, shown),
            rows=_field_rows(outcome.kind, merged.data, shown),
            number=paging.number,
            more=paging.has_next,
            reasons=list(reasons.values())[:_DECISIONS_SHOWN],
            apart=[(others[outsider], decision) for outsider, decision in apart[:_DECISIONS_SHOWN]],
            unlisted=max(len(reasons) - _DECISIONS_SHOWN, 0) + max(len(apart) - _DECISIONS_SHOWN, 0),
            graph=charts.links([member.id for member in members], within + [decision for _, decision in apart]),
        )


def _field_rows(kind: Kind, merged: Data, members: Sequence[Record]) -> list[FieldRow]:
    rows = (_field_row(kind, field, merged, members) for field in kind.view.fields)
    return [row for row in rows if row.merged.shown.text or row.contrary or row.respelled]


def _field_row(kind: Kind, field: Field, merged: Data, members: Sequence[Record]) -> FieldRow:
    exported = kind.view.text(merged, field.name)
    texts = {member.id: kind.view.text(member.data, field.name) for member in members}
    marked = {exported: unmarked(exported)} | mark_among(kind, field.name, list(texts.values()))
    wordings = {text: FieldWording(shown, []) for text, shown in marked.items()}
    for member, text in texts.items():
        wordings[text].records.append(member)

    is_disputed = any(shown.level in ("close", "conflict") for shown in marked.values())
    row = FieldRow(field, wordings.pop(exported), contrary=[], respelled=[])
    on_show = [exported] if exported else []
    for text, wording in wordings.items():
        if not text:
            continue
        if is_disputed and all(kind.view.clash(field.name, text, other) for other in on_show):
            row.contrary.append(wording)
            on_show.append(text)
        else:
            row.respelled.append(wording)
    return row


def _kept_out(outcome: StoredOutcome, inside: set[int], decisions: list[Decision]) -> list[tuple[int, Decision]]:
    """One record and one decision for each other cluster. A person's word, a question or a relation is preferred."""
    ranked = sorted(decisions, key=lambda one: (one.by != "person", one.state != "asked", not one.judgement.relation))
    outward = [(end, decision) for decision in ranked for end in (decision.a, decision.b) if end not in inside]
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
        if order == "keep":
            action = overrides.keep(outcome, context.actor(), record_id)
        elif order == "pick":
            action = overrides.pick(outcome, context.actor(), record_id, request.form.get("field", ""))
        else:
            return _take_out(outcome, record_id)
        context.tell_of(outcome.project, action)
    return context.back()


def _take_out(outcome: StoredOutcome, record_id: int) -> Response:
    splitter = Splitter(outcome, record_id)
    plan = splitter.plan(splitter.without([record_id]))
    way_back = context.origin()
    address = urlsplit(way_back)
    if address.path == url_for(".show", record_id=record_id):
        # The page's address names the record that leaves. The user is still working on the rest.
        staying = plan.groups[1]
        way_back = address._replace(path=url_for(".show", record_id=staying[0])).geturl()
    if "ask" in request.form and (splitter.twins(record_id) or any(plan.gained)):
        return splits.offer(record_id, along="yes", back=way_back)
    context.tell_of(outcome.project, overrides.split(outcome, context.actor(), plan))
    return context.back() if way_back == context.origin() else htmx.go(way_back)


@blueprint.post("/records/<int:record_id>/values")
def correct(record_id: int) -> Response:
    """Save the values that were typed for the merged record."""
    with context.outcome(write=True) as outcome:
        # The prefix keeps a field such as "place" from colliding with the form's own names.
        sent = context.changed_values(f"field.{name}" for name in outcome.kind.merger.typable)
        texts = {name.removeprefix("field."): text for name, text in sent.items()}
        context.tell_of(outcome.project, overrides.type_values(outcome, context.actor(), record_id, texts))
    return context.back()
