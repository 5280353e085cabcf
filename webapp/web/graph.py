"""Lays out the drawing of a cluster: its members on a ring, and the records that were kept out to its right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from webapp.engine.types import Decision

MOST_MEMBERS = 14
MOST_OUTSIDERS = 5


class Node(NamedTuple):
    record: int
    x: float
    y: float
    member: bool


class Edge(NamedTuple):
    a: Node
    b: Node
    decision: Decision


class Graph(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    edges: list[Edge]
    hidden: int


def lay_out(members: Sequence[int], decisions: Sequence[Decision]) -> Graph:
    """Where several decisions name one pair, the first is drawn."""
    inside, everyone = members[:MOST_MEMBERS], set(members)
    pairs: dict[frozenset[int], Decision] = {}
    for decision in decisions:
        pairs.setdefault(frozenset(decision[:2]), decision)
    others = list(dict.fromkeys(end for pair in pairs if not pair.isdisjoint(inside) for end in pair - everyone))
    outside = others[:MOST_OUTSIDERS]

    radius = 0 if len(inside) == 1 else max(52, 13 * len(inside))
    height = max(2 * radius + 70, 58 * len(outside) + 20)
    nodes = {}
    for position, record in enumerate(inside):
        # Starting at the top keeps a pair upright, so that no line to an outsider passes through a member.
        angle = 2 * math.pi * position / len(inside) - math.pi / 2
        x, y = 50 + radius + radius * math.cos(angle), height / 2 + radius * math.sin(angle)
        nodes[record] = Node(record, round(x, 1), round(y, 1), True)
    for position, record in enumerate(outside):
        nodes[record] = Node(record, 2 * radius + 200, round(height * (position + 0.5) / len(outside), 1), False)
    edges = [Edge(nodes[r.a], nodes[r.b], r) for pair, r in pairs.items() if pair <= nodes.keys()]
    hidden = len(members) + len(others) - len(nodes)
    return Graph(2 * radius + (250 if outside else 100), height, list(nodes.values()), edges, hidden)
