"""What people did, with its undos, and what each run changed."""

from werkzeug import Response

from webapp.audit.action_types import ActionType
from webapp.engine.types import Decision, Judgement
from webapp.store import answers, changes, learning, review_queue
from webapp.store.database import Row
from webapp.store.history import actions, undo
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing
from webapp.web import context, stacks

blueprint = context.project_blueprint("history")
_DONE = {"undo": "undone", "redo": "redone"}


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
    number = context.page_number()
    with context.outcome() as outcome:
        row = actions.get(outcome.project, action_id)
        said = _pairs_of(outcome, row)
        return context.render(
            "action.html",
            outcome,
            row=row,
            total=len(said),
            pairs=stacks.pairs(outcome, said[(number - 1) * review_queue.PAGE :][: review_queue.PAGE]),
            number=number,
            more=number * review_queue.PAGE < len(said),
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
        if not row.target and row.standing == (step == "redo"):
            # The page is drawn again, or its key would go on naming this action.
            context.tell(f"Nothing changed, since this was {_DONE[step]} elsewhere: {row.summary}.", tone="warning")
            return context.back()
        action = undo.set_standing(project, context.actor(), action_id, step == "redo")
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
        rows = changes.page(outcome.project, wanted, number)
        return context.render(
            "changes.html",
            outcome,
            runs=runs,
            chosen=runs[position],
            previous=runs[position + 1] if position + 1 < len(runs) else None,
            rows=rows[: changes.PAGE],
            records=outcome.stored.some([record for row in rows for record in (row.record, *row.others)]),
            number=number,
            more=len(rows) > changes.PAGE,
        )
