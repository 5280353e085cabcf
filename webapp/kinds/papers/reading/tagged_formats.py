"""The tagged formats besides RIS, each as a sign by which it is known, a syntax and a dialect."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from webapp.formats.types import Entry, InputFile, Problem
from webapp.kinds.papers.reading import columns, ris, tagged
from webapp.kinds.papers.reading.dialect import Dialect, Values, Variant
from webapp.kinds.papers.reading.tagged import Syntax


class TaggedFormat(NamedTuple):
    name: str
    sign: re.Pattern[str]
    first_line: str
    """A pattern for the start of each record, by which they are counted."""
    syntax: Syntax
    dialect: Dialect

    def read(self, file: InputFile) -> Iterator[Entry | Problem]:
        return tagged.entries(file, self.syntax, partial(_entry, FORMATS.index(self)))


def _entry(format: int, pairs: tagged.Pairs) -> Entry:
    """A record's entry. The format is given by its position, since a dialect cannot be sent to another core."""
    values: Values = {}
    for tag, value in pairs:
        values.setdefault(tag, []).append(value)
    return FORMATS[format].dialect.entry(values)


def _sign(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


_MEDLINE = TaggedFormat(
    "PubMed MEDLINE",
    _sign(r"^(?:PMID- ?\d|OWN - (?!ERIC)[A-Z])"),
    "PMID-",
    Syntax(
        re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)(.*)"),
        start="PMID",
        titles={"TI", "BTI"},
        years={"DP"},
        last="SO",
        without_last={"BTI"},
    ),
    Dialect(
        {
            "id": "PMID",
            "pmid": "PMID",
            "title": "TI|BTI",
            "original_title": "TT",
            "author": "FAU|AU",
            "organisations": "CN",
            "year": "DP",
            "journal": "JT",
            "journal_abbreviation": "TA",
            "volume": "VI",
            "issue": "IP",
            "pages": "PG",
            "citation": "SO",
            "marked_doi": "LID|AID",
            "issn": "IS|ISBN",
            "abstract": "AB|OAB",
            "keyword": "OT|MH",
            "language": "LA",
            "publisher": "PB",
            "edition": "EN",
            "publication_types": "PT",
            "status": "PST",
            "editors": "FED|ED",
            "series": "CTI",
            "pmcid": "PMC",
            "registration_numbers": "SI",
            "addresses": "AD",
            "notes": "GN",
        },
        Variant({"TI": "."}, {"journal": "JT|BTI"}),
        Variant({"BTI": "."}, {"place": "PL", "book_type": "BTI"}),
        key=str,
    ),
)

_ERIC = TaggedFormat(
    "ERIC nbib",
    _sign(r"^OWN - ERIC"),
    "OWN -",
    Syntax(re.compile(r"(?=.{4} ?-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)(.*)"), start="OWN", titles={"TI"}, years={"DP"}),
    Dialect(
        {
            "id": "OID",
            "accession_number": "OID",
            "database": "OWN",
            "title": "TI",
            "author": "AU",
            "organisations": "CN",
            "year": "DP",
            "journal": "JT",
            "volume": "VI",
            "issue": "IP",
            "pages": "PG",
            "doi_if_alone": "AID",
            "url": "LID|AID",
            "issn": "ISSN|ISBN",
            "abstract": "AB",
            "keyword": "OT",
            "language": "LA",
            "publication_types": "PT",
        },
        # A document that is in no journal has its publisher in JT.
        Variant({"OID": "^ED"}, {"journal": "", "publisher": "JT"}),
        key=str,
    ),
)

_WEB_OF_SCIENCE = TaggedFormat(
    "Web of Science tagged",
    _sign(r"^(?:FN [^\n]{0,80}\n+VR \d|PT [A-Z] *\n+[A-Z][A-Z0-9] \S)"),
    "PT ",
    Syntax(
        re.compile(r"(?:EF(?=FN ))?([A-Z][A-Z0-9])(?: |$)(.*)"),
        start="PT",
        end="ER",
        titles={"TI"},
        years={"PY"},
        lists={"AU", "AF", "BA", "BF", "BE", "CA", "GP", "CR", "C1"},
        indented_lists=True,
        ignored={"FN", "VR", "EF"},
        end_of_file=re.compile(r"^EF\b"),
    ),
    columns.WEB_OF_SCIENCE,
)

