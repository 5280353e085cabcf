"""Sending papers to Zotero. Only a button makes Twinsift contact it, never the opening of a page."""

from typing import Any

from flask import g, redirect, request, url_for
from werkzeug import Response

from webapp.errors import InputError
from webapp.store import deliveries
from webapp.web import context, filters
from webapp.zotero import sending
from webapp.zotero.connector import Zotero

blueprint = context.project_blueprint("zotero")


@blueprint.app_template_global()
def zotero_port() -> int:
    return sending.port(context.store())


def _page(*, problem: str = "", **step: Any) -> str:
    wanted = filters.wanted()
    with context.outcome() as outcome:
        return context.render(
            "zotero.html",
            outcome,
            standing=sending.standing(outcome, wanted),
            unknown=deliveries.unknown(outcome.project)[: sending.PART],
            query=filters.query(wanted),
            problem=problem,
            **step,
        )


def _zotero() -> Zotero:
    """A form names the port that its page was drawn with, so a stale or stray request contacts nothing."""
    if context.number("port") != zotero_port():
        raise InputError("Zotero's port has been changed since this page was opened. Try again.")
    return Zotero(zotero_port())


def _to_page() -> Response:
    return redirect(url_for(".index", **filters.query(filters.wanted())), 303)


@blueprint.get("/zotero")
def index() -> str:
    return _page()


@blueprint.post("/zotero/find")
def find() -> str:
    try:
        targets = _zotero().targets()
    except InputError as error:
        return _page(problem=str(error))
    return _page(targets=targets)


@blueprint.post("/zotero/send")
def send() -> str:
    """Sends one part. The page that it gives asks for the next, so leaving that page stops the sending."""
    target = request.form.get("target", "")
    try:
        sending.send_part(context.store(), g.project_id, filters.wanted(), _zotero(), target)
    except InputError as error:
        return _page(problem=str(error))
    return _page(target=target)


@blueprint.post("/zotero/unknown")
def answer() -> Response:
    asked, ticked = context.numbers("asked"), context.numbers("arrived")
    arrived = {"all": asked, "none": [], "ticked": ticked}[context.choice("there", ("all", "none"), "ticked")]
    sending.answer(context.store(), g.project_id, asked, arrived)
    return _to_page()


@blueprint.post("/zotero/forget")
def forget() -> Response:
    sending.forget(context.store(), g.project_id)
    context.tell("Twinsift has forgotten what it sent. Nothing in Zotero was changed.")
    return _to_page()


@blueprint.post("/zotero/port")
def set_port() -> Response:
    port = sending.checked_port(request.form.get("port", "").strip())
    sending.set_port(context.store(), port)
    context.tell(f"Twinsift will look for Zotero on port {port}.")
    return context.back()
