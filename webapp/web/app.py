"""The app factory."""

import mimetypes
import secrets
import sys

from flask import Flask, request
from htmx_flask import Htmx
from jinja2 import StrictUndefined
from werkzeug.routing import IntegerConverter

from webapp.common import assets, limits
from webapp.store.folder import Store
from webapp.web import api, context, display, failures, guards
from webapp.web.pages import (
    check,
    clusters,
    exports,
    files,
    history,
    judging,
    look_up,
    pairs,
    preparing,
    projects,
    reports,
    review,
    runs,
    splits,
    zotero,
)

_FORM_OVERHEAD_BYTES = 16 << 20
REQUEST_BYTES = limits.FILE_BYTES + _FORM_OVERHEAD_BYTES
UNLIMITED_PATHS = ("/projects/import", "/projects/start")
"""These routes take project files, which must be restored whatever their size."""
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _Id(IntegerConverter):
    """An id in an address. One that is too long for SQLite matches no route, and so is simply not found."""

    regex = f"[0-9]{{1,{context.MOST_DIGITS}}}"


def _lift_limit() -> None:
    if request.path in UNLIMITED_PATHS:
        request.max_content_length = sys.maxsize


def create_app(store: Store, *, host: str | None = "127.0.0.1", port: int = 0) -> Flask:
    # Python asks the Windows registry, where programs leave ".js" as plain text. A browser would then run no script.
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = Flask(__name__, template_folder=assets.folder("templates"), static_folder=assets.folder("static"))
    app.config.update(
        # The session holds only the message for the next page, so it need not outlive the server.
        SECRET_KEY=secrets.token_bytes(32),
        # Cookies are shared between ports, so two dashboards need two names.
        SESSION_COOKIE_NAME=f"twinsift-{port}",
        SESSION_COOKIE_SAMESITE="Strict",
        # Browsers may keep static files for a day, since their addresses change at each start: see `display.asset`.
        SEND_FILE_MAX_AGE_DEFAULT=86400,
        MAX_CONTENT_LENGTH=REQUEST_BYTES,
        MAX_FORM_PARTS=limits.ZIP_ENTRIES + 100,
    )
    app.extensions["store"] = store
    app.url_map.converters["int"] = _Id
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    Htmx(app)
    guards.install(app, token=store.access_token, host=host)
    app.before_request(_lift_limit)
    failures.install(app)
    display.install(app)
    for page in (
        projects,
        files,
        runs,
        check,
        clusters,
        preparing,
        splits,
        pairs,
        review,
        judging,
        reports,
        exports,
        zotero,
        look_up,
        history,
    ):
        app.register_blueprint(page.blueprint)
    app.register_blueprint(api.blueprint)
    return app
