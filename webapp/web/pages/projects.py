"""The list of projects, and a project's own life: creating, importing, settings and deleting."""

import io
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from urllib.parse import quote

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from webapp import kinds
from webapp.batch import own_files
from webapp.common.errors import InputError
from webapp.engine.types import COUNTED_ROLES
from webapp.formats import archive
from webapp.formats.types import InputFile
from webapp.kinds.settings import Setting
from webapp.store import batches, projects, searches, transfer
from webapp.store.history import aside, edits
from webapp.store.outcome import StoredOutcome
from webapp.web import context, htmx
from webapp.web.pages.files import take_uploads

blueprint = Blueprint("projects", __name__)
of_project = context.project_blueprint("one")
blueprint.register_blueprint(of_project)


@blueprint.get("/")
def home() -> str:
    with context.store().database.read() as connection:
        return render_template("home.html", projects=projects.listed(connection), kinds=kinds.every())


@blueprint.post("/projects")
def create() -> Response:
    with context.store().database.write() as connection:
        project_id = projects.create(connection, request.form.get("name", ""), request.form.get("kind", kinds.NAMES[0]))
    return htmx.go(url_for("files.index", project_id=project_id))


@blueprint.post("/projects/start")
def start() -> Response:
    """Start a project of papers with the files that were dropped on the first page, or import a project file."""
    store, dropped = context.store(), context.uploads("files", required=False)
    if len(dropped) == 1 and own_files.is_project(dropped[0]):
        return _imported(dropped[0])
    with store.database.write() as connection:
        name = projects.name_for_today(connection)
        project_id = projects.create(connection, name, kinds.NAMES[0])
    take_uploads(project_id)
    # The page is swapped in place, so that files which wait their turn are not forgotten.
    return redirect(url_for("files.index", project_id=project_id), 303)


@blueprint.post("/projects/example")
def create_example() -> Response:
    kind, store = kinds.get(request.form.get("kind", kinds.NAMES[0])), context.store()
    with store.database.write() as connection:
        project_id = projects.create(
            connection, projects.numbered_name(connection, f"Example: {kind.label}"), kind.name
        )
    with store.write(project_id) as project:
        aside.add_example_rule(project, context.actor())
    for example in kind.example:
        batches.upload(store, project_id, _example_file(example), context.who())
    return htmx.go(url_for("files.index", project_id=project_id))


def _example_file(example: Traversable) -> InputFile:
    files = _files_in(example, example.name)
    return next(files) if example.is_file() else archive.pack(f"{example.name}.zip", files, io.BytesIO())


def _files_in(entry: Traversable, path: str) -> Iterator[InputFile]:
    if entry.is_file():
        yield InputFile(path, io.BytesIO(entry.read_bytes()))
    else:
        for child in entry.iterdir():
            yield from _files_in(child, f"{path}/{child.name}")


@blueprint.post("/projects/import")
def import_project() -> Response:
    return _imported(context.uploads("file")[0])


def _imported(file: InputFile) -> Response:
    project_id, *more = transfer.import_projects(context.store(), file)
    if more:
        context.tell(f"{len(more) + 1} projects were imported, with their files, decisions and history.")
        return htmx.go(url_for("projects.home"))
    context.tell("The project was imported, with its files, decisions and history.")
    return htmx.go(url_for("reports.overview", project_id=project_id))


@blueprint.post("/name")
def set_name() -> Response:
    name = projects.clean_name(request.form.get("who", ""))
    context.tell(f"Your decisions are now recorded as {name}.")
    response = context.back()
    response.set_cookie(context.NAME_COOKIE, quote(name), max_age=context.COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


@of_project.get("/settings")
def settings() -> str:
    with context.reading() as project:
        sources = dict.fromkeys(search.name for search in searches.shown(project) if search.role in COUNTED_ROLES)
        if project.current_run:
            sources = dict.fromkeys([*StoredOutcome(project).about["all_sources"], *sources])
        return context.render("settings.html", project, sources=list(sources))


@of_project.post("/settings")
def change_settings() -> Response:
    with context.writing() as project:
        offered = {setting.name: setting for setting in project.kind.settings if setting.in_dashboard}
        given = {name: _given(offered[name]) for name in context.changed(offered)}
        context.tell_of(project, edits.change_settings(project, context.actor(), given))
    return context.back()


def _given(setting: Setting) -> bool | str | list[str]:
    if isinstance(setting.default, bool):
        return setting.name in request.form
    if isinstance(setting.default, list):
        return request.form.getlist(setting.name)
    return request.form.get(setting.name, "")


@of_project.post("/rename")
def rename() -> Response:
    with context.writing() as project:
        name = context.changed_values(["name"]).get("name", project.name)
        context.tell_of(project, edits.rename(project, context.actor(), name))
    return context.back()


@of_project.get("/delete")
def confirm_delete() -> str:
    with context.reading() as project:
        return context.render("delete.html", project)


@of_project.post("/delete")
def delete() -> Response:
    with context.writing() as project:
        if request.form.get("confirm") != "yes":
            raise InputError("Tick the box to confirm. Nothing was deleted.")
        projects.delete(project)
    context.tell(f"“{project.name}” was deleted.")
    return htmx.go(url_for("projects.home"))
