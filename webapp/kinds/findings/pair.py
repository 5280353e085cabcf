"""The signals between two findings: their subject, their place and their chunks."""

from collections.abc import Set

from webapp.engine.types import Evidence
from webapp.kinds.defects.lines import distance
from webapp.kinds.defects.similarity import level
from webapp.kinds.findings.finding import Finding
from webapp.kinds.findings.problems import in_common
from webapp.kinds.findings.subjects import compare_subjects, same_passage

NEAR = 10
"""The most lines between findings that are near each other."""


class Pair:
    def __init__(self, a: Finding, b: Finding) -> None:
        self.a, self.b = a, b
        self.problem = in_common(a.types, b.types)
        self.subjects = compare_subjects(a, b, terms_only=bool(self.problem and self.problem.scope == "term"))
        self.same_passage = same_passage(a, b)
        self.has_subject = bool(self.subjects.shared) or self.same_passage
        self.gap = a.location.gap(b.location)
        self.near = self.gap is not None and self.gap <= NEAR
        self.adjacent = bool(a.chunk and b.chunk and a.chunk.adjoins(b.chunk) and a.spotter == b.spotter)
        self.close = self.near or self.adjacent
        # Words of a passage that both quote are its subject, and say nothing of what is wrong with it.
        quoted = a.quote_gist & b.quote_gist if self.same_passage else frozenset()
        self.subject_words = quoted.union(*(name.parts for name in self.subjects.shared))
        self.similarity = dice(a.gist - self.subject_words, b.gist - self.subject_words)

    @property
    def has_common_ground(self) -> bool:
        """Without it, the two can be neither merged, nor reviewed, nor related."""
        alike = self.similarity >= 0.4 or not self.a.title_gist.isdisjoint(self.b.title_gist)
        return self.has_subject or self.close or bool(self.problem) or alike

    def signals(self) -> dict[str, str]:
        """Each signal's name and sentence, strongest first. Any signal makes distinct findings related."""
        found = {}
        if self.subjects.shared:
            found["same subject"] = f"Both are about {', '.join(name.shown for name in self.subjects.shared[:3])}."
        if self.same_passage:
            found["same passage"] = "They quote the same passage."
        if self.near:
            found["nearby"] = f"They are {distance(self.gap or 0)}."
        if self.adjacent:
            found["adjacent chunks"] = "One spotter found them in adjacent chunks."
        return found

    def evidence(self) -> tuple[Evidence, ...]:
        a, b = self.a, self.b
        titles = dice(set(a.title.sequence), set(b.title.sequence))
        titles_agree = not self.subjects.clash and (titles >= 0.5 or bool(self.problem))
        descriptions_agree = self.similarity >= 0.3 or bool(self.problem)
        return (
            Evidence("title", level(a.texts[0], b.texts[0], titles_agree), round(titles, 2)),
            Evidence("description", level(a.texts[1], b.texts[1], descriptions_agree), round(self.similarity, 2)),
            Evidence("quoted_text", level(a.passage, b.passage, self.same_passage)),
            Evidence("location", level(str(a.location), str(b.location), self.near)),
            Evidence("spotter", level(a.spotter, b.spotter)),
        )


def dice(a: Set[str], b: Set[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)


def cover(a: Set[str], b: Set[str]) -> float:
    """How much of the smaller set the larger one holds."""
    return len(a & b) / (min(len(a), len(b)) or 1)
