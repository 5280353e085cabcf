"""Reads what a person types for a field of a merged paper."""

import re
from collections.abc import Callable
from datetime import date

from webapp.common.errors import InputError
from webapp.engine.types import Data
from webapp.kinds.papers.fields import BY_NAME, Tidy
from webapp.kinds.papers.reading import identifiers
from webapp.kinds.papers.reading.names import split_authors

TYPES = (
    *("article", "conference", "book", "chapter", "thesis", "report", "preprint", "webpage", "dataset", "patent"),
    *("registration", "newspaper", "magazine", "software", "presentation", "other"),
)
_LONGEST = 50_000
_DATE = re.compile(r"([12][0-9]{3})-([0-9]{2})(?:-([0-9]{2}))?")


def _date(text: str) -> str:
    found = _DATE.fullmatch(text)
    if not found:
        return ""
    try:
        date(int(found[1]), int(found[2]), int(found[3] or 1))
    except ValueError:
        return ""
    return text


def _matching(pattern: str, text: str) -> str:
    return text if re.fullmatch(pattern, text, re.ASCII) else ""


# Each gives the value in its one spelling, or "" if the text holds none.
_FORMS: dict[str, tuple[Callable[[str], str], str]] = {
    "year": (lambda text: _matching(r"[12]\d{3}", text), "a year of four digits"),
    "date": (_date, "a date such as 2021-03 or 2021-03-05"),
    "doi": (identifiers.bare_doi, "a DOI, such as 10.1000/abc"),
    "pmid": (identifiers.pmid, "a PMID, such as 12345678"),
    "pmcid": (lambda text: _matching(r"PMC\d+", text.upper()), "a PMCID, such as PMC1234567"),
    "issn": (lambda text: "; ".join(identifiers.serial_numbers(text)[0]), "an ISSN, such as 1234-5679"),
    "isbn": (lambda text: "; ".join(identifiers.serial_numbers(text)[1]), "an ISBN of 10 or 13 digits"),
    "url": (lambda text: _matching(r"(?:https?|ftp)://\S+", text), "a link that starts with https://"),
    "type": (lambda text: text.lower() if text.lower() in TYPES else "", f"one of: {', '.join(TYPES)}"),
}


def checked(field: str, text: str) -> str:
    """The text as it is kept. An empty one clears the field."""
    if len(text) > _LONGEST:
        raise InputError(f"A typed value can have at most {_LONGEST:,} characters. Nothing was changed.")
    if field == "authors" or BY_NAME[field].is_list:
        text = "; ".join(filter(None, (line.strip("; \t") for line in text.splitlines())))
    text = " ".join(text.split())
    if not text or field not in _FORMS:
        return text
    read, wanted = _FORMS[field]
    value = read(text)
    if not value:
        raise InputError(f"“{text[:80]}” is not {wanted}. Nothing was changed.")
    return value


def values(field: str, text: str) -> Data:
    """The keys of a paper that a checked text sets."""
    if field == "authors":
        people = split_authors(text)
        return {"authors": "; ".join(people), "author_list": people}
    if BY_NAME[field].tidy is Tidy.NAMES:
        return {field: split_authors(text)}
    if BY_NAME[field].is_list:
        return {field: list(dict.fromkeys(filter(None, map(str.strip, text.split(";")))))}
    return {field: text}
