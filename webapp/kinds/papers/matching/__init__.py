"""Decides which paper records describe one publication."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from webapp.engine.types import Conflict, Data, Evidence, Job, Judgement, Settings
from webapp.kinds.papers.matching.settings import SETTINGS
from webapp.kinds.papers.matching.stages import Stage, is_retracted, stage
from webapp.kinds.settings import Setting

__all__ = ["Paper", "PaperMatching", "Stage", "is_retracted", "stage"]

RULES = {"same-doi": "Same DOI.", "same-title": "Same title.", "different": "Neither DOI nor title agrees."}


class Paper(NamedTuple):
    title: str
    doi: str


class PaperMatching:
    rules: Mapping[str, str] = RULES
    settings: Sequence[Setting] = SETTINGS

    def prepare(self, data: Data) -> Paper:
        return Paper(re.sub(r"\W", "", data["title"].casefold()), data["doi"])

    def copy_key(self, item: Paper, settings: Settings) -> Hashable | None:
        return item if item.doi else None

    def match(self, items: Sequence[Paper], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        blocks = defaultdict(list)
        for index, item in enumerate(items):
            for key in filter(None, (item.doi,) if job.settings["doi_only"] else item):
                blocks[key].append(index)
        for i, j in {pair for block in blocks.values() for pair in pairwise(block)}:
            yield i, j, self.compare(items[i], items[j], job.settings)

    def conflict(self, a: Paper, b: Paper, settings: Settings) -> Conflict | None:
        return None

    def compare(self, a: Paper, b: Paper, settings: Settings) -> Judgement:
        for field in ("doi", "title"):
            if getattr(a, field) and getattr(a, field) == getattr(b, field):
                return Judgement("merge", f"same-{field}", 0.9, RULES[f"same-{field}"], (Evidence(field, "equal"),))
        return Judgement("separate", "different", 0.9, RULES["different"])

    def wide_pairs(self, items: Sequence[Paper], job: Job) -> Iterable[tuple[int, int]]:
        return ()
