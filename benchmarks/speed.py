"""Speed and memory on papers, as whole processes: `python -m benchmarks.speed DATA_FOLDER`."""

import argparse
import compileall
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import orjson

from benchmarks import large_sets
from benchmarks.processes import COST_HEADER, Cost, measure, medians
from benchmarks.scoring import labelled_sets, read_labels
from benchmarks.tables import print_table

Rows = Iterator[tuple[object, ...]]


_COMMAND = "import sys; from webapp.cli.main import twinsift; sys.exit(twinsift())"


def twinsift(
    records: Path | list[Path], scratch: Path, python: Path | str = sys.executable, **environment: str
) -> Cost:
    """The command as users run it, with every output written. -P keeps this checkout from shadowing a release."""
    inputs = records if isinstance(records, list) else [records]
    arguments: list[str | Path] = ["papers", "--inputs", *inputs, "-o", scratch / "out.json", "--yes"]
    return measure(python, "-P", "-c", _COMMAND, *arguments, **environment)


def _compared(runs: dict[str, Callable[[], Cost]], digits: int = 2) -> Rows:
    costs = medians(runs)
    first = next(iter(costs.values()))
    return ((name, *cost.cells, f"{cost.seconds / first.seconds:.{digits}f}") for name, cost in costs.items())


def by_cores(data: Path, release_python: Path | None, scratch: Path) -> Rows:
    works: dict[str, Path | list[Path]] = {
        "Three health searches": sorted((data / "searches-health").glob("*/*")),
        "50,000 full RIS records": large_sets.write_full_ris(scratch / "full.ris", data, 50_000),
    }
    for name, records in works.items():
        ours = partial(twinsift, records, scratch)
        runs: dict[str, Callable[[], Cost]] = {"All cores": ours, "One core": partial(ours, TWINSIFT_CORES="1")}
        if release_python:
            runs["The earlier release"] = partial(ours, release_python)
        yield from ((name, *row) for row in _compared(runs))


def starting(data: Path, scratch: Path) -> Rows:
    few = large_sets.write(scratch / "few.csv", large_sets.large(data, 10))
    return _compared(
        {
            "`papers` on ten records": lambda: twinsift(few, scratch),
            "`--version`": lambda: measure(sys.executable, "-P", "-c", _COMMAND, "--version"),
        }
    )


def against_peer(folder: Path, peer_python: Path | None, scratch: Path) -> Rows:
    runs = {"Twinsift": lambda: twinsift(folder / "records.csv", scratch)}
    if peer_python:
        script = Path(__file__).with_name("bib_dedupe_peer.py")
        runs["BibDedupe"] = lambda: measure(peer_python, script, folder / "records.csv", scratch / "peer.json")
    return _compared(runs, digits=1)


def scaling(data: Path, sizes: list[int], scratch: Path) -> Rows:
    first = None
    for size in sizes:
        cost = twinsift(large_sets.write(scratch / "large.csv", large_sets.large(data, size)), scratch)
        first = first or cost
        yield size, *cost.cells, f"{cost.seconds / first.seconds:.1f}"


def skew(scratch: Path) -> Rows:
    for name, (make, size) in large_sets.SKEWED.items():
        half, full = (twinsift(large_sets.write(scratch / "skew.csv", make(n)), scratch) for n in (size // 2, size))
        log = orjson.loads((scratch / "dedup_log.json").read_bytes())
        reviews = sum(decision["verdict"] == "review" for decision in log["decisions"])
        yield name, size, *full.cells, f"{full.seconds / half.seconds:.1f}", reviews


def main(
    data: Path, peer_python: Path | None = None, million: bool = False, release_python: Path | None = None
) -> None:
    # As installing does for the others. Python does not, if it is told to write no bytecode.
    compileall.compile_dir(Path(__file__).parents[1] / "webapp", quiet=1)
    largest = max(labelled_sets(data), key=lambda folder: len(read_labels(folder)))
    sizes = [10_000, 100_000, 1_000_000] if million else [10_000, 100_000]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print_table(
            f"Speed on {largest.name}",
            ("Tool", *COST_HEADER, "Times Twinsift's time"),
            against_peer(largest, peer_python, scratch),
        )
        print_table("Starting", ("Command", *COST_HEADER, "Times the first row's time"), starting(data, scratch))
        header = ("Work", "Run", *COST_HEADER, "Times the first row's time")
        print_table("Full exports", header, by_cores(data, release_python, scratch))
        print_table("Scaling", ("Records", *COST_HEADER, "Times the first row's time"), scaling(data, sizes, scratch))
        print_table(
            "Skewed input",
            ("Case", "Size", *COST_HEADER, "Times the time at half the size", "Pairs for review"),
            skew(scratch),
        )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--peer-python", type=Path, help="a Python that has bib-dedupe installed, to run it too")
    parser.add_argument("--release-python", type=Path, help="a Python that has an earlier release installed, likewise")
    parser.add_argument("--million", action="store_true", help="also run 1,000,000 records, which takes minutes")


if __name__ == "__main__":
    command_line = argparse.ArgumentParser(description=__doc__)
    command_line.add_argument("data", type=Path, help="the folder that holds papers/")
    add_arguments(command_line)
    main(**vars(command_line.parse_args()))
