"""Recognises the database that a file was exported from, by what it writes into each record."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from webapp.audit.searches import Search
from webapp.formats.types import Entry

_AGREEING = 0.8
"""The share of the records that must name one database. A reference manager's library mixes several."""
_LOOKED_AT = 200_000


class Sign(NamedTuple):
    database: str
    platform: str
    pattern: str
    """Sought in a record's original text."""
    method: str = "database"


def _on_ovid(database: str, codes: str, name: str) -> Sign:
    """Ovid names the database by a code in each link, or in the field DB."""
    return Sign(database, "Ovid", rf"ovid\S{{0,120}}&(?:amp;)?D=(?:{codes})|{name}")


def _on_ebsco(database: str, codes: str) -> Sign:
    return Sign(database, "EBSCOhost", rf'(?:\bdb=|^DB  - |shortDbName=")(?:{codes})\b')


_CENTRAL = "Cochrane CENTRAL"
_SIGNS = (
    _on_ovid("MEDLINE", "med|mes|prem|pmnm|ppez", r"Ovid MEDLINE"),
    _on_ovid("Embase", "em|oem", r"Embase(?: Classic\+Embase)? <\d|Ovid Technologies\W+(?:DB\W+)?Embase"),
    _on_ovid("APA PsycInfo", "psy", r"Psyc(?:Info|INFO) <"),
    _on_ovid(_CENTRAL, "cctr", "EBM Reviews - Cochrane Central"),
    _on_ovid("ERIC", "eric", r"ERIC <\d"),
    _on_ovid("Global Health", "cag|cgh", r"Global Health <\d"),
    _on_ebsco("CINAHL", "cin20|ccm|rzh|jlh|cul|c8h"),
    _on_ebsco("APA PsycInfo", "psyh"),
    _on_ebsco("MEDLINE", "cmedm|mdc|mnh"),
    _on_ebsco("ERIC", "eric"),
    _on_ebsco("Academic Search", "aph|a9h|asn|afh|a2h"),
    _on_ebsco("Business Source", "bth|buh|bsu"),
    _on_ebsco("SPORTDiscus", "s3h|sph"),
    _on_ebsco("Criminal Justice Abstracts", "i3h|cja"),
    Sign("", "EBSCOhost", r"^DP  - EBSCO|ebscohost\.com|research\.ebsco\.com"),
    Sign("", "ProQuest", r"proquest\.com\S{0,300}/docview/"),
    Sign("Embase", "Embase.com", r"embase\.com/(?:search|records)"),
    Sign("Scopus", "", r"scopus\.com/|^DB  - Scopus|source ?= ?\{Scopus\}|\b2-s2\.0-\d"),
    Sign("Web of Science Core Collection", "Web of Science", r"\bWOS:\w{15}"),
    Sign("MEDLINE", "Web of Science", r"\bMEDLINE:\d"),
    Sign("Zoological Record", "Web of Science", r"\bZOOR\d{8}"),
    Sign(_CENTRAL, "Cochrane Library", r"cochranelibrary\.com/central|^ID: CN-\d"),
    Sign("Cochrane Database of Systematic Reviews", "Cochrane Library", r"cochranelibrary\.com/cdsr|^ID: CD\d"),
    Sign("PubMed", "", r"^PMID- ?\d|<Pubmed(?:Book)?Article>|^PMID: \d|^DP  - NLM|(?:^|[,\"])/pubmed/\d"),
    Sign("PubMed", "", r'\A\d+: (?s:.*)\bPMID:\s\d|\A"?\d{1,9}"?,.*,"?(?:19|20)\d\d/\d\d/\d\d"?,'),
    Sign("CNKI", "", r"^SrcDatabase-|cnki\.net/"),
    Sign("WHO ICTRP", "", r"<TrialID>|trialsearch\.who\.int|who\.int/trialsearch", "register"),
    Sign("ClinicalTrials.gov", "", r'"nctId"|^(?:"?\d+"?,)?"?NCT\d{8}"?,', "register"),
    Sign("IEEE Xplore", "", r"ieeexplore\.ieee\.org/stamp|^VO  -.*\nVL  -.*\nJA  - "),
    Sign("ACM Digital Library", "", r"^@\w+\{10\.\d{4}/|^%U https://doi\.org/10\.1145/"),
    Sign("ScienceDirect", "", r"sciencedirect\.com/science/article"),
    Sign("SpringerLink", "", r",\"?https?://link\.springer\.com/"),
    Sign("The Lens", "", r'\A"?\d{3}-\d{3}-\d{3}-\d{3}-\d\d[\dX]|^UR  - https://lens\.org/\d{3}-'),
    Sign("Dimensions", "", r"app\.dimensions\.ai/"),
    Sign("OpenAlex", "", r"openalex\.org/W\d"),
    Sign("SciELO", "", r"scielo\.\w{2,3}\b"),
    Sign("Google Scholar", "", r'"GS:\d|scholar\.google\.com/scholar\?cites|^@\w+\{[a-z]+\d{4}[a-z]+,\n  title=\{'),
)
_PATTERNS = [(sign, re.compile(sign.pattern, re.MULTILINE)) for sign in _SIGNS]


def recognise(entries: Sequence[Entry]) -> Search:
    """From a file's first records. A file whose records name their own sources is no database's export."""
    if not entries or any(entry.sources for entry in entries):
        return Search()
    for sign, pattern in _PATTERNS:
        # Most signs fail on the first few records, and need not see the rest.
        if any(pattern.search(entry.raw, 0, _LOOKED_AT) for entry in entries[:3]):
            found = [entry for entry in entries if pattern.search(entry.raw, 0, _LOOKED_AT)]
            if len(found) >= _AGREEING * len(entries):
                database = sign.database or _stated_database(found)
                return Search(database or sign.platform, database, sign.platform, sign.method)
    if all("Source Register" in entry.data.get("extra", ()) for entry in entries):
        return Search("WHO ICTRP", "WHO ICTRP", method="register")
    return Search()


def _stated_database(entries: Sequence[Entry]) -> str:
    """A platform lists every one of its databases that holds a record. The one that was searched is on all."""
    names = Counter(name.strip() for entry in entries for name in entry.data.get("database", "").split(";"))
    everywhere = [name for name, count in names.items() if name and count == len(entries)]
    return str(everywhere[0])[:200] if len(everywhere) == 1 else ""
