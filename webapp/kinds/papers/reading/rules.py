"""The ways in which a tag or a column can be read. A dialect says which of them applies to which of its names."""

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any, NamedTuple

from webapp.kinds.papers.fields import FIELDS, Tidy
from webapp.kinds.papers.reading import authors, dates, identifiers, name_forms, names, notes, registers
from webapp.kinds.papers.reading.markup import clean, decode_entities

_RANGE_DASH = re.compile(r" ?[-‐‑‒–—−]+ ?")
_LABEL = re.compile(r"^(?:pp?\.|pp |pages? |vol\.|vol |volume |no\.|issue |UNSP |ARTN )\s*", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"[1-9][0-9]{0,9}(?:-[0-9]{1,10})?")
_NAMED_ISSUE = re.compile(r"\d\d?\.? [A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?")
_ABOUT_OTHERS = re.compile(
    r"PCID:|DOCID:|Source type:|Comment (?:in|on)|Erratum|Update (?:in|of)|Retract", re.IGNORECASE
)
"""Notes in which a PMID is another paper's, or ProQuest's number for the journal."""
_REFERENCES_LABEL = "References: "
_REFERENCES = re.compile(_REFERENCES_LABEL + r"(?s:.{0,2000}?)(?:\(\d{4}\)|\d{4}[;,]|https?://)")
"""Scopus puts them in a note. A person's note may start with the same word."""
_OVID_TYPE = re.compile(
    r"(?<=[.?!\"”)\w]) ?\[(?:Article|Review|Editorial|Letter|Report|Abstract|Miscellaneous(?: Article)?|Book Review"
    r"|Correction|Column|News|Obituary|References)\]\.?$"
)
_THOUSANDS = re.compile(r"(?<![\d,.])([1-9]\d?)[,.'’ ](\d{3})(?=$|-)")
_SPREADSHEET_NUMBER = re.compile(r"^(\d+)[.,]0+$")
_NOTHING = {"0", "-", "0-0", "n/a", "na", "n.pag", "n.pag-n.pag", "no pagination", "no pagination specified", "n/a-n/a"}
_COPYRIGHT = re.compile(
    r"Copyright of .{1,300} is the property of|\[No abstract available\]$|No abstract available\.?$"
)
_LIST_BREAK = re.compile(r"[;|\n]")
_NOT_A_TYPE = re.compile(r"10\.\d{4}|https?:|\[\d{4}\]")
_NOT_YET_OUT = re.compile(r"forthcoming|(?:article )?in press|accepted|ahead of print|aheadofprint", re.IGNORECASE)
_PUBMED_LINK = re.compile(r"https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|www\.ncbi\.nlm\.nih\.gov/pubmed)/(\d{1,9})\b")
_PMC_LINK = re.compile(r"https?://[\w.]{0,8}ncbi\.nlm\.nih\.gov/(?:pmc/)?articles/(PMC\d{1,9})\b")


class Take(Enum):
    FIRST = auto()
    """The first value that can be read."""
    ONE_NAME = auto()
    """Every value of the first name that has any."""
    ALL = auto()


class Rule(NamedTuple):
    key: str
    read: Callable[[str], Any]
    """Gives something empty for a value that does not belong here. Unless `take` is FIRST, it gives a list."""
    take: Take = Take.FIRST
    partial: bool = False
    """Whether the value says more than is read from it, and so stays among the extras."""


_repeated = lru_cache(maxsize=1 << 14)
"""For values that many records share: it saves the work, and the memory of a copy each."""


def title(text: str) -> str:
    text = clean(text)
    # Braces that protected its capitals in BibTeX
    while text.startswith("{") and text.endswith("}") and not {"{", "}"} & set(inner := text.strip("{}")):
        text = inner.strip()
    return text


@_repeated
def _label(text: str) -> str:
    return clean(text)


@_repeated
def _issue(text: str) -> str:
    """A journal may call its issue "1 January". Excel writes a range as "01-Jan"."""
    return _label(text) if _NAMED_ISSUE.fullmatch(text) else _number(text)


@_repeated
def _number(text: str) -> str:
    """A volume or pages."""
    if _PLAIN_NUMBER.fullmatch(text):
        return text
    text = _SPREADSHEET_NUMBER.sub(r"\1", _LABEL.sub("", clean(text)))
    text = _RANGE_DASH.sub("-", dates.unspoiled_range(text)).strip("-+")
    text = _without_thousands_marks(text)
    # Zotero takes Embase's affiliations for the issue.
    is_prose = len(text) > 40 and not any(map(str.isdigit, text[:8]))
    return "" if is_prose or text.lower() in _NOTHING else text


