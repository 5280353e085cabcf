"""Tells which of a paper's titles or abstracts are in English, and which titles carry a database's debris."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, utils

from webapp.engine.types import Record
from webapp.kinds.papers.matching.language import ENGLISH, UNKNOWN, language, title_language
from webapp.kinds.papers.matching.titles import LONGEST, read_title

_DEBRIS = re.compile(
    r"^\[.*\]\.?$|(?:^|[ .])\[[^\]]*(?:\]\.?)?$|^\[(?:pdf|html|book|citation)\]"  # Brackets around it, or a remark
    r"|\((?:review|protocol|(?:structured |provisional )?abstract|vol\.? \w+, [^)]*)\)|\bdoi: ?10\."
    r"|<[a-z/][^<>]*>|&#?\w+;|\\[a-z]{2}|\$.+\$|\ufffd"  # Markup, and a letter that was lost
    r"|[*†‡☆]$",  # A footnote's mark
    re.IGNORECASE,
)
_SAME_WORDS = 90
_SAME_LANGUAGE = 75
"""Both are likenesses of two titles' words, in per cent."""
_LONGEST_HEADING = 0.6
"""As a share of the title that follows it."""


def has_debris(title: str) -> bool:
    return _DEBRIS.search(title[:LONGEST]) is not None


def is_cleaner(title: str, other: str) -> bool:
    """Whether it is the other title without debris. It must still say so if it is a notice's."""
    if has_debris(title) or not has_debris(other):
        return False
    ours, theirs = read_title(title), read_title(other)
    return ours.notice == theirs.notice and fuzz.ratio(ours.text, theirs.text) >= _SAME_WORDS


def lacks_only_heading(title: str, other: str) -> bool:
    """Whether the other title is this one with a section's or a series' heading before it."""
    if not title[:1].isupper() or len(other) > (1 + _LONGEST_HEADING) * len(title):
        return False
    ours, theirs = read_title(title), read_title(other)
    has_heading = theirs.text.endswith(ours.text) and theirs.text.removesuffix(ours.text) not in (
        "",
        "the ",
        "a ",
        "an ",
    )
    return has_heading and ours.notice == theirs.notice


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
