"""Writes papers as BibTeX in UTF-8, which biber and reference managers read."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from webapp.common.controls import on_one_line
from webapp.kinds.papers import voting
from webapp.kinds.papers.fields import FIELDS
from webapp.kinds.papers.reading.dates import MONTH_NAMES
from webapp.kinds.papers.reading.own_output import ID
from webapp.kinds.papers.writing.ris import ExportedPaper, as_text, exported_type, notes


class _EntryType(NamedTuple):
    """A type of BibTeX entry, with the names of its fields for the venue and the publisher."""

    name: str
    venue: str
    publisher: str


_ENTRIES = {
    "article": _EntryType("article", "journal", "publisher"),
    "newspaper": _EntryType("article", "journal", "publisher"),
    "magazine": _EntryType("article", "journal", "publisher"),
    "conference": _EntryType("inproceedings", "booktitle", "publisher"),
    "book": _EntryType("book", "series", "publisher"),
    "chapter": _EntryType("incollection", "booktitle", "publisher"),
    "thesis": _EntryType("phdthesis", "howpublished", "school"),
    "report": _EntryType("techreport", "series", "institution"),
}
_OTHER_ENTRY = _EntryType("misc", "howpublished", "publisher")
_LONGEST_NAME_IN_A_KEY = 20
# BibTeX counts a brace even after a backslash, so a lone one is written as a command.
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
)
_LINK_ESCAPES = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})
_INNER_CAPITAL = re.compile(r"(?<![\\\w])\w+[A-Z]\w*")
_AND = re.compile(r"\sand\s", re.IGNORECASE)


def write_bibtex(papers: Iterable[ExportedPaper]) -> Iterator[bytes]:
    for paper in papers:
        entry, venue, publisher = _ENTRIES.get(exported_type(paper), _OTHER_ENTRY)
        if entry == "phdthesis" and any("master" in word.lower() for word in paper.get("publication_types", ())):
            entry = "mastersthesis"
        lines = [f"  {name} = {{{text}}}," for name, text in _fields(paper, venue, publisher).items() if text]
        if paper.get("date"):
            month = int(paper["date"][5:7])
            lines.append(f"  month = {MONTH_NAMES[month - 1]},")
        family = voting.letters(voting.first_family_name(paper))[:_LONGEST_NAME_IN_A_KEY]
        yield "\n".join((f"@{entry}{{{family}{paper['year']}{paper[ID]},", *lines, "}\n\n")).encode()


def _fields(paper: ExportedPaper, venue: str, publisher: str) -> dict[str, str]:
    get = paper.get
    texts = {venue: get("journal"), publisher: get("publisher")}
    texts |= {field.bibtex: as_text(paper, field.name) for field in FIELDS if field.bibtex and get(field.name)}
    texts |= {
        "pages": (voting.whole_pages(get("pages", "")) or get("article_number", "")).replace("-", "--"),
        "note": "Retracted" if get("retracted") else "",
        # Styles print `note` in the reference, but not `annote`.
        "annote": " ".join(f"[{note}]" for note in notes(paper)),
        "twinsift_sources": "; ".join(paper["sources"]),
    }
    return {
        # Styles would put "DNA" in lower case.
        "title": _INNER_CAPITAL.sub(r"{\g<0>}", _escaped(paper["title"])),
        "author": _people(voting.names(paper)),
        "editor": _people(get("editors", ())),
        "doi": on_one_line(paper["doi"]).translate(_LINK_ESCAPES),
        "url": on_one_line(paper["url"]).translate(_LINK_ESCAPES),
        **{name: _escaped(text) for name, text in texts.items() if text},
    }


def _escaped(text: str) -> str:
    return on_one_line(text).translate(_ESCAPES)


def _people(names: Iterable[str]) -> str:
    def spelled(name: str) -> str:
        family, *rest = _escaped(name).split(", ")
        if not rest or _AND.search(name):
            return f"{{{_escaped(name)}}}"  # An organisation, which must not be split
        return ", ".join((family, *rest[1:], rest[0]))  # BibTeX has "Jr." before the given names.

    return " and ".join(map(spelled, names))
