"""Reads and compares where in its venue a paper stands: volume, issue and pages."""

import re
from functools import lru_cache
from typing import NamedTuple

from webapp.engine.types import Data, Level
from webapp.kinds.papers.reading.dates import spoiled_numbers

_NUMBER = re.compile(r"\d{1,9}")
_SUPPLEMENT = re.compile(r"sup|abstr|^s ?\d|\d ?s\b|^\d+\)")
_BEFORE_SUPPLEMENT = re.compile(r"\s*(?:vol\w*\W*|no\W*|issue |n ?)?(\d{1,9})(?!\d*\))")
_RANGE = re.compile(r"(?:pp?\.? ?)?([a-z]{0,4})[ .]?(\d{1,12})([a-z]?)(?:\s*[-‐-―−]+\s*[a-z]{0,4}(\d{1,12}))?")
_ROMAN = re.compile(r"([ivxl]+)(?:\s*[-‐-―−]+\s*[ivxl]+)?$")
EARLY_VIEW = "9999"
"""What some publishers give as the volume and the issue of a paper that has none yet."""
_LONGEST_FIELD = 60
_LAST_PAGE = 9999
"""A higher number is an article's."""
_LENGTH_SLIP = 3
"""By how many pages two records of one paper may differ in length."""
_COUNT = re.compile(r"\d+ ?(?:pp?\b|pages)")


class Pages(NamedTuple):
    first: int
    last: int
    """0 if only the first is given."""
    prefix: str = ""
    """A letter that marks a sequence of its own, as in "S12"."""
    garbled: bool = False
    """Whether a spreadsheet took the range for a date, which may have swapped its two numbers."""

    @property
    def length(self) -> int:
        return max(self.last - self.first + 1, 0)

    @property
    def is_telling(self) -> bool:
        """Whether the first page tells papers apart. Many start on page 1, and every editorial on page iii."""
        return self.first > 1 and self.prefix != "roman"

    def touches(self, other: "Pages") -> bool:
        """Whether one starts on the page where the other ends."""
        return self.first == other.last or other.first == self.last

    @property
    def is_article_number(self) -> bool:
        return not self.last and (self.first > _LAST_PAGE or self.prefix == "e")


class Place(NamedTuple):
    volume: int
    issue: int
    pages: Pages
    supplement: int
    """The supplement's number, 1 if it has none, or 0 for a regular issue."""


NO_PAGES = Pages(0, 0)


def read_place(data: Data) -> Place:
    volume, volume_supplement = read_number(data.get("volume", ""))
    issue, issue_supplement = read_number(data.get("issue", ""))
    pages = read_pages(data.get("pages") or data.get("article_number", ""))
    # Some databases put the year where they know no volume.
    year = data.get("year", "")
    is_year = year.isdecimal() and abs(volume - int(year)) <= 1
    return Place(
        0 if is_year else volume, 0 if issue_supplement else issue, pages, volume_supplement or issue_supplement
    )


@lru_cache(maxsize=1 << 12)
def read_number(raw: str) -> tuple[int, int]:
    """A volume's or an issue's number, and that of the supplement that it names. Each is 0 if there is none."""
    if raw == EARLY_VIEW:
        return 0, 0
    text = raw[:_LONGEST_FIELD].lower()
    spoiled = spoiled_numbers(text)
    if spoiled:
        return (min(spoiled) if text[0].isdigit() else 0), 0
    found = _BEFORE_SUPPLEMENT.match(text)
    number = int(found[1]) if found else 0
    supplement = _SUPPLEMENT.search(text)
    if not supplement:
        return number, 0
    its_number = _NUMBER.search(text, supplement.start())
    return number, (int(its_number[0]) if its_number else 1)


@lru_cache(maxsize=1 << 13)
def read_pages(raw: str) -> Pages:
    text = raw[:_LONGEST_FIELD].lower().strip()
    if not text[:3].isdigit():
        numbers = spoiled_numbers(text)
        if numbers:
            return Pages(*numbers, garbled=True)
        roman = _ROMAN.match(text)
        if roman:
            return Pages(_roman_value(roman[1]), 0, "roman")
    found = _RANGE.match(text)
    if not found or _COUNT.match(text):
        return NO_PAGES
    start, end = found[2], found[4] or ""
    first = int(start)
    last = int(start[: -len(end)] + end) if end else 0  # "211-9" ends on 219.
    # A small letter starts an article number, as in "e1002" or "c1804"; "A126" and "S12" are pages of a supplement.
    is_numbered = len(start) > 2 and not end and found[1] not in ("", "s", "p") and raw.lstrip()[0].islower()
    return Pages(first, last, "e" if is_numbered else found[1] or found[3])


def _roman_value(numeral: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10, "l": 50}[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def compare_exactly(a: int | str, b: int | str) -> Level:
    if not a or not b:
        return "missing"
    return "equal" if a == b else "conflict"


@lru_cache(maxsize=1 << 4)
def compare_places(a: Place, b: Place) -> tuple[Level, Level, Level]:
    """How the volumes, the issues and the pages compare. Several rules ask it of one pair."""
    if _is_shifted(a, b) or _is_shifted(b, a):
        return "equal", "equal", "missing"
    volume = compare_exactly(a.volume, b.volume)
    # Of "30 (Suppl. 3)", some exports keep only the 3 as the volume.
    if volume == "conflict" and (
        (a.volume == b.supplement and not a.issue) or (b.volume == a.supplement and not b.issue)
    ):
        volume = "missing"
    return volume, compare_exactly(a.issue, b.issue), _compare_pages(a.pages, b.pages)


def _is_shifted(a: Place, b: Place) -> bool:
    """Whether `a` has the volume and the issue of `b` one column to the right."""
    if a.volume or a.pages.last or not (b.volume and b.issue):
        return False
    return a.issue == b.volume and a.pages.first == b.issue


def _compare_pages(a: Pages, b: Pages) -> Level:
    if not a.first or not b.first:
        return "missing"
    if a.garbled or b.garbled:
        if a[:2] == b[:2]:
            return "equal"
        date, other = (a, b) if a.garbled else (b, a)
        return "close" if other.first in date[:2] or (other.garbled and other.last in date[:2]) else "conflict"
    if a.first == b.first:
        if a.is_telling or not (a.last and b.last) or a.last == b.last:
            return "equal"
        return "missing" if abs(a.last - b.last) <= _LENGTH_SLIP else "conflict"
    if a.last and a.last == b.last and 1 not in (a.length, b.length):
        return "close"
    if a.is_article_number != b.is_article_number:
        return "missing"
    # Ahead of print, and in journals that number their articles, every paper starts on page 1.
    earlier, later = (a, b) if a.first < b.first else (b, a)
    if earlier.first == 1 and earlier.last and not earlier.prefix:
        return "conflict" if a.last and b.last and abs(a.length - b.length) > _LENGTH_SLIP else "missing"
    # One item often starts on the page where the one before it ends.
    return "close" if earlier.last > later.first else "conflict"
