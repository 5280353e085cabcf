"""Writes papers as RIS: for Zotero, which has rules of its own, or plainly for other programs."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from rispy import RisWriter

from webapp.common import parallel
from webapp.common.controls import CONTROLS
from webapp.common.parts import in_parts
from webapp.engine.types import Data, without
from webapp.kinds.papers import voting
from webapp.kinds.papers.fields import FIELDS, LABELLED
from webapp.kinds.papers.reading.own_output import (
    ID,
    LABELS,
    PROVENANCE,
    PROVENANCE_NOTE,
    REGISTRATION,
    SEPARATOR,
    STUDY,
    STUDY_TAG,
    serial_key,
)
from webapp.kinds.papers.studies import own_registration
from webapp.kinds.papers.writing.for_zotero import TagLine, fitted, with_carried

ExportedPaper = Mapping[str, Any]


class Flavour(NamedTuple):
    for_zotero: bool = False
    """Zotero reads values as HTML, and takes each M2 as a line of its field Extra. EndNote takes M2 for a page."""
    addresses: bool = False


ZOTERO, ENDNOTE, PLAIN = Flavour(for_zotero=True), Flavour(addresses=True), Flavour()

_PAPERS_A_PIECE = 200
_MOST_URL_NOTES = 2
_MOST_OWN_NOTES = 3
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
    "registration": "RPRT",
    "other": "GEN",
    "newspaper": "NEWS",
    "magazine": "MGZN",
    "software": "COMP",
    "presentation": "SLIDE",
}
_TAGGED = [field for field in FIELDS if field.ris not in ("", LABELLED)]
_EDITOR_TAGS = {"BOOK": "A3", "CHAP": "A2", "CONF": "A2", "JOUR": "A2", "RPRT": "A2"}
_HAVE_SERIES = ("JOUR", "CONF", "BOOK", "CHAP")
_DOI_KEPT = ("JOUR", "CONF")
_ALSO_NOTED = ("pmid", "pmcid", "registration_numbers")
"""Zotero leaves Extra out of the RIS that it exports, but not the notes."""
_LABELLED = dict.fromkeys([*_ALSO_NOTED, *(field.name for field in FIELDS if field.ris == LABELLED)])
_SP_IS_LENGTH = ("BOOK", "THES")
_MISREAD_BY_ZOTERO = {("ELEC", "volume"), ("CHAP", "issue")}
"""Zotero takes these for the date of access and the number of volumes."""
_BREAKS_A_LINE = re.compile(f"[{CONTROLS}\u2028\u2029\ufeff]+")
"""A value has one line, and some readers also end one at Unicode's separators, or stop at a byte order mark."""
_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,32};?")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_PAGE_RANGE = re.compile(r"(\w+)-(\w+)")


class _TagWriter(RisWriter):  # type: ignore[misc]
    NEWLINE = "\r\n"

    def set_header(self, count: int) -> str:
        """No header. rispy would number the records, and Zotero wants TY on the first line."""
        return ""

    def _format_line(self, tag: str, value: str = "") -> str:
        """The same line as rispy's, without its slow call of `str.format`."""
        return f"{tag}  - {value}"


def write_ris(papers: Iterable[Data], flavour: Flavour = ZOTERO) -> Iterator[bytes]:
    """The papers as RIS. Besides a paper's own keys, it takes `related`, `carried_tags` and those of `as_paper`."""
    wanted = (without(paper, "extra") for paper in papers)
    return parallel.spread(partial(_piece, flavour), in_parts(wanted, _PAPERS_A_PIECE))


def _piece(flavour: Flavour, papers: list[Data]) -> bytes:
    writer = _TagWriter()
    text: str = writer.formats([_reference(paper, flavour) for paper in papers]) + writer.NEWLINE
    return text.encode()


