"""A project's files: adding them, naming their sources, mapping their columns and withdrawing them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from flask import g, request, url_for
from werkzeug import Response

from webapp.formats import archive
from webapp.formats.types import InputFile, Unreadable
from webapp.store import batches
from webapp.store.history import edits
from webapp.web import context, htmx

blueprint = context.project_blueprint("files")
_MESSAGES_SHOWN = 4


@blueprint.get("/files")
def index() -> str:
    with context.reading() as project:
        return context.render("files.html", project, batches=batches.listed(project))


@blueprint.post("/files")
def upload() -> Response:
    with context.reading() as project:
        reads_folders = project.kind.reads_folders
    complaints = []
    with _as_batches(context.uploads("files"), reads_folders) as files:
        for file in files:
            try:
                receipts = batches.upload(context.store(), g.project_id, file, context.who())
            except Unreadable as error:
                complaints.append(f"{error.file} was not added: {error.cause}")
                continue
            complaints += [
                f"{name} is the same file as {batch.file}, which this project already has, so it was not added again."
                + " That one is withdrawn; restore it below." * batch.withdrawn
                for name, batch, known in receipts
                if known
            ]
    for complaint in complaints[:_MESSAGES_SHOWN]:
        context.tell(complaint, tone="warning")
    if len(complaints) > _MESSAGES_SHOWN:
        context.tell(f"{len(complaints) - _MESSAGES_SHOWN} more files were not added either.", tone="warning")
    return context.back()


@contextmanager
def _as_batches(files: list[InputFile], reads_folders: bool) -> Iterator[list[InputFile]]:
    """A browser sends a folder as its files, each named by its path. They are zipped, to be one batch."""
    loose = [file for file in files if reads_folders and "/" in file.name and not archive.is_archive(file)]
    if not loose:
        yield files
        return
    with tempfile.TemporaryFile(dir=context.store().scratch) as packed:
        name = f"{loose[0].name.lstrip('/').split('/')[0]}.zip"
        folder = archive.pack(name, sorted(loose, key=lambda file: file.name), packed)
        yield [folder, *(file for file in files if file not in loose)]


@blueprint.post("/files/<int:batch_id>/source")
def name_source(batch_id: int) -> Response:
    with context.writing() as project:
        action = edits.name_source(project, context.actor(), batch_id, request.form.get("source", ""))
    if action:
        context.tell("The source was renamed.", undo=action)
    return context.back()


@blueprint.post("/files/<int:batch_id>/withdrawn")
def withdraw(batch_id: int) -> Response:
    withdrawn = request.form.get("value") == "yes"
    with context.writing() as project:
        action = edits.withdraw(project, context.actor(), batch_id, withdrawn)
    context.tell(
        "The file is withdrawn. You can restore it at any time." if withdrawn else "The file is restored.", undo=action
    )
    return context.back()


@blueprint.post("/files/<int:batch_id>/screened")
def mark_screened(batch_id: int) -> Response:
    screened = request.form.get("value") == "yes"
    with context.writing() as project:
        action = edits.mark_screened(project, context.actor(), batch_id, screened)
    told = (
        "Marked as already screened. Export now offers the new records alone."
        if screened
        else "Marked as not screened."
    )
    context.tell(told, undo=action)
    return context.back()


@blueprint.post("/files/<int:batch_id>/remove")
def remove(batch_id: int) -> Response:
    with context.writing() as project:
        batches.remove(project, batch_id)
    return context.back()


@blueprint.get("/files/<int:batch_id>/columns")
def columns(batch_id: int) -> str | Response:
    with context.reading() as project:
        batch = batches.get(project, batch_id)
        if batch.state != "unmapped":
            return htmx.go(url_for(".index"))
        return context.render("columns.html", project, batch=batch)


@blueprint.post("/files/<int:batch_id>/columns")
def map_columns(batch_id: int) -> Response:
    with context.writing() as project:
        names = batches.get(project, batch_id).preview.get("columns", [])
        mapping = {name: field for n, name in enumerate(names) if (field := request.form.get(f"column-{n}"))}
        batches.map_columns(project, batch_id, mapping)
    return htmx.go(url_for(".index"))


@blueprint.get("/files/<int:batch_id>/original")
def original(batch_id: int) -> Response:
    store, project_id = context.store(), g.project_id
    with context.reading() as project:
        name = PurePosixPath(batches.get(project, batch_id).file).name

    def content() -> Iterator[bytes]:
        with store.read(project_id) as project:
            yield from batches.content(project, batch_id)

    return context.download(content(), name)
