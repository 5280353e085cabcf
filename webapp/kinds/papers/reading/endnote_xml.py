"""Reads EndNote XML, which Mendeley, Zotero and Citavi write too."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from webapp.formats.types import Entry, InputFile, Problem
from webapp.kinds.papers.reading import xml_records
from webapp.kinds.papers.reading.dialect import Dialect, Values, Variant

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

SIGN = re.compile(r"\A\s*(?=<)(?s:.{0,4000}?)<(?:xml>\s*<records[ />]|records>\s*<record[ >])")

_STYLES = {"style", "i", "b", "u", "sub", "sup", "em"}
_NAMED_BY_PARENT = {"author", "url", "date"}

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
        "place": "pub-location",
        "series": "tertiary-title",
        "pmcid": "custom2",
        "accession_number": "accession-num",
        "database": "remote-database-name",
        "platform": "remote-database-provider",
        "addresses": "auth-address",
        "notes": "notes|research-notes",
    },
    Variant({"ref-type": "Section|^Conference"}, {"editors": "secondary-authors"}),
    Variant(
        {"ref-type": "Book$"}, {"editors": "tertiary-authors", "journal": "full-title", "series": "secondary-title"}
    ),
    Variant({"ref-type": "^Edited Book"}, {"editors": "authors", "author": ""}),
    Variant({"ref-type": "^Report"}, {"report_number": "isbn|number", "issue": ""}),
    Variant({"ref-type": "^Patent"}, {"patent_number": "isbn", "issn": ""}),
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
    return xml_records.read(file, ["record"], ["titles", "title", "contributors", "dates"], _DIALECT, _values)


def _values(record: "Element") -> Values:
    """The texts of the record's innermost elements, by their tags. Elements that only style a text are part of it."""
    values: Values = {}
    # A stack in place of recursion, since a file may nest its elements without end.
    ahead = [(child, "") for child in reversed(record)]
    while ahead:
        element, parent = ahead.pop()
        is_container = any(child.tag not in _STYLES for child in element) and not (element.text or "").strip()
        if is_container:
            ahead += [(child, element.tag) for child in reversed(element)]
            continue
        name = parent if element.tag in _NAMED_BY_PARENT and parent else element.tag
        value = "".join(element.itertext()).replace("\r", "\n").strip()
        if name == "ref-type":
            if value:
                values["ref-type-number"] = [value]
            value = element.get("name", "")
        if value:
            values.setdefault(name, []).append(value)
    return values
