"""Puts the values read from a record together as a paper, in the same shape whatever the format."""

import re
from functools import lru_cache
from typing import Any

from webapp.formats.types import Entry
from webapp.kinds.papers.fields import FIELDS, Merge, Tidy, merged_as, tidied_as
from webapp.kinds.papers.reading import authors, citations, dates, identifiers, paper_types, registers

KEYS = (*(field.name for field in FIELDS), "author_list", "extra")
"""All that a paper may have."""
_SERIALS = merged_as(Merge.SERIALS)
_DISTINCT_ITEMS = tidied_as(Tidy.TERMS, Tidy.PARAGRAPHS)
_RETRACTED = "Retracted Publication"
_NOT_LETTERS = re.compile(r"\W+")
_ENGLISH = {"the", "of", "and", "in", "with", "for", "to", "on", "from", "among", "between", "an", "by", "was", "is"}
_ROMANCE = {"de", "del", "la", "el", "los", "las", "en", "y", "con", "da", "do", "dos", "das", "em", "e", "na", "com"}


def assemble(found: dict[str, Any], extra: dict[str, Any], place: str, raw: str) -> Entry:
    """`found` holds what the `rules` read, by their keys."""
    if "citation" in found:
        _fill_from_citation(found)
    if found.get("pages", "").startswith("Article ") and "article_number" not in found:
        found["article_number"] = found.pop("pages").removeprefix("Article ")
    _move_links(found)
    evidence = _name_authors(found)
    if "translations" in found:
        _put_english_first(found)
    _note_registration(found)
    if "subtitle" in found:
        _add_subtitle(found)
    if "title" not in found and "original_title" in found:
        found["title"] = found.pop("original_title")
    if "author_list" in found and "authors" not in found:
        found["authors"] = "; ".join(found["author_list"])
    if "dates" in found and "year" in found:
        found["date"] = _date(found)
        if not found["date"] and (unclear := next(filter(dates.is_ambiguous, found["dates"]), "")):
            extra[dates.AMBIGUOUS] = unclear
    if "last_page" in found and "-" not in found.get("pages", "-") and found["pages"] != found["last_page"]:
        found["pages"] += "-" + found["last_page"]
    if "last_page" in found:
        found.setdefault("pages", found["last_page"])
    if "other_journal" in found and found.setdefault("journal", found["other_journal"]) != found["other_journal"]:
        # EndNote puts the full name where the abbreviation belongs, and the reverse.
        found["journal_abbreviation"], found["journal"] = sorted((found["other_journal"], found["journal"]), key=len)
    if "report_number" in found:
        _tell_report_number_from_serials(found)
    if "abstract" in found:
        found["abstract"] = " ".join(dict.fromkeys(found["abstract"]))
    for key in (*_SERIALS, "language"):
        if key in found:
            found[key] = "; ".join(dict.fromkeys(found[key]))
    for key in _DISTINCT_ITEMS:
        if key in found:
            found[key] = list(dict.fromkeys(found[key]))
    if "urls" in found:
        found["url"], *found["other_urls"] = dict.fromkeys(found["urls"])
    if "more_urls" in found:
        others = dict.fromkeys((*found.get("other_urls", ()), *found["more_urls"]))
        found["other_urls"] = [url for url in others if url != found.get("url")]
    _classify(found)
    if "references" in found:
        extra["References"] = found["references"]
    found["extra"] = extra
    data: dict[str, Any] = {"title": "", "year": "", "doi": ""}
    for key in _in_order(tuple(found)):
        if value := found[key]:
            data[key] = value
    if evidence:
        data[authors.EVIDENCE] = evidence
    sources = tuple(dict.fromkeys(found["sources"])) if "sources" in found else ()
    return Entry(data, place, raw, found.get("id"), sources)


@lru_cache(maxsize=1 << 10)
def _in_order(keys: tuple[str, ...]) -> list[str]:
    return [key for key in KEYS if key in keys]


def _name_authors(found: dict[str, Any]) -> authors.Evidence | None:
    """People come first, and then the organisations that have fields of their own."""
    byline: list[authors.Written] = found.get("author_list", [])
    if "organisations" in found or "groups" in found:
        listed = {*authors.all_names(byline), *(written.text for written in byline)}
        bodies = dict.fromkeys([*found.get("organisations", ()), *found.get("groups", ())])
        byline = [*byline, *(authors.certain(name) for name in bodies if name and name not in listed)]
    if not byline:
        return None
    found["author_list"] = authors.all_names(byline)
    return authors.evidence(byline)


