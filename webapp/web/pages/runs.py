"""Starting, watching and cancelling a run."""

from flask import request
from werkzeug import Response

from webapp.store.runs import queue
from webapp.web import context, htmx

blueprint = context.project_blueprint("runs")


@blueprint.get("/run")
def status() -> Response:
    """The run's progress, which a page polls for. The event "run-moved" tells it to redraw its results."""
    seen_run = context.number("seen", 0)
    was_reading = request.args.get("reading") == "yes"
    with context.reading() as project:
        run = queue.latest(project)
        if run is None or run.state not in queue.ACTIVE:
            has_moved = True
        else:
            has_read_the_files = was_reading and not run.stage.startswith("Reading")
            has_moved = has_read_the_files or seen_run != (project.current_run or 0)
        body = context.render("parts/run.html", project, seen=seen_run, polled=True)
    return htmx.with_event(body, "run-moved" if has_moved else None)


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
