"""dedup.json, and the counts that the command reports."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from webapp.audit.outcome import Outcome
from webapp.engine.types import Decision, Record
from webapp.formats.json_writer import write_object
from webapp.kinds.findings.record import evidence_of, parse_location, text_of, value_of, verdict_of

_REASONS_SHOWN = 3


class Totals(NamedTuple):
    canonical: int
    merged: int
    """Findings that were folded into a canonical one."""
    cross_referenced: int
    """Canonical findings that have cross references."""

    @property
    def commit_message(self) -> str:
        total = self.canonical + self.merged
        return f"review: deduplication — {self.canonical} canonical issues from {total} total confirmed"


def canonical(members: Sequence[Record]) -> Record:
    """The member to keep: a confirmed one, with the most evidence, then the narrowest location, then the first path."""

    def rank(record: Record) -> tuple[bool, int, float, int, str]:
        lines, evidence = parse_location(value_of(record.data, "location")).lines, evidence_of(record.data)
        width = lines.last - lines.first if lines else math.inf
        return verdict_of(record.data) != "confirmed", -len(evidence), width, -len("".join(evidence)), _path(record)

    return min(_newest(members).values(), key=rank)


def counts(outcome: Outcome) -> Totals:
    clusters, references = _document(outcome)
    return Totals(len(clusters), sum(len(cluster["members"]) - 1 for cluster in clusters), len(references))


def write(outcome: Outcome) -> Iterator[bytes]:
    clusters, references = _document(outcome)
    return write_object({"clusters": clusters, "cross_references": references})


def superseded(outcome: Outcome) -> list[str]:
    """The paths whose older finding stands in another cluster than the newest, and so is not in dedup.json."""
    clusters = {(_path(record), cluster) for record, cluster in outcome.records()}
    return sorted(path for path, uses in Counter(path for path, _ in clusters).items() if uses > 1)


def _path(record: Record) -> str:
    return text_of(record.data, "path")


def _newest(records: Iterable[Record]) -> dict[str, Record]:
    """The last record of each path. A folder holds one finding, even if it came in several batches."""
    return {_path(record): record for record in records}


def _document(outcome: Outcome) -> tuple[list[dict[str, Any]], dict[str, list[str]]]:
    cluster_of = {record.id: cluster for record, cluster in outcome.records()}
    current = {record.id for record in _newest(record for record, _ in outcome.records()).values()}
    heads: dict[int, str] = {}
    paths: dict[int, list[str]] = {}
    for cluster in outcome.clusters():
        members = [member for member in cluster.members if member.id in current]
        if not members:
            continue
        paths[cluster.id] = sorted(map(_path, members))
        chosen = next((_path(member) for member in cluster.members if member.id == cluster.chosen), "")
        heads[cluster.id] = chosen if chosen in paths[cluster.id] else _path(canonical(members))

    reasons: dict[int, dict[str, None]] = defaultdict(dict)
    related: dict[str, set[str]] = defaultdict(set)
    for decision in outcome.decisions():
        a, b = cluster_of[decision.a], cluster_of[decision.b]
        if decision.state == "joined":
            reasons[a][decision.judgement.reason] = None
        elif a != b and a in heads and b in heads and _relates(decision):
            related[heads[a]].add(heads[b])
            related[heads[b]].add(heads[a])

    clusters = [
        {"canonical": head, "members": paths[id_], "reason": _reason(list(reasons[id_]), len(paths[id_]))}
        for id_, head in sorted(heads.items(), key=lambda entry: entry[1])
    ]
    return clusters, {path: sorted(related[path]) for path in sorted(related)}


def _relates(decision: Decision) -> bool:
    """Whether a decision makes a cross reference. A pair that awaits review does, and so does an undone merge."""
    return decision.by == "rule" and (decision.judgement.verdict != "separate" or bool(decision.judgement.relation))


def _reason(reasons: Sequence[str], size: int) -> str:
    if size == 1:
        return "Singleton"
    return " ".join(reasons[:_REASONS_SHOWN]) or "A person marked these findings as the same."
