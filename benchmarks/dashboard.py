"""Times the dashboard at two sizes, over HTTP: `python -m benchmarks.dashboard DATA_FOLDER`."""

import argparse
import http.client
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks import large_sets
from benchmarks.server import Reply, Server
from benchmarks.speed import twinsift
from benchmarks.tables import print_table

SIZES = (10_000, 100_000)
SAMPLES = 200
_SOURCES = 4
_COPIES = 20_000
_DOWNLOADS = ("merged_results.ris", "merged_results.csv", "merged_results.json", "dedup_log.json")
_SORTS = ("risk", "title", "author", "journal", "size", "year", "input")
_FILTERS: dict[str, tuple[object, ...]] = {
    "source": tuple(f"source-{n}" for n in range(_SOURCES)),
    "size": ("1", "2", "3", "2+", "4+"),
    "year": (*range(1995, 2024, 4), "..2009", "2010..2015", "2020.."),
    "category": ("article", "meeting-abstract", "review,comment"),
    "lacks": ("abstract", "doi"),
    "state": ("merged", "review", "edited", "warning", "new"),
    "band": ("under 80%", "90–95%", "99–100%"),
}
_QUEUED_PAIR = re.compile(r'post="(/projects/\d+/pairs/\d+/\d+)')

Rows = Iterator[tuple[object, ...]]


def timed(request: Callable[..., Reply], path: str, **form: str) -> float:
    start = time.perf_counter()
    reply = request(path, **form)
    seconds = time.perf_counter() - start
    if reply.status not in (200, 303):
        raise SystemExit(f"{path} gave {reply.status}:\n{reply.text}")
    return seconds


class Visitor:
    """Makes the requests of one person at work, and returns how long each took."""

    def __init__(self, server: Server, project: str, rows: list[large_sets.Row]) -> None:
        self.server, self.project, self._rng = server, project, random.Random(1)
        self._records = len(rows)
        self._titles = [words for row in self._rng.sample(rows, 1000) if (words := row["title"].split())]
        self._names = [row["author"].split(",")[0] for row in self._rng.sample(rows, 1000) if row["author"]]
        self._dois = [row["doi"] for row in self._rng.sample(rows, 1000) if row["doi"]]
        rules = re.search(r'<select[^>]*name="rule".*?</select>', server.get(f"{project}/clusters").text, re.DOTALL)
        self._filters = _FILTERS | {"rule": tuple(re.findall(r'value="([^"]+)"', rules[0] if rules else ""))}

    def _list(self, **query: object) -> float:
        return timed(self.server.get, f"{self.project}/clusters?{urlencode(query)}")

    def sorted_list(self) -> float:
        return self._list(sort=self._rng.choice(_SORTS), page=self._rng.randint(1, 20))

    def filtered_list(self) -> float:
        names = self._rng.sample(list(self._filters), self._rng.randint(1, 2))
        return self._list(sort=self._rng.choice(_SORTS), **{n: self._rng.choice(self._filters[n]) for n in names})

    def search(self) -> float:
        title = self._rng.choice(self._titles)
        start = self._rng.randrange(len(title))
        words = " ".join(title[start : start + self._rng.randint(1, 4)])
        return self._list(q=self._rng.choice((words, words, *map(self._rng.choice, (self._names, self._dois)))))

    def cluster(self) -> float:
        return timed(self.server.get, f"{self.project}/clusters/{self._rng.randint(1, self._records)}")

    def sheet(self) -> float:
        return timed(self.server.get, f"{self.project}/check?page={self._rng.randint(1, 10)}")

    def next_pair(self) -> float:
        return timed(self.server.get, f"{self.project}/review")

    def override(self) -> float:
        """An answer on the next pair. It is then undone, untimed, or the queue would run dry."""
        pair = _QUEUED_PAIR.search(self.server.get(f"{self.project}/review").text)
        if pair is None:
            raise SystemExit("No pair awaits review.")
        seconds = timed(self.server.post, pair[1], verdict=self._rng.choice(("same", "different")), place="queue")
        for undo in re.findall(r'post="(\S+/undo)"', self.server.get(f"{self.project}/review").text)[:1]:
            timed(self.server.post, undo)
        timed(self.server.post, pair[1], verdict="skip")
        return seconds


_PAGES = {
    "List, sorted": Visitor.sorted_list,
    "List, filtered and sorted": Visitor.filtered_list,
    "Search": Visitor.search,
    "Cluster": Visitor.cluster,
    "Audit sheet": Visitor.sheet,
    "Next pair": Visitor.next_pair,
    "Override": Visitor.override,
}


