"""Reads BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from webapp import limits
from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem
from webapp.kinds.papers.reading import latex, name_forms, names
from webapp.kinds.papers.reading.dialect import Dialect, Values, Variant
from webapp.kinds.papers.reading.markup import clean
from webapp.kinds.papers.reading.rules import RULES, Rule, Take

SIGN = re.compile(r"^[ \t]{0,8}@[A-Za-z]{2,20}[ \t]?[{(][^=]{0,300}=", re.MULTILINE)

ENTRY_START = r"[ \t]{0,8}@(?!(?i:string|comment|preamble))[A-Za-z]{2,20}[ \t]?[{(]"
# IEEE Xplore starts the next entry on the line that closes the last.
_START = re.compile(r"(?:^[ \t]{0,8}|(?<=\})(?=@[A-Za-z]{2,20}\{[^\s,{}]{0,200},))@[A-Za-z]{2,20}[ \t]?[{(]")
_FIELD = re.compile(r"^[ \t]{0,8}(?:author|title|year) *= *[{\"\d]", re.MULTILINE | re.IGNORECASE)
_COMMENT_LINE = re.compile(r"(?<=,\n)(?:[ \t]{0,20}%[^\n]*\n|\n){1,50}+(?=[ \t]{0,20}(?:\}|[\w-]{1,40}\s{0,20}=))")
_COMMENTED_OUT = re.compile(r"[ \t]{0,8}%[% \t]{0,20}(?:@[A-Za-z]+[{(]|[\w-]{1,40} {0,20}= *[{\"\d])")
_MARK = re.compile(r'\\.|[{}"#]|\sand\s', re.DOTALL | re.IGNORECASE)
_KEY = re.compile(r"\A(\s*@(?!(?i:string))\w+ ?\{)((?:[^=\n]{0,300},)?)(?=\s*[\w-]{1,40}\s{0,20}=)")
_NOT_LATEX = ("id", "doi", "doi_if_alone", "url", "linked_pmid", "pages", "issue", "accession_number")


def _split(value: str, separator: str) -> list[str]:
    """At the separators outside braces. Quotes count as braces where the separator is "#"."""
    parts, start, depth, quoted = [], 0, 0, False
    for mark in _MARK.finditer(value):
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth and separator == "#"
        if not depth and not quoted and mark[0].strip().lower() == separator:
            parts.append(value[start : mark.start()].strip())
            start = mark.end()
    return [*parts, value[start:].strip()]


def _authors(value: str) -> list[str]:
    """Split before decoding, since braces hold a corporate name together."""
    parts = _split(value, "and")
    if "{" not in value and (len(parts) > 1 or value.count(",") != 1):
        return names.split_authors(clean(latex.to_text(value)))
    people: list[str] = []
    for part in parts:
        name = clean(latex.to_text(part))
        if name and re.fullmatch(r"\{(?!\\)(?:[^{}]|\{[^{}]*\})*\}", part):
            people.append(name_forms.organisation(name))
        else:
            people += names.listed_name(name)
    return people


def _decoding(name: str, rule: Rule) -> Rule:
    decode = latex.unescaped if name in _NOT_LATEX else latex.to_text
    return rule._replace(read=lambda value: rule.read(decode(value).strip()))


_DIALECT = Dialect(
    {
        "id": "@key",
        "type": "@type",
        "title": "title",
        "subtitle": "subtitle",
        "original_title": "origtitle",
        "authors": "author",
        "organisations": "Group-Author|Book-Group-Author",
        "year": "year",
        "date": "date|month",
        "day": "day",
        "status": "pubstate|note",
        "journal": "journal|journaltitle|booktitle|eventtitle|archiveprefix|eprinttype",
        "journal_abbreviation": "shortjournal|abbrev_source_title|Journal-ISO",
        "volume": "volume",
        "issue": "number|issue",
        "pages": "pages",
        "article_number": "art_number|Article-Number|articleno|eid",
        "doi": "doi",
        "doi_if_alone": "url",
        "pmid": "pmid|pubmed_id",
        "noted_pmid": "note",
        "linked_pmid": "url",
        "issn": "issn|eissn",
        "isbn": "isbn",
        "abstract": "abstract",
        "keywords": "author_keywords|keywords|keyword|Keywords-Plus",
        "url": "url|howpublished",
        "language": "language|langid",
        "publisher": "publisher|school|institution",
        "edition": "edition",
        "publication_types": "document_type|type",
        "editors": "editor",
        "place": "address|location",
        "series": "series",
        "pmcid": "pmcid",
        "accession_number": "Unique-ID",
        "database": "source",
        "addresses": "affiliation|affiliations",
        "notes": "annote|annotation|note",
    },
    Variant({"eprinttype": "^pubmed$"}, {"pmid": "pmid|eprint", "journal": "journal|journaltitle|booktitle"}),
    Variant({"@type": "report$"}, {"report_number": "number", "issue": "issue"}),
    Variant({"@type": "^patent$"}, {"patent_number": "number", "issue": ""}),
    Variant(
        {"publisher": "^scielo"}, {"doi": "doi|crossref", "authors": "", "paired_authors": "author", "publisher": ""}
    ),
    key=str.lower,
    rules={name: _decoding(name, rule) for name, rule in RULES.items()}
    | {"authors": Rule("author_list", _authors, Take.ONE_NAME), "editors": Rule("editors", _authors, Take.ONE_NAME)},
)


def read(file: InputFile) -> Iterator[Entry | Problem]:
    from bibtexparser import model
    from bibtexparser.splitter import Splitter

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    strings: dict[str, str] = {}
    # One entry at a time, so that memory stays flat and entries that share a key are all kept.
    for number, source in _pieces(file):
        place, failed = f"line {number}", False
        for block in Splitter(_KEY.sub(_plain_key, _COMMENT_LINE.sub("", source))).split().blocks:
            if isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
                block = block.ignore_error_block or block
            if isinstance(block, model.String):
                strings[block.key.lower()] = _value(file, place, block.value, strings)
            elif isinstance(block, model.Entry):
                yield _entry(file, block, strings, place)
            elif isinstance(block, model.ParsingFailedBlock):
                failed = True
                why = "a brace, quotation mark or comma is missing or out of place"
                yield Problem(place, f"The entry was left out, because {why}: {source.strip()[:60]!r}", True)
            elif isinstance(block, model.ImplicitComment) and not failed and _FIELD.search(block.comment):
                yield Problem(place, "Some fields near here are outside any entry, and were left out.", True)


def _plain_key(start: re.Match[str]) -> str:
    """Scopus makes a key of an organisation's name, commas and all, and Mendeley may give none."""
    return f"{start[1]}{start[2].replace(',', '')},"


