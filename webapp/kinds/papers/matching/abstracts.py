"""Compares abstracts, and the trial registrations that they cite."""

import re
from functools import lru_cache
from itertools import filterfalse

from rapidfuzz import fuzz

from webapp.engine.types import Level
from webapp.kinds.papers.matching.text import STOP_WORDS, vocabulary, words

SHORTEST = 100
"""Characters. Anything shorter is a placeholder or a copyright line."""

_READ = 600
_LABELS = STOP_WORDS | vocabulary(
    "abstract background aim aims objective objectives purpose introduction context methods method results summary"
)
_TRIAL = re.compile(r"(?:NCT ?\d{8}|ISRCTN ?\d{8}|ACTRN ?\d{14}|DRKS\d{8}|UMIN\d{9}|ChiCTR[-A-Z]{0,5}\d{8,10})\b")


def _telling(text: str) -> str:
    return " ".join(filterfalse(_LABELS.__contains__, words(text)))


def opening(abstract: str) -> str:
    """A key that two records of one abstract are likely to share."""
    return _telling(abstract[:140])[:50] if len(abstract) >= SHORTEST else ""


@lru_cache(maxsize=1 << 8)
def gist(abstract: str) -> str:
    """The telling words of an abstract's start. Its end is where databases cut it, or add a copyright notice."""
    return _telling(abstract[:_READ])


def compare_abstracts(a: str, b: str) -> tuple[Level, float | None]:
    if len(a) < SHORTEST or len(b) < SHORTEST:
        return "missing", None
    if a == b:
        return "equal", 1.0
    gist_a, gist_b = gist(a), gist(b)
    length = min(len(gist_a), len(gist_b))
    if length < SHORTEST // 2:
        return "missing", None
    score = fuzz.ratio(gist_a[:length], gist_b[:length]) / 100
    if score >= 0.8:
        return "equal" if score >= 0.93 else "close", score
    # A search engine's snippet is a few phrases from anywhere in the paper.
    is_snippet = any(len(text) < 400 and ("..." in text or "…" in text) for text in (a, b))
    return ("missing", None) if is_snippet else ("conflict", score)


def compare_trials(a: str, b: str) -> Level:
    trials_a = {trial.replace(" ", "") for trial in _TRIAL.findall(a)}
    trials_b = {trial.replace(" ", "") for trial in _TRIAL.findall(b)} if trials_a else set()
    return "missing" if not trials_b else "conflict" if trials_a.isdisjoint(trials_b) else "equal"
