"""The filters of the list of clusters, as they stand in an address."""

from typing import Any

from flask import request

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
        searches=tuple(request.args.getlist("searches")),
    )


def query(wanted: listing.Filter) -> dict[str, Any]:
    """The arguments for `url_for` that carry these filters to another page."""
    return {"q" if name == "query" else name: value for name, value in vars(wanted).items() if value}
