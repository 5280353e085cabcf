"""Writes papers as RIS that Zotero imports whole."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from rispy import RisWriter

from webapp.kinds.papers.reading.names import split_authors

Paper = Mapping[str, Any]

_PAPERS_A_PIECE = 200
_TYPES = {
    "article": "JOUR",
    "conference": "CONF",
    "book": "BOOK",
    "chapter": "CHAP",
    "thesis": "THES",
    "report": "RPRT",
    "webpage": "ELEC",
    "dataset": "DATA",
    "patent": "PAT",
}
_PLAIN_TAGS = (
    ("J2", "journal_abbreviation"),
    ("VL", "volume"),
    ("IS", "issue"),
    ("C7", "article_number"),
    ("ET", "edition"),
    ("PB", "publisher"),
    ("LA", "language"),
    ("TT", "original_title"),
)
_DOI_KEPT = ("JOUR", "CONF")
_NOT_HTML = ("AB", "N1")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]+")
_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,32};?")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_PAGE_RANGE = re.compile(r"(\w+)-(\w+)")


class _Writer(RisWriter):  # type: ignore[misc]
    NEWLINE = "\r\n"

    def set_header(self, count: int) -> str:
        """rispy would number the records, and Zotero wants TY on the first line."""
        return ""

    def _format_line(self, tag: str, value: str = "") -> str:
        """The same line as rispy's, without its slow call of `str.format`."""
        return f"{tag}  - {value}"


def write_ris(papers: Iterable[Paper]) -> Iterator[bytes]:
    """Besides a paper's own keys, it takes `sources`, `alt_url`, `retracted` and `notes`."""
    writer = _Writer()
    references = map(_reference, papers)
    while piece := list(islice(references, _PAPERS_A_PIECE)):
        yield (writer.formats(piece) + writer.NEWLINE).encode()


def _reference(paper: Paper) -> dict[str, Any]:
    """Every tag goes to rispy as an unknown one, which it writes in the given order, one line a value."""
    its_type = paper.get("type", "")
    kind = _TYPES.get(its_type) or ("GEN" if its_type == "other" and not paper.get("journal") else "JOUR")
    tags: dict[str, list[str]] = {}
    for tag, value in _lines(paper, kind):
        if not value:
            continue
        if not value.isprintable():
            value = _CONTROLS.sub(" ", value)
        if ("&" in value or "<" in value) and tag not in _NOT_HTML:
            value = _escape(value)
        tags.setdefault(tag, []).append(value)
    return {"type_of_reference": kind, "unknown_tag": tags}


def _escape(text: str) -> str:
    """Escape only what an HTML parser would change, because other tools would show "Mind &amp; Brain" as it is."""
    text = _ENTITY.sub(lambda match: match[0] if html.unescape(match[0]) == match[0] else "&amp;" + match[0][1:], text)
    return _TAG_START.sub("&lt;", text)


def _lines(paper: Paper, kind: str) -> Iterator[tuple[str, str | None]]:
    get = paper.get
    yield "TI", get("title")
    for author in get("author_list") or split_authors(get("authors", "")):
        yield "AU", author
    year, date = get("year", ""), get("date", "")
    yield "PY", year
    if year and date.startswith(year):  # Zotero lets DA override PY.
        yield "DA", date.replace("-", "/") + "/" * (3 - date.count("-"))
    yield "C3" if kind == "CONF" else "T2", get("journal")
    for tag, key in _PLAIN_TAGS:
        yield tag, get(key)
    pages = get("pages", "")
    if (span := _PAGE_RANGE.fullmatch(pages)) and span[1] != span[2]:
        yield "SP", span[1]
        yield "EP", span[2]
    else:
        yield "SP", pages or get("article_number")
    serial, other_serial = ("isbn", "issn") if kind in ("BOOK", "CHAP") or not get("issn") else ("issn", "isbn")
    yield "SN", get(serial) or get(other_serial)
    for its_type in get("publication_types", ()):
        yield "M3", its_type
    yield "DO", get("doi")
    yield "UR", get("url")
    yield "AB", get("abstract")
    keywords = [keyword.replace(";", ",") for keyword in get("keywords", ())]
    # Zotero splits a record's only keyword at commas, so such a one is given twice.
    for keyword in keywords * 2 if len(keywords) == 1 and "," in keywords[0] else keywords:
        yield "KW", keyword

    # Each M2 is a line of Zotero's Extra field, and each N1 is a note.
    if get("type") == "preprint":
        yield "M2", "Type: preprint"
    if kind not in _DOI_KEPT and get("doi"):
        yield "M2", f"DOI: {paper['doi']}"
    if get("pmid"):
        yield "M2", f"PMID: {paper['pmid']}"
    if get(serial) and get(other_serial):
        yield "M2", f"{other_serial.upper()}: {paper[other_serial]}"
    if get("retracted"):
        yield "N1", "Retracted: at least one source marks this paper as retracted."
    if sources := get("sources"):
        yield "N1", "Sources: " + "; ".join(source.replace(";", ",") for source in sources)
    for url in dict.fromkeys((get("alt_url"), *get("other_urls", ()))):
        if url and url != get("url"):
            yield "N1", f"Other URL: {url}"
    for note in get("notes", ()):
        yield "N1", note
    yield "DP", "Twinsift"
