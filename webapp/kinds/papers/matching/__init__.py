"""Decides which paper records describe one publication. `docs/matching.md` explains the rules."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from webapp.engine.types import Conflict, Data, Job, Judgement, Settings
from webapp.kinds.papers.matching import distinctions
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.context import Context
from webapp.kinds.papers.matching.decide import DIFFERENT, decide
from webapp.kinds.papers.matching.paper import Paper, prepare
from webapp.kinds.papers.matching.rules import RULES
from webapp.kinds.papers.matching.settings import SETTINGS
from webapp.kinds.papers.matching.stages import Stage, is_retracted, stage
from webapp.kinds.papers.matching.wide import wide_pairs
from webapp.kinds.settings import Setting

__all__ = ["Paper", "PaperMatching", "Stage", "is_retracted", "stage"]

_COPIED_FIELDS = (
    *("title", "authors", "year", "journal", "volume", "issue", "pages", "article_number"),
    *("doi", "pmid", "isbn", "edition", "type", "abstract"),
)
_BLOCKED = "Merging them would join two records that are distinct. "


class PaperMatching:
    rules: Mapping[str, str] = RULES
    settings: Sequence[Setting] = SETTINGS

    def prepare(self, data: Data) -> Paper:
        return prepare(data)

    def copy_key(self, item: Paper, settings: Settings) -> Hashable | None:
        if not item.doi and (settings["doi_only"] or not _is_identifiable(item)):
            return None
        return *map(item.data.get, _COPIED_FIELDS), item.notice, item.stage, item.is_abstract, item.series_id

    def match(self, items: Sequence[Paper], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        # Imported here to keep numpy out of start-up.
        from webapp.kinds.papers.matching.search import search

        return search(items, job)

    def conflict(self, a: Paper, b: Paper, settings: Settings) -> Conflict | None:
        if distinction := distinctions.in_kind(a, b) or distinctions.in_publication(a, b):
            return Conflict(_BLOCKED + RULES[distinction.rule])
        if settings["versions"] != "merge" and (rule := distinctions.versions(a, b)):
            return Conflict(_BLOCKED + RULES[rule], settings["versions"])
        return None

    def compare(self, a: Paper, b: Paper, settings: Settings) -> Judgement:
        comparison = Comparison(a, b, Context())
        if settings["doi_only"] and comparison.doi != "equal":
            return Judgement("separate", "no-shared-doi", 0.5, RULES["no-shared-doi"], comparison.evidence())
        judgement = decide(comparison, settings)
        return judgement._replace(evidence=comparison.evidence()) if judgement is DIFFERENT else judgement

    def wide_pairs(self, items: Sequence[Paper], job: Job) -> Iterable[tuple[int, int]]:
        return wide_pairs(items, job)


def _is_identifiable(paper: Paper) -> bool:
    """Two records that say only "Editorial, 2021" need not be the same editorial."""
    if paper.own_words or paper.pmid or paper.data.get("abstract"):
        return True
    volume, issue, pages, _ = paper.place
    return bool(volume and (pages.first or (issue and paper.title)))
