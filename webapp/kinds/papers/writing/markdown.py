"""Writes dedup_report.md."""

import re
from collections.abc import Iterable, Iterator, Sequence

from webapp.audit.batches import Batch
from webapp.audit.outcome import Counts, Run
from webapp.common.controls import on_one_line, printable
from webapp.engine.types import COUNTED_ROLES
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
        yield from map(_bullet, numbers.to_do)
    yield f"\n## {numbers.title}\n"
    yield from _table(("Item", "Count"), numbers.rows, numeric=1)
    yield f"\n## Methods\n\n{_plain(numbers.methods)}"
    for table in numbers.tables:
        yield f"\n## {_plain(table.title)}\n\n{table.note}\n"
        yield from _table(table.header, table.rows, numeric=sum(map(table.is_numeric, range(len(table.header)))))
    yield from _strategies(counts)
    yield from _files(run)
    yield "\n## Reading problems\n"
    yield from list(_problems(run)) or ["None."]
    if run.notes:
        yield "\n## Notes\n"
        yield from map(_bullet, run.notes)


def _strategies(counts: Counts) -> Iterator[str]:
    for one in counts.account.searches:
        search = one.search
        if search.strategy:
            day = f", {search.date}" if search.date else ""
            yield f"\n## Strategy: {_plain(search.name)}{day}\n"
            yield from (f"    {line}" for line in printable(search.strategy).split("\n"))


def _files(run: Run) -> Iterator[str]:
    yield "\n## Files\n"
    rows = (
        (batch.file, batch.source, batch.format, _use(run, batch), batch.sha256, batch.records, batch.skipped)
        for batch in run.batches
    )
    yield from _table(("File", "Search", "Format", "Counted as", "SHA-256", "Read", "Skipped"), rows, numeric=2)
    repeated = [line for line in run.manifest if line.status == "repeated"]
    if repeated:
        yield ""
        yield from (_bullet(f"{line.file} was not counted: {line.reason}.") for line in repeated)


def _use(run: Run, batch: Batch) -> str:
    if batch.role not in COUNTED_ROLES:
        return "not counted"
    return "screened before" if run.is_earlier(batch) else "identified"


def _problems(run: Run) -> Iterator[str]:
    yield from map(_bullet, run.caveats)
    for batch in run.batches:
        check = batch.check
        for warning in check.get("warnings", ()):
            dismissed = " (dismissed)" if warning in check.get("dismissed", ()) else ""
            yield _bullet(f"{batch.file}{dismissed}: {warning}")
        if "letters" in check:
            example = check["letters"][0]
            yield _bullet(f"{batch.file}: Its encoding was guessed to be {check['encoding']}, as in “{example}”.")
        for problem in batch.first_problems(_MOST_PROBLEMS):
            where = ", ".join(filter(None, (batch.file, problem.place)))
            yield _bullet(f"{where}{' (skipped)' if problem.skipped else ''}: {problem.message}")
        more = len(batch.problems) - _MOST_PROBLEMS
        if more > 0:
            yield _bullet(f"{batch.file}: {more:,} more, which the log lists.")


def _table(header: Sequence[str], rows: Iterable[Sequence[str | int]], numeric: int) -> Iterator[str]:
    """The lines of a table, whose last `numeric` columns are aligned to the right."""
    yield f"| {' | '.join(header)} |"
    yield "|---" * (len(header) - numeric) + "|--:" * numeric + "|"
    for row in rows:
        cells = [f"{cell:,}" if isinstance(cell, int) else _plain(cell) for cell in row]
        yield f"| {' | '.join(cells)} |"


def _bullet(text: str) -> str:
    return f"- {_plain(text)}"


def _plain(text: str) -> str:
    """The text on one line, with whatever Markdown would take for markup escaped."""
    return _MARKUP.sub(r"\\\g<0>", on_one_line(text))
