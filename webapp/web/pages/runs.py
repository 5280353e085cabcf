"""Starting, watching and cancelling a run."""

from flask import request
from werkzeug import Response

from webapp.store.runs import queue
from webapp.web import context, htmx

blueprint = context.project_blueprint("runs")


@blueprint.get("/run")
def status() -> Response:
    """Polled while a run is active. It tells the page when there is something new to show."""
    with context.reading() as project:
        run = queue.latest(project)
        renewed = project.current_run != (context.number("seen", 0) or None)
        ended = run is None or run.state not in queue.ACTIVE
        was_reading = request.args.get("reading") == "yes"
        moved = ended or renewed or (was_reading and run is not None and not run.stage.startswith("Reading"))
        body = context.render("parts/run.html", project, seen=context.number("seen", 0), polled=True)
    return htmx.with_event(body, "run-moved" if moved else None)


@blueprint.post("/run")
def start() -> Response:
    with context.writing() as project:
        queue.add(project, "Run again")
    return context.back()


@blueprint.post("/run/cancel")
def cancel() -> Response:
    with context.writing() as project:
        queue.cancel(project)
    return context.back()
