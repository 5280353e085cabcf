"""The process that serves the run queue, and the thread in the server that keeps one alive."""

import gc
import itertools
import logging
import multiprocessing
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import Timeout

from webapp.common import parallel
from webapp.common.errors import InputError, StorageError
from webapp.store.folder import Store
from webapp.store.runs import execute, queue

_POLL_SECONDS = 0.1
_TURNS_A_TIDYING = 20
_PAUSE_AFTER_FAULT = 2.0
_MOST_IDLE_GROWTH = 100 << 20
"""How many bytes more than at its start an idle worker may hold."""


def serve_queue(folder: Path) -> None:
    """Returns once it is idle after a large run. Python keeps most of that memory, and a fresh worker holds none."""
    parallel.follow_parent()
    store = Store(folder)
    process = psutil.Process()
    most_memory = process.memory_info().rss + _MOST_IDLE_GROWTH
    with store.lock("worker"):
        for turn in itertools.count():
            try:
                _work(store)
                if turn % _TURNS_A_TIDYING == 0:
                    store.database.tidy()
                    if process.memory_info().rss > most_memory:
                        return
            except (InputError, OSError) as error:
                logging.getLogger(__name__).error("%s", error)
                time.sleep(_PAUSE_AFTER_FAULT)
            except StorageError as error:
                _wait_for_room(store, error)
            time.sleep(_POLL_SECONDS)


def _work(store: Store) -> None:
    with store.database.read() as connection:
        waiting = queue.projects_with_work(connection)
    for project_id in waiting:
        # If the lock is taken, a command is doing this project's work.
        with suppress(Timeout), store.work_lock(project_id).acquire(blocking=False):
            execute.work_on(store, project_id, lambda *_: store.database.mark_stuck(False))
            gc.collect()
    store.database.mark_stuck(False)


def _wait_for_room(store: Store, error: StorageError) -> None:
    """The disk may be too full even to note that the run failed. It is then tried again, and the pages say why."""
    logging.getLogger(__name__).error("%s", error)
    store.database.mark_stuck(True)
    while True:
        time.sleep(_PAUSE_AFTER_FAULT)
        with suppress(StorageError, OSError):
            return queue.excuse_interruption(store.database)


class Supervisor:
    """Within its `with` block there is a worker; one that has died or left is replaced."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        with suppress(StorageError, OSError):
            queue.excuse_interruption(self._store.database)

    def _supervise(self) -> None:
        context = multiprocessing.get_context("spawn")
        while not self._stopping.is_set():
            # It is no daemon, since a daemon could not start helpers.
            worker = context.Process(target=serve_queue, args=(self._store.folder,), daemon=False)
            try:
                with parallel.starting_children():
                    worker.start()
            except OSError as error:
                logging.getLogger(__name__).error("The worker could not be started: %s", error)
                self._stopping.wait(_PAUSE_AFTER_FAULT)
                continue
            while not self._stopping.wait(0.2) and worker.is_alive():
                pass
            # Any moment is safe: what it had not committed is done again.
            worker.kill()
            worker.join()
