"""Turns the engine's decisions and clusters into rows, and rows back into decisions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from webapp.audit.outcome import Cluster
from webapp.engine.clustering import Clustering
from webapp.engine.types import Decision, Evidence, Judgement, Record, Settings
from webapp.kinds.base import Kind
from webapp.store.database import Row
from webapp.store.history import actions

SINGLE = 2.0
"""The `weakest` link of a cluster that has none, which sorts it after every merge."""
_MARK = "\x1f"


def tags(names: Iterable[str]) -> str:
    """A set of names as text, in which `tags([name])` can be searched for."""
    return _MARK + "".join(name + _MARK for name in sorted({name.replace(_MARK, " ") for name in names}))


def untag(text: str) -> list[str]:
    return text.split(_MARK)[1:-1]


def decision_row(run_id: int, position: int, one: Decision) -> dict[str, Any]:
    a, b, judgement, by, state, blocked_by = one
    return {
        "run_id": run_id,
        "id": position,
        "a": a,
        "b": b,
        "by": by,
        "model": judgement.model,
        "verdict": judgement.verdict,
        "rule": judgement.rule,
        "confidence": judgement.confidence,
        "reason": judgement.reason,
        "evidence": [tuple(evidence) for evidence in judgement.evidence],
        "relation": judgement.relation,
        "firm": judgement.firm,
        "state": state,
        "blocked_by": blocked_by,
        "skipped": 0,
    }


def decision_of(row: Row) -> Decision:
    evidence = tuple(Evidence(*one) for one in row.evidence)
    judgement = Judgement(
        row.verdict, row.rule, row.confidence, row.reason, evidence, row.relation, row.firm, model=row.model
    )
    return Decision(row.a, row.b, judgement, row.by, row.state, row.blocked_by)


def chooser(overrides: Iterable[Row]) -> Callable[[Sequence[Record]], Cluster]:
    """Makes clusters that carry people's choices of record and fields. The newest choice wins."""
    choices = defaultdict(list)
    for age, row in enumerate(overrides):
        if row.type in ("keep", "field"):
            choices[row.a].append((age, row.field, row.a))

    def choose(members: Sequence[Record]) -> Cluster:
        if len(members) == 1 or not choices:
            return Cluster(members)
        picks = {field: record for _, field, record in sorted(c for m in members for c in choices.get(m.id, ()))}
        return Cluster(members, picks.pop(None, None), picks)

    return choose


def cluster_rows(
    run_id: int,
    kind: Kind[Any],
    settings: Settings,
    records: Iterable[Record],
    clustering: Clustering,
    overrides: Sequence[Row],
) -> Iterator[dict[str, Any]]:
    """`records` are in id order."""
    members, links = defaultdict(list), defaultdict(list)
    for record in records:
        members[clustering.cluster_of(record.id)].append(record)
    for one in clustering.decisions:
        if one.state == "joined":
            links[clustering.cluster_of(one.a)].append(one.judgement)
    edited = set(map(clustering.cluster_of, actions.named_by(overrides)))
    choose = chooser(overrides)
    for cluster_id, its_members in members.items():
        if len(its_members) == 1:
            kept, data, weakest = its_members[0], its_members[0].data, SINGLE
        else:
            kept, data, _ = kind.merge(choose(its_members), settings)
            weakest = min((link.confidence for link in links.get(cluster_id, ())), default=1.0)
        summary = kind.summary(data)
        yield {
            "run_id": run_id,
            "id": cluster_id,
            "size": len(its_members),
            "kept": kept.id,
            "kept_source": kept.source,
            "sources": tags(source for member in its_members for source in member.sources),
            "rules": tags(link.rule for link in links.get(cluster_id, ())),
            "weakest": weakest,
            "year": summary.year,
            "warning": summary.warning,
            "edited": cluster_id in edited,
        }
