"""Shows what went wrong: as JSON for a script, as a message on the page that asked, or else as a page of its own."""

import errno

from flask import Flask, jsonify, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, SecurityError

from webapp.common import limits
from webapp.common.errors import InputError, StorageError
from webapp.store.projects import Missing
from webapp.web import api, htmx

_MESSAGES = {
    404: "There is no page at this address.",
    413: f"That is too much at once. A file can be up to {limits.FILE_BYTES >> 30} GiB; add large ones one at a time.",
    500: "Twinsift met an unexpected error. Your data is unharmed; the details are in the terminal.",
}
_FOR_A_SCRIPT = (
    "Send the access token in the header “Authorization: Bearer TOKEN”. It is in access-token.txt in the data folder."
)
_HEADINGS = {403: "Refused", 404: "Not found", 500: "Something went wrong"}


def install(app: Flask) -> None:
    @app.errorhandler(InputError)
    def bad_input(error: InputError) -> Response:
        return _failure(404 if isinstance(error, Missing) else 400, str(error))

    @app.errorhandler(StorageError)
    def storage(error: StorageError) -> Response:
        return _failure(507, str(error))

    @app.errorhandler(OSError)
    def disk(error: OSError) -> Response:
        cause = "The disk is full" if error.errno == errno.ENOSPC else f"A file could not be used ({error.strerror})"
        return _failure(507, f"{cause}, so this was not saved. Nothing already saved was harmed.")

    @app.errorhandler(401)
    def locked(_: HTTPException) -> Response:
        if _is_for_a_script():
            response = _failure(401, _FOR_A_SCRIPT)
        elif htmx.asked():
            response = _failure(401, "This browser no longer has the access token. Start Twinsift again to open it.")
        else:
            response = Response(render_template("locked.html"), 401, mimetype="text/html")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    @app.errorhandler(HTTPException)
    def http(error: HTTPException) -> Response:
        if isinstance(error, SecurityError):
            message = "Twinsift answers only at this computer's own address."
            if _is_for_a_script():
                return _failure(400, message)
            return Response(f"{message}\n", 400, mimetype="text/plain")
        status = error.code or 500
        most_bytes = request.max_content_length or 0
        if status == 413 and most_bytes < limits.FILE_BYTES:
            return _failure(status, f"This request's body can be up to {most_bytes >> 20} MiB.")
        response = _failure(status, _MESSAGES.get(status) or str(error.description))
        response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
        return response


def _is_for_a_script() -> bool:
    return f"{request.path}/".startswith(f"{api.PREFIX}/")


def _failure(status: int, message: str) -> Response:
    if _is_for_a_script():
        response = jsonify(error=message)
        response.status_code = status
        return response
    if htmx.asked():
        return htmx.message(render_template("parts/failure.html", message=message), status)
    heading = _HEADINGS.get(status, "That could not be done")
    return Response(render_template("error.html", heading=heading, message=message), status, mimetype="text/html")
