"""Splits an XML export into its records, and parses each alone, so that damage in one does not stop the rest."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from webapp.common import limits
from webapp.common.controls import FORBIDDEN_IN_XML
from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem, Unreadable, cut_after_record, cut_in_record
from webapp.kinds.papers.reading.dialect import Dialect, Values

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# EndNote writes control characters that XML forbids, and other programs leave an ampersand bare.
_FORBIDDEN = re.compile(rf"[{FORBIDDEN_IN_XML}]|&#x0?[0-8bcefBCEF];|&#x1[0-9a-fA-F];")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
# A prefix may be declared on the file's root, which a record on its own lacks.
_PREFIX = re.compile(r"(</?| )(?!xml)[A-Za-z]{2,10}:(?=[A-Za-z-]{1,40}(?:=[\"']|[ />]))")
_TAG = re.compile(r"<[^<>]*:[^<>]*>")
_ROOT = re.compile(r"<([A-Za-z][\w:.-]*)")
_MOST_ELEMENTS = 500_000
_LONGEST_BOUNDARY = 256
"""So much at the end of a chunk is searched again, since a record's tag may be cut in two there."""
_SEARCHED_FOR_ROOT = 4000


def read(
    file: InputFile,
    tags: Sequence[str],
    inner: Sequence[str],
    dialect: Dialect,
    values_of: Callable[["Element"], Values],
) -> Iterator[Entry | Problem]:
    """The file's entries and problems.

    `tags` are the tags of records. One of the `inner` tags outside any record is the rest of a damaged one.
    """
    from defusedxml.ElementTree import ParseError, fromstring

    if "<!ENTITY" in text.head(file):
        raise Unreadable(file.name, "it declares XML entities, which no export needs and which are not safe to read")
    for number, found in enumerate(_records(file, tags, inner), 1):
        if isinstance(found, Problem):
            yield found
            continue
        line, source = found
        place = f"record {number}, line {line}"
        if source.count("<") > _MOST_ELEMENTS:
            raise Unreadable(file.name, f"{place} has more than the limit of {_MOST_ELEMENTS:,} XML tags")
        try:
            record = fromstring(_mended(source), forbid_dtd=True)
        except (ParseError, ValueError) as error:
            why = str(error).partition(":")[0].partition("(")[0].strip()
            yield Problem(place, f"The record is damaged ({why}), and was left out.", True)
            continue
        values = values_of(record)
        if any(len(value) > limits.FIELD_CHARACTERS for found in values.values() for value in found):
            raise text.field_too_long(file, place)
        yield dialect.entry(values, place, source)


def _mended(source: str) -> str:
    """A record's text, without what is common in exports but would stop the parser."""
    source = _FORBIDDEN.sub(" ", source)
    source = _BARE_AMPERSAND.sub("&amp;", source)
    return _TAG.sub(lambda tag: _PREFIX.sub(r"\1", tag[0]), source)


def _records(file: InputFile, tags: Sequence[str], inner: Sequence[str]) -> Iterator[tuple[int, str] | Problem]:
    """Each record's line and text. What lies between two records is given too, if it looks like the rest of one."""
    names = "|".join(tags)
    boundaries = re.compile(rf"<(?:{names})(?: [^<>]{{0,200}})?>|</(?:{names})>")
    remains = re.compile(f"<(?:{'|'.join(inner)})>")
    buffer = ""
    line = 1  # The line on which the buffer starts
    searched = 0
    is_open = False
    for chunk in text.chunks(file):
        buffer += chunk
        start = 0
        for boundary in boundaries.finditer(buffer, searched):
            opens = not boundary[0].startswith("</")
            end = boundary.start() if opens else boundary.end()
            if is_open or not opens or remains.search(buffer, start, end):
                yield line, buffer[start:end]
            line += buffer.count("\n", start, end)
            start, searched, is_open = end, boundary.end(), opens
        searched = max(searched, len(buffer) - _LONGEST_BOUNDARY) - start
        buffer = buffer[start:]
        if len(buffer) > limits.RECORD_CHARACTERS:
            raise text.record_too_long(file, f"the record on line {line}")
    root = _root_tag(file)
    is_one_record = root in tags
    is_root_open = bool(root) and not is_one_record and f"</{root}>" not in buffer
    if is_open and (is_root_open or is_one_record):
        yield cut_in_record(f"line {line}", skipped=True)
    elif is_open or remains.search(buffer):
        yield line, buffer
    elif is_root_open:
        yield cut_after_record(f"line {line}")


def _root_tag(file: InputFile) -> str:
    start = re.sub(r"<!--.*?-->", "", text.head(file)[:_SEARCHED_FOR_ROOT], flags=re.DOTALL)
    root = _ROOT.search(start)
    return root[1] if root else ""
