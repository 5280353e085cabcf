"""Reads BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

from webapp.common import limits
from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem, cut_after_record, cut_in_record
from webapp.kinds.papers.reading import authors, latex, name_forms, names
from webapp.kinds.papers.reading.dialect import Dialect, Values, Variant
from webapp.kinds.papers.reading.markup import clean
from webapp.kinds.papers.reading.parts import LINE_COST
from webapp.kinds.papers.reading.rules import RULES, ReadingRule, Take

SIGN = re.compile(r"^[ \t]{0,8}@[A-Za-z]{2,20}[ \t]?[{(][^=]{0,300}=", re.MULTILINE)

ENTRY_START = r"[ \t]{0,8}@(?!(?i:string|comment|preamble))[A-Za-z]{2,20}[ \t]?[{(]"
# IEEE Xplore starts the next entry on the line that closes the last.
_START = re.compile(r"(?:^[ \t]{0,8}|(?<=\})(?=@[A-Za-z]{2,20}\{[^\s,{}]{0,200},))@[A-Za-z]{2,20}[ \t]?[{(]")
_FIELD = re.compile(r"^[ \t]{0,8}(?:author|title|year) *= *[{\"\d]", re.MULTILINE | re.IGNORECASE)
_COMMENT_LINE = re.compile(r"(?<=,\n)(?:[ \t]{0,20}%[^\n]*\n|\n){1,50}+(?=[ \t]{0,20}(?:\}|[\w-]{1,40}\s{0,20}=))")
_COMMENTED_OUT = re.compile(r"[ \t]{0,8}%[% \t]{0,20}(?:@[A-Za-z]+[{(]|[\w-]{1,40} {0,20}= *[{\"\d])")
_MARK = re.compile(r'\\.|[{}"#]|\sand\s', re.DOTALL | re.IGNORECASE)
_KEY = re.compile(r"\A(\s*@(?!(?i:string))\w+ ?\{)((?:[^=\n]{0,300},)?)(?=\s*[\w-]{1,40}\s{0,20}=)")
_CROSSREF = re.compile(r"\bcrossref\s{0,20}=\s{0,20}[{\"]([^{}\"]{1,300})", re.IGNORECASE)
_STARTS_ANOTHER = re.compile(r"[\n}]@[A-Za-z]*\Z")
_OWN_KEY = re.compile(r"\s*@\w+ ?[{(]\s*([^\s,]*)")
_ALL_IN_BRACES = re.compile(r"\{(?!\\)(?:[^{}]|\{[^{}]*\})*\}")
_LENT = {
    *("booktitle", "journal", "journaltitle", "editor", "year", "date", "month", "publisher", "organization"),
    *("address", "location", "series", "volume", "number", "edition", "isbn", "issn"),
}
"""What a chapter or a paper gets from the volume that it names in `crossref`. The DOI would make them one."""
_NOTES = ("annote", "annotation", "note")
_NOT_LATEX = ("id", "doi", "doi_if_alone", "url", "linked_pmid", "pages", "issue", "accession_number")


def _split(value: str, separator: str) -> list[str]:
    """The parts between the separators that are outside braces. Quotes count as braces where the separator is "#"."""
    parts = []
    start = depth = 0
    quoted = False
    for found in _MARK.finditer(value):
        mark = found[0]
        if mark == "{":
            depth += 1
        elif mark == "}":
            depth -= 1
        elif depth:
            continue
        elif mark == '"' and separator == "#":
            quoted = not quoted
        elif not quoted and mark.strip().lower() == separator:
            parts.append(value[start : found.start()].strip())
            start = found.end()
    return [*parts, value[start:].strip()]


def _authors(value: str) -> list[authors.AuthorValue]:
    """The authors in a value. It is split before it is decoded, since braces hold a corporate name together."""
    parts = _split(value, "and")
    if "{" not in value and (len(parts) > 1 or value.count(",") != 1):
        return authors.from_text(clean(latex.to_text(value)))
    people: list[authors.AuthorValue] = []
    for part in parts:
        name = clean(latex.to_text(part))
        if name and _ALL_IN_BRACES.fullmatch(part):
            people.append(authors.certain(name_forms.organisation(name)))
        else:
            people += authors.from_text(name, names.listed_name)
    return people


def _decoding(name: str, rule: ReadingRule) -> ReadingRule:
    """The rule, made to decode a value's LaTeX before it reads it."""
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
        "noted_extra_pmid": "note",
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
        "notes": "|".join(_NOTES),
    },
    # What has a volume, or is a book or a thesis, is no preprint for being on arXiv too.
    Variant(
        {"volume": r"^\d", "@type": "book|thesis|collection|proceedings"},
        {"journal": "journal|journaltitle|booktitle|eventtitle"},
    ),
    Variant({"eprinttype": "^pubmed$"}, {"pmid": "pmid|eprint", "journal": "journal|journaltitle|booktitle"}),
    Variant({"@type": "report$"}, {"report_number": "number", "issue": "issue"}),
    Variant({"@type": "^patent$"}, {"patent_number": "number", "issue": ""}),
    Variant(
        {"publisher": "^scielo"}, {"doi": "doi|crossref", "authors": "", "paired_authors": "author", "publisher": ""}
    ),
    key=str.lower,
    rules={name: _decoding(name, rule) for name, rule in RULES.items()}
    | {"authors": ReadingRule("author_list", _authors, Take.ONE_NAME)}
    | {"editors": ReadingRule("editors", lambda value: authors.all_names(_authors(value)), Take.ONE_NAME)},
)


class _Piece(NamedTuple):
    """The text from an "@" that starts an entry up to the next."""

    line: int
    source: str


