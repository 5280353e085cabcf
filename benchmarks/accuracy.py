"""Accuracy on labelled sets of papers: `python -m benchmarks.accuracy DATA_FOLDER`."""

import argparse
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.damage import DAMAGES
from benchmarks.fit import examples, fit
from benchmarks.labelled import LabelledSet, all_sets
from benchmarks.scoring import total
from benchmarks.tables import print_table
from webapp.batch.outcome import MemoryOutcome
from webapp.engine.types import COPY_RULE

_MEASURES = ("Lost", "Missed", "Queue", "Left")
_BANDS = {
    "below 0.25": 0.0,
    "0.25 to 0.5": 0.25,
    "0.5 to 0.85": 0.5,
    "0.85 to 0.95": 0.85,
    "0.95 to 0.99": 0.95,
    "0.99 and up": 0.99,
}


def calibration(sets: Sequence[LabelledSet], results: Sequence[MemoryOutcome]) -> Iterator[tuple[object, ...]]:
    """For each verdict and band: the stated chance that its pairs are one work, and how many are by the labels."""
    pairs: dict[tuple[str, int], list[tuple[float, bool]]] = defaultdict(list)
    floors = list(_BANDS.values())
    for one, result in zip(sets, results, strict=True):
        for a, b, judgement, _, state, _ in result.decisions():
            if state in ("joined", "asked", "apart") and judgement.rule != COPY_RULE:
                chance = 1 - judgement.confidence if judgement.verdict == "separate" else judgement.confidence
                pairs[judgement.verdict, bisect_right(floors, chance) - 1].append(
                    (chance, one.works[a] == one.works[b])
                )
    for (verdict, band), found in sorted(pairs.items()):
        yield verdict, list(_BANDS)[band], len(found), *(f"{fmean(column):.1%}" for column in zip(*found, strict=True))


def main(data: Path) -> None:
    every = all_sets(data)
    pairs = list(map(examples, every))
    held_out = [one.run(fitted=fit(pairs[:at] + pairs[at + 1 :])) for at, one in enumerate(every)]
    for title, results in (
        ("Each set left out of the fitting", held_out),
        ("As shipped", [one.run() for one in every]),
    ):
        rows = [
            (one.name, len(one.works), len(one.works) - len(set(one.works.values())), *one.score(result))
            for one, result in zip(every, results, strict=True)
        ]
        print_table(title, ("Set", "Records", "Duplicates", *_MEASURES), rows)
    sets = [one for one in every if not one.is_search]
    header = ("Verdict", "Stated chance", "Pairs", "Mean stated", "One work by the labels")
    print_table("Calibration, with each set left out", header, calibration(every, held_out))
    print_table(
        "Strictness, over the sets that people labelled",
        ("Strictness", *_MEASURES),
        ((level, *total(one.score(one.run(level)) for one in sets)) for level in ("cautious", "balanced", "eager")),
    )
    print_table(
        "Damaged records, over the same sets",
        ("Damage", *_MEASURES),
        ((name, *total(one.score(one.damaged(damage).run()) for one in sets)) for name, damage in DAMAGES.items()),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds papers*/ and searches*/")
    main(parser.parse_args().data)
