"""How Twinsift's own exports are read back. Their text was cleaned once, so it is now taken as it stands."""

import html
from collections.abc import Callable

from webapp.formats.types import Entry
from webapp.kinds.papers.reading.columns import NAMES
from webapp.kinds.papers.reading.dialect import Dialect, Values
from webapp.kinds.papers.reading.fields import RULES, Rule, Take

_TEXT = (
    *("title", "original_title", "journal", "journal_abbreviation", "volume", "issue", "pages", "last_page"),
    *("article_number", "doi", "language", "publisher", "edition"),
)


def _one(text: str) -> list[str]:
    return [text]


def _joined(text: str) -> list[str]:
    return [part for part in text.split("; ") if part]


def _after(label: str, read: Callable[[str], list[str]]) -> Callable[[str], list[str]]:
    return lambda text: read(text.removeprefix(label)) if text.startswith(label) else []


OWN_RULES = (
    RULES
    | {name: Rule(name, str) for name in _TEXT}
    | {
        "author": Rule("author_list", _one, Take.ONE_NAME),
        "joined_authors": Rule("author_list", _joined, Take.ONE_NAME),
        "abstract": Rule("abstract", _one, Take.ONE_NAME),
        "keyword": Rule("keywords", _one, Take.ALL),
        "keywords": Rule("keywords", _joined, Take.ALL),
        "url": Rule("urls", _one, Take.ALL),
        "other_urls": Rule("more_urls", _one, Take.ALL),
        "publication_types": Rule("publication_types", _joined, Take.ALL),
        "joined_sources": Rule("sources", _joined, Take.ONE_NAME),
        "noted_sources": Rule("sources", _after("Sources: ", _joined), Take.ONE_NAME),
        "noted_url": Rule("more_urls", _after("Other URL: ", _one), Take.ALL),
        "noted_retraction": Rule("retracted", _after("Retracted: ", _one)),
        "noted_pmid": RULES["noted_pmid"]._replace(partial=False),
        "noted_issn": Rule("issn", _after("ISSN: ", _joined), Take.ALL),
        "noted_isbn": Rule("isbn", _after("ISBN: ", _joined), Take.ALL),
        "noted_type": Rule("noted_type", _after("Type: ", _one)),
    }
)

OWN_COLUMNS = Dialect(
    {name: name for name in NAMES if name in OWN_RULES and name not in ("author", "authors", "id")}
    | {"joined_authors": "authors", "other_urls": "alt_url", "joined_sources": "twinsift_sources"},
    rules=OWN_RULES,
    missing=(),
)

OWN_KEYS = Dialect(
    {name: name for name in NAMES if name not in ("author", "keywords", "registration")}
    | {"author": "author_list", "keyword": "keywords", "other_urls": "alt_url|other_urls", "sources": "sources"},
    rules=OWN_RULES,
    missing=(),
)

_OWN_TAGS = Dialect(
    {
        "type": "TY",
        "title": "TI",
        "original_title": "TT",
        "author": "AU",
        "year": "PY",
        "date": "DA",
        "journal": "T2|C3",
    }
    | {"journal_abbreviation": "J2", "volume": "VL", "issue": "IS", "pages": "SP", "last_page": "EP"}
    | {"article_number": "C7", "doi": "DO", "issn": "SN", "abstract": "AB", "keyword": "KW", "url": "UR"}
    | {"language": "LA", "publisher": "PB", "edition": "ET", "publication_types": "M3"}
    | dict.fromkeys(("noted_sources", "noted_url", "noted_retraction"), "N1")
    | dict.fromkeys(("noted_doi", "noted_pmid", "noted_type", "noted_issn", "noted_isbn"), "M2"),
    key=str,
    rules=OWN_RULES,
    missing=(),
)


def ris_entry(values: Values, place: str, raw: str, usual: Dialect) -> Entry:
    """A RIS record, read by the `usual` dialect unless Twinsift wrote it."""
    if values.get("DP") == ["Twinsift"]:
        return _OWN_TAGS.entry(_unescaped(values), place, raw)
    return usual.entry(values, place, raw)


def _unescaped(values: Values) -> Values:
    """Undo what the RIS writer does for Zotero."""
    del values["DP"]
    if values.get("SP") == values.get("C7"):
        values.pop("SP", None)
    return {tag: found if tag in ("AB", "N1") else list(map(_unescape, found)) for tag, found in values.items()}


def _unescape(value: str) -> str:
    try:
        return html.unescape(value)
    except ValueError:  # A "character number" with more digits than Python converts
        return value
