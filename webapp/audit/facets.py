"""What the list of papers is filtered by. The same criteria serve the list, the exports and setting aside."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from webapp.common.errors import InputError

LANGUAGE_SEPARATOR = "; "
GAPS = {"abstract": "No abstract", "doi": "No DOI"}
_YEARS = re.compile(r"(?P<only>\d{4})|(?P<first>\d{4})?\.\.(?P<last>\d{4})?", re.ASCII)
_LAST_YEAR = 9999


class Profile(NamedTuple):
    """A paper's value in each facet. Many papers share one, so the list counts these rather than papers."""

    category: str = ""
    language: str = ""
    """Its language. A paper in several has them all here, in one text."""
    year: int | None = None
    sources: tuple[str, ...] = ()
    """The searches that found it, in alphabetical order."""
    retracted: bool = False
    gaps: tuple[str, ...] = ()
    """The fields among `GAPS` that it lacks."""


class Card(NamedTuple):
    """All that the list and the studies need to know of a paper, without its records."""

    profile: Profile
    author: str = ""
    """The first author's family name."""
    trials: tuple[str, ...] = ()
    """The trials' numbers that it gives as its own, or `SEVERAL_TRIALS` alone."""


SEVERAL_TRIALS = "several"
Test = Callable[[Profile], bool]


@dataclass(frozen=True)
class Criteria:
    """What a paper must be like. It must meet every criterion that is given, by any one of that criterion's values.

    A paper whose value in a facet is unknown never meets a criterion on it.
    """

    category: tuple[str, ...] = ()
    language: tuple[str, ...] = ()
    not_language: tuple[str, ...] = ()
    """The paper's language is known, and is none of these."""
    year: str = ""
    """One year, or a range such as "2010..2015" or "..2009"."""
    source: str = ""
    only: tuple[str, ...] = ()
    """All of these searches found the paper, and no other did."""
    retracted: bool = False
    lacks: tuple[str, ...] = ()
    """The paper lacks all of these fields."""

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    @property
    def sources(self) -> list[str]:
        """The names of searches that it gives."""
        return [name for name in (self.source, *self.only) if name]

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, source=self.source and new_name(self.source), only=tuple(map(new_name, self.only)))

    def tests(self) -> dict[str, Test]:
        """Return a test for each criterion that is given."""
        first, last = year_range(self.year)
        others = set(self.not_language)
        only = tuple(sorted(set(self.only)))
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
        """Yield each criterion in words, as a report can give it."""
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
    """Return the first year and the last, which both belong to the range. An empty text means any year."""
    if not text:
        return 0, _LAST_YEAR
    found = _YEARS.fullmatch(text)
    if found is None or not any(found.groups()):
        raise InputError(f"“{text[:40]}” is not a year of four digits, or a range such as 2010..2015 or ..2009.")
    first = int(found["only"] or found["first"] or 0)
    last = int(found["only"] or found["last"] or _LAST_YEAR)
    if first > last:
        raise InputError(f"The years {text} end before they begin.")
    return first, last


def _years_in_words(text: str) -> str:
    first, last = year_range(text)
    if first == last:
        return f"published in {first}"
    if not first:
        return f"published in {last} or earlier"
    if last == _LAST_YEAR:
        return f"published in {first} or later"
    return f"published from {first} to {last}"


def _either(names: Sequence[str]) -> str:
    if any("," in name for name in names):
        return ", or ".join(names)
    return f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else names[0]


def as_reason(phrases: Sequence[str]) -> str:
    text = ", ".join(phrases)
    return text[:1].upper() + text[1:]


class AsideRule(NamedTuple):
    """A rule that sets aside every paper that meets it, unless that was screened before or brought back."""

    criteria: Criteria
    reason: str


def logged_rule(criteria: Criteria, reason: str) -> dict[str, Any]:
    return {"filter": criteria.given(), "reason": reason}
