"""All use of htmx-flask, with types."""

from typing import cast

from flask import redirect
from htmx_flask import make_response, request
from werkzeug import Response


def asked() -> bool:
    return bool(request.htmx)


def asks_for_a_part() -> bool:
    return asked() and request.htmx.target != "page"


def current_url() -> str:
    return request.htmx.current_url or request.referrer or "/"


def go(url: str) -> Response:
    """Leave for another page."""
    return cast(Response, make_response("", redirect=url)) if asked() else redirect(url, 303)


def with_event(body: str, event: str | None) -> Response:
    return cast(Response, make_response(body, trigger=event))


def message(body: str, status: int) -> Response:
    """Leave the page as it is, and show this among its messages."""
    response = cast(Response, make_response(body, status, retarget="#messages", reswap="innerHTML"))
    response.headers["HX-Reselect"] = ".message"
    return response
