"""Messages, questions and the progress bar on standard error, and a summary for scripts on standard output."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from webapp.engine.types import Progress, silent
from webapp.errors import InputError

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def say(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def print_json(summary: object) -> None:
    # All in ASCII, so that it passes through a console or a pipe of any encoding.
    print(json.dumps(summary), flush=True)


def require_terminal(purpose: str) -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"There is no terminal to ask before {purpose}, so nothing was saved. Pass --yes to go ahead.")


def confirm(question: str) -> bool:
    print(plain(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that shows from the first report on, and is gone afterwards."""
    if not sys.stderr.isatty():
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
