"""The identification numbers of PRISMA 2020, and a methods paragraph that says how they came about."""

from collections.abc import Iterator, Sequence
from math import ceil

from webapp.audit.outcome import Run, Tally
from webapp.audit.spot_check import SpotCheck
from webapp.kinds.base import Report
from webapp.plurals import counted

FIGURE = "prisma.svg"

_VERSIONS = {
    "merge": "were treated as one work, and the published or newest version was kept",
    "review": "were referred for manual review",
    "separate": "were kept as separate records",
}


def report(run: Run, tally: Tally) -> Report:
    rows, methods = list(_rows(run, tally)), " ".join(_methods(run, tally))
    return Report("PRISMA 2020: identification", rows, methods, FIGURE, (FIGURE, "prisma.csv", "dedup_report.md"))


def is_update(run: Run) -> bool:
    return any(batch.screened for batch in run.batches)


def left_to_screen(tally: Tally) -> int:
    return tally.clusters - tally.screened_clusters


def removals(tally: Tally) -> list[tuple[str, int]]:
    return [("rules", tally.joined_by_rule), ("a model", tally.joined_by_model), ("people", tally.joined_by_person)]


def _rows(run: Run, tally: Tally) -> Iterator[tuple[str, int]]:
    for source in tally.sources:
        yield f"Records identified from {source.source}", source.records
    yield "Records identified, in total", tally.records
    for judge, count in removals(tally):
        yield f"Duplicates removed by {judge}", count
    yield "Duplicates removed, in total", tally.removed
    if is_update(run):
        yield "Unique records screened before", tally.screened_clusters
    yield "Records left to screen", left_to_screen(tally)
    yield "Pairs awaiting review, counted as distinct", tally.awaiting_review


def _methods(run: Run, tally: Tally) -> Iterator[str]:
    sources = _listed([f"{source.source} (n = {source.records:,})" for source in tally.sources])
    yield f"The searches identified {counted(tally.records, 'record')}{f' from {sources}' if sources else ''}."
    if skipped := sum(problem.skipped for batch in run.batches for problem in batch.problems):
        yield f"A further {counted(skipped, 'record')} in the exported files could not be read."
    yield from _matching(run)
    if judged := run.facts.get("judged"):
        pairs_judged = counted(sum(judged.values()), "candidate pair")
        yield f"A language model or agent, logged as {_listed(list(judged))}, judged {pairs_judged}."
    if tally.pairs_decided_by_people:
        yield f"We decided {counted(tally.pairs_decided_by_people, 'pair')} of records manually."
    yield _removed(tally)
    if is_update(run):
        yield (
            f"Of these, {tally.screened_clusters:,} had been screened before, "
            f"leaving {counted(left_to_screen(tally), 'new record')} to screen."
        )
    if pairs := tally.awaiting_review:
        yield (
            f"At the time of writing, {counted(pairs, 'pair')} of possible duplicates had not been reviewed, "
            "and the records concerned were counted as distinct."
        )
    if tally.spot_check and tally.spot_check.judged:
        yield _spot_check(tally.spot_check)


def _matching(run: Run) -> Iterator[str]:
    settings = run.settings
    tool = f"Duplicates were identified with Twinsift {run.version}"
    if settings["doi_only"]:
        yield f"{tool}, by matching DOIs only."
    else:
        yield (
            f"{tool} (strictness: {settings['strictness']}), which matches DOIs and then compares titles, authors, "
            "years, venues, volumes, issues, pages, abstracts and other identifiers."
        )
        yield (
            "Preprints and their published versions, and updates of a Cochrane review, "
            f"{_VERSIONS[settings['versions']]}."
        )
    if preferred := settings["prefer_source"]:
        yield f"Among records of the same version, the one from {preferred} was kept where there was one."


def _removed(tally: Tally) -> str:
    left = counted(tally.clusters, "unique record")
    if not tally.removed:
        return f"No duplicates were removed, leaving {left}."
    shares = [f"{count:,} by {judge}" for judge, count in removals(tally) if count]
    how = " automatically" if tally.joined_by_rule == tally.removed else f" ({_listed(shares)})"
    verb = "was" if tally.removed == 1 else "were"
    return f"In all, {counted(tally.removed, 'duplicate')} {verb} removed{how}, leaving {left}."


def _spot_check(check: SpotCheck) -> str:
    unfinished = f" we checked {check.judged:,}, and" if check.judged < check.size else " checked manually,"
    # An upper bound is rounded up, so that it never claims more than the sample shows.
    bound = ceil(round(check.upper_bound * 1000, 6)) / 1000
    return (
        f"In a random sample of {check.size:,} of the {counted(check.population, 'automatic merge')} "
        f"(seed {check.seed}){unfinished} {check.wrong:,} {'was' if check.wrong == 1 else 'were'} wrong "
        f"(false-merge rate {check.rate:.1%}; one-sided 95% Clopper-Pearson upper bound {bound:.1%})."
    )


def _listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
