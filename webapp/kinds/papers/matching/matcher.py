"""The matcher of papers, as the engine and the pages call it, and the settings that change which papers match."""

from collections.abc import Hashable, Iterable, Sequence

from webapp.engine.types import Conflict, Data, Job, Judgement, Settings
from webapp.kinds.base import Matcher
from webapp.kinds.papers.guide import JUDGE_GUIDE
from webapp.kinds.papers.matching import doubts, known_versions, rules, vetoes
from webapp.kinds.papers.matching.comparison import Comparison, best_wording
from webapp.kinds.papers.matching.context import Context
from webapp.kinds.papers.matching.decide import ASKED_AS_GROUP, DIFFERENT, NO_SHARED_DOI, decide
from webapp.kinds.papers.matching.paper import Paper, prepare, prepare_all
from webapp.kinds.papers.matching.score import Score, shipped
from webapp.kinds.settings import Setting

SETTINGS = (
    Setting(
        "versions",
        "Versions of one work",
        "What to do with a preprint or working paper and its published version, and with updates of a Cochrane review.",
        "merge",
        ("merge", "review", "separate"),
    ),
    Setting(
        "strictness",
        "Strictness",
        "Cautious merges less and asks you more. Eager asks you less, and is more likely to merge distinct papers.",
        "balanced",
        ("cautious", "balanced", "eager"),
    ),
    Setting(
        "doi_only",
        "Match by DOI only",
        "Merge only records that share a DOI. All others stay apart, even exact copies.",
        False,
        flag="--no-llm",
    ),
)

RULES = {
    **{rule.name: rule.reason for rule in rules.GROUNDS},
    **{rule.name: rule.reason for rule in (*doubts.WITH_IDENTIFIER, *doubts.WITHOUT_IDENTIFIER, doubts.OWN_PLACE)},
    **{veto.name: veto.reason for veto in (*vetoes.IN_KIND, *vetoes.IN_PUBLICATION)},
    **{judgement.rule: judgement.reason for judgement in (ASKED_AS_GROUP, DIFFERENT, NO_SHARED_DOI)},
    known_versions.RULE: known_versions.REASON,
}
_LEARNABLE = frozenset(("little-evidence", "other-authors", "other-venue", "other-year", "conflicting-details"))
"""Doubts that come of how a source writes its records. Whether titles differ in what matters takes a look at each."""
_COPIED_FIELDS = (
    *("title", "authors", "year", "journal", "volume", "issue", "pages", "article_number"),
    *("doi", "pmid", "isbn", "edition", "type", "abstract", "report_number", "patent_number"),
)
_BLOCKED = "Merging them would join two records that are distinct. "


class PaperMatcher(Matcher[Paper]):
    rules = RULES
    learnable = _LEARNABLE
    judge_guide = JUDGE_GUIDE
    method = (
        "matches DOIs and then compares titles, authors, years, venues, volumes, issues, pages, abstracts and other "
        "identifiers, by rules and a fitted score"
    )

    def __init__(self, score: Score | None = None) -> None:
        """Match with the shipped score, unless a benchmark gives another."""
        self._score = score

    def prepare(self, data: Data) -> Paper:
        return prepare(data)

    def prepare_all(self, records: Sequence[Data]) -> Iterable[Paper]:
        return prepare_all(records)

    def copy_key(self, item: Paper, settings: Settings) -> Hashable | None:
        if not item.doi and (settings["doi_only"] or not _is_identifiable(item)):
            return None
        own = item.notice, item.stage, item.is_abstract, item.series_id, item.registration
        address = item.data.get("url") if item.type == "webpage" else None
        return *map(item.data.get, _COPIED_FIELDS), *own, address

    def match(self, items: Sequence[Paper], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        # Imported here to keep numpy out of start-up.
        from webapp.kinds.papers.matching.search import search

        matches = search(items, job, self._score or shipped())
        return known_versions.with_linked_pairs(matches, items, lambda a, b: self.compare(a, b, job.settings))

    def conflict(self, a: Paper, b: Paper, settings: Settings) -> Conflict | None:
        applying = vetoes.IN_KIND if vetoes.same_identifier(a, b) else vetoes.IN_KIND + vetoes.IN_PUBLICATION
        veto = vetoes.first(applying, a, b)
        if veto:
            return Conflict(_BLOCKED + veto.reason)
        rule = "" if settings["versions"] == "merge" else vetoes.versions(a, b)
        if rule:
            return Conflict(_BLOCKED + RULES[rule], settings["versions"])
        if vetoes.differ(a.doi, b.doi) and best_wording(a, b).is_unlike:
            return Conflict(_BLOCKED + doubts.TWO_DOIS.reason, binds_models=False)
        if vetoes.have_two_arxiv_numbers(a, b):
            return Conflict(_BLOCKED + vetoes.TWO_ARXIV_NUMBERS, binds_models=False)
        return None

    def compare(self, a: Paper, b: Paper, settings: Settings) -> Judgement:
        comparison = Comparison(a, b, Context())
        if settings["doi_only"] and comparison.doi != "equal":
            return NO_SHARED_DOI._replace(evidence=comparison.evidence())
        score = self._score or shipped()
        judgement = known_versions.weighed(a, b, decide(comparison, settings, score), settings)
        return judgement if judgement.evidence else judgement._replace(evidence=comparison.evidence())

    def wide_pairs(self, items: Sequence[Paper], job: Job) -> Iterable[tuple[int, int]]:
        from webapp.kinds.papers.matching.blocking import wide_pairs

        return wide_pairs(items, job)


def _is_identifiable(paper: Paper) -> bool:
    """Whether the record says enough to have exact copies. Two that say only "Editorial, 2021" need not be one."""
    if paper.own_words or paper.pmid or paper.data.get("abstract"):
        return True
    volume, issue, pages, _ = paper.place
    return bool(volume and (pages.first or (issue and paper.title)))
