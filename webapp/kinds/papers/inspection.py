"""Signs that a file of papers was misread, or exported with too little in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from webapp.audit.searches import Search
from webapp.common.phrases import counted
from webapp.engine.types import Data
from webapp.formats.types import Entry
from webapp.kinds.base import Inspector
from webapp.kinds.papers.databases import Origins
from webapp.kinds.papers.reading import identifiers, name_forms
from webapp.kinds.papers.reading.dates import AMBIGUOUS

KEY_FIELDS = ("title", "authors", "year", "journal", "volume", "pages", "doi", "abstract")

_IDENTIFIERS = {"doi": "DOI", "pmid": "PMID"}
_MANY_PAPERS = 4
"""Two or three titles under one identifier are usually one paper's translations, or a letter and its reply."""
_FEWEST = 10
"""In a smaller file, a field can be missing from most records by chance."""
_NEEDED = {
    "title": "Duplicates cannot be found without titles. Check the columns, or export the file again with all fields.",
    "authors": "Matching is weaker without them. Check the columns, or export the file again with all fields.",
    "year": "Matching is weaker without it. Check the columns, or export the file again with all fields.",
    "abstract": "You will need abstracts to screen. If the database has them, export the file again and include them.",
}
_LINK = re.compile(r"https?://")
_NOT_LETTERS = re.compile(r"[\W_]+")
_USUAL_NAME = re.compile(r"[A-Z][A-Za-z-]*,(?: [A-Za-z.-]+){1,4}")
_NEVER_IN_A_NAME = re.compile(r"""[@{}<>=|\\;]|https?:|^[\['"]|['"]\]|^[\W\d]*$""")
_NEVER_IN_A_PERSON = re.compile(r"[\[\]:/]|\d(?!nd|rd|th)|,.*,|(?: \S+){9}")
_PROSE = re.compile(r"(?: [a-z]{4,}\b.*?){5}")
_STRANGE_AUTHORS = 0.05
"""Every database has a few. A greater share of the records points to a misreading."""
_RECORDS_SEARCHED = 1000
"""So many records show how a file's authors read, and where it has its identifiers."""
_STRAY_IDENTIFIERS = 0.1
"""A greater share of a table's records with an identifier among their extras points to a column that was missed."""
_NAMES_PMIDS = re.compile(r"pm.?id|pub.?med", re.IGNORECASE)
_STARTS_AS_PMID = re.compile(r"pmid:? ?\d|https?://pubmed\.ncbi\.nlm\.nih\.gov/\d", re.IGNORECASE)
_MISPLACED = "A field may have been read from the wrong place."
_STRAY_IDENTIFIERS_OUTSIDE_TABLES = 0.5
_ODD_ONE_IN = 50
"""An oddity in fewer records than one in so many is the database's slip, not a misreading."""
_YEARS_AHEAD = 2
_TITLE_START = 40
"""Titles that start with so many letters alike are one paper's."""
_LONGEST_JUDGED = 300
_LONGEST_SEARCHED = 20_000
_LONGEST_QUOTED = 60

# Exports that never have abstracts, each with what to do about it. Their lack is no sign of a fault.
_FROM_PUBMED = "To screen with abstracts, choose Send to, Citation manager in PubMed."
_ELSEWHERE = "A paper gets one from any duplicate that has it."
_NO_ABSTRACTS_BY_COLUMN = {
    "NIHMS ID": f"PubMed's CSV has no abstracts. {_FROM_PUBMED}",
    "EntrezUID": f"PubMed's CSV has no abstracts. {_FROM_PUBMED}",
    "Item DOI": f"Springer Link's CSV has no abstracts. {_ELSEWHERE}",
    "EXTERNAL_ID": "Europe PMC's CSV has no abstracts. To screen with abstracts, export as RIS.",
    "acronym": "ACM's CSV has no abstracts. To screen with abstracts, export as BibTeX.",
    "Fulltext URL": "SciELO's CSV has no abstracts. To screen with abstracts, export as RIS.",
}
_NO_ABSTRACTS_BY_TEXT = {
    r"\d+: (?s:.*)PMID:": f"PubMed's summary text has no abstracts. {_FROM_PUBMED}",
    # Scholar gives neither a DOI nor a link, and puts the title first.
    r"(?!(?s:.*)(?:10\.\d{4}/|https?:))"
    r"(?:@\w+\{[^\W\d_]+\d{0,4}[^\W_]*,\s+title=\{|TY  - \w+\nT1  - .*\nA1  - |%0 .*\n%T .*\n%A )": (
        f"Google Scholar's exports have no abstracts. {_ELSEWHERE}"
    ),
    r"(?s:.*)\n%[RU] \S*(?:10\.1145/|dl\.acm\.org)": (
        "ACM's EndNote export has no abstracts. To screen with abstracts, export as BibTeX."
    ),
    r"(?s:.*)\badsurl = ": "ADS's BibTeX has no abstracts. To screen with abstracts, choose the format BibTeX ABS.",
    r"@\w+\{DBLP:": f"dblp has no abstracts. {_ELSEWHERE}",
    r"(?is:@.*publisher ?= ?\{+scielo)": "SciELO's BibTeX has no abstracts. To screen with abstracts, export as RIS.",
}


