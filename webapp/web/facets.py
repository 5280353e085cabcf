"""Arranges the list's facets for its page: each value with its count, and the address that turns it on or off."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import url_for

from webapp.audit.facets import GAPS, LANGUAGE_SEPARATOR, year_range
from webapp.store import listing
from webapp.store.filtering import ANY_STUDY, Filter
from webapp.store.outcome import StoredOutcome

_MOST_VALUES = 15
_MOST_STUDIES = 5
_MOST_BARS = 30
_ENGLISH = "English"


class Option(NamedTuple):
    label: str
    papers: int
    address: str
    """Empty for a value that cannot be filtered by."""
    is_on: bool = False


class Facets(NamedTuple):
    lists: dict[str, list[Option]]
    """By heading."""
    years: list[Option]
    """The chart's bars, oldest first. The first may stand for all the years before it too."""
    first_year: str
    last_year: str
    """The ends of the range that is filtered by."""


def arrange(outcome: StoredOutcome, wanted: Filter, sort: str) -> Facets:
    counts, kind, options = listing.facets(outcome, wanted), outcome.kind, _Options(wanted, sort)
    lists = {
        "Category": options.any_of("category", counts["category"], kind.screening.categories),
        "Language": options.languages(counts["language"]) if kind.screening.categories else [],
        "Found by" if kind.searched else "Source": options.one_of("source", counts["source"].most_common(_MOST_VALUES)),
        "Study": options.studies(counts["study"]),
        "Flags and gaps": [
            *options.retracted(counts["retracted"][True]),
            *options.any_of("lacks", counts["lacks"], GAPS),
        ],
    }
    first, _, last = wanted.year.partition("..") if ".." in wanted.year else (wanted.year, "", wanted.year)
    return Facets({name: found for name, found in lists.items() if found}, options.years(counts["year"]), first, last)


class _Options:
    def __init__(self, wanted: Filter, sort: str) -> None:
        self._wanted, self._page = wanted, url_for("clusters.index")
        self._query = {"sort": sort, **wanted.in_address()}

    def _option(self, label: str, papers: int, is_on: bool, **changed: Any) -> Option:
        query = {name: value for name, value in (self._query | changed).items() if value}
        return Option(label, papers, f"{self._page}?{urlencode(query, doseq=True)}", is_on)

    def any_of(self, name: str, counts: Counter[str], labels: Mapping[str, str]) -> list[Option]:
        chosen = getattr(self._wanted, name)
        # Values with labels keep their order, so that they do not jump about as the counts change.
        present = [value for value in labels if counts[value] or value in chosen]
        present = present or [value for value, _ in counts.most_common(_MOST_VALUES) if value]
        found = []
        for value in dict.fromkeys([*present, *chosen]):
            toggled = tuple(one for one in chosen if one != value) if value in chosen else (*chosen, value)
            found.append(self._option(labels.get(value, value), counts[value], value in chosen, **{name: toggled}))
        return found

    def one_of(self, name: str, counts: Iterable[tuple[str, int]]) -> list[Option]:
        chosen = getattr(self._wanted, name)
        values = dict(counts)
        if chosen:
            values.setdefault(chosen, 0)
        return [
            self._option(value, papers, value == chosen, **{name: "" if value == chosen else value})
            for value, papers in values.items()
        ]

    def languages(self, counts: Counter[str]) -> list[Option]:
        found = self.any_of("language", counts, {})
        excluded = self._wanted.not_language or (_ENGLISH,)
        is_on = bool(self._wanted.not_language)
        others = sum(
            n for name, n in counts.items() if name and set(excluded).isdisjoint(name.split(LANGUAGE_SEPARATOR))
        )
        if others or is_on:
            label = f"Other than {' or '.join(excluded)}"
            found.append(self._option(label, others, is_on, language=(), not_language=() if is_on else excluded))
        return [*found, Option("Not stated", counts[""], "")] if found and counts[""] else found

    def studies(self, counts: Counter[str]) -> list[Option]:
        largest = counts.most_common(_MOST_STUDIES)
        if self._wanted.study in counts:
            largest.append((self._wanted.study, counts[self._wanted.study]))
        found = self.one_of("study", [(ANY_STUDY, counts.total()), *largest] if counts else [])
        return [one._replace(label="In any study") if one.label == ANY_STUDY else one for one in found]

    def retracted(self, papers: int) -> list[Option]:
        is_on = self._wanted.retracted
        return [self._option("Retracted", papers, is_on, retracted="" if is_on else "yes")] if papers or is_on else []

    def years(self, counts: Counter[int | None]) -> list[Option]:
        known = {year: papers for year, papers in counts.items() if year}
        if len(known) < 2:
            return []
        start = max(min(known), max(known) - _MOST_BARS + 1)
        first, last = year_range(self._wanted.year)
        bars = []
        for year in range(start, max(known) + 1):
            has_earlier = year == start > min(known)
            papers = sum(n for one, n in known.items() if one <= year) if has_earlier else known.get(year, 0)
            span = f"..{year}" if has_earlier else str(year)
            label = f"{year} or earlier" if has_earlier else span
            bars.append(
                self._option(label, papers, first <= year <= last, year="" if span == self._wanted.year else span)
            )
        return bars
