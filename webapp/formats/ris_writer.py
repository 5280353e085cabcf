"""Writes papers as RIS that Zotero imports whole."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from rispy import RisWriter

from webapp.formats.papers.names import split_authors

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


def write_ris(papers: Iterable[Paper]) -> Iterator[bytes]:
    """Besides a paper's own keys, it takes `sources`, `alt_url`, `retracted` and `notes`."""
    writer = _Writer()
    references = map(_reference, papers)
    while piece := list(islice(references, _PAPERS_A_PIECE)):
        yield (writer.formats(piece) + writer.NEWLINE).encode()


def _reference(paper: Paper) -> dict[str, Any]:
    """Every tag goes to rispy as an unknown one, which it writes in the given order, one line a value."""
    kind = _TYPES.get(paper.get("type", ""), "JOUR")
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
    yield "PY", get("year")
    yield "C3" if kind == "CONF" else "T2", get("journal")
    yield "DO", get("doi")
    yield "AB", get("abstract")
    yield "UR", get("url")
    yield "N1", "Sources: " + "; ".join(get("sources", ()))
    yield "DP", "Twinsift"
