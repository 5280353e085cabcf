"""The filters of the list of clusters, and the SQL that applies them."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeVar

from sqlalchemy import ColumnElement, Connection, Table, and_, func, select

from webapp.audit.facets import Criteria, Profile, Test
from webapp.audit.fates import Aside
from webapp.audit.outcome import Cluster
from webapp.audit.studies import Studies
from webapp.common.errors import InputError
from webapp.engine.types import OverrideType, Record, Settings
from webapp.kinds import facets
from webapp.kinds.base import Kind
from webapp.store import derived, searches, text_index
from webapp.store.database import among
from webapp.store.projects import Project
from webapp.store.records import RecordLoader
from webapp.store.tables import cluster, decision, membership, override

BANDS = {
    "under 80%": (0.0, 0.8),
    "80–90%": (0.8, 0.9),
    "90–95%": (0.9, 0.95),
    "95–99%": (0.95, 0.99),
    "99–100%": (0.99, derived.SINGLE),
}
_ANY_SIZE = 1 << 40
SIZES = {"1": (1, 1), "2": (2, 2), "3": (3, 3), "2+": (2, _ANY_SIZE), "4+": (4, _ANY_SIZE)}
STATES = {
    "merged": "Merged",
    "review": "Awaiting review",
    "edited": "Decided by a person",
    "warning": "With a warning",
    "new": "Not screened before",
    "aside": "Set aside",
}
ANY_STUDY = "*"
NAMES = (*facets.NAMES, "q", "abstracts", "size", "rule", "state", "band", "study")
"""The names of the filters, as an address gives them."""
_LONGEST_NUMBER = 10
_SHORTEST_PREFIX = 3
"""One or two letters alone would match most of the project."""
_MOST_PROFILES = 200_000
_profiles: dict[int, Profile] = {}
"""The profiles that have been read, by their digests, which mean the same in every project."""


Worked = TypeVar("Worked")


class Queryable(Protocol):
    """What filters need of a `StoredOutcome`. They cannot import that, since it uses them to set papers aside."""

    project: Project
    connection: Connection
    kind: Kind
    cluster_count: int
    stored: RecordLoader

    @property
    def settings(self) -> Settings: ...

    @property
    def about(self) -> Mapping[str, Any]: ...

    @property
    def set_aside(self) -> Mapping[int, Aside]: ...

    @property
    def studies(self) -> Studies: ...

    def not_to_screen(self) -> list[int]: ...

    def owns(self, table: Table) -> ColumnElement[bool]: ...

    def clusters_of(self, records: Collection[int]) -> dict[int, int]: ...

    def records(self) -> Iterator[tuple[Record, int]]: ...

    def load(self, ids: Sequence[int]) -> Iterator[Cluster]: ...

    def remembered(self, name: Hashable, work_out: Callable[[], Worked]) -> Worked: ...

    def remembered_in_run(self, name: Hashable, work_out: Callable[[], Worked]) -> Worked: ...


@dataclass(frozen=True)
class Filter(Criteria):
    """The facets, and what only a project can filter by. Papers that are set aside pass only if they are asked for."""

    query: str = ""
    abstracts: bool = False
    """Whether the query's words may also be in an abstract."""
    size: str = ""
    rule: str = ""
    state: str = ""
    band: str = ""
    study: str = ""

    def in_address(self) -> dict[str, Any]:
        given = {name: "yes" if value is True else value for name, value in self.given().items()}
        return {"q" if name == "query" else name: value for name, value in given.items()}

    def without_facets(self) -> "Filter":
        return replace(self, **vars(Criteria()))

    def phrases(self, categories: Mapping[str, str]) -> Iterator[str]:
        yield from super().phrases(categories)
        if self.query:
            yield f"matching “{self.query}”"
        if self.study:
            yield "in a study" if self.study == ANY_STUDY else f"in the study {self.study}"
        if self.state:
            yield STATES[self.state].lower()
        if self.size:
            yield f"made of {self.size} records"
        if self.rule:
            yield f"merged by the rule {self.rule}"
        if self.band:
            yield f"whose weakest link is {self.band}"


