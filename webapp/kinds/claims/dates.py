"""Rewrites relative dates, such as "last March", against the date on which a claim was made."""

import re
from contextlib import suppress
from datetime import date, timedelta

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_STEPS = {"last": -1, "this": 0, "next": 1, "yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_COUNTS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_RELATIVE = re.compile(
    r"\b(?P<link>(?:since|until|by|before|after|from|of|in|on|than|for|during)\s)?(?:"
    r"(?P<day>yesterday|today|tonight|tomorrow)"
    rf"|(?<!the\s)(?P<step>last|this|next)\s(?P<span>year|quarter|month|week|{'|'.join(MONTHS + WEEKDAYS)})"
    rf"|(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})\s(?P<ago>year|month|week|day)s?\sago"
    r")\b",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)")
_ISO_IN_TEXT = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_SHORT_RANGE = re.compile(r"(?<![\d/-])((?:1\d|20)\d\d) ?(?:--?|[–/]) ?(\d\d|(?:1\d|20)\d\d)(?![\w%]|[-/.,]\d)")
_LONGEST_DATE = 60
_LONGEST_RANGE = 60
"""The most years in a range whose end has two digits. "2020-03" is a month."""


def parse(value: object) -> date | None:
    """The day that a value names. 01/02/2024 could be either of two, and so names none."""
    text = str(value or "").strip()[:_LONGEST_DATE].lower()
    try:
        return _day_in(text)
    except ValueError:
        return None


def _day_in(text: str) -> date | None:
    year_first = _YEAR_FIRST.match(text)
    if year_first:
        return date(*map(int, year_first.groups()))
    year_last = _YEAR_LAST.match(text)
    if year_last:
        month, day = sorted((int(year_last[1]), int(year_last[2])))
        is_clear = day > len(MONTHS) or day == month
        return date(int(year_last[3]), month, day) if is_clear else None
    months = [number for number, name in enumerate(MONTHS, 1) if re.search(rf"\b{name[:3]}", text)]
    days = re.findall(r"(?<![\d:])\d\d?(?![\d:])", text)
    years = re.findall(r"\b\d{4}\b", text)
    if len(months) == 1 and days and years:
        return date(int(years[0]), months[0], int(days[0]))
    return None


def is_relative(text: str) -> bool:
    return any(map(_is_date, _RELATIVE.finditer(text)))


def _is_date(found: re.Match[str]) -> bool:
    """Whether the words are a date. In "this may be so" they are not."""
    return found[0].lower() != "this may" or found["span"] == "May"


def align(text: str, made_on: date | None) -> str:
    """The text with its ISO dates and ranges of years spelled out, and its relative dates too if `made_on` is known."""
    text = _ISO_IN_TEXT.sub(_spelled_out, text)
    text = _SHORT_RANGE.sub(_full_range, text)
    if made_on is None:
        return text

    def absolute(found: re.Match[str]) -> str:
        with suppress(OverflowError):
            if _is_date(found):
                link, when = _resolve(found, made_on)
                return (found["link"] or f"{link} ") + when
        return found[0]

    return _RELATIVE.sub(absolute, text)


def _spelled_out(found: re.Match[str]) -> str:
    day = parse(found[0])
    return _day(day) if day else found[0]


def _full_range(found: re.Match[str]) -> str:
    first = int(found[1])
    years = int(found[2]) - first
    if len(found[2]) == 2:
        years %= 100
    return f"{first}-{first + years}" if 0 < years <= _LONGEST_RANGE else found[0]


def _day(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def _resolve(found: re.Match[str], today: date) -> tuple[str, str]:
    """The preposition and the date that a relative date stands for, such as "in" and "March 2023"."""
    span = (found["span"] or found["ago"] or "day").lower()
    count = (found["count"] or "").lower()
    if count:
        step = -(int(count) if count.isdigit() else _COUNTS.index(count) + 1)
    else:
        step = _STEPS[(found["step"] or found["day"]).lower()]
    if span == "day":
        return "on", _day(today + timedelta(step))
    if span in WEEKDAYS:
        ahead = WEEKDAYS.index(span) - today.weekday()
        return "on", _day(today + timedelta(ahead if ahead * step > 0 else ahead + 7 * step))
    if span == "week":
        return "in", "the week of " + _day(today + timedelta(7 * step - today.weekday()))
    if span in MONTHS:
        ahead = MONTHS.index(span) + 1 - today.month
        return "in", f"{span.title()} {today.year if ahead * step > 0 else today.year + step}"
    if span == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
        return "in", f"{MONTHS[month].title()} {year}"
    if span == "quarter":
        year, quarter = divmod(today.year * 4 + (today.month - 1) // 3 + step, 4)
        return "in", f"the {('first', 'second', 'third', 'fourth')[quarter]} quarter of {year}"
    return "in", str(today.year + step)
