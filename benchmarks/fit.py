"""Refits the papers' score on labelled sets, and rewrites its table: `python -m benchmarks.fit DATA_FOLDER`."""

import argparse
import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.labelled import LabelledSet, all_sets
from webapp.engine.types import Data, Job
from webapp.kinds.papers import KIND
from webapp.kinds.papers.matching import vetoes
from webapp.kinds.papers.matching.doubts import doubt_on
from webapp.kinds.papers.matching.score import SCALES, TABLE, Levels, Score, levels
from webapp.kinds.papers.matching.search import comparisons
from webapp.kinds.settings import resolve


class Example(NamedTuple):
    levels: Levels
    is_one_work: bool
    has_hidden_title: bool


Examples = Counter[Example]
"""How many candidate pairs are of each sort."""

_RIDGE = 0.5
_SWEEPS = 400
_UNTITLED = 0.1


def examples(labelled: LabelledSet) -> Examples:
    """A real search also counts with some titles hidden.

    Its titles alone settle nearly every pair, so the fit would not learn what an equal abstract or page is worth.
    """
    found = _compared(labelled)
    return found + _compared(labelled.damaged(_without_some_titles)) if labelled.is_search else found


def _without_some_titles(data: Data, rng: random.Random) -> Data:
    return data | {"title": ""} if rng.random() < _UNTITLED else data


def _compared(labelled: LabelledSet) -> Examples:
    """The pairs that a run compares, less the related ones, where labels and vetoes are known to disagree."""
    works = {id(record.data): labelled.works[record.id] for record in labelled.inputs.records}
    job = Job(resolve(KIND.settings, {}))
    papers = [KIND.matcher.prepare(record.data) for record in labelled.inputs.records]
    distinct = {KIND.matcher.copy_key(paper, job.settings) or id(paper): paper for paper in papers}
    found: Examples = Counter()

    for c in comparisons(list(distinct.values()), job):
        veto = vetoes.first(vetoes.IN_KIND + vetoes.IN_PUBLICATION, c.a, c.b)
        ours, theirs = works[id(c.a.data)], works[id(c.b.data)]
        is_related = veto and (veto.relation or veto in vetoes.IN_KIND)
        if not is_related and frozenset((ours, theirs)) not in labelled.undecided:
            has_hidden_title = labelled.is_search and not (c.a.title and c.b.title)
            found[Example(levels(c, is_doubted=bool(veto or doubt_on(c))), ours == theirs, has_hidden_title)] += 1
    return found


def fit(sets: Iterable[Examples]) -> Score:
    """Ridge logistic regression on the steps between each scale's levels, none of which may be negative.

    The weights that are set stay as they are. Pairs with a hidden title are one work far more often than untitled
    records really are, so they get a step of their own, which is thrown away.
    """
    pooled: Examples = sum(sets, Counter())
    found = np.array([one.levels.scales for one in pooled], np.int64)
    same, counts = np.array([one.is_one_work for one in pooled], float), np.array(list(pooled.values()), float)
    columns = [_steps(found[:, at], len(scale.levels), scale.neutral) for at, scale in enumerate(SCALES)]
    design = np.column_stack([np.ones(len(found)), *columns, [one.has_hidden_title for one in pooled]])
    steps = np.zeros(design.shape[1])
    odds = np.array([sum(weight for _, weight in one.levels.set_weights()) for one in pooled], float)
    for _ in range(_SWEEPS):
        for at, column in enumerate(design.T):
            chance, ridge = 1 / (1 + np.exp(-odds)), _RIDGE * bool(at)
            slope = counts * (same - chance) @ column - ridge * steps[at]
            move = np.clip(slope / (counts * chance * (1 - chance) @ column**2 + _RIDGE), -1, 1)
            move = max(move, -steps[at]) if at else move
            steps[at] += move
            odds += move * column
    parts = np.split(steps[1:-1], np.cumsum([len(scale.levels) - 1 for scale in SCALES])[:-1])
    weights = [
        _steps(np.arange(len(scale.levels)), len(scale.levels), scale.neutral) @ part
        for scale, part in zip(SCALES, parts, strict=True)
    ]
    weights[0] += steps[0]
    return Score([np.round(one, 2).tolist() for one in weights])


def _steps(found: NDArray[np.int64], size: int, neutral: int) -> NDArray[np.float64]:
    """For each of these levels, the steps that lead to it from the neutral one: 1 up, -1 down."""
    thresholds = np.arange(1, size)
    return np.asarray((found[:, None] >= thresholds) * 1.0 - (neutral >= thresholds), np.float64)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds papers*/ and searches*/")
    score = fit(map(examples, all_sets(parser.parse_args().data)))
    TABLE.write_text(score.table(), encoding="utf-8", newline="\n")
    print(f"Wrote {TABLE}.")
