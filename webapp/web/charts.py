"""Lays out the two drawings that need geometry: a cluster's links, and the overlap between searches."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from webapp.engine.types import Decision

_MOST_MEMBERS = 14
_MOST_OUTSIDERS = 5
# Lengths are in pixels.
_SMALLEST_RADIUS = 52
_RADIUS_PER_MEMBER = 13
_SIDE_MARGIN = 50
_RING_MARGINS = 70
_OUTSIDER_HEIGHT = 58
_OUTSIDER_MARGINS = 20
_OUTSIDER_DISTANCE = 150

_MOST_COMBINATIONS = 8
_LONGEST_NAME = 22
_SLANTED_LETTER_HEIGHT = 4.6
_COLUMN_WIDTH = 24
_ROW_HEIGHT = 26
_FIRST_COLUMN = 16
_NARROWEST = 460
_BARS_WIDTH = 300
_NUMBER_WIDTH = 64
_SHORTEST_BAR = 2


class Node(NamedTuple):
    record: int
    x: float
    y: float
    member: bool


class Edge(NamedTuple):
    a: Node
    b: Node
    decision: Decision


class LinkChart(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    edges: list[Edge]
    hidden: int
    """How many records found no room."""


def links(members: Sequence[int], decisions: Sequence[Decision]) -> LinkChart:
    """Put a cluster's members on a ring, and the records that were kept out in a column to its right."""
    first_decisions: dict[frozenset[int], Decision] = {}
    for decision in decisions:
        first_decisions.setdefault(frozenset((decision.a, decision.b)), decision)
    on_ring, all_members = members[:_MOST_MEMBERS], set(members)
    touching = [pair for pair in first_decisions if not pair.isdisjoint(on_ring)]
    outsiders = list(dict.fromkeys(record for pair in touching for record in pair - all_members))
    in_column = outsiders[:_MOST_OUTSIDERS]

    radius = max(_SMALLEST_RADIUS, _RADIUS_PER_MEMBER * len(on_ring)) if len(on_ring) > 1 else 0
    height = max(2 * radius + _RING_MARGINS, _OUTSIDER_HEIGHT * len(in_column) + _OUTSIDER_MARGINS)
    right_edge = _SIDE_MARGIN + 2 * radius + (_OUTSIDER_DISTANCE if in_column else 0)
    nodes = {}
    for position, record in enumerate(on_ring):
        # Starting at the top keeps a pair upright, so that no line to an outsider passes through a member.
        angle = 2 * math.pi * position / len(on_ring) - math.pi / 2
        x = _SIDE_MARGIN + radius + radius * math.cos(angle)
        y = height / 2 + radius * math.sin(angle)
        nodes[record] = Node(record, round(x, 1), round(y, 1), member=True)
    for position, record in enumerate(in_column):
        y = height * (position + 0.5) / len(in_column)
        nodes[record] = Node(record, right_edge, round(y, 1), member=False)
    edges = [Edge(nodes[one.a], nodes[one.b], one) for pair, one in first_decisions.items() if pair <= nodes.keys()]
    hidden = len(members) + len(outsiders) - len(nodes)
    return LinkChart(right_edge + _SIDE_MARGIN, height, list(nodes.values()), edges, hidden)


class OverlapRow(NamedTuple):
    """The papers that exactly these searches found."""

    searches: tuple[str, ...]
    papers: int
    y: float
    dots: list[int]
    """The x of each of its searches' columns."""
    bar_length: float


class OverlapChart(NamedTuple):
    width: int
    height: float
    top: float
    """Where the rows start, below the searches' names."""
    left: int
    """Where the bars start, to the right of the dots."""
    columns: dict[str, int]
    """The x of each search's column."""
    rows: list[OverlapRow]
    combinations: int
    row_height: int = _ROW_HEIGHT
    longest_name: int = _LONGEST_NAME


def overlap(overlaps: Mapping[tuple[str, ...], int], order: Iterable[str]) -> OverlapChart:
    """Lay out an UpSet plot of the commonest combinations, which come first in `overlaps`."""
    commonest = list(overlaps.items())[:_MOST_COMBINATIONS]
    named = [search for searches, _ in commonest for search in searches]
    in_order = [search for search in dict.fromkeys([*order, *named]) if search in named]
    columns = {search: _FIRST_COLUMN + _COLUMN_WIDTH * position for position, search in enumerate(in_order)}

    left = _FIRST_COLUMN + _COLUMN_WIDTH * len(columns)
    top = _ROW_HEIGHT + _SLANTED_LETTER_HEIGHT * min(max(map(len, columns)), _LONGEST_NAME)
    width = max(left + _BARS_WIDTH, _NARROWEST)
    length_of_a_paper = (width - left - _NUMBER_WIDTH) / max(overlaps.values())
    rows = [
        OverlapRow(
            searches=searches,
            papers=papers,
            y=round(top + _ROW_HEIGHT * (position + 0.5), 1),
            dots=[x for search, x in columns.items() if search in searches],
            bar_length=round(max(papers * length_of_a_paper, _SHORTEST_BAR), 1),
        )
        for position, (searches, papers) in enumerate(commonest)
    ]
    return OverlapChart(width, top + _ROW_HEIGHT * len(rows), top, left, columns, rows, len(overlaps))
