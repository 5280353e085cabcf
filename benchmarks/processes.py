"""Runs a command as a whole process, and measures it."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.02


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """The most resident memory seen in the process and its children together."""

    @property
    def cells(self) -> tuple[str, str, str]:
        return f"{self.seconds:.1f}", f"{self.cpu_seconds:.1f}", f"{self.peak_bytes / 1e6:,.0f}"


COST_HEADER = ("Seconds", "CPU seconds", "Peak MB")


def measure(*command: str | Path) -> Cost:
    peak = 0
    cpu: dict[int, float] = {}
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=messages, stderr=messages)
        while child.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(child.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
                cpu.update((process.pid, sum(process.cpu_times()[:2])) for process in family)
            time.sleep(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if child.returncode:
            messages.seek(0)
            raise SystemExit(f"{command[0]} failed:\n{messages.read().decode(errors='replace')[-2000:]}")
    return Cost(seconds, sum(cpu.values()), peak)