def _without_thousands_marks(text: str) -> str:
    """In "12,345-350" the comma parts two pages, since the range would otherwise end far below its start."""
    plain = _THOUSANDS.sub(r"\1\2", text)
    ends = plain.split("-")
    is_one_range = len(ends) <= 2 and all(map(str.isdecimal, ends))
    is_list = len(ends) == 2 and len(ends[1]) < len(ends[0]) - 1
    return plain if is_one_range and not is_list else text


def _abstract(text: str) -> list[str]:
    return [] if _COPYRIGHT.match(text) or not (text := clean(text)) else [text]


def _authors(split: Callable[[str], list[str]]) -> Rule:
    return Rule("author_list", partial(authors.from_text, split=split), Take.ONE_NAME)


def _number_as_author(text: str) -> str:
    """CENTRAL gives a registration its number for an author."""
    word = text.rstrip(", ")
    return registers.own_number(word)[0] if registers.is_number(word) else ""


def _groups(text: str) -> list[str]:
    return [] if "," in text else [clean(text)]


def _terms(text: str) -> list[str]:
    if listed := [item for item in authors.printed_list(text) if isinstance(item, str)]:
        return list(filter(None, map(_label, listed)))
    return list(filter(None, map(_label, _LIST_BREAK.split(decode_entities(text) if "&" in text else text))))


def _terms_or_commas(text: str) -> list[str]:
    return _terms(text if _LIST_BREAK.search(text) or text.startswith(("['", '["')) else text.replace(",", ";"))


def _urls(text: str) -> list[str]:
    return identifiers.urls(text.replace("&amp;", "&"))


def _marked_doi(text: str) -> str:
    return identifiers.bare_doi(text) if text.endswith("[doi]") else ""


def _noted(label: str, read: Callable[[str], Any], after: str = r"[\n;.] ?") -> Callable[[str], Any]:
    """Reads the value of a "PMID: 123" line in a note."""
    pattern = re.compile(rf"(?:^|<p>|{after}){label}: ?([^\n<]+)", re.IGNORECASE)
    return lambda text: read(found[1]) if not _REFERENCES.match(text) and (found := pattern.search(text)) else ""


def _matching(pattern: re.Pattern[str], group: int = 0) -> Callable[[str], str]:
    return lambda text: found[group] if (found := pattern.match(text)) else ""


def _paragraphs(text: str) -> list[str]:
    return [paragraph for piece in text.split("\n") if (paragraph := clean(piece))]


def _notes(text: str) -> list[str]:
    return list(filter(None, (clean(note) for note in notes.parted(text) if not _REFERENCES.match(note))))


def _references(text: str) -> list[str]:
    """One by one, since a single accent would double the memory that Python needs for all of them."""
    listed = filter(_REFERENCES.match, notes.parted(text) if _REFERENCES_LABEL in text else ())
    return [one.strip() for note in listed for one in note.removeprefix(_REFERENCES_LABEL).split("; ")]


def _pmid_in_note(text: str) -> str:
    return "" if not (pmid := _noted_pmid(text)) or _ABOUT_OTHERS.search(text) else str(pmid)


_noted_doi = _noted("DOI", identifiers.own_doi)
_noted_pmid = _noted("(?:PMID|PubMed ID)", identifiers.pmid)
# Zotero's CSV joins the lines of Extra with spaces. All that stands there is about the record itself.
_extra_pmid = _noted("(?:PMID|PubMed ID)", identifiers.pmid, after=r"[\s;.,]")


def _languages(text: str) -> list[str]:
    """MEDLINE gives each language of a paper on a line of its own."""
    language = _label(text)
    return [language] if language else []


_TIDYING: dict[Tidy, tuple[Callable[[str], Any], Take]] = {
    Tidy.TEXT: (_label, Take.FIRST),
    Tidy.TITLE: (title, Take.FIRST),
    Tidy.NUMBER: (_number, Take.FIRST),
    Tidy.TERMS: (_terms, Take.ALL),
    Tidy.NAMES: (lambda text: authors.all_names(authors.from_text(text, names.listed_name)), Take.ONE_NAME),
    Tidy.PARAGRAPHS: (_paragraphs, Take.ALL),
}

