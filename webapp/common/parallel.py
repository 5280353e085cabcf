"""Shares the independent parts of a long job with helper processes. No result depends on who worked it out."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from webapp.common.errors import InputError

Part = TypeVar("Part")
Result = TypeVar("Result")

SETTING = "TWINSIFT_CORES"
_MOST_BY_DEFAULT = 4
"""More would only wait for the process that hands out the parts."""
_PARTS_A_HELPER = 4
_MOST_WAITING = 24
_SWITCH_SECONDS = 0.0002
"""The pool's threads would otherwise wait 5 ms for each pipeful."""

_helpers: ContextVar[Callable[[], list["_Helper"]] | None] = ContextVar("helpers", default=None)
"""Gives the helpers, and starts them when it is first called."""


@contextmanager
def sharing() -> Iterator[None]:
    """Lets `spread` start helpers, which end with this block.

    The server has none, or each download would start some. Nor has the Python API, since a helper runs the main
    script again.
    """
    if _helpers.get():
        yield
        return
    with ExitStack() as stack:
        token = _helpers.set(cache(partial(_start, _cores() - 1, stack)))
        stack.callback(_helpers.reset, token)
        yield


def spread(work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """`map`, where `work` changes nothing, and it, the parts and the results can be pickled.

    This process takes each part for which no helper is free, and does over any that a helper fails at.
    """
    helpers = _helpers.get() or list
    waiting: deque[tuple[Part, Future[Result]]] = deque()

    def oldest() -> Result:
        part, answer = waiting.popleft()
        return work(part) if answer.exception() else answer.result()

    for number, part in enumerate(parts):
        is_long_job = number > 0
        free = [helper for helper in helpers() if helper.is_free_for(work)] if is_long_job else []
        if free:
            answer = free[0].ask(_do, part)
        else:
            answer = Future()
            answer.set_result(work(part))
        waiting.append((part, answer))
        while waiting and (waiting[0][1].done() or len(waiting) > _MOST_WAITING):
            yield oldest()
    while waiting:
        yield oldest()


def follow_parent() -> None:
    """Make this child process leave Ctrl-C to its parent, and end with it, however that ends."""
    from multiprocessing import parent_process

    def wait_for_its_end() -> None:
        parent = parent_process()
        if parent:
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_for_its_end, daemon=True).start()


@contextmanager
def starting_children() -> Iterator[None]:
    """A process that is started in this block loads undisturbed by Ctrl-C and by the working folder's Python files."""
    os.environ["PYTHONSAFEPATH"] = "1"
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # Starting it later would unblock the signal.
    blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)


def _cores() -> int:
    given = os.environ.get(SETTING, "").strip()
    if not given:
        available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(available, _MOST_BY_DEFAULT)
    if not (given.isdecimal() and len(given) < 3 and int(given)):
        raise InputError(f"{SETTING} is {given[:20]!r}. Set it to a number from 1 to 99, or leave it out.")
    return int(given)


def _start(count: int, stack: ExitStack) -> list["_Helper"]:
    if not count:
        return []
    stack.callback(sys.setswitchinterval, sys.getswitchinterval())
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with starting_children():
            return [_Helper(stack) for _ in range(count)]
    except (OSError, NotImplementedError):  # Some sandboxes allow no processes, or no semaphores.
        return []


class _Helper:
    """A pool of one process, so that the work, which may be large, is sent to it only once."""

    def __init__(self, stack: ExitStack) -> None:
        # Imported here, since a short job starts no helper.
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        self._pool = ProcessPoolExecutor(1, get_context("spawn"), initializer=_begin)
        stack.callback(self._pool.shutdown, cancel_futures=True)
        self._work: object = None
        self._latest: deque[Future[Any]] = deque(maxlen=_PARTS_A_HELPER)
        self.ask(os.getpid)  # The first task starts the process.
        # The pool keeps the helper's end of the pipe open. If that were killed in mid-answer, it would wait for ever.
        with suppress(AttributeError):
            self._pool._result_queue._writer.close()  # type: ignore[attr-defined]

    def is_free_for(self, work: object) -> bool:
        """It gets no part until it has loaded the work, so that nothing waits for it to start."""
        if work is not self._work:
            self._work = work
            loaded = self.ask(_load, work)
            self._latest.extend([loaded] * _PARTS_A_HELPER)
        return self._latest[0].done() and not self._latest[0].exception()

    def ask(self, task: Callable[..., Any], *arguments: object) -> Future[Any]:
        try:
            answer = self._pool.submit(task, *arguments)
        except BrokenExecutor as error:
            answer = Future()
            answer.set_exception(error)
        self._latest.append(answer)
        return answer


# The rest runs in a helper.

_loaded_work: Callable[[Any], Any]


def _begin() -> None:
    follow_parent()
    gc.disable()


def _load(work: Callable[[Any], Any]) -> None:
    global _loaded_work
    _loaded_work = work


def _do(part: Any) -> Any:
    return _loaded_work(part)
