"""Packs a `.review` folder, so that the command line and the dashboard read findings in one way."""

import io
import os
from collections.abc import Iterator
from pathlib import Path

from webapp.common import limits
from webapp.formats import archive
from webapp.formats.types import InputFile, Unreadable

ROOT = ".review"
ISSUE, INVESTIGATION = "issue.json", "investigation.json"


def pack(review_folder: Path) -> bytes:
    """A zip of the folder's issue.json and investigation.json files. The same content gives the same bytes."""
    if not review_folder.is_dir():
        raise Unreadable(str(review_folder), "there is no such folder.")
    packed = io.BytesIO()

    def files() -> Iterator[InputFile]:
        for name, path in sorted(_files(review_folder).items()):
            if packed.tell() + path.stat().st_size > limits.FILE_BYTES:
                raise Unreadable(str(review_folder), f"its findings exceed {limits.FILE_BYTES >> 30} GiB.")
            yield InputFile(name, io.BytesIO(path.read_bytes()))

    try:
        archive.pack(ROOT, files(), packed)
    except OSError as error:
        raise Unreadable(str(error.filename or review_folder), f"{(error.strerror or str(error)).lower()}.") from error
    return packed.getvalue()


def _files(review_folder: Path) -> dict[str, Path]:
    def refuse(error: OSError) -> None:
        raise error

    found = {}
    for folder, _, names in os.walk(review_folder, onerror=refuse):
        for name in {ISSUE, INVESTIGATION}.intersection(names):
            path = Path(folder, name)
            # A broken link stays in, to be reported. A pipe would never end.
            if path.is_file() or not path.exists():
                inside = path.relative_to(review_folder).as_posix()
                found[f"{ROOT}/{inside.encode('utf-8', 'backslashreplace').decode()}"] = path
    return found
