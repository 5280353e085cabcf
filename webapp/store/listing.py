"""Finds clusters: the filtered list, and what an export of it holds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func, select

from webapp.audit.fates import Fate
from webapp.audit.outcome import Cluster
from webapp.engine.types import Decision, Record
from webapp.errors import InputError
from webapp.kinds.base import Export, Summary
from webapp.kinds.settings import require_sources
from webapp.store import derived, searches, text_index
from webapp.store.database import Row, among
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import cluster, decision, membership, override

PAGE = 40
COUNTED = 1000
"""Matches are counted this far past the page, so that a page costs the same in a project of any size."""

BANDS = {
    "under 80%": (0.0, 0.8),
    "80–90%": (0.8, 0.9),
    "90–95%": (0.9, 0.95),
    "95–99%": (0.95, 0.99),
    "99–100%": (0.99, derived.SINGLE),
}
SIZES = {"1": (1, 1), "2": (2, 2), "3": (3, 3), "2+": (2, 1 << 40), "4+": (4, 1 << 40)}
STATES = {
    "merged": "Merged",
    "review": "Awaiting review",
    "edited": "Decided by a person",
    "warning": "With a warning",
    "new": "Not screened before",
}
SORTS = {"risk": "Least sure first", "size": "Largest first", "year": "Newest first", "input": "Input order"}
_ORDERS: dict[str, tuple[ColumnElement[int], ...]] = {
    "risk": (cluster.c.weakest, cluster.c.id),
    "size": (cluster.c.size.desc(), cluster.c.id.desc()),
    "year": (cluster.c.year.desc(), cluster.c.id.desc()),
    "input": (cluster.c.id,),
}


@dataclass(frozen=True)
class Filter:
    query: str = ""
    source: str = ""
    only: tuple[str, ...] = ()
    """Found by all of these searches, and by no other."""
    size: str = ""
    rule: str = ""
    year: int | None = None
    state: str = ""
    band: str = ""


class Page(NamedTuple):
    clusters: list[tuple[Row, Summary]]
    matches: int
    exact: bool


def page(outcome: StoredOutcome, wanted: Filter, sort: str, number: int, size: int = PAGE) -> Page:
    skipped = (number - 1) * size
    query = select(cluster.c.id).where(outcome.owns(cluster), *_conditions(outcome, wanted)).order_by(*_ORDERS[sort])
    ids = outcome.connection.scalars(query.offset(skipped).limit(COUNTED + 1)).all()
    rows = outcome.rows(cluster, ids[:size])
    kept = outcome.stored.some([row.kept for row in rows])
    clusters = [(row, summary(outcome, row, kept[row.kept])) for row in rows]
    if wanted == Filter():
        return Page(clusters, outcome.cluster_count, True)
    return Page(clusters, skipped + min(len(ids), COUNTED) if ids else 0, len(ids) <= COUNTED)


def exported_ids(outcome: StoredOutcome, wanted: Filter) -> list[int]:
    """The clusters that an export of this list holds."""
    query = select(cluster.c.id).where(outcome.owns(cluster), *_conditions(outcome, wanted))
    return sorted(outcome.connection.scalars(query))


def overlaps(outcome: StoredOutcome) -> dict[tuple[str, ...], int]:
    """How many papers exactly each set of searches found, the commonest first. In an update, of the new papers."""
    wanted = Filter(state="new" if outcome.account.is_update else "")
    query = select(cluster.c.sources).where(outcome.owns(cluster), *_conditions(outcome, wanted))
    found = Counter(outcome.connection.scalars(query))
    return {tuple(derived.untag(tags)): found[tags] for tags in sorted(found, key=lambda tags: (-found[tags], tags))}


def checked(outcome: StoredOutcome, wanted: Filter) -> Filter:
    """Refuse a filter that names no search or source. A name may be written in any case."""
    existing = [*outcome.about["all_sources"], *(search.name for search in searches.listed(outcome.project))]
    require_sources(filter(None, (wanted.source, *wanted.only)), set(existing))
    spelled = {name.casefold(): name for name in existing}

    def as_stored(name: str) -> str:
        return name if name in existing else spelled.get(name.casefold(), "")

    return replace(wanted, source=as_stored(wanted.source), only=tuple(map(as_stored, wanted.only)))


class Selection(StoredOutcome):
    """Some of an outcome's clusters, and the decisions on their members, for an export that is `filterable`."""

    def __init__(self, whole: StoredOutcome, ids: Sequence[int]) -> None:
        super().__init__(whole.project)
        self._whole, self._ids = whole, ids

    @cached_property
    def witnesses(self) -> set[int]:
        return self._whole.witnesses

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
    return export.write(Selection(outcome, exported_ids(outcome, wanted)))


