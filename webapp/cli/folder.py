"""Chooses the files that `--input-dir` takes, or that a wildcard was meant to."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from webapp.audit.log import LOG_FILE
from webapp.audit.outcome import WrittenFile
from webapp.batch import intake, own_files
from webapp.batch.inputs import opened
from webapp.common.errors import InputError
from webapp.formats import text
from webapp.formats.types import InputFile
from webapp.kinds.base import Kind

_OWN_OUTPUT = "Twinsift's own output"
# A file with one of these endings is meant as input, so if it is damaged that is an error and no reason to skip it.
_DATA_ENDINGS = re.compile(r"\.(?:bib|ciw|csv|enw|jsonl?|nbib|ris|tsv|xlsx?|xml|zip)", re.IGNORECASE)
_CLAIM_VERDICTS = re.compile(r'"(?:verdict|canonical_id)"\s*:', re.IGNORECASE)
_EMPTY_LIST = re.compile(r'\s*(?:```\w*\s*)?(?:\{\s*"verdicts":\s*)?\[\s*\]')


class Outputs:
    """What earlier commands wrote, as their logs list it. Only a file with exactly those bytes is an output."""

    def __init__(self, folders: Iterable[Path], logs: Iterable[Path]) -> None:
        candidates = {*logs, *(path for folder in folders for path in (folder / LOG_FILE, *folder.glob("*.json")))}
        self.written: set[WrittenFile] = set()
        for path in filter(Path.is_file, candidates):
            with opened(path) as file:
                self.written.update(own_files.outputs_in(file))

    def holds(self, file: InputFile) -> bool:
        """Return whether a file is an output. A copy under another name is the user's, who may mean it to be read."""
        return any(one.file == file.name and one.sha256 == file.sha256 for one in self.written)

    def still_in(self, folders: Collection[Path]) -> list[WrittenFile]:
        """Return the outputs that still lie unchanged in one of these folders."""
        return sorted(one for one in self.written if any(self._is_at(folder / one.file, one) for folder in folders))

    @staticmethod
    def _is_at(path: Path, written: WrittenFile) -> bool:
        if not path.is_file():
            return False
        with opened(path) as file:
            return file.sha256 == written.sha256


def in_folder(folder: Path, pattern: str) -> Iterator[tuple[Path, str]]:
    """Yield each entry of the folder, with the reason to skip it if its name or its type shows one."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder.")
    for path in sorted(folder.glob(pattern)):
        if path.name.startswith((".", "~$")):
            yield path, "it is a hidden or temporary file"
        elif path.is_dir():
            yield path, "it is a folder"
        else:
            yield path, "" if path.is_file() else "it is no ordinary file"


def reason_to_skip(kind: Kind, file: InputFile, outputs: Outputs) -> str:
    """Return why a file that only lay in the folder is no input, or "" if it may be one."""
    if outputs.holds(file):
        return _OWN_OUTPUT
    own = own_files.identify(file)
    if own:
        return own.what
    head = text.head(file)
    if _EMPTY_LIST.match(head):
        return "it is an empty list"
    if _CLAIM_VERDICTS.search(head) and not intake.plainly_holds(kind, file):
        return "it holds verdicts"
    if _DATA_ENDINGS.fullmatch(Path(file.name).suffix) or intake.plainly_holds(kind, file):
        return ""
    return "not a known format"


def expanded(name: str) -> list[str]:
    """Return the files that a name with `*` or `?` stands for, since the shells of Windows pass it on as it is."""
    if not {"*", "?"} & set(name) or os.path.lexists(name):
        return [name]
    paths = map(Path, sorted(glob.glob(name.replace("[", "[[]"))))  # noqa: PTH207
    # Office keeps a file "~$name" beside one that is open.
    found = [str(path) for path in paths if path.is_file() and not path.name.startswith("~$")]
    if not found:
        raise InputError(f"No file matches {name}.")
    return found


def swept_up(names: Sequence[str], targets: Collection[Path], outputs: Outputs) -> dict[Path, str]:
    """Return the files of an earlier run that a wildcard brought into `--inputs`, each with what it is.

    An output is valid input. So a folder's are skipped only where they came with a file that nobody would name:
    a log, say, or the very file that this run writes.
    """
    files = [Path(name).resolve() for name in names if name != "-" and Path(name).is_file()]
    resolved_targets = {path.resolve() for path in targets}
    skipped: dict[Path, str] = {}
    for folder in {path.parent for path in files}:
        named = {path for path in files if path.parent == folder}
        if len(named) == 1:
            continue
        what_each_is = {path: _own(path, outputs) for path in named}
        own = {path: what for path, what in what_each_is.items() if what}
        has_other_files = len(own) < len(named)
        has_unreadable_one = any(what != _OWN_OUTPUT for what in own.values())
        # Every file with the ending of an output that is written again, as `*.json` would give.
        rewritten = resolved_targets.intersection(own)
        has_whole_ending = any(named.issuperset(folder.glob(f"[!.]*{path.suffix}")) for path in rewritten)
        if has_other_files and (has_unreadable_one or has_whole_ending):
            skipped |= own
    return skipped


def _own(path: Path, outputs: Outputs) -> str:
    """Return which of Twinsift's own files a path is, or "" if none. A project file is left to be refused."""
    with opened(path) as file:
        if outputs.holds(file):
            return _OWN_OUTPUT
        own = None if own_files.is_project(file) else own_files.identify(file)
        return own.what if own else ""
