"""What every page needs from a request, and the ways in which it answers."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar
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
MOST_DIGITS = 15
"""A whole number of this many digits still fits SQLite's integers."""
_MESSAGE_LENGTH = 600
_QUOTED_LENGTH = 40
_PIECE_BYTES = 1 << 16

Item = TypeVar("Item")


class Paging(NamedTuple):
    """One page of a list whose length is known."""

    number: int
    size: int
    total: int

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    @property
    def has_next(self) -> bool:
        return self.number * self.size < self.total

    def part_of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.skipped : self.skipped + self.size]


def project_blueprint(name: str) -> Blueprint:
    """A blueprint for pages under /projects/ID. Its views find the id in `g`, and `url_for` adds it by itself."""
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
    """The page whose undo key takes this action back: the one that sent it, or the list that led to that page."""
    sent_from = choice("place", PLACES)
    if sent_from:
        return sent_from
    opened_from = dict(parse_qsl(urlsplit(origin()).query)).get("from", "")
    return opened_from if opened_from in PLACES else ""


def changed(names: Iterable[str]) -> list[str]:
    """The form's fields that the user changed. Saving only those keeps an older tab from putting old values back.

    The macro `was` sends each field's first value along. A field that comes without one counts as changed.
    """

    def lines(name: str) -> list[str]:
        values = filter(None, request.form.getlist(name))
        return "\n".join(values).strip().splitlines()

    def is_changed(name: str) -> bool:
        if f"was.{name}" in request.form:
            return lines(name) != lines(f"was.{name}")
        return name in request.form

    return list(filter(is_changed, names))


def changed_values(names: Iterable[str]) -> dict[str, str]:
    return {name: request.form.get(name, "") for name in changed(names)}


def last_action(outcome: StoredOutcome, place: str, after: int = 0) -> Row | None:
    """What the key for "undo" takes back on this page."""
    return actions.last_at(outcome.project, who(), place, after)


def quoted(text: str) -> str:
    """The start of a refused value, for a message."""
    return f"“{text[:_QUOTED_LENGTH]}”"


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= MOST_DIGITS


def number(name: str, default: int | None = None, given: Mapping[str, str] | None = None) -> int:
    text = (request.values if given is None else given).get(name, "").strip()
    if not text and default is not None:
        return default
    if not _is_number(text):
        raise InputError(f"“{name}” must be a whole number, not {quoted(text)}.")
    return int(text)


def numbers(name: str) -> list[int]:
    return [int(text) for text in request.values.getlist(name) if _is_number(text)]


def page_number() -> int:
    return max(number("page", 1), 1)


def paging(total: int, size: int) -> Paging:
    """The page that was asked for, or the last one if answers have since shortened the list."""
    last = max(total - 1, 0) // size + 1
    return Paging(min(page_number(), last), size, total)


def choice(name: str, choices: Collection[str], default: str = "") -> str:
    value = request.values.get(name) or default
    if value != default and value not in choices:
        raise InputError(f"“{name}” must be one of {', '.join(choices)}, not {quoted(value)}.")
    return value


def uploads(name: str, required: bool = True) -> list[InputFile]:
    files = [InputFile(file.filename, file.stream) for file in request.files.getlist(name) if file.filename]
    if required and not files:
        raise InputError("Choose a file first.")
    return files


def render(template: str, subject: Project | StoredOutcome, /, **values: Any) -> str:
    """Render a page of a project, with its navigation and the state of its run."""
    if isinstance(subject, StoredOutcome):
        project, g.outcome = subject.project, subject
    else:
        project = subject
        g.outcome = StoredOutcome(project) if project.current_run else None
    run = queue.latest(project)
    return render_template(
        template,
        project=project,
        kind=project.kind,
        outcome=g.outcome,
        run=run,
        is_running=run is not None and run.state in queue.ACTIVE,
        unapplied=answers.unapplied(project) if run and run.state != "done" else [],
        # A part of a page has no navigation, and so need not work it out.
        steps=partial(steps.steps, project, g.outcome),
        **values,
    )


def undone_note(a: int, b: int) -> str:
    """The note of this person's undone answer on this pair, so that they need not type it again."""
    if "undone_notes" not in g:
        g.undone_notes = review_queue.undone_notes(g.outcome, who())
    note: str = g.undone_notes.get(frozenset((a, b)), "")
    return note


def tell(text: str, *, tone: str = "done", undo: int | None = None) -> None:
    """Leave a message for the next page. It travels in a cookie, which is small."""
    flash({"text": text[:_MESSAGE_LENGTH], "undo": undo, "project": g.get("project_id")}, tone)  # type: ignore[arg-type]


def messages() -> list[Any]:
    """The waiting messages, each with its tone. They go on waiting if only a part of a page is being drawn."""
    return [] if htmx.asks_for_a_part() else get_flashed_messages(with_categories=True)


def tell_of(project: Project, action_id: int | None) -> None:
    """Say what an action did, and offer to undo it."""
    if action_id:
        tell(f"{actions.get(project, action_id).summary}.", undo=action_id)
    else:
        tell("Nothing changed.")


def local(address: str) -> str:
    """The path and query of an address, so that following it cannot lead to another site."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return "/"
    return "/" + parts.path.lstrip("/\\") + (f"?{parts.query}" if parts.query else "")


def origin() -> str:
    """The address of the page that sent this request."""
    return local(htmx.current_url())


def back() -> Response:
    """Redraw the page that sent this request. With htmx this happens in place."""
    return redirect(origin(), 303)


def download(pieces: Iterator[bytes], name: str, media_type: str = "application/octet-stream") -> Response:
    """Stream a file. Its first piece is made at once, so that an error can still become a page."""
    gathered = _gathered(pieces)
    first = next(gathered, b"")
    response = Response(chain([first], gathered), mimetype=media_type)
    response.call_on_close(getattr(pieces, "close", lambda: None))
    response.headers["Content-Disposition"] = _as_attachment(name)
    return response


def _as_attachment(name: str) -> str:
    """The header that names a download: in safe ASCII, and also in full if that is not the same."""
    in_ascii = re.sub(r"[^A-Za-z0-9._ -]", "_", name)
    header = f'attachment; filename="{in_ascii}"'
    if in_ascii != name:
        printable = "".join(filter(str.isprintable, name))
        header += f"; filename*=UTF-8''{quote(printable, safe='')}"
    return header


def _gathered(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Join small pieces into larger ones, which are cheaper to send."""
    buffer = bytearray()
    for piece in pieces:
        buffer += piece
        if len(buffer) >= _PIECE_BYTES:
            yield bytes(buffer)
            buffer.clear()
    if buffer:
        yield bytes(buffer)
