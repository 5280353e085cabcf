"""Recognises the databases that a file was exported from, by what they write into each record."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from webapp.audit.searches import NAME_LENGTH, Search, of_origin
from webapp.formats.types import Entry

_AGREEING = 0.8
"""The share of the records that must name one database. A reference manager's library mixes several."""
_RECOGNISED_FROM = 50
"""A file is recognised from so many of its first records."""
_TRIED_FIRST = 3
_LOOKED_AT = 200_000
"""So many characters of a record's text are searched."""
_DATABASES_NAMED = 3


class Hallmark(NamedTuple):
    """What one database or platform writes into every record that it exports."""

    database: str
    """It is empty for a platform that hosts many, where each record says which it is from."""
    platform: str
    pattern: str
    """It is sought in a record's original text."""
    method: str = "database"


class Platform(NamedTuple):
    code: re.Pattern[str]
    """It finds the code of a record's database in its original text."""
    codes: Mapping[str, str]
    """Patterns for codes, with the database that each stands for."""


_CENTRAL = "Cochrane CENTRAL"
_PLATFORMS = {
    "Ovid": Platform(
        re.compile(r"ovid\S{0,120}&(?:amp;)?D=(\w+)"),
        {
            r"(?:med|mes|prem|pmnm|ppez)\w*": "MEDLINE",
            r"o?em(?!c[ar]|cr)\w*": "Embase",
            r"psy[cbh]\w*": "APA PsycInfo",
            "cctr": _CENTRAL,
            r"eric\w*": "ERIC",
            r"(?:cag|cgh)\w*": "Global Health",
        },
    ),
    "EBSCOhost": Platform(
        re.compile(r'(?:\bdb=|^DB  - (?=[a-z0-9]{3,5}\s*$)|shortDbName=")(\w+)', re.MULTILINE),
        {
            "cin20|ccm|rzh|jlh|cul|c8h": "CINAHL",
            "psyh": "APA PsycInfo",
            "cmedm|mdc|mnh": "MEDLINE",
            "eric": "ERIC",
            "aph|a9h|asn|afh|a2h": "Academic Search",
            "bth|buh|bsu": "Business Source",
            "s3h|sph": "SPORTDiscus",
            "i3h|cja": "Criminal Justice Abstracts",
        },
    ),
    "Web of Science": Platform(
        re.compile(r"\b(WOS|MEDLINE|ZOOREC|BCI|BIOSIS|BIOABS|CABI|INSPEC|KJD|SCIELO|FSTA|PQDT|PPRN):\w"),
        {
            "WOS": "Web of Science Core Collection",
            "MEDLINE": "MEDLINE",
            "ZOOREC": "Zoological Record",
            "BCI": "BIOSIS Citation Index",
            "BIOSIS": "BIOSIS Previews",
            "BIOABS": "Biological Abstracts",
            "CABI": "CABI",
            "INSPEC": "Inspec",
            "KJD": "KCI-Korean Journal Database",
            "SCIELO": "SciELO Citation Index",
            "FSTA": "FSTA",
            "PQDT": "ProQuest Dissertations & Theses Citation Index",
            "PPRN": "Preprint Citation Index",
        },
    ),
}
_SEGMENTS = {
    "MEDLINE": re.compile(r"Ovid MEDLINE"),
    "Embase": re.compile(r"Embase\b"),
    "APA PsycInfo": re.compile(r"(?:APA )?Psyc(?:Info|INFO)\b"),
    _CENTRAL: re.compile(r"EBM Reviews - Cochrane Central"),
}
"""Ovid names each segment of these databases differently."""
_COVERAGE = re.compile(r"\s*<[^>]*>")
_HALLMARKS = (
    Hallmark("", "Ovid", r"ovid\S{0,120}&(?:amp;)?D=|Ovid Technologies|Ovid MEDLINE|EBM Reviews - "),
    Hallmark("", "Ovid", r"(?:Embase|PsycInfo|PsycINFO|ERIC|Global Health) <\d"),
    Hallmark("", "EBSCOhost", r"^DP  - EBSCO|ebscohost\.com|research\.ebsco\.com|shortDbName=\""),
    Hallmark("", "EBSCOhost", rf"(?:\bdb=|^DB  - )(?:{'|'.join(_PLATFORMS['EBSCOhost'].codes)})\b"),
    Hallmark("", "ProQuest", r"proquest\.com\S{0,300}/docview/"),
    Hallmark("Embase", "Embase.com", r"embase\.com/(?:search|records)"),
    Hallmark("Scopus", "", r"scopus\.com/|^DB  - Scopus|source ?= ?\{Scopus\}|\b2-s2\.0-\d"),
    Hallmark(
        "", "Web of Science", r"\bWOS:\w{15}|\b(?:MEDLINE|BCI|BIOSIS|BIOABS|CABI|INSPEC|KJD|PQDT|PPRN|ZOOREC):\w{5}"
    ),
    Hallmark(_CENTRAL, "Cochrane Library", r"cochranelibrary\.com/central|^ID: CN-\d"),
    Hallmark("Cochrane Database of Systematic Reviews", "Cochrane Library", r"cochranelibrary\.com/cdsr|^ID: CD\d"),
    Hallmark("PubMed", "", r"^PMID- ?\d|<Pubmed(?:Book)?Article>|^PMID: \d|^DP  - NLM|(?:^|[,\"])/pubmed/\d"),
    Hallmark("PubMed", "", r'\A\d+: (?s:.*)\bPMID:\s\d|\A"?\d{1,9}"?,.*,"?(?:19|20)\d\d/\d\d/\d\d"?,'),
    Hallmark("CNKI", "", r"^SrcDatabase-|cnki\.net/"),
    Hallmark("WHO ICTRP", "", r"<TrialID>|trialsearch\.who\.int|who\.int/trialsearch", "register"),
    Hallmark("ClinicalTrials.gov", "", r'"nctId"|^(?:"?\d+"?,)?"?NCT\d{8}"?,', "register"),
    Hallmark("IEEE Xplore", "", r"ieeexplore\.ieee\.org/stamp|^VO  -.*\nVL  -.*\nJA  - "),
    Hallmark("ACM Digital Library", "", r"^@\w+\{10\.\d{4}/|^%U https://doi\.org/10\.1145/"),
    Hallmark("ScienceDirect", "", r"sciencedirect\.com/science/article"),
    Hallmark("SpringerLink", "", r",\"?https?://link\.springer\.com/"),
    Hallmark("The Lens", "", r'\A"?\d{3}-\d{3}-\d{3}-\d{3}-\d\d[\dX]|^UR  - https://lens\.org/\d{3}-'),
    Hallmark("Dimensions", "", r"app\.dimensions\.ai/"),
    Hallmark("OpenAlex", "", r"openalex\.org/W\d"),
    Hallmark("", "Virtual Health Library", r"^DP  - https?://bvsalud\.org"),
    Hallmark("SciELO", "", r"scielo\.\w{2,3}\b"),
    Hallmark("Google Scholar", "", r'"GS:\d|scholar\.google\.com/scholar\?cites|^@\w+\{[a-z]+\d{4}[a-z]+,\n  title=\{'),
)
_PATTERNS = [(hallmark, re.compile(hallmark.pattern, re.MULTILINE)) for hallmark in _HALLMARKS]
_WELL_KNOWN = {
    "MEDLINE": r"(?i)medline|pubmed",
    "Embase": r"(?i)embase",
    "CINAHL": r"(?i)cinahl",
    "PsycInfo": r"(?i)psych?\W?info",
    "Scopus": r"(?i)scopus",
    "Web of Science": r"(?i)web\W?of\W?science|\bwos\b",
    # These two are ordinary words as well, so they count only in capitals, or alone.
    "the Cochrane Library": r"(?i:cochrane|^central$)|\bCENTRAL\b",
    "ERIC": r"(?i:^eric$)|\bERIC\b",
}
"""The databases that people name their files for."""


