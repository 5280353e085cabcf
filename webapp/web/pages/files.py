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

from webapp import kinds
from webapp.audit.searches import DETAILS, METHODS
from webapp.batch import intake
from webapp.common.errors import InputError
from webapp.formats import archive
from webapp.formats.types import InputFile, Layout, UnknownColumns, Unreadable
from webapp.kinds.base import Kind
from webapp.store import batches, file_warnings, originals, projects
from webapp.store.database import Row
from webapp.store.history import actions, edits, rounds, searches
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
    "library": partial(searches.set_role, role="library"),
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
            whole_copies=file_warnings.whole_copies(project, rows),
            other_kinds=_other_kinds(project),
            methods=METHODS,
            today=date.today().isoformat(),
        )


@blueprint.post("/files")
def upload() -> Response:
    take_uploads(g.project_id)
    return context.back()


def store_uploads(project_id: int, mapping: Mapping[str, str] = {}) -> tuple[list[batches.Receipt], list[Unreadable]]:
    store, who = context.store(), context.who()
    with store.read(project_id) as project:
        reads_folders = project.kind.reader.reads_folders
    # The page's script names a file that is past the limit, and does not send it.
    refusals = [intake.too_large(name) for name in request.form.getlist("too_large")]
    receipts = []
    with _as_batches(context.uploads("files", required=not refusals), reads_folders) as files:
        for file in files:
            try:
                receipts += batches.upload(store, project_id, file, who, mapping)
            except Unreadable as error:
                refusals.append(error)
    for refusal in refusals:
        with store.write(project_id) as project:
            batches.refuse(project, who, refusal)
    return receipts, refusals


def take_uploads(project_id: int) -> None:
    """Store the request's files, and tell the user of those that the project had already."""
    receipts, _ = store_uploads(project_id)
    repeated = [receipt for receipt in receipts if receipt.known]
    for name, batch, _ in repeated[:_MESSAGES_SHOWN]:
        told = f"{name} is the same file as {batch.file}, which this project already has, so it was not added again."
        if name == batch.file:
            told = f"This project already has {name}, so it was not added again."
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
        folder_name = loose[0].name.lstrip("/").split("/")[0]
        folder = archive.pack(f"{folder_name}.zip", sorted(loose, key=lambda file: file.name), packed)
        yield [folder, *(file for file in files if file not in loose)]


@blueprint.post("/files/<int:batch_id>/source")
def name_source(batch_id: int) -> Response:
    with context.writing() as project:
        name = context.changed_values(["source"]).get("source")
        action = None if name is None else searches.move(project, context.actor(), [batch_id], name)
        context.tell_of(project, action)
    return context.back()


@blueprint.post("/files/chosen")
def change_chosen() -> Response:
    """Make one change to all the files that are ticked."""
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


@blueprint.post("/searches")
def add_search() -> Response:
    with context.writing() as project:
        context.tell_of(project, searches.add_new(project, context.actor(), context.changed_values(DETAILS)))
    return context.back()


@blueprint.post("/searches/<int:search_id>")
def describe_search(search_id: int) -> Response:
    with context.writing() as project:
        context.tell_of(
            project, searches.describe(project, context.actor(), search_id, context.changed_values(DETAILS))
        )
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
        context.tell_of(
            project, rounds.describe(project, context.actor(), number, context.changed_values(rounds.DETAILS))
        )
    return context.back()


@blueprint.post("/rounds/<int:number>/reopen")
def reopen_round(number: int) -> Response:
    with context.writing() as project:
        context.tell_of(project, rounds.reopen(project, context.actor(), number))
    return context.back()


@blueprint.post("/files/<int:batch_id>/remove")
def remove(batch_id: int) -> Response:
    with context.writing() as project:
        name = batches.get(project, batch_id).file
        batches.remove(project, batch_id)
    context.tell(f"Removed {name}.")
    batches.discard_removed(context.store(), g.project_id)
    return context.back()


@blueprint.get("/files/<int:batch_id>")
def show(batch_id: int) -> str:
    with context.reading() as project:
        batch = batches.get(project, batch_id)
        return context.render(
            "file.html",
            project,
            batch=batch,
            outdated=batches.is_outdated(batch),
            encodings=intake.ENCODINGS,
            whole_copies=file_warnings.whole_copies(project, batches.listed(project)),
            other_kinds=_other_kinds(project),
        )


@blueprint.post("/files/dismiss")
def dismiss() -> Response:
    warnings = dict(zip(context.numbers("batch"), request.form.getlist("warning"), strict=False))
    with context.writing() as project:
        context.tell_of(project, file_warnings.dismiss(project, context.actor(), warnings))
    return context.back()


@blueprint.post("/files/<int:batch_id>/replace")
def replace(batch_id: int) -> Response:
    file = context.uploads("file")[0]
    withdrawal = file_warnings.replace(context.store(), g.project_id, context.actor(), batch_id, file)
    # These are two messages, since the undo takes back only the withdrawal.
    context.tell(f"Added {file.name}.")
    with context.reading() as project:
        context.tell_of(project, withdrawal)
    return htmx.go(url_for(".index"))


