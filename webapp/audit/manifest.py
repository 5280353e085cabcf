"""What became of each file that was offered, whether by a path or as an upload."""

from typing import Literal, NamedTuple

Status = Literal["taken", "skipped", "repeated", "refused"]
"""taken     its records are in the results
skipped   it is no input, or it was withdrawn
repeated  it is the same as a file that was taken, and counts once
refused   it is an input, and its records are not in the results
"""


class Line(NamedTuple):
    """One line of a manifest."""

    file: str
    status: Status
    reason: str = ""
    """A clause with no closing full stop, such as "it is a folder"."""
    sha256: str = ""

    @classmethod
    def of_repeat(cls, file: str, twin: str, sha256: str) -> "Line":
        return cls(file, "repeated", f"it is the same file as {twin}, which counts once", sha256)

    def __str__(self) -> str:
        if self.status == "refused":
            return f"{self.file} is not in these counts: {self.reason}."
        verb = {"taken": "Taking", "skipped": "Skipping", "repeated": "Not adding"}[self.status]
        return f"{verb} {self.file}: {self.reason}." if self.reason else f"{verb} {self.file}"
