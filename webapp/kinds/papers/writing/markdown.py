"""Writes dedup_report.md."""

import re
from collections.abc import Iterable, Iterator, Sequence

from webapp.audit.outcome import Counts, Run
from webapp.controls import on_one_line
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
    yield f"\n## {numbers.title}\n"
    yield from _table(("Item", "Count"), numbers.rows, numeric=1)
    yield f"\n## Methods\n\n{_plain(numbers.methods)}"
    for table in numbers.tables:
        yield f"\n## {_plain(table.title)}\n\n{table.note}\n"
        yield from _table(table.header, table.rows, numeric=3)
    for one in counts.account.searches:
        if one.search.strategy:
            yield f"\n## Strategy: {_plain(one.search.name)}{f', {one.search.date}' * bool(one.search.date)}\n"
            yield from (f"    {line}" for line in printable(one.search.strategy).split("\n"))
    earlier = ", those of earlier rounds too, so these are not the update's PRISMA numbers" * counts.account.is_update
    yield f"\n## Sources\n\nOver all files{earlier}. A paper counts as kept under the source of its kept record.\n"
    sources = ((source.source, source.records, source.removed, source.kept) for source in counts.sources)
    yield from _table(("Source", "Identified", "Removed", "Kept"), sources, numeric=3)
    yield "\n## Files\n"
    files = (
        (
            *(batch.file, batch.source, batch.format, "yes" if batch.screened else "no", batch.sha256),
            *(batch.records, sum(problem.skipped for problem in batch.problems)),
        )
        for batch in run.batches
    )
    yield from _table(("File", "Source", "Format", "Screened before", "SHA-256", "Read", "Skipped"), files, numeric=2)
    yield "\n## Reading problems\n"
    yield from list(_problems(run)) or ["None."]
    if run.notes:
        yield "\n## Notes\n"
        yield from (f"- {_plain(note)}" for note in run.notes)


def _problems(run: Run) -> Iterator[str]:
    yield from (f"- {_plain(caveat)}" for caveat in run.caveats)
    for batch in run.batches:
        yield from ("- " + _plain(f"{batch.file}: {warning}") for warning in batch.check.get("warnings", ()))
        for problem in batch.problems[:_MOST_PROBLEMS]:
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
