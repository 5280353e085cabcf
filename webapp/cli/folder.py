"""Chooses the files that `--input-dir` takes."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from webapp.cli.terminal import say
from webapp.deduplication.inputs import opened
from webapp.deduplication.outputs import exports
from webapp.errors import InputError
from webapp.formats import json_reader, text
from webapp.formats.own_files import is_log
from webapp.kinds.base import Kind

# A file with one of these endings is meant as input, so if it is damaged that is an error and no reason to skip it.
_DATA_ENDINGS = {
    ".bib",
    ".ciw",
    ".csv",
    ".enw",
    ".json",
    ".jsonl",
    ".nbib",
    ".ris",
    ".tsv",
    ".xls",
    ".xlsx",
    ".xml",
    ".zip",
}
_EMPTY_LIST = re.compile(r'\s*(?:```\w*\s*)?(?:\{\s*"verdicts":\s*)?\[\s*\]')
_EMITTED = re.compile(r'"doi_merge_log":|"meta":\s*\{[^{}]*"twinsift')


def choose_files(kind: Kind[Any], folder: Path, pattern: str, outputs: Collection[Path]) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder.")
    own_names = exports(kind).keys()
    own_paths = {path.resolve() for path in outputs}
    chosen = []
    for path in sorted(folder.glob(pattern)):
        if not path.is_file() or path.name.startswith((".", "~$")):
            continue
        own = path.name in own_names or path.resolve() in own_paths
        if reason := "Twinsift's own output" if own else _reason_to_skip(kind, path):
            say(f"Skipping {path.name}: {reason}.")
        else:
            say(f"Taking {path.name}")
            chosen.append(path)
    if not chosen:
        say(f"{folder} holds no input files.")
    return chosen


def _reason_to_skip(kind: Kind[Any], path: Path) -> str:
    with opened(path) as file:
        head = text.head(file)
        if is_log(head) or _EMITTED.search(head) or any(mark in head for mark in kind.output_marks):
            return "Twinsift's own output"
        if _EMPTY_LIST.match(head):
            return "it is an empty list"
        keys = {key.lower() for key in json_reader.first_keys(file)}
        if keys >= {"i", "j"} or (keys & {"verdict", "canonical_id"} and not kind.recognises(file)):
            return "it holds verdicts"
        return "" if path.suffix.lower() in _DATA_ENDINGS or kind.recognises(file) else "not a known format"
