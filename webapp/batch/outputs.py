"""Writes a set of output files, all of them or none."""

import secrets
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from os import fsync
from pathlib import Path
from typing import Any

from webapp.audit.log import LOG_FILE, write_log
from webapp.audit.outcome import Outcome
from webapp.engine.pipeline import without_gc
from webapp.kinds.base import Export, Kind

STANDARD_OUTPUT = Path("-")
Writer = Callable[[], Iterator[bytes]]


def log_export(kind: Kind[Any]) -> Export:
    def write(outcome: Outcome) -> Iterator[bytes]:
        return write_log(outcome, kind.log_extras(outcome), kind.warnings(outcome), kind.searched)

    return Export(LOG_FILE, "Audit log", "Every record, decision and override, with its reason.", write, LOG_FILE)


def exports(kind: Kind[Any]) -> dict[str, Export]:
    """All that a kind can write, by file name, with the main output first."""
    return {export.file: export for export in (*kind.exports, log_export(kind))}


def write_files(files: Mapping[Path, Writer]) -> None:
    """Each file is first written in full beside its place, so a full disk leaves the old ones whole."""
    drafts: dict[Path, Path] = {}
    try:
        with without_gc():
            for path, write in files.items():
                if not _is_stream(path):
                    target = path.resolve()
                    drafts[target] = target.with_name(f".twinsift-{secrets.token_hex(6)}.part")
                    _write_draft(drafts[target], target, write)
            for target, draft in drafts.items():
                draft.replace(target)
            for path, write in files.items():
                if path == STANDARD_OUTPUT:
                    sys.stdout.buffer.writelines(write())
                    sys.stdout.buffer.flush()
                elif _is_stream(path):
                    with path.open("wb") as stream:
                        stream.writelines(write())
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()


def _is_stream(path: Path) -> bool:
    """A device or a pipe must be written to, not replaced."""
    return path == STANDARD_OUTPUT or (path.exists() and not path.is_file())


def _write_draft(draft: Path, target: Path, write: Writer) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb", buffering=1 << 20) as stream:
            stream.writelines(write())
            stream.flush()
            fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