_SPECIAL_RULES = {
    "id": Rule("id", str),
    "typed_title": Rule("title", lambda text: _OVID_TYPE.sub("", title(text))),
    "subtitle": Rule("subtitle", title),
    "translations": Rule("translations", lambda text: [title(text)], Take.ALL, partial=True),
    "author": _authors(names.listed_name),
    "authors": _authors(names.split_authors),
    "paired_authors": _authors(names.split_pairs),
    "run_together_authors": _authors(names.split_run_together),
    "family_first_author": _authors(names.family_first),
    "groups": Rule("groups", _groups, Take.ALL),
    "sponsor": Rule("organisations", lambda text: [name_forms.organisation(clean(text.split("|")[0]))], Take.ONE_NAME),
    "organisations": Rule("organisations", lambda text: list(map(name_forms.organisation, _terms(text))), Take.ALL),
    "year": Rule("year", lambda text: dates.year(identifiers.plain_number(text))),
    "date": Rule("dates", lambda text: [text] if dates.year(text) or dates.month_and_day(text) else [], Take.ALL),
    "day": Rule("day", _number),
    "status": Rule("status", _matching(_NOT_YET_OUT)),
    "journal_abbreviation": Rule("other_journal", _label),
    "citation": Rule("citation", clean, partial=True),
    "issue": Rule("issue", _issue),
    "last_page": Rule("last_page", _number),
    "doi": Rule("doi", identifiers.bare_doi),
    "marked_doi": Rule("doi", _marked_doi),
    "noted_doi": Rule("doi", _noted_doi, partial=True),
    "cited_doi": Rule("doi", lambda text: _noted_doi(_ABOUT_OTHERS.split(text)[0]), partial=True),
    "doi_if_alone": Rule("doi", identifiers.own_doi),
    "pmid": Rule("pmid", identifiers.pmid),
    "labelled_pmid": Rule("pmid", identifiers.labelled_pmid, partial=True),
    "noted_pmid": Rule("pmid", _pmid_in_note, partial=True),
    "noted_extra_pmid": Rule("pmid", _extra_pmid, partial=True),
    "pmcid": Rule("pmcid", identifiers.pmcid),
    "noted_pmcid": Rule("pmcid", _noted("PMCID", identifiers.pmcid, after=r"[\s;.,]"), partial=True),
    "linked_pmcid": Rule("pmcid", _matching(_PMC_LINK, 1), partial=True),
    "registration": Rule("registration", registers.own_number, Take.ONE_NAME),
    "registration_if_alone": Rule("number_as_author", _number_as_author),
    "registration_numbers": Rule("registration_numbers", registers.numbers, Take.ALL),
    "accession_number": Rule("accession_number", clean),
    "notes": Rule("notes", _notes, Take.ALL),
    "references": Rule("references", _references, Take.ALL),
    "linked_pmid": Rule("pmid", _matching(_PUBMED_LINK, 1)),
    "issn": Rule("issn", _repeated(lambda text: identifiers.serial_numbers(text)[0]), Take.ALL),
    "isbn": Rule("isbn", _repeated(lambda text: identifiers.serial_numbers(text)[1]), Take.ALL),
    "abstract": Rule("abstract", _abstract, Take.ONE_NAME),
    "keyword": Rule("keywords", _terms, Take.ALL),
    "keywords": Rule("keywords", _terms_or_commas, Take.ALL),
    "url": Rule("urls", _urls, Take.ALL),
    "edition": Rule("edition", lambda text: "" if re.match(r"\d{4}/?\d\d/?\d\d", text) else _label(text)),
    "language": Rule("language", _languages, Take.ONE_NAME),
    "type": Rule("type", _label),
    "book_type": Rule("book_title", _label, partial=True),
    "noted_type": Rule(
        "noted_type", _noted("Type", lambda text: [text] if text.lower() == "preprint" else []), partial=True
    ),
    "publication_types": Rule(
        "publication_types", _repeated(lambda text: [] if _NOT_A_TYPE.search(text) else _terms(text)), Take.ALL
    ),
    "retracted": Rule("retracted", lambda text: text.lower() in ("true", "yes", "1")),
    "sources": Rule("sources", lambda text: [text], Take.ONE_NAME),
}
"""In order of trust, where two rules give the same key."""

RULES = {
    field.name: Rule(field.name, *_TIDYING[field.tidy]) for field in FIELDS if field.name not in _SPECIAL_RULES
} | _SPECIAL_RULES
"""Each field has a rule under its own name. Further rules find it in other places and forms."""
