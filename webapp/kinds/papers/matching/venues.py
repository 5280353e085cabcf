"""Reads and compares the names of journals and conferences, in full, abbreviated or as acronyms."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from webapp.kinds.papers.matching.stages import FORTHCOMING_WORDS
from webapp.kinds.papers.matching.text import STOP_WORDS, vocabulary, words

_MEETING = vocabulary("conference conf congress symposium symp workshop meeting colloquium convention sessions")
_JOURNAL = vocabulary("journal j transactions trans review rev letters quarterly magazine bulletin annals")
_FILLER = STOP_WORDS | vocabulary("proceedings proc annual acm ieee online print electronic resource")
_COMMON = _MEETING | _JOURNAL | vocabulary("international int intl american european national society association")
# Embase appends the meeting to the journal that printed its abstracts.
_APPENDED_MEETING = re.compile(r"\W\s*conference(?: publication)?:.*", re.DOTALL)
_QUALIFIER = re.compile(r"\([^()]*\)|\[[^\[\]]*\]| : .*|: (?:an? |the )?(?:official|journal of|publication of).*")
_HOST = re.compile(r"\s*(?:https?://\S+|[\w-]+(?:\.[\w-]+)*\.(?:com|org|edu|net|gov|ac\.\w\w))\W*")
# A publisher, an institution or a series of proceedings does not tell one venue from another.
_NO_VENUE = re.compile(
    r"^lecture notes in|^ceur\b"
    r"|\b(?:univ(?:ersity)?|department|dept|press|publishers|springer|elsevier|wiley|citeseer)\b"
)
_LONGEST_NAME = 300
_RESPELLED = 93
"""How alike, in per cent, two spellings of one name are."""
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)?")


class Venue(NamedTuple):
    name: tuple[str, ...]
    """The words that name it."""
    mentions: frozenset[str]
    """Every word in the field, remarks included."""
    is_meeting: bool
    is_journal: bool
    prints_abstracts: bool
    is_cochrane: bool
    is_cut: bool
    """Whether a search engine left part of it out."""


class VenueMatch(IntEnum):
    MISSING = 0
    DISTINCT = 1
    """There is reason to think that they are two venues."""
    UNLIKE = 2
    """The names differ, but may be two names of one venue."""
    SIMILAR = 3
    SAME = 4


NO_VENUE = Venue((), frozenset(), False, False, False, False, False)


@lru_cache(maxsize=1 << 13)
def read_venue(raw: str) -> Venue:
    text = FORTHCOMING_WORDS.sub("", raw[:_LONGEST_NAME].lower())
    if _HOST.fullmatch(text):
        return NO_VENUE
    mentions = frozenset(words(text))
    own, prints_abstracts = _APPENDED_MEETING.subn("", text)
    found = words(_QUALIFIER.sub(" ", own)) or words(own)
    name = tuple(word for word in found if word not in _FILLER and not _ORDINAL.fullmatch(word))
    if not name:
        return NO_VENUE
    is_journal = not _JOURNAL.isdisjoint(found)
    is_meeting = not _MEETING.isdisjoint(found) and not is_journal
    if not (is_journal or is_meeting) and _NO_VENUE.search(text):
        return NO_VENUE
    is_cut = "…" in text or "..." in text
    is_cochrane = "cochrane" in mentions and not mentions.isdisjoint(("syst", "systematic", "library"))
    return Venue(name, mentions - _FILLER, is_meeting, is_journal, bool(prints_abstracts), is_cochrane, is_cut)


@lru_cache(maxsize=1 << 13)
def compare_venues(a: Venue, b: Venue) -> VenueMatch:
    if not a.name or not b.name:
        return VenueMatch.MISSING
    if len(a.name[-1]) == len(b.name[-1]) == 1 and a.name[-1] != b.name[-1] and a.name[:-1] == b.name[:-1]:
        return VenueMatch.DISTINCT  # Sections of one journal.
    if a.name == b.name or _shortens(a.name, b.name) or _shortens(b.name, a.name):
        return VenueMatch.SAME
    if fuzz.ratio("".join(a.name), "".join(b.name)) >= _RESPELLED:
        return VenueMatch.SAME
    if (a.is_meeting and b.is_journal) or (b.is_meeting and a.is_journal):
        return VenueMatch.DISTINCT
    if _within(a, b) or _within(b, a):
        return VenueMatch.SIMILAR
    return VenueMatch.DISTINCT if a.is_journal and b.is_journal else VenueMatch.UNLIKE


def _abbreviates(short: str, long: str) -> bool:
    """Whether one word is the other cut short, as "Pediatr" is, or with letters left out, as "Natl" is."""
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def _shortens(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    if len(short) == len(long):
        return all(
            _abbreviates(word, other) or _abbreviates(other, word) for word, other in zip(short, long, strict=True)
        )
    initials = "".join(word[0] for word in long)
    return len(initials) > 2 and "".join(short) == initials


def _within(a: Venue, b: Venue) -> bool:
    """Whether the telling words of one name all turn up in the other, if only as initials."""
    common = _JOURNAL if a.is_journal and b.is_journal else _COMMON
    telling = [word for word in a.name if word not in common]
    initials = "".join(word[0] for word in b.name)
    missing = sum(
        not (len(word) > 2 and word in initials)
        and not any(other.startswith(word) or (len(other) > 2 and word.startswith(other)) for other in b.mentions)
        for word in telling
    )
    return 4 * missing <= len(telling)
