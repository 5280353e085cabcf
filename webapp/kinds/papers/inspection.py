"""Signs that a file of papers was misread, or exported with too little in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from webapp.audit.searches import Search
from webapp.formats.types import Entry
from webapp.kinds.base import Inspector
from webapp.kinds.papers import databases
from webapp.kinds.papers.reading.dates import AMBIGUOUS
from webapp.plurals import counted

KEY_FIELDS = ("title", "authors", "year", "journal", "volume", "pages", "doi", "abstract")

_IDENTIFIERS = {"doi": "DOI", "pmid": "PMID"}
_MANY_PAPERS = 4
"""Two or three titles under one identifier are usually one paper's translations, or a letter and its reply."""
_FEWEST = 10
"""In a smaller file, a field can be missing from most records by chance."""
_RECOGNISED_FROM = 50
_NEEDED = {
    "title": "Duplicates cannot be found without titles. Check the columns, or export the file again with all fields.",
    "authors": "Matching is weaker without them. Check the columns, or export the file again with all fields.",
    "year": "Matching is weaker without it. Check the columns, or export the file again with all fields.",
    "abstract": "You will need abstracts to screen. If the database has them, export the file again and include them.",
}
_LINK = re.compile(r"https?://")
_NOT_LETTERS = re.compile(r"[\W_]+")
_MISPLACED = "A field may have been read from the wrong place."


class PaperInspector(Inspector):
    def __init__(self) -> None:
        self._first_title: dict[tuple[str, str], str] = {}
        self._other_titles: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._odd: Counter[str] = Counter()
        self._first_place: dict[str, str] = {}
        self._registrations = 0
        self._unclear_date = ""
        self._latest_year = str(date.today().year + 2)
        self._first: list[Entry] = []

    def see(self, entry: Entry) -> None:
        data = entry.data
        title = data["title"]
        for field in _IDENTIFIERS:
            if (value := data.get(field)) and self._first_title.setdefault((field, value), title) != title:
                self._other_titles[field, value].add(title)
        self._registrations += data.get("type") == "registration"
        if not self._unclear_date and (day := data.get("extra", {}).get(AMBIGUOUS)):
            self._unclear_date = f"Dates such as {day}, at {entry.place}, could have the day or the month first, so "
        if len(self._first) < _RECOGNISED_FROM:
            self._first.append(entry)
        for oddity, holds in (
            ("a link in the journal's name", _LINK.search(data.get("journal", ""))),
            ("a title that is only a number or a link", title and (title.isdecimal() or _LINK.match(title))),
            ("a year in the future", data["year"] > self._latest_year),
            ("authors that are only a number", data.get("authors", "").isdecimal()),
        ):
            if holds:
                self._odd[oddity] += 1
                self._first_place.setdefault(oddity, entry.place)

    def warnings(self, filled: Mapping[str, int], records: int) -> list[str]:
        dates = [self._unclear_date + "only their year was read. Write them as 2020-03-05 to keep the rest."]
        return [
            *dates[: bool(self._unclear_date)],
            *self._missing(filled, records),
            *self._shared_identifiers(),
            *self._oddities(records),
        ]

    def search(self) -> Search:
        return databases.recognise(self._first)

    def _missing(self, filled: Mapping[str, int], records: int) -> Iterator[str]:
        for field, advice in _NEEDED.items():
            missing = records - filled.get(field, 0)
            # A trial register gives no abstracts, and a year only on request.
            unexplained = missing - self._registrations * (field in ("abstract", "year"))
            if 2 * unexplained > records and (records >= _FEWEST or field == "title"):
                have = "has" if missing == 1 else "have"
                yield f"{missing:,} of {counted(records, 'record')} {have} no {field}. {advice}"

    def _shared_identifiers(self) -> Iterator[str]:
        for field, label in _IDENTIFIERS.items():
            papers = {
                key[1]: len({_NOT_LETTERS.sub("", title.lower())[:40] for title in (*titles, self._first_title[key])})
                for key, titles in self._other_titles.items()
                if key[0] == field
            }
            if shared := [value for value, count in papers.items() if count >= _MANY_PAPERS]:
                worst = max(shared, key=papers.__getitem__)
                others = f", and {counted(len(shared) - 1, f'other {label}')} on several" if len(shared) > 1 else ""
                yield (
                    f"The {label} {worst} is on {papers[worst]:,} different papers{others}. "
                    "It may belong to a journal, a book or a supplement. Check it before you cite one of them."
                )

    def _oddities(self, records: int) -> Iterator[str]:
        for oddity, count in self._odd.items():
            # One such record among hundreds is the database's slip, not a misreading.
            if 50 * count > records:
                have = "has" if count == 1 else "have"
                yield f"{counted(count, 'record')} {have} {oddity}, first at {self._first_place[oddity]}. {_MISPLACED}"
