"""How Twinsift's own exports are read back, and the words that their writers and this reader share.

Their text was cleaned once, so it is now taken as it stands.
"""

import html
import re
from collections.abc import Iterator

from webapp.formats.types import Entry
from webapp.kinds.papers.fields import FIELDS, LABELLED, Tidy, tidied_as
from webapp.kinds.papers.reading.authors import certain
from webapp.kinds.papers.reading.columns import NAMES
from webapp.kinds.papers.reading.dialect import Dialect, Values
from webapp.kinds.papers.reading.rules import RULES, ReadingRule, Take

# These two are read back among a record's extras, so that a later export can give them again.
ID = "twinsift_id"
PROVENANCE = "twinsift_provenance"

CATEGORY = "twinsift_category"
STUDY = "twinsift_study"
# These two speak of one project, so they are not read back.
STUDY_TAG = "Twinsift study: "
SET_ASIDE_NOTE = "Set aside in Twinsift"

SEPARATOR = " | "
PROVENANCE_NOTE = "Twinsift provenance"
REGISTRATION = "Trial registration"
LONG_KEYWORD = "Keyword too long for a tag"
LABELS = {field.name: field.ris_label for field in FIELDS if field.ris_label} | {
    PROVENANCE: "Record from",
    ID: "Twinsift ID",
}
"""The label of each value that RIS has no tag for, in a line of M2 or in the note on provenance."""
_SERIAL_KEYS = dict.fromkeys(("JOUR", "MGZN", "NEWS", "GEN"), "issn") | {
    "RPRT": "report_number",
    "PAT": "patent_number",
}

_TEXT = (*tidied_as(Tidy.TEXT, Tidy.TITLE, Tidy.NUMBER), "last_page", "doi")
_LISTS = [field.name for field in FIELDS if field.is_list]
_PROSE = tidied_as(Tidy.PARAGRAPHS)


def serial_key(code: str) -> str:
    """What SN holds in a RIS record of this type."""
    return _SERIAL_KEYS.get(code, "isbn")


def _one(text: str) -> list[str]:
    return [text]


def _joined(text: str) -> list[str]:
    return [part for part in text.split("; ") if part]


def _separated(text: str) -> list[str]:
    return [part for part in text.split(SEPARATOR) if part]


OWN_RULES = (
    RULES
    | {name: ReadingRule(name, str) for name in _TEXT}
    | {name: ReadingRule(name, _one, Take.ALL) for name in _LISTS}
    # A cell or a labelled line holds a whole list.
    | {f"joined_{name}": ReadingRule(name, _separated if name in _PROSE else _joined, Take.ALL) for name in _LISTS}
    | {
        "author": ReadingRule("author_list", lambda name: [certain(name)], Take.ONE_NAME),
        "joined_authors": ReadingRule("author_list", lambda text: list(map(certain, _joined(text))), Take.ONE_NAME),
        "abstract": ReadingRule("abstract", _one, Take.ONE_NAME),
        "language": ReadingRule("language", _one, Take.ONE_NAME),
        "url": ReadingRule("urls", _one, Take.ALL),
        "other_urls": ReadingRule("more_urls", _one, Take.ALL),
        "joined_other_urls": ReadingRule("more_urls", _separated, Take.ALL),
        "joined_sources": ReadingRule("sources", _joined, Take.ONE_NAME),
        "noted_type": ReadingRule("noted_type", _one),
    }
)
_SAME_NAMES = {
    name: name for name in (*NAMES, *_TEXT) if name in OWN_RULES and name not in (*_LISTS, "author", "registration")
}

OWN_COLUMNS = Dialect(
    {name: name for name in _SAME_NAMES if name not in ("authors", "id")}
    | {f"joined_{name}": name for name in _LISTS}
    | {"joined_authors": "authors", "other_urls": "alt_url", "joined_sources": "twinsift_sources"},
    rules=OWN_RULES,
    missing=(),
)

OWN_KEYS = Dialect(
    _SAME_NAMES
    | {name: name for name in _LISTS}
    | {"author": "author_list", "other_urls": "alt_url|other_urls", "sources": "sources"},
    rules=OWN_RULES,
    missing=(),
)

