"""The filters of the list of clusters, as they stand in an address."""

from typing import Any

from flask import request

from webapp.errors import InputError
from webapp.store import listing
from webapp.web import context


def wanted() -> listing.Filter:
    return listing.Filter(
        query=request.args.get("q", "").strip(),
        source=request.args.get("source", ""),
        only=tuple(request.args.getlist("only")),
        size=context.choice("size", listing.SIZES),
        rule=request.args.get("rule", ""),
        year=context.number("year", 0) or None,
        state=context.choice("state", listing.STATES),
        band=context.choice("band", listing.BANDS),
    )


def refuse_others(*allowed: str) -> None:
    """A filter that is misspelled would silently give every paper."""
    names = ["q" if name == "query" else name for name in vars(listing.Filter())]
    if unknown := sorted(request.args.keys() - {*names, *allowed}):
        raise InputError(f"There is no filter “{unknown[0][:40]}”. The filters are: {', '.join(names)}.")


def query(wanted: listing.Filter) -> dict[str, Any]:
    """The arguments for `url_for` that carry these filters to another page."""
    return {"q" if name == "query" else name: value for name, value in vars(wanted).items() if value}
