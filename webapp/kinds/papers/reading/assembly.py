"""Puts the values read from a record together as a paper, in the same shape whatever the format."""

import re
from functools import lru_cache
from typing import Any

from webapp.formats.types import Entry
from webapp.kinds.papers.fields import FIELDS, Merge, Tidy, merged_as, tidied_as
from webapp.kinds.papers.publication_types import RETRACTED_PUBLICATION
from webapp.kinds.papers.reading import authors, citations, dates, identifiers, paper_types, registers

KEYS = (*(field.name for field in FIELDS), "author_list", "extra")
"""Every key that a paper may have, in the order in which it has them."""
_SERIALS = merged_as(Merge.SERIALS)
_JOINED = (*_SERIALS, "language")
"""The fields that are read as lists, and kept as one text."""
_LISTS = tidied_as(Tidy.TERMS, Tidy.PARAGRAPHS)
_NOT_LETTERS = re.compile(r"\W+")
_ENGLISH = {"the", "of", "and", "in", "with", "for", "to", "on", "from", "among", "between", "an", "by", "was", "is"}
_ROMANCE = {"de", "del", "la", "el", "los", "las", "en", "y", "con", "da", "do", "dos", "das", "em", "e", "na", "com"}


def assemble(found: dict[str, Any], extra: dict[str, Any], place: str, raw: str) -> Entry:
    """One record's entry. `found` holds what the reading rules gave, by their keys, and is changed on the way."""
    if "citation" in found:
        _fill_from_citation(found)
    _move_misplaced(found)
    clue = _name_authors(found)
    if "translations" in found:
        _put_english_first(found)
    _note_registration(found)
    _complete_title(found)
    if "dates" in found and "year" in found:
        _add_date(found, extra)
    if "last_page" in found:
        _add_last_page(found)
    if "other_journal" in found:
        _add_abbreviation(found)
    if "report_number" in found:
        _tell_report_number_from_serials(found)
    _drop_repeats(found)
    _choose_url(found)
    _classify(found)
    if "references" in found:
        extra["References"] = found["references"]
    found["extra"] = extra

    data: dict[str, Any] = {"title": "", "year": "", "doi": ""}
    for key in _in_order(tuple(found)):
        value = found[key]
        if value:
            data[key] = value
    if clue:
        data[authors.CLUE] = clue
    sources = tuple(dict.fromkeys(found["sources"])) if "sources" in found else ()
    return Entry(data, place, raw, found.get("id"), sources)


@lru_cache(maxsize=1 << 10)
def _in_order(keys: tuple[str, ...]) -> list[str]:
    return [key for key in KEYS if key in keys]


def _name_authors(found: dict[str, Any]) -> authors.HabitClue | None:
    """Lists the people and then the organisations as authors, and returns what they show of the file's habit."""
    byline: list[authors.AuthorValue] = found.get("author_list", [])
    if "organisations" in found or "groups" in found:
        listed = {*authors.all_names(byline), *(value.text for value in byline)}
        bodies = dict.fromkeys([*found.get("organisations", ()), *found.get("groups", ())])
        byline = [*byline, *(authors.certain(name) for name in bodies if name and name not in listed)]
    if byline:
        found["author_list"] = authors.all_names(byline)
    if "author_list" in found and "authors" not in found:
        found["authors"] = "; ".join(found["author_list"])
    return authors.habit_clue(byline) if byline else None


def _put_english_first(found: dict[str, Any]) -> None:
    """Prefers the English title and abstract, since other databases have those and most screening is in English."""
    own = found.get("title", "")
    english = max([own, *found["translations"]], key=_englishness)
    if own and english != own:
        found["title"], found["original_title"] = english, own
    if "abstract" in found:
        first = max(found["abstract"], key=_englishness)
        found["abstract"] = [first, *found["abstract"]]


def _englishness(text: str) -> float:
    """The share of the words that are plainly English, less the share that are plainly not."""
    words = re.findall(r"\w+", text.lower())
    points = 0
    for word in words:
        if word in _ENGLISH:
            points += 1
        elif word in _ROMANCE or not word.isascii():
            points -= 1
    return points / max(len(words), 1)


def _tell_report_number_from_serials(found: dict[str, Any]) -> None:
    """Decides whether a value is a report's number, or an ISSN or ISBN. RIS has one tag for all three.

    Only a right check digit shows that a run of digits is an ISSN or an ISBN.
    """
    issns, isbns = identifiers.serial_numbers(found["report_number"])
    if not {*issns, *isbns} & {*found.get("issn", ()), *found.get("isbn", ())}:
        return
    if all(map(identifiers.has_check_digit, (*issns, *isbns))):
        del found["report_number"]
    else:
        for key in _SERIALS:
            found[key] = [number for number in found.get(key, ()) if number not in (*issns, *isbns)]


def _fill_from_citation(found: dict[str, Any]) -> None:
    parts = citations.parts(found["citation"])
    date = parts.pop("date", "")
    if date:
        found.setdefault("year", dates.year(date))
        found.setdefault("dates", []).append(date)
    for key, value in parts.items():
        found.setdefault(key, value)
    if not parts and not any(map(str.isdigit, found["citation"])):
        found.setdefault("journal", found["citation"].rstrip("."))


def _move_misplaced(found: dict[str, Any]) -> None:
    """Moves an article's number out of the pages, and a link out of the journal, where CENTRAL puts a register's."""
    if found.get("pages", "").startswith("Article ") and "article_number" not in found:
        found["article_number"] = found.pop("pages").removeprefix("Article ")
    for key in ("journal", "other_journal"):
        if found.get(key, "").startswith(("http://", "https://")):
            found["urls"] = [*identifiers.urls(found.pop(key)), *found.get("urls", ())] or [""]


