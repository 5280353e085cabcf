"""Messages, questions and the progress bar on standard error, and a summary for scripts on standard output."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from webapp.common.errors import InputError
from webapp.engine.types import Progress, silent

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def use_utf8() -> None:
    """On Windows, a pipe or a file would get the local code page, which lacks most of the world's letters."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper) and not _is_terminal(stream) and not os.getenv("PYTHONIOENCODING"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _is_terminal(stream: TextIO | None) -> bool:
    if not (stream and stream.isatty()):
        return False
    # Windows says the same of NUL, which Python opens as a file and not as a console.
    return sys.platform != "win32" or not isinstance(getattr(getattr(stream, "buffer", None), "raw", None), io.FileIO)


def plain(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def say(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def print_json(summary: object) -> None:
    # All in ASCII, so that it passes through a console or a pipe of any encoding.
    print(json.dumps(summary), flush=True)


def require_terminal(purpose: str) -> None:
    if not _is_terminal(sys.stdin):
        raise InputError(f"There is no terminal to ask before {purpose}, so nothing was saved. Pass --yes to go ahead.")


def confirm(question: str) -> bool:
    print(plain(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that shows from the first report on, and is gone afterwards."""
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
            tasks[stage] = bar.add_task(plain(stage), total=total or None)
            bar.start()
        bar.update(tasks[stage], completed=done, total=total or None)

    try:
        yield report
    finally:
        bar.stop()
