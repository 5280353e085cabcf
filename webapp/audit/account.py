"""The one account of what was found and who removed what. Every reported number is counted here, directly."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from webapp.audit.batches import Batch
from webapp.audit.searches import MAIN_METHODS, Search
from webapp.engine.groups import Groups
from webapp.engine.types import LEARNED


class Placement(NamedTuple):
    record: int
    batch: int
    source: str
    cluster: int


Link = tuple[int, int, str]
"""Two merged records, and who gets the credit: "rule", "learned", "model" or "person"."""


@dataclass
class SearchCount:
    search: Search
    """It always has a name."""
    round: int
    batches: list[Batch] = field(default_factory=list)
    records: int = 0
    clusters: set[int] = field(default_factory=set, repr=False)
    only_here: int = 0
    """Its clusters that no other search of its round found."""

    @property
    def differs(self) -> bool:
        """Whether its files hold another number of records than the database reported."""
        return self.search.expected not in (None, self.records)


@dataclass
class Flow:
    """One column of PRISMA's flow diagram. Each record is a duplicate, was screened before, or is new."""

    identified: int = 0
    duplicates: int = 0
    screened_before: int = 0
    new: int = 0

    def __add__(self, other: "Flow") -> "Flow":
        return Flow(*(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass
class Round:
    """The first searches, or one update."""

    number: int
    date: str = ""
    searches: list[SearchCount] = field(default_factory=list)
    sources: Counter[str] = field(default_factory=Counter)
    main: Flow = field(default_factory=Flow)
    other: Flow = field(default_factory=Flow)
    """A record of another method is a duplicate if a database or a register found it too."""
    removed_by: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> Flow:
        return self.main + self.other

    def identified(self, method: str) -> int:
        return sum(one.records for one in self.searches if one.search.method == method)

    @cached_property
    def overlaps(self) -> dict[tuple[str, ...], list[int]]:
        """The clusters that exactly each set of its searches found, the commonest first."""
        finders: dict[int, tuple[str, ...]] = defaultdict(tuple)
        for one in self.searches:
            for cluster in one.clusters:
                finders[cluster] += (one.search.name,)
        found = defaultdict(list)
        for cluster, names in finders.items():
            found[names].append(cluster)
        return dict(sorted(found.items(), key=lambda item: (-len(item[1]), item[0])))


class Yield(NamedTuple):
    """What one database found, over all rounds."""

    name: str
    records: int
    papers: int
    only_here: int
    known: int
    """How many of a set of known papers."""


@dataclass
class Account:
    rounds: list[Round]
    """The last is the present one, which may be empty."""
    known: list[SearchCount]
    removed_by: Counter[str]
    """Over every record, known papers too."""

    @property
    def present(self) -> Round:
        return self.rounds[-1]

    @property
    def is_update(self) -> bool:
        return len(self.rounds) > 1

    @property
    def searches(self) -> list[SearchCount]:
        return [search for one in self.rounds for search in one.searches]

    @property
    def records(self) -> int:
        """Those that the searches of all rounds found."""
        return sum(one.total.identified for one in self.rounds)

    @property
    def papers(self) -> int:
        return sum(one.total.new for one in self.rounds)

    @property
    def duplicates(self) -> int:
        return sum(one.total.duplicates + one.total.screened_before for one in self.rounds)

    def missed(self, known: SearchCount) -> list[int]:
        return sorted(known.clusters.difference(*(search.clusters for search in self.searches)))

    def yields(self, known: SearchCount | None = None) -> list[Yield]:
        """For each database, or each search that names none."""
        records: Counter[str] = Counter()
        clusters: dict[str, set[int]] = defaultdict(set)
        for one in self.searches:
            name = one.search.database or one.search.name
            records[name] += one.records
            clusters[name] |= one.clusters
        wanted = known.clusters if known else set()
        alone = _found_once(clusters.values())
        return [
            Yield(name, records[name], len(its), len(its & alone), len(its & wanted)) for name, its in clusters.items()
        ]


def by_decider(removed_by: Counter[str]) -> dict[str, int]:
    """As the log's decisions name them, where a learned merge is a rule's."""
    return {
        "rule": removed_by["rule"] + removed_by[LEARNED],
        "model": removed_by["model"],
        "person": removed_by["person"],
    }


def link(a: int, b: int, by: str, rule: str) -> Link:
    return a, b, LEARNED if rule == LEARNED else by


def present_round(batches: Iterable[Batch]) -> int:
    return 1 + max((batch.round for batch in batches if batch.screened and batch.counted), default=0)


def count(
    batches: Sequence[Batch], dates: Sequence[str], placements: Iterable[Placement], links: Iterable[Link]
) -> Account:
    """`links` tie each cluster together. Of two that join the same parts, the first gets the credit."""
    present = present_round(batches)
    round_of = {batch.id: batch.round_among(present) for batch in batches}
    rounds = {number: Round(number) for number in sorted({*round_of.values(), present} - {0})}
    searches: dict[tuple[int, str], SearchCount] = {}

    def search_of(batch: Batch, source: str) -> SearchCount:
        # Last time's output holds one record a paper, so it cannot tell what each of its sources had found.
        number, name = round_of[batch.id], batch.search.name or (batch.source if batch.screened else source)
        search = searches.setdefault((number, name), SearchCount(replace(batch.search, name=name), number))
        if not (search.batches and search.batches[-1] is batch):
            search.batches.append(batch)
        return search

    parts: dict[int, dict[str, list[Placement]]] = {batch.id: defaultdict(list) for batch in batches}
    for placement in placements:
        parts[placement.batch][placement.source].append(placement)
    rounds_held: dict[int, int] = {}
    for batch in batches:
        # A search that found nothing is reported too.
        for source, placed in parts[batch.id].items() or [(batch.source, [])]:
            search = search_of(batch, source)
            search.records += len(placed)
            search.clusters.update([one.cluster for one in placed])
            rounds_held |= dict.fromkeys([one.record for one in placed], 1 << search.round)
            if search.round and placed:
                rounds[search.round].sources[source] += len(placed)

    earlier: set[int] = set()
    for number, one in rounds.items():
        one.searches = [search for search in searches.values() if search.round == number]
        stated = dates[number - 1] if number <= len(dates) else ""
        one.date = stated or max((search.search.date for search in one.searches), default="")
        earlier |= _fill_flows(one, earlier)
    known = [search for search in searches.values() if not search.round]
    return Account(list(rounds.values()), known, _credit(links, rounds_held, rounds))


def without_known(links: Iterable[tuple[int, int]], known: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The links that remove a record which a search found. The others only tie a known paper's record to the rest."""
    groups, unfound = Groups(), set(known)
    for a, b in links:
        parts = {groups.of(a), groups.of(b)}
        if not parts & unfound:
            yield a, b
        elif not parts <= unfound:
            unfound -= parts
        groups.join(a, b)


def _fill_flows(one: Round, earlier: set[int]) -> set[int]:
    """Returns the round's clusters."""
    seen: set[int] = set()
    alone = _found_once(search.clusters for search in one.searches)
    for search in sorted(one.searches, key=lambda search: search.search.method not in MAIN_METHODS):
        flow = one.main if search.search.method in MAIN_METHODS else one.other
        first_here = search.clusters - seen
        flow.identified += search.records
        flow.duplicates += search.records - len(search.clusters) + len(search.clusters & seen)
        flow.screened_before += len(first_here & earlier)
        flow.new += len(first_here - earlier)
        search.only_here = len(search.clusters & alone)
        seen |= first_here
    return seen


def _found_once(sets: Iterable[set[int]]) -> set[int]:
    seen: set[int] = set()
    again: set[int] = set()
    for clusters in sets:
        again |= seen & clusters
        seen |= clusters
    return seen - again


def _credit(links: Iterable[Link], rounds_held: dict[int, int], rounds: dict[int, Round]) -> Counter[str]:
    """A link removes one of a round's records if it joins two parts that each hold one. `rounds_held` is a bit mask."""
    groups = Groups()
    credits: Counter[tuple[str, int]] = Counter()
    for a, b, decider in links:
        a, b = groups.of(a), groups.of(b)
        if a != b:
            credits[decider, rounds_held[a] & rounds_held[b]] += 1
            rounds_held[min(a, b)] = rounds_held[a] | rounds_held[b]
            groups.join(a, b)
    overall: Counter[str] = Counter()
    for (decider, mask), links_made in credits.items():
        overall[decider] += links_made
        for number, one in rounds.items():
            one.removed_by[decider] += links_made * (mask >> number & 1)
    return overall
