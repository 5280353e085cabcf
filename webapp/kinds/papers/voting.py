"""Chooses one field's value among those that a cluster's members offer.

Values that differ only in case, accents or punctuation are one candidate. A candidate that is a shortened or padded
form of another gives it its votes. The one that most sources back wins, in its best spelling.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from anyascii import anyascii

from webapp.engine.types import Data, Record
from webapp.kinds.papers.fields import FIELDS
from webapp.kinds.papers.reading.names import split_authors
from webapp.kinds.papers.wordings import has_debris, is_cleaner

_MOST_COMPARED = 8
"""Candidates are compared in pairs, so a cluster with very many has only its strongest compared."""
MAY_BE_CUT = tuple(field.name for field in FIELDS if field.may_be_cut)
_ELLIPSES = ("...", "…")
_CUT_ENDS = (*_ELLIPSES, "et al", "et al.", "and others")
_SNIPPET_LENGTH = 400
_ABSTRACT_START = 120
_ABSTRACT_END = 60
_FULLER_ABSTRACT = 1.25
"""An abstract must be so many times as long as another to be the whole of it."""
_RIGHTS_OVERLAP = 20
"""A notice of rights is sought from so many characters before the shorter abstract's end."""
_VAGUE_TYPES = ("webpage", "other")
_LONGEST_ACRONYM = 5
_WORD = re.compile(r"[a-z0-9]+")
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_BARE_RANGE = re.compile(r"([A-Za-z]{0,3})(\d{1,9})-[A-Za-z]{0,3}(\d{1,9})")
_SPELLED_OUT = re.compile(r"[^\W\d_]{2}")
_ACCENTED = re.compile(r"[^\W\x00-\x7f]")
_RUNS_ON = r"(?: \w|(?-i:[A-Z][a-z\u00c0-\u024f]))"
_RIGHTS = re.compile(r"©|\(c\)|copyright|rights reserved|abstract from", re.IGNORECASE)
_TRUNCATED = re.compile(r"\(?abstract truncated", re.IGNORECASE)


def is_cut(name: str, value: Any) -> bool:
    """Whether this is a search engine's snippet or a shortened text, rather than the whole of it."""
    if name not in MAY_BE_CUT:
        return False
    if value.startswith(_ELLIPSES) or value.endswith(_CUT_ENDS if name == "authors" else _ELLIPSES):
        return True
    if name != "abstract":
        return False
    is_snippet = len(value) < _SNIPPET_LENGTH and (" ... " in value or " … " in value)
    return is_snippet or _TRUNCATED.search(value[-_ABSTRACT_END:]) is not None


def whole_pages(pages: str) -> str:
    """MEDLINE's "637-41" as "637-641", and "S41-3" as "S41-S43"."""
    span = _BARE_RANGE.fullmatch(pages)
    if not span:
        return pages
    prefix, first, last = span.groups()
    whole = first[: -len(last)] + last
    return f"{prefix}{first}-{prefix}{whole}" if len(last) < len(first) and whole >= first else pages


def words(text: str) -> list[str]:
    return _WORD.findall((text if text.isascii() else anyascii(text)).lower())


def letters(text: str) -> str:
    return (text if text.isascii() else anyascii(text)).encode().lower().translate(None, _NOT_LETTERS).decode()


def names(data: Mapping[str, Any]) -> list[str]:
    return data.get("author_list") or split_authors(data.get("authors", ""))


def first_family_name(data: Mapping[str, Any]) -> str:
    people = names(data)
    return people[0].partition(",")[0] if people else ""


class Votes(NamedTuple):
    """The support for a value. The number of sources counts before the number of records."""

    sources: int
    records: int


@dataclass(slots=True)
class _Candidate:
    key: Any
    backers: list[Record] = field(default_factory=list)
    """The members that have it, best first."""
    voters: list[Record] = field(default_factory=list)
    """The members whose votes it has."""

    def value(self, name: str) -> Any:
        return self.backers[0].data[name]


