"""Accuracy on labelled sets of papers: `python -m benchmarks.accuracy DATA_FOLDER`."""

import argparse
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.damage import DAMAGES, Damage
from benchmarks.scoring import Score, labelled_sets, read_labels, score, total
from benchmarks.tables import print_table
from webapp import kinds
from webapp.batch.inputs import Inputs, read_files
from webapp.batch.outcome import MemoryOutcome, deduplicate

_MEASURES = ("Lost", "Missed", "Queue", "Left")
_BANDS = {"below 0.25": 0.0, "0.25 to 0.5": 0.25, "0.5 to 0.9": 0.5, "0.9 to 0.99": 0.9, "0.99 and up": 0.99}


class LabelledSet(NamedTuple):
    name: str
    inputs: Inputs
    works: dict[int, str]
    """Each record's label, by record id."""

    def run(self, strictness: str = "balanced") -> MemoryOutcome:
        return deduplicate(kinds.get("papers"), self.inputs, {"strictness": strictness})

    def score(self, result: MemoryOutcome) -> Score:
        clusters = {record.id: cluster for record, cluster in result.records()}
        return score(self.works, clusters, (one[:2] for one in result.decisions() if one.verdict == "review"))

    def damaged(self, damage: Damage) -> "LabelledSet":
        rng = random.Random(1)
        records = [replace(record, data=damage(record.data, rng)) for record in self.inputs.records]
        return self._replace(inputs=Inputs(records, self.inputs.batches))


def load(folder: Path) -> LabelledSet:
    inputs, labels = read_files(kinds.get("papers"), [folder / "records.csv"]), read_labels(folder)
    return LabelledSet(folder.name, inputs, {record.id: labels[str(record.input_id)] for record in inputs.records})


def calibration(sets: Sequence[LabelledSet], results: Sequence[MemoryOutcome]) -> Iterator[tuple[object, ...]]:
    """A merge or a separation is right if the labels agree. For a pair in review, "right" means a true duplicate."""
    count: Counter[tuple[str, int]] = Counter()
    right: Counter[tuple[str, int]] = Counter()
    stated: dict[tuple[str, int], float] = {}
    floors = list(_BANDS.values())
    for one, result in zip(sets, results, strict=True):
        for decision in result.decisions():
            a, b, judgement = decision[:3]
            key = judgement.verdict, bisect_right(floors, judgement.confidence) - 1
            count[key] += 1
            right[key] += (one.works[a] == one.works[b]) != (judgement.verdict == "separate")
            stated[key] = stated.get(key, 0) + judgement.confidence
    for (verdict, band), pairs in sorted(count.items()):
        shares = (f"{sums[verdict, band] / pairs:.1%}" for sums in (stated, right))
        yield verdict, list(_BANDS)[band], pairs, *shares


def main(data: Path) -> None:
    sets = [load(folder) for folder in labelled_sets(data)]
    results = [one.run() for one in sets]
    scores = [one.score(result) for one, result in zip(sets, results, strict=True)]
    rows = [(one.name, len(one.works), *its) for one, its in zip(sets, scores, strict=True)]
    rows.append(("**Total**", sum(len(one.works) for one in sets), *total(scores)))
    print_table("Accuracy on papers", ("Set", "Records", *_MEASURES), rows)
    print_table(
        "Confidence", ("Verdict", "Confidence", "Pairs", "Mean confidence", "Right"), calibration(sets, results)
    )
    print_table(
        "Strictness, over all sets",
        ("Strictness", *_MEASURES),
        ((level, *total(one.score(one.run(level)) for one in sets)) for level in ("cautious", "balanced", "eager")),
    )
    print_table(
        "Damaged records, over all sets",
        ("Damage", *_MEASURES),
        ((name, *total(one.score(one.damaged(damage).run()) for one in sets)) for name, damage in DAMAGES.items()),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds papers/")
    main(parser.parse_args().data)
