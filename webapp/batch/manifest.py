"""Decides, once, what becomes of each file that a command or a script offers."""

from datetime import datetime

from webapp.audit.manifest import Line
from webapp.batch import intake
from webapp.engine.types import Role
from webapp.formats.types import InputFile
from webapp.kinds.base import Kind


class Manifest:
    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self.lines: list[Line] = []
        self.roles: dict[InputFile, Role] = {}
        """The files that are taken, in order."""
        self.modified: dict[InputFile, datetime] = {}
        """When each was last changed, where that is known."""
        self._first_with: dict[tuple[str, Role], str] = {}

    def skip(self, name: str, reason: str) -> None:
        self.lines.append(Line(name, "skipped", reason))

    def offer(self, file: InputFile, role: Role = "hits", modified: datetime | None = None) -> None:
        """Take a file, or each file in a zip, unless the same bytes were taken in this role already."""
        for part in intake.unpacked(self._kind, file):
            twin = self._first_with.get((part.sha256, role))
            if twin is None:
                self._first_with[part.sha256, role] = part.name
                self.take(part, role)
                if modified:
                    self.modified[part] = modified
            else:
                self.lines.append(Line.of_repeat(part.name, twin, part.sha256))

    def take(self, file: InputFile, role: Role = "hits") -> None:
        self.roles[file] = role
        self.lines.append(Line(file.name, "taken", sha256=file.sha256))
