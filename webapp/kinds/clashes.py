"""How far two texts contradict each other, from 0 to 1. It orders the audit sheet, and never decides a merge."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import fuzz, process

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_TYPO = 80
"""How alike, in per cent, a word and its misspelling are."""
_SHORTEST_WITH_A_TYPO = 4
_MOST_WORDS = 200
_FOR_REPLACED_WORDS, _FOR_ADDED_WORDS, _FOR_A_NUMBER = 0.3, 0.1, 0.25


def fold(text: str) -> str:
    """The text without letter case and accents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


@lru_cache(maxsize=256)
def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))


def unexplained(ours: tuple[str, ...], theirs: tuple[str, ...]) -> list[str]:
    """Our words that the other text lacks, allowing for typos and lost spaces."""
    known, joined = set(theirs), "".join(theirs)

    def explained(word: str) -> bool:
        if len(word) < _SHORTEST_WITH_A_TYPO or word.isdigit():
            return False
        return word in joined or process.extractOne(word, known, scorer=fuzz.ratio, score_cutoff=_TYPO) is not None

    return [word for word in ours[:_MOST_WORDS] if word not in known and not explained(word)]


def in_words(a: str, b: str) -> float:
    """How far the texts clash. Words that replace each other count more than added words, and numbers most of all."""
    left, right = words(a), words(b)
    if "".join(left) == "".join(right):
        return 0.0
    extra = unexplained(left, right), unexplained(right, left)
    if not any(extra):
        return 0.0
    share = sum(map(len, extra)) / min(len(left) + len(right), 2 * _MOST_WORDS)
    clash = _FOR_REPLACED_WORDS + share if all(extra) else _FOR_ADDED_WORDS + share / 2
    # A lone 1 is most often the mark of a footnote.
    if any(word.isdigit() and word != "1" for side in extra for word in side):
        clash += _FOR_A_NUMBER
    return min(clash, 1.0)
