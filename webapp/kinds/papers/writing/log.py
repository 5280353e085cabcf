"""The keys of the log that existing literature pipelines read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from webapp.audit.account import Link, removing
from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.groups import Groups
from webapp.engine.types import AMBIGUOUS_RULE, CONFIDENCE, COPY_RULE, Data, Decision, Judgement, Record
from webapp.kinds.papers import merging

_SAID_SAME = ("model-same", AMBIGUOUS_RULE)
_SECOND_OPINION = "model-second-opinion"


def log_extras(outcome: Outcome) -> dict[str, Any]:
    by_doi = Groups()
    links: list[Link] = []
    asked = 0
    for decision in outcome.decisions():
        a, b, by = decision.a, decision.b, decision.by
        if by == "model":
            asked += 1
        elif decision.verdict == "merge" and not by_doi.together(a, b) and _is_by_doi(decision, outcome):
            by_doi.join(a, b)
            links.append((a, b, by))
    account = outcome.counts.account
    removed_by_doi = len(list(removing(links, account.counted_records)))
    return {
        "doi_merges": _doi_merges(outcome, by_doi),
        "llm_merges": _llm_merges(outcome) if asked else [],
        "stats": {
            "total_input": account.records,
            "after_doi_dedup": account.records - removed_by_doi,
            "after_llm_dedup": account.papers,
            "llm_pairs_checked": asked,
        },
    }


def _is_by_doi(decision: Decision, outcome: Outcome) -> bool:
    """Whether a merge rests on a DOI. Exact copies are linked before DOIs are compared, but count if they have one."""
    a, b, judgement = decision.a, decision.b, decision.judgement
    if judgement.rule == COPY_RULE:
        doi: str = outcome.record(a).data["doi"]
        return bool(doi) and doi == outcome.record(b).data["doi"]
    return judgement.rule.startswith("same-doi")


def _doi_merges(outcome: Outcome, by_doi: Groups) -> Iterator[Data]:
    for cluster in map(Cluster.counted, outcome.clusters()):
        if len(cluster.members) == 1:
            continue
        groups: dict[int, list[Record]] = defaultdict(list)
        for member in cluster.members:
            groups[by_doi.of(member.id)].append(member)
        for group in groups.values():
            if len(group) > 1:
                part = cluster if len(groups) == 1 else cluster._replace(members=group, memo=None)
                yield {
                    "doi": group[0].data["doi"],
                    "merged_records": [{"title": member.data["title"], "source": member.source} for member in group],
                    "winner": _winner(part, outcome),
                }


def _winner(cluster: Cluster, outcome: Outcome) -> Data:
    members = merging.kept_first(cluster, outcome.run.settings)
    title = merging.merge(cluster, members, outcome.run.settings).data["title"]
    return {"title": title, "sources": merging.sources(members)}


def _llm_merges(outcome: Outcome) -> Iterator[Data]:
    for decision in outcome.decisions():
        if decision.by == "model":
            yield _llm_merge(decision, outcome)


def _confidence_word(judgement: Judgement) -> str:
    if judgement.rule == _SECOND_OPINION:
        return "low"
    # On a pair for review, `confidence` is the chance that they are the same; the model's own is in the evidence.
    own = next((one.score for one in judgement.evidence if one.field == "model" and one.score is not None), None)
    confidence = judgement.confidence if own is None else own
    return min(CONFIDENCE, key=lambda word: abs(CONFIDENCE[word] - confidence))


def _llm_merge(decision: Decision, outcome: Outcome) -> Data:
    a, b, judgement = decision.a, decision.b, decision.judgement
    entry: Data = {
        "paper_a": outcome.record(a).data["title"],
        "paper_b": outcome.record(b).data["title"],
        "decision": "yes" if judgement.rule in _SAID_SAME else "no",
        "confidence": _confidence_word(judgement),
        "rationale": judgement.reason,
    }
    if entry["decision"] == "yes":
        together = decision.state in ("joined", "agrees", "settled", "overruled")
        entry["merged_into"] = _winner(outcome.cluster_of(a), outcome)["title"] if together else None
    return entry | {"a": str(a), "b": str(b), "model": judgement.model}
