"""Reads the values of JSON that a model wrote, whose types and spellings vary: texts, keywords, paths and lines."""

import posixpath
import re
import unicodedata
from typing import Any, NamedTuple

from webapp.common.phrases import counted

_WRITTEN = re.compile(r"(?:lines? ?|L)?(\d{1,9})(?: ?(?:[-–—:,]|\.\.|to) ?L?(\d{1,9}))?", re.IGNORECASE)


def as_text(value: Any) -> str:
    """A field that should be text. A number is read as it is written, and anything else as missing."""
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def as_keyword(value: Any) -> str:
    """One spelling for "False positive." and "false_positive"."""
    return re.sub(r"[\s-]", "_", unicodedata.normalize("NFKC", as_text(value)).casefold().rstrip("."))


class Lines(NamedTuple):
    first: int
    last: int

    def gap(self, other: "Lines") -> int:
        """The distance between two ranges: 0 when they overlap, and 1 when one follows the other."""
        return max(self.first - other.last, other.first - self.last, 0)

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"


def parse_lines(value: Any) -> Lines | None:
    """Read 40, "40", "40-44", [40, 44] or {"start": 40, "end": 44}. None for anything else."""
    if isinstance(value, dict):
        value = [value.get("start"), value.get("end")]
    numbers = _listed_numbers(value) if isinstance(value, list) else _written_numbers(value)
    return Lines(min(numbers), max(numbers)) if numbers else None


def _listed_numbers(values: list[Any]) -> list[int]:
    """The line numbers in a list, or none if any member is something else."""
    members = [_written_numbers(value) for value in values if value is not None]
    return [number for member in members for number in member] if all(members) else []


def _written_numbers(value: Any) -> list[int]:
    written = _WRITTEN.fullmatch(str(value).strip().removesuffix(".0"))
    return [int(number) for number in written.groups() if number] if written else []


def tidy_path(path: str) -> str:
    """One spelling for src/a.py, ./src/a.py and src\\a.py."""
    path = path.strip().replace("\\", "/")
    return posixpath.normpath(path) if path else ""


def distance(gap: int) -> str:
    if gap == 0:
        return "on the same lines"
    return f"{counted(gap, 'line')} apart"
