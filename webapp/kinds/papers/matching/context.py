"""What a project as a whole says about titles, venues and identifiers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, compress
from operator import itemgetter
from typing import Any

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.venues import Venue, VenueMatch
from webapp.kinds.papers.matching.vetoes import differ
from webapp.kinds.papers.matching.wording import Similarity, compare_titles

VenueName = tuple[str, ...]
_Twins = list[tuple[Paper, Paper]]
"""The pairs, among the records of one title, that agree but for the spelling of their venue."""

MANY_WORKS = 4
"""Two or three titles under one identifier may be one paper's translations, or a letter and its reply."""
_RECURRING = 3
"""A title that turns up in this many issues of one venue is a column."""
_ALIAS_PAPERS = 3
"""The fewest papers that must stand under two names before those count as one venue."""
_ESTABLISHED = 20
"""The fewest records from which a venue, a spelling or a word counts as frequent."""
_SMALL_GROUP = 8
_TELLING_TITLE = 3
"""The fewest words of its own in a title whose records may show two names of one venue."""
_COMMON_SHARE = 0.01


@dataclass
class Context:
    """What a whole project shows. It is empty when two records are compared on their own."""

    columns: set[str] = field(default_factory=set)
    aliases: set[frozenset[VenueName]] = field(default_factory=set)
    established: set[VenueName] = field(default_factory=set)
    """Venues with so many records that another name for them would have shown itself."""
    catalogued: set[tuple[str | None, str]] = field(default_factory=set)
    """Each title with its spelling of the venue, where two catalogues list the venue and each spells it its own way."""
    common_words: set[str] = field(default_factory=set)
    shared_identifiers: dict[str, int] = field(default_factory=dict)
    """DOIs and PMIDs that many different works carry, each with its number of records."""

    def rarity(self, words: Collection[str]) -> float:
        """The number of these words, counting half for one that is all over the project's titles."""
        return len(words) - len(self.common_words.intersection(words)) / 2

    def venue_match(self, a: Venue, b: Venue, by_name: VenueMatch) -> VenueMatch:
        if by_name in (VenueMatch.MISSING, VenueMatch.SAME):
            return by_name
        if frozenset((a.name, b.name)) in self.aliases:
            return VenueMatch.SAME
        are_settled = a.name in self.established and b.name in self.established and not (a.is_cut or b.is_cut)
        if are_settled and (by_name == VenueMatch.UNLIKE or a.is_journal != b.is_journal):
            return VenueMatch.DISTINCT
        return by_name

    def without_shared_identifiers(self, paper: Paper) -> Paper:
        shared = self.shared_identifiers
        if paper.doi not in shared and paper.pmid not in shared:
            return paper
        return replace(
            paper, doi="" if paper.doi in shared else paper.doi, pmid="" if paper.pmid in shared else paper.pmid
        )


def survey(papers: Sequence[Paper]) -> Context:
    titles, journals, venues, years, dois, pmids = _by_field(papers)
    columns, twins = _columns_and_twins(papers, titles)
    catalogues = _catalogue_spellings(twins, Counter(journals))
    dated = compress(zip(journals, titles, strict=True), years)
    sizes = Counter(venues)
    uses = Counter(chain.from_iterable(map(str.split, titles)))
    often = max(_ESTABLISHED, _COMMON_SHARE * len(papers))
    carriers = sharing(dois, MANY_WORKS) | sharing(pmids, MANY_WORKS)
    return Context(
        columns=columns,
        aliases=_aliases(twins, sizes),
        established={name for name, size in sizes.items() if size >= _ESTABLISHED},
        catalogued={(journal, title) for journal, title in dated if journal in catalogues},
        common_words={word for word, count in uses.items() if count >= often},
        shared_identifiers={
            identifier: len(positions)
            for identifier, positions in carriers.items()
            if _are_many_works(papers[at] for at in positions)
        },
    )


def _columns_and_twins(papers: Sequence[Paper], titles: Sequence[str]) -> tuple[set[str], list[_Twins]]:
    """The titles of regular columns, and the twins of each other title that has some."""
    columns = set()
    twins = []
    for title, positions in sharing(titles, 2).items():
        group = [papers[at] for at in positions]
        if len(group) >= _RECURRING and _recurs(group):
            columns.add(title)
        elif len(group) <= _SMALL_GROUP and group[0].own_words >= _TELLING_TITLE:
            twins.append([pair for pair in combinations(group, 2) if _are_twins(*pair)])
    return columns, list(filter(None, twins))


def _catalogue_spellings(twins: Sequence[_Twins], spellings: Counter[str]) -> set[str]:
    """The spellings of venues most of whose records have a twin under another spelling."""
    doubled: Counter[str] = Counter()
    for pairs in twins:
        doubled.update({paper.data["journal"] for pair in pairs for paper in pair})
    return {name for name, count in doubled.items() if count >= max(_ESTABLISHED, spellings[name] / 2)}


def _aliases(twins: Sequence[_Twins], sizes: Counter[VenueName]) -> set[frozenset[VenueName]]:
    shared: Counter[frozenset[VenueName]] = Counter()
    for pairs in twins:
        shared.update({frozenset((a.venue.name, b.venue.name)) for a, b in pairs})
    # A few papers go from a conference to a journal within the year; under two names of one venue, many do.
    return {
        names for names, count in shared.items() if count >= max(_ALIAS_PAPERS, min(sizes[name] for name in names) / 5)
    }


def _by_field(papers: Sequence[Paper]) -> list[list[Any]]:
    """A list for each field that the survey reads. They are made in one pass, since the papers lie all over memory."""
    rows = [
        (paper.title, paper.data.get("journal"), paper.venue.name, paper.year, paper.doi, paper.pmid)
        for paper in papers
    ]
    return [list(map(itemgetter(at), rows)) for at in range(6)]


def sharing(values: Sequence[str], fewest: int) -> dict[str, list[int]]:
    """The positions of each value that stands there so often."""
    counts = Counter(values)
    groups = defaultdict(list)
    for position, value in enumerate(values):
        if value and counts[value] >= fewest:
            groups[value].append(position)
    return groups


def _are_many_works(group: Iterable[Paper]) -> bool:
    works: list[Paper] = []
    for paper in group:
        if paper.title and not any(_may_be_one_work(paper, work) for work in works):
            works.append(paper)
        if len(works) >= MANY_WORKS:
            return True
    return False


def _may_be_one_work(a: Paper, b: Paper) -> bool:
    """Whether the titles agree, or else the authors and the place, since a paper may have a title in each language."""
    if compare_titles(a.title, b.title).similarity >= Similarity.EXTENDED:
        return True
    return a.place == b.place and a.place.pages.length > 2 and compare_bylines(a.byline, b.byline)[0] == Overlap.ALL


def _recurs(group: list[Paper]) -> bool:
    issues: dict[VenueName, set[object]] = defaultdict(set)
    years: dict[VenueName, set[object]] = defaultdict(set)
    for paper in group:
        if paper.place.issue and not paper.is_cochrane:
            issues[paper.venue.name].add(paper.place[:2])
        if paper.year and paper.venue.name and paper.stage == Stage.PUBLISHED and not paper.is_cochrane:
            years[paper.venue.name].add(paper.year)
    return any(len(seen) >= _RECURRING for seen in (*issues.values(), *years.values()))


def _are_twins(a: Paper, b: Paper) -> bool:
    return (
        differ(a.data.get("journal"), b.data.get("journal"))
        and a.year == b.year
        and (a.place.volume == b.place.volume or not a.place.volume or not b.place.volume)
        and compare_bylines(a.byline, b.byline)[0] >= Overlap.MOST
    )