def best(name: str, offers: Sequence[Record], voting: Collection[int], chosen: int | None) -> Record:
    """The member with the best value. `offers` are best first, and all have one.

    Only the members in `voting` have a vote: a preprint may spell out a title, but not change it.
    The record that a person chose outweighs every vote.
    """
    first = offers[0].data[name]
    if all(member.data[name] == first for member in offers):
        return offers[0]
    by_key: dict[Any, _Candidate] = {}
    for member in offers:
        key = _key(name, member.data)
        candidate = by_key.setdefault(key, _Candidate(key))
        candidate.backers.append(member)
        if member.id in voting:
            candidate.voters.append(member)

    def spelling(candidate: _Candidate) -> Record:
        backers = candidate.backers
        return backers[0] if len(backers) == 1 else max(backers, key=lambda member: _quality(name, member.data[name]))

    def merit(candidate: _Candidate) -> tuple[Any, ...]:
        value, voters = spelling(candidate).data[name], candidate.voters
        # A record with no volume often gives the year in which the paper went online, and pages that count from 1.
        in_print = [voter for voter in voters if voter.data.get("volume")] if name in ("year", "pages") else ()
        return (
            not is_cut(name, value),
            any(voter.id == chosen for voter in voters),
            bool(voters),
            not (name == "type" and value in _VAGUE_TYPES),
            not _is_shouted(value),
            votes(in_print),
            votes(voters).sources,
            not (name == "pages" and value.startswith("1-")),
            len(voters),
        )

    candidates = list(by_key.values())
    if len(candidates) > _MOST_COMPARED:
        candidates = sorted(candidates, key=merit, reverse=True)[:_MOST_COMPARED]
    if len(candidates) > 1 and name in _YIELDS:
        candidates = _without_lesser_forms(name, candidates)
    return spelling(max(candidates, key=merit) if len(candidates) > 1 else candidates[0])


def votes(voters: Sequence[Record]) -> Votes:
    return Votes(len({voter.source for voter in voters}), len(voters))


def _key(name: str, data: Data) -> Any:
    """What the spellings of one value have in common."""
    value = data[name]
    if name in ("authors", "editors"):
        people = names(data) if name == "authors" else value
        return tuple(letters(person.partition(",")[0]) for person in people)
    if name == "pages":
        return whole_pages(value).lower()
    if name == "abstract":
        # Its start and its length are enough, and much quicker than all of it.
        return letters(value[:_ABSTRACT_START]), len(value)
    if name in ("doi", "date"):
        return value
    return letters(value) or value


def _is_shouted(value: Any) -> bool:
    text = value if isinstance(value, str) else value[0]
    return text.isupper() and sum(map(str.isupper, text)) > _LONGEST_ACRONYM


def _quality(name: str, value: Any) -> tuple[int, ...]:
    """Of one value's spellings, the best is whole, is clean, is in mixed case and has its accents.

    MEDLINE ends every title with a full stop and writes journals in lower case, which a citation would then show.
    """
    text = value if isinstance(value, str) else " ".join(value)
    has_accents = not text.isascii() and _ACCENTED.search(text) is not None
    capitals = sum(map(str.isupper, text)) if name == "journal" else 0
    has_full_stop = name == "title" and text.endswith(".")
    is_clean = not (name == "title" and has_debris(text))
    return (
        not is_cut(name, value),
        is_clean,
        not _is_shouted(text),
        not text.islower(),
        has_accents,
        capitals,
        not has_full_stop,
    )


def _without_lesser_forms(name: str, candidates: list[_Candidate]) -> list[_Candidate]:
    """The candidates, after each whole value has taken the place and the votes of its shortened or padded forms."""
    yields = _YIELDS[name]
    remaining = list(candidates)
    for short in candidates:
        for whole in remaining:
            if whole is not short and not is_cut(name, whole.value(name)) and yields(short, whole):
                whole.voters += short.voters
                remaining[remaining.index(short)] = whole
                remaining = list({id(one): one for one in remaining}.values())
                break
    return remaining


