"""Any two records side by side: why they were merged or were not, and a person's word on them."""

from flask import request, url_for
from werkzeug import Response

from webapp.common.errors import InputError
from webapp.engine.types import SAME_STUDY, Override, OverrideType
from webapp.store import aside, joins, listing, review_queue, sampling
from webapp.store.history import actions, overrides, samples
from webapp.store.history.splitting import Splitter
from webapp.store.outcome import StoredOutcome
from webapp.web import context, htmx
from webapp.web.comparison import compare
from webapp.web.pages import splits

blueprint = context.project_blueprint("pairs")
_MATCHES_SHOWN = 15


@blueprint.get("/compare")
def choose() -> str | Response:
    first, second = context.number("a", 0), context.number("b", 0)
    if first and second:
        return htmx.go(url_for(".show", a=first, b=second))
    query = request.args.get("q", "").strip()
    with context.outcome() as outcome:
        found = listing.find_records(outcome, query, _MATCHES_SHOWN + 1) if query else []
        return context.render(
            "compare.html",
            outcome,
            first=outcome.record(first) if first else None,
            query=query,
            found=[record for record in found[:_MATCHES_SHOWN] if record.id != first],
            more=len(found) > _MATCHES_SHOWN,
        )


@blueprint.get("/pairs/<int:a>/<int:b>")
def show(a: int, b: int) -> str:
    if a == b:
        raise InputError("Choose two different records.")
    with context.outcome() as outcome:
        return context.render(
            "pair.html", outcome, pair=compare(outcome, a, b), skips=review_queue.skip_notes(outcome, a, b)
        )


@blueprint.post("/pairs/<int:a>/<int:b>")
def answer(a: int, b: int) -> Response:
    verdict = context.choice("verdict", ("same", "different", "study", "skip"), "skip")
    same = verdict == "same"
    relation = SAME_STUDY if verdict == "study" else ""
    actor = context.actor()
    is_sampled = actor.place == samples.PLACE
    with context.outcome(write=True) as outcome:
        may_go_aside = same and is_one_set_aside(outcome, a, b)
        objection = _overtaken(outcome, a, b, same, is_sampled)
        if objection:
            context.tell(objection, tone="warning")
            return context.back()
        said = Override(OverrideType.SAME if same else OverrideType.DIFFERENT, a, b, value=relation)
        earlier = None if is_sampled else overrides.already_said(outcome, actor, said)
        if verdict == "skip":
            action = review_queue.skip(outcome, actor, a, b)
        elif is_sampled and same:
            action = sampling.agree(outcome, actor, a, b)
        elif earlier:
            summary = actions.get(outcome.project, earlier).summary
            context.tell(f"Nothing changed, since that is done already: {summary}.", undo=earlier)
            return context.back()
        elif not same and "ask" in request.form and _moves_more(outcome, a, b):
            return splits.offer(a, b=b, relation=relation or None)
        else:
            action = overrides.decide_pair(outcome, actor, a, b, same, relation)
        context.tell_of(outcome.project, action)
    if may_go_aside:
        tell_if_set_aside(a)
    return context.back()


def is_one_set_aside(outcome: StoredOutcome, a: int, b: int) -> bool:
    """Whether the paper of just one of the two records is set aside, so that a merge may take the other with it."""
    if not aside.is_used(outcome.project):
        return False
    return sum(paper in outcome.set_aside for paper in outcome.clusters_of((a, b)).values()) == 1


def tell_if_set_aside(record_id: int) -> None:
    with context.outcome() as outcome:
        why = outcome.set_aside.get(outcome.cluster_id(record_id))
    if why:
        context.tell(f"The merged paper is set aside, as one of the two was: {why.reason}", tone="warning")


def _overtaken(outcome: StoredOutcome, a: int, b: int, same: bool, is_sampled: bool) -> str:
    """Why an answer must not be saved, if something has happened since its page was drawn.

    A form sends "queued" if it showed the pair as awaiting review, "ask" if it wants to be stopped before a surprise,
    and "warned" if it showed what else "Same" would join.
    """
    if is_sampled:
        is_settled = not sampling.awaits_judging(outcome, a, b)
    else:
        is_settled = "queued" in request.form and not review_queue.is_open(outcome, a, b)
    if is_settled:
        return "That pair was settled elsewhere in the meantime, so your answer was not saved."
    is_unwarned = same and not is_sampled and "ask" in request.form and "warned" not in request.form
    obstacle = joins.obstacle(outcome, a, b) if is_unwarned else None
    if obstacle:
        return f"Your answer was not saved, since “Same” would now also join {obstacle} Look again."
    return ""


def _moves_more(outcome: StoredOutcome, a: int, b: int) -> bool:
    """Whether parting two merged records would do more than take one of them out of their cluster."""
    if a == b or outcome.cluster_id(a) != outcome.cluster_id(b):
        return False
    splitter = Splitter(outcome, a)
    plan = splitter.plan(splitter.sides(a, b), Override(OverrideType.DIFFERENT, a, b))
    return all(len(group) > 1 for group in plan.groups) or any(plan.gained)
