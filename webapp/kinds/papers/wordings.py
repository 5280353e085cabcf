"""Tells which of a paper's titles or abstracts are in English, and which titles carry a database's debris."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, utils

from webapp.engine.types import Record
from webapp.kinds.papers.matching.language import ENGLISH, UNKNOWN, language, title_language
from webapp.kinds.papers.matching.stages import is_retracted
from webapp.kinds.papers.matching.titles import LONGEST, folded, read_title

_DAMAGE = re.compile(r"<[a-z/][^<>]*>|&#?\w+;|\\[a-z]{2}|\$.+\$|\ufffd", re.IGNORECASE)
"""Markup, and a letter that was lost."""
_FOOTNOTE_MARKS = ("*", "†", "‡", "☆")
_SAME_WORDS = 85
_SAME_LANGUAGE = 75
"""Both are likenesses of two titles, in per cent."""


def has_debris(title: str) -> bool:
    """Whether a database has added to the title or damaged it. A retraction's mark or a notice's word is no debris."""
    if _DAMAGE.search(title[:LONGEST]) or title.endswith(_FOOTNOTE_MARKS):
        return True
    read = read_title(title)
    has_remark = read.translated or read.text != folded(title[:LONGEST])
    return has_remark and not read.notice and not is_retracted({"title": title})


def is_cleaner(title: str, other: str) -> bool:
    """Whether it is the other title without its debris."""
    ours, theirs = read_title(title), read_title(other)
    if ours.notice != theirs.notice or has_debris(title):
        return False
    if _DAMAGE.search(other[:LONGEST]):
        return fuzz.ratio(ours.text, theirs.text) >= _SAME_WORDS
    return _has_heading_before(other, title) or (ours.text == theirs.text and has_debris(other))


def _has_heading_before(longer: str, title: str) -> bool:
    """Whether the longer text is the title with a heading before it.

    A section's heading runs into a title with no space, and a series' or an abstract's number with no stop.
    """
    longer, title = longer.rstrip(". "), title.rstrip(". ")
    if not (title[:1].isupper() and longer.lower().endswith(title.lower())):
        return False
    heading = longer[: -len(title)]
    return heading[-1:].islower() or heading.rstrip()[-1:].isdigit()


def without_second_title(title: str, original: str) -> str:
    """The title without the original one, which Scopus adds to its translation in brackets."""
    translation, bracket, rest = title.partition(" [")
    return translation if bracket and _are_alike(rest, original) and len(rest) > len(original) / 2 else title


def by_language(name: str, offers: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    """The members whose title or abstract is in English, and those that have it in another language."""
    language_of = title_language if name == "title" else language
    languages = {text: language_of(text) for text in {member.data[name] for member in offers}}
    foreign = [text for text, its in languages.items() if its not in (ENGLISH, UNKNOWN)]
    if not foreign:
        return list(offers), []

    def is_foreign(text: str) -> bool:
        """A title that shows no language may be a foreign one, cut short or without its accents."""
        return text in foreign or (languages[text] == UNKNOWN and any(_are_alike(text, other) for other in foreign))

    others = [member for member in offers if is_foreign(member.data[name])]
    return [member for member in offers if not is_foreign(member.data[name])], others


def _are_alike(a: str, b: str) -> bool:
    return fuzz.partial_ratio(a[:LONGEST], b[:LONGEST], processor=utils.default_process) >= _SAME_LANGUAGE
