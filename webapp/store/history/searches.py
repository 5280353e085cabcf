"""Groups a project's files into searches and rounds. Each change is one edit."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from webapp.audit.account import present_round
from webapp.audit.searches import KNOWN, Search, checked_date
from webapp.errors import InputError
from webapp.store import batches
from webapp.store.database import Row
from webapp.store.history import edits
from webapp.store.history.actions import Actor
from webapp.store.history.edits import Change
from webapp.store.projects import Project, clean_name
from webapp.store.records import as_batch


def _rows(project: Project, batch_ids: Collection[int]) -> list[Row]:
    if not batch_ids:
        raise InputError("Tick at least one file first.")
    return [batches.get(project, one) for one in sorted(batch_ids)]


def _round(row: Row) -> int:
    """0 for the present one."""
    return row.round if row.screened else 0


def _in_use(project: Project) -> list[Row]:
    return [row for row in batches.listed(project) if row.state == "ready" and not row.withdrawn]


def _present_round(project: Project) -> int:
    return present_round(as_batch(row, row.source) for row in _in_use(project))


def search_of(row: Row) -> Search:
    return Search(**row.search)


def _name(row: Row) -> str:
    return search_of(row).name or row.source


def _fellows(project: Project, row: Row, name: str) -> list[Row]:
    """The files of the search with this name in this file's round. Known papers are in no round."""

    def place(one: Row) -> int:
        return -1 if search_of(one).method == "known" else _round(one)

    return [one for one in batches.listed(project) if _name(one) == name and place(one) == place(row)]


def for_new_file(project: Project, row: Row, recognised: Search) -> Search:
    """Another part of an export joins the search that has the first, under whatever name that now has."""
    return recognised.among(search_of(other) for other in _in_use(project) if _round(other) == _round(row))


def describe(project: Project, actor: Actor, batch_id: int, details: Mapping[str, Any]) -> int | None:
    """Change the details of this file's search. A new name is also the new source of its files."""
    row = batches.get(project, batch_id)
    old_name, rows = _name(row), _fellows(project, row, _name(row))
    name = " ".join(str(details.get("name") or old_name).split())
    renamed = name != old_name
    if renamed and _fellows(project, row, name):
        raise InputError(
            f"There is already a search called “{name}”. To join them, tick the files and move them there."
        )
    search = search_of(row).changed({**details, "name": name if renamed else search_of(row).name})
    changes = [Change("search", vars(search), one.id) for one in rows]
    if renamed:
        changes += edits.source_changes(project, rows, name)
    summary = (
        f"Renamed the search “{old_name}” to “{name}”" if renamed else f"Changed the details of the search “{name}”"
    )
    return edits.apply(project, actor, summary, changes)


def move(project: Project, actor: Actor, batch_ids: Collection[int], name: str) -> int | None:
    """Into the search of that name, or a new one. It becomes their source too."""
    rows, name = _rows(project, batch_ids), clean_name(name)
    changes = []
    for row in rows:
        model = search_of(next(iter(_fellows(project, row, name)), rows[0]))
        # A search that is split off keeps its database, but is not the same query.
        fresh = Search(name, model.database, model.platform, model.method)
        search = model.changed({"name": name}) if _fellows(project, row, name) else fresh
        changes.append(Change("search", vars(search), row.id))
    summary = f"Moved {edits.named(project, batch_ids)} to the search “{name}”"
    return edits.apply(project, actor, summary, changes + edits.source_changes(project, rows, name))


def mark_known(project: Project, actor: Actor, batch_ids: Collection[int]) -> int | None:
    rows = _rows(project, batch_ids)
    changes = [Change("search", vars(KNOWN), row.id) for row in rows] + [
        Change("screened", False, row.id) for row in rows
    ]
    return edits.apply(project, actor, f"Marked {edits.named(project, batch_ids)} as known papers", changes)


def mark_screened(project: Project, actor: Actor, batch_ids: Collection[int], screened: bool) -> int | None:
    """Into the latest of the earlier rounds, or back into the present one."""
    rows = [row for row in _rows(project, batch_ids) if row.screened != screened]
    changes = _closing(rows, max(_present_round(project) - 1, 1)) if screened else []
    changes += [Change("screened", False, row.id) for row in rows if not screened]
    summary = f"Marked {edits.named(project, batch_ids)} as {'already' if screened else 'not yet'} screened"
    return edits.apply(project, actor, summary, changes)


def start_update(project: Project, actor: Actor, date: str) -> int | None:
    """All that the project holds counts as screened, and the files that come next are a new round."""
    present, date = _present_round(project), checked_date(date)
    rows = [row for row in batches.listed(project) if row.state == "ready" and not row.screened]
    changes = _closing(rows, present)
    if not any(search_of(row).method != "known" and not row.withdrawn for row in rows):
        raise InputError("This round has no files yet. Add its searches before you start another.")
    dates = [*(project.round_dates + [""] * present)[:present], date]
    return edits.apply(
        project, actor, f"Started an update{f' on {date}' if date else ''}", [*changes, Change("round_dates", dates)]
    )


def date_round(project: Project, actor: Actor, number: int, date: str) -> int | None:
    if not 1 <= number <= _present_round(project):
        raise InputError("This project has no such round.")
    dates = project.round_dates + [""] * (number - len(project.round_dates))
    dates[number - 1] = checked_date(date)
    return edits.apply(project, actor, f"Dated round {number} {date or 'as unknown'}", [Change("round_dates", dates)])


def _closing(rows: Sequence[Row], number: int) -> list[Change]:
    searched = [row for row in rows if search_of(row).method != "known"]
    return [
        change for row in searched for change in (Change("screened", True, row.id), Change("round", number, row.id))
    ]
