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
"""Scopus puts a paper's references in a note. A person's note may start with the same word."""
_OVID_TYPE = re.compile(
    r"(?<=[.?!\"”)\w]) ?\[(?:Article|Review|Editorial|Letter|Report|Abstract|Miscellaneous(?: Article)?|Book Review"
    r"|Correction|Column|News|Obituary|References)\]\.?$"
)
_THOUSANDS = re.compile(r"(?<![\d,.])([1-9]\d?)[,.'’ ](\d{3})(?=$|-)")
_SPREADSHEET_NUMBER = re.compile(r"^(\d+)[.,]0+$")
_LONGEST_NUMBER = 40
_NOTHING = {"0", "-", "0-0", "n/a", "na", "n.pag", "n.pag-n.pag", "no pagination", "no pagination specified", "n/a-n/a"}
_NO_ABSTRACT = re.compile(
    r"Copyright of .{1,300} is the property of|\[No abstract available\]$|No abstract available\.?$"
)
_LIST_BREAK = re.compile(r"[;|\n]")
_NOT_A_TYPE = re.compile(r"10\.\d{4}|https?:|\[\d{4}\]")
_NOT_YET_OUT = re.compile(r"forthcoming|(?:article )?in press|accepted|ahead of print|aheadofprint", re.IGNORECASE)
_PUBMED_LINK = re.compile(r"https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|www\.ncbi\.nlm\.nih\.gov/pubmed)/(\d{1,9})\b")
_PMC_LINK = re.compile(r"https?://[\w.]{0,8}ncbi\.nlm\.nih\.gov/(?:pmc/)?articles/(PMC\d{1,9})\b")


class Take(Enum):
    """Which values a rule takes, where a record has several for it."""

    FIRST = auto()
    """The first value that can be read."""
    ONE_NAME = auto()
    """Every value of the first tag or column that has any."""
    ALL = auto()
    """Every value of every tag or column."""


class ReadingRule(NamedTuple):
    key: str
    """The key under which `assemble` gets what was read."""
    read: Callable[[str], Any]
    """It gives something empty for a value that does not belong here. Unless `take` is FIRST, it gives a list."""
    take: Take = Take.FIRST
    partial: bool = False
    """Whether the value says more than is read from it, and so stays among the extras."""


_repeated = lru_cache(maxsize=1 << 13)
"""A cache for values that many records share. It saves the work, and the memory of a copy each."""


def title(text: str) -> str:
    """A title without markup, and without the braces around it that protected its capitals in BibTeX."""
    text = clean(text)
    while text.startswith("{") and text.endswith("}"):
        inner = text.strip("{}")
        if "{" in inner or "}" in inner:
            break
        text = inner.strip()
    return text


@_repeated
def _label(text: str) -> str:
    return clean(text)


@_repeated
def _issue(text: str) -> str:
    """An issue. A journal may call one "1 January", which must not be taken for Excel's "01-Jan", a spoiled range."""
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
    is_prose = len(text) > _LONGEST_NUMBER and not any(map(str.isdigit, text[:8]))
    return "" if is_prose or text.lower() in _NOTHING else text


def _without_thousands_marks(text: str) -> str:
    """Pages without the marks that group their digits.

    In "12,345-350" the comma parts two pages and stays, since the range would otherwise end far below its start.
    """
    plain = _THOUSANDS.sub(r"\1\2", text)
    ends = plain.split("-")
    is_one_range = len(ends) <= 2 and all(map(str.isdecimal, ends))
    is_list = len(ends) == 2 and len(ends[1]) < len(ends[0]) - 1
    return plain if is_one_range and not is_list else text


def _abstract(text: str) -> list[str]:
    text = clean(text)
    return [text] if text and not _NO_ABSTRACT.match(text) else []


def _authors(split: Callable[[str], list[str]]) -> ReadingRule:
    return ReadingRule("author_list", partial(authors.from_text, split=split), Take.ONE_NAME)


def _number_as_author(text: str) -> str:
    """The trial's number that CENTRAL gives a registration for an author."""
    word = text.rstrip(", ")
    return registers.own_number(word)[0] if registers.is_number(word) else ""


