"""Keeps other accounts, other web pages and other computers from reading or changing anything."""

import hashlib
import re
import secrets

from flask import Flask, abort, redirect, request
from werkzeug import Response
from werkzeug.exceptions import SecurityError

from webapp.web import context, display, tickets

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def install(app: Flask, *, token: str, host: str | None) -> None:
    """Check every request.

    `host` is the server's loopback address. It is None when other computers connect, since they may use any name.
    """
    # The cookie is named for the token and not the port: each data folder then has its own, valid on any port.
    cookie = f"twinsift-token-{hashlib.sha256(token.encode()).hexdigest()[:8]}"
    own_names = {"localhost", "127.0.0.1", "[::1]", host}

    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").strip().encode(), token.encode())

    def address_admits() -> bool:
        if "ticket" in request.args:
            # A browser that is known already may come back with a ticket that it has used.
            return tickets.redeem(context.store(), request.args["ticket"]) or is_token(request.cookies.get(cookie))
        return is_token(request.args.get("token"))

    @app.before_request
    def guard() -> Response | None:
        # A site that points its own name at 127.0.0.1 still sends that name, and is refused by it.
        # Flask's TRUSTED_HOSTS would do this, but cannot hold "[::1]".
        asked_name = re.sub(r":\d+$", "", request.headers.get("Host", "").lower())
        if host and asked_name not in own_names:
            raise SecurityError
        if _from_another_site():
            abort(403, "This request came from another web page, so it was refused.")
        if request.endpoint == "static":
            return None
        if request.method == "GET" and address_admits():
            response = redirect(context.local(display.here(token=None, ticket=None)))
            response.set_cookie(cookie, token, max_age=context.COOKIE_SECONDS, httponly=True, samesite="Lax")
            return response
        bearer = request.authorization.token if request.authorization else None
        if not (is_token(request.cookies.get(cookie)) or is_token(bearer)):
            abort(401)
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint != "static":
            # Going back must show the clusters as they are now.
            response.headers["Cache-Control"] = "no-store"
        return response


def _from_another_site() -> bool:
    """Browsers name the sender in Sec-Fetch-Site or Origin. A request with neither comes from a script, and passes."""
    opens_a_page = request.headers.get("Sec-Fetch-Dest", "document") == "document"
    if request.method in ("GET", "HEAD") and opens_a_page:
        # Any site may link here.
        return False
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        return True
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")
