"""Writes dedup_log.json."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webapp.audit.account import Account, by_decider
from webapp.audit.batches import Batch
from webapp.audit.fates import Fate
from webapp.audit.outcome import Counts, Outcome, Run
from webapp.audit.rounds import RoundCount, SearchCount
from webapp.engine.types import LEARNED, Decision, Evidence, Record
from webapp.formats.json_writer import write_object

LOG_FILE = "dedup_log.json"
FORMAT = 1


def write_log(
    outcome: Outcome, extras: Mapping[str, Any], warnings: Sequence[str], searched: bool = False
) -> Iterator[bytes]:
    """Stream the log. `extras` are the kind's own keys. Only a kind that is `searched` has rounds and fates."""
    run = outcome.run
    account = outcome.counts.account
    log: dict[str, Any] = {
        "format": FORMAT,
        "kind": run.kind,
        "twinsift_version": run.version,
        # Near the start, where a later command looks for it without reading the rest.
        "outputs": [written._asdict() for written in run.outputs],
        "run": {"id": run.id, "started": run.started, "finished": run.finished, "seconds": run.seconds},
        "settings": dict(run.settings),
        "manifest": [line._asdict() for line in run.manifest],
        "files": [_file(batch, run.is_earlier(batch)) for batch in run.batches],
        "unread_files": [{"file": line.file, "cause": line.reason} for line in run.unread],
        "notes": [*run.notes, *run.caveats, *warnings],
    }
    if searched:
        log |= _searches(account)
        log["set_aside"] = _set_aside(run, account)
    log["stats"] = logged_stats(outcome.counts) | extras.get("stats", {})
    log |= run.facts
    record_fates = account.record_fates if searched else {}
    log["records"] = (_record(record, cluster, record_fates.get(record.id)) for record, cluster in outcome.records())
    log["decisions"] = map(logged_decision, outcome.decisions())
    log["history"] = outcome.actions()
    log |= {key: value for key, value in extras.items() if key != "stats"}
    return write_object(log)


def _file(batch: Batch, is_earlier: bool) -> dict[str, Any]:
    return {
        "batch": batch.id,
        "file": batch.file,
        "source": batch.source,
        "format": batch.format,
        "sha256": batch.sha256,
        "role": batch.role,
        "screened": is_earlier,
        "records": batch.records,
        "skipped": batch.skipped,
        "problems": [problem._asdict() for problem in batch.problems],
        "check": batch.check,
    }


def logged_stats(counts: Counts) -> dict[str, Any]:
    account = counts.account
    stats: dict[str, Any] = {
        "total_input": account.records,
        "clusters": account.papers,
        "duplicates_removed": account.duplicates,
        "removed_by": by_decider(account.removed_by),
        "removed_by_learning": account.removed_by[LEARNED],
        "set_aside": len(account.set_aside),
        "awaiting_review": counts.awaiting_review,
        "sources": [source._asdict() for source in account.sources],
    }
    check = counts.spot_check
    if check:
        stats["spot_check"] = check._asdict() | {"upper_bound": round(check.upper_bound, 6)}
    return stats


def _searches(account: Account) -> dict[str, Any]:
    def search(one: SearchCount) -> dict[str, Any]:
        counts = {"batches": one.batches, "records": one.records, "papers": one.papers, "databases": one.databases}
        return one.search.details | counts

    return {
        "searches": [search(one) | {"round": one.search.round, "only_here": one.only_here} for one in account.searches],
        "rounds": list(map(logged_round, account.rounds)),
        "known_papers": [search(one.count) | {"missed": list(map(str, account.missed(one)))} for one in account.known],
    }


def _set_aside(run: Run, account: Account) -> dict[str, Any]:
    papers = [{"cluster": str(cluster), **why._asdict()} for cluster, why in account.set_aside.items()]
    return {"rules": list(run.aside_rules), "papers": papers}


def logged_round(one: RoundCount) -> dict[str, Any]:
    return {
        "round": one.number,
        "name": one.name,
        "date": one.date,
        "closed": one.closed,
        **vars(one.total),
        "carried_over": one.carried_over,
        "removed_by": by_decider(one.removed_by),
        "databases_and_registers": vars(one.main),
        "other_methods": vars(one.other),
    }


def _record(record: Record, cluster: int, fate: Fate | None) -> dict[str, Any]:
    logged: dict[str, Any] = {
        "ref": str(record.id),
        "id": record.input_id,
        "source": record.source,
        "file": record.file,
        "batch": record.batch,
        "cluster": str(cluster),
    }
    if fate:
        logged["fate"] = fate
    logged["data"] = record.data
    if record.loan:
        logged["loan"] = record.loan
    return logged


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