_ENDNOTE = TaggedFormat(
    "EndNote tagged",
    _sign(r"^%(?:0 [A-Z][^\n]{0,60}|[TA] [^\n]{1,1000})\n+%\S "),
    "%T ",
    Syntax(
        re.compile(r"(%\S)(?: |$)(.*)"),
        start="%0",
        titles={"%T"},
        years={"%D"},
        lists={"%K", "%A", "%U", "%@"},
        notes={"%Z", "%<"},
        any_start=True,
    ),
    Dialect(
        {
            "id": "%F|%M",
            "type": "%0",
            "title": "%T",
            "original_title": "%Q|%(",
            "author": "%A",
            "year": "%D",
            "date": "%8",
            "journal": "%J|%B",
            "volume": "%V",
            "issue": "%N",
            "pages": "%P",
            "doi": "%R",
            "doi_if_alone": "%U",
            "linked_pmid": "%U",
            "issn": "%@",
            "abstract": "%X",
            "keyword": "%K",
            "url": "%U",
            "language": "%G",
            "publisher": "%I",
            "edition": "%7",
            "publication_types": "%9",
            "editors": "%E",
            "place": "%C",
            "series": "%S",
            "pmcid": "%2",
            "accession_number": "%M",
            "database": "%~",
            "platform": "%W",
            "addresses": "%+",
            "notes": "%Z|%<",
        },
        Variant({"%0": "Book$"}, {"journal": "%J", "series": "%B|%S"}),
        Variant({"%0": "^Report"}, {"report_number": "%@|%N", "issue": ""}),
        Variant({"%0": "^Patent"}, {"patent_number": "%@", "issn": ""}),
        Variant({"%W": "^NLM$", "%~": "^PubMed$"}, {"pmid": "%M"}),
        key=str,
    ),
)

_OVID_NOISE = re.compile(r"Link to the |Database: |Search Strategy:|[-*]{20}|https?://")
_OVID_MEDLINE = {"DB": "MEDLINE", "ST": "MEDLINE|Publisher|In-Process|In-Data-Review"}
_OVID = TaggedFormat(
    "Ovid tagged",
    _sign(r"^<\d+(?:\. ?)?> *\n+[A-Z][A-Z0-9]{1,3} {1,2}- "),
    r"<\d+(?:\. ?)?>",
    Syntax(
        re.compile(r"(<(?=\d+(?:\. ?)?>\s*$)|[A-Z][A-Z0-9]{1,3}(?= {1,2}-(?: |$)))(?: {1,2}-|[\d. ]+>)(.*)"),
        start="<",
        titles={"TI"},
        years={"SO"},
        lists={"AU", "FA", "MH", "KW", "PT", "SH", "IS"},
        indented_lists=True,
        noise=_OVID_NOISE,
    ),
    Dialect(
        {
            "id": "UI|AN",
            "typed_title": "TI",
            "original_title": "OT",
            "author": "FA|AU",
            "organisations": "CA",
            "year": "YR",
            "date": "DP",
            "journal": "JN|NJ",
            "accession_number": "UI|AN",
            "database": "DB",
            "addresses": "IN",
            "journal_abbreviation": "AS|JA",
            "citation": "SO",
            "volume": "VO",
            "issue": "IP",
            "pages": "PG",
            "doi": "DO|DOI",
            "doi_if_alone": "DI",
            "pmid": "PM|PMID",
            "issn": "IS|ES|EN|IT|IB",
            "abstract": "AB",
            "keyword": "KW|MH|SH|ID",
            "url": "UR|URL",
            "language": "LG",
            "publisher": "PB|PU",
            "publication_types": "PT",
        },
        Variant(_OVID_MEDLINE, {"pmid": "UI"}),
        key=str,
    ),
)

