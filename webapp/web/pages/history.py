"""What people did, with its undos, and what each run changed."""

from werkzeug import Response

from webapp.store import changes, review_queue
from webapp.store.history import actions, undo
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing
from webapp.web import context

blueprint = context.project_blueprint("history")


@blueprint.get("/history")
def index() -> str:
    number = context.page_number()
    with context.reading() as project:
        rows = actions.page(project, number)
        more = len(rows) > actions.PAGE
        return context.render("history.html", project, rows=rows[: actions.PAGE], number=number, more=more)


@blueprint.post("/history/<int:action_id>/<any(undo, redo):step>")
def undo_or_redo(action_id: int, step: str) -> Response:
    with context.writing() as project:
        action = undo.set_standing(project, context.actor(), action_id, step == "redo")
        summary = actions.get(project, action).summary
        if step == "undo" and project.current_run:
            review_queue.bring_forward(StoredOutcome(project), action_id)
    context.tell(f"{summary}.")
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
