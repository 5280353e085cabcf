"""Downloads. Each streams from one snapshot of the project, overrides included."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from flask import abort, g, request
from werkzeug import Response

from webapp.batch.outputs import exports
from webapp.common.errors import InputError
from webapp.store import listing, rounds, transfer
from webapp.store.filtering import Filter
from webapp.store.outcome import StoredOutcome
from webapp.web import context, filters

blueprint = context.project_blueprint("exports")
_MEDIA_TYPES = {
    ".bib": "application/x-bibtex",
    ".csv": "text/csv",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".json": "application/json",
    ".md": "text/markdown",
    ".ris": "application/x-research-info-systems",
    ".svg": "image/svg+xml",
    ".zip": "application/zip",
}


def stream(write: Callable[[StoredOutcome], Iterator[bytes]], name: str) -> Response:
    store, project_id = context.store(), g.project_id

    def pieces() -> Iterator[bytes]:
        with store.read(project_id) as project:
            yield from write(StoredOutcome(project))

    return context.download(pieces(), name, _MEDIA_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream"))


@blueprint.get("/export")
def index() -> str:
    wanted = filters.wanted()
    query = wanted.in_address()
    with context.outcome() as outcome:
        offered = [export for export in exports(outcome.kind).values() if export.filterable or not query]
        is_update = not query and outcome.run.is_update
        return context.render(
            "export.html",
            outcome,
            destinations=[export for export in offered if export.is_destination],
            of_update=[export for export in offered if export.needs == "update" and is_update],
            others=[
                export
                for export in offered
                if not export.is_destination and export.needs != "update" and export.applies_to(outcome)
            ],
            of_closed_round=[] if query else [export for export in offered if export.of_round],
            query=query,
            listed=len(listing.exported_ids(outcome, wanted)) if query else None,
        )


@blueprint.get("/export/<name>")
def download(name: str) -> Response:
    with context.reading() as project:
        export = exports(project.kind).get(name)
    if export is None:
        abort(404)
    wanted = filters.wanted()
    filters.refuse_others("inline", "round", "sort", "page")
    if "round" not in request.args:
        response = stream(lambda outcome: listing.write(export, outcome, wanted), filters.file_name(export.file))
    elif wanted == Filter():
        number = context.number("round")
        response = stream(lambda outcome: rounds.download(outcome.project, number, name), f"round-{number}-{name}")
    else:
        raise InputError("A closed round's file is kept as it was, and cannot be filtered.")
    if "inline" in request.args:
        del response.headers["Content-Disposition"]
    return response


@blueprint.post("/export/<name>")
def follow_up(name: str) -> Response:
    file = context.uploads("file")[0]
    with context.outcome() as outcome:
        tool = next((tool for tool in outcome.kind.writer.follow_ups if tool.name == name), None)
        if tool is None:
            abort(404)
        # Not streamed, because the upload is closed once this returns.
        return context.download(iter(list(tool.apply(outcome, file))), tool.file, "application/json")


@blueprint.get("/project.twinsift")
def whole_project() -> Response:
    with context.reading() as project:
        name = transfer.file_name(project)
    return context.download(transfer.export_project(context.store(), project.id), name)
