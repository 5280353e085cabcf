"""An input file, what was read from it, and what became of each file that was offered."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypedDict

from webapp.audit.searches import NAME_LENGTH, Search
from webapp.common.controls import on_one_line
from webapp.engine.types import Role
from webapp.formats.types import Problem

CUT, PROBLEMS = "cut", "problems"
"""Among the dismissed warnings, these stand for the one that the file was cut short, and for its other problems."""


class Asked(TypedDict):
    """What a file of references holds of one service."""

    identifiers: int
    citations: int
    """How many identifiers and citations it answered on."""
    failed: int
    first: str
    last: str
    """The days of its answers, or of a list's notices."""


class ImportCheck(TypedDict, total=False):
    """What a person needs to see that a file was read rightly. It is empty for a file that the first release read."""

    encoding: str
    """The encoding, which is empty for a workbook or a zip."""
    letters: list[str]
    """A few stretches of text by which a person can judge an encoding that was guessed."""
    advice: list[str]
    """What is worth knowing, though nothing is wrong."""
    cut: str
    """Where the file stops too early, and what to do."""
    fields: dict[str, float]
    """The share of the records that have each key field."""
    sample: list[dict[str, str]]
    """The `place` and the key fields of a few records from across the file."""
    columns: dict[str, str]
    """The field that each column of a table gave."""
    guessed: bool
    """Whether those columns were guessed from their names, and nobody has confirmed them."""
    databases: dict[str, int]
    """How many of its records come from each database, as far as they say."""
    services: dict[str, Asked]
    warnings: list[str]
    dismissed: list[str]
    """The warnings that a person has seen and set aside."""


@dataclass
class Batch:
    """One input file."""

    id: int
    file: str
    format: str
    sha256: str
    records: int = 0
    problems: list[Problem] = field(default_factory=list)
    check: ImportCheck = field(default_factory=ImportCheck)
    search: Search = field(default_factory=Search)

    @property
    def source(self) -> str:
        """The source of those of its records that name none of their own."""
        return self.search.name

    @property
    def role(self) -> Role:
        return self.search.role

    @property
    def skipped(self) -> int:
        """How many of its records could not be read."""
        return sum(problem.skipped for problem in self.problems)

    def first_problems(self, most: int) -> list[Problem]:
        """Return the problems to show. A cut comes first, since it can hide any number of records."""
        return sorted(self.problems, key=lambda problem: not problem.is_cut)[:most]

    @property
    def needs_a_look(self) -> bool:
        warnings = set(self.check.get("warnings", ()))
        warnings.update(CUT if problem.is_cut else PROBLEMS for problem in self.problems)
        warnings.difference_update(self.check.get("dismissed", ()))
        return bool(warnings or self.check.get("guessed"))


def source_name(file_name: str) -> str:
    """Return the name of a file's search, for when its records do not show where they come from."""
    return on_one_line(PurePosixPath(file_name).stem)[:NAME_LENGTH] or "input"


Status = Literal["taken", "skipped", "repeated", "refused"]
"""What became of a file:

taken     its records are in the results
skipped   it is no input, or it was withdrawn
repeated  it is the same as a file that was taken, and counts once
refused   it is an input, and its records are not in the results
"""


class ManifestLine(NamedTuple):
    """One line of a manifest."""

    file: str
    status: Status
    reason: str = ""
    """A clause with no closing full stop, such as "it is a folder"."""
    sha256: str = ""

    @classmethod
    def of_repeat(cls, file: str, twin: str, sha256: str) -> "ManifestLine":
        return cls(file, "repeated", f"it is the same file as {twin}, which counts once", sha256)

    def __str__(self) -> str:
        if self.status == "refused":
            return f"{self.file} is not in these counts: {self.reason}."
        verb = {"taken": "Taking", "skipped": "Skipping", "repeated": "Not adding"}[self.status]
        return f"{verb} {self.file}: {self.reason}." if self.reason else f"{verb} {self.file}"
