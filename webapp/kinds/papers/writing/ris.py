"""Writes papers as RIS: for Zotero, which has rules of its own, or plainly for other programs."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from rispy import RisWriter

from webapp.common import parallel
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
from webapp.kinds.papers.writing.carried import REPEATABLE
from webapp.kinds.papers.writing.zotero_limits import fitted

Paper = Mapping[str, Any]
Line = tuple[str, str | None]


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
"""It takes them for the date of access and the number of volumes."""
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


def write_ris(papers: Iterable[Data], flavour: Flavour = ZOTERO) -> Iterator[bytes]:
    """Besides a paper's own keys, it takes those that `as_paper` adds, `related` and `carried_tags`."""
    wanted = (without(paper, "extra") for paper in papers)
    return parallel.spread(partial(_piece, flavour), in_parts(wanted, _PAPERS_A_PIECE))


def _piece(flavour: Flavour, papers: list[Data]) -> bytes:
    writer = _Writer()
    text: str = writer.formats([_reference(paper, flavour) for paper in papers]) + writer.NEWLINE
    return text.encode()


def exported_type(paper: Paper) -> str:
    """Some databases call every record a web page, or nothing in particular."""
    its_type: str = paper.get("type", "")
    if its_type == "webpage" and paper.get("journal") and (paper.get("volume") or paper.get("issn")):
        return "article"
    return "article" if not its_type or (its_type == "other" and paper.get("journal")) else its_type


def _reference(paper: Paper, flavour: Flavour) -> dict[str, Any]:
    """Every tag goes to rispy as an unknown one, which it writes in the given order, one line a value."""
    its_type = exported_type(paper)
    code = _TYPES.get(its_type, "GEN" if its_type == "other" else "JOUR")
    tags: dict[str, list[str]] = {}
    lines: Iterable[Line] = _lines(paper, code, flavour)
    if flavour.for_zotero and paper.get("carried_tags"):
        lines = _with_carried(lines, paper["carried_tags"])
    for tag, value in fitted(lines) if flavour.for_zotero else lines:
        if not value:
            continue
        if not value.isprintable():
            value = _CONTROLS.sub(" ", value)
        if flavour.for_zotero and ("&" in value or "<" in value) and tag != "AB":
            value = _escape(value)
        tags.setdefault(tag, []).append(value)
    return {"type_of_reference": code, "unknown_tag": tags}


def _escape(text: str) -> str:
    """Escape only what an HTML parser would change, because other tools would show "Mind &amp; Brain" as it is."""
    text = _ENTITY.sub(lambda match: match[0] if html.unescape(match[0]) == match[0] else "&amp;" + match[0][1:], text)
    return _TAG_START.sub("&lt;", text)


def _lines(paper: Paper, code: str, flavour: Flavour) -> Iterator[Line]:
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
    study = [STUDY_TAG + paper[STUDY]] if get(STUDY) else []
    keywords = [keyword.replace(";", ",") for keyword in (*get("keywords", ()), *study)]
    # Zotero splits a record's only keyword at commas, so such a one is given twice.
    for keyword in keywords * 2 if flavour.for_zotero and len(keywords) == 1 and "," in keywords[0] else keywords:
        yield "KW", keyword
    if flavour.addresses:
        for address in get("addresses", ()):
            yield "AD", address

    untagged = list(_untagged(paper, code, flavour))
    if flavour.for_zotero:
        for line in untagged:
            yield "M2", line
    else:
        yield "C2", get("pmcid")
        yield "ID", get(ID)
    for note in notes(paper, labelled(paper, (*_ALSO_NOTED, ID)) if flavour.for_zotero else untagged):
        yield "N1", note
    yield "DP", "Twinsift"


def _with_carried(lines: Iterable[Line], carried: Iterable[Line]) -> list[Line]:
    """A carried line only fills a gap, unless its tag may repeat."""
    written = [line for line in lines if line[1]]
    taken = {tag for tag, _ in written}
    for tag, value in carried:
        if tag not in taken or (tag in REPEATABLE and (tag, value) not in written):
            written.append((tag, value))
            taken.add(tag)
    return written


def _publication(paper: Paper, code: str, flavour: Flavour) -> Iterator[Line]:
    """Where and when it came out."""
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
    if code not in _SP_IS_LENGTH and (span := _PAGE_RANGE.fullmatch(pages)) and span[1] != span[2]:
        yield "SP", span[1]
        yield "EP", span[2]
    else:
        yield "SP", pages or get("article_number")
    yield "PB", get("publisher") or (get("journal") if get("type") == "preprint" else "")
    yield "C1" if is_zotero_conference else "CY", get("place")
    yield "SN", get("registration_numbers", [""])[0] if get("type") == "registration" else get(serial_key(code))


def _untagged(paper: Paper, code: str, flavour: Flavour) -> Iterator[str]:
    """A labelled line for each value that this type has no tag for. Zotero fills its own fields from such lines."""
    keys = [*_LABELLED, ID]
    if paper.get("type") != "registration":
        keys.remove(serial_key(code))
    if paper.get("type") == "preprint":
        yield "Type: preprint"
    elif code == "GEN" and flavour.for_zotero:
        yield "Type: document"  # It would become a journal article.
    if flavour.for_zotero:
        keys[:0] = [key for its_code, key in _MISREAD_BY_ZOTERO if its_code == code]
        keys[:0] = ["doi"] * (code not in _DOI_KEPT) + ["series"] * (code not in _HAVE_SERIES)
        if code not in _EDITOR_TAGS:
            yield from (f"{LABELS['editors']}: {name.replace(', ', ' || ', 1)}" for name in paper.get("editors", ()))
        if paper.get("retracted"):
            yield "Retracted: yes"
    yield from labelled(paper, keys)


def labelled(paper: Paper, keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        if paper.get(key):
            yield f"{LABELS[key]}: {as_text(paper, key)}"


def as_text(paper: Paper, key: str) -> str:
    """A value as one text, in which semicolons part the items of a list."""
    value = paper.get(key, "")
    return value if isinstance(value, str) else "; ".join(value)


def notes(paper: Paper, untagged: Iterable[str] = ()) -> Iterator[str]:
    """Each becomes a note of its own in Zotero, so they are few, and what is only for the record shares one."""
    get = paper.get
    if get("retracted"):
        yield "Retracted: at least one source marks this paper as retracted."
    if related := get("related"):
        yield "Related reports: " + SEPARATOR.join(related)
    own = get("notes", [])
    yield from own[: _MOST_OWN_NOTES - 1]
    if rest := own[_MOST_OWN_NOTES - 1 :]:
        yield SEPARATOR.join(rest)
    if sources := get("sources"):
        yield "Sources: " + "; ".join(source.replace(";", ",") for source in sources)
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
