"""Tells how two titles differ: in spelling, by added words, or by words that replace others."""

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import filterfalse, pairwise
from operator import itemgetter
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


class TitleLikeness(NamedTuple):
    similarity: Similarity
    score: float
    shorter: str = ""
    numbers_differ: bool = False
    sequel: bool = False
    """Whether the words that differ include one that marks another report of a study, or a negation."""
    narrowed: bool = False
    """Whether they include one that names who was studied, or makes it a survey."""
    swapped: bool = False
    """Whether words stand in place of unlike ones, as "adult" does for "adolescent"."""
    unmatched: tuple[Collection[str], Collection[str]] = ((), ())
    """The words of each that the other lacks."""
    in_order: bool = True

    @property
    def is_unlike(self) -> bool:
        return Similarity.MISSING < self.similarity < Similarity.REWORDED

    @property
    def is_miscopied(self) -> bool:
        """Whether each word that one lacks resembles a word of the other, as after copying by hand or editing."""
        fewer, more = sorted(self.unmatched, key=len)
        return all(any(_resembles(word, other) for other in more) for word in fewer)

    @property
    def is_marked(self) -> bool:
        return self.numbers_differ or self.sequel or self.narrowed or self.swapped


_NONE = TitleLikeness(Similarity.MISSING, 0.0)
# Shares of the two titles' words that both have.
_SOME_WORDS = 0.3
_MOST_WORDS = 0.6
_NEARLY_ALL_WORDS = 0.8
# Shares of their letters.
_MOST_LETTERS = 0.6
_NEARLY_ALL_LETTERS = 0.9
# How alike, in per cent, one text must be to a stretch of another.
_IN_ORDER = 95
_CONTAINED = 94
_MISREAD = 70
# The fewest letters in a word in which one wrong letter is a typo, and in which two are.
_WORD_FOR_ONE_TYPO = 5
_WORD_FOR_TWO_TYPOS = 11

_SEQUELS = vocabulary(
    "protocol rationale update updated revisited followup follow supplementary supplemental appendix dataset "
    "replication extension subgroup secondary interim pilot preliminary continued addendum not non no without"
)
_POPULATIONS = vocabulary(
    "children child adolescent adolescents adult adults elderly older women men infants mice rats "
    "survey overview tutorial"
)
# One of these in place of another leaves the subject as it was.
_GENERAL = vocabulary(
    "algorithm analysis application approach assessment effect effectiveness efficacy evaluation execution framework "
    "impact influence investigation method methodology model processing strategy study system technique"
)
_PREFIXES = vocabulary(
    "hyper hypo inter intra extra micro macro endo exo pre post non un in im de dis ab ad fe wo a bi uni"
)
_WITHOUT_DIRECTION = STOP_WORDS - {"from", "to"}
_LIGATURE = re.compile("ffi|ffl|ff|fi|fl")
_ENDING = re.compile("(?:ation|ion|ate|ing|ive|ical|ic|al|ed|ies|ices|exes|ex|es|ly|y|e|s)$")
_PLURAL = re.compile("(?:(?<=ch)e)?s$")
_NUMBER = re.compile(r"\d+")


class _Title(NamedTuple):
    tight: str
    """Without its spaces."""
    sequence: list[str]
    words: set[str]
    content: list[str]
    """Its words but for stop words."""
    initials: str


@lru_cache(maxsize=1 << 8)
def _split(title: str) -> _Title:
    """A title's words. Pairs come in order of title, so the last few titles are wanted again."""
    sequence = title.split()
    content = list(filterfalse(STOP_WORDS.__contains__, sequence))
    return _Title("".join(sequence), sequence, set(sequence), content, "".join(map(itemgetter(0), content)))