def _other_kinds(project: Project) -> dict[str, Kind]:
    """The kinds that a refused file can move to, each under the message with which this project refuses its files.

    Kinds that read folders are left out, since a folder is not stored whole.
    """
    return {
        intake.holds_instead(project.kind, other): other for other in kinds.every() if not other.reader.reads_folders
    }


@blueprint.post("/files/<int:batch_id>/own-project")
def make_own_project(batch_id: int) -> Response:
    """Move the files that hold another kind of record, as this one does, to a new project of that kind."""
    store = context.store()
    with context.writing() as project:
        cause = batches.get(project, batch_id).error
        kind = _other_kinds(project).get(cause)
        if kind is None:
            raise InputError("This file holds no other kind of record.")
        rows = [row for row in batches.listed(project) if row.state == "refused" and row.error == cause]
        name = projects.name_for_today(project.connection, kind.label)
        new_id = projects.create(project.connection, name, kind.name)
    for row in rows:
        with batches.opened(store, g.project_id, row, row.options) as file:
            batches.upload(store, new_id, file, context.who())
    with context.writing() as project:
        for row in rows:
            batches.remove(project, row.id)
    batches.discard_removed(store, g.project_id)
    with context.writing() as project:
        # A project that the first page made for these files alone is of no more use.
        is_empty = not batches.has_any(project) and not actions.page(project, 1)
        if is_empty and project.name.startswith(projects.UNNAMED):
            projects.delete(project)
    return htmx.go(url_for(".index", project_id=new_id))


@blueprint.post("/files/<int:batch_id>/again")
def read_again(batch_id: int) -> Response:
    with context.reading() as project:
        batch, kind = batches.get(project, batch_id), project.kind
    former_encoding = batch.options.get("named_encoding", "")
    encoding = intake.checked_encoding(request.form.get("encoding", former_encoding))
    mapping = batch.mapping
    if mapping and encoding != former_encoding:
        with batches.opened(context.store(), g.project_id, batch, batch.options) as file:
            mapping = intake.mapping_in_encoding(kind, file, mapping, encoding)
    with context.writing() as project:
        batches.read_again(project, context.who(), batch_id, mapping, batch.options | {"named_encoding": encoding})
    return context.back()


@blueprint.post("/files/again")
def read_outdated_again() -> Response:
    with context.writing() as project:
        for batch in filter(batches.is_outdated, batches.listed(project)):
            batches.read_again(project, context.who(), batch.id, batch.mapping, batch.options)
    return context.back()


def _table(batch_id: int) -> tuple[Row, dict[str, str], dict[str, Any], Layout]:
    """A table's batch, mapping, options and layout. The request may say whether its first row is a header."""
    with context.reading() as project:
        batch, kind = batches.get(project, batch_id), project.kind
    had_header = batch.options.get("has_header", True)
    has_header = context.choice("header", ("yes", "no"), "yes" if had_header else "no") == "yes"
    # The columns have other names once the header changes.
    mapping = batch.mapping if has_header == had_header else {}
    options = batch.options | {"has_header": has_header}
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
    """What a column's list shows: the user's choice, or else the field that the reader recognised."""
    if column in mapping:
        return mapping[column] or _IGNORE
    return field or _LEAVE


@blueprint.post("/files/<int:batch_id>/columns")
def map_columns(batch_id: int) -> Response:
    batch, before, options, layout = _table(batch_id)
    changed = {}
    for number, (column, field) in enumerate(zip(layout.columns, layout.fields, strict=True)):
        shown = _shown_choice(column, field, before)
        choice = request.form.get(f"column-{number}", shown)
        if choice != shown:
            changed[column] = "" if choice == _IGNORE else choice
    # A field that is given to another column leaves the one that had it.
    kept = {column: field for column, field in before.items() if not (field and field in changed.values())}
    mapping = {column: field for column, field in (kept | changed).items() if field != _LEAVE}
    has_same_header = options["has_header"] == batch.options.get("has_header", True)
    if mapping == batch.mapping and has_same_header and batch.state == "ready":
        with context.writing() as project:
            batches.confirm_columns(project, batch_id)
    else:
        _check_is_enough(batch, mapping, options)
        with context.writing() as project:
            batches.read_again(project, context.who(), batch_id, mapping, options)
    return htmx.go(url_for(".index"))


def _check_is_enough(batch: Row, mapping: Mapping[str, str], options: Mapping[str, Any]) -> None:
    """Refuse a mapping with which the file still could not be read."""
    with context.reading() as project:
        kind = project.kind
    with batches.opened(context.store(), g.project_id, batch, options) as file:
        try:
            kind.reader.read(file, intake.checked_mapping(kind, mapping))
        except UnknownColumns:
            raise InputError(f"Say which column holds the {kind.reader.columns[0].label.lower()}, at least.") from None


@blueprint.get("/files/<int:batch_id>/original")
def original(batch_id: int) -> Response:
    store, project_id = context.store(), g.project_id
    with context.reading() as project:
        name = PurePosixPath(batches.get(project, batch_id).file).name

    def content() -> Iterator[bytes]:
        with store.read(project_id) as project:
            yield from originals.content(project, batch_id)

    return context.download(content(), name)
