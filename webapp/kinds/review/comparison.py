"""When two findings are the same problem with the same subject."""

from typing import NamedTuple

from webapp.engine.types import Conflict, Evidence, Judgement, Level, Verdict
from webapp.kinds.defects.likeness import against, liken
from webapp.kinds.defects.lines import distance
from webapp.kinds.review.finding import Finding
from webapp.kinds.review.problems import ProblemType, in_common
from webapp.kinds.review.subjects import compare_subjects, same_passage

NEAR = 10
"""The most lines between findings that are near each other."""

RULES = {
    "same-problem": "Both report the same type of problem, with the same symbol, equation, passage or topic.",
    "same-wording": "They describe the problem in much the same words. Nearness and a shared subject lower the bar.",
    "maybe-same-problem": "They are alike, but may be two problems, or one problem with two subjects.",
    "other-subject": "They are about different symbols, equations, terms or passages.",
    "other-problem": "They report different problems.",
}

# The share of their wording that two findings need, what a signal takes off it, and the band below it for review.
_BAR, _FOR_SUBJECT, _FOR_NEARNESS, _BAND = 0.6, 0.15, 0.12, 0.17


class _Answer(NamedTuple):
    verdict: Verdict
    rule: str
    reason: str


def _unsure(why: str) -> _Answer:
    return _Answer("review", "maybe-same-problem", why)


