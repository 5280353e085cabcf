"""Writes a set of output files, all of them or none."""

import secrets
import shutil
import signal
import stat
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import fsync
from pathlib import Path

from webapp.audit.batches import Batch
from webapp.audit.log import LOG_FILE, write_log
from webapp.audit.outcome import Outcome
from webapp.batch.inputs import opened
from webapp.common.errors import InputError
from webapp.engine.pipeline import without_gc
from webapp.kinds.base import Export, Kind

STANDARD_OUTPUT = Path("-")
_KILLED_BY = 128
"""Shells report an end by a signal as this exit code plus the signal's number."""
Writer = Callable[[], Iterator[bytes]]


def log_export(kind: Kind) -> Export:
    def write(outcome: Outcome) -> Iterator[bytes]:
        return write_log(outcome, kind.writer.log_extras(outcome), kind.writer.warnings(outcome), kind.searched)

    return Export(LOG_FILE, "Audit log", "Every record, decision and override, with its reason.", write, LOG_FILE)


def exports(kind: Kind) -> dict[str, Export]:
    """Return all that a kind can write, by file name, with the main output first."""
    return {export.file: export for export in (*kind.writer.exports, log_export(kind))}


def refuse_inputs(targets: Iterable[Path], inputs: Collection[Path]) -> None:
    """Refuse an output that would replace an input, by whichever link or spelling of its name."""
    read = {_identity(path) for path in inputs if path.is_file()}
    for path in targets:
        if path.is_file() and path != STANDARD_OUTPUT and _identity(path) in read:
            raise InputError(
                f"{path} is an input, and would be overwritten. Choose another name or folder. "
                "If it is only an earlier output, delete it first."
            )


def refuse_stored(targets: Iterable[Path], batches: Sequence[Batch]) -> None:
    """Refuse an output that would replace a file of a project, which knows its files only by name and bytes."""
    for path in filter(Path.is_file, targets):
        with opened(path) as file:
            if any(batch.file == file.name and batch.sha256 == file.sha256 for batch in batches):
                refuse_inputs([path], [path])


def check_targets(targets: Collection[Path], inputs: Collection[Path]) -> None:
    """Refuse, before any work is done, the outputs that could not be written."""
    refuse_inputs(targets, inputs)
    for path in targets:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        for parent in path.parents:
            if parent.is_file():
                raise InputError(f"{path} cannot be written, because {parent} is a file and not a folder.")


def in_words(*targets: Path) -> str:
    """Name some outputs in a message."""
    return ", ".join("standard output" if path == STANDARD_OUTPUT else str(path) for path in targets)


def _identity(path: Path) -> object:
    status = path.stat()
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def write_files(files: Mapping[Path, Writer]) -> None:
    """Write each file in full beside its place before any is replaced, so that a full disk leaves the old ones."""
    drafts: dict[Path, Path] = {}
    with _exiting_on_signals(), without_gc():
        try:
            for path, write in files.items():
                if not is_stream(path):
                    target = path.resolve()
                    drafts[target] = _hidden_beside(target)
                    _write_draft(drafts[target], target, write)
            _replace_all(drafts)
        finally:
            _remove(drafts.values())
        for path, write in files.items():
            if path == STANDARD_OUTPUT:
                sys.stdout.buffer.writelines(write())
                sys.stdout.buffer.flush()
            elif is_stream(path):
                with path.open("wb") as stream:
                    stream.writelines(write())


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Turn the signals that would end the process on the spot into an exit, so that it removes its drafts."""
    unhandled = []
    if threading.current_thread() is threading.main_thread():
        ending = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
        unhandled = [one for one in ending if signal.getsignal(one) == signal.SIG_DFL]
    for one in unhandled:
        signal.signal(one, lambda number, _: sys.exit(_KILLED_BY + number))
    try:
        yield
    finally:
        for one in unhandled:
            signal.signal(one, signal.SIG_DFL)


def _hidden_beside(target: Path) -> Path:
    return target.with_name(f".twinsift-{secrets.token_hex(6)}.part")


def _replace_all(drafts: Mapping[Path, Path]) -> None:
    """Put each draft in its place. If one cannot be, as when Excel has the file open, put the others back."""
    earlier = {target: _hidden_beside(target) for target in drafts if target.exists()}
    try:
        for target, kept in earlier.items():
            _keep_old(target, kept)
        for target, draft in drafts.items():
            draft.replace(target)
    except BaseException as error:
        for path, draft in drafts.items():
            if path in earlier and earlier[path].exists():
                earlier[path].replace(path)
            elif path not in earlier and not draft.exists():
                path.unlink()
        _remove(earlier.values())
        if isinstance(error, OSError):
            advice = "If another program has it open, close it there and try again. No file was changed"
            raise OSError(error.errno, f"it cannot be replaced ({error.strerror}). {advice}", str(target)) from error
        raise
    _remove(earlier.values())


def _keep_old(target: Path, kept: Path) -> None:
    """Keep the old file under another name. A link leaves no moment without the file, so it is tried first."""
    # On Windows, a link to a file that is open could not be removed again.
    if sys.platform != "win32":
        with suppress(OSError):
            kept.hardlink_to(target)
            return
    target.rename(kept)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            if sys.platform == "win32":
                path.chmod(stat.S_IWRITE)
            path.unlink()


def is_stream(path: Path) -> bool:
    """Return whether a path is a device or a pipe, which must be written to and not replaced."""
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
