"""Writes dedup_log.json."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webapp.audit.outcome import Batch, Outcome, Tally
from webapp.engine.clustering import Ruling
from webapp.engine.types import Record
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
            "stats": _stats(outcome.tally) | extras.get("stats", {}),
            **run.facts,
            "records": (_record(record, cluster) for record, cluster in outcome.records()),
            "decisions": map(_decision, outcome.rulings()),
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


def _stats(tally: Tally) -> dict[str, Any]:
    stats: dict[str, Any] = {
        "total_input": tally.records,
        "clusters": tally.clusters,
        "duplicates_removed": tally.removed,
        "removed_by": {"rule": tally.joined_by_rule, "model": tally.joined_by_model, "person": tally.joined_by_person},
        "awaiting_review": tally.awaiting_review,
        "sources": [source._asdict() for source in tally.sources],
    }
    if check := tally.spot_check:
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


def _decision(ruling: Ruling) -> dict[str, Any]:
    decision = ruling.decision
    judgement = decision.judgement
    logged = {
        "a": str(decision.a),
        "b": str(decision.b),
        "verdict": ruling.verdict,
        "by": decision.by,
        "rule": judgement.rule,
        "confidence": round(judgement.confidence, 4),
        "reason": judgement.reason,
        "evidence": [{"field": field, "level": level, "score": score} for field, level, score in judgement.evidence],
    }
    if ruling.verdict != judgement.verdict:
        logged["proposed"] = judgement.verdict
    if ruling.state in ("settled", "overruled"):
        logged["superseded"] = True
    optional = {"blocked_by": ruling.blocked_by, "relation": judgement.relation, "model": decision.model}
    return logged | {key: value for key, value in optional.items() if value}