class Pair:
    def __init__(self, a: Finding, b: Finding) -> None:
        self.a, self.b = a, b
        self.problem = in_common(a.types, b.types)
        self.subjects = compare_subjects(a, b, terms_only=bool(self.problem and self.problem.scope == "term"))
        self.same_passage = same_passage(a, b)
        self.gap = a.location.gap(b.location)
        self.near = self.gap is not None and self.gap <= NEAR
        self.adjacent = bool(a.chunk and b.chunk and a.chunk.adjoins(b.chunk) and a.spotter == b.spotter)
        # Words of a passage that both quote are its subject, and say nothing of what is wrong with it.
        subject = frozenset().union(*(name.parts for name in self.subjects.shared))
        self.subject_words = subject | (a.quote_gist & b.quote_gist if self.same_passage else frozenset())
        self.similarity = _dice(a.gist - self.subject_words, b.gist - self.subject_words)

    def judge(self) -> Judgement:
        verdict, rule, reason = self._answer()
        if verdict == "merge" and (doubt := self._doubt()):
            verdict, rule, reason = _unsure(f"They are alike, but {doubt}.")
        relation, signals = self.signals()
        confidence = {"merge": 0.8 + 0.19 * self.similarity, "review": 0.3 + 0.4 * self.similarity}
        return Judgement(
            verdict,
            rule,
            round(confidence.get(verdict, 1 - 0.3 * self.similarity), 2),
            " ".join((reason, *signals)),
            self._evidence(),
            relation if verdict == "separate" else "",
        )

    def signals(self) -> tuple[str, list[str]]:
        """The strongest signal's name, and a sentence for each. Any signal makes distinct findings related."""
        found = {}
        if self.subjects.shared:
            found["same subject"] = f"Both are about {', '.join(name.shown for name in self.subjects.shared[:3])}."
        if self.same_passage:
            found["same passage"] = "They quote the same passage."
        if self.near:
            found["nearby"] = f"They are {distance(self.gap or 0)}."
        if self.adjacent:
            found["adjacent chunks"] = "One spotter found them in adjacent chunks."
        return next(iter(found), ""), list(found.values())

    def _answer(self) -> _Answer:
        a, b = self.a, self.b
        if clash := self.subjects.clash:
            if self.problem and self.problem.scope == "passage" and self.same_passage and self.gap == 0:
                return _unsure(f"Both report {self.problem.label}, but they name {clash}.")
            return _Answer("separate", "other-subject", f"They are about different things: {clash}.")
        if self.problem:
            by_scope = {"term": self._of_term, "passage": self._of_passage, "paper": self._of_paper}
            return by_scope[self.problem.scope](self.problem)
        if a.types and b.types:
            labels = against(*(min(problem.label for problem in one.types) for one in (a, b)))
            overlap = in_common(a.types, b.side_types) or in_common(b.types, a.side_types)
            if overlap and (self.subjects.shared or self.same_passage):
                return _unsure(f"Both mention {overlap.label}, but their titles report {labels}.")
            return _Answer("separate", "other-problem", f"They report different problems: {labels}.")
        return self._by_wording()

    def _of_term(self, problem: ProblemType) -> _Answer:
        """The term is the subject, wherever it occurs."""
        x, y = self.a.title_gist, self.b.title_gist
        if self.subjects.shared or (x and x == y):
            return _same(problem)
        if x and y and not (x <= y or y <= x):
            return _Answer("separate", "other-subject", f"Both report {problem.label}, but not the same one.")
        named = any(name.sort != "equation" for name in (*self.a.subjects, *self.b.subjects))
        if self.same_passage and not named and self.similarity >= 0.5:
            return _same(problem)
        return self._perhaps(problem, bool(x & y) or self.same_passage)

    def _of_passage(self, problem: ProblemType) -> _Answer:
        """A paper may have many of these, so the passage or the claim must be the same."""
        a, b = self.a, self.b
        x, y = a.title_gist, b.title_gist
        if any(name.sort in ("equation", "result", "source") for name in self.subjects.shared):
            return _same(problem)
        if self.same_passage:
            two_parts = (x - y) & a.quote_gist and (y - x) & b.quote_gist
            return self._perhaps(problem, True) if two_parts else _same(problem)
        close = self.near or self.adjacent
        quotes = _cover(a.quote_gist, b.quote_gist)
        common = a.quote_gist & b.quote_gist
        if len(common) >= 2 and (quotes == 1 or (quotes >= (0.6 if close else 0.75) and not self._quotes_part())):
            return _same(problem)
        named = any(name.sort != "display" for name in self.subjects.shared)
        if _cover(x, y) == 1 or (named and not (x - y and y - x)):
            # A title tells which claim is meant only if the quotes bear it out, or there is none to ask.
            borne_out = named or x & y <= common or (len(x & y) >= 2 and not (a.passage and b.passage))
            if borne_out and (x == y or named or len(x & y) >= 2):
                return _same(problem)
        if self.gap == 0 and self.similarity >= 0.5 and not (a.passage and b.passage):
            return _same(problem)
        alike = len(common) >= 2 and quotes >= 0.5
        return self._perhaps(problem, alike or named or _cover(x, y) >= 0.5 or self.gap == 0)

    def _of_paper(self, problem: ProblemType) -> _Answer:
        """A paper has this once, unless the titles narrow it to different parts."""
        x, y = self.a.title_gist, self.b.title_gist
        if x <= self.b.gist or y <= self.a.gist or self.similarity >= self._bar():
            return _same(problem)
        return self._perhaps(problem, True)

    def _perhaps(self, problem: ProblemType, alike: bool) -> _Answer:
        if alike:
            return _unsure(f"Both report {problem.label}, but it may not be the same one.")
        return _Answer("separate", "other-subject", f"Both report {problem.label}, but not the same one.")

    def _by_wording(self) -> _Answer:
        a, b = self.a, self.b
        x, y = a.title_gist - self.subject_words, b.title_gist - self.subject_words
        shared = (a.gist & b.gist) - self.subject_words
        has_subject = bool(self.subjects.shared or self.same_passage)
        score = max(self.similarity, (self.similarity + _dice(x, y)) / 2)
        if _cover(x, y) == 1 and len(x & y) >= (1 if has_subject and x == y else 2):
            score = max(score, 0.45 + self.similarity / 2)
        alike = f"They share {score:.0%} of their wording"
        if score >= self._bar() and (len(shared) >= 2 or (has_subject and x and x == y)):
            if replaced := self._titles_part():
                return _unsure(f"{alike}, but their titles differ: {replaced}.")
            if not has_subject and not x & y and not a.quote_gist & b.quote_gist:
                return _unsure(f"{alike}, but nothing shows that they are about the same thing.")
            words = ", ".join([word for key, word in a.whole.spelling.items() if key in shared][:5])
            return _Answer("merge", "same-wording", f"They describe the same problem in like words ({words}).")
        if has_subject and a.title.sequence and set(a.title.sequence) == set(b.title.sequence):
            return _unsure("Their titles agree, but their descriptions do not.")
        if shared and score >= self._bar() - _BAND:
            return _unsure(f"{alike}, which is too little to be sure.")
        if has_subject and (self.near or self.adjacent) and a.spotter == b.spotter:
            return _unsure("They are worded differently, but may be one problem that a spotter met twice.")
        return _Answer("separate", "other-problem", RULES["other-problem"])

    def _bar(self) -> float:
        has_subject = bool(self.subjects.shared or self.same_passage)
        return _BAR - _FOR_SUBJECT * has_subject - _FOR_NEARNESS * (self.near or self.adjacent)

    def _titles_part(self) -> str:
        titles = liken(self.a.title, self.b.title)
        titles.only_a &= self.a.title_gist - self.b.gist
        titles.only_b &= self.b.title_gist - self.a.gist
        return titles.replacement()

    def _quotes_part(self) -> bool:
        return bool(liken(self.a.quote, self.b.quote).replacement())

    def _doubt(self) -> str:
        """What stops any merge."""
        if self.subjects.uneven:
            return "one is about more things than the other"
        # One problem can be put as "no baseline" or as "baseline needed", so a denial matters only in loose wording.
        difference = liken(self.a.title, self.b.title).contradiction(denials=not self.problem)
        return f"their titles differ: {difference}" if difference else ""

    def _evidence(self) -> tuple[Evidence, ...]:
        def level(x: object, y: object, close: bool = False) -> Level:
            return "missing" if not (x and y) else "equal" if x == y else "close" if close else "conflict"

        a, b = self.a, self.b
        titles = _dice(frozenset(a.title.sequence), frozenset(b.title.sequence))
        titles_agree = not self.subjects.clash and (titles >= 0.5 or bool(self.problem))
        return (
            Evidence("title", level(a.texts[0], b.texts[0], titles_agree), round(titles, 2)),
            Evidence("description", level(a.texts[1], b.texts[1], self.similarity >= 0.3), round(self.similarity, 2)),
            Evidence("quoted_text", level(a.passage, b.passage, self.same_passage)),
            Evidence("location", level(str(a.location), str(b.location), self.near)),
            Evidence("spotter", level(a.spotter, b.spotter)),
        )


def conflict(a: Finding, b: Finding) -> Conflict | None:
    """Keeps a finding that fits two others from tying together two subjects or two problems."""
    problem = in_common(a.types, b.types)
    if clash := compare_subjects(a, b, terms_only=bool(problem and problem.scope == "term")).clash:
        return Conflict(f"Two findings in these clusters are about different things: {clash}.")
    if a.types and b.types and not problem:
        return Conflict("Two findings in these clusters report different problems.")
    if difference := liken(a.title, b.title).contradiction(denials=False):
        return Conflict(f"Two titles in these clusters differ: {difference}.")
    return None


def _same(problem: ProblemType) -> _Answer:
    return _Answer("merge", "same-problem", f"Both report {problem.label}.")


def _dice(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)


def _cover(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / (min(len(a), len(b)) or 1)
