"""Reads and compares lists of authors, in any order and however their names were split."""

import re
import sys
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import repeat, takewhile
from operator import itemgetter
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz.distance import OSA

from webapp.engine.types import Data
from webapp.kinds.papers.matching.text import STOP_WORDS, words
from webapp.kinds.papers.matching.titles import LONGEST
from webapp.kinds.papers.reading.name_forms import NOT_DISTINCTIVE, PARTICLES

MOST_AUTHORS = 30
"""How many of a record's authors are compared. Databases cut longer lists at different places anyway."""

_SITE = re.compile(r",(?: [A-Z]\.){4,}$|(?i:\b(?:org|com|edu)\b)")
"""A search engine may take a site's name for the author, as in "Library, I. E. E. E." and "example.org"."""
_CITED_AUTHORS = 6
_LONGEST_NAME = 200
_SHORTEST_MISSPELLED, _LONG_SURNAME = 5, 9
"""From these many letters, a surname may be off by one letter, and by two."""
_CHINESE_NAME = re.compile("[\u3400-\u9fff]{2,3}")


class Byline(NamedTuple):
    surnames: tuple[str, ...]
    """One word for each author."""
    names: str
    """Every word of every name, with a space on each side, since databases often take a given name for the surname."""
    initial: str = ""
    """A sole author's initial, since one common surname says little."""


class Overlap(IntEnum):
    MISSING = 0
    NONE = 1
    SOME = 2
    MOST = 3
    SUBSET = 4
    """One list has all of the other."""
    ALL = 5


NO_BYLINE = Byline((), "")


def author_names(data: Data) -> Sequence[str]:
    names: Sequence[str] = data.get("author_list") or data.get("authors", "").split(";")
    return names


@lru_cache(maxsize=1 << 13)
def read_name(name: str) -> tuple[str, str, str]:
    """A name's surname, all its words and its initial. All are empty if no word tells it from others."""
    name = name[:_LONGEST_NAME]
    if not name.isascii():
        name = anyascii(f"{name[0]},{name[1:]}" if _CHINESE_NAME.fullmatch(name) else name)
    family, comma, given = name.partition(",")
    if not comma and " " in name.strip():
        return _read_organisation(name)
    family_words, given_words = words(family), words(given)
    full = [word for word in family_words if len(word) > 1 and word not in NOT_DISTINCTIVE]
    rest = [word for word in given_words if len(word) > 2 and word not in NOT_DISTINCTIVE]
    surnames = [word for word in full if word not in PARTICLES and word not in STOP_WORDS] or full or rest
    if not surnames:
        return "", "", ""
    run_together = ["".join(full)] if len(full) > 1 else []
    acronym = ["".join(word[0] for word in family_words if word not in STOP_WORDS)] if len(family_words) > 2 else []
    initial = given_words[0][0] if given_words and len(family_words) == 1 else ""
    return sys.intern(surnames[-1]), " ".join(full + run_together + acronym + rest), initial


def _read_organisation(name: str) -> tuple[str, str, str]:
    """Read an organisation, whose words all make one surname, since "North Hospital" is not "South Hospital"."""
    own = [word for word in words(name.partition("(")[0]) if word not in STOP_WORDS]
    telling = [word for word in own if word not in NOT_DISTINCTIVE]
    whole = "_".join(sorted(telling)).replace("centre", "center")
    acronym = "".join([word[0] for word in own]) if len(own) > 2 else ""
    return sys.intern(whole), " ".join((whole, acronym, *words(name))), ""


def read_byline(authors: Sequence[str]) -> Byline:
    people = list(filter(itemgetter(0), map(read_name, authors[:MOST_AUTHORS])))
    if not people:
        return NO_BYLINE
    surnames, names, initials = zip(*people, strict=True)
    return Byline(surnames, f" {' '.join(names)} ", initials[0] if len(people) == 1 else "")


def compare_bylines(a: Byline, b: Byline) -> tuple[Overlap, int]:
    """How far the lists agree, and how many authors they share."""
    if not a.surnames or not b.surnames:
        return Overlap.MISSING, 0
    if a.surnames == b.surnames:
        initials_differ = a.initial and b.initial and a.initial != b.initial
        return (Overlap.SOME if initials_differ else Overlap.ALL), len(a.surnames)
    fewer, more = sorted((len(a.surnames), len(b.surnames)))
    shared = _found(a, b)
    if shared < fewer:
        shared = max(shared, _found(b, a))
    if shared >= fewer:
        return (Overlap.ALL if fewer == more else Overlap.SUBSET), fewer
    if 2 * shared >= fewer:
        return Overlap.MOST, shared
    return (Overlap.SOME if shared else Overlap.NONE), shared


def share_leads(a: Byline, b: Byline) -> bool:
    """Whether each list's first author is on the other."""
    return a.surnames[0][:4] == b.surnames[0][:4] or (
        f" {a.surnames[0]} " in b.names and f" {b.surnames[0]} " in a.names
    )


def compare_garbled(a: Data, b: Data) -> list[tuple[Overlap, int]]:
    """Compare the authors of a badly parsed citation: seek each list in all of the other record, and reversed."""
    names_a, names_b = (list(map(_name_words, author_names(data)[:_CITED_AUTHORS])) for data in (a, b))
    title_a, title_b = ("".join(words(data["title"][:LONGEST])) for data in (a, b))
    text_a, text_b = ("".join(words(data.get("authors", "")[:LONGEST])) for data in (a, b))
    return [
        _sought(a, names_a, names_b, title_a, title_b + text_b),
        _sought(b, names_b, names_a, title_b, title_a + text_a),
    ]


@lru_cache(maxsize=1 << 10)
def _name_words(name: str) -> list[str]:
    return words(name[:_LONGEST_NAME])


def _sought(
    data: Data, ours: list[list[str]], theirs: list[list[str]], own_title: str, text: str
) -> tuple[Overlap, int]:
    """How many of one record's authors are in the other's `text`, or match its names by crossed initials."""
    surnames = [read_name(name)[0] for name in author_names(data)[:_CITED_AUTHORS]]
    starts = {word[:3] for name in theirs for word in name}
    found = sum((name in text if len(name) > 3 else name in starts) and name not in own_title for name in surnames)
    # "Sunita, S.; Rakesh, A." for "Sarawagi, S.; Agrawal, R."
    crossed = [
        len(our_name) > 1
        and len(their_name) > 1
        and (our_name[0][0], our_name[1][0]) == (their_name[-1][0], their_name[0][0])
        for our_name, their_name in zip(ours, theirs, strict=False)
    ]
    shared = max(found, len(list(takewhile(bool, crossed))))
    if not shared and _SITE.search(author_names(data)[0]):
        return Overlap.MISSING, 0
    if (found or shared > 1) and 2 * shared >= min(len(ours), len(theirs)):
        return Overlap.MOST, shared
    return Overlap.SOME if shared else Overlap.NONE, shared


def _found(a: Byline, b: Byline) -> int:
    return sum([f" {surname} " in b.names or _misspelled(surname, b.surnames) for surname in a.surnames])


def _misspelled(surname: str, others: tuple[str, ...]) -> bool:
    # North and South differ in two letters, so an organisation's words must agree in all.
    if len(surname) < _SHORTEST_MISSPELLED or "_" in surname:
        return False
    allowed = 1 if len(surname) < _LONG_SURNAME else 2
    return min(map(OSA.distance, repeat(surname), others)) <= allowed
