"""What people did, with its undos, and what each run changed."""

from typing import Any, NamedTuple

from werkzeug import Response

from webapp.audit.action_types import ActionType
from webapp.engine.types import Decision, Judgement
from webapp.kinds.base import Kind
from webapp.kinds.settings import Setting
from webapp.store import answers, changes, learning, review_queue
from webapp.store.database import Row
from webapp.store.history import actions, undo
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing
from webapp.web import context, stacks

blueprint = context.project_blueprint("history")
_DONE = {"undo": "undone", "redo": "redone"}


class ChangedSetting(NamedTuple):
    setting: Setting
    was: Any
    now: Any


@blueprint.get("/history")
def index() -> str:
    number = context.page_number()
    with context.reading() as project:
        rows = actions.page(project, number)
        more = len(rows) > actions.PAGE
        return context.render("history.html", project, rows=rows[: actions.PAGE], number=number, more=more)


@blueprint.get("/history/<int:action_id>")
def show(action_id: int) -> str:
    """The pairs that an answer in bulk, an accepted offer or a judge's verdicts spoke of."""
    with context.outcome() as outcome:
        row = actions.get(outcome.project, action_id)
        said = _pairs_of(outcome, row)
        paging = context.paging(len(said), review_queue.PAGE)
        return context.render(
            "action.html",
            outcome,
            row=row,
            total=len(said),
            pairs=stacks.pairs(outcome, paging.part_of(said)),
            number=paging.number,
            more=paging.has_next,
        )


def _pairs_of(outcome: StoredOutcome, row: Row) -> list[Decision]:
    if row.type == ActionType.VERDICTS:
        return answers.as_decisions(outcome, row.id)
    if row.type == ActionType.LEARN:
        return learning.as_decisions(row)
    said = {
        "same": Judgement("merge", "person-same", 1.0, f"{row.who} marked them as the same."),
        "different": Judgement("separate", "person-different", 1.0, f"{row.who} marked them as different."),
    }
    made = actions.overrides_of(outcome.project, row.id)
    return [Decision(one.a, one.b, said[one.type], "person") for one in made if one.type in said]


@blueprint.post("/history/<int:action_id>/<any(undo, redo):step>")
def undo_or_redo(action_id: int, step: str) -> Response:
    with context.writing() as project:
        row = actions.get(project, action_id)
        should_stand = step == "redo"
        if not row.target and row.standing == should_stand:
            # This is no error, since that would leave the page as it is, with its undo key still on this action.
            context.tell(f"Nothing changed, since this was {_DONE[step]} elsewhere: {row.summary}.", tone="warning")
            return context.back()
        action = undo.set_standing(project, context.actor(), action_id, should_stand)
        summary = actions.get(project, action).summary
        if step == "undo" and project.current_run:
            review_queue.bring_forward(StoredOutcome(project), action_id)
    context.tell(f"{summary}.", tone="warning" if summary.startswith(undo.IN_VAIN) else "done")
    return context.back()


@blueprint.get("/changes")
def changed() -> str:
    number = context.page_number()
    with context.outcome() as outcome:
        runs = changes.finished_runs(outcome.project)
        wanted = context.number("run", outcome.run_id)
        position = next((n for n, run in enumerate(runs) if run.id == wanted), None)
        if position is None:
            raise Missing("This project has no such run.")
        chosen = runs[position]
        previous = runs[position + 1] if position + 1 < len(runs) else None
        rows = changes.page(outcome.project, wanted, number)
        return context.render(
            "changes.html",
            outcome,
            runs=runs,
            chosen=chosen,
            previous=previous,
            changed_settings=_changed_settings(outcome.kind, previous, chosen) if previous else [],
            figures=_figures(outcome.kind, chosen),
            rows=rows[: changes.PAGE],
            records=outcome.stored.some([record for row in rows for record in (row.record, *row.others)]),
            number=number,
            more=len(rows) > changes.PAGE,
        )


def _changed_settings(kind: Kind, previous: Row, run: Row) -> list[ChangedSetting]:
    changed = []
    for setting in kind.settings:
        # A run of an earlier release lacks the settings that came later.
        was = previous.settings.get(setting.name, setting.default)
        now = run.settings.get(setting.name, setting.default)
        if was != now:
            changed.append(ChangedSetting(setting, was, now))
    return changed


def _figures(kind: Kind, run: Row) -> list[tuple[int, str]]:
    """How many changes of each type a run made, with the words that follow the number."""
    labels = {
        "added": "record{s} added",
        "withdrawn": "record{s} withdrawn",
        "merged": "new merge{s}",
        "split": "merge{s} split",
        "grew": "{noun}{s} with new records",
        "kept": "kept record{s} changed",
        "fields": "merged record{s} with other values",
        "verdicts": "new verdict{s} applied",
    }
    figures = []
    for change, label in labels.items():
        number = run.changes.get(change)
        if number:
            figures.append((number, label.format(noun=kind.noun, s="" if number == 1 else "s")))
    return figures
