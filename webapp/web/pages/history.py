"""What people did, with its undos, and what each run changed."""

from werkzeug import Response

from webapp.store import changes, history, review
from webapp.store.projects import Missing
from webapp.store.results import Results
from webapp.web import context

blueprint = context.project_blueprint("history")


@blueprint.get("/history")
def index() -> str:
    number = context.page_number()
    with context.reading() as project:
        rows = history.page(project, number)
        more = len(rows) > history.PAGE
        return context.render("history.html", project, rows=rows[: history.PAGE], number=number, more=more)


@blueprint.post("/history/<int:action_id>/<any(undo, redo):step>")
def undo(action_id: int, step: str) -> Response:
    with context.writing() as project:
        action = history.set_standing(project, context.actor(), action_id, step == "redo")
        summary = history.get(project, action).summary
        if step == "undo" and project.current_run:
            review.bring_forward(Results(project), action_id)
    context.tell(f"{summary}.")
    return context.back()


@blueprint.get("/changes")
def changed() -> str:
    number = context.page_number()
    with context.results() as results:
        runs = changes.finished_runs(results.project)
        wanted = context.number("run", results.run_id)
        position = next((n for n, run in enumerate(runs) if run.id == wanted), None)
        if position is None:
            raise Missing("This project has no such run.")
        rows = changes.page(results.project, wanted, number)
        return context.render(
            "changes.html",
            results,
            runs=runs,
            chosen=runs[position],
            previous=runs[position + 1] if position + 1 < len(runs) else None,
            rows=rows[: changes.PAGE],
            records=results.stored.some([record for row in rows for record in (row.record, *row.others)]),
            number=number,
            more=len(rows) > changes.PAGE,
        )
