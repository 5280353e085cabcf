"""Years and dates, and the page ranges that a spreadsheet took for dates."""

import re
import unicodedata
from datetime import date, timedelta
from functools import lru_cache

MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: number for number, name in enumerate(MONTH_NAMES, 1)}
_MONTHS |= {"mrz": 3, "mär": 3, "mai": 5, "okt": 10, "dez": 12}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\b\.?"
_YEAR = re.compile(
    r"(?<!\d)(?:1[4-9]|20)\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))|^(?:1[,.' ]9|2[,.' ]0)\d\d(?:[.,]0+)?$", re.ASCII
)
AMBIGUOUS = "ambiguous date"
"""The key under `extra` of a date of which only the year could be read."""
_EXCEL_EPOCH = date(1899, 12, 30)
_SHORT_YEAR = re.compile(rf"(?:(?P<day>\d\d?)-)?{_MONTH}-(?P<year>\d\d)", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})\b", re.ASCII)
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"^\d{4}[-/.](?P<month>\d\d?)(?!\d)(?:[-/.](?P<day>\d\d?)(?!\d))?",
        r"^\d{4}(?P<month>\d\d)(?P<day>\d\d)$",
        rf"(?<![\d-])(?P<day>\d\d?)\.?[ -]{_MONTH}",
        rf"(?<![a-z]){_MONTH}(?:[ /-](?P<day>\d\d?)(?!\d))?",
        r"^(?P<month>\d\d?)(?P<day>)(?:[/.]\d{4})?$",
    )
]
_SPOILED_RANGES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<other>\d\d?)[-/. ]+{_MONTH}",
        rf"{_MONTH}[-/ ](?P<other>\d{{1,4}})",
        r"(?:19|20)\d\d-(?P<month>\d\d)-(?P<other>\d\d)",
    )
]


@lru_cache(maxsize=4096)
def _unspoiled(text: str) -> str:
    """The date as ISO 8601, if it is in one of Excel's own forms, or has a day that cannot be a month."""
    if re.fullmatch(r"[1-5]\d{4}(?:\.0+)?", text, re.ASCII):
        return str(_EXCEL_EPOCH + timedelta(days=int(text[:5])))
    found = _SHORT_YEAR.fullmatch(text)
    if found:
        its_year = 2000 + int(found["year"])
        if its_year > date.today().year + 1:
            its_year -= 100
        its_month = f"{its_year}-{_number(found['month']):02}"
        return f"{its_month}-{found['day']}" if found["day"] else its_month
    found = _DAY_AND_MONTH.match(text)
    if found:
        month, day = sorted((int(found[1]), int(found[2])))
        is_clear = day > 12 or day == month
        return f"{found[3]}-{month}-{day}" if is_clear else found[3]
    return text


@lru_cache(maxsize=4096)
def year(text: str) -> str:
    found = _YEAR.search(unicodedata.normalize("NFKC", _unspoiled(text)))
    return re.sub(r"\D", "", found[0])[:4] if found else ""


@lru_cache(maxsize=4096)
def month_and_day(text: str) -> str:
    """The month and any day, such as "03" or "03-05". It is empty when the text gives no month."""
    for pattern in _DATES:
        found = pattern.search(_unspoiled(text))
        if found:
            month, day = _number(found["month"]), int(found["day"] or 0)
            if 1 <= month <= 12:
                return f"{month:02}-{day:02}" if 1 <= day <= 31 else f"{month:02}"
    return ""


def is_ambiguous(text: str) -> bool:
    """Whether only the year can be read, as of 03/05/2020, which could be in March or in May."""
    return bool(_DAY_AND_MONTH.match(text)) and len(_unspoiled(text)) == len("YYYY")


def spoiled_numbers(text: str) -> tuple[int, int] | None:
    """The two numbers of a range that a spreadsheet took for a date: the day or the year, and the month."""
    for pattern in _SPOILED_RANGES:
        found = pattern.fullmatch(text)
        if found:
            return int(found["other"]), _number(found["month"])
    return None


def unspoiled_range(text: str) -> str:
    """The range that Excel saved as a date. Pages 1-6 become "01-Jun" or "6-Jan", by country, and a range rises."""
    low, high = sorted(spoiled_numbers(text) or (0, 0))
    return f"{low}-{high}" if low and high < 100 else text


def _number(month: str) -> int:
    return int(month) if month.isdecimal() else _MONTHS.get(month.lower(), 0)
