"""A literature search, as PRISMA-S asks for it to be reported."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Any

from webapp.errors import InputError

METHODS = {
    "database": "Database",
    "register": "Register",
    "citations": "Citation searching",
    "websites": "Websites",
    "organisations": "Organisations",
    "other": "Other method",
    "known": "Known papers, not counted",
}
MAIN_METHODS = ("database", "register")
"""PRISMA's flow diagram gives the other methods a column of their own."""
_NAME_LENGTH = 200
_STRATEGY_LENGTH = 100_000


@dataclass(frozen=True)
class Search:
    """Every file of a search carries it. Files of one round with the same name are one search."""

    name: str = ""
    """If empty, each of the file's sources is a search of that name."""
    database: str = ""
    platform: str = ""
    method: str = "database"
    date: str = ""
    strategy: str = ""
    expected: int | None = None
    """The number of results that the database reported."""

    def among(self, others: Iterable["Search"]) -> "Search":
        """For a search that was just recognised: the one of its round that it is a part of, or else itself."""
        searches = [other for other in others if other.method != "known"] if self.name else []
        for other in reversed(searches):
            if other.name and (other.database, other.platform) == (self.database, self.platform):
                return other
        # One database on two platforms is two searches.
        taken = self.platform and any(other.name == self.name for other in searches)
        return replace(self, name=f"{self.name} ({self.platform})") if taken else self

    def changed(self, given: Mapping[str, Any]) -> "Search":
        """With these details, as a user wrote them."""
        known = [field.name for field in fields(self)]
        if unknown := sorted(given.keys() - set(known)):
            raise InputError(f"A search has no {unknown[0]!r}. It has: {', '.join(known)}.")
        return replace(
            self, **{name: _checked(name, "" if value is None else str(value)) for name, value in given.items()}
        )


def checked_date(text: str) -> str:
    try:
        return text and date.fromisoformat(text).isoformat()
    except ValueError:
        raise InputError(f"“{text[:40]}” is not a date. Write it as YYYY-MM-DD.") from None


def _checked(name: str, text: str) -> Any:
    text = text.replace("\r\n", "\n").strip() if name == "strategy" else " ".join(text.split())
    if len(text) > (most := _STRATEGY_LENGTH if name == "strategy" else _NAME_LENGTH):
        raise InputError(f"A search's {name} can have at most {most:,} characters.")
    if name == "date":
        return checked_date(text)
    if name == "expected":
        digits = text.replace(",", "").replace(" ", "")
        if text and not (digits.isdecimal() and len(digits) < 10):
            raise InputError(f"The expected count must be a whole number, not “{text[:40]}”.")
        return int(digits) if text else None
    if name == "method" and text not in METHODS:
        raise InputError(f"A search's method must be one of {', '.join(METHODS)}, not “{text[:40]}”.")
    return text


KNOWN = Search("Known papers", method="known")
