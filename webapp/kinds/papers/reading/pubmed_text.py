"""Reads PubMed's two formats of plain text, Abstract and Summary. Both number their records and wrap their lines."""

import re
from collections.abc import Iterator

from webapp.common import limits
from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem, cut_after_record, cut_in_record
from webapp.kinds.papers.reading.dialect import Dialect, Values
from webapp.kinds.papers.reading.parts import LINE_COST

SIGN = re.compile(r"\A\s*\d{1,6}[.:] \S(?s:.*?)\bPMID:\s\d")
FIRST_LINE = r"PMID:\s"

_START = re.compile(r"\d{1,6}([.:]) (?=\S)")
_NEXT_NUMBER = re.compile(r"\n\n\d{1,6}[.:]? ?\Z")
_PMID = re.compile(r"\bPMID:\s+(\d+)")
_IS_CITATION = re.compile(r"[^.?!]+\. \d{4}(?: [A-Z][a-z]{2}|[;:.])")
_NAME = r"[^\s,.:]+(?: [^\s,.:]+){0,4} [^\W\da-z]{1,4}(?: (?:Jr|Sr|II|III|\d[a-z]{2}))?"
_AUTHORS = re.compile(
    rf"{_NAME}(?:\(\d+\))*(?:[,;] [^.]*)?(?:\.(?: |$))|[^.:]*\b(?:Group|Investigators|Collaborators)\. "
)
_CITATION = re.compile(rf"(?<=[.?!\]]) (?={_IS_CITATION.pattern})")
_REMARK = re.compile(
    r"(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern|Corrected and republished) "
    r"(?:in|on|of|for|from)\b|Collaborators:|\[Article in |RETRACTED ARTICLE|Copyright\b|©|\(c\) |Conflict of interest|"
    r"Published by |Publisher: "
)
_NOTED_REMARKS = ("Comment", "Erratum", "Update", "Retraction")
_RETRACTED = "RETRACTED ARTICLE"
_AHEAD_OF_PRINT = re.compile(r"ahead\s+of\s+print")
_SEARCHED_FOR_STATUS = 2000
_SHORTEST_ABSTRACT = 200
"""A shorter paragraph after the title is taken for the authors, whatever it looks like."""
_IDENTIFIERS = re.compile(r"(?:DOI|PMCID|PMID): ")
_DIALECT = Dialect(
    {name: name for name in ("title", "authors", "citation", "abstract", "addresses", "notes", "pmcid", "status")}
    | {"id": "pmid", "pmid": "pmid", "noted_doi": "identifiers", "cited_doi": "citation", "retracted": "retracted"},
    key=str,
)


def read(file: InputFile) -> Iterator[Entry | Problem]:
    for number, source in _records(file):
        place = f"line {number}"
        start = _START.match(source)
        assert start
        paragraphs = [_unwrapped(one) for one in re.split(r"\n\s*\n", source[start.end() :].strip())]
        values = _summary(" ".join(paragraphs)) if start[1] == ":" else _abstract(paragraphs)
        pmids = _PMID.findall(source)
        if pmids:
            values["pmid"] = pmids[-1:]
        else:
            yield cut_in_record(place)
        values["pmcid"] = re.findall(r"PMCID:\s+(PMC\d+)", source)[-1:]
        if _AHEAD_OF_PRINT.search(source[:_SEARCHED_FOR_STATUS]):
            values["status"] = ["Ahead of print"]
        yield _DIALECT.entry({name: found for name, found in values.items() if any(found)}, place, source.strip())
        if _NEXT_NUMBER.search(source[-10:]):
            yield cut_after_record(place)


def _records(file: InputFile) -> Iterator[tuple[int, str]]:
    """Each record's first line and text.

    An abstract may have numbered lines too, so a record starts only after a blank line and the last one's PMID.
    """
    lines: list[str] = []
    first = size = 0
    has_pmid = True
    for number, line in enumerate(text.lines(file), 1):
        may_start = has_pmid and not (lines and lines[-1].strip())
        if may_start and _START.match(line if first else line.lstrip()):
            if first:
                yield first, "".join(lines).lstrip()
            lines, first, size = [], number, 0
            has_pmid = False
        lines.append(line)
        if "PMID:" in line:
            has_pmid = True
        size += len(line) + LINE_COST
        if size > limits.FIELD_CHARACTERS:
            raise text.field_too_long(file, f"the record on line {first}")
    if first:
        yield first, "".join(lines).lstrip()


def _unwrapped(paragraph: str) -> str:
    """The paragraph on one line. A line that ends in a hyphen was broken within a word."""
    return " ".join(re.sub(r"(?<=\w-)\n(?=\w)", "", paragraph).split())


def _summary(record: str) -> Values:
    """The values of a record of the form "Authors. Title. Journal. Year;volume:pages. doi. PMID."."""
    authors = _AUTHORS.match(record)
    title, *citation = _CITATION.split(record[authors.end() if authors else 0 :], maxsplit=1)
    return {
        "authors": [authors[0].strip().removesuffix(".")] if authors else [],
        "title": [title.partition(" PMID: ")[0]],
        "citation": citation,
    }


def _abstract(paragraphs: list[str]) -> Values:
    """The values of a record in the Abstract format.

    Its paragraphs are the citation (but not for a book), title, authors, addresses, abstract and identifiers, with
    remarks among them.
    """
    values: Values = {"notes": [], "abstract": [], "retracted": []}
    if _RETRACTED in paragraphs[:3]:
        values["retracted"] = ["true"]
    expected = ["title", "authors"]
    if _IS_CITATION.match(paragraphs[0].replace("doi: ", "")):
        expected.insert(0, "citation")
    for paragraph in paragraphs:
        if _IDENTIFIERS.match(paragraph):
            values["identifiers"] = [paragraph]
            break
        if paragraph.startswith("Author information:"):
            values["addresses"] = re.split(r"\(\d+\)", paragraph.removeprefix("Author information:"))
        elif _REMARK.match(paragraph) and expected[:1] != ["title"]:
            if paragraph.startswith(_NOTED_REMARKS):
                values["notes"].append(paragraph)
        elif paragraph != _RETRACTED:
            if expected == ["authors"] and len(paragraph) >= _SHORTEST_ABSTRACT and not _AUTHORS.match(paragraph):
                expected.clear()
            name = expected.pop(0) if expected else "abstract"
            values.setdefault(name, []).append(paragraph.removesuffix(".") if name == "authors" else paragraph)
    return values
