"""A labelled set of papers, read and ready to run."""

import random
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.damage import Damage
from benchmarks.scoring import Score, labelled_sets, read_labels, score
from webapp import kinds
from webapp.batch.inputs import Inputs, read_files
from webapp.batch.outcome import MemoryOutcome, deduplicate
from webapp.kinds.papers import KIND
from webapp.kinds.papers.matching.matcher import PaperMatcher
from webapp.kinds.papers.matching.score import Score as Weights

_SHOWN = (
    *("title", "authors", "author_list", "year", "journal", "volume", "issue", "pages", "article_number"),
    *("abstract", "type", "publication_types"),
)
"""The fields that a real search keeps when its identifiers are hidden. Links and notes would give them away."""


class LabelledSet(NamedTuple):
    name: str
    inputs: Inputs
    works: dict[int, str]
    """Each record's label, by record id."""
    is_search: bool = False
    """Whether it is a real search, whose labels come from its identifiers and not from people."""
    undecided: frozenset[frozenset[str]] = frozenset()
    """Pairs of labels that may stand for one work, since the run that gave them left the pair to a person."""

    def run(self, strictness: str = "balanced", fitted: Weights | None = None) -> MemoryOutcome:
        kind = replace(KIND, matcher=PaperMatcher(fitted))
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


def without_identifiers(folder: Path) -> LabelledSet:
    """A real search's records that have a DOI, labelled by a run that saw the identifiers, which are then hidden."""
    inputs = read_files(KIND, sorted(folder.iterdir()))
    outcome = deduplicate(KIND, inputs, {})
    labels = {one.id: str(cluster) for one, cluster in outcome.records()}
    undecided = (frozenset((labels[one.a], labels[one.b])) for one in outcome.decisions() if one.state == "asked")
    records = [
        replace(one, data={"doi": ""} | {name: one.data[name] for name in _SHOWN if name in one.data})
        for one in inputs.records
        if one.data["doi"]
    ]
    works = {one.id: labels[one.id] for one in records}
    return LabelledSet(folder.name, Inputs(records, inputs.batches), works, True, frozenset(undecided))


def all_sets(data: Path) -> list[LabelledSet]:
    """The sets that people labelled, and then the real searches that label themselves."""
    return [*map(load, labelled_sets(data)), *map(without_identifiers, sorted(data.glob("searches*/*/")))]
