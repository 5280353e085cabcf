"""Reads the files whose records only lend to others: a look-up's replies, and Retraction Watch's list."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

import orjson

from webapp.engine.types import REFERENCE, Data
from webapp.formats import delimited, text
from webapp.formats.types import Entry, InputFile, Problem, Reading, cut_in_record
from webapp.kinds.papers.reading import database_xml, dates, identifiers, json_records, markup
from webapp.kinds.papers.references.types import (
    CONCERN,
    CORRECTION,
    CROSSREF,
    PUBLISHED_AS,
    PUBMED,
    RETRACTION,
    RETRACTION_WATCH,
    SERVICES,
    Notice,
)

LOOK_UP = "Look-up"
LINE_START = b'{"twinsift_look_up":1,'
_HEADER_BYTES = 2000
_COLUMNS = ("Title", "OriginalPaperDOI", "OriginalPaperPubMedID", "RetractionNature", "RetractionDate", "RetractionDOI")
_MONTH_FIRST = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})\b")
_OTHER_NAMES = {"Erratum": CORRECTION, "Corrigendum": CORRECTION}
_PUBMED_NOTICES = {
    "RetractionIn": RETRACTION,
    "ExpressionOfConcernIn": CONCERN,
    "RetractedandRepublishedIn": "Retraction and republication",
    "ErratumIn": CORRECTION,
    "UpdateIn": "Update",
}
_HEADING = re.compile(r"\A\s*<(?:jats:)?title>\s*(?:abstract|summary)\W{0,3}</(?:jats:)?title>", re.IGNORECASE)
_PUBMED_DATE = re.compile(r"\. ((?:19|20)\d\d)((?: [A-Z][a-z]{2}(?: \d\d?\b)?)?)")


class _Header(NamedTuple):
    delimiter: str
    names: list[str]


def read(file: InputFile) -> Reading | None:
    """The file's records, or None unless it is a look-up's replies or Retraction Watch's list."""
    if file.start(len(LINE_START)) == LINE_START:
        return Reading(LOOK_UP, _replies(file), is_reference=True)
    header = _header(file)
    if header:
        return Reading(RETRACTION_WATCH, _retractions(file, header), is_reference=True)
    return None


def _replies(file: InputFile) -> Iterator[Entry | Problem]:
    for number, line in enumerate(text.lines(replace(file, named_encoding="utf-8")), 1):
        place = f"line {number}"
        try:
            found = [Entry(data, place, line.rstrip("\n")) for data in records_of(orjson.loads(line))]
        except (ValueError, LookupError, TypeError):
            yield Problem(place, "This reply is damaged, and was left out. A look-up will ask for it again.", True)
        else:
            yield from found


def records_of(line: Data) -> list[Data]:
    """A record for each work in one line of a look-up, or an empty one if it has none. Raises `ValueError`."""
    about = {key: str(line[key]) for key in ("service", "asked", "date", "failed") if key in line}
    if about.get("service") not in SERVICES or not about.keys() >= {"asked", "date"}:
        raise ValueError("it names no question")
    date.fromisoformat(about["date"][:10])
    found = []
    for work in line.get("works", ()):
        try:
            data, told = _pubmed(work) if about["service"] == PUBMED else _json(work, about["service"])
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError("a work has another shape than the service documents") from error
        data.pop("extra", None)
        found.append(data | {REFERENCE: about | told})
    return found or [{"title": "", "year": "", "doi": "", REFERENCE: about}]


def _json(work: Data, service: str) -> tuple[Data, Data]:
    """The data of a work from Crossref or OpenAlex, and the notices and versions that it names."""
    if "abstract" in work:
        work = work | {"abstract": _HEADING.sub("", work["abstract"])}
    data = json_records.read_object(work)
    notices = []
    for update in work.get("updated-by") or ():
        updated = update.get("updated") or {}
        parts = (updated.get("date-parts") or [[]])[0]
        day = "-".join(f"{int(part):02}" for part in parts if part)
        source = f"{RETRACTION_WATCH}, through {CROSSREF}" if update.get("source") == "retraction-watch" else service
        notices.append(Notice(what=_named(update["type"]), date=day, source=source, where=_doi(update.get("DOI"))))

    def related(relation: str) -> list[str]:
        links = (work.get("relation") or {}).get(relation, ())
        return list(filter(None, (_doi(link.get("id")) for link in links if link.get("id-type") == "doi")))

    articles = related("is-preprint-of")
    notices += [Notice(what=PUBLISHED_AS, date="", source=service, where=article) for article in articles]
    return data, {"notices": notices, "versions": articles + related("has-preprint")}


