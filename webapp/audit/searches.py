"""A literature search, as PRISMA-S asks for it to be reported."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from webapp.common.controls import on_one_line
from webapp.common.errors import InputError
from webapp.engine.types import Role

METHODS = {
    "database": "Database",
    "register": "Register",
    "citations": "Citation searching",
    "websites": "Websites",
    "organisations": "Organisations",
    "other": "Other method",
}
MAIN_METHODS = ("database", "register")
"""PRISMA's flow diagram gives the other methods a column of their own."""
DETAILS = ("name", "database", "platform", "method", "date", "strategy", "expected")
"""What a person can say of a search."""
KNOWN_PAPERS = "Known papers"
MY_LIBRARY = "Already in my library"
NO_ROUND = 0
"""The round of the files that no search of the project found: known papers, and those screened before."""
NAME_LENGTH = 200
_STRATEGY_LENGTH = 100_000
_MOST_DIGITS = 9


@dataclass(frozen=True)
class Search:
    """A named group of any number of files. For a kind that has no searches, it is a source and only has a name."""

    name: str = ""
    database: str = ""
    platform: str = ""
    method: str = "database"
    date: str = ""
    strategy: str = ""
    expected: int | None = None
    """The number of results that the database reported."""
    id: int = 0
    round: int = 1
    role: Role = "hits"
    """The role of all its files."""
    by_source: bool = False
    """Whether each source that its records name is reported as a search, since nobody has called them one."""

    @property
    def details(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DETAILS}

    @property
    def is_main(self) -> bool:
        return self.method in MAIN_METHODS

    def changed(self, given: Mapping[str, Any]) -> "Search":
        """Return the search with these details, as a user wrote them."""
        unknown = sorted(given.keys() - set(DETAILS))
        if unknown:
            raise InputError(f"A search has no {unknown[0]!r}. It has: {', '.join(DETAILS)}.")
        details = {name: _checked(name, "" if value is None else str(value)) for name, value in given.items()}
        search = replace(self, **details)
        # Whoever names it or gives its count takes it for one search, whatever sources its records name.
        if search.name != self.name or search.expected is not None:
            return replace(search, by_source=False)
        return search

    def in_role(self, role: Role, present: int) -> "Search":
        """Return a new search for its files, once they have this role. `present` is the present round's number."""
        if self.role == "reference":
            return self
        if role in ("known", "library"):
            return Search(KNOWN_PAPERS if role == "known" else MY_LIBRARY, round=NO_ROUND, role=role)
        if role == "hits":
            return replace(self, id=0, round=present, role=role)
        # Last time's output holds one record a paper, so it cannot tell what each of its sources had found.
        return replace(self, id=0, round=NO_ROUND, role=role, by_source=False)

    @property
    def origin(self) -> list[str]:
        """What the parts of one export have in common. It is empty if the database was not recognised."""
        return [self.database, self.platform, self.method] if self.database or self.platform else []

    def or_namesake(self, named: Callable[[str], "Search | None"]) -> "Search":
        """Return the existing search that this newly recognised one is, going by its name, or else this one."""
        namesake = named(self.name)
        if namesake is None:
            return self
        if self.platform and namesake.platform and self.platform.casefold() not in namesake.platform.casefold():
            # One database on two platforms is two searches.
            longer_name = f"{self.name} ({self.platform})"
            return named(longer_name) or replace(self, name=longer_name)
        return namesake


def of_origin(database: str, platform: str, method: str = "database") -> Search:
    """Return the search of records with this origin. A platform is no database, so it never names one alone."""
    return Search(database or f"{platform} databases", database, platform, method)


def checked_date(text: str) -> str:
    try:
        return text and date.fromisoformat(text).isoformat()
    except ValueError:
        raise InputError(f"“{text[:40]}” is not a date. Write it as YYYY-MM-DD.") from None


def checked_count(what: str, text: str) -> int | None:
    """Read a whole number as a user wrote it. Return None if they wrote nothing."""
    digits = text.replace(",", "").replace(" ", "")
    # A separator in the wrong place, as in "1,79", is a slip, and not the number without it.
    if text and not (re.fullmatch(r"\d+|\d{1,3}([, ]\d{3})+", text.strip()) and len(digits) <= _MOST_DIGITS):
        raise InputError(f"{what} must be a whole number, not “{text[:40]}”.")
    return int(digits) if text else None


def _checked(name: str, text: str) -> Any:
    if name == "strategy":
        text = text.replace("\r\n", "\n").strip()
        most = _STRATEGY_LENGTH
    else:
        text = on_one_line(text)
        most = NAME_LENGTH
    if len(text) > most:
        raise InputError(f"A search's {name} can have at most {most:,} characters.")
    if name == "date":
        return checked_date(text)
    if name == "expected":
        return checked_count("The expected count", text)
    if name == "method" and text not in METHODS:
        raise InputError(f"A search's method must be one of {', '.join(METHODS)}, not “{text[:40]}”.")
    return text