def _put_english_first(found: dict[str, Any]) -> None:
    """Other databases have the English title and abstract, and most screening is done in English."""
    own = found.get("title", "")
    english = max([own, *found["translations"]], key=_englishness)
    if own and english != own:
        found["title"], found["original_title"] = english, own
    if "abstract" in found:
        first = max(found["abstract"], key=_englishness)
        found["abstract"] = [first, *found["abstract"]]


def _englishness(text: str) -> float:
    words = re.findall(r"\w+", text.lower())
    points = sum((word in _ENGLISH) - (word in _ROMANCE or not word.isascii()) for word in words)
    return points / max(len(words), 1)


def _tell_report_number_from_serials(found: dict[str, Any]) -> None:
    """RIS has one tag for all three. Only a right check digit shows that a run of digits is an ISSN or an ISBN."""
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
    if date := parts.pop("date", ""):
        found.setdefault("year", dates.year(date))
        found.setdefault("dates", []).append(date)
    for key, value in parts.items():
        found.setdefault(key, value)
    if not parts and not any(map(str.isdigit, found["citation"])):
        found.setdefault("journal", found["citation"].rstrip("."))


def _move_links(found: dict[str, Any]) -> None:
    """CENTRAL gives a register's page as the journal."""
    for key in ("journal", "other_journal"):
        if found.get(key, "").startswith(("http://", "https://")):
            found["urls"] = [*identifiers.urls(found.pop(key)), *found.get("urls", ())] or [""]


def _note_registration(found: dict[str, Any]) -> None:
    """A record with a trial's number as its id or in its link, and in no journal's pages, is that registration."""
    own = found.get("registration", ())
    if not (own or "volume" in found or "pages" in found or "pmid" in found):
        own = registers.numbers(
            " ".join(
                (found.get("id", "") if "doi" not in found else "", *filter(registers.is_page, found.get("urls", ())))
            )
        )
        if not own and "number_as_author" in found and "author_list" not in found:
            own = [found["number_as_author"]]
    if own:
        found["type"], found["registration_numbers"] = "registration", [own[0], *found.get("registration_numbers", ())]
        if "other_journal" not in found:
            found.setdefault("journal", registers.register(own[0]))


def _add_subtitle(found: dict[str, Any]) -> None:
    title, subtitle = found.get("title", ""), found["subtitle"]
    plain = _NOT_LETTERS.sub("", subtitle.lower())
    if not any(plain in _NOT_LETTERS.sub("", found.get(key, "").lower()) for key in ("title", "journal")):
        title = title.rstrip(".: ")
        has_own_mark = title.rstrip("\"'”’»)").endswith(("?", "!", "？", "！"))
        found["title"] = f"{title}{' ' if has_own_mark else ': '}{subtitle}" if title else subtitle


def _date(found: dict[str, Any]) -> str:
    """The fullest date in the record's year. One from another year is when it went online, or was indexed."""
    year, best = found["year"], ""
    for text in found["dates"]:
        if text != year and dates.year(text) in ("", year):
            best = max(best, dates.month_and_day(text), key=len)
    day = found.get("day", "")
    if len(best) == 2 and len(day) <= 2 and day.isdecimal() and 1 <= int(day) <= 31:
        best += f"-{int(day):02}"
    return f"{year}-{best}" if best else ""


def _classify(found: dict[str, Any]) -> None:
    if "book_title" in found:
        found["type"] = "book" if found["book_title"] == found.get("title") else "chapter"
    if "noted_type" in found:
        found["type"] = found["noted_type"][0]
    words = found.get("publication_types", [])
    if "status" in found:
        words.append(found["status"].replace("aheadofprint", "Ahead of print"))
    if "retracted" in found and _RETRACTED not in words:
        words.append(_RETRACTED)
    if words or "type" in found:
        found["type"], found["publication_types"] = paper_types.classify(found.get("type", ""), words)
    # Ovid's CENTRAL calls every record a web page.
    if found.get("type") == "webpage" and "journal" in found and ("volume" in found or "issn" in found):
        found["type"] = "article"
    # EBSCO calls some of a journal's articles reports, cases or nothing at all.
    is_in_a_journal = {"journal", "volume", "issn"} <= found.keys()
    if found.get("type") in ("report", "other") and is_in_a_journal and "EBSCO" in found.get("platform", ""):
        found["type"] = "article"
