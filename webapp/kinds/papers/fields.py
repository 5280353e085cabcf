"""The fields of a paper, one row each. Reading, merging, the pages and the exports all follow this table.

A dialect says only under which of its own names a format has a field.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Tidy(Enum):
    """How a value is tidied as it is read, which also gives its shape."""

    TEXT = auto()
    """One line, without markup."""
    TITLE = auto()
    """The same, and without the braces that BibTeX leaves around it."""
    NUMBER = auto()
    """A number or a range, without a label such as "vol.", and mended if a spreadsheet made a date of it."""
    TERMS = auto()
    """A list of short items, which semicolons part."""
    NAMES = auto()
    """A list of people and organisations."""
    PARAGRAPHS = auto()
    """A list of texts that may hold semicolons themselves."""
    SPECIAL = auto()
    """A text that a rule of its own reads, in `reading/rules.py`."""


class Merge(Enum):
    """Where the merged record gets a value."""

    WORK = auto()
    """From the member that has it best. Any version of the work may supply it."""
    VERSION = auto()
    """From the member that has it best, among those of the kept version. A preprint's pages are not the article's."""
    UNITED = auto()
    """The items of every member's list."""
    SERIALS = auto()
    """The numbers of every member of the kept version, in one text."""
    FIRST = auto()
    """From the best member that has any."""
    SPECIAL = auto()
    """By a step of its own in `merging.py`, or along with the field that it follows."""


LABELLED = "M2"
"""A field with this for its RIS tag is written after its label, in Zotero's Extra or else in a note."""


@dataclass(frozen=True)
class PaperField:
    name: str
    """Its key in a record, and its column in the CSV."""
    label: str
    tidy: Tidy
    merge: Merge
    ris: str = ""
    """Its tag, or `LABELLED`. It is empty where the tag depends on the paper's type, and the writer works it out."""
    ris_label: str = ""
    """The label before its value where RIS has no tag for it. Zotero fills its own fields from some of these."""
    csl: str = ""
    bibtex: str = ""
    """Its name in BibTeX. Here and in `csl`, the later of two fields with one name wins."""
    followers: tuple[str, ...] = ()
    """Keys that restate or explain it, and so must come from the same record."""
    provisional: bool = False
    """Whether what a forthcoming record says here no longer holds once the paper is out."""
    may_be_cut: bool = False
    """Whether search engines shorten it."""
    completes: bool = True
    """Whether it counts towards making a record the most complete one."""
    shown: bool = True
    """Whether pages and judges show it."""
    pickable: bool = True
    """Whether a person may pick or type the merged record's value, if it is shown."""
    mappable: bool = True
    """Whether a person may map a table's column to it."""

    @property
    def is_list(self) -> bool:
        return self.tidy in (Tidy.TERMS, Tidy.NAMES, Tidy.PARAGRAPHS)