_OVID_LABELLED = TaggedFormat(
    "Ovid tagged",
    _sign(r"^<\d+(?:\. ?)?> *\n+[A-Z][A-Za-z /]{2,50}\n+ +\S"),
    r"<\d+(?:\. ?)?>",
    Syntax(
        re.compile(r"(<(?=\d+(?:\. ?)?>\s*$)|[A-Z][\w /()&-]{1,50}(?=\s*$))(?:[\d. ]+>)?(.*)"),
        start="<",
        titles={"Title"},
        years={"Source"},
        lists={"Authors", "Author", "Authors Full Name", "MeSH Subject Headings", "Subject Headings"}
        | {"Keyword Heading", "Publication Type"},
        indented_lists=True,
        noise=_OVID_NOISE,
    ),
    Dialect(
        columns.NAMES
        | {"id": "Unique Identifier|Accession Number", "author": "Authors Full Name|Authors|Author"}
        | {"title": "", "typed_title": "Title", "doi": columns.NAMES["doi"] + "|DOI Number", "addresses": "Institution"}
        | {"journal": "Journal Name", "citation": "Source", "keywords": "", "keyword": columns.NAMES["keywords"]},
        Variant({"Database": "MEDLINE", "Status": _OVID_MEDLINE["ST"]}, {"pmid": "Unique Identifier"}),
    ),
)

_COCHRANE = TaggedFormat(
    "Cochrane Library text",
    _sign(r"^Record #\d+ of \d+\s+ID: "),
    "ID: ",
    Syntax(
        re.compile(r"([A-Z]{2,3}):(?: |$)(.*)"),
        start="ID",
        titles={"TI"},
        years={"YR"},
        noise=re.compile(r"Record #\d+ of "),
    ),
    Dialect(
        {
            "id": "ID",
            "title": "TI",
            "family_first_author": "AU",
            "registration_if_alone": "AU",
            "accession_number": "ID",
            "year": "YR",
            "journal": "SO",
            "volume": "VL",
            "issue": "NO",
            "pages": "PG",
            "doi": "DOI",
            "labelled_pmid": "PM|XR",
            "abstract": "AB",
            "keyword": "KY",
            "url": "US",
            "publisher": "PB",
            "publication_types": "PT",
        },
        key=str,
    ),
)

_REFWORKS = TaggedFormat(
    "RefWorks tagged",
    _sign(r"^RT [A-Z][^\n]{0,60}\n+[A-Z][A-Z0-9] \S"),
    "RT ",
    Syntax(re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"), start="RT", titles={"T1"}, years={"YR"}, notes={"NO"}),
    Dialect(
        dict(ris.DIALECT.names)
        | {"type": "RT", "year": "YR", "date": "FD", "volume": "VO", "last_page": "OP", "original_title": "OT"}
        | {"keyword": "K1", "url": "UL|LK", "edition": "ED", "editors": "A2", "place": "PP", "notes": "NO"},
        key=str,
    ),
)

_CNKI = TaggedFormat(
    "CNKI text",
    _sign(r"^Title-(?:题名|篇名|标题)[:：]"),
    "Title-",
    Syntax(
        re.compile(r"(DataType|[A-Za-z]{2,20}(?=-[^\s:：]{1,12}[:：]))[^\s:：]*[:：](.*)"),
        start="DataType",
        titles={"Title"},
        years={"Year"},
        any_start=True,
    ),
    Dialect(
        {"title": "Title", "authors": "Author", "year": "Year", "date": "PubTime", "journal": "Source"}
        | {"volume": "Roll|Volume", "issue": "Period", "pages": "Page|PageCount", "doi": "DOI", "issn": "ISSN"}
        | {
            "abstract": "Summary",
            "keyword": "Keyword",
            "url": "Link|URL",
            "addresses": "Organ",
            "database": "SrcDatabase",
        },
        # With both, PageCount is the number of pages.
        Variant({"DataType": "."}, {"pages": "Page"}),
        key=str,
    ),
)

_NOTE_EXPRESS = TaggedFormat(
    "NoteExpress",
    _sign(r"^\{Reference Type\}:"),
    r"\{Reference Type\}",
    Syntax(
        re.compile(r"\{([A-Za-z][A-Za-z /\xa0]{1,40})\}:(.*)"), start="Reference Type", titles={"Title"}, years={"Year"}
    ),
    Dialect(
        columns.NAMES
        | {"author": "Author", "addresses": "Author Address", "keywords": "", "keyword": "Keywords"}
        | {"editors": "Editor", "publisher": "Publisher", "date": "Date|Date Displayed"}
    ),
)

FORMATS = (
    _MEDLINE,
    _ERIC,
    _WEB_OF_SCIENCE,
    _ENDNOTE,
    _OVID,
    _OVID_LABELLED,
    _COCHRANE,
    _REFWORKS,
    _CNKI,
    _NOTE_EXPRESS,
)
