"""One made-up paper in each format, with everything that the format can say about it."""

import csv
import io
import json
from typing import NamedTuple

TITLE = "Tidal flats as carbon sinks: a survey of β-diversity"
ABSTRACT = "We cored 12 flats. Burial rose (p<0.05)."
URL = "https://example.org/flats?a=1;b=2"
DOI = "10.5555/est_2020.12"
PAPER = {
    "title": TITLE,
    "year": "2020",
    "doi": DOI,
    "authors": "Müller, Mara; van der Berg, Ivo J.; Estuary Study Group",
    "author_list": ["Müller, Mara", "van der Berg, Ivo J.", "Estuary Study Group"],
    "date": "2020-03-05",
    "journal": "Estuarine Science",
    "journal_abbreviation": "Estuar Sci",
    "volume": "12",
    "issue": "3",
    "pages": "101-118",
    "article_number": "e77",
    "pmid": "31234567",
    "issn": "1234-5679",
    "abstract": ABSTRACT,
    "keywords": ["carbon", "mud flats"],
    "url": URL,
    "language": "English",
    "publisher": "Shore Press",
    "type": "article",
    "publication_types": ["Review"],
    "original_title": "Watten als Senken",
}
AUTHORS = PAPER["authors"]


class Sample(NamedTuple):
    format: str
    text: str
    id: str | None
    paper: dict


def paper(without="", **changes):
    return {key: value for key, value in PAPER.items() if key not in without.split()} | changes


def by(*names):
    return {"author_list": list(names), "authors": "; ".join(names)}


