"""What every page needs from a request, and the ways in which it answers."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from flask import Blueprint, current_app, flash, g, get_flashed_messages, redirect, render_template, request
from werkzeug import Response

from webapp.common.errors import InputError
from webapp.formats.types import InputFile
from webapp.store import answers, review_queue
from webapp.store.database import Row
from webapp.store.folder import Store
from webapp.store.history import actions
from webapp.store.history.actions import Actor, login_name
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import NAME_LENGTH, Project
from webapp.store.runs import queue
from webapp.web import htmx, steps

NAME_COOKIE = "twinsift-name"
COOKIE_SECONDS = 400 * 86400
"""The longest that browsers keep a cookie."""
PLACES = ("queue", "list", "learned", "sheet", "apart", "by-model", "spot-check")
"""The pages that have a key for undoing what was last done on them."""
_MESSAGE_LENGTH = 600
_PIECE_BYTES = 1 << 16


def project_blueprint(name: str) -> Blueprint:
    """Its pages lie under a project, whose id they get from `reading` and `writing` and need not pass to `url_for`."""
    blueprint = Blueprint(name, __name__, url_prefix="/projects/<int:project_id>")

    @blueprint.url_value_preprocessor
    def take_project(_: str | None, values: dict[str, Any] | None) -> None:
        g.project_id = (values or {}).pop("project_id")

    @blueprint.url_defaults
    def add_project(_: str, values: dict[str, Any]) -> None:
        values.setdefault("project_id", g.get("project_id"))

    return blueprint


def store() -> Store:
    found: Store = current_app.extensions["store"]
    return found


def reading() -> AbstractContextManager[Project]:
    return store().read(g.project_id)


def writing() -> AbstractContextManager[Project]:
    return store().write(g.project_id)


@contextmanager
def outcome(*, write: bool = False) -> Iterator[StoredOutcome]:
    with writing() if write else reading() as project:
        yield StoredOutcome(project)


def who() -> str:
    return unquote(request.cookies.get(NAME_COOKIE, ""))[:NAME_LENGTH] or login_name()


def actor() -> Actor:
    return Actor(who(), request.form.get("note", "").strip(), place())


def place() -> str:
    """The page whose key undoes this action: the one that sent it, or the list from which that page was opened."""
    opened_from = dict(parse_qsl(urlsplit(origin()).query)).get("from", "")
    return choice("place", PLACES) or (opened_from if opened_from in PLACES else "")


def changed(names: Iterable[str]) -> list[str]:
    """Those of a form's fields that the user changed, so that an older tab cannot put back what it showed in the rest.

    The macro `was` sends each field's first value along. A field that comes without one counts as changed.
    """

    def lines(name: str) -> list[str]:
        return "\n".join(filter(None, request.form.getlist(name))).strip().splitlines()

    def is_changed(name: str) -> bool:
        return lines(name) != lines(f"was.{name}") if f"was.{name}" in request.form else name in request.form

    return list(filter(is_changed, names))


def last_action(outcome: StoredOutcome, place: str, after: int = 0) -> Row | None:
    """What the key for "undo" takes back on this page."""
    return actions.last_at(outcome.project, who(), place, after)


def number(name: str, default: int | None = None, given: Mapping[str, str] | None = None) -> int:
    text = (request.values if given is None else given).get(name, "").strip()
    if not text and default is not None:
        return default
    if not (text.isdecimal() and len(text) <= 15):
        raise InputError(f"“{name}” must be a whole number, not “{text[:40]}”.")
    return int(text)


def numbers(name: str) -> list[int]:
    return [int(text) for text in request.values.getlist(name) if text.isdecimal() and len(text) <= 15]


def page_number() -> int:
    return max(number("page", 1), 1)


def page_among(total: int, size: int) -> int:
    """Answers shorten a list, so the page that was asked for may be gone."""
    return min(page_number(), max(total - 1, 0) // size + 1)


def choice(name: str, choices: Collection[str], default: str = "") -> str:
    value = request.values.get(name) or default
    if value != default and value not in choices:
        raise InputError(f"“{name}” must be one of {', '.join(choices)}, not “{value[:40]}”.")
    return value


def uploads(name: str, required: bool = True) -> list[InputFile]:
    files = [InputFile(file.filename, file.stream) for file in request.files.getlist(name) if file.filename]
    if required and not files:
        raise InputError("Choose a file first.")
    return files


def render(template: str, seen: Project | StoredOutcome, /, **values: Any) -> str:
    """A page of a project, within its navigation."""
    project = seen.project if isinstance(seen, StoredOutcome) else seen
    found = seen if isinstance(seen, StoredOutcome) else StoredOutcome(project) if project.current_run else None
    g.outcome = found
    run = queue.latest(project)
    values |= {"run": run, "unapplied": answers.unapplied(project) if run and run.state != "done" else []}
    values["steps"] = partial(steps.steps, project, found)
    return render_template(template, project=project, kind=project.kind, outcome=found, **values)


def undone_note(a: int, b: int) -> str:
    """What this person had noted with an answer on this pair that they then undid."""
    if "undone_notes" not in g:
        g.undone_notes = review_queue.undone_notes(g.outcome, who())
    note: str = g.undone_notes.get(frozenset((a, b)), "")
    return note


def tell(text: str, *, tone: str = "done", undo: int | None = None) -> None:
    """Leave a message for the next page. It travels in a cookie, which is small."""
    flash({"text": text[:_MESSAGE_LENGTH], "undo": undo, "project": g.get("project_id")}, tone)  # type: ignore[arg-type]


def messages() -> list[Any]:
    """Each message with its tone. A request for a part of a page leaves them for one that will show them."""
    return [] if htmx.asks_for_a_part() else get_flashed_messages(with_categories=True)


def tell_of(project: Project, action_id: int | None) -> None:
    """Say what an action did, and offer to undo it."""
    tell(f"{actions.get(project, action_id).summary}." if action_id else "Nothing changed.", undo=action_id)


def local(address: str) -> str:
    """An address on this server, whatever host it named."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return "/"
    return "/" + parts.path.lstrip("/\\") + (f"?{parts.query}" if parts.query else "")


def origin() -> str:
    return local(htmx.current_url())


def back() -> Response:
    """Draw the page that asked again. With htmx this happens in place."""
    return redirect(origin(), 303)


def download(pieces: Iterator[bytes], name: str, media_type: str = "application/octet-stream") -> Response:
    """Stream a file. Its first piece is made at once, so that an error can still become a page."""
    gathered = _gathered(pieces)
    first = next(gathered, b"")
    response = Response(chain([first], gathered), mimetype=media_type)
    response.call_on_close(getattr(pieces, "close", lambda: None))
    plain = "".join(c if c.isascii() and (c.isalnum() or c in "._- ") else "_" for c in name)
    encoded = "" if plain == name else f"; filename*=UTF-8''{quote(''.join(filter(str.isprintable, name)), safe='')}"
    response.headers["Content-Disposition"] = f'attachment; filename="{plain}"{encoded}'
    return response


def _gathered(pieces: Iterator[bytes]) -> Iterator[bytes]:
    buffer = bytearray()
    for piece in pieces:
        buffer += piece
        if len(buffer) >= _PIECE_BYTES:
            yield bytes(buffer)
            buffer.clear()
    if buffer:
        yield bytes(buffer)
