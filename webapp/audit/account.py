"""The one account of what was found and who removed what. Every reported number is counted here, from the fates."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from webapp.audit import fates
from webapp.audit.batches import Batch
from webapp.audit.fates import Aside, Fate, Grounds, Placement
from webapp.audit.rounds import Round, RoundCount, SearchCount, name_of
from webapp.audit.searches import NO_ROUND, Search
from webapp.engine.groups import Groups
from webapp.engine.types import COUNTED_ROLES, LEARNED, Role

Link = tuple[int, int, str]
"""Two merged records, and who gets the credit: "rule", "learned", "model" or "person"."""


@dataclass
class Holdings:
    """What a search's files hold now, whichever round it is of."""

    count: SearchCount
    clusters: set[int]

    @property
    def name(self) -> str:
        return self.count.search.name


class SourceCount(NamedTuple):
    """The records and papers of one source. A record counts under its first, and a paper under its kept record's."""

    source: str
    records: int
    kept: int


class Yield(NamedTuple):
    """What one database found, over all rounds."""

    name: str
    records: int
    papers: int
    only_here: int
    known: int
    """How many papers it found of one set of known papers."""


@dataclass
class Account:
    rounds: list[RoundCount]
    """Every round. The last is the present one, which may be empty."""
    found: list[Holdings]
    known: list[Holdings]
    """Each set of known papers."""
    sources: list[SourceCount]
    removed_by: Counter[str]
    """How many duplicates each decider removed, over all rounds."""
    no_longer_apart: int
    """How many fewer the papers that closed rounds handed over are now, since some were merged or withdrawn."""
    record_fates: dict[int, Fate] = field(repr=False)
    paper_fates: dict[int, Fate] = field(repr=False)
    """The fate of each cluster."""
    set_aside: dict[int, Aside] = field(repr=False)
    """The papers that are set aside, in whichever round, by cluster."""

    @property
    def present(self) -> RoundCount:
        return self.rounds[-1]

    @property
    def is_update(self) -> bool:
        return len(self.rounds) > 1

    @property
    def searches(self) -> list[SearchCount]:
        return [search for one in self.rounds for search in one.searches]

    @property
    def records(self) -> int:
        """The records that count, of all rounds."""
        return sum(source.records for source in self.sources)

    @property
    def papers(self) -> int:
        """The papers that the counted records are, with any that are set aside."""
        return sum(source.kept for source in self.sources)

    @property
    def duplicates(self) -> int:
        return self.records - self.papers

    def clusters_with(self, fate: Fate) -> list[int]:
        return [cluster for cluster, its_fate in self.paper_fates.items() if its_fate is fate]

    @property
    def counted_records(self) -> list[int]:
        return [record for record, fate in self.record_fates.items() if fate is not Fate.NOT_COUNTED]

    def missed(self, known: Holdings) -> list[int]:
        return sorted(cluster for cluster in known.clusters if self.paper_fates[cluster] is Fate.NOT_COUNTED)

    def yields(self, known: Holdings) -> list[Yield]:
        """Return what each database found, or each search that names no database."""
        records: Counter[str] = Counter()
        clusters: dict[str, set[int]] = defaultdict(set)
        for one in self.found:
            name = one.count.search.database or one.name
            records[name] += one.count.records
            clusters[name] |= one.clusters
        alone = _found_once(clusters.values())
        return [
            Yield(name, records[name], len(its), len(its & alone), len(its & known.clusters))
            for name, its in clusters.items()
        ]


def by_decider(removed_by: Counter[str]) -> dict[str, int]:
    """Return the credits as the log's decisions name them, where a learned merge is a rule's."""
    return {
        "rule": removed_by["rule"] + removed_by[LEARNED],
        "model": removed_by["model"],
        "person": removed_by["person"],
    }


def link(a: int, b: int, by: str, rule: str) -> Link:
    return a, b, LEARNED if rule == LEARNED else by


def removing(links: Iterable[Link], among: Iterable[int]) -> Iterator[Link]:
    """Yield the links that each make one of these records a duplicate of another, directly or through others."""
    groups = Groups()
    holding = set(among)  # The groups that hold one of the records.
    for one in links:
        a, b = groups.of(one[0]), groups.of(one[1])
        if a == b:
            continue
        if a in holding and b in holding:
            yield one
        elif a in holding or b in holding:
            holding |= {a, b}
        groups.join(a, b)


