"""Finds clusters: the filtered list with its facets, and what an export of it holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select

from webapp.audit.facets import Card, Profile
from webapp.audit.fates import Grounds
from webapp.audit.outcome import Cluster
from webapp.audit.studies import Studies
from webapp.common.errors import InputError
from webapp.engine.types import Decision, Record
from webapp.kinds.base import Export, Summary
from webapp.store import derived, filtering
from webapp.store.database import Row, among
from webapp.store.filtering import Filter, Tally
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import cluster, membership

PAGE = 40
SORTS = {
    "risk": "Least sure first",
    "title": "Title",
    "author": "First author",
    "year": "Newest first",
    "journal": "Journal",
    "size": "Largest first",
    "input": "Input order",
}
_ORDERS: dict[str, tuple[ColumnElement[Any], ...]] = {
    "risk": (cluster.c.weakest, cluster.c.id),
    "title": (cluster.c.title_key, cluster.c.id),
    "author": (cluster.c.author_key, cluster.c.id),
    "year": (cluster.c.year.desc(), cluster.c.id.desc()),
    "journal": (cluster.c.journal_key, cluster.c.id),
    "size": (cluster.c.size.desc(), cluster.c.id.desc()),
    "input": (cluster.c.id,),
}
_TALLIES_KEPT = 32
_FACET_OF = {"not_language": "language", "only": "source"}
"""The facet of each criterion that is not named after its own."""


class ListedCluster(NamedTuple):
    row: Row
    summary: Summary
    card: Card


class Page(NamedTuple):
    clusters: list[ListedCluster]
    matches: int


def page(outcome: StoredOutcome, wanted: Filter, sort: str, number: int, size: int = PAGE) -> Page:
    wanted = filtering.checked(outcome, wanted)
    query = _ids(outcome, wanted).order_by(*_ORDERS[sort]).offset((number - 1) * size).limit(size)
    matches = sum(one.papers for one in filtering.passing(_profiles(outcome, wanted), wanted.tests().values()))
    ids = outcome.connection.scalars(query).all() if matches else []
    return Page(listed(outcome, ids), matches)


def listed(outcome: StoredOutcome, ids: Sequence[int]) -> list[ListedCluster]:
    rows = outcome.rows(cluster, ids)
    kept = outcome.stored.some([row.kept for row in rows])
    return [ListedCluster(row, summary(outcome, row, kept[row.kept]), derived.card_of(row.card)) for row in rows]


def _ids(outcome: StoredOutcome, wanted: Filter) -> Any:
    return select(cluster.c.id).where(outcome.owns(cluster), *filtering.in_view(outcome, wanted))


def _profiles(outcome: StoredOutcome, wanted: Filter) -> list[Tally]:
    """Tally the papers that pass all filters but the facets. A few tallies are kept, for the next page or facet."""
    others = wanted.without_facets()
    if others == Filter() and not outcome.set_aside:
        return filtering.all_profiles(outcome)
    kept: dict[Filter, list[Tally]] = outcome.remembered("listed profiles", dict)
    found = kept.get(others)
    if found is None:
        if len(kept) >= _TALLIES_KEPT:
            kept.clear()
        found = kept[others] = filtering.profiles(outcome, *filtering.in_view(outcome, others))
    return found


def facets(outcome: StoredOutcome, wanted: Filter) -> dict[str, Counter[Any]]:
    """Count, for each facet, the papers that each value would give, with the other filters as they are."""
    wanted = filtering.checked(outcome, wanted)
    tests, every = wanted.tests(), _profiles(outcome, wanted)
    listed = filtering.passing(every, tests.values())

    def without(facet: str) -> list[Tally]:
        others = [test for name, test in tests.items() if _FACET_OF.get(name, name) != facet]
        return listed if len(others) == len(tests) else filtering.passing(every, others)

    counts = {name: _by_value(without(name), name) for name in ("category", "language", "year")}
    counts["retracted"] = _by_value(listed, "retracted")
    counts["source"] = _by_part(_by_value(without("source"), "sources"))
    counts["lacks"] = _by_part(_by_value(listed, "gaps"))
    counts["study"] = Counter()
    names = outcome.studies.names
    if names:
        in_studies = outcome.connection.scalars(_ids(outcome, replace(wanted, study=filtering.ANY_STUDY)))
        counts["study"].update(names[cluster_id] for cluster_id in in_studies)
    return counts


def _by_value(tallies: list[Tally], field: str) -> Counter[Any]:
    position = Profile._fields.index(field)
    papers_with: dict[Any, int] = defaultdict(int)
    for _, profile, papers in tallies:
        papers_with[profile[position]] += papers
    return Counter(papers_with)


def _by_part(counts: Counter[tuple[str, ...]]) -> Counter[str]:
    found: Counter[str] = Counter()
    for parts, papers in counts.items():
        for part in parts:
            found[part] += papers
    return found


def exported_ids(outcome: StoredOutcome, wanted: Filter) -> list[int]:
    """Return the clusters that an export of this list holds."""
    return sorted(outcome.connection.scalars(_ids(outcome, filtering.checked(outcome, wanted))))


def overlaps(outcome: StoredOutcome) -> dict[tuple[str, ...], int]:
    """Count the papers to screen by the exact set of searches that found them, the commonest set first."""
    to_screen = Filter(state="new") if outcome.account.is_update else Filter()
    found = _by_value(_profiles(outcome, to_screen), "sources")
    return dict(sorted(found.items(), key=lambda one: (-one[1], one[0])))


class FilteredOutcome(StoredOutcome):
    """Some of an outcome's clusters, and the decisions on their members, for an export that is `filterable`."""

    def __init__(self, whole: StoredOutcome, ids: Sequence[int]) -> None:
        super().__init__(whole.project)
        self._whole, self._ids = whole, ids

    @cached_property
    def grounds(self) -> Grounds:
        """No paper counts as set aside here, since the filter asked for each."""
        return self._whole.grounds._replace(caught={})

    @cached_property
    def studies(self) -> Studies:
        return self._whole.studies

    @cached_property
    def _memory(self) -> dict[Any, Any]:
        return {}

    def clusters(self) -> Iterator[Cluster]:
        return self.load(self._ids)

    def decisions(self) -> Iterator[Decision]:
        members = select(membership.c.id).where(self.owns(membership), among(membership.c.cluster, self._ids))
        records = self.connection.scalars(members).all()
        yield from self.of_people(self.in_force(actions.standing(self.project, records)))
        yield from map(derived.decision_of, self.decisions_on(records))


def write(export: Export, outcome: StoredOutcome, wanted: Filter) -> Iterator[bytes]:
    if wanted == Filter():
        return export.write(outcome)
    if not export.filterable:
        raise InputError(f"{export.file} is about the whole project, and cannot be filtered.")
    return export.write(FilteredOutcome(outcome, exported_ids(outcome, wanted)))


def find_records(outcome: StoredOutcome, query: str, most: int) -> list[Record]:
    found = select(membership.c.id).where(outcome.owns(membership), filtering.named_by(outcome, query)).limit(most)
    return list(outcome.stored.some(outcome.connection.scalars(found).all()).values())


def sizes(outcome: StoredOutcome, clusters: Iterable[int]) -> dict[int, int]:
    query = select(cluster.c.id, cluster.c.size).where(outcome.owns(cluster), among(cluster.c.id, clusters))
    return {row.id: row.size for row in outcome.connection.execute(query)}


def summary(outcome: StoredOutcome, row: Row, kept: Record) -> Summary:
    """Return the summary of a cluster's merged record."""
    return Summary(*row.summary) if row.summary else outcome.kind.view.summary(kept.data)
