"""Reads the findings of a `.review` folder.

The folder is packed as a zip first, so that the command line and the dashboard read it in one way.
"""

import io
import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import orjson

from webapp.common import limits
from webapp.engine.types import Data
from webapp.formats import archive, json_reader
from webapp.formats.types import Entry, InputFile, Problem, Reading, Unreadable
from webapp.kinds.defects.values import as_text
from webapp.kinds.findings.record import TEXTS, parse_location, verdict_of

ROOT = ".review"
ISSUE, INVESTIGATION = "issue.json", "investigation.json"

_KEPT = ("confirmed", "uncertain")
_LEFT_OUT = ("rejected", "refuted", "dismissed", "invalid", "false_positive")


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


def read(file: InputFile) -> Reading:
    """Read a zip of a `.review` folder, of its contents, or of a repository that holds it."""
    if not archive.is_archive(file):
        raise Unreadable(file.name, f"it is not a zip. Findings come as the {ROOT} folder, or a zip of it.")
    names = archive.open_zip(file).namelist()
    certain = any(name.endswith(("/" + INVESTIGATION, "\\" + INVESTIGATION)) for name in names)
    return Reading("Review folder", _entries(file), certain)


def _entries(file: InputFile) -> Iterator[Entry | Problem]:
    folders: dict[str, dict[str, Data | str]] = defaultdict(dict)
    foreign = False
    for member in archive.members(file):
        folder, name = posixpath.split(posixpath.normpath(member.name))
        if name in (ISSUE, INVESTIGATION):
            folders[folder + "/"][name] = _load(member)
        else:
            foreign = True
    if foreign and not folders:
        raise Unreadable(file.name, f"it holds no {ISSUE}, so it is not a {ROOT} folder with findings.")
    root = _root(file, folders)
    for folder in sorted(folders):
        if folder.startswith(root):
            yield from _finding(folder.removeprefix(root).strip("/") or ".", folders[folder])
        elif ISSUE in folders[folder] and INVESTIGATION in folders[folder]:
            yield Problem(folder, f"It is outside {root}, and was left out.")


def _load(member: InputFile) -> Data | str:
    """The file's object, or else why it has none."""
    try:
        value = json_reader.load(member)
    except Unreadable as error:
        return error.cause[:1].upper() + error.cause[1:].rstrip(".") + "."
    return value if isinstance(value, dict) else "It is not a JSON object."


def _root(file: InputFile, folders: Collection[str]) -> str:
    """The start of every path that belongs to the review: the folder named `.review`, or a renamed one."""
    roots = {f"/{folder}".partition(f"/{ROOT}/")[0] for folder in folders if f"/{ROOT}/" in f"/{folder}"}
    if roots:
        depth = min(root.count("/") for root in roots)
        outermost = sorted(f"{root}/{ROOT}/"[1:] for root in roots if root.count("/") == depth)
        if len(outermost) > 1:
            raise Unreadable(file.name, f"it holds several reviews ({', '.join(outermost)}). Zip one at a time.")
        return outermost[0]
    shared = posixpath.commonprefix(list(folders)).split("/")[:-1]
    groups = [depth for depth, name in enumerate(shared) if name in ("chunks", "holistic")]
    if groups:
        shared = shared[: groups[0]]
    elif not any(folder.split("/")[len(shared)] in ("chunks", "holistic") for folder in folders):
        shared = []
    return "".join(f"{name}/" for name in shared)


def _finding(path: str, parts: dict[str, Data | str]) -> Iterator[Entry | Problem]:
    issue, investigation = parts.get(ISSUE, "The file is missing."), parts.get(INVESTIGATION)
    if investigation is None:
        yield Problem(path, f"It has no {INVESTIGATION} yet, and was left out.")
        return
    if isinstance(investigation, str):
        yield Problem(f"{path}/{INVESTIGATION}", investigation, skipped=True)
        return
    data: Data = {"path": path, "issue": issue, "investigation": investigation}
    verdict = verdict_of(data)
    if verdict in _LEFT_OUT:
        return
    if verdict not in _KEPT:
        found = f"is “{verdict[:40]}”" if verdict else "is missing"
        message = f'Its "verdict" {found}. Only confirmed and uncertain findings are read.'
        yield Problem(f"{path}/{INVESTIGATION}", message, skipped=True)
    elif isinstance(issue, str):
        yield Problem(f"{path}/{ISSUE}", issue, skipped=True)
    else:
        yield from _faults(path, issue, investigation)
        raw = orjson.dumps({ISSUE: issue, INVESTIGATION: investigation}, option=orjson.OPT_INDENT_2)
        yield Entry(data, path, raw.decode(), path)


def _faults(path: str, issue: Data, investigation: Data) -> Iterator[Problem]:
    for name in TEXTS:
        if isinstance(issue.get(name), list | dict | bool):
            yield Problem(f"{path}/{ISSUE}", f'Its "{name}" is not text, and is treated as missing.')
    if not (as_text(issue.get("title")) or as_text(issue.get("description"))):
        yield Problem(f"{path}/{ISSUE}", 'It has no "title" and no "description". It is kept, but cannot merge.')
    if not parse_location(investigation.get("location")).understood:
        message = 'Its "location" does not give lines as {"file": "main.tex", "lines": [40, 44]} or "main.tex:40-44".'
        yield Problem(f"{path}/{INVESTIGATION}", f"{message} It is kept, and compared without lines.")