def read(kind: Kind, given: Mapping[str, Sequence[str]]) -> Filter:
    """Read a filter from the values that are given under each of `NAMES`."""

    def one(name: str, choices: Mapping[str, object] | None = None) -> str:
        value = next(iter(given.get(name, ())), "").strip()
        if value and choices is not None and value not in choices:
            raise InputError(f"“{name}” must be one of {', '.join(choices)}, not “{value[:40]}”.")
        return value

    return Filter(
        **vars(facets.read_criteria(kind, given)),
        query=one("q"),
        abstracts=bool(one("abstracts", {"yes": True}) and one("q")),
        size=one("size", SIZES),
        rule=one("rule"),
        state=one("state", STATES),
        band=one("band", BANDS),
        study=one("study"),
    )


def checked(outcome: Queryable, wanted: Filter) -> Filter:
    """Refuse a filter that names no search, source or study. A search's name may be written in any case."""
    if wanted.study not in ("", ANY_STUDY) and wanted.study not in outcome.studies.names.values():
        raise InputError(f"There is no study called “{wanted.study[:60]}”. studies.csv lists them.")
    if not wanted.sources:
        return wanted
    without_files = (search.name for search in searches.listed(outcome.project))
    return facets.with_names(wanted, {*outcome.about["all_sources"], *without_files})


class Tally(NamedTuple):
    """How many clusters have one profile."""

    digest: int
    profile: Profile
    papers: int


def passing(tallies: list[Tally], tests: Iterable[Test]) -> list[Tally]:
    for test in tests:
        tallies = [one for one in tallies if test(one.profile)]
    return tallies


def profiles(outcome: Queryable, *conditions: ColumnElement[bool]) -> list[Tally]:
    """Tally the profiles of the counted clusters that meet these conditions."""
    query = (
        select(cluster.c.profile, func.min(cluster.c.id), func.count())
        .where(outcome.owns(cluster), cluster.c.counted.is_(True), *conditions)
        .group_by(cluster.c.profile)
    )
    rows = outcome.connection.execute(query).all()
    # Another thread may clear the cache at any time, so it is read once.
    cached = {digest: _profiles.get(digest) for digest, _, _ in rows}
    fetched = _fetch_profiles(outcome, [example for digest, example, _ in rows if cached[digest] is None])
    return [Tally(digest, cached[digest] or fetched[digest], papers) for digest, _, papers in rows]


def all_profiles(outcome: Queryable) -> list[Tally]:
    return outcome.remembered("profiles", lambda: profiles(outcome))


def _fetch_profiles(outcome: Queryable, clusters: list[int]) -> dict[int, Profile]:
    cards = select(cluster.c.profile, cluster.c.card).where(outcome.owns(cluster), among(cluster.c.id, clusters))
    fetched = {row.profile: derived.card_of(row.card).profile for row in outcome.connection.execute(cards)}
    if len(_profiles) > _MOST_PROFILES:
        _profiles.clear()
    _profiles.update(fetched)
    return fetched


def in_view(outcome: Queryable, wanted: Filter) -> list[ColumnElement[bool]]:
    """Return the conditions of the list, which holds either the papers that are set aside or the rest."""
    found = conditions(outcome, wanted)
    set_aside = outcome.set_aside
    if wanted.state == "aside":
        found.append(among(cluster.c.id, set_aside))
    elif wanted.state == "new":
        found.append(outcome.remembered("is new", lambda: _is_new(outcome)))
    elif set_aside:
        found.append(~among(cluster.c.id, set_aside))
    return found


def _is_new(outcome: Queryable) -> ColumnElement[bool]:
    """Make the condition that a paper is new. It lists the new papers or the others, whichever are fewer."""
    others = outcome.not_to_screen()
    is_new = ~among(cluster.c.id, others)
    if 2 * len(others) < outcome.cluster_count:
        return is_new
    return among(cluster.c.id, outcome.connection.scalars(select(cluster.c.id).where(outcome.owns(cluster), is_new)))


def conditions(outcome: Queryable, wanted: Filter) -> list[ColumnElement[bool]]:
    """Return the conditions that do not depend on a paper's fate, and so can decide it."""
    found: list[ColumnElement[bool]] = [cluster.c.counted.is_(True)]
    tests = wanted.tests().values()
    if tests:
        every = all_profiles(outcome)
        # Adding 0 hides the column's own index, so SQLite keeps to the index that has the list's order.
        found.append(among(cluster.c.profile + 0, [one.digest for one in passing(every, tests)]))
    if wanted.query:
        found.append(_searched(outcome, wanted))
    if wanted.study:
        names = outcome.studies.names
        found.append(among(cluster.c.id, [one for one in names if wanted.study in (ANY_STUDY, names[one])]))
    if wanted.rule:
        found.append(func.instr(cluster.c.rules, derived.tags([wanted.rule])) > 0)
    if wanted.size:
        found.append((cluster.c.size + 0).between(*SIZES[wanted.size]))
    if wanted.band:
        low, high = BANDS[wanted.band]
        found += [cluster.c.weakest >= low, cluster.c.weakest < high]
    return found + _in_state(outcome, wanted.state)


