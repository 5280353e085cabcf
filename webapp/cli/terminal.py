"""Messages, questions and the progress bar on standard error, and a summary for scripts on standard output."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from webapp.common.controls import without_controls
from webapp.common.errors import InputError
from webapp.engine.types import Progress, silent


def use_utf8() -> None:
    """Write UTF-8 to pipes and files. Windows would use its local code page, which lacks most letters."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper) and not _is_terminal(stream) and not os.getenv("PYTHONIOENCODING"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _is_terminal(stream: TextIO | None) -> bool:
    if not (stream and stream.isatty()):
        return False
    # Windows says the same of NUL, which Python opens as a file and not as a console.
    raw = getattr(getattr(stream, "buffer", None), "raw", None)
    return not (sys.platform == "win32" and isinstance(raw, io.FileIO))


def _plain(text: str) -> str:
    """Keep text from a file from steering the terminal. Even a carriage return could hide the start of a line."""
    return without_controls(text).replace("\r", " ")


def say(message: str) -> None:
    print(_plain(message), file=sys.stderr, flush=True)


def print_json(summary: object) -> None:
    # All in ASCII, so that it passes through a console or a pipe of any encoding.
    print(json.dumps(summary), flush=True)


def require_terminal(purpose: str) -> None:
    if not _is_terminal(sys.stdin):
        raise InputError(f"There is no terminal to ask before {purpose}, so nothing was saved. Pass --yes to go ahead.")


def confirm(question: str) -> bool:
    print(_plain(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show a bar from the first report on, and remove it afterwards."""
    if not _is_terminal(sys.stderr):
        yield silent
        return
    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), rich.TaskProgressColumn()
    bar = rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    tasks: dict[str, rich.TaskID] = {}

    def report(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            if tasks:
                bar.remove_task(tasks.popitem()[1])
            tasks[stage] = bar.add_task(_plain(stage), total=total or None)
            bar.start()
        bar.update(tasks[stage], completed=done, total=total or None)

    try:
        yield report
    finally:
        bar.stop()