def compare_titles(a: str, b: str) -> TitleLikeness:
    if not a or not b:
        return _NONE
    if a == b:
        return TitleLikeness(Similarity.EQUAL, 1.0, a)
    if (len(b), b) < (len(a), a):
        a, b = b, a
    short, long = _split(a), _split(b)
    tight_a, tight_b = short.tight, long.tight
    if tight_a == tight_b:
        return TitleLikeness(Similarity.EQUAL, 1.0, a)

    all_a, all_b = short.words, long.words
    words_a, words_b = all_a - STOP_WORDS or all_a, all_b - STOP_WORDS or all_b
    ratio = fuzz.ratio(tight_a, tight_b) / 100
    if ratio < _MOST_LETTERS and 4 * len(words_a & words_b) < min(len(words_a), len(words_b)):
        return TitleLikeness(Similarity.DIFFERENT, 0.0, a, unmatched=(words_a - all_b, words_b - all_a))

    only_a, only_b = _differing(short, words_a - all_b, long, words_b - all_a)
    shared = max(len(words_a) - len(only_a), 0)
    score = 2 * shared / (2 * shared + len(only_a) + len(only_b) or 1)
    if only_a and only_b and score < _MOST_WORDS and ratio < _NEARLY_ALL_LETTERS:
        similarity = Similarity.LOOSE if score >= _SOME_WORDS else Similarity.DIFFERENT
        return TitleLikeness(similarity, score, a, unmatched=(only_a, only_b))
    orders = _shared_words(short, long)
    swapped, in_order = False, orders[0] == orders[1]
    if only_a and only_b:
        in_one_slot = not _neighbours(only_a, short).isdisjoint(_neighbours(only_b, long))
        swapped = in_one_slot and not _garbled(only_a, only_b)
        if ratio >= _NEARLY_ALL_LETTERS and not swapped:
            score = max(score, _NEARLY_ALL_WORDS)
        similarity = Similarity.REWORDED if score >= _MOST_WORDS else Similarity.LOOSE
    elif not only_a and not only_b:
        in_order = in_order or fuzz.partial_ratio(tight_a, tight_b) >= _IN_ORDER
        if in_order:
            similarity, score = Similarity.RESPELLED, ratio
        else:
            similarity = Similarity.EXTENDED if _rotated(*orders) else Similarity.REWORDED
            score = _NEARLY_ALL_WORDS
    elif tight_a in tight_b or fuzz.partial_ratio(tight_a, tight_b) >= _CONTAINED:
        similarity = Similarity.CONTAINED
    else:
        similarity = Similarity.EXTENDED if in_order or _rotated(*orders) else Similarity.REWORDED
    numbers_differ = bool(only_a and only_b) and _numbers_differ(a, b)
    differing = only_a | only_b
    adds_a_number = b[:-2] == a and b[-1] in "23456789"
    sequel = adds_a_number or not _SEQUELS.isdisjoint(differing)
    narrowed = not _POPULATIONS.isdisjoint(differing)
    return TitleLikeness(similarity, score, a, numbers_differ, sequel, narrowed, swapped, (only_a, only_b), in_order)


def _differing(a: _Title, only_a: set[str], b: _Title, only_b: set[str]) -> tuple[set[str], set[str]]:
    """Of the words that only one title has, those that no other spelling explains."""
    only_a, only_b = _unmatched(only_a, a, b.tight), _unmatched(only_b, b, a.tight)
    respelled = _typos(only_a, only_b)
    respelled.update(_plurals_and_acronyms(only_a, b), _plurals_and_acronyms(only_b, a))
    only_a, only_b = only_a - respelled, only_b - respelled
    sides = (a, only_a, b, only_b), (b, only_b, a, only_a)
    # Text taken from a PDF often ends in the mark of its first footnote.
    for title, own, _, theirs in sides:
        has_mark = title.sequence[-1] == "1" and len(title.sequence) > 1
        if has_mark and theirs and not any(word.isdigit() for word in theirs):
            own.discard("1")
    # "A" is a stop word, except where it stands against another letter, as in "hepatitis A" and "hepatitis B".
    for title, own, other, theirs in sides:
        if 1 in map(len, filter(str.isalpha, theirs)):
            own |= {word for word in title.words - other.words if len(word) == 1}
    return only_a, only_b


def _numbers_differ(a: str, b: str) -> bool:
    numbers_a, numbers_b = set(_NUMBER.findall(a)), set(_NUMBER.findall(b))
    return bool(numbers_a - numbers_b and numbers_b - numbers_a)


def _neighbours(own: set[str], title: _Title) -> set[tuple[str, str]]:
    """What stands on each side of these words."""
    sequence = ["^", *[word for word in title.sequence if word in own or word not in STOP_WORDS], "$"]
    steps = [(left, right) for left, right in pairwise(sequence) if (left in own) != (right in own)]
    return {("", right) if left in own else (left, "") for left, right in steps}


def _garbled(only_a: set[str], only_b: set[str]) -> bool:
    """Whether the words that differ look like a scanner's misreading. One for one, they may well be real words."""
    return (
        len(only_a) + len(only_b) > 2
        and all(len(a) > 2 and any(fuzz.partial_ratio(a, b) >= _MISREAD for b in only_b) for a in only_a)
        and not any(_are_opposites(a, b) for a in only_a for b in only_b)
    )


def _unmatched(candidates: set[str], title: _Title, other: str) -> set[str]:
    """The candidates, without those that the other title has too, but split or run together with a neighbour."""
    within = set(filter(other.__contains__, candidates))
    if not within:
        return candidates
    sequence = ["^", *title.sequence, "$"]
    other = f"^{other}$"
    found = {
        word
        for before, word, after in zip(sequence, sequence[1:], sequence[2:], strict=False)
        if word in within and (before[-3:] + word + after[:3]) in other
    }
    return candidates - found


