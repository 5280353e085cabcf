"""Plants wrong merges, and finds their places on the audit sheet: `python -m benchmarks.sheet DATA_FOLDER`."""

import argparse
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations, count
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz, process

from benchmarks.scoring import labelled_sets, read_labels
from benchmarks.server import Server
from benchmarks.tables import print_table

PLANTED, FIRST = 20, 40
_SAMPLED = 200
_ON_SHEET = re.compile(r'<h2 class="title"><a href="[^"]*/clusters/(\d+)')

Record = dict[str, Any]
Pair = tuple[Record, Record]
Works = dict[tuple[str, str], str]
"""Each labelled record's work, by its source and its id."""


def _sharing(records: list[Record], key: Callable[[Record], str]) -> list[Pair]:
    """Of each set of records with one key, the two whose titles are most alike."""
    groups = defaultdict(list)
    for record in records:
        groups[key(record["data"])].append(record)
    return [
        max(combinations(group[:20], 2), key=lambda pair: fuzz.ratio(*(one["data"]["title"] for one in pair)))
        for shared, group in groups.items()
        if shared and len(group) > 1
    ]


def _sorts(log: Any, rng: random.Random) -> list[list[Pair]]:
    by_ref = {record["ref"]: record for record in log["records"]}
    papers = [record for record in log["records"] if record["ref"] == record["cluster"]]
    titles = [paper["data"]["title"].lower() for paper in papers]
    apart = [one for one in log["decisions"] if one["verdict"] == "separate"]

    def nearest(n: int) -> int:
        return next(m for _, _, m in process.extract(titles[n], titles, scorer=fuzz.ratio, limit=2) if m != n)

    return [
        [(by_ref[one["a"]], by_ref[one["b"]]) for one in apart if "relation" in one],
        [(by_ref[one["a"]], by_ref[one["b"]]) for one in apart if "relation" not in one],
        _sharing(papers, lambda data: data.get("authors", "").partition(";")[0]),
        _sharing(papers, lambda data: data.get("journal", "") and data["journal"] + data["year"]),
        [(papers[n], papers[nearest(n)]) for n in rng.sample(range(len(papers)), min(_SAMPLED, len(papers)))],
    ]


def wrong_merges(log: Any, works: Works) -> list[Pair]:
    """The sorts take turns. A pair that the labels or the review queue may call one paper is left out."""
    rng = random.Random(1)
    cluster = {record["ref"]: record["cluster"] for record in log["records"]}
    asked = {frozenset((cluster[d["a"]], cluster[d["b"]])) for d in log["decisions"] if d["verdict"] == "review"}
    sorts = [rng.sample(pairs, len(pairs)) for pairs in _sorts(log, rng)]
    chosen: list[Pair] = []
    used: set[str] = set()
    while len(chosen) < PLANTED and any(sorts):
        for pairs in sorts:
            while pairs:
                a, b = pairs.pop()
                ends = frozenset((a["cluster"], b["cluster"]))
                labels = {works.get((one["source"], one["id"]), one["ref"]) for one in (a, b)}
                # One set's labels say nothing of another's records.
                maybe_one = len(labels) == 1 or bool(works and a["source"] != b["source"])
                if len(ends) == 2 and not (ends & used or ends in asked or maybe_one):
                    chosen.append((a, b))
                    used |= ends
                    break
    return chosen[:PLANTED]


def _listed(server: Server, project: str, which: str) -> Iterator[int]:
    for page in count(1):
        text = server.get(f"{project}/check?show={which}&page={page}").text
        yield from map(int, _ON_SHEET.findall(text))
        if 'rel="next"' not in text:
            return


def measure(server: Server, name: str, files: dict[str, Path], works: Works) -> tuple[object, ...]:
    project = server.create(name)
    server.upload(f"{project}/files", {its_name: file.read_bytes() for its_name, file in files.items()})
    server.wait(project)
    log = server.log(project)
    merges = len({record["cluster"] for record in log["records"] if record["cluster"] != record["ref"]})
    doubtful = len(list(_listed(server, project, "doubtful")))
    planted = wrong_merges(log, works)
    for a, b in planted:
        server.post(f"{project}/pairs/{a['ref']}/{b['ref']}", verdict="same")
    order = list(_listed(server, project, "doubtful"))
    wrong = {min(int(a["cluster"]), int(b["cluster"])) for a, b in planted}
    found = len(wrong.intersection(order[:FIRST])), len(wrong.intersection(order))
    return name, len(log["records"]), merges, doubtful, len(planted), *found


def main(data: Path) -> None:
    sets = labelled_sets(data)
    works = {(folder.name, record): work for folder in sets for record, work in read_labels(folder).items()}
    projects = {f.name: {file.name: file for file in sorted(f.iterdir())} for f in sorted(data.glob("searches/*/"))}
    for name, chosen in (
        ("Labelled database sets", [f for f in sets if f.parent.name == "papers"]),
        ("All labelled sets", sets),
    ):
        projects[name] = {f"{folder.name}.csv": folder / "records.csv" for folder in chosen}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "data")) as server:
        print_table(
            "Wrong merges on the audit sheet",
            ("Project", "Records", "Merges", "Doubtful", "Planted", f"In the first {FIRST}", "Listed as doubtful"),
            (measure(server, name, files, works) for name, files in projects.items()),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds papers/ and searches/")
    main(**vars(parser.parse_args()))