def page_times(visitor: Visitor, during_run: bool) -> dict[str, float]:
    """The 95th percentile of each page, in milliseconds. Sampling lasts to the end of a run, so it sees every stage."""
    server, project = visitor.server, visitor.project
    samples: dict[str, list[float]] = {name: [] for name in _PAGES}
    while (running := server.busy(project)) or len(samples["Search"]) < SAMPLES:
        if during_run and not running:
            server.post(f"{project}/run")
        for name, request in _PAGES.items():
            samples[name].append(request(visitor))
    return {name: 1000 * statistics.quantiles(seconds, n=20)[-1] for name, seconds in samples.items()}


def download(server: Server, path: str) -> tuple[str, ...]:
    """Its size, the time to its first byte and to its last, and how much the server's memory grew."""
    before = peak = server.process.memory_info().rss
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        start = time.perf_counter()
        connection.request("GET", path, headers=server.authorization)
        response = connection.getresponse()
        size, first = len(response.read(1)), time.perf_counter() - start
        while piece := response.read(1 << 18):
            size, peak = size + len(piece), max(peak, server.process.memory_info().rss)
    if response.status != 200:
        raise SystemExit(f"{path} gave {response.status}.")
    return f"{size / 1e6:.0f}", f"{first:.2f}", f"{time.perf_counter() - start:.1f}", f"{(peak - before) / 1e6:.0f}"


def upload(server: Server, files: list[Path]) -> tuple[str, float]:
    """The new project, and the seconds from the start of its upload to the end of its run."""
    project, contents = server.create(files[0].stem), {file.name: file.read_bytes() for file in files}
    start = time.perf_counter()
    server.upload(f"{project}/files", contents)
    server.wait(project)
    return project, time.perf_counter() - start


class Figures(NamedTuple):
    command_seconds: float
    upload_seconds: float
    idle: dict[str, float]
    during_run: dict[str, float]
    downloads: list[tuple[object, ...]]


def measure_size(data: Path, size: int, scratch: Path) -> Figures:
    rows = list(large_sets.large(data, size))
    command = twinsift(large_sets.write(scratch / "all.csv", rows), scratch)
    files = [large_sets.write(scratch / f"source-{n}.csv", rows[n::_SOURCES]) for n in range(_SOURCES)]
    with Server(scratch / str(size)) as server:
        project, seconds = upload(server, files)
        visitor = Visitor(server, project, rows)
        idle, during_run = page_times(visitor, False), page_times(visitor, True)
    downloads: list[tuple[object, ...]] = []
    for name in _DOWNLOADS:
        # A new server each time, or memory that was freed before would hide the growth.
        with server:
            server.get(f"{project}/export")
            downloads.append((name, size, *download(server, f"{project}/export/{name}")))
    return Figures(command.seconds, seconds, idle, during_run, downloads)


def one_huge_cluster(scratch: Path) -> Rows:
    with Server(scratch / "copies") as server:
        project, seconds = upload(server, [large_sets.write(scratch / "copies.csv", large_sets.copies(_COPIES))])
        yield "Upload to finished run", f"{seconds:.1f}"
        shown = re.findall(r'name="shown" value="(\w+)"', server.get(f"{project}/review/bulk?pairs=merges").text)[0]
        for name, request, path in (
            ("Its page", server.get, "clusters/1"),
            (
                "Accepting all its merges in bulk",
                partial(server.post, shown=shown, verdict="same"),
                "review/bulk?pairs=merges",
            ),
            ("Choosing the record to keep", server.post, "records/7/keep"),
            ("Taking a record out", server.post, "records/9/take-out"),
            ("Its page after that", server.get, "clusters/1"),
            ("Downloading the log", server.get, "export/dedup_log.json"),
        ):
            yield name, f"{timed(request, f'{project}/{path}'):.1f}"


def _compared(small: dict[str, float], large: dict[str, float], name: str) -> tuple[str, ...]:
    return f"{small[name]:.0f}", f"{large[name]:.0f}", f"{large[name] / small[name]:.1f}"


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure_size(data, size, Path(folder)) for size in SIZES)
        print_table(
            "Pages: 95th percentile, in milliseconds",
            (
                "Request",
                *(f"{when}, {n}" for when in ("Idle", "In a run") for n in (*map("{:,}".format, SIZES), "ratio")),
            ),
            (
                (name, *_compared(small.idle, large.idle, name), *_compared(small.during_run, large.during_run, name))
                for name in _PAGES
            ),
        )
        print_table(
            "Upload to finished run, in seconds",
            ("Records", "Command line", "Dashboard", "Ratio"),
            (
                (size, f"{command:.1f}", f"{dashboard:.1f}", f"{dashboard / command:.1f}")
                for size, (command, dashboard, *_) in zip(SIZES, (small, large), strict=True)
            ),
        )
        print_table(
            "Downloads",
            ("File", "Records", "MB", "Seconds to the first byte", "Seconds in all", "Growth of the server, MB"),
            small.downloads + large.downloads,
        )
        print_table(f"One cluster of {_COPIES:,} copies", ("Step", "Seconds"), one_huge_cluster(Path(folder)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds papers/")
    main(**vars(parser.parse_args()))