# Names in lower case are those that `_unlabelled` gives.
_OWN_TAGS = Dialect(
    {field.name: f"{field.ris}|{field.name}" for field in FIELDS if field.ris not in ("", LABELLED)}
    | {f"joined_{field.name}" if field.is_list else field.name: field.name for field in FIELDS if field.ris == LABELLED}
    | {"type": "TY", "noted_type": "type", "title": "TI", "author": "AU", "editors": "A2|A3|ED|editors"}
    | {"year": "PY", "date": "DA", "journal": "C3|T2", "series": "T3|series", "volume": "VL|volume"}
    | {"issue": "IS|issue", "pages": "SP", "last_page": "EP", "pmcid": "C2|pmcid", "keywords": "KW"}
    | {"publisher": "PB", "place": "CY|C1", "addresses": "AD", "joined_publication_types": "M3|publication_types"}
    | {"joined_sources": "sources"}
    | {name: name for name in ("platform", "other_urls", "retracted", "notes")},
    key=str,
    rules=OWN_RULES,
    missing=(),
)
_KEYS = {label: key for key, label in LABELS.items()} | {"Type": "type"}
_ALSO_LABELLED = {"TT": "original_title", "DO": "doi", "T3": "series", "C2": "pmcid"}
_NOTE_KEYS = {"Sources": "sources", "Other URL": "other_urls", "Related reports": "related", LONG_KEYWORD: "KW"}
_NOTE_MARKUP = re.compile(r"</?(?:p|div|br)\b[^<>]*>")


def ris_entry(values: Values, usual: Dialect) -> Entry:
    """A RIS record, read by the `usual` dialect unless Twinsift wrote it."""
    if values.get("DP") != ["Twinsift"]:
        return usual.entry(values)
    read: Values = {}
    for name, value in _unlabelled(values):
        # The file for Zotero has some labelled values twice, in Extra and in a note.
        is_repeat = name in LABELS and name != "editors" and value in read.get(name, ())
        if value and not is_repeat:
            read.setdefault(name, []).append(value)
    for tag, name in _ALSO_LABELLED.items():
        if tag in read:
            read.pop(name, None)
    if read.get("SP") == read.get("C7"):
        read.pop("SP", None)
    if read.get("type") == ["preprint"] and read.get("PB") == read.get("T2"):
        read.pop("PB", None)
    return _OWN_TAGS.entry(read)


def _unlabelled(values: Values) -> Iterator[tuple[str, str]]:
    """Each value under its tag or its field's name, without what the RIS writer and a trip through Zotero added."""
    is_registration = REGISTRATION in values.get("M3", ())
    serial = "registration" if is_registration else serial_key(values.get("TY", [""])[0])
    is_html = "ID" not in values  # The file for Zotero has no ID, and nor have Zotero's own.
    for tag, found in values.items():
        for value in found:
            if is_html and tag != "AB":
                value = _unescape(_NOTE_MARKUP.sub(" ", value).strip() if tag == "N1" else value)
            if tag == "N1":
                yield from _note(value)
            elif tag == "M2":
                yield from map(_labelled, value.split("\n"))
            elif (tag, value) == ("M3", REGISTRATION):
                yield "type", "registration"
            elif tag == "SN":
                yield serial, "" if is_registration else value
            elif tag not in ("DP", "ID") and not (tag == "KW" and value.startswith(STUDY_TAG)):
                yield tag, value


def _note(text: str) -> Iterator[tuple[str, str]]:
    """The values that one of Twinsift's notes holds, each with its name."""
    label, _, value = text.partition(": ")
    if text.startswith(PROVENANCE_NOTE + SEPARATOR):
        yield from map(_labelled, text.split(SEPARATOR)[1:])
    elif label == "Retracted":
        yield "retracted", "yes"
    elif label in _NOTE_KEYS:
        yield _NOTE_KEYS[label], value
    elif label != SET_ASIDE_NOTE:
        yield "notes", text


def _labelled(line: str) -> tuple[str, str]:
    """The name and the value in a line such as "PMID: 123"."""
    label, _, value = line.partition(": ")
    if label == "Retracted":
        return "retracted", value
    if label not in _KEYS:
        return "M2", line
    if label == LABELS["editors"]:
        value = value.replace(" || ", ", ")  # Zotero's way to part a family and a given name
    return _KEYS[label], value


def _unescape(value: str) -> str:
    try:
        return html.unescape(value)
    except ValueError:  # A "character number" with more digits than Python converts
        return value
