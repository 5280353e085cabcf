"""The filters of the list of clusters: reading them from an address, and offering them as facets."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import request, url_for

from webapp.audit.facets import GAPS, LANGUAGE_SEPARATOR, year_range
from webapp.common.errors import InputError
from webapp.store import filtering, listing
from webapp.store.filtering import ANY_STUDY, Filter
from webapp.store.outcome import StoredOutcome
from webapp.web import context

_MOST_VALUES = 15
_MOST_STUDIES = 5
_MOST_BARS = 30
_ENGLISH = "English"


def wanted() -> Filter:
    """The filter in the request's address."""
    given = request.args.to_dict(flat=False)
    # The list's form has a field for each end of the range of years, and they may be filled in either way round.
    first = request.args.get("year_from", "").strip()
    last = request.args.get("year_to", "").strip()
    if first and last:
        first, last = sorted((first, last))
    if first or last:
        given["year"] = [first if first == last else f"{first}..{last}"]
    with context.reading() as project:
        return filtering.read(project.kind, given)


def refuse_others(*allowed: str) -> None:
    """Refuse unknown names in the address, since a misspelled filter would silently give every paper."""
    unknown = sorted(request.args.keys() - {*filtering.NAMES, *allowed})
    if unknown:
        names = ", ".join(filtering.NAMES)
        raise InputError(f"There is no filter {context.quoted(unknown[0])}. The filters are: {names}.")


def file_name(name: str) -> str:
    """The name of a download. If it holds only some of the papers, it says so, or it would be taken for all."""
    query = wanted().in_address()
    if query and query != {"state": "new"}:
        name = f"filtered-{name}"
    if query.get("state") == "new" and "new_" not in name:
        name = f"new-{name}"
    return name


class FacetValue(NamedTuple):
    label: str
    papers: int
    address: str
    """The list with this value turned on or off. It is empty for a value that cannot be filtered by."""
    is_on: bool = False


class Facets(NamedTuple):
    lists: dict[str, list[FacetValue]]
    """Each facet's values, by its heading."""
    years: list[FacetValue]
    """The chart's bars, oldest first. The first may stand for all the years before it too."""
    first_year: str
    last_year: str
    """The ends of the range that is filtered by."""


def facets(outcome: StoredOutcome, wanted: Filter, sort: str) -> Facets:
    kind = outcome.kind
    counts = listing.facets(outcome, wanted)
    offer = _FacetMaker(wanted, sort)
    lists = {
        "Category": offer.any_of("category", counts["category"], kind.screening.categories),
        "Language": offer.languages(counts["language"]) if kind.screening.categories else [],
        "Found by" if kind.searched else "Source": offer.one_of("source", counts["source"].most_common(_MOST_VALUES)),
        "Study": offer.studies(counts["study"]),
        "Flags and gaps": offer.retracted(counts["retracted"][True]) + offer.any_of("lacks", counts["lacks"], GAPS),
    }
    first_year, is_range, last_year = wanted.year.partition("..")
    return Facets(
        lists={heading: values for heading, values in lists.items() if values},
        years=offer.years(counts["year"]),
        first_year=first_year,
        last_year=last_year if is_range else first_year,
    )


class _FacetMaker:
    """Turns a facet's counts into values whose addresses keep the rest of the present filter."""

    def __init__(self, wanted: Filter, sort: str) -> None:
        self._wanted = wanted
        self._page = url_for("clusters.index")
        self._query = {"sort": sort, **wanted.in_address()}

    def _value(self, label: str, papers: int, is_on: bool, **changed: Any) -> FacetValue:
        query = {name: value for name, value in (self._query | changed).items() if value}
        return FacetValue(label, papers, f"{self._page}?{urlencode(query, doseq=True)}", is_on)

    def any_of(self, name: str, counts: Counter[str], labels: Mapping[str, str]) -> list[FacetValue]:
        """The values of a facet in which several can be on at once."""
        chosen = getattr(self._wanted, name)
        # Values with labels keep their order, so that they do not jump about as the counts change.
        present = [value for value in labels if counts[value] or value in chosen]
        if not present:
            present = [value for value, _ in counts.most_common(_MOST_VALUES) if value]
        offered = []
        for value in dict.fromkeys([*present, *chosen]):
            is_on = value in chosen
            toggled = tuple(one for one in chosen if one != value) if is_on else (*chosen, value)
            offered.append(self._value(labels.get(value, value), counts[value], is_on, **{name: toggled}))
        return offered

    def one_of(self, name: str, counts: Iterable[tuple[str, int]]) -> list[FacetValue]:
        """The values of a facet in which only one can be on."""
        chosen = getattr(self._wanted, name)
        values = dict(counts)
        if chosen:
            values.setdefault(chosen, 0)
        offered = []
        for value, papers in values.items():
            is_on = value == chosen
            offered.append(self._value(value, papers, is_on, **{name: "" if is_on else value}))
        return offered

    def languages(self, counts: Counter[str]) -> list[FacetValue]:
        offered = self.any_of("language", counts, {})
        is_on = bool(self._wanted.not_language)
        excluded = self._wanted.not_language or (_ENGLISH,)
        others = sum(
            papers
            for languages, papers in counts.items()
            if languages and set(excluded).isdisjoint(languages.split(LANGUAGE_SEPARATOR))
        )
        if others or is_on:
            label = f"Other than {' or '.join(excluded)}"
            offered.append(self._value(label, others, is_on, language=(), not_language=() if is_on else excluded))
        if offered and counts[""]:
            offered.append(FacetValue("Not stated", counts[""], ""))
        return offered

    def studies(self, counts: Counter[str]) -> list[FacetValue]:
        largest = counts.most_common(_MOST_STUDIES)
        if self._wanted.study in counts:
            largest.append((self._wanted.study, counts[self._wanted.study]))
        offered = self.one_of("study", [(ANY_STUDY, counts.total()), *largest] if counts else [])
        return [one._replace(label="In any study") if one.label == ANY_STUDY else one for one in offered]

    def retracted(self, papers: int) -> list[FacetValue]:
        is_on = self._wanted.retracted
        if not (papers or is_on):
            return []
        return [self._value("Retracted", papers, is_on, retracted="" if is_on else "yes")]

    def years(self, counts: Counter[int | None]) -> list[FacetValue]:
        by_year = {year: papers for year, papers in counts.items() if year}
        if len(by_year) < 2:
            return []
        oldest, newest = min(by_year), max(by_year)
        first_bar = max(oldest, newest - _MOST_BARS + 1)
        first_on, last_on = year_range(self._wanted.year)
        bars = []
        for year in range(first_bar, newest + 1):
            if year == first_bar and oldest < first_bar:
                span, label = f"..{year}", f"{year} or earlier"
                papers = sum(count for earlier, count in by_year.items() if earlier <= year)
            else:
                span = label = str(year)
                papers = by_year.get(year, 0)
            toggled = "" if span == self._wanted.year else span
            bars.append(self._value(label, papers, first_on <= year <= last_on, year=toggled))
        return bars
