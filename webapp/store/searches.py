"""A project's searches, and which one a file belongs to. `history.searches` has what a person can change."""

from dataclasses import fields, replace
from functools import partial

from sqlalchemy import ColumnElement, exists, select

from webapp.audit.searches import Search
from webapp.engine.types import Role
from webapp.store import rounds
from webapp.store.database import Row
from webapp.store.projects import Missing, Project
from webapp.store.tables import BatchState, batch, search

_COLUMNS = [search.c[field.name] for field in fields(Search)]
_OF_BATCH = (search.c.project_id == batch.c.project_id) & (search.c.id == batch.c.search_id)
_STORED = batch.c.state != BatchState.REMOVED
_SHOWN = search.c.listed | exists().where(_OF_BATCH, _STORED).correlate(search)


def _where(project: Project, *conditions: ColumnElement[bool]) -> list[Search]:
    query = select(*_COLUMNS).where(project.owns(search), *conditions).order_by(search.c.id)
    return [Search(*row) for row in project.connection.execute(query)]


def by_id(project: Project) -> dict[int, Search]:
    return {one.id: one for one in _where(project)}


def get(project: Project, search_id: int) -> Search:
    found = _where(project, search.c.id == search_id)
    if not found:
        raise Missing("This project has no such search.")
    return found[0]


def shown(project: Project) -> list[Search]:
    """Return the searches that have files, withdrawn ones too, or are listed without any."""
    return _where(project, _SHOWN)


def listed(project: Project) -> list[Search]:
    """Return the searches that are reported even with no files."""
    return _where(project, search.c.listed)


def reported(project: Project) -> list[Search]:
    """Return the searches that an account needs beside those of its files: listed ones, and those of closed rounds."""
    is_closed = (search.c.role == "hits") & (search.c.round < rounds.present(project))
    return _where(project, search.c.listed | is_closed)


def named(project: Project, round_number: int, role: Role, name: str) -> Search | None:
    found = _where(project, search.c.name == name, search.c.round == round_number, search.c.role == role, _SHOWN)
    return found[-1] if found else None


def add(project: Project, new: Search) -> Search:
    """Store a search. It does not show until it has a file, or is listed."""
    new = replace(new, id=project.next_id(search))
    project.connection.execute(search.insert().values(project_id=project.id, **vars(new)))
    return new


def namesake_or_new(project: Project, wanted: Search) -> Search:
    found = wanted.or_namesake(partial(named, project, wanted.round, wanted.role))
    return found if found.id else add(project, found)


def for_file(project: Project, file: str, recognised: Search, role: Role) -> Search:
    """Return the search that a new file belongs to.

    Another part of an export joins the search that has the earlier parts, under whatever name that now has.
    """
    present = rounds.present(project)
    wanted = recognised.in_role(role, present)
    if wanted.role != "hits":
        return namesake_or_new(project, wanted)
    if recognised.origin:
        is_fellow = batch.c.origin == recognised.origin
    else:
        # Nothing shows where it is from, but it may replace a file of the same name.
        is_fellow = (batch.c.file == file) & batch.c.withdrawn & (search.c.round == present)
    latest = _latest_of(project, is_fellow)
    if latest and latest.round == present:
        return latest
    # Where an earlier round had several searches of this database, nothing says which of them was run again.
    if latest and not _latest_of(project, is_fellow, search.c.round == latest.round, search.c.id != latest.id):
        wanted = _run_again(latest, present)
    return namesake_or_new(project, wanted)


def _latest_of(project: Project, *conditions: ColumnElement[bool]) -> Search | None:
    """Return the search of the latest file that meets these conditions."""
    query = select(*_COLUMNS).join_from(batch, search, _OF_BATCH)
    query = query.where(project.owns(batch), _STORED, search.c.role == "hits", *conditions)
    row = project.connection.execute(query.order_by(batch.c.id.desc()).limit(1)).first()
    return Search(*row) if row else None


def _run_again(earlier: Search, present: int) -> Search:
    """Return the same search, run again in the present round. Its date, strategy and count are its own."""
    return replace(earlier, id=0, round=present, date="", strategy="", expected=None)


def files_in_use(project: Project, search_id: int) -> set[int]:
    query = select(batch.c.id).where(project.owns(batch), batch.c.search_id == search_id, _STORED, ~batch.c.withdrawn)
    return set(project.connection.scalars(query))


def _strays(project: Project) -> list[Row]:
    """Return the files in use whose search is not of the present round, though no closed round counted them."""
    query = select(batch.c.id, batch.c.search_id).join_from(batch, search, _OF_BATCH)
    elsewhere = search.c.role == "hits", search.c.round != rounds.present(project)
    rows = project.connection.execute(query.where(project.owns(batch), _STORED, ~batch.c.withdrawn, *elsewhere)).all()
    counted = rounds.closed_batches(project) if rows else set()
    return [row for row in rows if row.id not in counted]


def take_in_strays(project: Project) -> None:
    """Move into the present round each file that came back into use after its own was closed without it."""
    for row in _strays(project):
        former = get(project, row.search_id)
        wanted = former.in_role("hits", rounds.present(project))
        home = namesake_or_new(project, replace(wanted, expected=None))
        project.connection.execute(
            batch.update().where(project.owns(batch), batch.c.id == row.id).values(search_id=home.id)
        )