class Origins:
    """Follows a file's records, and tells which databases they come from."""

    def __init__(self) -> None:
        self._first: list[Entry] | None = []
        """The first records, or None once there were enough of them to recognise the hallmark."""
        self._hallmark: Hallmark | None = None
        self._stated: Counter[tuple[str, ...]] = Counter()
        self._records = 0

    def see(self, entry: Entry) -> None:
        self._records += 1
        if self._first is None:
            self._count(entry)
            return
        self._first.append(entry)
        if len(self._first) == _RECOGNISED_FROM:
            self._recognise()

    def search(self) -> Search:
        databases = self.databases()
        if self._hallmark is None:
            return Search()
        is_one = len(databases) == 1 and sum(databases.values()) >= _AGREEING * self._records
        return of_origin(next(iter(databases)) if is_one else "", self._hallmark.platform, self._hallmark.method)

    def databases(self) -> dict[str, int]:
        """How many records come from each database.

        ProQuest lists every database that holds a record. It counts under the one that explains most records.
        """
        self._recognise()
        left = Counter({names: count for names, count in self._stated.items() if names})
        found = {}
        while left:
            holding: Counter[str] = Counter()
            for names, count in left.items():
                holding.update(dict.fromkeys(names, count))
            name, count = holding.most_common(1)[0]
            explained = [names for names in left if name in names]
            # Of two databases that hold the very same records, either may be the one that was searched.
            if len(set.intersection(*map(set, explained))) == 1:
                found[name] = count
            for names in explained:
                del left[names]
        return found

    def _recognise(self) -> None:
        if self._first is not None:
            first, self._first = self._first, None
            self._hallmark = _hallmark_of(first)
            for entry in first:
                self._count(entry)

    def _count(self, entry: Entry) -> None:
        hallmark = self._hallmark
        if hallmark:
            names = (hallmark.database,) if hallmark.database else _stated(hallmark.platform, entry)
            self._stated[names] += 1


