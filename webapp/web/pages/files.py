"""A project's files: adding them, grouping them into searches and rounds, and correcting how they are read."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from flask import g, request, url_for
from werkzeug import Response

from webapp.audit.searches import DETAILS, METHODS
from webapp.batch import intake
from webapp.errors import InputError
from webapp.formats import archive
from webapp.formats.types import InputFile, Layout, Unreadable
from webapp.store import batches, originals
from webapp.store.database import Row
from webapp.store.history import edits, rounds, searches
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.web import context, htmx
from webapp.web.rounds import arrange

blueprint = context.project_blueprint("files")
_MESSAGES_SHOWN = 4
_LEAVE, _IGNORE = "leave", "ignore"
_CHANGES: dict[str, Callable[[Project, Actor, list[int]], int | None]] = {
    "withdraw": partial(edits.withdraw, withdrawn=True),
    "restore": partial(edits.withdraw, withdrawn=False),
    "screened": partial(searches.set_role, role="screened"),
    "unscreened": partial(searches.set_role, role="hits"),
    "known": partial(searches.set_role, role="known"),
}


@blueprint.get("/files")
def index() -> str:
    with context.reading() as project:
        rows = batches.listed(project)
        account = StoredOutcome(project).account if project.current_run else None
        return context.render(
            "files.html",
            project,
            batches=rows,
            rounds=arrange(project, rows, account),
            outdated=list(filter(batches.is_outdated, rows)),
            methods=METHODS,
            today=date.today().isoformat(),
        )


@blueprint.post("/files")
def upload() -> Response:
    take_uploads(g.project_id)
    return context.back()


def store_uploads(project_id: int) -> tuple[list[batches.Receipt], list[Unreadable]]:
    store, who = context.store(), context.who()
    with store.read(project_id) as project:
        reads_folders = project.kind.reads_folders
    # The page's script names a file that is past the limit, and does not send it.
    refusals = [intake.too_large(name) for name in request.form.getlist("too_large")]
    receipts = []
    with _as_batches(context.uploads("files", required=not refusals), reads_folders) as files:
        for file in files:
            try:
                receipts += batches.upload(store, project_id, file, who)
            except Unreadable as error:
                refusals.append(error)
    for refusal in refusals:
        with store.write(project_id) as project:
            batches.refuse(project, who, refusal)
    return receipts, refusals


def take_uploads(project_id: int) -> None:
    repeated = [receipt for receipt in store_uploads(project_id)[0] if receipt.known]
    for name, batch, _ in repeated[:_MESSAGES_SHOWN]:
        told = f"{name} is the same file as {batch.file}, which this project already has, so it was not added again."
        if batch.withdrawn:
            told += " That one is withdrawn; restore it below."
        elif batch.role == "known":
            told += " That one is marked as known papers."
        context.tell(told, tone="warning")
    if len(repeated) > _MESSAGES_SHOWN:
        context.tell(f"The project already has {len(repeated) - _MESSAGES_SHOWN} more of these files.", tone="warning")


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
        action = searches.move(project, context.actor(), [batch_id], request.form.get("source", ""))
        context.tell_of(project, action)
    return context.back()


@blueprint.post("/files/chosen")
def change_chosen() -> Response:
    """One change to all the files that are ticked."""
    chosen, change = context.numbers("batch"), context.choice("change", _CHANGES, "move")
    if not chosen:
        raise InputError("Tick at least one file first.")
    with context.writing() as project:
        if change == "move":
            action = searches.move(project, context.actor(), chosen, request.form.get("search", ""))
        else:
            action = _CHANGES[change](project, context.actor(), chosen)
        context.tell_of(project, action)
    return context.back()


def _details() -> dict[str, str]:
    return {name: request.form[name] for name in DETAILS if name in request.form}


@blueprint.post("/searches")
def add_search() -> Response:
    with context.writing() as project:
        context.tell_of(project, searches.add_without_files(project, context.actor(), _details()))
    return context.back()


@blueprint.post("/searches/<int:search_id>")
def describe_search(search_id: int) -> Response:
    with context.writing() as project:
        context.tell_of(project, searches.describe(project, context.actor(), search_id, _details()))
    return context.back()


@blueprint.post("/searches/<int:search_id>/remove")
def remove_search(search_id: int) -> Response:
    with context.writing() as project:
        context.tell_of(project, searches.remove(project, context.actor(), search_id))
    return context.back()


@blueprint.post("/rounds")
def start_update() -> Response:
    with context.writing() as project:
        context.tell_of(project, rounds.start_update(project, context.actor(), request.form.get("date", "")))
    return context.back()


@blueprint.post("/rounds/<int:number>")
def describe_round(number: int) -> Response:
    with context.writing() as project:
        context.tell_of(project, rounds.describe(project, context.actor(), number, request.form))
    return context.back()


@blueprint.post("/rounds/<int:number>/reopen")
def reopen_round(number: int) -> Response:
    with context.writing() as project:
        context.tell_of(project, rounds.reopen(project, context.actor(), number))
    return context.back()


@blueprint.post("/files/<int:batch_id>/remove")
def remove(batch_id: int) -> Response:
    with context.writing() as project:
        batches.remove(project, batch_id)
    batches.discard_removed(context.store(), g.project_id)
    return context.back()


@blueprint.get("/files/<int:batch_id>")
def show(batch_id: int) -> str:
    with context.reading() as project:
        batch = batches.get(project, batch_id)
        outdated = batches.is_outdated(batch)
        return context.render("file.html", project, batch=batch, outdated=outdated, encodings=intake.ENCODINGS)


@blueprint.post("/files/<int:batch_id>/again")
def read_again(batch_id: int) -> Response:
    with context.writing() as project:
        batch = batches.get(project, batch_id)
        encoding = intake.checked_encoding(request.form.get("encoding", batch.options.get("named_encoding", "")))
        batches.read_again(
            project, context.who(), batch_id, batch.mapping, batch.options | {"named_encoding": encoding}
        )
    return context.back()


@blueprint.post("/files/again")
def read_outdated_again() -> Response:
    with context.writing() as project:
        for batch in filter(batches.is_outdated, batches.listed(project)):
            batches.read_again(project, context.who(), batch.id, batch.mapping, batch.options)
    return context.back()


def _table(batch_id: int) -> tuple[Row, dict[str, str], dict[str, Any], Layout]:
    """The batch, and its mapping, options and layout with the header where the request says."""
    with context.reading() as project:
        batch, kind = batches.get(project, batch_id), project.kind
    had_header = batch.options.get("has_header", True)
    has_header = context.choice("header", ("yes", "no"), "yes" if had_header else "no") == "yes"
    # The columns have other names once the header changes.
    mapping, options = batch.mapping if has_header == had_header else {}, batch.options | {"has_header": has_header}
    with batches.opened(context.store(), g.project_id, batch, options) as file:
        return batch, mapping, options, intake.layout(kind, file, mapping)


@blueprint.get("/files/<int:batch_id>/columns")
def columns(batch_id: int) -> str:
    batch, mapping, options, layout = _table(batch_id)
    chosen = [
        _shown_choice(column, field, mapping) for column, field in zip(layout.columns, layout.fields, strict=True)
    ]
    with context.reading() as project:
        return context.render("columns.html", project, batch=batch, layout=layout, chosen=chosen, options=options)


def _shown_choice(column: str, field: str, mapping: Mapping[str, str]) -> str:
    return mapping.get(column, field or _LEAVE) or _IGNORE


@blueprint.post("/files/<int:batch_id>/columns")
def map_columns(batch_id: int) -> Response:
    batch, before, options, layout = _table(batch_id)
    mapping, fields = dict(before), []
    for number, (column, field) in enumerate(zip(layout.columns, layout.fields, strict=True)):
        shown = _shown_choice(column, field, before)
        fields.append(choice := request.form.get(f"column-{number}", shown))
        if choice == _LEAVE:
            mapping.pop(column, None)
        elif choice != shown:
            mapping[column] = "" if choice == _IGNORE else choice
    with context.writing() as project:
        if (
            mapping == batch.mapping
            and options["has_header"] == batch.options.get("has_header", True)
            and batch.state == "ready"
        ):
            batches.confirm_columns(project, batch_id)
        elif set(fields) <= {_LEAVE, _IGNORE}:
            raise InputError(f"Say which column holds the {project.kind.columns[0].label.lower()}, at least.")
        else:
            batches.read_again(project, context.who(), batch_id, mapping, options)
    return htmx.go(url_for(".index"))


@blueprint.get("/files/<int:batch_id>/original")
def original(batch_id: int) -> Response:
    store, project_id = context.store(), g.project_id
    with context.reading() as project:
        name = PurePosixPath(batches.get(project, batch_id).file).name

    def content() -> Iterator[bytes]:
        with store.read(project_id) as project:
            yield from originals.content(project, batch_id)

    return context.download(content(), name)