def count(
    rounds: Sequence[Round],
    searches: Sequence[Search],
    batches: Sequence[Batch],
    placements: Iterable[tuple[int, int, str, int]],
    links: Sequence[Link],
    kept: Container[int],
    grounds: Grounds,
) -> Account:
    """Count a run.

    `searches` are those that are reported even with no files. `placements` give each record's id, batch, source and
    cluster. `links` tie each cluster together, and of two that join the same parts the first gets the credit. `kept`
    has each cluster's kept record.
    """
    *closed, present = rounds
    open_searches = [search for search in searches if search.round in (NO_ROUND, present.number)]
    found, members = _place(open_searches, batches, placements)
    paper_fates = {cluster: fates.of_paper(cluster, its, grounds) for cluster, its in members.items()}
    placed = [one for cluster, its in members.items() for one in fates.of_records(its, paper_fates[cluster], kept)]
    counted = [record for record, fate in placed if fate is not Fate.NOT_COUNTED]
    handed = {record.cluster for record, _ in placed if record.id in grounds.screened}

    by_id = {search.id: search for search in searches}
    earlier = [RoundCount.of_closed(one, one.numbers, by_id) for one in closed if one.numbers]
    has_screened_files = any(batch.role == "screened" for batch in batches)

    def open_round(number: int, date: str, role: Role) -> RoundCount:
        name = name_of(number, [one.name for one in earlier], has_screened_files)
        its_searches = [one for one in found if (one.count.search.round, one.count.search.role) == (number, role)]
        its_records = [record for record in counted if record.search.round == number]
        return RoundCount(number, name, date, _compared(its_searches), removed_by=_credits(links, its_records))

    screened = open_round(NO_ROUND, "", "screened")
    now = open_round(present.number, present.date, "hits")
    _fill_flows(screened, now, placed, handed, grounds.caught)
    every_round = [screened, *earlier, now] if screened.searches else [*earlier, now]
    for one in every_round:
        one.date = one.date or max((search.search.date for search in one.searches), default="")

    still_there = sum(paper_fates[cluster] is Fate.SCREENED for cluster in handed)
    return Account(
        rounds=every_round,
        found=[one for one in found if one.count.search.role in COUNTED_ROLES],
        known=[one for one in found if one.count.search.role == "known"],
        sources=_sources(counted, kept),
        removed_by=_credits(links, counted),
        no_longer_apart=sum(one.total.new for one in earlier) - still_there,
        record_fates={record.id: fate for record, fate in placed},
        paper_fates=paper_fates,
        set_aside=fates.set_aside(grounds, paper_fates),
    )


def _credits(links: Sequence[Link], records: Sequence[Placement]) -> Counter[str]:
    """Count the duplicates that each decider removed among these records."""
    return Counter(decider for _, _, decider in removing(links, [record.id for record in records]))


def _place(
    searches: Sequence[Search], batches: Sequence[Batch], placements: Iterable[tuple[int, int, str, int]]
) -> tuple[list[Holdings], dict[int, list[Placement]]]:
    """Return what each search holds, and the members of each cluster."""
    found: dict[tuple[int, Role, str], Holdings] = {}

    def holdings_of(search: Search) -> Holdings:
        return found.setdefault((search.round, search.role, search.name), Holdings(SearchCount(search), set()))

    by_source: dict[int, dict[str, list[tuple[int, int]]]] = {batch.id: defaultdict(list) for batch in batches}
    for record, batch_id, source, cluster in placements:
        by_source[batch_id][source].append((record, cluster))
    named = {(batch.search.round, batch.role, batch.source): batch.search for batch in batches}
    members: dict[int, list[Placement]] = defaultdict(list)
    for batch in batches:
        # A file with no records still shows that its search was run.
        sources = by_source[batch.id] or {batch.source: []}
        for source, records in sources.items():
            # Where each source is reported as a search, it joins any real search of its name.
            search = named.get((batch.search.round, batch.role, source)) if batch.search.by_source else batch.search
            holdings = holdings_of(search or replace(batch.search, name=source))
            holdings.count.source = "" if search else source
            _add_file(holdings.count, batch, len(records))
            for record, cluster in records:
                holdings.clusters.add(cluster)
                members[cluster].append(Placement(record, holdings.count.search, source, cluster))
    for search in searches:
        holdings_of(search)
    for holdings in found.values():
        holdings.count.papers = len(holdings.clusters)
    return list(found.values()), members


def _add_file(counts: SearchCount, batch: Batch, records: int) -> None:
    counts.records += records
    if batch.id not in counts.batches[-1:]:
        counts.batches.append(batch.id)
        counts.files.append(batch.file)
        counts.databases.update(batch.check.get("databases", {}))


def _compared(searches: Sequence[Holdings]) -> list[SearchCount]:
    """Return the counts of one round's searches, with what each alone found."""
    alone = _found_once(one.clusters for one in searches)
    for one in searches:
        one.count.only_here = len(one.clusters & alone)
    return [one.count for one in searches]


def _found_once(sets: Iterable[set[int]]) -> set[int]:
    seen: set[int] = set()
    again: set[int] = set()
    for clusters in sets:
        again |= seen & clusters
        seen |= clusters
    return seen - again


def _fill_flows(
    screened: RoundCount,
    present: RoundCount,
    placed: Iterable[tuple[Placement, Fate]],
    handed: Container[int],
    caught: Mapping[int, Aside],
) -> None:
    """Count each record into its column of the flow diagram.

    `handed` has the clusters that closed rounds handed over.
    """
    for record, fate in placed:
        search = record.search
        if search.role == "screened":
            flow = screened.main if search.is_main else screened.other
            # These files are where their papers enter the account, unless a closed round has counted them.
            is_new = record.cluster not in handed
        elif search.round == present.number and fate is not Fate.NOT_COUNTED:
            flow = present.main if search.is_main else present.other
            is_new = fate is Fate.TO_SCREEN
        elif fate in fates.NEW:
            present.carried_over += 1
            flow, is_new = present.main, True
        else:
            continue
        flow.identified += 1
        if fate is Fate.DUPLICATE:
            flow.duplicates += 1
        elif fate is Fate.SET_ASIDE:
            flow.set_aside += 1
            flow.reasons[caught[record.cluster].reason] += 1
        elif fate is Fate.SET_ASIDE_BEFORE:
            flow.set_aside_before += 1
        elif is_new:
            flow.new += 1
        else:
            flow.screened_before += 1


def _sources(counted: Sequence[Placement], kept: Container[int]) -> list[SourceCount]:
    """Count each source, in the order of input."""
    records = Counter(record.source for record in sorted(counted, key=lambda record: record.id))
    papers = Counter(record.source for record in counted if record.id in kept)
    return [SourceCount(source, number, papers[source]) for source, number in records.items()]
