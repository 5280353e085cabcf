"""An input file, and what was read from it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple, TypedDict

from webapp.audit.searches import Search
from webapp.formats.types import Problem


class ImportCheck(TypedDict, total=False):
    """Empty for a file that the first release read."""

    encoding: str
    """Empty for a workbook or a zip."""
    letters: list[str]
    """Where the encoding is a guess: a few stretches of text by which a person can judge it."""
    advice: list[str]
    fields: dict[str, float]
    """The share of the records that have each key field."""
    sample: list[dict[str, str]]
    """The `place` and the key fields of a few records from across the file."""
    columns: dict[str, str]
    """Of a table: the field that each column gave."""
    guessed: bool
    """Whether those columns were guessed from their names, and nobody has confirmed them."""
    warnings: list[str]


@dataclass
class Batch:
    """One input file."""

    id: int
    file: str
    source: str
    format: str
    sha256: str
    records: int
    problems: list[Problem]
    screened: bool = False
    check: ImportCheck = field(default_factory=ImportCheck)
    search: Search = field(default_factory=Search)
    round: int = 1
    """Which of the earlier rounds it belongs to, if it was screened before."""

    @property
    def counted(self) -> bool:
        """Known papers are matched with the rest, but no search found them."""
        return self.search.method != "known"

    @property
    def needs_a_look(self) -> bool:
        return bool(self.problems or self.check.get("warnings") or self.check.get("guessed"))

    def round_among(self, present: int) -> int:
        """Its round's number, given that of the present one. Known papers have 0."""
        return 0 if not self.counted else self.round if self.screened else present


class Unread(NamedTuple):
    """A file of a project whose records are in none of its counts."""

    file: str
    cause: str


def source_name(file_name: str) -> str:
    """A batch's source, until the user renames it."""
    return PurePosixPath(file_name).stem.strip() or "input"
