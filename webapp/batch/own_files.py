"""Tells Twinsift's own files from input."""

import re
from contextlib import suppress
from typing import NamedTuple

import orjson

from webapp.audit.outcome import WrittenFile
from webapp.formats import json_reader, text
from webapp.formats.types import InputFile, Unreadable


class OwnFile(NamedTuple):
    """One of Twinsift's files that is never input. An output is none of these, since it can be read again."""

    what: str
    advice: str
    """What to do instead of reading it."""


SQLITE_START = b"SQLite format 3\0"
PROJECT_MARK = b"TwSf"
PROJECT_MARK_AT = 68
"""Where SQLite's header has the "application id", which holds a project file's mark."""

_LOG = OwnFile("a Twinsift log", "Use the merged records beside it instead")
_PAIRS = OwnFile("a file of emitted pairs", "Give it to --ingest-verdicts, with the verdicts")
_VERDICTS = OwnFile("a file of verdicts on pairs", "Give it to --ingest-verdicts, after the emitted pairs")
_PROJECT = OwnFile(
    "a project file", "Open it with “Import project”, on the dashboard's first page, or with `twinsift import-project`"
)

_STARTS = {
    _LOG: re.compile(r'\s*\{\s*"format":\s*\d+,\s*"kind"'),
    _PAIRS: re.compile(r'\s*\{\s*"meta":\s*\{[^{}]*"twinsift'),
}
_ITEM_KEYS = {_LOG: {"ref", "cluster", "data"}, _VERDICTS: {"i", "j", "decision"}}
_PAIRS_KEY = re.compile(rb'"(?:doi_merge_log|pairs)":\s*\[')
_OUTPUTS = re.compile(rb'"outputs":\s*(\[.*?\]),\s*"run":', re.DOTALL)
_OUTPUTS_WITHIN = 1 << 16
_SCHEMA_WITHIN = 1 << 17


def is_project(file: InputFile) -> bool:
    """Tell a project file by the mark in its header, or by its tables, since the first release wrote no mark."""
    start = file.start(_SCHEMA_WITHIN)
    is_marked = start.startswith(PROJECT_MARK, PROJECT_MARK_AT)
    return start.startswith(SQLITE_START) and (is_marked or b"alembic_version" in start)


def identify(file: InputFile) -> OwnFile | None:
    if is_project(file):
        return _PROJECT
    head = text.head(file)
    for own, start in _STARTS.items():
        if start.match(head):
            return own
    return _identify_by_keys(file, head) if json_reader.looks_like_json(file) else None


def _identify_by_keys(file: InputFile, head: str) -> OwnFile | None:
    # A script may have written the file again, with its keys in another order.
    if head.lstrip().startswith("{") and '"papers"' in head and _PAIRS_KEY.search(file.start()):
        return _PAIRS
    with suppress(Unreadable):
        keys = {key.lower() for key in json_reader.keys_of(json_reader.sampled(file, 1)[0])}
        for own, its_keys in _ITEM_KEYS.items():
            if its_keys <= keys:
                return own
    return None


def outputs_in(file: InputFile) -> list[WrittenFile]:
    """Return the outputs that a log lists, if the file is one."""
    start = file.start(_OUTPUTS_WITHIN)
    listed = _OUTPUTS.search(start)
    if not (listed and _STARTS[_LOG].match(start.decode(errors="replace"))):
        return []
    try:
        return [WrittenFile(**entry) for entry in orjson.loads(listed[1])]
    except (ValueError, TypeError):
        return []