def exported_type(paper: ExportedPaper) -> str:
    """The type that a paper is written with. Some databases call every record a web page, or nothing in particular."""
    its_type: str = paper.get("type", "")
    if its_type == "webpage" and paper.get("journal") and (paper.get("volume") or paper.get("issn")):
        return "article"
    if its_type == "other" and paper.get("journal"):
        return "article"
    return its_type or "article"


def _reference(paper: ExportedPaper, flavour: Flavour) -> dict[str, Any]:
    """A paper as rispy takes it. Every tag is an unknown one, which it writes in the given order, a line a value."""
    code = _TYPES.get(exported_type(paper), "JOUR")
    tags: dict[str, list[str]] = {}
    lines: Iterable[TagLine] = _lines(paper, code, flavour)
    if flavour.for_zotero:
        if paper.get("carried_tags"):
            lines = with_carried(lines, paper["carried_tags"])
        lines = fitted(lines)
    for tag, value in lines:
        if not value:
            continue
        if not value.isprintable():
            value = _BREAKS_A_LINE.sub(" ", value)
        if flavour.for_zotero and ("&" in value or "<" in value) and tag != "AB":
            value = _escape(value)
        tags.setdefault(tag, []).append(value)
    return {"type_of_reference": code, "unknown_tag": tags}


def _escape(text: str) -> str:
    """Escapes only what an HTML parser would change, because other tools would show "Mind &amp; Brain" as it is."""
    return _TAG_START.sub("&lt;", _ENTITY.sub(_escaped_entity, text))


def _escaped_entity(found: re.Match[str]) -> str:
    is_entity = html.unescape(found[0]) != found[0]
    return "&amp;" + found[0][1:] if is_entity else found[0]


def _lines(paper: ExportedPaper, code: str, flavour: Flavour) -> Iterator[TagLine]:
    get = paper.get
    yield "TI", get("title")
    for author in voting.names(paper):
        yield "AU", author
    if code in _EDITOR_TAGS or not flavour.for_zotero:
        for editor in get("editors", ()):
            yield _EDITOR_TAGS.get(code, "ED"), editor
    yield from _publication(paper, code, flavour)
    for field in _TAGGED:
        if field.is_list:
            yield from ((field.ris, item) for item in get(field.name, ()))
        else:
            yield field.ris, get(field.name)
    if get("type") == "registration":
        yield "M3", REGISTRATION
    for its_type in get("publication_types", ()):
        yield "M3", its_type
    for keyword in _keywords(paper, flavour):
        yield "KW", keyword
    if flavour.addresses:
        for address in get("addresses", ()):
            yield "AD", address

    untagged = list(_untagged(paper, code, flavour))
    if flavour.for_zotero:
        for line in untagged:
            yield "M2", line
        noted = list(labelled(paper, (*_ALSO_NOTED, ID)))
    else:
        yield "C2", get("pmcid")
        yield "ID", get(ID)
        noted = untagged
    for note in notes(paper, noted):
        yield "N1", note
    yield "DP", "Twinsift"


def _keywords(paper: ExportedPaper, flavour: Flavour) -> list[str]:
    study = [STUDY_TAG + paper[STUDY]] if paper.get(STUDY) else []
    keywords = [keyword.replace(";", ",") for keyword in (*paper.get("keywords", ()), *study)]
    # Zotero splits a record's only keyword at commas, so such a one is given twice.
    if flavour.for_zotero and len(keywords) == 1 and "," in keywords[0]:
        return [keywords[0], keywords[0]]
    return keywords