def _plurals_and_acronyms(candidates: set[str], other: _Title) -> Iterator[str]:
    """The words that the other title has in the plural or singular, or as the initials of a phrase, and that phrase."""
    _, _, theirs, phrase, initials = other
    for word in candidates:
        if len(word) > 2:
            singular = word.removesuffix("s")
            if word + "s" in theirs or (word[-1] == "s" and singular in theirs):
                yield word
            if singular not in initials:
                continue
            letters = word if word in initials else singular
            if len(letters) > 2:
                at = initials.find(letters)
                yield from (word, *phrase[at : at + len(letters)])


def _typos(only_a: set[str], only_b: set[str]) -> set[str]:
    """The words, of either title, that misspell a word of the other."""
    found: set[str] = set()
    for short, long, distance in _near_words(only_a, only_b):
        if _is_typo(short, long, distance):
            found.update((short, long))
    return found


def _near_words(only_a: set[str], only_b: set[str]) -> Iterator[tuple[str, str, int]]:
    """Each two words that are few edits apart, the shorter first, and the number of those edits."""
    for word in only_a:
        for other in only_b:
            distance = OSA.distance(word, other)
            if distance <= 3 and 2 * distance <= len(word) + 1:
                short, long = sorted((word, other), key=len)
                yield short, long, distance


def _is_typo(short: str, long: str, distance: int) -> bool:
    if len(short) < 3 or _NUMBER.findall(short) != _NUMBER.findall(long) or _are_opposites(short, long):
        return False
    if _is_plain_slip(short, long, distance):
        return True
    # Real words often differ in their first letter only, or in two letters: Gambia and Zambia, Austria and Australia.
    shortest = _WORD_FOR_ONE_TYPO if distance == 1 else _WORD_FOR_TWO_TYPOS
    return distance <= 2 and short[0] == long[0] and len(long) >= shortest


def _is_plain_slip(short: str, long: str, distance: int) -> bool:
    """Whether the two differ in a way that seldom makes another word: an ending, a lost letter or a misreading."""
    if len(short) > 4 and long.removeprefix(short) in ("es", "al", "ed", "ing"):
        return True
    if distance == 1 and len(short) < len(long):
        return True
    # A scanner confuses i with l and m with rn, and text from a PDF loses its ligatures.
    return _as_scanned(short) in (_as_scanned(long), _as_scanned(_LIGATURE.sub("", long)))


def has_lookalikes(a: str, b: str) -> bool:
    """Whether what passes for a typo has other letters, as "nitrite" has beside "nitrate", and so may be a word."""
    words_a, words_b = _split(a).words, _split(b).words
    for short, long, distance in _near_words(words_a - words_b, words_b - words_a):
        has_same_letters = sorted(short.replace("z", "s")) == sorted(long.replace("z", "s"))
        is_slip = has_same_letters or _is_plain_slip(short, long, distance) or _resembles(short, long)
        if _is_typo(short, long, distance) and not is_slip:
            return True
    return False


def _resembles(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    if all(word in _GENERAL or _PLURAL.sub("", word.replace("ies", "y")) in _GENERAL for word in (a, b)):
        return True
    # Other words that look alike are often real ones, as Niger and Nigeria are.
    is_abbreviation = (
        1 < len(short) < 5 and len(long) > 7 and short[0] == long[0] and LCSseq.similarity(a, b) == len(short)
    )
    return is_abbreviation or _ENDING.sub("", a) == _ENDING.sub("", b)


def _as_scanned(word: str) -> str:
    return word.replace("l", "i").replace("rn", "m")


def _are_opposites(a: str, b: str) -> bool:
    return a[-1] == b[-1] and not _stems(a).isdisjoint(_stems(b))


def _stems(word: str) -> set[str]:
    return {word.removeprefix(prefix) for prefix in _PREFIXES} | {word}


def _rotated(first: list[str], second: list[str]) -> bool:
    """Whether the title and the subtitle have changed places."""
    return len(first) > 3 and " ".join(second) in " ".join(first * 2)


def _shared_words(a: _Title, b: _Title) -> tuple[list[str], list[str]]:
    """The words of both titles, in the order of each: "sleep on pain" is not "pain on sleep"."""
    is_shared = (a.words & b.words - _WITHOUT_DIRECTION).__contains__
    return [*dict.fromkeys(filter(is_shared, a.sequence))], [*dict.fromkeys(filter(is_shared, b.sequence))]
