"""What Twinsift has no field for, but Zotero would get from a record's own file. It is carried over from the extras."""

import re
from collections.abc import Iterable, Iterator, Mapping

from webapp.engine.types import Data, Record
from webapp.kinds.papers.reading.own_output import LABELS

# For each format, its own names and the RIS tags that take their values. A tag may have a label to go before the value.
_TAGS: dict[str, Mapping[str, str]] = {
    # Call number, short title, date of access, rights, section, number in the series, volumes, translators and Extra
    "RIS": {tag: tag for tag in ("CN", "ST", "Y2", "CR", "SE", "SV", "NV", "A4", "M2")},
    "PubMed MEDLINE": {"PL": "CY", "CI": "CR"},
    "Web of Science tagged": {"BD": "KW", "TN": "KW", "OR": "KW", "NT": "M2 Notes"},
    "BibTeX": {"organization": "PB", "shorttitle": "ST", "urldate": "Y2", "copyright": "CR"}
    | {"location": "M2 Event Place"},
    "CSL-JSON": {"license": "CR", "title-short": "ST", "call-number": "CN", "accessed": "Y2"}
    | {"event-place": "M2 Event Place"},
    "EndNote XML": {"call-num": "CN", "short-title": "ST", "access-date": "Y2"},
}
REPEATABLE = ("KW", "A4", "M2")
_WHOLE_DATE = re.compile(r"\d{4}[/-]\d\d[/-]\d\d")
_EXTRA_LINE = re.compile(r"([A-Za-z][\w .-]{1,30}): \S")
_OWN_LABELS = {label.lower() for label in (*LABELS.values(), "Type", "Retracted", "PubMed ID")}


def carried_tags(members: Iterable[Record], formats: Mapping[int, str]) -> list[tuple[str, str]]:
    """RIS lines, the best member's first. `formats` has each batch's format."""
    with_extras = [member for member in members if "extra" in member.data]
    return list(dict.fromkeys([line for member in with_extras for line in _of(member, formats.get(member.batch, ""))]))


def _of(member: Record, format: str) -> Iterator[tuple[str, str]]:
    extra = member.data["extra"]
    for name, target in _TAGS.get(format, {}).items():
        tag, _, label = target.partition(" ")
        given = extra.get(name, ())
        if isinstance(given, dict):
            given = _day(given)
        for value in given if isinstance(given, list | tuple) else [given]:
            if not isinstance(value, str):
                continue
            if label:
                yield tag, f"{label}: {value}"
            elif tag == "KW":
                yield from ((tag, term.strip()) for term in value.split(";"))
            elif _fits(tag, value):
                yield tag, value


def _day(csl_date: Data) -> str | None:
    match csl_date.get("date-parts"):
        case [[year, month, day], *_]:
            return f"{year}/{month!s:0>2}/{day!s:0>2}"
    return None


def _fits(tag: str, value: str) -> bool:
    """Ovid puts the year of publication in Y2, and EndNote a page in M2."""
    if tag == "M2":
        line = _EXTRA_LINE.match(value)
        return line is not None and line[1].lower() not in _OWN_LABELS
    return tag != "Y2" or _WHOLE_DATE.match(value) is not None