def _holding(outcome: Queryable, member: ColumnElement[bool]) -> ColumnElement[bool]:
    """Make the condition that a cluster has a member which meets this one."""
    return cluster.c.id.in_(select(membership.c.cluster).where(outcome.owns(membership), member))


def _in_state(outcome: Queryable, state: str) -> list[ColumnElement[bool]]:
    if state == "review":
        asked = select(decision).where(outcome.owns(decision), decision.c.state == "asked")
        ends = asked.with_only_columns(decision.c.a).union_all(asked.with_only_columns(decision.c.b))
        return [_holding(outcome, membership.c.id.in_(ends))]
    of_columns = {
        "merged": cluster.c.weakest < derived.SINGLE,
        "edited": cluster.c.edited.is_(True),
        "warning": cluster.c.warning != "",
    }
    return [of_columns[state]] if state in of_columns else []


def _searched(outcome: Queryable, wanted: Filter) -> ColumnElement[bool]:
    found = _holding(outcome, named_by(outcome, wanted.query))
    typed = _found_by_typed_values(outcome, wanted.query)
    if typed:
        found |= among(cluster.c.id, typed)
    if wanted.abstracts:
        records = outcome.remembered(("abstracts", wanted.query), lambda: _found_in_abstracts(outcome, wanted.query))
        found |= _holding(outcome, among(membership.c.id, records))
    return found


def _found_in_abstracts(outcome: Queryable, query: str) -> list[int]:
    """Read every abstract for the query. An index of the abstracts would double the database."""
    holds = text_index.matcher(query)
    found = []
    for record, _ in outcome.records():
        summary = outcome.kind.view.summary(record.data)
        abstract = outcome.kind.view.text(record.data, "abstract")
        if abstract and holds(f"{summary.title} {summary.byline} {summary.year} {abstract}"):
            found.append(record.id)
    return found


def named_by(outcome: Queryable, query: str) -> ColumnElement[bool]:
    """Make the condition that a row of `membership` matches: "#12" is that record, and other text is searched for."""
    number = query.removeprefix("#")
    if query.startswith("#") and number.isdecimal() and len(number) <= _LONGEST_NUMBER:
        return membership.c.id == int(number)

    def has_words(words: list[str], *, unfinished: bool = False) -> ColumnElement[bool]:
        return membership.c.id.in_(text_index.matching(outcome.project.id, words, unfinished))

    terms = text_index.terms_of(query)
    if not terms:
        return has_words([])
    found = []
    words = [term for term in terms if not text_index.year_in(term)]
    if words:
        is_long_enough = len(terms) > 1 or len(words[0]) >= _SHORTEST_PREFIX
        found.append(has_words(words, unfinished=words[-1] == terms[-1] and is_long_enough))
    for year in set(terms) - set(words):
        # A year may be the paper's, though not this record's.
        of_year = select(cluster.c.id).where(outcome.owns(cluster), cluster.c.year == text_index.year_in(year))
        found.append(has_words([year]) | membership.c.cluster.in_(of_year.correlate(None)))
    return and_(*found)


def _found_by_typed_values(outcome: Queryable, query: str) -> list[int]:
    """Search the few clusters with typed values one by one, since the index holds records as they were read."""
    typed = select(override.c.a, override.c.value).where(
        outcome.project.owns(override), override.c.type == OverrideType.TYPED
    )
    records = [row.a for row in outcome.connection.execute(typed) if any(text_index.found_in(row.value or "", query))]
    found = []
    for one in outcome.load(list(set(outcome.clusters_of(records).values()))):
        summary = outcome.kind.view.summary(outcome.kind.merger.merge(one, outcome.settings).data)
        if all(text_index.found_in(f"{summary.title} {summary.byline} {summary.identifiers} {summary.year}", query)):
            found.append(one.id)
    return found