def _title_yields(short: _Candidate, whole: _Candidate) -> bool:
    """Whether the first title is a cut, padded or damaged form of the second."""
    given, longer = short.value("title"), whole.value("title")
    if is_cleaner(longer, given):
        return True
    start = given.rstrip(". …")
    # A full stop shows where the title ends, so what another source runs on with is no part of it.
    if longer.endswith(".") and re.match(re.escape(longer[:-1]) + _RUNS_ON, start, re.IGNORECASE):
        return votes(whole.voters) >= votes(short.voters)
    if not (start and longer.lower().startswith(start.lower())) or is_cleaner(given, longer):
        return False
    rest = longer[len(start) :]
    # Some exports cut a title at a fixed length, and leave no mark.
    stops_mid_word = start[-1].isalpha() and rest[:1].islower() and " " in rest
    # Others drop the subtitle. But what one source adds to the title that most give is more likely a label.
    lacks_subtitle = rest.startswith(": ") or (start.endswith("?") and rest.startswith(" "))
    return stops_mid_word or (lacks_subtitle and votes(whole.voters) >= votes(short.voters))


def _abstract_yields(short: _Candidate, whole: _Candidate) -> bool:
    """Whether the first abstract is the start of the second, which adds more than a notice of rights."""
    (start, length), (its_start, its_length) = short.key, whole.key
    if its_length < length * _FULLER_ABSTRACT or not its_start.startswith(start):
        return False
    rights = _RIGHTS.search(whole.value("abstract"), length - _RIGHTS_OVERLAP)
    return rights is None or rights.start() > length * _FULLER_ABSTRACT


def _journal_yields(short: _Candidate, whole: _Candidate) -> bool:
    """Whether it is an abbreviation, as "J Coast Risk" is of "Journal of Coastal Risk", or a catalogue's form."""
    given, plain = short.value("journal"), whole.value("journal")
    if given.lower().startswith((f"{plain.lower()} : ", f"{plain.lower()} (")):
        return True
    stems = [word for word in words(given) if word not in _LITTLE_WORDS]
    full = [word for word in words(plain) if word not in _LITTLE_WORDS]
    return stems != full and len(stems) == len(full) and all(map(str.startswith, full, stems))


def _list_yields(short: _Candidate, whole: _Candidate) -> bool:
    """Whether the first list of people is the start of the second."""
    # An article may have fewer authors than its preprint, so the longer list needs a vote of its own.
    is_start = whole.key[: len(short.key)] == short.key
    return is_start and bool(whole.voters) and votes(short.voters).sources <= votes(whole.voters).sources + 1


def _range_yields(short: _Candidate, whole: _Candidate) -> bool:
    """Whether the first has only a first page, or a month, where the second has the last page or the day too."""
    return bool(whole.key.startswith(short.key + "-")) and whole.key != f"{short.key}-{short.key}"


_LITTLE_WORDS = frozenset(("the", "of", "and", "for", "in", "on", "de", "des", "du", "la", "et", "fur", "und"))
_YIELDS: dict[str, Callable[[_Candidate, _Candidate], bool]] = {
    "title": _title_yields,
    "abstract": _abstract_yields,
    "journal": _journal_yields,
    "authors": _list_yields,
    "editors": _list_yields,
    "pages": _range_yields,
    "date": _range_yields,
}


def spelled_out(people: Sequence[str], others: Sequence[Sequence[str]]) -> list[str]:
    """`people`, with the given names that other lists have in place of their initials."""
    if all(map(_is_spelled_out, people)):
        return list(people)
    fullest: dict[tuple[str, str, int], str] = {}
    for other in dict.fromkeys(map(tuple, others)):
        for key, one in zip(_identities(other), other, strict=True):
            if _is_spelled_out(one):
                fullest.setdefault(key, one)
    if not fullest:
        return list(people)
    return [
        one if _is_spelled_out(one) else fullest.get(key, one)
        for key, one in zip(_identities(people), people, strict=True)
    ]


def _is_spelled_out(person: str) -> bool:
    given = person.partition(",")[2].partition(",")[0]
    return not given.isupper() and _SPELLED_OUT.search(given) is not None


def _identities(people: Sequence[str]) -> list[tuple[str, str, int]]:
    """Each one's family name and first initial, and how many before them in the list share both."""
    seen: dict[tuple[str, str], int] = {}
    identities = []
    for person in people:
        family, _, given = person.partition(",")
        key = letters(family), letters(given)[:1]
        seen[key] = seen.get(key, -1) + 1
        identities.append((*key, seen[key]))
    return identities
