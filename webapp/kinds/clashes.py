"""How far two texts contradict each other, from 0 to 1. It orders the audit sheet, and never decides a merge."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import fuzz, process

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_TYPO = 80
_MOST_WORDS = 200


def fold(text: str) -> str:
    """Without letter case and accents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


@lru_cache(maxsize=256)
def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))


def unexplained(ours: tuple[str, ...], theirs: tuple[str, ...]) -> list[str]:
    """Our words that the other text lacks, allowing for typos and lost spaces."""
    known, joined = set(theirs), "".join(theirs)

    def explained(word: str) -> bool:
        if len(word) < 4 or word.isdigit():
            return False
        return word in joined or process.extractOne(word, known, scorer=fuzz.ratio, score_cutoff=_TYPO) is not None

    return [word for word in ours[:_MOST_WORDS] if word not in known and not explained(word)]


def in_words(a: str, b: str) -> float:
    """Words that replace each other count for more than words that one text adds, and numbers most of all."""
    left, right = words(a), words(b)
    if "".join(left) == "".join(right):
        return 0.0
    extra = unexplained(left, right), unexplained(right, left)
    if not any(extra):
        return 0.0
    share = sum(map(len, extra)) / min(len(left) + len(right), 2 * _MOST_WORDS)
    # A lone 1 is most often the mark of a footnote.
    numbers = any(word.isdigit() and word != "1" for side in extra for word in side)
    return min((0.3 + share if all(extra) else 0.1 + share / 2) + 0.25 * numbers, 1.0)
