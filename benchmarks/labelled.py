"""A labelled set of papers, read and ready to run."""

import random
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.damage import Damage
from benchmarks.scoring import Score, read_labels, score
from webapp import kinds
from webapp.batch.inputs import Inputs, read_files
from webapp.batch.outcome import MemoryOutcome, deduplicate
from webapp.kinds.papers import KIND
from webapp.kinds.papers.matching.score import Score as Weights


class LabelledSet(NamedTuple):
    name: str
    inputs: Inputs
    works: dict[int, str]
    """Each record's label, by record id."""

    def run(self, strictness: str = "balanced", fitted: Weights | None = None) -> MemoryOutcome:
        kind = copy(KIND)
        kind.score = fitted
        return deduplicate(kind, self.inputs, {"strictness": strictness})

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
