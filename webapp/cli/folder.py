"""Chooses the files that `--input-dir` takes, or that a wildcard was meant to."""

import glob
import os
import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from webapp.batch import intake, own_files
from webapp.batch.inputs import opened
from webapp.batch.outputs import exports
from webapp.cli.terminal import say
from webapp.errors import InputError
from webapp.formats import text
from webapp.formats.types import InputFile
from webapp.kinds.base import Kind

# A file with one of these endings is meant as input, so if it is damaged that is an error and no reason to skip it.
_DATA_ENDINGS = re.compile(r"\.(?:bib|ciw|csv|enw|jsonl?|nbib|ris|tsv|xlsx?|xml|zip)", re.IGNORECASE)
_CLAIM_VERDICTS = re.compile(r'"(?:verdict|canonical_id)"\s*:', re.IGNORECASE)
_EMPTY_LIST = re.compile(r'\s*(?:```\w*\s*)?(?:\{\s*"verdicts":\s*)?\[\s*\]')


def choose_files(
    kind: Kind[Any], folder: Path, pattern: str, outputs: Collection[Path], stack: ExitStack
) -> dict[str, InputFile]:
    """The files stay open on `stack`, so that what was learnt of each here is not worked out again."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder.")
    own_names = exports(kind).keys()
    own_paths = {path.resolve() for path in outputs}
    chosen = {}
    for path in sorted(folder.glob(pattern)):
        if not path.is_file() or path.name.startswith((".", "~$")):
            continue
        own = path.name in own_names or path.resolve() in own_paths
        if (
            reason := "Twinsift's own output"
            if own
            else _reason_to_skip(kind, file := stack.enter_context(opened(path)))
        ):
            say(f"Skipping {path.name}: {reason}.")
        else:
            say(f"Taking {path.name}")
            chosen[str(path)] = file
    if not chosen:
        say(f"{folder} holds no input files.")
    return chosen


def expanded(name: str) -> list[str]:
    """The files that a name with `*` or `?` stands for, since the shells of Windows pass it on as it is."""
    if not {"*", "?"} & set(name) or os.path.lexists(name):
        return [name]
    paths = map(Path, sorted(glob.glob(name.replace("[", "[[]"))))  # noqa: PTH207
    # Office keeps a file "~$name" beside one that is open.
    if found := [str(path) for path in paths if path.is_file() and not path.name.startswith("~$")]:
        return found
    raise InputError(f"No file matches {name}.")


def without_own_files(
    kind: Kind[Any], names: Sequence[str], outputs: Collection[Path], taken: Collection[Path]
) -> list[str]:
    """`--inputs`, less the files that other flags have `taken`, and what a wildcard swept up of an earlier run.

    An output is valid input. So a folder's are skipped only where they came with a file that nobody would name:
    a log, say, or the very file that this run writes.
    """
    paths = {name: Path(name).resolve() for name in names}
    files = [path for name, path in paths.items() if name != "-" and path.is_file()]
    targets = {path.resolve() for path in outputs}
    skipped: dict[Path, str] = {}
    for folder in {path.parent for path in files}:
        named = {path for path in files if path.parent == folder}
        own = {path: found for path in named - set(taken) if len(named) > 1 and (found := _own(kind, path))}
        if own.keys() < named and any(
            found.advice or (path in targets and named.issuperset(folder.glob(f"[!.]*{path.suffix}")))
            for path, found in own.items()
        ):
            skipped |= {path: found.what for path, found in own.items()}
    for path, what in sorted(skipped.items()):
        say(f"Skipping {path.name}: {what}.")
    return [name for name in names if paths[name] not in taken and paths[name] not in skipped]


def _own(kind: Kind[Any], path: Path) -> own_files.OwnFile | None:
    with opened(path) as file:
        if own_files.is_project(file):
            return None
        return own_files.identify(kind, file) or (own_files.OUTPUT if path.name in exports(kind) else None)


def _reason_to_skip(kind: Kind[Any], file: InputFile) -> str:
    if own := own_files.identify(kind, file):
        return own.what
    head = text.head(file)
    if _EMPTY_LIST.match(head):
        return "it is an empty list"
    if _CLAIM_VERDICTS.search(head) and not intake.plainly_holds(kind, file):
        return "it holds verdicts"
    return (
        ""
        if _DATA_ENDINGS.fullmatch(Path(file.name).suffix) or intake.plainly_holds(kind, file)
        else "not a known format"
    )