def _groups(text: str) -> list[str]:
    """The value as a group's name, unless a comma shows that it is a person's."""
    return [] if "," in text else [clean(text)]


def _terms(text: str) -> list[str]:
    """The items of a list, which a script printed or which semicolons, bars or line ends part."""
    items = [item for item in authors.printed_list(text) if isinstance(item, str)]
    if not items:
        items = _LIST_BREAK.split(decode_entities(text) if "&" in text else text)
    return list(filter(None, map(_label, items)))


def _terms_or_commas(text: str) -> list[str]:
    """The items of a list, which commas part if nothing else does."""
    is_parted = _LIST_BREAK.search(text) or text.startswith(("['", '["'))
    return _terms(text if is_parted else text.replace(",", ";"))


def _urls(text: str) -> list[str]:
    return identifiers.urls(text.replace("&amp;", "&"))


def _marked_doi(text: str) -> str:
    return identifiers.bare_doi(text) if text.endswith("[doi]") else ""


def _noted(label: str, read: Callable[[str], Any], after: str = r"[\n;.] ?") -> Callable[[str], Any]:
    """A function that reads the value of a labelled line in a note, such as "PMID: 123"."""
    pattern = re.compile(rf"(?:^|<p>|{after}){label}: ?([^\n<]+)", re.IGNORECASE)

    def read_note(text: str) -> Any:
        if _REFERENCES.match(text):
            return ""
        found = pattern.search(text)
        return read(found[1]) if found else ""

    return read_note


def _matching(pattern: re.Pattern[str], group: int = 0) -> Callable[[str], str]:
    """A function that reads what the pattern matches at the start of a value."""

    def read(text: str) -> str:
        found = pattern.match(text)
        return found[group] if found else ""

    return read


def _paragraphs(text: str) -> list[str]:
    return list(filter(None, map(clean, text.split("\n"))))


def _notes(text: str) -> list[str]:
    return list(filter(None, (clean(note) for note in notes.parted(text) if not _REFERENCES.match(note))))


def _references(text: str) -> list[str]:
    """The references in a note, one by one. In one long text, a single accent would double the memory they need."""
    if _REFERENCES_LABEL not in text:
        return []
    listed = filter(_REFERENCES.match, notes.parted(text))
    return [one.strip() for note in listed for one in note.removeprefix(_REFERENCES_LABEL).split("; ")]


def _pmid_in_note(text: str) -> str:
    pmid: str = _noted_pmid(text)
    return pmid if pmid and not _ABOUT_OTHERS.search(text) else ""


_noted_doi = _noted("DOI", identifiers.own_doi)
_noted_pmid = _noted("(?:PMID|PubMed ID)", identifiers.pmid)
# Zotero's CSV joins the lines of Extra with spaces. All that stands there is about the record itself.
_extra_pmid = _noted("(?:PMID|PubMed ID)", identifiers.pmid, after=r"[\s;.,]")


