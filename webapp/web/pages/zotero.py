"""Sending papers to Zotero, and reading from it. Only a button makes Twinsift contact it, never opening a page."""

from contextlib import suppress
from typing import Any

from flask import g, redirect, request, url_for
from werkzeug import Response

from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.store import deliveries
from webapp.web import context, filters, htmx
from webapp.zotero import library, sending
from webapp.zotero.connector import ReplyLost, Targets, Zotero

blueprint = context.project_blueprint("zotero")


@blueprint.app_template_global()
def zotero_port() -> int:
    return sending.port(context.store())


def _page(*, problem: str = "", targets: Targets | None = None, **step: Any) -> str:
    """The page for sending. `step` has what the last request leaves for the next, such as the part's size."""
    wanted = filters.wanted()
    # This is asked before the counts are read, so that a part which ends in between never shows as unknown.
    under_way = sending.is_under_way(context.store(), g.project_id)
    with context.outcome() as outcome:
        return context.render(
            "zotero.html",
            outcome,
            standing=sending.standing(outcome, wanted),
            unknown=deliveries.unknown(outcome)[: sending.LARGEST_PART],
            under_way=under_way,
            query=wanted.in_address(),
            problem=problem,
            targets=targets,
            usual=sending.usual_target(outcome, targets) if targets else "",
            **step,
        )


def _zotero() -> Zotero:
    """The client. A form must name the port that is set, so that a stale or stray request contacts nothing."""
    if context.number("port") != zotero_port():
        raise InputError("Zotero's port has been changed since this page was opened. Try again.")
    return Zotero(zotero_port())


def _page_address() -> str:
    return url_for(".index", **filters.wanted().in_address())


def _look_for_unknown() -> None:
    sending.look_for_unknown(context.store(), g.project_id, _zotero())


@blueprint.get("/zotero")
def index() -> str:
    return _page()


@blueprint.post("/zotero/find")
def find() -> str:
    try:
        targets = _zotero().targets()
    except InputError as error:
        return _page(problem=str(error))
    # If Zotero cannot be read, the page asks the user.
    with suppress(InputError):
        _look_for_unknown()
    return _page(targets=targets)


@blueprint.post("/zotero/send")
def send() -> str:
    """Send one part. The page that comes back asks for the next, so leaving it stops the sending."""
    target, size = request.form.get("target", ""), context.number("part_size", sending.FIRST_PART)
    try:
        part = sending.send_part(context.store(), g.project_id, filters.wanted(), _zotero(), target, size)
    except ReplyLost as error:
        with suppress(InputError):
            _look_for_unknown()
        return _page(problem=str(error))
    except InputError as error:
        return _page(problem=str(error))
    keywords = context.choice("keywords", ("dropped",))
    dropped = 0 if keywords else part.without_keywords
    return _page(target=target, size=part.next_size, keywords=keywords, dropped=dropped, why=sending.KEYWORDS_DROPPED)


@blueprint.post("/zotero/look")
def look() -> str:
    try:
        _look_for_unknown()
    except InputError as error:
        return _page(problem=str(error))
    return _page(looked=True)


@blueprint.post("/zotero/unknown")
def answer() -> Response:
    asked = context.numbers("asked")
    there = context.choice("there", ("all", "none"), "ticked")
    arrived = {"all": asked, "none": [], "ticked": context.numbers("arrived")}[there]
    sending.answer(context.store(), g.project_id, asked, arrived)
    return redirect(_page_address(), 303)


@blueprint.get("/zotero/forget")
def confirm_forgetting() -> str:
    wanted = filters.wanted()
    with context.outcome() as outcome:
        sent = len(sending.standing(outcome, wanted).sent)
        return context.render("zotero_forget.html", outcome, sent=sent, query=wanted.in_address())


@blueprint.post("/zotero/forget")
def forget() -> Response:
    shown = context.number("shown")
    sending.forget(context.store(), g.project_id, filters.wanted(), shown)
    context.tell(f"Twinsift has forgotten that it sent {counted(shown, 'paper')}. Nothing in Zotero was changed.")
    return htmx.go(_page_address())


def _reading_page(folders: list[library.Folder], problem: str = "") -> str:
    with context.reading() as project:
        if not project.kind.searched:
            raise InputError("Only papers can be read from Zotero.")
        return context.render("zotero_read.html", project, folders=folders, roles=library.ROLES, problem=problem)


@blueprint.get("/zotero/read")
def choose() -> str:
    return _reading_page([])


@blueprint.post("/zotero/folders")
def list_folders() -> str:
    try:
        folders = library.folders(_zotero())
    except InputError as error:
        return _reading_page([], str(error))
    return _reading_page(folders)


@blueprint.post("/zotero/read")
def read() -> Response:
    role = next((one for one in library.ROLES if one == request.form.get("role")), None)
    if role is None:
        raise InputError("Choose what the papers are for.")
    path = request.form.get("folder", "")
    name, records = library.add_to_project(context.store(), g.project_id, context.actor(), _zotero(), path, role)
    context.tell(f"Read {counted(records, 'record')} from “{name}”, as {library.ROLES[role]}.")
    return htmx.go(url_for("files.index"))


@blueprint.post("/zotero/port")
def set_port() -> Response:
    port = sending.checked_port(request.form.get("port", "").strip())
    sending.set_port(context.store(), port)
    context.tell(f"Twinsift will look for Zotero on port {port}.")
    return context.back()
