"""The filters of the list of clusters, as they stand in an address."""

from typing import Any

from flask import request

from webapp.common.errors import InputError
from webapp.store import filtering
from webapp.store.filtering import Filter
from webapp.web import context

_YEAR_FIELDS = ("year_from", "year_to")
"""The list's form has a field for each end of the range."""


def wanted() -> Filter:
    given = request.args.to_dict(flat=False)
    first, last = (request.args.get(name, "").strip() for name in _YEAR_FIELDS)
    if first or last:
        given["year"] = [first if first == last else f"{first}..{last}"]
    with context.reading() as project:
        return filtering.read(project.kind, given)


def refuse_others(*allowed: str) -> None:
    """A filter that is misspelled would silently give every paper."""
    if unknown := sorted(request.args.keys() - {*filtering.NAMES, *allowed}):
        raise InputError(f"There is no filter “{unknown[0][:40]}”. The filters are: {', '.join(filtering.NAMES)}.")


def query(wanted: Filter) -> dict[str, Any]:
    """The arguments for `url_for` that carry these filters to another page."""
    return wanted.in_address()


def file_name(name: str) -> str:
    """A download of only some of the papers says so, or it would be taken for all of them."""
    narrowing = query(wanted())
    is_new = narrowing.get("state") == "new"
    if narrowing and narrowing != {"state": "new"}:
        name = f"filtered-{name}"
    return f"new-{name}" if is_new and "new_" not in name else name