def _hallmark_of(entries: Sequence[Entry]) -> Hallmark | None:
    """The hallmark that most of these records have. Records that name their own sources are no database's export."""
    if not entries or any(entry.sources for entry in entries):
        return None
    for hallmark, pattern in _PATTERNS:
        # Most hallmarks fail on the first few records, and need not see the rest.
        if any(pattern.search(entry.raw, 0, _LOOKED_AT) for entry in entries[:_TRIED_FIRST]):
            found = [entry for entry in entries if pattern.search(entry.raw, 0, _LOOKED_AT)]
            if len(found) >= _AGREEING * len(entries):
                return hallmark
    if all("Source Register" in entry.data.get("extra", ()) for entry in entries):
        return Hallmark("WHO ICTRP", "", "", "register")
    return None


def _stated(platform_name: str, entry: Entry) -> tuple[str, ...]:
    """The databases that a record from this platform says it is in."""
    written = entry.data.get("database", "")
    platform = _PLATFORMS.get(platform_name)
    code = _code(platform, entry) if platform else None
    if platform and code:
        for pattern, name in platform.codes.items():
            if re.fullmatch(pattern, code[1]):
                return (name,)
        if written == code[1]:
            return (f"{platform_name} database “{written}”",)
    names = (_COVERAGE.sub("", name).strip()[:NAME_LENGTH] for name in written.split(";"))
    return tuple(dict.fromkeys(filter(None, map(_whole_database, names))))


@lru_cache(maxsize=256)
def _whole_database(name: str) -> str:
    """The database of which this names a segment, or else the name itself."""
    for database, segment in _SEGMENTS.items():
        if segment.match(name):
            return database
    return name


def _code(platform: Platform, entry: Entry) -> re.Match[str] | None:
    """The code of a record's database. Its number and its link are tried first, being far shorter than its text."""
    own = f"{entry.data.get('accession_number', '')} {entry.data.get('url', '')}"
    return platform.code.search(own) or platform.code.search(entry.raw, 0, _LOOKED_AT)


def misnamed(name: str, platform: str, databases: Mapping[str, int]) -> str:
    """A sentence, if the name speaks of well-known databases and the records come from none of them."""
    words = re.sub(r"[\W\d_]+", " ", name).strip()
    named = [database for database, pattern in _WELL_KNOWN.items() if re.search(pattern, words)]
    held = [platform, *databases]
    if not (named and databases) or any(re.search(_WELL_KNOWN[one], other) for one in named for other in held):
        return ""
    largest = sorted(databases, key=databases.__getitem__, reverse=True)
    others = ", and others" if len(largest) > _DATABASES_NAMED else ""
    return (
        f"Its name says {named[0]}, but its records come from {', '.join(largest[:_DATABASES_NAMED])}{others}. "
        "Check that you searched and exported the database that you meant to."
    )