def _note_registration(found: dict[str, Any]) -> None:
    """Marks a record that is a trial's registration, and gives it its register for a journal."""
    numbers = found.get("registration") or _implied_registration(found)
    if not numbers:
        return
    found["type"] = "registration"
    found["registration_numbers"] = [numbers[0], *found.get("registration_numbers", ())]
    if "other_journal" not in found:
        found.setdefault("journal", registers.register(numbers[0]))


def _implied_registration(found: dict[str, Any]) -> list[str]:
    """The trial numbers that a record has as its id, in its link or as its author, unless it is in a journal."""
    if "volume" in found or "pages" in found or "pmid" in found:
        return []
    own_id = "" if "doi" in found else found.get("id", "")
    links = filter(registers.is_page, found.get("urls", ()))
    numbers = registers.numbers(" ".join((own_id, *links)))
    if not numbers and "number_as_author" in found and "author_list" not in found:
        return [found["number_as_author"]]
    return numbers


def _complete_title(found: dict[str, Any]) -> None:
    if "subtitle" in found:
        _add_subtitle(found)
    if "title" not in found and "original_title" in found:
        found["title"] = found.pop("original_title")


def _add_subtitle(found: dict[str, Any]) -> None:
    """Adds the subtitle to the title, unless the title or the journal holds it already."""
    subtitle = found["subtitle"]
    plain = _NOT_LETTERS.sub("", subtitle.lower())
    if any(plain in _NOT_LETTERS.sub("", found.get(key, "").lower()) for key in ("title", "journal")):
        return
    title = found.get("title", "").rstrip(".: ")
    if not title:
        found["title"] = subtitle
    elif title.rstrip("\"'”’»)").endswith(("?", "!", "？", "！")):
        found["title"] = f"{title} {subtitle}"
    else:
        found["title"] = f"{title}: {subtitle}"


def _add_date(found: dict[str, Any], extra: dict[str, Any]) -> None:
    """Sets the date. One whose day and month cannot be told apart goes among the extras instead."""
    found["date"] = _fullest_date(found)
    if not found["date"]:
        unclear = next(filter(dates.is_ambiguous, found["dates"]), "")
        if unclear:
            extra[dates.AMBIGUOUS] = unclear


def _fullest_date(found: dict[str, Any]) -> str:
    """The fullest date in the record's year. One from another year is when it went online, or was indexed."""
    year, best = found["year"], ""
    for text in found["dates"]:
        if text != year and dates.year(text) in ("", year):
            best = max(best, dates.month_and_day(text), key=len)
    day = found.get("day", "")
    is_month_only = len(best) == len("MM")
    if is_month_only and len(day) <= 2 and day.isdecimal() and 1 <= int(day) <= 31:
        best += f"-{int(day):02}"
    return f"{year}-{best}" if best else ""


def _add_last_page(found: dict[str, Any]) -> None:
    last = found["last_page"]
    pages = found.setdefault("pages", last)
    if pages != last and "-" not in pages:
        found["pages"] = f"{pages}-{last}"


def _add_abbreviation(found: dict[str, Any]) -> None:
    """Takes the shorter of a journal's two names as its abbreviation, since EndNote may swap them."""
    other = found["other_journal"]
    journal = found.setdefault("journal", other)
    if journal != other:
        found["journal_abbreviation"], found["journal"] = sorted((other, journal), key=len)


def _drop_repeats(found: dict[str, Any]) -> None:
    """Keeps each item of a list once, and joins the lists that a paper has as one text."""
    if "abstract" in found:
        found["abstract"] = " ".join(dict.fromkeys(found["abstract"]))
    for key in _JOINED:
        if key in found:
            found[key] = "; ".join(dict.fromkeys(found[key]))
    for key in _LISTS:
        if key in found:
            found[key] = list(dict.fromkeys(found[key]))


def _choose_url(found: dict[str, Any]) -> None:
    """Takes the first link as the paper's own, and the rest as its other URLs."""
    if "urls" in found:
        found["url"], *found["other_urls"] = dict.fromkeys(found["urls"])
    if "more_urls" in found:
        others = dict.fromkeys((*found.get("other_urls", ()), *found["more_urls"]))
        found["other_urls"] = [url for url in others if url != found.get("url")]


def _classify(found: dict[str, Any]) -> None:
    """Sets the paper's type and its publication types."""
    if "book_title" in found:
        found["type"] = "book" if found["book_title"] == found.get("title") else "chapter"
    if "noted_type" in found:
        found["type"] = found["noted_type"][0]
    words = found.get("publication_types", [])
    if "status" in found:
        words.append(found["status"].replace("aheadofprint", "Ahead of print"))
    if "retracted" in found and RETRACTED_PUBLICATION not in words:
        words.append(RETRACTED_PUBLICATION)
    if words or "type" in found:
        found["type"], found["publication_types"] = paper_types.classify(found.get("type", ""), words)
    # Ovid's CENTRAL calls every record a web page.
    if found.get("type") == "webpage" and "journal" in found and ("volume" in found or "issn" in found):
        found["type"] = "article"
    # EBSCO calls some of a journal's articles reports, cases or nothing at all.
    is_in_a_journal = {"journal", "volume", "issn"} <= found.keys()
    if found.get("type") in ("report", "other") and is_in_a_journal and "EBSCO" in found.get("platform", ""):
        found["type"] = "article"
