"""What the report says was looked up, and when."""

from collections import defaultdict
from collections.abc import Iterator

from webapp.audit.batches import Asked
from webapp.audit.outcome import Run
from webapp.common.phrases import listed
from webapp.kinds.base import ReportTable
from webapp.kinds.papers.references.types import RETRACTION_WATCH
from webapp.kinds.papers.writing.methods import spelled


def _asked(run: Run) -> list[tuple[str, Asked]]:
    return [one for batch in run.batches for one in batch.check.get("services", {}).items()]


def sentences(run: Run) -> Iterator[str]:
    days: dict[str, list[str]] = defaultdict(list)
    for service, asked in _asked(run):
        if asked["last"]:
            days[service] += asked["first"], asked["last"]
    listed_until = max(days.pop(RETRACTION_WATCH, [""]))
    if days:
        first, last = min(map(min, days.values())), max(map(max, days.values()))
        when = f"On {spelled(last)}" if first == last else f"Between {spelled(first)} and {spelled(last)}"
        yield (
            f"{when}, papers were looked up in {listed(list(days))}; those that were found had missing details "
            "filled in, and were checked for retractions and other notices."
        )
    if listed_until:
        yield (
            "Papers with a DOI or a PubMed ID were checked against the Retraction Watch database, with notices up to "
            f"{spelled(listed_until)}."
        )


def table(run: Run) -> Iterator[ReportTable]:
    rows = [
        (service, " to ".join(sorted({one["first"], one["last"]})), one["identifiers"], one["citations"], one["failed"])
        for service, one in _asked(run)
        if service != RETRACTION_WATCH
    ]
    if rows:
        header = "Service", "Date", "Identifiers", "Citations", "Could not be asked"
        note = "Each row is one service's part in one look-up. A paper that no service knows has not been checked."
        yield ReportTable("Look-ups", note, header, rows)