class PaperInspector(Inspector):
    def __init__(self) -> None:
        self._first_title: dict[tuple[str, str], str] = {}
        self._other_titles: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._odd: Counter[str] = Counter()
        self._first_place: dict[str, str] = {}
        self._registrations = 0
        self._only_identifiers = 0
        self._seen = 0
        """How many records were searched for strange authors and stray identifiers."""
        self._columns: Sequence[str] = ()
        self._without_abstracts = ""
        self._strange_authors: list[tuple[str, str]] = []
        """The place of each record that has one, and the name."""
        self._strays: Counter[tuple[str, str]] = Counter()
        """How many records lack an identifier, and have one under this name among their extras."""
        self._unclear_date = ""
        self._latest_year = str(date.today().year + _YEARS_AHEAD)
        self._origins = Origins()

    def see_columns(self, columns: Sequence[str]) -> None:
        self._columns = columns

    def see(self, entry: Entry) -> None:
        data = entry.data
        title = data["title"]
        if not self._seen:
            self._without_abstracts = _advice_on_abstracts(self._columns, entry)
        if self._seen < _RECORDS_SEARCHED:
            self._search(entry)
        says_nothing_else = not (title or "authors" in data or "extra" in data)
        if says_nothing_else and (data["doi"] or "pmid" in data):
            self._only_identifiers += 1
        for field in _IDENTIFIERS:
            value = data.get(field)
            if value and self._first_title.setdefault((field, value), title) != title:
                self._other_titles[field, value].add(title)
        if data.get("type") == "registration":
            self._registrations += 1
        day = data.get("extra", {}).get(AMBIGUOUS)
        if day and not self._unclear_date:
            self._unclear_date = (
                f"Dates such as {day}, at {entry.place}, could have the day or the month first, so "
                "only their year was read. Write them as 2020-03-05 to keep the rest."
            )
        self._origins.see(entry)
        for oddity, holds in (
            ("a link in the journal's name", _LINK.search(data.get("journal", ""))),
            ("a title that is only a number or a link", title and (title.isdecimal() or _LINK.match(title))),
            ("a year in the future", data["year"] > self._latest_year),
        ):
            if holds:
                self._odd[oddity] += 1
                self._first_place.setdefault(oddity, entry.place)

    def _search(self, entry: Entry) -> None:
        """Looks for the signs of misreading that are too slow to look for in every record."""
        self._seen += 1
        self._strays.update(_stray_identifiers(entry.data))
        strange = next(filter(_is_no_name, entry.data.get("author_list", ())), None)
        if strange:
            self._strange_authors.append((entry.place, strange))

    def warnings(self, filled: Mapping[str, int], records: int) -> list[str]:
        found = [
            *self._missing(filled, records),
            *self._misread(),
            *self._shared_identifiers(),
            *self._oddities(records),
        ]
        if self._unclear_date:
            found.append(self._unclear_date)
        return found

    def advice(self, filled: Mapping[str, int]) -> list[str]:
        if self._only_identifiers and not filled.get("title"):
            return ["Its records have only identifiers, so each can match only a record with the same DOI or PMID."]
        return [self._without_abstracts] if self._without_abstracts and not filled.get("abstract") else []

    def search(self) -> Search:
        return self._origins.search()

    def databases(self) -> dict[str, int]:
        return self._origins.databases()

    def _missing(self, filled: Mapping[str, int], records: int) -> Iterator[str]:
        for field, advice in _NEEDED.items():
            missing = records - filled.get(field, 0)
            unexplained = missing
            if field in ("abstract", "year"):
                # A trial register gives no abstracts, and a year only on request.
                unexplained -= self._registrations
            if self.advice(filled) and (field == "abstract" or self._only_identifiers == records):
                continue
            if unexplained > records / 2 and (records >= _FEWEST or field == "title"):
                have = "has" if missing == 1 else "have"
                yield f"{missing:,} of {counted(records, 'record')} {have} no {field}. {advice}"

    def _misread(self) -> Iterator[str]:
        among = f"of the first {self._seen:,}" if self._seen == _RECORDS_SEARCHED else f"of {self._seen:,}"
        strange = len(self._strange_authors)
        if strange > _STRANGE_AUTHORS * self._seen:
            place, name = self._strange_authors[0]
            yield (
                f"The authors do not look like names in {strange:,} {among} records, "
                f"such as “{name[:_LONGEST_QUOTED]}” at {place}. "
                "Compare them with the original text, and check the columns or export the file in another format."
            )
        for (field, name), count in self._strays.items():
            # In a table, the user can map the column. Elsewhere a few strays are more likely other papers'.
            if count > self._seen * (
                _STRAY_IDENTIFIERS if name in self._columns else _STRAY_IDENTIFIERS_OUTSIDE_TABLES
            ):
                label = _IDENTIFIERS[field]
                remedy = f"map that column to {label}" if name in self._columns else "export the file in another format"
                yield (
                    f"“{name[:_LONGEST_QUOTED]}” holds what looks like a {label} in {count:,} {among} records, "
                    f"but was not read as one. If it is the paper's own, {remedy}."
                )

    def _shared_identifiers(self) -> Iterator[str]:
        for field, label in _IDENTIFIERS.items():
            papers = self._papers_under(field)
            shared = [value for value, count in papers.items() if count >= _MANY_PAPERS]
            if not shared:
                continue
            worst = max(shared, key=papers.__getitem__)
            others = f", and {counted(len(shared) - 1, f'other {label}')} on several" if len(shared) > 1 else ""
            yield (
                f"The {label} {worst} is on {papers[worst]:,} different papers{others}. "
                "It may belong to a journal, a book or a supplement. Check it before you cite one of them."
            )

    def _papers_under(self, field: str) -> dict[str, int]:
        """How many different papers have each identifier that is on more than one title."""
        papers = {}
        for (its_field, value), others in self._other_titles.items():
            if its_field == field:
                titles = (self._first_title[field, value], *others)
                papers[value] = len({_NOT_LETTERS.sub("", title.lower())[:_TITLE_START] for title in titles})
        return papers

    def _oddities(self, records: int) -> Iterator[str]:
        for oddity, count in self._odd.items():
            if count > records / _ODD_ONE_IN:
                have = "has" if count == 1 else "have"
                yield f"{counted(count, 'record')} {have} {oddity}, first at {self._first_place[oddity]}. {_MISPLACED}"


