"""Tells how two titles differ: in spelling, by added words, or by words that replace others."""

import re
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, LCSseq

from webapp.kinds.papers.matching.text import STOP_WORDS, vocabulary


class Similarity(IntEnum):
    MISSING = 0
    DIFFERENT = 1
    LOOSE = 2
    """They share some words."""
    REWORDED = 3
    """They share most words, but each has some of its own, or the order differs."""
    EXTENDED = 4
    """One has all the words of the other, and more among them."""
    CONTAINED = 5
    """One is the other with something before or after it, such as a subtitle."""
    RESPELLED = 6
    EQUAL = 7


class Wording(NamedTuple):
    similarity: Similarity
    score: float
    shorter: str = ""
    numbers_differ: bool = False
    sequel: bool = False
    """The words that differ include one that marks another report of a study, or a negation."""
    narrowed: bool = False
    """They include one that names who was studied."""
    swapped: bool = False
    """A word or two stand in place of unlike ones, as "adult" does for "adolescent"."""


_NONE = Wording(Similarity.MISSING, 0.0)
_SEQUELS = vocabulary(
    "protocol rationale update updated revisited followup follow supplementary supplemental appendix dataset "
    "replication extension subgroup secondary interim pilot preliminary continued addendum not non no without"
)
_POPULATIONS = vocabulary(
    "children child adolescent adolescents adult adults elderly older women men infants mice rats"
)
_PREFIXES = vocabulary(
    "hyper hypo inter intra extra micro macro endo exo pre post non un in im de dis ab ad fe wo a bi uni"
)
_NUMBER = re.compile(r"\d+")


def compare_titles(a: str, b: str) -> Wording:
    if not a or not b:
        return _NONE
    if a == b:
        return Wording(Similarity.EQUAL, 1.0, a)
    if (len(b), b) < (len(a), a):
        a, b = b, a
    tight_a, tight_b = a.replace(" ", ""), b.replace(" ", "")
    if tight_a == tight_b:
        return Wording(Similarity.EQUAL, 1.0, a)

    all_a, all_b = set(a.split()), set(b.split())
    words_a, words_b = all_a - STOP_WORDS or all_a, all_b - STOP_WORDS or all_b
    ratio = fuzz.ratio(tight_a, tight_b) / 100
    if ratio < 0.6 and 4 * len(words_a & words_b) < min(len(words_a), len(words_b)):
        return Wording(Similarity.DIFFERENT, ratio, a)

    only_a, only_b = _unmatched(words_a - all_b, a, tight_b), _unmatched(words_b - all_a, b, tight_a)
    respelled = _typos(only_a, only_b) | _plurals(only_a, all_b) | _plurals(only_b, all_a)
    only_a, only_b = only_a - respelled, only_b - respelled
    # Text taken from a PDF often ends in the mark of its first footnote.
    for mine, title, theirs in ((only_a, a, only_b), (only_b, b, only_a)):
        if theirs and title.endswith(" 1") and not any(word.isdigit() for word in theirs):
            mine.discard("1")
    # "A" is a stop word, except where it stands against another letter, as in "hepatitis A" and "hepatitis B".
    for mine, my_words, theirs, their_words in ((only_a, all_a, only_b, all_b), (only_b, all_b, only_a, all_a)):
        if any(len(word) == 1 and word.isalpha() for word in theirs):
            mine |= {word for word in my_words - their_words if len(word) == 1}
    shared = max(len(words_a) - len(only_a), 0)
    score = 2 * shared / (2 * shared + len(only_a) + len(only_b) or 1)
    swapped = False
    if only_a and only_b:
        swapped = len(only_a) <= 2 and len(only_b) <= 2 and not _garbled(only_a, only_b)
        if ratio >= 0.9 and not swapped:
            score = max(score, 0.8)
        similarity = Similarity.REWORDED if score >= 0.6 else Similarity.LOOSE if score >= 0.3 else Similarity.DIFFERENT
    elif not only_a and not only_b:
        in_order = _in_order(a, b) or fuzz.partial_ratio(tight_a, tight_b) >= 95
        similarity, score = Similarity.RESPELLED if in_order else Similarity.REWORDED, ratio
    elif tight_a in tight_b or fuzz.partial_ratio(tight_a, tight_b) >= 94:
        similarity = Similarity.CONTAINED
    else:
        similarity = Similarity.EXTENDED
    numbers_a, numbers_b = set(_NUMBER.findall(a)), set(_NUMBER.findall(b))
    numbers_differ = bool(numbers_a - numbers_b and numbers_b - numbers_a and only_a and only_b)
    differing = only_a | only_b
    sequel = not _SEQUELS.isdisjoint(differing) or (b[:-2] == a and b[-1] in "23456789")
    narrowed = not _POPULATIONS.isdisjoint(differing)
    return Wording(similarity, score, a, numbers_differ, sequel, narrowed, swapped)


def _garbled(only_a: set[str], only_b: set[str]) -> bool:
    """Whether the words that differ look like a scanner's misreading. One for one, they may well be real words."""
    if len(only_a) == len(only_b) == 1 or any(_are_opposites(a, b) for a in only_a for b in only_b):
        return False
    return all(max(fuzz.partial_ratio(a, b) for b in only_b) >= 70 and len(a) > 2 for a in only_a)


def _unmatched(candidates: set[str], title: str, other: str) -> set[str]:
    """Leave out the words that the other title has too, but split or run together with a neighbour."""
    if not candidates:
        return candidates
    sequence = ["^", *title.split(), "$"]
    other = f"^{other}$"
    found = {
        word
        for before, word, after in zip(sequence, sequence[1:], sequence[2:], strict=False)
        if word in candidates and (before[-3:] + word + after[:3]) in other
    }
    return candidates - found


def _plurals(mine: set[str], theirs: set[str]) -> set[str]:
    return {
        word for word in mine if len(word) > 2 and (word + "s" in theirs or (word[-1] == "s" and word[:-1] in theirs))
    }


def _typos(only_a: set[str], only_b: set[str]) -> set[str]:
    """The words, of either title, that misspell a word of the other."""
    found: set[str] = set()
    for word in only_a:
        for other in only_b:
            if (distance := OSA.distance(word, other)) <= 2:
                short, long = sorted((word, other), key=len)
                if _is_typo(short, long, distance):
                    found.update((word, other))
    return found


def _is_typo(short: str, long: str, distance: int) -> bool:
    if len(short) < 3 or _NUMBER.findall(short) != _NUMBER.findall(long) or _are_opposites(short, long):
        return False
    if short.replace("l", "i") == long.replace("l", "i") or (distance == 1 and len(short) < len(long)):
        return True
    # Real words often differ in their first letter only, or in two letters: Gambia and Zambia, Austria and Australia.
    return short[0] == long[0] and len(long) >= (5 if distance == 1 else 11)


def _are_opposites(a: str, b: str) -> bool:
    stems_a, stems_b = ({word.removeprefix(prefix) for prefix in _PREFIXES} for word in (a, b))
    return not stems_a.isdisjoint(stems_b)


def _in_order(a: str, b: str) -> bool:
    """Whether the words that both have come in one order: "sleep on pain" is not "pain on sleep"."""
    shared = set(a.split()) & set(b.split()) - (STOP_WORDS - {"from", "to"})
    first, second = ([*dict.fromkeys(word for word in title.split() if word in shared)] for title in (a, b))
    return LCSseq.similarity(first, second) == len(first)
