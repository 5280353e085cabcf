"""Compares abstracts, and the trial registrations that they cite."""

from functools import lru_cache
from itertools import filterfalse

from rapidfuzz import fuzz

from webapp.engine.types import Level
from webapp.kinds.papers.matching.language import language
from webapp.kinds.papers.matching.text import STOP_WORDS, vocabulary, words
from webapp.kinds.papers.reading import registers

SHORTEST = 100
"""The fewest characters in an abstract. Anything shorter is a placeholder or a copyright line."""

_READ = 600
_READ_FOR_A_KEY, _KEY_LENGTH = 140, 50
_LONGEST = 5000
_EQUAL, _CLOSE = 0.93, 0.8
_SAME_WORDS = 0.8
"""The share of the shorter abstract's words that another record of it has, in spite of headings and notices."""
_SNIPPET = 400
_LABELS = STOP_WORDS | vocabulary(
    "abstract background aim aims objective objectives purpose introduction context methods method results summary"
)


def _telling(text: str) -> str:
    return " ".join(filterfalse(_LABELS.__contains__, words(text)))


def opening(abstract: str) -> str:
    """A key that two records of one abstract are likely to share."""
    return _telling(abstract[:_READ_FOR_A_KEY])[:_KEY_LENGTH] if len(abstract) >= SHORTEST else ""


@lru_cache(maxsize=1 << 8)
def gist(abstract: str) -> str:
    """The telling words of an abstract's start. Its end is where databases cut it, or add a copyright notice."""
    return _telling(abstract[:_READ])


def compare_abstracts(a: str, b: str, to_the_end: bool = False) -> tuple[Level, float | None]:
    """Compare the starts of two abstracts. `to_the_end` reads on, since reports on one trial often start alike."""
    if len(a) < SHORTEST or len(b) < SHORTEST:
        return "missing", None
    if a == b:
        return "equal", 1.0
    gist_a, gist_b = gist(a), gist(b)
    length = min(len(gist_a), len(gist_b))
    if length < SHORTEST // 2:
        return "missing", None
    score = fuzz.ratio(gist_a[:length], gist_b[:length]) / 100
    if score >= _CLOSE:
        is_equal = score >= _EQUAL and (not to_the_end or _share_of_words(a, b) >= _SAME_WORDS)
        return "equal" if is_equal else "close", score
    if _is_snippet(a) or _is_snippet(b) or _language(a) != _language(b):
        return "missing", None
    return "conflict", score


_language = lru_cache(maxsize=1 << 8)(language)


def _is_snippet(text: str) -> bool:
    """Whether it is a search engine's few phrases from anywhere in the paper."""
    return len(text) < _SNIPPET and ("..." in text or "…" in text)


def _share_of_words(a: str, b: str) -> float:
    fewer, more = sorted((set(words(text[:_LONGEST])) - _LABELS for text in (a, b)), key=len)
    return len(fewer & more) / len(fewer)


def compare_trials(a: str, b: str) -> Level:
    """Whether two abstracts cite the same trial registration."""
    trials_a = registers.cited(a)
    if not trials_a:
        return "missing"
    trials_b = registers.cited(b)
    if not trials_b:
        return "missing"
    return "conflict" if set(trials_a).isdisjoint(trials_b) else "equal"