def _languages(text: str) -> list[str]:
    """A language, as a list, since MEDLINE gives each language of a paper on a line of its own."""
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
    "id": ReadingRule("id", str),
    "typed_title": ReadingRule("title", lambda text: _OVID_TYPE.sub("", title(text))),
    "subtitle": ReadingRule("subtitle", title),
    "translations": ReadingRule("translations", lambda text: [title(text)], Take.ALL, partial=True),
    "author": _authors(names.listed_name),
    "authors": _authors(names.split_authors),
    "paired_authors": _authors(names.split_pairs),
    "run_together_authors": _authors(names.split_run_together),
    "family_first_author": _authors(names.family_first),
    "groups": ReadingRule("groups", _groups, Take.ALL),
    "sponsor": ReadingRule(
        "organisations", lambda text: [name_forms.organisation(clean(text.split("|")[0]))], Take.ONE_NAME
    ),
    "organisations": ReadingRule(
        "organisations", lambda text: list(map(name_forms.organisation, _terms(text))), Take.ALL
    ),
    "year": ReadingRule("year", lambda text: dates.year(identifiers.plain_number(text))),
    "date": ReadingRule(
        "dates", lambda text: [text] if dates.year(text) or dates.month_and_day(text) else [], Take.ALL
    ),
    "day": ReadingRule("day", _number),
    "status": ReadingRule("status", _matching(_NOT_YET_OUT)),
    "journal_abbreviation": ReadingRule("other_journal", _label),
    "citation": ReadingRule("citation", clean, partial=True),
    "issue": ReadingRule("issue", _issue),
    "last_page": ReadingRule("last_page", _number),
    "doi": ReadingRule("doi", identifiers.bare_doi),
    "marked_doi": ReadingRule("doi", _marked_doi),
    "noted_doi": ReadingRule("doi", _noted_doi, partial=True),
    "cited_doi": ReadingRule("doi", lambda text: _noted_doi(_ABOUT_OTHERS.split(text)[0]), partial=True),
    "doi_if_alone": ReadingRule("doi", identifiers.own_doi),
    "pmid": ReadingRule("pmid", identifiers.pmid),
    "labelled_pmid": ReadingRule("pmid", identifiers.labelled_pmid, partial=True),
    "noted_pmid": ReadingRule("pmid", _pmid_in_note, partial=True),
    "noted_extra_pmid": ReadingRule("pmid", _extra_pmid, partial=True),
    "pmcid": ReadingRule("pmcid", identifiers.pmcid),
    "noted_pmcid": ReadingRule("pmcid", _noted("PMCID", identifiers.pmcid, after=r"[\s;.,]"), partial=True),
    "linked_pmcid": ReadingRule("pmcid", _matching(_PMC_LINK, 1), partial=True),
    "registration": ReadingRule("registration", registers.own_number, Take.ONE_NAME),
    "registration_if_alone": ReadingRule("number_as_author", _number_as_author),
    "registration_numbers": ReadingRule("registration_numbers", registers.numbers, Take.ALL),
    "accession_number": ReadingRule("accession_number", clean),
    "notes": ReadingRule("notes", _notes, Take.ALL),
    "references": ReadingRule("references", _references, Take.ALL),
    "linked_pmid": ReadingRule("pmid", _matching(_PUBMED_LINK, 1)),
    "issn": ReadingRule("issn", _repeated(lambda text: identifiers.serial_numbers(text)[0]), Take.ALL),
    "isbn": ReadingRule("isbn", _repeated(lambda text: identifiers.serial_numbers(text)[1]), Take.ALL),
    "abstract": ReadingRule("abstract", _abstract, Take.ONE_NAME),
    "keyword": ReadingRule("keywords", _repeated(_terms), Take.ALL),
    "keywords": ReadingRule("keywords", _terms_or_commas, Take.ALL),
    "url": ReadingRule("urls", _urls, Take.ALL),
    "edition": ReadingRule("edition", lambda text: "" if re.match(r"\d{4}/?\d\d/?\d\d", text) else _label(text)),
    "language": ReadingRule("language", _languages, Take.ONE_NAME),
    "type": ReadingRule("type", _label),
    "book_type": ReadingRule("book_title", _label, partial=True),
    "noted_type": ReadingRule(
        "noted_type", _noted("Type", lambda text: [text] if text.lower() == "preprint" else []), partial=True
    ),
    "publication_types": ReadingRule(
        "publication_types", _repeated(lambda text: [] if _NOT_A_TYPE.search(text) else _terms(text)), Take.ALL
    ),
    "retracted": ReadingRule("retracted", lambda text: text.lower() in ("true", "yes", "1")),
    "sources": ReadingRule("sources", lambda text: [text], Take.ONE_NAME),
}
"""Where two of these rules give the same key, the earlier one is trusted more."""

RULES = {
    field.name: ReadingRule(field.name, *_TIDYING[field.tidy]) for field in FIELDS if field.name not in _SPECIAL_RULES
} | _SPECIAL_RULES
"""Each field has a rule under its own name. Further rules find it in other places and forms."""