_END = _Piece(0, "")
"""It follows the last piece of a file."""


class _Parsed(NamedTuple):
    values: Values
    place: str
    raw: str


def read(file: InputFile) -> Iterator[Entry | Problem]:
    volumes = cache(partial(_volumes, file))
    for found in _parsed(file, _pieces(file)):
        if isinstance(found, Problem):
            yield found
            continue
        own = {name.lower(): values for name, values in found.values.items()}
        values = found.values
        if "crossref" in own:
            lent = volumes().get(own["crossref"][0].lower(), {})
            if "year" in own or "date" in own:
                own |= {"year": [], "date": []}  # An entry that has one of the two borrows neither.
            values = values | {name: value for name, value in lent.items() if name not in own}
        yield _DIALECT.entry(values, found.place, found.raw)


def _volumes(file: InputFile) -> dict[str, Values]:
    """What each entry that others refer to lends them, by its key. It may stand anywhere in the file."""
    wanted = {key.strip().lower() for _, source in _pieces(file) for key in _CROSSREF.findall(source)}

    def is_needed(source: str) -> bool:
        key = _OWN_KEY.match(source)
        return key is not None and (key[1].lower() in wanted or key[0].lstrip().lower().startswith("@string"))

    volumes = {}
    for found in _parsed(file, (piece for piece in _pieces(file) if is_needed(piece.source))):
        if isinstance(found, _Parsed) and "@key" in found.values:
            values = {name.lower(): value for name, value in found.values.items()}
            if "title" in values:
                values.setdefault("booktitle", values["title"])
            volumes[values["@key"][0].lower()] = {name: value for name, value in values.items() if name in _LENT}
    return volumes


def _parsed(file: InputFile, pieces: Iterable[_Piece]) -> Iterator[_Parsed | Problem]:
    from bibtexparser import model
    from bibtexparser.splitter import Splitter

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    strings: dict[str, str] = {}
    # One entry at a time, so that memory stays flat and entries that share a key are all kept.
    for (number, source), following in pairwise(chain(pieces, [_END])):
        place = f"line {number}"
        failed = False
        is_last = following is _END
        if is_last and _is_unfinished(source):
            yield cut_in_record(place, skipped=True)
            return
        mended = _KEY.sub(_plain_key, _COMMENT_LINE.sub("", source))
        for block in Splitter(mended).split().blocks:
            if isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
                block = block.ignore_error_block or block
            if isinstance(block, model.String):
                strings[block.key.lower()] = _value(file, place, block.value, strings)
            elif isinstance(block, model.Entry):
                yield _Parsed(_values(file, block, strings, place), place, block.raw or "")
            elif isinstance(block, model.ParsingFailedBlock):
                failed = True
                why = "a brace, quotation mark or comma is missing or out of place"
                yield Problem(place, f"The entry was left out, because {why}: {source.strip()[:60]!r}", True)
            elif isinstance(block, model.ImplicitComment) and not failed and _FIELD.search(block.comment):
                yield Problem(place, "Some fields near here are outside any entry, and were left out.", True)
        if is_last and _STARTS_ANOTHER.search(source[-30:]):
            yield cut_after_record(place)


def _is_unfinished(source: str) -> bool:
    """Whether an entry is still open at the end. One that has a brace too many ends with a line that closes it."""
    if not _OWN_KEY.match(source) or source.partition("{")[0].count("("):
        return False
    marks = _MARK.findall(source)
    return marks.count("{") > marks.count("}") and not re.search(r"(?:\n\}\s*|\}\n+)\Z", source[-200:])


def _plain_key(start: re.Match[str]) -> str:
    """An entry's start with a key that parses. Scopus makes keys that have commas, and Mendeley may give none."""
    return f"{start[1]}{start[2].replace(',', '')},"


def _values(file: InputFile, block: Any, strings: dict[str, str], place: str) -> Values:
    values: Values = {"@type": [block.entry_type]} if block.entry_type else {}
    if block.key:
        values["@key"] = [block.key]
    size = 0
    for field in block.fields:
        value = _value(file, place, field.value, strings).strip()
        if field.key.lower() not in _NOTES:
            value = re.sub(r"\s+", " ", value)
        if value:
            # Stray text above a field is taken for part of its name.
            values.setdefault(field.key.rpartition("\n")[2].strip(), []).append(value)
        size += len(value)
        if size > limits.RECORD_CHARACTERS:
            raise text.record_too_long(file, f"the entry on {place}")
    return values


def _value(file: InputFile, place: str, source: str, strings: dict[str, str]) -> str:
    """A value without its enclosing marks, and with the names of `@string` entries replaced."""
    parts = []
    for part in _split(source, "#") if "#" in source else [source]:
        is_enclosed = part[:1] + part[-1:] in ("{}", '""')
        parts.append(part[1:-1] if is_enclosed else strings.get(part.lower(), part))
    if sum(map(len, parts)) > limits.FIELD_CHARACTERS:
        raise text.field_too_long(file, f"the entry on {place}")
    return "".join(parts)


def _pieces(file: InputFile) -> Iterator[_Piece]:
    """The file, cut before each entry."""
    lines: list[str] = []
    first, size = 1, 0
    for number, line in enumerate(text.lines(file), 1):
        done = 0
        for start in _START.finditer(line) if "@" in line else ():
            yield _Piece(first, "".join([*lines, line[done : start.start()]]))
            lines, first, size = [], number, 0
            done = start.start()
        lines.append("\n" if _COMMENTED_OUT.match(line) else line[done:])
        size += len(line) - done + LINE_COST
        if size > limits.RECORD_CHARACTERS:
            raise text.record_too_long(file, f"the entry on line {first}")
    yield _Piece(first, "".join(lines))
