"""Reads RIS, in the dialects of the databases and reference managers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from string import ascii_uppercase, digits

from rispy import RisParser

from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem
from webapp.kinds.papers.reading import own_output, tagged
from webapp.kinds.papers.reading.dialect import Dialect, Values, Variant

SIGN = re.compile(r"^[ \t]{0,8}(?:TY[ \t\xa0]{1,3}-[ \t\xa0]*\w*[ \t]*$|ER  -\s*$)", re.MULTILINE)

_SYNTAX = tagged.Syntax(
    re.compile(r"([A-Z][A-Z0-9])  -(?: |$|(?=\w))(.*)"),
    start="TY",
    end="ER",
    titles={"TI", "T1"},
    years={"PY", "Y1"},
    lists={"KW", "AU", "A1", "UR", "SN", "M3"},
    notes={"N1", "RN"},
)
# Pasting through mail or a web page changes the spacing. In other files such a line is more likely wrapped text.
_LOOSE_SYNTAX = replace(_SYNTAX, line=re.compile(r"[ \t]{0,8}([A-Z][A-Z0-9])[ \t\xa0]{1,3}-(?:\s|$)(.*)"))
_STRICT_START = re.compile(r"^TY  -", re.MULTILINE)
_TAGS = {first + second: first + second for first in ascii_uppercase for second in ascii_uppercase + digits}

DIALECT = Dialect(
    {
        "id": "ID|AN",
        "type": "TY",
        "title": "TI|T1|CT|ST",
        "original_title": "TT|OP",
        "author": "AU|A1",
        "year": "PY|Y1",
        "date": "DA",
        "journal": "JF|T2|BT|JO",
        "journal_abbreviation": "JA|J2|JO|J1|JI|NL|J9",
        "volume": "VL",
        "issue": "IS",
        "pages": "SP",
        "last_page": "EP",
        "article_number": "C7",
        "doi": "DO|DI",
        "noted_doi": "M2",
        "doi_if_alone": "L3|L1|M3|UR|L2",
        "pmid": "PM",
        "noted_pmid": "N1",
        "noted_extra_pmid": "M2",
        "linked_pmid": "UR|L2",
        "issn": "SN",
        "abstract": "AB|N2",
        "keyword": "KW",
        "url": "UR|L2",
        "language": "LA",
        "publisher": "PB|PU",
        "edition": "ET",
        "editors": "ED",
        "place": "CY|PP|PI",
        "series": "T3",
        "pmcid": "C2",
        "noted_pmcid": "M2",
        "linked_pmcid": "UR|L2|L1",
        "accession_number": "AN",
        "database": "DB",
        "platform": "DP",
        "addresses": "AD",
        "notes": "N1|RN",
        "references": "N1",
        "noted_type": "M2",
        "publication_types": "M3|PT",
    },
    Variant({"TY": "^(CONF|CPAPER)"}, {"journal": "C3|JF|T2|BT|JO", "editors": "ED|A2", "place": "C1|CY|PP|PI"}),
    Variant({"TY": "^(E?CHAP|ENCYC|DICT)"}, {"editors": "ED|A2"}),
    Variant(
        {"TY": "^(E?BOOK|EDBOOK)"},
        {"title": "TI|T1|BT|CT", "journal": "JF|JO", "series": "T2|T3", "editors": "ED|A3|A2"},
    ),
    Variant({"TY": "^(RPRT|GOVDOC)"}, {"report_number": "SN|M1", "series": "T3|T2"}),
    Variant({"TY": "^PAT"}, {"patent_number": "SN|IS", "issue": "", "issn": ""}),
    # ProQuest, whose notes give its number for the journal as "PMID"
    Variant({"UR": r"proquest\.com"}, {"noted_pmid": ""}),
    # EBSCO, whose T2 is a subtitle unless it is the only venue
    Variant({"DP": "EBSCO", "UR": r"ebscohost\.com"}, {"labelled_pmid": "AN", "subtitle": "T2"}),
    # Embase.com
    Variant(
        {"UR": r"embase\.com", "DB": "^Embase$", "U2": r"^L\d+$"},
        {"pmid": "C5", "accession_number": "AN|U2", "addresses": "AD|M1"},
    ),
    # Scopus
    Variant({"DB": "^Scopus", "UR": r"scopus\.com"}, {"pmid": "C2", "journal": "JF|T2|BT|JO|C3"}),
    # Cochrane CENTRAL
    Variant(
        {"AN": r"^CN-\d", "UR": r"cochranelibrary\.com"},
        {"labelled_pmid": "C3", "journal": "JF|T2|JO", "registration_if_alone": "AU|A1"},
    ),
    # Web of Science, whose C3 is an affiliation. Its A1 is a group among the authors, or else made the whole volume.
    Variant(
        {"AN": "^(WOS|MEDLINE):"}, {"labelled_pmid": "AN", "journal": "JF|T2|BT|JO", "place": "PI", "groups": "A1"}
    ),
    Variant({"TY": "^(CONF|CPAPER|CHAP)"}, {"groups": ""}),
    # LILACS and the other databases of BVS, which give titles and abstracts in several languages
    Variant({"DP": "bvsalud", "DB": "^LILACS"}, {"translations": "TI|TT", "keyword": "KW|MH", "labelled_pmid": "ID"}),
    # PubMed through a reference manager
    Variant({"DP": "^NLM$", "DB": "^(PubMed|cmedm|mdc|mnh)$"}, {"pmid": "AN"}),
    # Ovid, whose A2 is a list of investigators or of cited authors, and whose T3 names comments and errata
    Variant(
        {"L2": r"ovidsp?\.|ovidweb", "DB": r"<\d{4}|^Ovid", "VN": "^Ovid"},
        {"editors": "ED|A3", "series": "", "addresses": "M2|AD", "accession_number": "AN|ID", "noted_doi": ""},
    ),
    # Ovid MEDLINE. After a reference manager, ID is that program's own number.
    Variant({"L2": r"ovid.*&D=(med|mes|prem|pmnm|ppez)", "DB": "^Ovid MEDLINE"}, {"pmid": "AN"}),
    Variant({"L2": r"ovid.*&D=(med|mes|prem|pmnm|ppez)"}, {"pmid": "AN|ID", "original_title": "TT|T2"}),
    key=str,
)


def read(file: InputFile) -> Iterator[Entry | Problem]:
    syntax = _SYNTAX if _STRICT_START.search(text.head(file)) else _LOOSE_SYNTAX
    yield from tagged.entries(file, syntax, _entry)


class _RecordParser(RisParser):  # type: ignore[misc]
    """rispy's parser, for one whole record at a time. On a file it loses or fuses records with a stray TY or ER."""

    def __init__(self) -> None:
        # Every tag is a list and none is split, or rispy would drop repeats and cut links at semicolons.
        super().__init__(mapping=_TAGS, list_tags=_TAGS, delimiter_tags_mapping={})

    def parse_line(self, line: str | tuple[str, str]) -> tuple[str, str]:
        """The tag and the value, which `tagged` has parted already. Only the opening line comes as text."""
        return ("TY", "") if isinstance(line, str) else line

    def values(self, pairs: tagged.Pairs) -> Values:
        values: Values = self.parse_lines(chain(["TY"], pairs, [("ER", "")]))[0]
        # rispy takes the opening line's empty value for the first type.
        if values["TY"]:
            values["TY"] = values["TY"][1:2]
        else:
            del values["TY"]
        return values


_PARSER = _RecordParser()


def _entry(pairs: tagged.Pairs) -> Entry:
    return own_output.ris_entry(_PARSER.values(pairs), DIALECT)