def _entry(file: InputFile, block: Any, strings: dict[str, str], place: str) -> Entry:
    values: Values = {"@type": [block.entry_type]} if block.entry_type else {}
    if block.key:
        values["@key"] = [block.key]
    size = 0
    for field in block.fields:
        if value := _value(file, place, field.value, strings).strip():
            # Stray text above a field is taken for part of its name.
            values.setdefault(field.key.rpartition("\n")[2].strip(), []).append(value)
        size += len(value)
        if size > limits.RECORD_CHARACTERS:
            raise text.record_too_long(file, f"the entry on {place}")
    return _DIALECT.entry(values, place, block.raw)


def _value(file: InputFile, place: str, source: str, strings: dict[str, str]) -> str:
    """Without its enclosing marks, and with @string names replaced."""
    parts = [
        part[1:-1] if part[:1] + part[-1:] in ("{}", '""') else strings.get(part.lower(), part)
        for part in (_split(source, "#") if "#" in source else [source])
    ]
    if sum(map(len, parts)) > limits.FIELD_CHARACTERS:
        raise text.field_too_long(file, f"the entry on {place}")
    return re.sub(r"\s+", " ", "".join(parts))


def _pieces(file: InputFile) -> Iterator[tuple[int, str]]:
    """The text from each "@" that starts an entry up to the next, with the line that it starts on."""
    lines: list[str] = []
    first, size = 1, 0
    for number, line in enumerate(text.lines(file), 1):
        done = 0
        for start in _START.finditer(line) if "@" in line else ():
            yield first, "".join([*lines, line[done : start.start()]])
            lines, first, size, done = [], number, 0, start.start()
        lines.append(line[done:] if not _COMMENTED_OUT.match(line) else "\n")
        size += len(line) - done + 32
        if size > limits.RECORD_CHARACTERS:
            raise text.record_too_long(file, f"the entry on line {first}")
    yield first, "".join(lines)
