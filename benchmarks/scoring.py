"""Scores clusters of papers against labels."""

import csv
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from webapp.engine.groups import Groups


class Score(NamedTuple):
    lost: int
    """Distinct works hidden by false merges: for each cluster, the works in it less one."""
    missed: int
    """Duplicates left in the output: for each work, the clusters that it is spread over less one."""
    queue: int
    """Pairs of clusters that a person is asked about."""
    left: int
    """Duplicates still missed once the queue is answered correctly."""


def labelled_sets(data: Path, under: str = "papers*") -> list[Path]:
    """The folders under `data`/papers and `data`/papers-web, each with a records.csv and a gold.csv."""
    folders = sorted(gold.parent for gold in data.glob(f"{under}/*/gold.csv"))
    if not folders:
        raise SystemExit(f"{data} has no labelled sets: expected papers/NAME/records.csv and gold.csv.")
    return folders


def read_rows(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(1 << 24)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_labels(folder: Path) -> dict[str, str]:
    """Each record's work, by the record's id."""
    return {row["id"]: row["cluster"] for row in read_rows(folder / "gold.csv")}


def score(works: Mapping[int, Hashable], clusters: Mapping[int, int], asked: Iterable[tuple[int, int]]) -> Score:
    """`works` and `clusters` give each record's label and result, and `asked` the pairs of records for review."""
    queue = set()
    answered = Groups()
    for a, b in asked:
        if clusters[a] != clusters[b]:
            queue.add(frozenset((clusters[a], clusters[b])))
            if works[a] == works[b]:
                answered.join(clusters[a], clusters[b])
    pieces = {(work, clusters[record]) for record, work in works.items()}
    reviewed = {(work, answered.of(cluster)) for work, cluster in pieces}
    work_count = len(set(works.values()))
    return Score(
        len(pieces) - len(set(clusters.values())), len(pieces) - work_count, len(queue), len(reviewed) - work_count
    )


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))
