"""Writes dedup_log.json."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webapp.audit.outcome import Batch, Counts, Outcome
from webapp.engine.types import Decision, Evidence, Record
from webapp.formats.json_writer import write_object

LOG_FILE = "dedup_log.json"
FORMAT = 1


def write_log(outcome: Outcome, extras: Mapping[str, Any], warnings: Sequence[str]) -> Iterator[bytes]:
    run = outcome.run
    return write_object(
        {
            "format": FORMAT,
            "kind": run.kind,
            "twinsift_version": run.version,
            "run": {"id": run.id, "started": run.started, "finished": run.finished, "seconds": run.seconds},
            "settings": dict(run.settings),
            "files": [_file(batch) for batch in run.batches],
            "notes": [*run.notes, *warnings],
            "stats": _stats(outcome.counts) | extras.get("stats", {}),
            **run.facts,
            "records": (_record(record, cluster) for record, cluster in outcome.records()),
            "decisions": map(_decision, outcome.decisions()),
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
    }


def _stats(counts: Counts) -> dict[str, Any]:
    stats: dict[str, Any] = {
        "total_input": counts.records,
        "clusters": counts.clusters,
        "duplicates_removed": counts.removed,
        "removed_by": {
            "rule": counts.joined_by_rule,
            "model": counts.joined_by_model,
            "person": counts.joined_by_person,
        },
        "awaiting_review": counts.awaiting_review,
        "sources": [source._asdict() for source in counts.sources],
    }
    if check := counts.spot_check:
        stats["spot_check"] = check._asdict() | {"upper_bound": round(check.upper_bound, 6)}
    return stats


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


def _decision(decision: Decision) -> dict[str, Any]:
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
    return {key: value for key, value in evidence._asdict().items() if key != "weight" or value is not None}