def _conditions(outcome: StoredOutcome, wanted: Filter) -> list[ColumnElement[bool]]:
    holding = select(membership.c.cluster).where(outcome.owns(membership))
    wanted = checked(outcome, wanted)
    conditions: list[ColumnElement[bool]] = [cluster.c.counted.is_(True)]
    if wanted.query:
        named = cluster.c.id.in_(holding.where(_named_by(outcome, wanted.query)))
        typed = _found_by_typed_values(outcome, wanted.query)
        conditions.append(named | among(cluster.c.id, typed) if typed else named)
    for column, name in ((cluster.c.sources, wanted.source), (cluster.c.rules, wanted.rule)):
        if name:
            conditions.append(func.instr(column, derived.tags([name])) > 0)
    if wanted.only:
        conditions.append(cluster.c.sources == derived.tags(wanted.only))
    if wanted.size:
        conditions.append((cluster.c.size + 0).between(*SIZES[wanted.size]))
    if wanted.year is not None:
        conditions.append(cluster.c.year == wanted.year)
    if wanted.band:
        low, high = BANDS[wanted.band]
        conditions += [cluster.c.weakest >= low, cluster.c.weakest < high]
    if wanted.state == "new":
        conditions.append(among(cluster.c.id, outcome.account.clusters_with(Fate.TO_SCREEN)))
    elif wanted.state:
        asked = select(decision).where(outcome.owns(decision), decision.c.state == "asked")
        ends = asked.with_only_columns(decision.c.a).union_all(asked.with_only_columns(decision.c.b))
        conditions.append(
            {
                "merged": cluster.c.weakest < derived.SINGLE,
                "review": cluster.c.id.in_(holding.where(membership.c.id.in_(ends))),
                "edited": cluster.c.edited.is_(True),
                "warning": cluster.c.warning != "",
            }[wanted.state]
        )
    return conditions


def _named_by(outcome: StoredOutcome, query: str) -> ColumnElement[bool]:
    """Whether a row of `membership` matches: "#12" is that record, and anything else is searched for."""
    if query.startswith("#") and query[1:].isdecimal() and len(query) < 12:
        return membership.c.id == int(query[1:])
    terms = text_index.terms_of(query)
    words = [term for term in terms if not text_index.year_in(term)]
    # One or two letters alone would match most of the project.
    unfinished = bool(words) and words[-1] == terms[-1] and (len(terms) > 1 or len(words[0]) > 2)
    found: list[ColumnElement[bool]] = (
        [membership.c.id.in_(text_index.matching(outcome.project.id, words, unfinished))] if words or not terms else []
    )
    for term in set(terms) - set(words):
        # A year may be the paper's, though not this record's.
        of_year = select(cluster.c.id).where(outcome.owns(cluster), cluster.c.year == text_index.year_in(term))
        in_words = membership.c.id.in_(text_index.matching(outcome.project.id, [term], False))
        found.append(in_words | membership.c.cluster.in_(of_year.correlate(None)))
    return and_(*found)


def _found_by_typed_values(outcome: StoredOutcome, query: str) -> list[int]:
    """The index holds records as they were read, so the few clusters with typed values are searched one by one."""
    typed = select(override.c.a, override.c.value).where(outcome.project.owns(override), override.c.type == "typed")
    records = [row.a for row in outcome.connection.execute(typed) if any(text_index.found_in(row.value or "", query))]
    found = []
    for one in outcome.load(list(set(outcome.clusters_of(records).values()))):
        summary = outcome.kind.summary(outcome.kind.merge(one, outcome.settings).data)
        if all(text_index.found_in(f"{summary.title} {summary.byline} {summary.identifiers} {summary.year}", query)):
            found.append(one.id)
    return found


def find_records(outcome: StoredOutcome, query: str, most: int) -> list[Record]:
    found = select(membership.c.id).where(outcome.owns(membership), _named_by(outcome, query)).limit(most)
    return list(outcome.stored.some(outcome.connection.scalars(found).all()).values())


def sizes(outcome: StoredOutcome, clusters: Iterable[int]) -> dict[int, int]:
    query = select(cluster.c.id, cluster.c.size).where(outcome.owns(cluster), among(cluster.c.id, clusters))
    return {row.id: row.size for row in outcome.connection.execute(query)}


def summary(outcome: StoredOutcome, row: Row, kept: Record) -> Summary:
    """Of a cluster's merged record."""
    return Summary(*row.summary) if row.summary else outcome.kind.summary(kept.data)
