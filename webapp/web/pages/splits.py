"""Splitting a cluster into groups. The result is shown before anything moves that the user did not name."""

from collections import defaultdict
from typing import Any

from flask import request, url_for
from werkzeug import Response

from webapp.common.errors import InputError
from webapp.engine.types import SAME_STUDY, Override, OverrideType
from webapp.store import review_queue
from webapp.store.history import overrides
from webapp.store.history.splitting import MOST_GROUPS, Splitter
from webapp.store.outcome import StoredOutcome
from webapp.web import context, htmx, stacks

blueprint = context.project_blueprint("splits")
_SHOWN_OF_A_GROUP = 30
_CARRIED = ("along", "b", "relation", "place", "back")


def offer(record_id: int, **asked: Any) -> Response:
    """Leave for the page that shows the result first, and come back here afterwards."""
    carried: dict[str, Any] = {"note": request.form.get("note") or None, "place": context.place() or None}
    carried["back"] = context.origin()
    return htmx.go(url_for("splits.show", record_id=record_id, **(carried | asked)))


def _asked(outcome: StoredOutcome, record_id: int) -> tuple[Splitter, dict[int, list[int]], Override | None]:
    """Read the groups from the request: those that its address proposes, with the user's moves applied.

    If the address names a second record in `b` and the groups part the two, that is also an answer on the pair.
    """
    splitter = Splitter(outcome, record_id)
    other = context.number("b", 0)
    if other and (other == record_id or other not in splitter.members):
        raise InputError(f"#{record_id} and #{other} are not two records of one cluster, so there is nothing to split.")
    if other:
        proposed = splitter.sides(record_id, other)
    elif request.values.get("along"):
        proposed = splitter.without([record_id, *splitter.twins(record_id)])
    else:
        proposed = [splitter.members]
    numbered = defaultdict(list)
    for number, group in enumerate(proposed, 1):
        for member in group:
            numbered[context.number(f"to-{member}", number)].append(member)
    groups = dict(sorted(numbered.items()))
    is_together = any(record_id in group and other in group for group in groups.values())
    if not other or is_together:
        return splitter, groups, None
    relation = context.choice("relation", [SAME_STUDY])
    return splitter, groups, Override(OverrideType.DIFFERENT, record_id, other, value=relation)


def _seen(splitter: Splitter, gained: list[list[int]]) -> str:
    return stacks.seen(splitter.members + sorted(record for group in gained for record in group))


@blueprint.get("/clusters/<int:record_id>/split")
def show(record_id: int) -> str:
    with context.outcome() as outcome:
        splitter, numbered, said = _asked(outcome, record_id)
        groups = list(numbered.values())
        gained = splitter.plan(groups, said).gained if len(groups) > 1 else [[]]
        shown = [
            group[:_SHOWN_OF_A_GROUP] + more[:_SHOWN_OF_A_GROUP] for group, more in zip(groups, gained, strict=True)
        ]
        whole = stacks.stack(outcome.kind, [splitter.records[record] for group in shown for record in group])
        lines = {line.record.id: line for line in whole.lines}
        takes_twins = bool(request.args.get("along")) and len(groups) == 2 and record_id in groups[0]
        return context.render(
            "split.html",
            outcome,
            record_id=record_id,
            groups=groups,
            gained=gained,
            twins=len(groups[0]) - 1 if takes_twins else 0,
            lines=[[lines[record] for record in group] for group in shown],
            numbers=list(numbered),
            choices=range(1, min(max(numbered) + 1, MOST_GROUPS) + 1),
            seen=_seen(splitter, gained),
            carried={name: request.args[name] for name in _CARRIED if request.args.get(name)},
            way_back=context.local(request.args.get("back") or url_for("clusters.show", record_id=record_id)),
        )


@blueprint.post("/clusters/<int:record_id>/split")
def split(record_id: int) -> Response:
    with context.outcome(write=True) as outcome:
        splitter, numbered, said = _asked(outcome, record_id)
        groups = splitter.without([record_id]) if "only" in request.form else list(numbered.values())
        plan = splitter.plan(groups, said)
        if _seen(splitter, plan.gained) != request.form.get("seen"):
            raise review_queue.Stale("The result would differ from what this page shows. Reload it, and look again.")
        context.tell_of(outcome.project, overrides.split(outcome, context.actor(), plan, said))
    largest = max(groups, key=len)
    way_back = request.form.get("back") or url_for("clusters.show", record_id=largest[0])
    return htmx.go(context.local(way_back))