def _publication(paper: ExportedPaper, code: str, flavour: Flavour) -> Iterator[TagLine]:
    """The lines that say where and when the paper came out."""
    get = paper.get
    year, date = get("year", ""), get("date", "")
    yield "PY", year
    if year and date.startswith(year):  # Zotero lets DA override PY.
        yield "DA", date.replace("-", "/") + "/" * (3 - date.count("-"))
    yield "T3", get("series")  # Before T2, since Zotero takes the first of them as a book's series.
    is_zotero_conference = flavour.for_zotero and code == "CONF"
    yield "C3" if is_zotero_conference else "T2", get("journal")
    for tag, key in (("VL", "volume"), ("IS", "issue")):
        if not (flavour.for_zotero and (code, key) in _MISREAD_BY_ZOTERO):
            yield tag, get(key)
    pages = voting.whole_pages(get("pages", ""))
    span = _PAGE_RANGE.fullmatch(pages)
    if span and span[1] != span[2] and code not in _SP_IS_LENGTH:
        yield "SP", span[1]
        yield "EP", span[2]
    else:
        yield "SP", pages or get("article_number")
    yield "PB", get("publisher") or (get("journal") if get("type") == "preprint" else "")
    yield "C1" if is_zotero_conference else "CY", get("place")
    yield "SN", own_registration(paper) if get("type") == "registration" else get(serial_key(code))


def _untagged(paper: ExportedPaper, code: str, flavour: Flavour) -> Iterator[str]:
    """A labelled line for each value that this type has no tag for. Zotero fills its own fields from such lines."""
    keys = [*_LABELLED, ID]
    if paper.get("type") != "registration":
        keys.remove(serial_key(code))
    if paper.get("type") == "preprint":
        yield "Type: preprint"
    elif code == "GEN" and flavour.for_zotero:
        yield "Type: document"  # It would become a journal article.
    if flavour.for_zotero:
        keys = _lost_by_zotero(code) + keys
        if code not in _EDITOR_TAGS:
            yield from (f"{LABELS['editors']}: {name.replace(', ', ' || ', 1)}" for name in paper.get("editors", ()))
        if paper.get("retracted"):
            yield "Retracted: yes"
    yield from labelled(paper, keys)


def _lost_by_zotero(code: str) -> list[str]:
    """The fields whose tags Zotero drops or misreads in a record of this type."""
    keys = []
    if code not in _DOI_KEPT:
        keys.append("doi")
    if code not in _HAVE_SERIES:
        keys.append("series")
    return keys + [key for its_code, key in _MISREAD_BY_ZOTERO if its_code == code]


def labelled(paper: ExportedPaper, keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        if paper.get(key):
            yield f"{LABELS[key]}: {as_text(paper, key)}"


def as_text(paper: ExportedPaper, key: str) -> str:
    """A value as one text, in which semicolons part the items of a list."""
    value = paper.get(key, "")
    return value if isinstance(value, str) else "; ".join(value)


def notes(paper: ExportedPaper, untagged: Iterable[str] = ()) -> Iterator[str]:
    """A paper's notes. Each becomes an item of its own in Zotero, so they are few, and all provenance shares one."""
    get = paper.get
    if get("retracted"):
        yield "Retracted: at least one source marks this paper as retracted."
    if get("related"):
        yield "Related reports: " + SEPARATOR.join(paper["related"])
    own = get("notes", [])
    yield from own[: _MOST_OWN_NOTES - 1]
    rest = own[_MOST_OWN_NOTES - 1 :]
    if rest:
        yield SEPARATOR.join(rest)
    if get("sources"):
        yield "Sources: " + "; ".join(source.replace(";", ",") for source in paper["sources"])
    urls = [url for url in dict.fromkeys((get("alt_url"), *get("other_urls", ()))) if url and url != get("url")]
    yield from (f"Other URL: {url}" for url in urls[:_MOST_URL_NOTES])
    facts = [
        *(f"{LABELS[PROVENANCE]}: {line}" for line in get(PROVENANCE, ())),
        *labelled(paper, ("platform", "publication_types", "original_title")),
        *untagged,
        *(f"{LABELS['other_urls']}: {url}" for url in urls[_MOST_URL_NOTES:]),
    ]
    if facts:
        yield SEPARATOR.join((PROVENANCE_NOTE, *(fact.replace(SEPARATOR, " / ") for fact in facts)))
