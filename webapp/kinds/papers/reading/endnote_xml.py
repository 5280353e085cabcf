"""Reads EndNote XML, which Mendeley, Zotero and Citavi write too."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from webapp import limits
from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem, Unreadable
from webapp.kinds.papers.reading.dialect import Dialect, Values, Variant

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

SIGN = re.compile(r"\A\s*(?=<)(?s:.{0,4000}?)<(?:xml>\s*<records[ />]|records>\s*<record[ >])")

_BOUNDARY = re.compile(r"<record(?: [^<>]{0,200})?>|</record>")
_BETWEEN_RECORDS = re.compile(r"<(?:titles?|contributors|dates)>")
# EndNote writes control characters that XML forbids, and other programs leave an ampersand bare.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#x0?[0-8bcefBCEF];|&#x1[0-9a-fA-F];")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_STYLES = {"style", "i", "b", "u", "sub", "sup", "em"}
_NAMED_BY_PARENT = {"author", "url", "date"}
_MOST_ELEMENTS = 500_000

_DIALECT = Dialect(
    {
        "id": "rec-number",
        "type": "ref-type",
        "title": "title",
        "original_title": "translated-title|orig-pub",
        "author": "authors",
        "year": "year",
        "date": "pub-dates",
        "journal": "secondary-title|full-title",
        "journal_abbreviation": "alt-title|abbr-1|abbr-2",
        "volume": "volume",
        "issue": "number|issue",
        "pages": "pages",
        "article_number": "custom7",
        "doi": "electronic-resource-num",
        "doi_if_alone": "related-urls|web-urls",
        "linked_pmid": "related-urls|web-urls",
        "issn": "isbn|issn",
        "abstract": "abstract",
        "keyword": "keyword",
        "url": "related-urls|web-urls",
        "language": "language",
        "publisher": "publisher",
        "edition": "edition",
        "publication_types": "work-type",
    },
    # Mendeley, known by its type 0 and its <issue>, puts nothing but the PMID in the accession number.
    Variant({"ref-type-number": "^0$", "issue": "."}, {"pmid": "accession-num"}),
    Variant(
        {"remote-database-provider": "^NLM$", "remote-database-name": "PubMed|^Ovid MEDLINE"}, {"pmid": "accession-num"}
    ),
    Variant({"remote-database-name": "^Scopus"}, {"pmid": "custom2"}),
    Variant({"related-urls": r"embase\.com"}, {"pmid": "custom5"}),
    key=str,
)


def read(file: InputFile) -> Iterator[Entry | Problem]:
    from defusedxml.ElementTree import ParseError, fromstring

    if "<!ENTITY" in text.head(file):
        raise Unreadable(file.name, "it declares XML entities, which no export needs and which are not safe to read")
    # Each record is parsed alone, so that damage in one does not stop the rest.
    for number, (line, source) in enumerate(_records(file), 1):
        place = f"record {number}, line {line}"
        if source.count("<") > _MOST_ELEMENTS:
            raise Unreadable(file.name, f"{place} has more than the limit of {_MOST_ELEMENTS:,} XML tags")
        try:
            record = fromstring(_BARE_AMPERSAND.sub("&amp;", _FORBIDDEN.sub(" ", source)), forbid_dtd=True)
        except (ParseError, ValueError) as error:
            why = str(error).partition(":")[0].partition("(")[0].strip()
            yield Problem(place, f"The record is damaged or cut short ({why}), and was left out.", True)
            continue
        values = _values(record)
        if any(len(value) > limits.FIELD_CHARACTERS for found in values.values() for value in found):
            raise text.field_too_long(file, place)
        yield _DIALECT.entry(values, place, source)


def _records(file: InputFile) -> Iterator[tuple[int, str]]:
    """Each record's line and text. What lies between two records is given too, if it looks like the rest of one."""
    buffer, line, searched, is_open = "", 1, 0, False
    for chunk in text.chunks(file):
        buffer, start = buffer + chunk, 0
        for boundary in _BOUNDARY.finditer(buffer, searched):
            opens = not boundary[0].startswith("</")
            end = boundary.start() if opens else boundary.end()
            if is_open or not opens or _BETWEEN_RECORDS.search(buffer, start, end):
                yield line, buffer[start:end]
            line += buffer.count("\n", start, end)
            start, searched, is_open = end, boundary.end(), opens
        searched = max(searched, len(buffer) - 256) - start
        buffer = buffer[start:]
        if len(buffer) > limits.RECORD_CHARACTERS:
            raise text.record_too_long(file, f"the record on line {line}")
    if is_open or _BETWEEN_RECORDS.search(buffer):
        yield line, buffer


def _values(record: "Element") -> Values:
    values: Values = {}
    ahead = [(child, "") for child in reversed(record)]
    while ahead:
        element, parent = ahead.pop()
        if any(child.tag not in _STYLES for child in element) and not (element.text or "").strip():
            ahead += [(child, element.tag) for child in reversed(element)]
            continue
        name = parent if element.tag in _NAMED_BY_PARENT and parent else element.tag
        value = "".join(element.itertext()).replace("\r", "\n").strip()
        if name == "ref-type" and value:
            values["ref-type-number"] = [value]
        if value := element.get("name", "") if name == "ref-type" else value:
            values.setdefault(name, []).append(value)
    return values
