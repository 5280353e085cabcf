"""Takes out of a claim's text what is no part of the claim: links, citations and the marks of a list."""

import re
from typing import NamedTuple

from webapp.kinds.claims import lexicon

_LIST_MARK = re.compile(
    r"""\A\s*(?:
        (?:\(?\d{1,3}(?:\.\d{1,2}){0,3}\)|\d{1,3}(?:\.\d{1,2}){0,3}\.|\d{1,2}/|\(?(?:[a-z]|[ivx]{1,4})\))\s+(?=\S+\s+\S)
      | (?:[•·▪◦‣*>]|[-–—])\s+(?![\d$€£.])
      | (?i:claim|item|statement)\ \#?\d{1,4}[:.]\s+
      | RT\ @\w+:\s*
    )""",
    re.VERBOSE,
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]{1,300})\]\((https?://[^\s()]{1,2000})\)")
_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_WORK = rf"[A-Z][\w'’-]{{1,40}}(?: et al\.?,?| (?:and|&) [A-Z][\w'’-]{{1,40}},) {_YEAR}"
_ASIDE = re.compile(
    rf"""(?P<link>(?<![\w@.])(?:https?://|www\.|(?i:doi):\ ?10\.|(?:[a-z0-9-]{{1,40}}\.){{1,3}}[a-z]{{2,3}}/(?=\S))
            [^\s<>()\[\]]*[^\s<>()\[\].,;:!?"'”’])
      | \[(?:\^?\d{{1,3}}|note\ \d{{1,3}}|citation\ needed)\]
      | (?P<numbers>\[\d{{1,3}}(?:\ ?[,–-]\ ?\d{{1,3}}){{1,20}}\])
      | (?P<unsure>\A(?:\#\d{{1,3}}|\d{{1,2}}/\d{{1,2}})(?=\ [A-Z])
            | (?<!\w)[@\#][^\W\d]{{1,40}}\d\w*
            | \([A-Z][\w'’-]{{1,40}},\ {_YEAR}\))
      | (?<=[^\W\d][.,;])[⁰¹²³⁴-⁹]+
      | \((?-x:{_WORK}(?:; {_WORK}){{0,10}})\)""",
    re.VERBOSE,
)
_MAY_HAVE_AN_ASIDE = re.compile(r"[\[(/@#:⁰¹²³⁴-⁹]|www\.")
"""A test that is far quicker than `_ASIDE`, and that most claims fail."""
_LAST_WORD = re.compile(r"(\S+)\s*\Z")
_TWO_NUMBERS = re.compile(r"\[(\d+)\D+\d+\]")
_MEASURE = re.compile(r"(?:\d ?%|(?<![\d,])\d{1,3}(?:\.\d+)? ?[^\W\d]+|\b(?:range|interval|scale))\s*\Z")
"""What an interval may follow, as in "12% [8, 16]" and "54 years [48-61]". No citation has the number 0 either."""
_HAS_PATH = re.compile(r"[^/]/[^/]")
_LEFT_BEHIND = re.compile(r"\s*(?:\(\s*\)|<\s*>)|\s+(?=[.,;:!?](?:\s|\Z))")
_GRAMMAR = lexicon.PREPOSITIONS | lexicon.AUXILIARIES | lexicon.ARTICLES | lexicon.COORDINATORS
_LOOKED_BACK = 60


class Trimmed(NamedTuple):
    text: str
    links: tuple[str, ...]
    embedded: tuple[str, ...]
    """What was taken out, but may belong to the sentence, as in "example.org/a is down" or "(Paris, 2019)"."""


def trim(given: str) -> Trimmed:
    links = [found[2] for found in _MARKDOWN_LINK.finditer(given)]
    text = _MARKDOWN_LINK.sub(r"\1", _LIST_MARK.sub("", given))
    if not _MAY_HAVE_AN_ASIDE.search(text):
        return Trimmed(text, tuple(links), ())
    asides = list(_ASIDE.finditer(text))
    # Blanks keep each aside's place, and hide the others from it.
    blanked = _ASIDE.sub(lambda found: " " * len(found[0]), text)
    if not any(character.isalpha() for character in blanked):
        return Trimmed(given, (), ())
    last_word_end = len(blanked.rstrip(" \t\r\n.,;:!?()<>"))
    links += [aside[0] for aside in asides if aside["link"]]
    embedded = tuple(aside[0] for aside in asides if _is_embedded(aside, blanked, aside.start() >= last_word_end))
    if asides:
        text = _LEFT_BEHIND.sub("", " ".join(blanked.split()))
    return Trimmed(text, tuple(links), embedded)


def _is_embedded(aside: re.Match[str], blanked: str, is_last: bool) -> bool:
    before = blanked[max(0, aside.start() - _LOOKED_BACK) : aside.start()]
    found = _LAST_WORD.search(before)
    word = found[1] if found else ""
    if aside["unsure"] or word.lower() in _GRAMMAR:
        return True
    if aside["link"]:
        if not is_last:
            return not word.endswith("(")
        # A site's bare address may be what the sentence is about, and a page's is where to read more.
        return word[-1:].isalnum() and not _HAS_PATH.search(aside[0])
    if aside["numbers"]:
        # After a figure or an acronym they may be an interval, as in "CI [1, 4]".
        if word[-1:].isdigit() or word.isupper():
            return True
        ends = _TWO_NUMBERS.fullmatch(aside[0])
        return ends is not None and (ends[1] == "0" or _MEASURE.search(before) is not None)
    # Directly after a word it may be an index, as in "row[1]".
    return aside[0].startswith("[") and before[-1:].isalpha()
