"""Reads the values of JSON that a model wrote, whose types and spellings vary: texts, keywords, paths and lines."""

import posixpath
import re
import unicodedata
from typing import Any, NamedTuple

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
        """0 when the two overlap, and 1 when one follows the other."""
        return max(self.first - other.last, other.first - self.last, 0)

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"


def parse_lines(value: Any) -> Lines | None:
    """Read 40, "40", "40-44", [40, 44] or {"start": 40, "end": 44}. None for anything else."""
    if isinstance(value, dict):
        value = [value.get("start"), value.get("end")]
    if isinstance(value, list):
        parts = [None if isinstance(part, list | dict) else parse_lines(part) for part in value if part is not None]
        if not parts or None in parts:
            return None
        numbers = [number for part in parts if part for number in part]
    elif written := _WRITTEN.fullmatch(str(value).strip().removesuffix(".0")):
        numbers = [int(number) for number in written.groups() if number]
    else:
        return None
    return Lines(min(numbers), max(numbers))


def tidy_path(path: str) -> str:
    """One spelling for src/a.py, ./src/a.py and src\\a.py."""
    path = path.strip().replace("\\", "/")
    return posixpath.normpath(path) if path else ""


def distance(gap: int) -> str:
    return "on the same lines" if gap == 0 else "1 line apart" if gap == 1 else f"{gap:,} lines apart"