# fmt: off
FIELDS = (
    PaperField("title", "Title", Tidy.TITLE, Merge.WORK, csl="title", may_be_cut=True),
    PaperField("authors", "Authors", Tidy.SPECIAL, Merge.WORK, followers=("author_list",), may_be_cut=True),
    PaperField("year", "Year", Tidy.SPECIAL, Merge.VERSION, bibtex="year", followers=("date",), provisional=True),
    PaperField("date", "Date", Tidy.SPECIAL, Merge.VERSION, provisional=True, shown=False),
    PaperField("journal", "Journal or venue", Tidy.TEXT, Merge.VERSION, csl="container-title",
               followers=("journal_abbreviation",), may_be_cut=True),
    PaperField("journal_abbreviation", "Journal abbreviation", Tidy.TEXT, Merge.SPECIAL, ris="J2",
               csl="container-title-short", completes=False, shown=False, mappable=False),
    PaperField("volume", "Volume", Tidy.NUMBER, Merge.VERSION, ris_label="Volume", csl="volume", bibtex="volume",
               provisional=True),
    PaperField("issue", "Issue", Tidy.NUMBER, Merge.VERSION, ris_label="Issue", csl="issue", bibtex="number",
               provisional=True),
    PaperField("pages", "Pages", Tidy.NUMBER, Merge.VERSION, provisional=True),
    PaperField("article_number", "Article number", Tidy.NUMBER, Merge.VERSION, ris="C7"),
    PaperField("doi", "DOI", Tidy.SPECIAL, Merge.VERSION, ris="DO", ris_label="DOI", csl="DOI"),
    PaperField("pmid", "PMID", Tidy.SPECIAL, Merge.VERSION, ris=LABELLED, ris_label="PMID", csl="PMID", bibtex="pmid"),
    PaperField("issn", "ISSN", Tidy.SPECIAL, Merge.SERIALS, ris=LABELLED, ris_label="ISSN", csl="ISSN", bibtex="issn"),
    PaperField("isbn", "ISBN", Tidy.SPECIAL, Merge.SERIALS, ris=LABELLED, ris_label="ISBN", csl="ISBN", bibtex="isbn"),
    PaperField("type", "Type", Tidy.SPECIAL, Merge.VERSION),
    PaperField("publication_types", "Publication types", Tidy.TERMS, Merge.UNITED, ris_label="Publication types",
               provisional=True, pickable=False, mappable=False),
    PaperField("edition", "Edition", Tidy.TEXT, Merge.VERSION, ris="ET", csl="edition", bibtex="edition"),
    PaperField("publisher", "Publisher", Tidy.TEXT, Merge.VERSION, csl="publisher"),
    PaperField("language", "Language", Tidy.TEXT, Merge.WORK, ris="LA", csl="language", bibtex="language"),
    PaperField("original_title", "Original title", Tidy.TITLE, Merge.WORK, ris="TT", ris_label="Original title",
               csl="original-title"),
    PaperField("abstract", "Abstract", Tidy.SPECIAL, Merge.WORK, ris="AB", csl="abstract", bibtex="abstract",
               may_be_cut=True),
    PaperField("keywords", "Keywords", Tidy.TERMS, Merge.UNITED, csl="keyword", bibtex="keywords"),
    PaperField("url", "URL", Tidy.SPECIAL, Merge.SPECIAL, ris="UR", csl="URL"),
    PaperField("other_urls", "Other URLs", Tidy.PARAGRAPHS, Merge.SPECIAL, ris_label="Link",
               completes=False, shown=False, mappable=False),
    PaperField("editors", "Editors", Tidy.NAMES, Merge.VERSION, ris_label="Editor"),
    PaperField("series", "Series", Tidy.TEXT, Merge.VERSION, ris_label="Series", csl="collection-title",
               bibtex="series"),
    PaperField("place", "Place", Tidy.TEXT, Merge.VERSION, csl="publisher-place", bibtex="address"),
    PaperField("report_number", "Report number", Tidy.TEXT, Merge.VERSION, ris=LABELLED, ris_label="Report Number",
               csl="number", bibtex="number"),
    PaperField("patent_number", "Patent number", Tidy.TEXT, Merge.VERSION, ris=LABELLED, ris_label="Patent Number",
               csl="number", bibtex="number"),
    PaperField("pmcid", "PMCID", Tidy.SPECIAL, Merge.VERSION, ris=LABELLED, ris_label="PMCID", csl="PMCID",
               bibtex="pmcid"),
    PaperField("registration_numbers", "Registration numbers", Tidy.TERMS, Merge.UNITED, ris=LABELLED,
               ris_label="Trial registration", completes=False, pickable=False),
    PaperField("accession_number", "Accession number", Tidy.TEXT, Merge.SPECIAL, ris="AN", csl="archive_location",
               followers=("database", "platform"), completes=False, shown=False),
    PaperField("database", "Database", Tidy.TEXT, Merge.SPECIAL, ris="DB", csl="archive", completes=False, shown=False),
    PaperField("platform", "Platform", Tidy.TEXT, Merge.SPECIAL, ris_label="Platform",
               completes=False, shown=False, mappable=False),
    PaperField("addresses", "Addresses", Tidy.PARAGRAPHS, Merge.FIRST, completes=False, shown=False),
    PaperField("notes", "Notes", Tidy.PARAGRAPHS, Merge.UNITED, completes=False, shown=False),
)
"""The fields, in the order in which pages and the CSV give them."""
# fmt: on

BY_NAME = {field.name: field for field in FIELDS}


def merged_as(*ways: Merge) -> tuple[str, ...]:
    """The names of the fields that are merged in one of these ways."""
    return tuple(field.name for field in FIELDS if field.merge in ways)


def tidied_as(*ways: Tidy) -> tuple[str, ...]:
    """The names of the fields that are tidied in one of these ways."""
    return tuple(field.name for field in FIELDS if field.tidy in ways)
