"""Runs a command as a whole process, and measures it."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.04


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """The most resident memory seen in the process and its children together."""

    @property
    def cells(self) -> tuple[str, str, str]:
        return f"{self.seconds:.1f}", f"{self.cpu_seconds:.1f}", f"{self.peak_bytes / 1e6:,.0f}"


COST_HEADER = ("Seconds", "CPU seconds", "Peak MB")


def measure(*command: str | Path, **environment: str) -> Cost:
    peak = 0
    cpu: dict[int, float] = {}
    ended = threading.Event()

    def sample() -> None:
        nonlocal peak
        while not ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                parent = psutil.Process(child.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
                cpu.update((process.pid, sum(process.cpu_times()[:2])) for process in family)

    with tempfile.TemporaryFile() as messages, ThreadPoolExecutor(1) as watcher:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, env=os.environ | environment, stdin=subprocess.DEVNULL, stdout=messages, stderr=messages
        )
        watched = watcher.submit(sample)
        try:
            code = child.wait()
        finally:
            ended.set()
        seconds = time.perf_counter() - start
        watched.result()
        if code:
            messages.seek(0)
            raise SystemExit(f"{command[0]} failed:\n{messages.read().decode(errors='replace')[-2000:]}")
    return Cost(seconds, sum(cpu.values()), peak)


def medians(runs: Mapping[str, Callable[[], Cost]], rounds: int = 3) -> dict[str, Cost]:
    """The runs take turns, so that a slow minute of the machine falls on all alike."""
    costs = [[run() for run in runs.values()] for _ in range(rounds)]
    return {name: sorted(its)[rounds // 2] for name, its in zip(runs, zip(*costs, strict=True), strict=True)}
