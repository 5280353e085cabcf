"""What only the RIS for Zotero needs: values carried over from the extras, and the limits of Zotero's sync."""

import re
from collections.abc import Iterable, Iterator, Mapping

from webapp.engine.types import Data, Record
from webapp.kinds.papers.reading.own_output import LABELS, LONG_KEYWORD

TagLine = tuple[str, str | None]
"""A RIS tag and its value. A line without a value is not written."""

# What Twinsift has no field for, but Zotero would get from a record's own file.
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
_REPEATABLE = ("KW", "A4", "M2")
_WHOLE_DATE = re.compile(r"\d{4}[/-]\d\d[/-]\d\d")
_EXTRA_LINE = re.compile(r"([A-Za-z][\w .-]{1,30}): \S")
_OWN_LABELS = {label.lower() for label in (*LABELS.values(), "Type", "Retracted", "PubMed ID")}

_MOST_BYTES = 255
"""Zotero's sync refuses a longer tag or name. It counts characters or bytes, and what fits in bytes fits both."""
_NAMES = ("AU", "A1", "A2", "A3", "A4", "ED")
_CUT = "…"


def carried_tags(members: Iterable[Record], formats: Mapping[int, str]) -> list[tuple[str, str]]:
    """The RIS lines that the members' extras give, the best member's first. `formats` has each batch's format."""
    lines: list[tuple[str, str]] = []
    for member in members:
        if "extra" in member.data:
            lines += _carried_from(member, formats.get(member.batch, ""))
    return list(dict.fromkeys(lines))


def _carried_from(member: Record, format: str) -> Iterator[tuple[str, str]]:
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
    """Whether a value means what Zotero takes its tag for. Ovid puts the year in Y2, and EndNote a page in M2."""
    if tag == "M2":
        line = _EXTRA_LINE.match(value)
        return line is not None and line[1].lower() not in _OWN_LABELS
    return tag != "Y2" or _WHOLE_DATE.match(value) is not None


def with_carried(lines: Iterable[TagLine], carried: Iterable[TagLine]) -> list[TagLine]:
    """The lines, and after them the carried ones. A carried line only fills a gap, unless its tag may repeat."""
    written = [line for line in lines if line[1]]
    taken = {tag for tag, _ in written}
    for tag, value in carried:
        if tag not in taken or (tag in _REPEATABLE and (tag, value) not in written):
            written.append((tag, value))
            taken.add(tag)
    return written


def fitted(lines: Iterable[TagLine]) -> Iterator[TagLine]:
    """The lines within the sync's limit. A long keyword becomes a note. A long name is cut, and a note has it whole."""
    for tag, value in lines:
        if not value or (tag != "KW" and tag not in _NAMES) or len(value.encode()) <= _MOST_BYTES:
            yield tag, value
        elif tag == "KW":
            yield "N1", f"{LONG_KEYWORD}: {value}"
        else:
            start = value.encode()[: _MOST_BYTES - len(_CUT.encode())].decode(errors="ignore")
            yield tag, (start.rpartition(" ")[0] or start) + _CUT
            yield "N1", f"Name in full: {value}"
