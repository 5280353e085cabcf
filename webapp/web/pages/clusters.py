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
from webapp.web import context, facets, filters, graph, htmx, stacks
from webapp.web.comparison import decisions_on
from webapp.web.marking import Shown, mark_among, unmarked
from webapp.web.pages import splits

blueprint = context.project_blueprint("clusters")
MEMBERS_A_PAGE = 30
DECISIONS_SHOWN = 20


class Wording(NamedTuple):
    shown: Shown
    records: list[int]


class FieldRow(NamedTuple):
    """A field of the merged record, and each other way in which members have it, once."""

    field: Field
    merged: Wording
    contrary: list[Wording]
    respelled: list[Wording]


@blueprint.get("/clusters")
def index() -> str:
    wanted = filters.wanted()
    number = context.page_number()
    with context.outcome() as outcome:
        # Papers have the audit sheet for their doubtful merges.
        sort = context.choice("sort", listing.SORTS, "title" if outcome.kind.screening.categories else "risk")
        wanted = filtering.checked(outcome, wanted)
        page = listing.page(outcome, wanted, sort, number)
        last = max(page.matches - 1, 0) // listing.PAGE + 1
        if number > last:
            # Setting papers aside shortens the list.
            number, page = last, listing.page(outcome, wanted, sort, last)
        return context.render(
            "clusters.html",
            outcome,
            page=page,
            number=number,
            wanted=wanted,
            query=filters.query(wanted),
            sort=sort,
            listing=listing,
            filtering=filtering,
            states={
                name: label
                for name, label in filtering.STATES.items()
                if name != "aside" or outcome.kind.screening.categories
            },
            facets=facets.arrange(outcome, wanted, sort),
            set_aside=outcome.account.set_aside if outcome.grounds.caught else {},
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
        number = context.page_among(len(members), MEMBERS_A_PAGE)
        shown = stacks.alike_together(outcome.kind, members[(number - 1) * MEMBERS_A_PAGE :][:MEMBERS_A_PAGE])

        decisions = decisions_on(outcome, [member.id for member in shown])
        within = [decision for decision in decisions if inside.issuperset(decision[:2])]
        reasons = defaultdict(list)
        for one in within:
            reasons[one.verdict, one.judgement.reason].append(one)
        apart = _kept_out(outcome, inside, decisions)
        others = outcome.stored.some([outsider for outsider, _ in apart[:DECISIONS_SHOWN]])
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
            number=number,
            more=number * MEMBERS_A_PAGE < len(members),
            reasons=list(reasons.values())[:DECISIONS_SHOWN],
            apart=[(others[outsider], decision) for outsider, decision in apart[:DECISIONS_SHOWN]],
            unlisted=max(len(reasons) - DECISIONS_SHOWN, 0) + max(len(apart) - DECISIONS_SHOWN, 0),
            graph=graph.lay_out([member.id for member in members], within + [decision for _, decision in apart]),
        )


def _field_rows(kind: Kind, merged: Data, members: Sequence[Record]) -> list[FieldRow]:
    rows = []
    for field in kind.view.fields:
        texts = {member.id: kind.view.text(member.data, field.name) for member in members}
        shown, value = mark_among(kind, field.name, list(texts.values())), kind.view.text(merged, field.name)
        wordings = {text: Wording(one, []) for text, one in ({value: unmarked(value)} | shown).items()}
        for member, text in texts.items():
            wordings[text].records.append(member)
        others = [wording for text, wording in wordings.items() if text and text != value]
        if value or others:
            contrary: list[Wording] = []
            disputed = any(wording.shown.level in ("close", "conflict") for wording in wordings.values())
            for wording in others if disputed else ():
                said = [value, *(one.shown.text for one in contrary)]
                if all(kind.view.clash(field.name, wording.shown.text, text) for text in said if text):
                    contrary.append(wording)
            rows.append(FieldRow(field, wordings[value], contrary, [one for one in others if one not in contrary]))
    return rows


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
    leaves_for = context.origin()
    if urlsplit(leaves_for).path == url_for(".show", record_id=record_id):
        # The page's address names the record that leaves. The user is still working on the rest.
        leaves_for = urlsplit(leaves_for)._replace(path=url_for(".show", record_id=plan.groups[1][0])).geturl()
    if "ask" in request.form and (splitter.twins(record_id) or any(plan.gained)):
        return splits.offer(record_id, along="yes", back=leaves_for)
    context.tell_of(outcome.project, overrides.split(outcome, context.actor(), plan))
    return context.back() if leaves_for == context.origin() else htmx.go(leaves_for)