def table(row, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([row.keys(), row.values()])
    return text.getvalue()


SAMPLES = {
    "ris": Sample(
        "RIS",
        f"""TY  - JOUR
ID  - 7
TI  - {TITLE}
TT  - Watten als Senken
AU  - Müller, Mara
AU  - van der Berg, Ivo J.
AU  - Estuary Study Group,
PY  - 2020
DA  - 2020/03/05/
T2  - Estuarine Science
J2  - Estuar Sci
VL  - 12
IS  - 3
SP  - 101
EP  - 118
C7  - e77
DO  - https://doi.org/10.5555/EST_2020.12
M2  - PMID: 31234567
SN  - 12345679 (ISSN); 978-3-16-148410-0 (ISBN)
AB  - We cored 12 flats.
      Burial rose (p<0.05).
KW  - carbon
mud flats
UR  - {URL}
UR  - https://example.org/copy
LA  - English
PB  - Shore Press
ET  - 2nd
M3  - Review
AD  - Kiel
AD  - Delft
ER  -
""",
        "7",
        paper(
            isbn="978-3-16-148410-0",
            edition="2nd",
            other_urls=["https://example.org/copy"],
            addresses=["Kiel", "Delft"],
            extra={"M2": "PMID: 31234567"},
        ),
    ),
    "medline": Sample(
        "PubMed MEDLINE",
        f"""PMID- 31234567
IS  - 1234-5679 (Print)
VI  - 12
IP  - 3
DP  - 2020 Mar 5
TI  - Tidal flats as carbon sinks: a survey of
      β-diversity
PG  - 101-118
LID - S0001 [pii]
LID - {DOI} [doi]
AB  - {ABSTRACT}
FAU - Müller, Mara
AU  - Müller M
FAU - van der Berg, Ivo J
CN  - Estuary Study Group
LA  - eng
PT  - Review
TT  - Watten als Senken
TA  - Estuar Sci
JT  - Estuarine Science
OT  - carbon
MH  - mud flats
""",
        "31234567",
        paper("article_number url publisher", language="eng", extra={"LID": "S0001 [pii]", "AU": "Müller M"}),
    ),
    "web of science": Sample(
        "Web of Science tagged",
        f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AF Müller, Mara
   van der Berg, Ivo J.
CA Estuary Study Group
TI Tidal flats as carbon sinks: a survey of
   β-diversity
SO Estuarine Science
LA English
DT Review
DE carbon; mud
   flats
AB {ABSTRACT}
TC 4
PU Shore Press
SN 1234-5679
JI Estuar Sci
PD MAR 5
PY 2020
VL 12
IS 3
BP 101
EP 118
AR e77
DI {DOI}
PM 31234567
UT WOS:0001
ER

EF
""",
        "WOS:0001",
        paper("url original_title", accession_number="WOS:0001", extra={"TC": "4"}),
    ),
    "web of science table": Sample(
        "TSV",
        "PT\tAF\tCA\tTI\tSO\tID\tPD\tPY\tVL\tIS\tBP\tEP\tDI\tUT\n"
        f"J\tMüller, Mara; van der Berg, Ivo J.\tEstuary Study Group\t{TITLE}\tEstuarine Science\tcarbon; mud flats\t"
        f"MAR 5\t2020\t12\t3\t101\t118\t{DOI}\tWOS:0001\t\n",
        "WOS:0001",
        paper(
            "journal_abbreviation article_number pmid issn abstract url language publisher publication_types "
            "original_title",
            accession_number="WOS:0001",
        ),
    ),
    "enw": Sample(
        "EndNote tagged",
        f"""%0 Journal Article
%T {TITLE}
%A Müller, Mara
%A van der Berg, Ivo J.
%A Estuary Study Group
%J Estuarine Science
%V 12
%N 3
%P 101-118
%@ 1234-5679
%D 2020
%8 March 5
%R {DOI}
%M 31234567
%W NLM
%X {ABSTRACT}
%K carbon
mud flats
%U {URL}
%G English
%I Shore Press
%9 Review
%Q Watten als Senken
""",
        "31234567",
        paper("journal_abbreviation article_number", accession_number="31234567", platform="NLM"),
    ),
    "ovid": Sample(
        "Ovid tagged",
        f"""Database: Ovid MEDLINE(R) ALL
Search Strategy:
1     tidal flats.mp. (1)

<1>
UI  - 31234567
TI  - {TITLE}
OT  - Watten als Senken
SO  - Estuarine Science. 12(3):101-118, 2020 Mar 05.
AS  - Estuar Sci
ST  - MEDLINE
FA  - Müller, Mara
FA  - van der Berg, Ivo J
CA  - Estuary Study Group
MH  - carbon
MH  - mud flats
AB  - {ABSTRACT}
IS  - 1234-5679
DO  - https://dx.doi.org/{DOI}
PT  - Review
LG  - English
Link to the Ovid Full Text or citation: https://example.org/resolver
""",
        "31234567",
        paper(
            "article_number url publisher",
            accession_number="31234567",
            extra={"SO": "Estuarine Science. 12(3):101-118, 2020 Mar 05.", "ST": "MEDLINE"},
        ),
    ),
    "ovid with labels": Sample(
        "Ovid tagged",
        f"""<1>
Accession Number
  600123
Title
  {TITLE}
Author
  Müller M.; van der Berg I.J.
Source
  Estuarine Science. 12(3) (pp 101-118), 2020. Article Number: e77. Date of Publication: March 2020.
Subject Headings
  carbon
  mud flats
DOI
  https://dx.doi.org/{DOI}
PMID
  31234567 [https://example.org/31234567]
Abstract
  {ABSTRACT}
""",
        "600123",
        paper(
            "date journal_abbreviation issn url language publisher type publication_types original_title",
            **by("Müller, M.", "van der Berg, I. J."),
            accession_number="600123",
            extra={
                "Source": "Estuarine Science. 12(3) (pp 101-118), 2020. Article Number: e77. "
                "Date of Publication: March 2020."
            },
        ),
    ),
    "cochrane": Sample(
        "Cochrane Library text",
        f"""Record #1 of 1
ID: CN-0001
AU: Müller M
AU: van der Berg IJ
TI: {TITLE}
SO: Estuarine Science
YR: 2020
VL: 12
NO: 3
PG: 101‐118
PM: PUBMED 31234567
PT: Review
KY: carbon; mud flats
DOI: {DOI}
AB: {ABSTRACT}
US: {URL}
""",
        "CN-0001",
        paper(
            "date journal_abbreviation article_number issn language publisher original_title",
            **by("Müller, M.", "van der Berg, I. J."),
            accession_number="CN-0001",
            extra={"PM": "PUBMED 31234567"},
        ),
    ),
    "refworks": Sample(
        "RefWorks tagged",
        f"""RT Journal Article
ID 7
A1 Müller,Mara
A1 van der Berg,Ivo J.
A1 Estuary Study Group
T1 {TITLE}
JF Estuarine Science
JO Estuar Sci
YR 2020
FD Mar 5
VO 12
IS 3
SP 101
OP 118
K1 carbon
K1 mud flats
AB {ABSTRACT}
SN 1234-5679
DO {DOI}
UL {URL}
""",
        "7",
        paper("article_number pmid language publisher publication_types original_title"),
    ),
    "bibtex": Sample(
        "BibTeX",
        r"""@string{es = "Estuarine"}
@article{mueller2020,
  author = {M{\"u}ller, Mara and Ivo J. van der Berg and {Estuary Study Group}},
  title = {{Tidal flats as carbon sinks: a survey of
            $\beta$-diversity}},
  journal = es # " Science",
  shortjournal = {Estuar Sci},
  year = 2020, month = mar, day = {5},
  volume = {12}, number = {3}, pages = {101--118}, art_number = {e77},
  doi = {10.5555/est\_2020.12}, pmid = {31234567}, issn = {1234-5679},
  abstract = "We cored 12 flats. Burial rose (p<0.05).",
  keywords = {carbon, mud flats},
  url = {https://example.org/flats?a=1;b=2},
  language = {English}, publisher = {Shore Press}, type = {Review}, address = {Kiel},
}
""",
        "mueller2020",
        paper("original_title", place="Kiel"),
    ),
    "endnote xml": Sample(
        "EndNote XML",
        f"""<?xml version="1.0" encoding="UTF-8"?><xml><records>
<record><rec-number>7</rec-number><ref-type name="Journal Article"/>
<contributors><authors><author><style face="normal">Müller, Mara</style></author>
<author>van der Berg, Ivo J.</author><author>Estuary Study Group,</author></authors>
<secondary-authors><author>Ott, Edda</author></secondary-authors></contributors>
<titles><title><style>Tidal flats as carbon sinks: a survey of </style><style>β</style><style>-diversity</style></title>
<secondary-title>Estuar Sci</secondary-title><alt-title>Estuarine Science</alt-title>
<translated-title>Watten als Senken</translated-title></titles>
<pages>101-118</pages><volume>12</volume><number>3</number><custom7>e77</custom7>
<keywords><keyword>carbon</keyword><keyword>mud flats</keyword></keywords>
<dates><year>2020</year><pub-dates><date>Mar 5</date></pub-dates></dates>
<publisher>Shore Press</publisher><isbn>1234-5679 (Print)&#xD;1234-5679</isbn><accession-num>31234567</accession-num>
<abstract>We cored 12 flats. Burial rose (p&lt;0.05).</abstract><work-type>Review</work-type>
<urls><related-urls><url>{URL}</url></related-urls></urls><electronic-resource-num>{DOI}</electronic-resource-num>
<remote-database-provider>NLM</remote-database-provider><language>English</language></record>
</records></xml>
""",
        "7",
        paper(accession_number="31234567", platform="NLM", extra={"secondary-authors": "Ott, Edda"}),
    ),
    "csv": Sample(
        "CSV",
        table(
            {"ID": "7", "Title": TITLE, "Original Title": "Watten als Senken", "Authors": AUTHORS, "Year": "2020"}
            | {"Date": "5 March 2020", "Journal": "Estuarine Science", "Journal Abbreviation": "Estuar Sci"}
            | {"Volume": "12", "Issue": "3", "Pages": "pp. 101–118", "Article Number": "e77", "DOI": DOI}
            | {"PMID": "31234567", "ISSN": "1234-5679", "Abstract": ABSTRACT, "Keywords": "carbon; mud flats"}
            | {"URL": URL, "Language": "English", "Publisher": "Shore Press", "Document Type": "Review", "Shelf": "B2"}
        ),
        "7",
        paper(extra={"Shelf": "B2"}),
    ),
    "pipeline json": Sample(
        "Pipeline JSON",
        json.dumps(
            [
                paper("author_list", id=7, year=2020, authors="Mara Müller, Ivo J. van der Berg, Estuary Study Group")
                | {"score": {"rank": 1.5}, "seen": None}
            ],
            indent=1,
        ),
        "7",
        paper(
            authors="Mara Müller, Ivo J. van der Berg, Estuary Study Group",
            extra={"score": {"rank": 1.5}, "seen": None},
        ),
    ),
    "csl json": Sample(
        "CSL-JSON",
        json.dumps(
            [
                {"id": "m20", "type": "article-journal", "title": TITLE, "original-title": "Watten als Senken"}
                | {"container-title": "Estuarine Science", "container-title-short": "Estuar Sci", "source": "Crossref"}
                | {"issued": {"date-parts": [[2020, 3, 5]]}, "volume": 12, "issue": "3", "page": "101-118", "DOI": DOI}
                | {"PMID": "31234567", "ISSN": ["1234-5679"], "abstract": f"<jats:p>{ABSTRACT}</jats:p>", "URL": URL}
                | {"keyword": "carbon, mud flats", "language": "English", "publisher": "Shore Press", "genre": "Review"}
                | {
                    "author": [
                        {"family": "Müller", "given": "Mara"},
                        {"family": "Berg", "given": "Ivo J.", "non-dropping-particle": "van der"},
                        {"literal": "Estuary Study Group"},
                    ]
                }
            ],
            indent=1,
        ),
        "m20",
        paper("article_number", extra={"source": "Crossref"}),
    ),
    "publish or perish": Sample(
        "Publish or Perish JSON",
        json.dumps(
            [
                {"uid": "GS:1", "title": TITLE, "source": "Estuarine Science", "publisher": "Shore Press", "doi": DOI}
                | {"article_url": URL, "abstract": ABSTRACT, "year": 2020, "volume": 12, "issue": 0, "startpage": 101}
                | {"endpage": 118, "ecc": 9, "authors": ["M Müller", "IJ van der Berg", "..."]}
            ],
            indent=1,
        ),
        "GS:1",
        paper(
            "date journal_abbreviation issue article_number pmid issn keywords language type publication_types "
            "original_title",
            **by("Müller, M.", "van der Berg, I. J."),
            extra={"issue": 0, "ecc": 9},
        ),
    ),
}


def three_records(name):
    """A file with the sample three times over, as "Tidal", "Muddy" and "Sandy" flats."""
    text = SAMPLES[name].text
    if name in ("csv", "web of science table"):
        start, end = text.index("\n") + 1, len(text)
    elif name == "endnote xml":
        start, end = text.index("<record>"), text.index("</records>")
    elif text.startswith("["):
        start, end = 2, len(text) - 2
    else:
        start, end = 0, len(text)
    records = [text[start:end].replace("Tidal", word) for word in ("Tidal", "Muddy", "Sandy")]
    return text[:start] + (",\n" if text.startswith("[") else "\n").join(records) + text[end:]
