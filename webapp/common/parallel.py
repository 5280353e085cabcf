"""Shares the independent parts of a long job with helper processes. No result depends on who worked it out.

`multiprocessing` would run the main script of whoever uses the API again, and cannot be used from the worker.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from typing import IO, Any, TypeVar

from webapp.common.errors import InputError

Part = TypeVar("Part")
Result = TypeVar("Result")

SETTING = "TWINSIFT_CORES"
_MOST_BY_DEFAULT = 4
"""More would only wait for the process that hands out the parts."""
_PARTS_A_HELPER = 4
_MOST_WAITING = 24
_SWITCH_SECONDS = 0.0002
"""The threads that serve the pipes would otherwise wait 5 ms for each pipeful."""


@contextmanager
def sharing() -> Iterator[None]:
    """Lets `spread` start helpers, which end with this block. The server has none, or each download would."""
    if _team.get():
        yield
        return
    given = os.environ.get(SETTING, "").strip()
    if given and not (given.isdecimal() and len(given) < 3 and int(given)):
        raise InputError(f"{SETTING} is {given[:20]!r}. Set it to a number from 1 to 99, or leave it out.")
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    size = int(given or min(available, _MOST_BY_DEFAULT)) - 1
    with ExitStack() as stack:
        stack.callback(_team.reset, _team.set(_Team(size, stack) if size else None))
        yield


def spread(work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """`map`, where `work` changes nothing, and it, the parts and the results can be pickled.

    This process takes each part for which no helper is free, and does over any that a helper fails at.
    """
    team = _team.get()
    waiting: deque[tuple[Part, Future[Result]]] = deque()

    def oldest() -> Result:
        part, answer = waiting.popleft()
        return work(part) if answer.exception() else answer.result()

    for number, part in enumerate(parts):
        helpers = team.helpers if team and number else ()  # A job of one part starts none.
        if helper := next((one for one in helpers if one.is_free_for(work)), None):
            answer = helper.ask((None, part))
        else:
            answer = Future()
            answer.set_result(work(part))
        waiting.append((part, answer))
        while waiting and (waiting[0][1].done() or len(waiting) > _MOST_WAITING):
            yield oldest()
    while waiting:
        yield oldest()


class _Team:
    def __init__(self, size: int, stack: ExitStack) -> None:
        self._size, self._stack = size, stack

    @cached_property
    def helpers(self) -> list["_Helper"]:
        self._stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            return [_Helper(self._stack) for _ in range(self._size)]
        except OSError:
            return []


_team: ContextVar[_Team | None] = ContextVar("team", default=None)


class _Helper:
    """It ends with its input, and so with this process, however that ends."""

    def __init__(self, stack: ExitStack) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert process.stdin and process.stdout
        self._questions, self._answers = process.stdin, process.stdout
        stack.callback(_close, process)
        self._sender, self._receiver = (stack.enter_context(ThreadPoolExecutor(1)) for _ in range(2))
        stack.callback(process.kill)
        self._work: object = None
        self._asked: deque[Future[Any]] = deque(maxlen=_PARTS_A_HELPER)

    def is_free_for(self, work: object) -> bool:
        """It gets no part until it has loaded the work, so that nothing waits for it to start."""
        if work is not self._work:
            self._work = work
            self._asked.extend([self.ask((work, None))] * _PARTS_A_HELPER)
        return self._asked[0].done() and not self._asked[0].exception()

    def ask(self, question: tuple[object, object]) -> Future[Any]:
        self._sender.submit(_send, self._questions, pickle.dumps(question, pickle.HIGHEST_PROTOCOL))
        self._asked.append(self._receiver.submit(_receive, self._answers))
        return self._asked[-1]


def _close(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # What is still to be sent is not wanted.
        pass


def _receive(pipe: IO[bytes]) -> Any:
    try:
        return pickle.load(pipe)
    except BaseException:
        pipe.close()  # Or a later answer could be taken for this one.
        raise


def _send(pipe: IO[bytes], message: bytes) -> None:
    with suppress(OSError):  # The other end has gone, which whoever reads from it will see.
        pipe.write(message)
        pipe.flush()


def _help() -> None:
    """Each question is either the work from then on, or a part of it."""
    gc.disable()
    sys.setswitchinterval(_SWITCH_SECONDS)
    sender = ThreadPoolExecutor(1)
    with open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            new_work, part = pickle.load(sys.stdin.buffer)
            if new_work:
                work = new_work
            sender.submit(_send, answers, pickle.dumps(None if new_work else work(part), pickle.HIGHEST_PROTOCOL))


if __name__ == "__main__":
    _help()
