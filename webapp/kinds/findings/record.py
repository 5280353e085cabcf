"""Reads a finding's record: its texts, its evidence and its location.

The record has a `path`, and the objects `issue` and `investigation` as they were read.
"""

import re
from typing import Any, NamedTuple

from webapp.engine.types import Data
from webapp.kinds.defects.values import Lines, as_keyword, as_text, parse_lines, tidy_path

TEXTS = ("title", "quoted_text", "description", "spotter")

_FILE_AND_LINES = re.compile(r"(.+?)(?::\s?L?|#L|,? \(?lines? )(\d{1,9})(?:\s?[-–—]\s?L?(\d{1,9})|:\d+)?\)?")
_LONGEST_LOCATION = 1000
_CHUNK = re.compile(r"chunks/(.+)-(\d{1,6})-[^-/]+/([^/]+)")
_DOCUMENT = re.compile(r"\.(?:tex|ltx|typ|[rq]?md|markdown|rst|adoc|txt|pdf|docx?|odt)$", re.IGNORECASE)
_TYPESET = re.compile(r"\.(?:tex|ltx|typ)$", re.IGNORECASE)
"""The documents that are written as several files."""


def value_of(data: Data, field: str) -> Any:
    if field == "path":
        return data.get("path")
    part = "investigation" if field in ("verdict", "category", "location", "evidence", "notes") else "issue"
    return data.get(part, {}).get(field)


def text_of(data: Data, field: str) -> str:
    return as_text(value_of(data, field))


def verdict_of(data: Data) -> str:
    return as_keyword(value_of(data, "verdict"))


def evidence_of(data: Data) -> list[str]:
    """Each piece of evidence as a line of text."""
    evidence = value_of(data, "evidence")
    pieces = evidence if isinstance(evidence, list) else [evidence]
    return list(filter(None, map(_flat, pieces)))


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        parts = [(key.replace("_", " "), _flat(part)) for key, part in value.items()]
        return "; ".join(f"{label}: {text}" for label, text in parts if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_flat, value)))
    return as_text(value)


class Location(NamedTuple):
    file: str = ""
    lines: Lines | None = None
    understood: bool = True

    @property
    def is_code(self) -> bool:
        """Whether the file has an ending, and not that of a document."""
        return "." in self.file and not _DOCUMENT.search(self.file)

    def in_other_file(self, other: "Location") -> bool:
        """Whether the two name different files. One path may leave out the other's leading folders."""
        short, long = sorted((self.file, other.file), key=len)
        return bool(short) and not f"/{long}".endswith(f"/{short}")

    def in_other_document(self, other: "Location") -> bool:
        return self.in_other_file(other) and not (_TYPESET.search(self.file) and _TYPESET.search(other.file))

    def gap(self, other: "Location") -> int | None:
        """The lines between the two, if they are in one file."""
        if self.lines and other.lines and self.file and other.file and not self.in_other_file(other):
            return self.lines.gap(other.lines)
        return None

    def __str__(self) -> str:
        return f"{self.file}:{self.lines}" if self.lines else self.file


class Chunk(NamedTuple):
    section: str
    number: int

    def adjoins(self, other: "Chunk") -> bool:
        return self.section == other.section and abs(self.number - other.number) <= 1


def parse_location(value: Any) -> Location:
    """Read {"file": "main.tex", "lines": [40, 44]} or "main.tex:40-44". A file alone is a location too."""
    if not value:
        return Location()
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict):
        return _location_of_object(value)
    if not isinstance(value, str) or len(value) > _LONGEST_LOCATION:
        return Location(understood=False)
    found = _FILE_AND_LINES.fullmatch(value.strip())
    if found:
        return Location(tidy_path(found[1]), parse_lines([found[2], found[3]]))
    # A colon that is not a drive's leads to lines that could not be read.
    return Location(tidy_path(value), understood=not re.search(r":(?![\\/])", value))


def _location_of_object(value: dict[str, Any]) -> Location:
    named = parse_location(as_text(value.get("file") or value.get("path")))
    given = value.get("lines") or value.get("line") or value.get("line_range")
    if not given:
        given = [value[key] for key in ("start_line", "line_start", "end_line", "line_end") if value.get(key)]
    if not given:
        return Location(named.file, named.lines, understood=bool(named.file))
    lines = parse_lines(given)
    return Location(named.file, lines, understood=bool(named.file and lines))


def chunk_of(data: Data) -> Chunk | None:
    """The chunk that the folder's name gives, or else `source_section` and `chunk_index`."""
    found = _CHUNK.fullmatch(text_of(data, "path"))
    if found:
        return Chunk(found[1], int(found[2]))
    index = text_of(data, "chunk_index")
    return Chunk(text_of(data, "source_section"), int(index)) if re.fullmatch(r"\d{1,6}", index) else None
