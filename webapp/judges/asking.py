"""Puts pairs to the providers, keeps their answers as they arrive, and reports what it cost."""

import asyncio
import math
import statistics
import threading
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from hashlib import blake2b
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from webapp.engine.types import Progress, Record, silent
from webapp.judges.answers import Answer, AnswerStore, Key, key_of, standing
from webapp.judges.dispatch import DeadLetter, Dispatcher, Usage
from webapp.judges.options import JudgeOptions, Provider, providers, rechecker
from webapp.judges.prompts import AskedPair, bundles, instructions
from webapp.kinds.base import Kind

_TICK = 0.1
_GRACE = 2.0
"""Seconds that cancelled requests get to close their connections."""


class AskingPlan(NamedTuple):
    """What `ask` would send, so that the user can be told first."""

    reused: int
    new: list[AskedPair]
    rechecks: list[AskedPair]
    sample: set[Key]
    """The pairs that get a second opinion, stored ones included."""


def plan(pairs: Sequence[tuple[Record, Record]], options: JudgeOptions, store: AnswerStore) -> AskingPlan:
    questions: dict[Key, AskedPair] = {}
    for pair in pairs:
        # Sides go by content, so that the same records make the same request in any order.
        question = AskedPair(key_of(*pair), *sorted(pair, key=Record.fingerprint))
        questions.setdefault(question.key, question)
    known = standing(store.load())
    new = [question for key, question in questions.items() if key not in known]
    sample = _second_opinions(list(questions), options)
    rechecks = [questions[key] for key in sample if key not in known or known[key][1] is None]
    return AskingPlan(len(questions) - len(new), new, rechecks, set(sample))


def _second_opinions(keys: Sequence[Key], options: JudgeOptions) -> list[Key]:
    """The pairs to re-check. They are drawn by content, so a repeated run draws the same and does not pay again."""
    if not options.recheck_model:
        return []
    size = math.ceil(round(len(keys) * options.recheck_share, 6))
    return sorted(keys, key=lambda key: blake2b(b"".join(key)).digest())[:size]


def ask(
    kind: Kind,
    pairs: Sequence[tuple[Record, Record]],
    options: JudgeOptions,
    store: AnswerStore,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Get an answer into `store` for each pair that has none, and return the report for the log.

    A provider's fault never raises: it shows in the report's "dead_letters" or "stopped".
    """
    started = time.monotonic()
    first, second = providers(options), rechecker(options)
    todo = plan(pairs, options, store)
    session = _Session(kind, options, store, progress)
    session.put(first, todo.new, second=False)
    answered = len(session.answered)
    if second and not session.stopped:
        unanswered = {question.key for question in todo.new} - session.answered
        session.put([second], [question for question in todo.rechecks if question.key not in unanswered], second=True)

    totals = ("requests", "input_tokens", "output_tokens", "retries")
    return {
        "pairs": todo.reused + len(todo.new),
        "reused": todo.reused,
        "answered": answered,
        "rechecked": sum(entry["answered"] for entry in session.providers if entry["recheck"]),
        **{name: sum(entry[name] for entry in session.providers) for name in totals},
        "seconds": round(time.monotonic() - started, 3),
        "providers": session.providers,
        "instructions": session.system,
        "dead_letters": session.dead_letters,
        "stopped": session.stopped,
    }


class _Session:
    """The caller's side of the work. Requests run on another thread, so this one is always free to cancel."""

    def __init__(self, kind: Kind, options: JudgeOptions, store: AnswerStore, progress: Progress) -> None:
        self.kind, self.options, self.store, self.progress = kind, options, store, progress
        self.system = instructions(kind, options.context)
        self.answered: set[Key] = set()
        self.providers: list[dict[str, Any]] = []
        self.dead_letters: list[dict[str, Any]] = []
        self.stopped = ""

    def put(self, chain: Sequence[Provider], questions: Sequence[AskedPair], *, second: bool) -> None:
        if not (chain and questions):
            return
        stage = f"{'Re-checking with' if second else 'Asking'} {chain[0].label}"
        arrivals: SimpleQueue[list[Answer] | DeadLetter] = SimpleQueue()
        dispatcher = Dispatcher(chain, self.options, self.system, arrivals.put)
        done = 0
        self.progress(stage, done, len(questions))
        try:
            with _in_background(lambda: dispatcher.run(bundles(self.kind, questions), len(questions))) as finished:
                while not finished.done():
                    with suppress(Empty):
                        done += self._keep(arrivals.get(timeout=_TICK), second)
                    self.progress(stage, done, len(questions))
                finished.result()
        finally:
            # What has arrived is paid for, so it is kept even when the run is cancelled.
            while not arrivals.empty():
                done += self._keep(arrivals.get(), second)
        self.progress(stage, done, len(questions))
        self.providers += [_entry(provider, usage, second) for provider, usage in dispatcher.usage.items()]
        self.stopped = dispatcher.stopped

    def _keep(self, arrival: list[Answer] | DeadLetter, second: bool) -> int:
        """Store what has arrived, and return how many pairs it settles."""
        if isinstance(arrival, DeadLetter):
            pairs = [sorted((question.a.id, question.b.id)) for question in arrival.bundle.questions]
            self.dead_letters.append(
                {"pairs": pairs, "input": arrival.input, "output": arrival.output, "trace": arrival.trace}
                | {"recheck": second, "lasting": arrival.lasting}
            )
            return len(pairs)
        self.store.save([answer._replace(second=second) for answer in arrival])
        self.answered.update(answer.key for answer in arrival)
        return len(arrival)


def _entry(provider: Provider, usage: Usage, second: bool) -> dict[str, Any]:
    counts = {name: value for name, value in vars(usage).items() if name != "latencies"}
    latencies = usage.latencies or [0.0]
    return {
        "label": provider.label,
        "model": provider.model,
        "base_url": provider.base_url,
        "recheck": second,
        **counts,
        "median_seconds": round(statistics.median(latencies), 3),
        "longest_seconds": round(max(latencies), 3),
    }


@contextmanager
def _in_background(work: Callable[[], Coroutine[Any, Any, None]]) -> Iterator[Future[None]]:
    """Run `work` on an event loop in a thread of its own, and cancel it on leaving."""
    finished: Future[None] = Future()
    leaving = threading.Event()

    async def watch() -> None:
        task = asyncio.create_task(work())
        while not (task.done() or leaving.is_set()):
            await asyncio.wait([task], timeout=_TICK)
        task.cancel()
        await task

    def run() -> None:
        try:
            finished.set_result(asyncio.run(watch()))
        except BaseException as error:
            finished.set_exception(error)

    thread = threading.Thread(target=run, name="judges", daemon=True)
    thread.start()
    try:
        yield finished
    finally:
        leaving.set()
        thread.join(_GRACE)
