"""What a command tells of each file that it read, and of the outcome."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from webapp.audit.batches import Batch
from webapp.audit.log import logged_round, logged_stats
from webapp.audit.outcome import Outcome
from webapp.batch.intake import encoding_label
from webapp.cli.terminal import say
from webapp.common.controls import on_one_line
from webapp.common.phrases import counted, percent
from webapp.engine.types import without
from webapp.judges.answers import failure
from webapp.kinds.base import Kind

_PROBLEMS_SHOWN = 10
_SAMPLE_WIDTHS = 50, 24, 12, 24
"""The widths of the first key fields, so that a record takes one line."""


def show_check(batch: Batch) -> None:
    check = batch.check
    say(f"{batch.file}: {counted(batch.records, 'record')} ({batch.format})")
    if batch.records and check["fields"]:
        say("  Has: " + ", ".join(f"{name} {percent(share)}" for name, share in check["fields"].items()))
    for shown in check["sample"]:
        place, *values = shown.values()
        cells = [on_one_line(value)[:width] for value, width in zip(values, _SAMPLE_WIDTHS, strict=False)]
        if any(cells):
            say(f"  {place}: {' | '.join(cells)}")
    for advice in check.get("advice", ()):
        say(f"Note: {batch.file}: {advice}")
    if "letters" in check:
        say(f"Note: the encoding of {batch.file} was guessed to be {encoding_label(check['encoding'])}, which gives:")
        for line in check["letters"]:
            say(f"    {line}")
        say("  If the letters look wrong, name another with --encoding.")
    if check.get("guessed"):
        columns = ", ".join(f"{column!r} as {field}" for column, field in check["columns"].items())
        say(f"Note: {batch.file} was read by its column names alone: {columns}.")
        say('  Correct one with --map "COLUMN=FIELD", or ignore it with --map "COLUMN=".')
    for warning in check["warnings"]:
        say(f"Warning: {batch.file}: {warning}")
    for problem in batch.first_problems(_PROBLEMS_SHOWN):
        say(f"Warning: {batch.file}, {problem.place}: {problem.message}")
    if len(batch.problems) > _PROBLEMS_SHOWN:
        say(f"Warning: {batch.file} has {len(batch.problems):,} problems in all; the log lists them.")


def sum_up(kind: Kind, outcome: Outcome) -> None:
    counts = outcome.counts
    account = counts.account
    for note in (*outcome.run.notes, *kind.writer.warnings(outcome)):
        say(f"Note: {note}")
    for caveat in outcome.run.caveats:
        say(f"Warning: {caveat}")
    for one in account.present.searches:
        if one.differs:
            say(
                f"Warning: {one.search.name} reported {one.search.expected:,} results, and its files "
                f"hold {one.records:,}."
            )
    if kind.searched and account.present.searches:
        say("Searches: " + ", ".join(f"{one.search.name} ({one.records:,})" for one in account.present.searches) + ".")
    say(
        f"Records read: {account.records:,}. Duplicates merged: {account.duplicates:,}. Left: {account.papers:,}. "
        f"Pairs to review, kept apart: {counts.awaiting_review:,}."
    )
    for reason, papers in account.present.total.reasons.most_common():
        say(f"Set aside: {counted(papers, kind.noun)} ({reason}).")
    if account.set_aside and not account.is_update:
        say(f"Left to screen: {account.present.total.new:,}.")
    if account.is_update:
        total = account.present.total
        say(
            f"This update found {counted(total.identified, 'record')}: "
            f"{counted(total.new, 'new ' + kind.noun)} to screen."
        )
        _show_changes(kind, outcome)
    for known in account.known:
        say(f"{known.name}: the searches missed {len(account.missed(known)):,} of {len(known.clusters):,}.")
        aside = len(known.clusters & account.set_aside.keys())
        if aside:
            say(f"Warning: {aside:,} of those that they found {'is' if aside == 1 else 'are'} set aside.")


def _show_changes(kind: Kind, outcome: Outcome) -> None:
    changes = list(kind.searches.changes(outcome))
    if changes:
        papers = len({cluster.id for cluster, _ in changes})
        say(f"Of those screened before, {papers:,} {'has' if papers == 1 else 'have'} changed:")
    for cluster, change in changes[:_PROBLEMS_SHOWN]:
        say(f"  {change}: {kind.view.summary(kind.merger.keep(cluster, outcome.run.settings).data).title}")
    if len(changes) > _PROBLEMS_SHOWN:
        say("  changed_records.csv lists them all.")


def for_scripts(kind: Kind, outcome: Outcome, written: Iterable[Path]) -> dict[str, Any]:
    run = outcome.run
    summary: dict[str, Any] = {
        "kind": kind.name,
        "error": failure(run.facts) or None,
        "stats": logged_stats(outcome.counts),
        "files": [{"file": one.file, "records": one.records, "problems": len(one.problems)} for one in run.batches],
        "manifest": [line._asdict() for line in run.manifest],
    }
    if kind.searched:
        summary["rounds"] = list(map(logged_round, outcome.counts.account.rounds))
    summary["notes"] = [*run.notes, *run.caveats, *kind.writer.warnings(outcome)]
    summary["written"] = list(map(str, written))
    if "ingested" in run.facts:
        summary["ingested"] = run.facts["ingested"]
    report = run.facts.get("judging")
    if report and not report.get("earlier"):
        summary["judging"] = _in_brief(report)
    return summary


def _in_brief(report: dict[str, Any]) -> dict[str, Any]:
    """Leave to the log a judge's instructions, and what was sent and came back for each dead letter."""
    letters = [{key: one[key] for key in ("pairs", "trace", "lasting")} for one in report["dead_letters"]]
    return without(report, "instructions") | {"dead_letters": letters}
