"""Reads the XML of PubMed, EBSCO and the WHO's trial search. In a dialect here, a name is a path within the record."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from webapp.formats.types import Entry, InputFile, Problem
from webapp.kinds.papers.reading import columns, xml_records
from webapp.kinds.papers.reading.dialect import Dialect, Values, Variant

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def _sign(tags: str) -> re.Pattern[str]:
    return re.compile(rf"\A\s*(?=<)(?s:.{{0,4000}}?)<(?:{tags})[ >]")


PUBMED_SIGN = _sign("PubmedArticle|PubmedBookArticle")
EBSCO_SIGN = _sign(r"rec resultID=\S+")
ICTRP_SIGN = _sign("TrialID")

_OWN_IDS = "*/ArticleIdList/ArticleId"  # Those of the references lie deeper.
_PUBMED = Dialect(
    {
        "id": "*/PMID",
        "pmid": "*/PMID",
        "title": "*/Article/ArticleTitle|*/ArticleTitle|*/Book/BookTitle",
        "original_title": ".//VernacularTitle",
        "author": "authors",
        "editors": "editors",
        "organisations": "groups",
        "year": ".//PubDate/Year|.//PubDate/MedlineDate",
        "date": ".//PubDate/Month",
        "day": ".//PubDate/Day",
        "status": "*/PublicationStatus",
        "journal": ".//Journal/Title",
        "journal_abbreviation": ".//Journal/ISOAbbreviation|.//MedlineTA",
        "volume": ".//JournalIssue/Volume",
        "issue": ".//JournalIssue/Issue",
        "pages": ".//MedlinePgn|.//StartPage",
        "last_page": ".//EndPage",
        "doi": f"{_OWN_IDS}[@IdType='doi']|.//ELocationID[@EIdType='doi']",
        "pmcid": f"{_OWN_IDS}[@IdType='pmc']",
        "issn": ".//Journal/ISSN|.//ISSNLinking|*/Book/Isbn",
        "abstract": "abstract",
        "keyword": ".//Keyword|.//MeshHeading/DescriptorName",
        "language": ".//Language",
        "publisher": ".//PublisherName",
        "place": ".//PublisherLocation",
        "series": ".//CollectionTitle",
        "edition": "*/Book/Edition",
        "publication_types": ".//PublicationType",
        "book_type": "*/Book/BookTitle",
        "registration_numbers": ".//DataBank/AccessionNumberList/AccessionNumber",
        "addresses": ".//AuthorList/Author/AffiliationInfo/Affiliation",
    },
    Variant({"*/ArticleTitle": "."}, {"journal": "*/Book/BookTitle"}),
    key=str,
)

_EBSCO = Dialect(
    {
        "id": "uiTerm",
        "accession_number": "uiTerm",
        "database": "longDbName",
        "title": ".//atl|.//btl",
        "author": ".//artinfo/aug/au|.//bkinfo/aug/au",
        "date": "date",
        "journal": ".//jtl",
        "volume": ".//vid",
        "issue": ".//iid",
        "pages": ".//artinfo/pages|.//ppf",
        "doi": ".//ui[@type='doi']",
        "pmid": ".//ui[@type='pmid']",
        "issn": ".//issn|.//isbn",
        "abstract": ".//ab",
        "keyword": ".//subj|.//su|.//keyword",
        "url": ".//pLink/url",
        "language": ".//language",
        "publisher": ".//pub",
        "place": ".//place",
        "publication_types": ".//doctype|.//pubtype",
        "addresses": ".//affil",
    },
    Variant({".//doctype": "Chapter"}, {"journal": ".//jtl|.//btl", "editors": ".//bkinfo/aug/au"}),
    Variant({"longDbName": "^MEDLINE"}, {"pmid": "uiTerm"}),
    key=str,
)


def _text(element: "Element | None") -> str:
    return "" if element is None else "".join(element.itertext()).strip()


def _by_path(record: "Element", dialect: Dialect, more: Values) -> Values:
    """The texts at each of the dialect's paths, and `more`, without those that are empty."""
    found = {path: list(map(_text, record.iterfind(path))) for path in dialect.known() if "/" in path} | more
    return {name: list(filter(None, texts)) for name, texts in found.items() if any(texts)}


def _pubmed_values(record: "Element") -> Values:
    more: Values = {"authors": [], "editors": [], "groups": [], "abstract": []}
    for listed in record.iter("AuthorList"):
        role = "editors" if listed.get("Type") == "editors" else "authors"
        for author in listed.iterfind("Author"):
            given = _text(author.find("ForeName")) or _text(author.find("Initials"))
            given = f"{given} {_text(author.find('Suffix'))}".strip()
            more[role].append(", ".join(filter(None, (_text(author.find("LastName")), given))))
            more["groups"].append(_text(author.find("CollectiveName")))
    for section in record.iterfind(".//Abstract/AbstractText"):
        label = section.get("Label")
        more["abstract"].append(f"{label}: {_text(section)}" if label else _text(section))
    return _by_path(record, _PUBMED, more)


def _ebsco_values(record: "Element") -> Values:
    more = {name: [header.get(name, "")] for header in record.iter("header") for name in ("uiTerm", "longDbName")}
    more["date"] = ["-".join(filter(None, map(day.get, ("year", "month", "day")))) for day in record.iter("dt")]
    return _by_path(record, _EBSCO, more)


def _trial_values(record: "Element") -> Values:
    """A trial's values by their tags, which are the columns of the same site's CSV."""
    values = {}
    for child in record:
        words = " ".join(child.itertext()).split()
        if words:
            values[child.tag] = [" ".join(words)]
    return values


def read_pubmed(file: InputFile) -> Iterator[Entry | Problem]:
    return xml_records.read(file, ["PubmedArticle", "PubmedBookArticle"], ["ArticleTitle"], _PUBMED, _pubmed_values)


def read_ebsco(file: InputFile) -> Iterator[Entry | Problem]:
    return xml_records.read(file, ["rec"], ["atl"], _EBSCO, _ebsco_values)


def read_ictrp(file: InputFile) -> Iterator[Entry | Problem]:
    return xml_records.read(file, ["Trial"], ["Public_title"], columns.COLUMNS, _trial_values)