def _pubmed(article: str) -> tuple[Data, Data]:
    """The data of an article in PubMed's XML, and the notices and versions that it names."""
    from defusedxml.ElementTree import fromstring

    entries = list(database_xml.read_pubmed(InputFile("reply", io.BytesIO(article.encode()), "utf-8")))
    if len(entries) != 1 or not isinstance(entries[0], Entry):
        raise ValueError("it is not one article")
    data, notices, versions = entries[0].data, [], []
    for link in fromstring(article).iter("CommentsCorrections"):
        what = _PUBMED_NOTICES.get(link.get("RefType", ""))
        cited = link.findtext("RefSource", "").strip()
        if link.get("RefType") == "UpdateIn" and data.get("type") == "preprint":
            what = PUBLISHED_AS
            pmid = link.findtext("PMID")
            if pmid:
                versions.append(f"pmid:{pmid}")
        if what:
            notices.append(Notice(what=what, date=_cited_date(cited), source=PUBMED, where=cited))
    return data, {"notices": notices, "versions": versions}


def _cited_date(cited: str) -> str:
    found = _PUBMED_DATE.search(cited)
    if not found:
        return ""
    year, rest = found.groups()
    month_and_day = dates.month_and_day(year + rest)
    return f"{year}-{month_and_day}" if month_and_day else year


def _named(kind: str) -> str:
    """One name for a kind of notice, such as Crossref's "expression_of_concern" or "Expression of concern"."""
    name = re.sub("[_-]", " ", kind).strip().capitalize() or "Notice"
    return _OTHER_NAMES.get(name, name)


def _doi(given: Any) -> str:
    doi = identifiers.bare_doi(str(given or ""))
    return f"doi:{doi}" if doi else ""


def _header(file: InputFile) -> _Header | None:
    """The header of Retraction Watch's list, with whatever delimiter a spreadsheet gave it. Any other file has none."""
    start = file.start(_HEADER_BYTES).decode("utf-8-sig", "replace")
    line = re.split(r"[\r\n]", start)[0].strip().replace('"', "")
    for delimiter in ",;\t":
        names = line.split(delimiter)
        if set(_COLUMNS) <= set(names):
            return _Header(delimiter, names)
    return None


def _rows(file: InputFile, header: _Header) -> Iterator[tuple[str, list[str]] | Problem]:
    """Each row's place, and its cells in the columns that are needed."""
    # The list has a few stray bytes, for which it would be taken for a file of another encoding.
    file = replace(file, named_encoding="utf-8")
    wanted = [header.names.index(name) for name in _COLUMNS]
    for row in delimited.rows(file, header.delimiter, 1, len(header.names)):
        if isinstance(row, Problem):
            yield row
        elif len(row.values) > max(wanted):
            yield row.place, [row.values[at].strip() for at in wanted]
        elif not row.has_line_end:
            yield cut_in_record(row.place, skipped=True)
        elif any(row.values):
            yield Problem(row.place, "This row has too few cells, and was left out.", True)


def _retractions(file: InputFile, header: _Header) -> Iterator[Entry | Problem]:
    for row in _rows(file, header):
        if isinstance(row, Problem):
            yield row
            continue
        place, cells = row
        title, doi, pmid, nature, when, its_doi = cells
        day = _day(when)
        notice = Notice(what=_named(nature), date=day, source=RETRACTION_WATCH, where=_doi(its_doi))
        data: Data = {"title": markup.clean(title), "year": "", "doi": identifiers.bare_doi(doi)}
        if pmid.isdecimal() and pmid.strip("0"):
            data["pmid"] = pmid
        data[REFERENCE] = {"service": RETRACTION_WATCH, "date": day, "notices": [notice]}
        yield Entry(data, place, _line(cells).rstrip("\n"))


def _day(written: str) -> str:
    found = _MONTH_FIRST.match(written)
    try:
        if found:
            month, day, year = map(int, found.groups())
            return date(year, month, day).isoformat()
        return date.fromisoformat(written).isoformat()
    except ValueError:
        return ""


def _line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()


def slimmed(file: InputFile) -> InputFile:
    """Retraction Watch's list with only the columns that are read. Any other file, or a damaged list, stays whole."""
    header = _header(file)
    if not header:
        return file
    slim = io.BytesIO()
    slim.write(_line(list(_COLUMNS)).encode())
    for row in _rows(file, header):
        if isinstance(row, Problem):
            return file
        _, cells = row
        slim.write(_line(cells).encode())
    return replace(file, stream=slim)
