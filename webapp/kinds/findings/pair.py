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
"""What the score gains if two findings are near each other."""
_TITLE_WEIGHT = 3
"""How many times a title's terms count among all the words of a finding."""
_WHOLE_WEIGHT = 4
"""What all the words weigh in the similarity, beside 1 for the titles and 1 for the quotes."""
_CLOSE_TITLES, _CLOSE_DESCRIPTIONS = 0.3, 0.25
_SHORTEST_QUOTE, _SHORTEST_PART_OF_A_QUOTE = 4, 12
"""Both in characters."""
_FEWEST_PHRASES = 4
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
    wholes = [list(keys_of(finding.title * _TITLE_WEIGHT + finding.description)) for finding in findings]
    phrases = [[f"{first.key} {second.key}" for first, second in pairwise(finding.quote)] for finding in findings]
    quotes = [[*keys_of(finding.quote), *its] for finding, its in zip(findings, phrases, strict=True)]
    said, quoted = Rarity(wholes), Rarity(quotes)
    weighed = [
        Weighed(
            finding,
            said.vector(wholes[at]),
            said.vector(keys_of(finding.title)),
            said.vector(keys_of(finding.description)),
            quoted.vector(quotes[at]),
            frozenset(phrases[at]),
        )
        for at, finding in enumerate(findings)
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
    """Two findings, with the measures and the signals that the rules read."""

    def __init__(self, weighed_a: Weighed, weighed_b: Weighed, rarity: Rarity) -> None:
        a, b = weighed_a.finding, weighed_b.finding
        self.a, self.b = a, b
        self.weighed_a, self.weighed_b = weighed_a, weighed_b
        self.rarity = rarity
        self.gap = a.location.gap(b.location)
        self.near = self.gap is not None and self.gap <= NEAR
        self.far = in_two_places(a, b)
        self.adjacent = bool(a.chunk and b.chunk and a.chunk.adjoins(b.chunk) and a.spotter == b.spotter)
        self.brief = a.brief or b.brief
        self.quoted = bool(a.passage and b.passage)
        self.titles = cosine(weighed_a.title, weighed_b.title)
        self.quotes = cosine(weighed_a.quote, weighed_b.quote)
        total = _WHOLE_WEIGHT * cosine(weighed_a.whole, weighed_b.whole) + self.titles + self.quotes
        self.similarity = total / (_WHOLE_WEIGHT + (2 if self.quoted else 1))
        self.score = self.similarity + (_FOR_NEARNESS if self.near or self.adjacent else 0)
        self.problems = a.problems & b.problems
        theirs = {term.key for term in b.subjects}
        self.subjects = list({term.key: term for term in a.subjects if term.key in theirs}.values())

    @cached_property
    def descriptions(self) -> float:
        return cosine(self.weighed_a.description, self.weighed_b.description)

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
        """Whether one quote holds the other, or most of it."""
        short, long = sorted((self.a.passage, self.b.passage), key=len)
        if short in long and len(short) >= (_SHORTEST_QUOTE if short == long else _SHORTEST_PART_OF_A_QUOTE):
            return True
        phrases_a, phrases_b = self.weighed_a.phrases, self.weighed_b.phrases
        return len(phrases_a & phrases_b) >= max(_FEWEST_PHRASES, _ONE_PASSAGE * min(len(phrases_a), len(phrases_b)))

    @property
    def rare_subjects(self) -> list[DefectTerm]:
        """The shared subjects that are rare. A symbol that is used all through a paper ties nothing together."""
        return [term for term in self.subjects if self.rarity.is_rare(term.key)]

    def signals(self) -> dict[str, str]:
        """Each signal's name and sentence, strongest first."""
        found = {}
        subjects = self.rare_subjects
        if subjects:
            found["same subject"] = f"Both are about {', '.join(sorted(term.written for term in subjects)[:3])}."
        if self.same_passage:
            found["same passage"] = "They quote the same passage."
        if self.near:
            found["nearby"] = f"They are {distance(self.gap or 0)}."
        if self.adjacent:
            found["adjacent chunks"] = "One spotter found them in adjacent chunks."
        return found

    def evidence(self) -> tuple[Evidence, ...]:
        a, b = self.a, self.b
        titles = level(a.texts.title, b.texts.title, self.titles >= _CLOSE_TITLES or bool(self.problems))
        descriptions = level(a.texts.description, b.texts.description, self.descriptions >= _CLOSE_DESCRIPTIONS)
        return (
            Evidence("title", titles, round(self.titles, 2)),
            Evidence("description", descriptions, round(self.descriptions, 2)),
            Evidence("quoted_text", level(a.passage, b.passage, self.same_quote), round(self.quotes, 2)),
            Evidence("location", level(str(a.location), str(b.location), self.near)),
            Evidence("spotter", level(a.spotter, b.spotter)),
        )
