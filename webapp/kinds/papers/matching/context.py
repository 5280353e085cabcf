"""What a project as a whole says about titles, venues and DOIs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import Overlap, compare_bylines
from webapp.kinds.papers.matching.stages import Stage
from webapp.kinds.papers.matching.venues import Venue, VenueMatch, compare_venues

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
    repeated_titles: set[str] = field(default_factory=set)
    """Titles that two catalogues give, as their two spellings of the venue show."""
    aliases: set[frozenset[VenueName]] = field(default_factory=set)
    counterparts: dict[str, set[str]] = field(default_factory=dict)
    """For a spelling of a venue, the other spellings under which most of its papers turn up too."""
    established: set[VenueName] = field(default_factory=set)
    """Venues with so many records that another name for them would have shown itself."""

    def catalogues(self, a: Paper, b: Paper) -> Literal["one", "two", "unknown"]:
        """Where two catalogues cover a venue, each one's spelling of it tells which of them a record came from."""
        spelling_a, spelling_b = a.data.get("journal", ""), b.data.get("journal", "")
        counterparts = self.counterparts.get(spelling_a, ())
        return (
            "two" if spelling_b in counterparts else "one" if counterparts and spelling_a == spelling_b else "unknown"
        )

    def venue_match(self, a: Venue, b: Venue) -> VenueMatch:
        by_name = compare_venues(a, b)
        if by_name in (VenueMatch.MISSING, VenueMatch.SAME):
            return by_name
        if frozenset((a.name, b.name)) in self.aliases:
            return VenueMatch.SAME
        if a.name in self.established and b.name in self.established and not (a.is_cut or b.is_cut):
            return VenueMatch.DISTINCT if by_name == VenueMatch.UNLIKE or a.is_journal != b.is_journal else by_name
        return by_name


def survey(papers: Sequence[Paper]) -> Context:
    context = Context()
    names: Counter[frozenset[VenueName]] = Counter()
    spellings: Counter[frozenset[str]] = Counter()
    for group in _same_title(papers):
        if len(group) >= _RECURRING and _recurs(group):
            context.columns.add(group[0].title)
        elif len({paper.data.get("journal") for paper in group if paper.venue.name}) > 1:
            context.repeated_titles.add(group[0].title)
            if len(group) <= _SMALL_GROUP and group[0].own_words >= 3:
                twins = [(a, b) for a, b in combinations(group, 2) if _are_twins(a, b)]
                names.update({frozenset((a.venue.name, b.venue.name)) for a, b in twins})
                spellings.update({frozenset((a.data["journal"], b.data["journal"])) for a, b in twins})

    sizes = Counter(paper.venue.name for paper in papers)
    context.established = {name for name, size in sizes.items() if size >= _ESTABLISHED}
    # A few papers go from a conference to a journal within the year; under two names of one venue, many do.
    context.aliases = {
        pair for pair, count in names.items() if count >= max(_ALIAS_PAPERS, min(sizes[name] for name in pair) / 5)
    }
    uses = Counter(paper.data.get("journal") for paper in papers)
    for (one, other), count in spellings.items():
        if count >= max(_ESTABLISHED, uses[one] / 2, uses[other] / 2):
            context.counterparts.setdefault(one, set()).add(other)
            context.counterparts.setdefault(other, set()).add(one)
    return context


def _recurs(group: list[Paper]) -> bool:
    issues: dict[VenueName, set[object]] = defaultdict(set)
    years: dict[VenueName, set[object]] = defaultdict(set)
    for paper in group:
        if paper.place.issue and not paper.is_cochrane:
            issues[paper.venue.name].add(paper.place[:2])
        if paper.year and paper.venue.name and paper.stage == Stage.PUBLISHED and not paper.is_cochrane:
            years[paper.venue.name].add(paper.year)
    return any(len(seen) >= _RECURRING for seen in (*issues.values(), *years.values()))


def _same_title(papers: Sequence[Paper]) -> Iterator[list[Paper]]:
    counts = Counter(paper.title for paper in papers)
    groups = defaultdict(list)
    for paper in papers:
        if paper.title and counts[paper.title] > 1:
            groups[paper.title].append(paper)
    return iter(groups.values())


def _are_twins(a: Paper, b: Paper) -> bool:
    return (
        "" != a.data.get("journal", "") != b.data.get("journal", "") != ""
        and a.year == b.year
        and (a.place.volume == b.place.volume or not a.place.volume or not b.place.volume)
        and compare_bylines(a.byline, b.byline)[0] >= Overlap.MOST
    )
