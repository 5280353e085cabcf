"""Writes dedup_report.md."""

import re
from collections.abc import Iterable, Iterator, Sequence

from webapp.audit.batches import Batch
from webapp.audit.outcome import Counts, Run
from webapp.common.controls import on_one_line
from webapp.engine.types import COUNTED_ROLES
from webapp.kinds.papers.writing.flow import printable
from webapp.kinds.papers.writing.report import report

_MOST_PROBLEMS = 50
# An underscore within a word is plain text already, and is common in file names.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")


def write_report(run: Run, counts: Counts) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in _lines(run, counts))


def _lines(run: Run, counts: Counts) -> Iterator[str]:
    numbers = report(run, counts)
    yield f"# Deduplication report\n\nTwinsift {run.version}, run {run.id}, finished {run.finished}."
    yield from (f"\n**Warning:** {_plain(caveat)}" for caveat in run.caveats)
    if numbers.to_do:
        yield "\n## Before you publish\n"
        yield from (f"- {_plain(task)}" for task in numbers.to_do)
    yield f"\n## {numbers.title}\n"
    yield from _table(("Item", "Count"), numbers.rows, numeric=1)
    yield f"\n## Methods\n\n{_plain(numbers.methods)}"
    for table in numbers.tables:
        yield f"\n## {_plain(table.title)}\n\n{table.note}\n"
        yield from _table(table.header, table.rows, numeric=sum(map(table.is_numeric, range(len(table.header)))))
    for one in counts.account.searches:
        if one.search.strategy:
            yield f"\n## Strategy: {_plain(one.search.name)}{f', {one.search.date}' * bool(one.search.date)}\n"
            yield from (f"    {line}" for line in printable(one.search.strategy).split("\n"))
    yield "\n## Files\n"
    files = (
        (batch.file, batch.source, batch.format, _use(run, batch), batch.sha256, batch.records, batch.skipped)
        for batch in run.batches
    )
    yield from _table(("File", "Search", "Format", "Counted as", "SHA-256", "Read", "Skipped"), files, numeric=2)
    if repeated := [line for line in run.manifest if line.status == "repeated"]:
        yield ""
        yield from (f"- {_plain(f'{line.file} was not counted: {line.reason}.')}" for line in repeated)
    yield "\n## Reading problems\n"
    yield from list(_problems(run)) or ["None."]
    if run.notes:
        yield "\n## Notes\n"
        yield from (f"- {_plain(note)}" for note in run.notes)


def _use(run: Run, batch: Batch) -> str:
    if batch.role not in COUNTED_ROLES:
        return "not counted"
    return "screened before" if run.is_earlier(batch) else "identified"


def _problems(run: Run) -> Iterator[str]:
    yield from (f"- {_plain(caveat)}" for caveat in run.caveats)
    for batch in run.batches:
        check = batch.check
        for warning in check.get("warnings", ()):
            yield "- " + _plain(f"{batch.file}{' (dismissed)' * (warning in check.get('dismissed', ()))}: {warning}")
        if "letters" in check:
            example = check["letters"][0]
            yield "- " + _plain(f"{batch.file}: Its encoding was guessed to be {check['encoding']}, as in “{example}”.")
        for problem in batch.first_problems(_MOST_PROBLEMS):
            where = ", ".join(filter(None, (batch.file, problem.place)))
            yield "- " + _plain(f"{where}{' (skipped)' if problem.skipped else ''}: {problem.message}")
        if more := len(batch.problems[_MOST_PROBLEMS:]):
            yield "- " + _plain(f"{batch.file}: {more:,} more, which the log lists.")


def _table(header: Sequence[str], rows: Iterable[Sequence[str | int]], numeric: int) -> Iterator[str]:
    """The last `numeric` columns are aligned to the right."""
    yield f"| {' | '.join(header)} |"
    yield "|---" * (len(header) - numeric) + "|--:" * numeric + "|"
    for row in rows:
        yield f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else _plain(cell) for cell in row)} |"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", on_one_line(text))
