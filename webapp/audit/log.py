"""Writes dedup_log.json."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webapp.audit.account import Account, SearchCount, by_decider
from webapp.audit.batches import Batch
from webapp.audit.outcome import Counts, Outcome
from webapp.engine.types import LEARNED, Decision, Evidence, Record
from webapp.formats.json_writer import write_object

LOG_FILE = "dedup_log.json"
FORMAT = 1


def write_log(
    outcome: Outcome, extras: Mapping[str, Any], warnings: Sequence[str], searched: bool = False
) -> Iterator[bytes]:
    run = outcome.run
    return write_object(
        {
            "format": FORMAT,
            "kind": run.kind,
            "twinsift_version": run.version,
            "run": {"id": run.id, "started": run.started, "finished": run.finished, "seconds": run.seconds},
            "settings": dict(run.settings),
            "files": [_file(batch) for batch in run.batches],
            "unread_files": [unread._asdict() for unread in run.unread],
            "notes": [*run.notes, *run.caveats, *warnings],
            **(_searches(outcome.counts.account) if searched else {}),
            "stats": logged_stats(outcome.counts) | extras.get("stats", {}),
            **run.facts,
            "records": (_record(record, cluster) for record, cluster in outcome.records()),
            "decisions": map(logged_decision, outcome.decisions()),
            "history": outcome.actions(),
            **{key: value for key, value in extras.items() if key != "stats"},
        }
    )


def _file(batch: Batch) -> dict[str, Any]:
    return {
        "batch": batch.id,
        "file": batch.file,
        "source": batch.source,
        "format": batch.format,
        "sha256": batch.sha256,
        "screened": batch.screened,
        "records": batch.records,
        "skipped": sum(problem.skipped for problem in batch.problems),
        "problems": [problem._asdict() for problem in batch.problems],
        "check": batch.check,
    }


def logged_stats(counts: Counts) -> dict[str, Any]:
    stats: dict[str, Any] = {
        "total_input": counts.records,
        "clusters": counts.clusters,
        "duplicates_removed": counts.removed,
        "removed_by": by_decider(counts.account.removed_by),
        "removed_by_learning": counts.account.removed_by[LEARNED],
        "awaiting_review": counts.awaiting_review,
        "sources": [source._asdict() for source in counts.sources],
    }
    if check := counts.spot_check:
        stats["spot_check"] = check._asdict() | {"upper_bound": round(check.upper_bound, 6)}
    return stats


def _searches(account: Account) -> dict[str, Any]:
    def search(one: SearchCount) -> dict[str, Any]:
        files = [batch.id for batch in one.batches]
        return vars(one.search) | {"batches": files, "records": one.records, "papers": len(one.clusters)}

    rounds = [
        {"round": one.number, "date": one.date, **vars(one.total), "removed_by": by_decider(one.removed_by)}
        | {"databases_and_registers": vars(one.main), "other_methods": vars(one.other)}
        for one in account.rounds
    ]
    return {
        "searches": [search(one) | {"round": one.round, "only_here": one.only_here} for one in account.searches],
        "rounds": rounds,
        "known_papers": [search(one) | {"missed": list(map(str, account.missed(one)))} for one in account.known],
    }


def _record(record: Record, cluster: int) -> dict[str, Any]:
    return {
        "ref": str(record.id),
        "id": record.input_id,
        "source": record.source,
        "file": record.file,
        "batch": record.batch,
        "cluster": str(cluster),
        "data": record.data,
    }


def logged_decision(decision: Decision) -> dict[str, Any]:
    judgement = decision.judgement
    logged = {
        "a": str(decision.a),
        "b": str(decision.b),
        "verdict": decision.verdict,
        "by": decision.by,
        "rule": judgement.rule,
        "confidence": round(judgement.confidence, 4),
        "reason": judgement.reason,
        "evidence": list(map(_evidence, judgement.evidence)),
    }
    if decision.verdict != judgement.verdict:
        logged["proposed"] = judgement.verdict
    if decision.state in ("settled", "overruled"):
        logged["superseded"] = True
    optional = {"blocked_by": decision.blocked_by, "relation": judgement.relation, "model": judgement.model}
    return logged | {key: value for key, value in optional.items() if value}


def _evidence(evidence: Evidence) -> dict[str, Any]:
    field, level, score, weight = evidence
    logged = {"field": field, "level": level, "score": score}
    return logged if weight is None else logged | {"weight": weight}
