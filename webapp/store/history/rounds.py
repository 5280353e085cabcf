"""Closes a round, which makes its papers and numbers a fact, and reopens it."""

from collections.abc import Mapping
from typing import Any

from webapp.audit.action_types import ActionType
from webapp.audit.searches import checked_count, checked_date
from webapp.common.errors import InputError
from webapp.store import batches, rounds, searches
from webapp.store.handing_over import hand_over
from webapp.store.history import actions, edits
from webapp.store.history.actions import Actor
from webapp.store.history.edits import Change
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing, Project
from webapp.store.records import batches_in_use
from webapp.store.runs import queue
from webapp.store.tables import BatchState, batch, handed, handover, search_round

_FILES_NAMED = 5
_COUNTS = {"previous_studies": "The number of studies", "previous_reports": "The number of reports"}
DETAILS = ("date", *_COUNTS)


def start_update(project: Project, actor: Actor, date: str) -> int:
    """Close the present round. The files that come next are a new one."""
    date = checked_date(date)
    number = rounds.present(project)
    _close(project, number)
    rounds.update(project, rounds.present(project), date=date)
    summary = f"Started an update on {date}" if date else "Started an update"
    return actions.append(project, actor, ActionType.ROUND, summary, {"round": number, "closes": True})


def reopen(project: Project, actor: Actor, number: int) -> int:
    name = _reopen(project, number)
    return actions.append(project, actor, ActionType.ROUND, f"Reopened “{name}”", {"round": number, "closes": False})


def replay(project: Project, detail: Mapping[str, Any], forward: bool) -> None:
    """Redo a closing or a reopening, or undo it. A round that is closed again hands over what it holds then."""
    if detail["closes"] == forward:
        _close(project, detail["round"])
    else:
        _reopen(project, detail["round"])


def describe(project: Project, actor: Actor, number: int, given: Mapping[str, str]) -> int | None:
    """Change those of a round's date and previous numbers that are given."""
    if number not in [one.number for one in rounds.every(project)]:
        raise Missing("This project has no such round.")
    values: dict[str, Any] = {name: checked_count(what, given[name]) for name, what in _COUNTS.items() if name in given}
    if "date" in given:
        values["date"] = checked_date(given["date"])
    changes = [Change(name, value, search_round.name, number) for name, value in values.items()]
    return edits.apply(project, actor, f"Changed the details of round {number}", changes)


def _close(project: Project, number: int) -> None:
    if not project.kind.searched:
        raise InputError(f"Only searches for papers have rounds, and this project holds {project.kind.noun}s.")
    if number != rounds.present(project):
        raise InputError("This is not the present round, so it cannot be closed.")
    unread = [row.file for row in batches.listed(project, batch.c.state != BatchState.READY)]
    if unread:
        more = " and others" if len(unread) > _FILES_NAMED else ""
        raise InputError(
            f"The round cannot be closed before all its files are read: {', '.join(unread[:_FILES_NAMED])}{more}. "
            "Wait for them, map their columns or remove them, and then start the update."
        )
    if not queue.is_up_to_date(project):
        raise InputError("The results are not up to date. Let the run finish, or run again, and then start the update.")
    if not (project.current_run and StoredOutcome(project).account.present.searches):
        raise InputError("This round has no searches yet. Add them before you start another.")
    hand_over(StoredOutcome(project))


def _reopen(project: Project, number: int) -> str:
    """Reopen the round that was closed last, and return its name."""
    *closed, present = rounds.every(project)
    last = closed[-1] if closed else None
    if not (last and last.numbers and last.number == number):
        raise InputError("Only the round that was closed last can be reopened.")
    in_use = [*batches_in_use(project).values(), *searches.listed(project)]
    names = sorted({search.name for search in in_use if search.round == present.number})
    if names:
        raise InputError(
            f"The update has searches of its own ({', '.join(names[:_FILES_NAMED])}), which would fall into the "
            "earlier round. Withdraw their files first, and remove any search that has none."
        )
    for table in handed, handover:
        project.connection.execute(table.delete().where(project.owns(table), table.c.round == number))
    rounds.update(project, number, numbers=None)
    return str(last.numbers["name"])
