"""How alike two findings are, and the signals that tie them: subject, passage, lines and chunks."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from webapp.engine.types import Evidence
from webapp.kinds.defects.similarity import Rarity, Vector, cosine, keys_of, level
from webapp.kinds.defects.terms import DefectTerm
from webapp.kinds.defects.values import distance
from webapp.kinds.findings.finding import Finding

NEAR = 10
"""The most lines between findings that are near each other."""
_FOR_NEARNESS = 0.05
_ONE_PASSAGE = 0.6
"""The share of the shorter quote's word pairs that the longer must hold."""


class Weighed(NamedTuple):
    """A finding, with its terms weighted by their rarity in the review."""

    finding: Finding
    whole: Vector
    title: Vector
    description: Vector
    quote: Vector
    phrases: frozenset[str]
    """Each two terms that follow each other in its quote."""


def weigh(findings: Sequence[Finding]) -> tuple[list[Weighed], Rarity]:
    wholes = [list(keys_of(one.title * 3 + one.description)) for one in findings]
    phrases = [[f"{x.key} {y.key}" for x, y in pairwise(one.quote)] for one in findings]
    quotes = [[*keys_of(one.quote), *its] for one, its in zip(findings, phrases, strict=True)]
    said, quoted = Rarity(wholes), Rarity(quotes)
    weighed = [
        Weighed(
            one,
            said.vector(wholes[n]),
            said.vector(keys_of(one.title)),
            said.vector(keys_of(one.description)),
            quoted.vector(quotes[n]),
            frozenset(phrases[n]),
        )
        for n, one in enumerate(findings)
    ]
    return weighed, said


def in_two_places(a: Finding, b: Finding) -> bool:
    """Whether their files, their lines or else their chunks show that the two are far from each other."""
    gap = a.location.gap(b.location)
    if gap is not None:
        return gap > NEAR
    if a.location.in_other_file(b.location):
        return True
    return bool(a.chunk and b.chunk and not a.chunk.adjoins(b.chunk))


def in_code(a: Finding, b: Finding) -> bool:
    return a.location.is_code or b.location.is_code


class FindingPair:
    def __init__(self, x: Weighed, y: Weighed, rarity: Rarity) -> None:
        self.x, self.y, self.rarity = x, y, rarity
        self.a, self.b = a, b = x.finding, y.finding
        self.gap = a.location.gap(b.location)
        self.near = self.gap is not None and self.gap <= NEAR
        self.far = in_two_places(a, b)
        self.adjacent = bool(a.chunk and b.chunk and a.chunk.adjoins(b.chunk) and a.spotter == b.spotter)
        self.titles, self.quotes = cosine(x.title, y.title), cosine(x.quote, y.quote)
        self.brief = a.brief or b.brief
        self.quoted = bool(a.passage and b.passage)
        self.similarity = (4 * cosine(x.whole, y.whole) + self.titles + self.quotes) / (5 + self.quoted)
        self.score = self.similarity + _FOR_NEARNESS * (self.near or self.adjacent)
        self.problems = a.problems & b.problems
        theirs = {term.key for term in b.subjects}
        self.subjects = list({term.key: term for term in a.subjects if term.key in theirs}.values())

    @cached_property
    def descriptions(self) -> float:
        return cosine(self.x.description, self.y.description)

    @cached_property
    def same_passage(self) -> bool:
        """Whether they quote one passage, or one claim that a document repeats, and not only the same words."""
        a, b = self.a, self.b
        if not self.same_quote or a.location.in_other_file(b.location):
            return False
        if self.near or (a.chunk and b.chunk and not self.far):
            return True
        if self.far and in_code(a, b):
            return False
        return bool(self.rare_subjects) or not (a.quotes_a_stock_phrase or b.quotes_a_stock_phrase)

    @cached_property
    def same_quote(self) -> bool:
        """One quote holds the other, or most of it."""
        short, long = sorted((self.a.passage, self.b.passage), key=len)
        if (len(short) >= 12 and short in long) or (len(short) >= 4 and short == long):
            return True
        x, y = self.x.phrases, self.y.phrases
        return len(x & y) >= max(4, _ONE_PASSAGE * min(len(x), len(y)))

    @property
    def rare_subjects(self) -> list[DefectTerm]:
        """A symbol that is used all through a paper says nothing of what two findings are about."""
        return [term for term in self.subjects if self.rarity.is_rare(term.key)]

    def signals(self) -> dict[str, str]:
        """Each signal's name and sentence, strongest first."""
        found = {}
        if subjects := self.rare_subjects:
            found["same subject"] = f"Both are about {', '.join(sorted(term.written for term in subjects)[:3])}."
        if self.same_passage:
            found["same passage"] = "They quote the same passage."
        if self.near:
            found["nearby"] = f"They are {distance(self.gap or 0)}."
        if self.adjacent:
            found["adjacent chunks"] = "One spotter found them in adjacent chunks."
        return found

    def evidence(self) -> tuple[Evidence, ...]:
        a, b, descriptions = self.a, self.b, self.descriptions
        return (
            Evidence(
                "title", level(a.texts[0], b.texts[0], self.titles >= 0.3 or bool(self.problems)), round(self.titles, 2)
            ),
            Evidence("description", level(a.texts[1], b.texts[1], descriptions >= 0.25), round(descriptions, 2)),
            Evidence("quoted_text", level(a.passage, b.passage, self.same_quote), round(self.quotes, 2)),
            Evidence("location", level(str(a.location), str(b.location), self.near)),
            Evidence("spotter", level(a.spotter, b.spotter)),
        )
