"""What a project as a whole says about titles, venues and DOIs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines
from webapp.kinds.papers.matching.venues import Kinship, Venue, compare_venues

VenueName = tuple[str, ...]

_RECURRING = 3
"""A title that turns up in this many issues of one venue is a column."""
_ALIAS_PAPERS = 3
_ESTABLISHED = 20
_SMALL_GROUP = 8


@dataclass
class Context:
    """Empty when two records are compared on their own."""

    columns: set[str] = field(default_factory=set)
    aliases: set[frozenset[VenueName]] = field(default_factory=set)
    established: set[VenueName] = field(default_factory=set)
    """Venues with so many records that another name for them would have shown itself."""

    def kinship(self, a: Venue, b: Venue) -> Kinship:
        by_name = compare_venues(a, b)
        if by_name in (Kinship.MISSING, Kinship.SAME):
            return by_name
        if frozenset((a.name, b.name)) in self.aliases:
            return Kinship.SAME
        if by_name == Kinship.UNLIKE and a.name in self.established and b.name in self.established:
            return Kinship.DISTINCT
        return by_name


def survey(papers: Sequence[Paper]) -> Context:
    context = Context()
    sizes = Counter(paper.venue.name for paper in papers)
    context.established = {name for name, size in sizes.items() if size >= _ESTABLISHED}
    twins: Counter[frozenset[VenueName]] = Counter()
    for group in _same_title(papers):
        issues = {
            (paper.venue.name, paper.volume or paper.year, paper.issue) for paper in group if paper.volume or paper.year
        }
        if len(issues) >= _RECURRING and max(Counter(venue for venue, *_ in issues).values()) >= _RECURRING:
            if (
                len({issue[1:] for issue in issues if issue[2]}) >= _RECURRING
                or len({p.year for p in group} - {0}) >= _RECURRING
            ):
                context.columns.add(group[0].title)
        elif len(group) <= _SMALL_GROUP and group[0].own_words >= 3:
            twins.update({frozenset((a.venue.name, b.venue.name)) for a, b in combinations(group, 2) if _twins(a, b)})
    # A few papers go from a conference to a journal within the year; under two names of one venue, many do.
    context.aliases = {
        names for names, count in twins.items() if count >= max(_ALIAS_PAPERS, min(sizes[name] for name in names) / 5)
    }
    return context


def _same_title(papers: Sequence[Paper]) -> Iterator[list[Paper]]:
    counts = Counter(paper.title for paper in papers)
    groups = defaultdict(list)
    for paper in papers:
        if paper.title and counts[paper.title] > 1:
            groups[paper.title].append(paper)
    return iter(groups.values())


def _twins(a: Paper, b: Paper) -> bool:
    return (
        a.venue.name != b.venue.name
        and a.year == b.year
        and (a.volume == b.volume or not a.volume or not b.volume)
        and compare_bylines(a.byline, b.byline)[0] >= Overlap.MOST
    )