def _advice_on_abstracts(columns: Sequence[str], first: Entry) -> str:
    """What to do if a file with these columns, or this first record, is an export that never has abstracts."""
    for column, advice in _NO_ABSTRACTS_BY_COLUMN.items():
        if column in columns:
            return advice
    for sign, advice in _NO_ABSTRACTS_BY_TEXT.items():
        if re.match(sign, first.raw[:_LONGEST_SEARCHED]):
            return advice
    return ""


def _is_no_name(name: str) -> bool:
    name = name[:_LONGEST_JUDGED]
    if _USUAL_NAME.fullmatch(name):
        return False
    if _NEVER_IN_A_NAME.search(name):
        return True
    if "," in name:
        return _NEVER_IN_A_PERSON.search(name) is not None
    return _PROSE.search(name) is not None and not name_forms.ORGANISATION.fullmatch(name.rpartition(" ")[2])


def _stray_identifiers(data: Data) -> Iterator[tuple[str, str]]:
    """Each field that the record lacks, with the name of an extra that is nothing but such an identifier."""
    for name, given in data.get("extra", {}).items():
        value = str(given[0] if isinstance(given, list) and given else given)[:_LONGEST_JUDGED]
        if not data["doi"] and identifiers.own_doi(value):
            yield "doi", name
        if "pmid" in data:
            continue
        if _STARTS_AS_PMID.match(value) or (_NAMES_PMIDS.search(name) and identifiers.pmid(value)):
            yield "pmid", name
