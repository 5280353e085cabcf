"""What the list of papers is filtered by. The same criteria serve the list, the exports and setting aside."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from webapp.common.errors import InputError

LANGUAGE_SEPARATOR = "; "
GAPS = {"abstract": "No abstract", "doi": "No DOI"}
_YEARS = re.compile(r"(\d{4})|(\d{4})?\.\.(\d{4})?", re.ASCII)
_LAST_YEAR = 9999


class Profile(NamedTuple):
    """A paper's value in each facet. Many papers share one, so the list counts these rather than papers."""

    category: str = ""
    language: str = ""
    """A paper in several languages has them all here, in one text."""
    year: int | None = None
    sources: tuple[str, ...] = ()
    """In alphabetical order."""
    retracted: bool = False
    gaps: tuple[str, ...] = ()
    """Those of `GAPS` that it lacks."""


class Card(NamedTuple):
    """All that the list and the studies need to know of a paper, without its records."""

    profile: Profile
    author: str = ""
    """The first one's family name."""
    trials: tuple[str, ...] = ()
    """The numbers that it gives as its own, or `SEVERAL_TRIALS` alone."""


SEVERAL_TRIALS = "several"
Test = Callable[[Profile], bool]


@dataclass(frozen=True)
class Criteria:
    """A paper must meet all that are given, and any one value of each. One that lacks a value never meets it."""

    category: tuple[str, ...] = ()
    language: tuple[str, ...] = ()
    not_language: tuple[str, ...] = ()
    """In a known language, and in none of these."""
    year: str = ""
    """One year, or a range such as "2010..2015" or "..2009"."""
    source: str = ""
    only: tuple[str, ...] = ()
    """Found by all of these searches, and by no other."""
    retracted: bool = False
    lacks: tuple[str, ...] = ()
    """It lacks all of these."""

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    @property
    def sources(self) -> list[str]:
        """The names of searches that it gives."""
        return [name for name in (self.source, *self.only) if name]

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, source=self.source and new_name(self.source), only=tuple(map(new_name, self.only)))

    def tests(self) -> dict[str, Test]:
        """One for each criterion that is given."""
        first, last = year_range(self.year)
        others, only = set(self.not_language), tuple(sorted(set(self.only)))
        every: dict[str, Test] = {
            "category": lambda paper: paper.category in self.category,
            "language": lambda paper: paper.language in self.language,
            "not_language": lambda paper: (
                bool(paper.language) and others.isdisjoint(paper.language.split(LANGUAGE_SEPARATOR))
            ),
            "year": lambda paper: paper.year is not None and first <= paper.year <= last,
            "source": lambda paper: self.source in paper.sources,
            "only": lambda paper: paper.sources == only,
            "retracted": lambda paper: paper.retracted,
            "lacks": lambda paper: all(gap in paper.gaps for gap in self.lacks),
        }
        return {name: test for name, test in every.items() if getattr(self, name)}

    def phrases(self, categories: Mapping[str, str]) -> Iterator[str]:
        """Each criterion in words, as a report can give it."""
        if self.category:
            yield _either([categories.get(name, name).lower() for name in self.category])
        if self.language:
            yield f"in {_either(self.language)}"
        if self.not_language:
            yield f"not in {_either(self.not_language)}"
        if self.year:
            yield _years_in_words(self.year)
        if self.source:
            yield f"found by {self.source}"
        if self.only:
            yield f"found only by {' and '.join(self.only)}"
        if self.retracted:
            yield "retracted"
        yield from (GAPS[gap].replace("No", "with no") for gap in self.lacks)


def year_range(text: str) -> tuple[int, int]:
    """The first year and the last, which both belong to it."""
    found = _YEARS.fullmatch(text)
    if text and not (found and any(found.groups())):
        raise InputError(f"“{text[:40]}” is not a year of four digits, or a range such as 2010..2015 or ..2009.")
    one, first, last = found.groups() if found else (None, None, None)
    span = int(one or first or 0), int(one or last or _LAST_YEAR)
    if span[0] > span[1]:
        raise InputError(f"The years {text} end before they begin.")
    return span


def _years_in_words(text: str) -> str:
    first, last = year_range(text)
    if first == last:
        return f"published in {first}"
    if not first:
        return f"published in {last} or earlier"
    return f"published in {first} or later" if last == _LAST_YEAR else f"published from {first} to {last}"


def _either(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else names[0]


def as_reason(phrases: Sequence[str]) -> str:
    text = ", ".join(phrases)
    return text[:1].upper() + text[1:]


class AsideRule(NamedTuple):
    """Sets aside every paper that meets its criteria, unless it was screened before or a person brought it back."""

    criteria: Criteria
    reason: str


def logged_rule(criteria: Criteria, reason: str) -> dict[str, Any]:
    return {"filter": criteria.given(), "reason": reason}
