"""Reads and compares where in its venue a paper stands: volume, issue and pages."""

import re
from functools import lru_cache
from typing import NamedTuple

from webapp.engine.types import Level

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = "|".join(_MONTHS)
_NUMBER = re.compile(r"\d{1,9}")
_SUPPLEMENT = re.compile(r"sup|abstr|^s ?\d|\d ?s\b|^\d+\)")
_BEFORE_SUPPLEMENT = re.compile(r"\s*(?:vol\w*\W*|no\W*|issue |n ?)?(\d{1,9})(?!\d*\))")
_AS_DATE = re.compile(rf"(\d\d?)[-/ .]+({_MONTH})\w*|({_MONTH})\w*[-/ .]+(\d{{1,4}})")
_RANGE = re.compile(r"(?:pp?\.? ?)?([a-z]{0,4})[ .]?(\d{1,12})([a-z]?)(?:\s*[-‐-―−]+\s*[a-z]{0,4}(\d{1,12}))?")
_ROMAN = re.compile(r"([ivxl]+)(?:\s*[-‐-―−]+\s*[ivxl]+)?$")
_COUNT = re.compile(r"\d+ ?(?:pp?\b|pages)")


class Pages(NamedTuple):
    first: int
    last: int
    """0 if only the first is given."""
    prefix: str = ""
    """A letter that marks a sequence of its own, as in "S12"."""
    garbled: bool = False
    """A spreadsheet took the range for a date, which may have swapped its two numbers."""

    @property
    def length(self) -> int:
        return self.last - self.first + 1 if self.last else 0


NO_PAGES = Pages(0, 0)


@lru_cache(maxsize=1 << 12)
def read_number(raw: str) -> tuple[int, bool]:
    """A volume's or an issue's number, 0 if it has none, and whether it names a supplement."""
    text = raw[:60].lower()
    if date := _AS_DATE.fullmatch(text):
        return min(_date_numbers(date)) if date[1] else 0, False
    number = _BEFORE_SUPPLEMENT.match(text)
    return int(number[1]) if number else 0, _SUPPLEMENT.search(text) is not None


@lru_cache(maxsize=1 << 14)
def read_pages(raw: str) -> Pages:
    text = raw[:60].lower().strip()
    if not text[:3].isdigit():
        if date := _AS_DATE.fullmatch(text):
            first, last = _date_numbers(date)
            return Pages(first, last, garbled=True)
        if roman := _ROMAN.match(text):
            return Pages(_roman_value(roman[1]), 0, "roman")
    found = _RANGE.match(text)
    if not found or _COUNT.match(text):
        return NO_PAGES
    start, end = found[2], found[4] or ""
    first, last = int(start), int(start[: -len(end)] + end) if end else 0
    return Pages(first, last if last >= first else 0, found[1] or found[3])


def _date_numbers(date: re.Match[str]) -> tuple[int, int]:
    return int(date[1] or date[4]), _MONTHS.index(date[2] or date[3]) + 1


def _roman_value(numeral: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10, "l": 50}[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def compare_numbers(a: int, b: int) -> Level:
    return "missing" if not a or not b else "equal" if a == b else "conflict"


def compare_pages(a: Pages, b: Pages) -> Level:
    if not a.first or not b.first:
        return "missing"
    if a.garbled or b.garbled:
        if a[:2] == b[:2]:
            return "equal"
        date, other = (a, b) if a.garbled else (b, a)
        return "close" if other.first in date[:2] or (other.garbled and other.last in date[:2]) else "conflict"
    if a.first == b.first:
        return "equal"
    if a.last and a.last == b.last and min(a.length, b.length) > 1:
        return "close"
    # Ahead of print, and in journals that number their articles, every paper starts on page 1.
    if any(pages.first == 1 and pages.last and not pages.prefix for pages in (a, b)):
        return "conflict" if a.last and b.last and abs(a.length - b.length) > 3 else "missing"
    # An article number, such as "e1002345", is not a page.
    if (a.first > 9999 and not a.last and b.last) or (b.first > 9999 and not b.last and a.last):
        return "missing"
    shared = min(a.last or a.first, b.last or b.first) - max(a.first, b.first) + 1
    return "close" if shared > 1 or (shared == 1 and min(a.length, b.length) <= 1) else "conflict"
