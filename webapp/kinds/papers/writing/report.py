"""The identification numbers of PRISMA 2020, and a methods paragraph that says how they came about."""

from collections.abc import Iterator, Sequence
from math import ceil

from webapp.audit.outcome import Counts, Run
from webapp.audit.spot_check import SpotCheck
from webapp.kinds.base import Report
from webapp.plurals import counted

FIGURE = "prisma.svg"

_VERSIONS = {
    "merge": "were treated as one work, and the published or newest version was kept",
    "review": "were referred for manual review",
    "separate": "were kept as separate records",
}


def report(run: Run, counts: Counts) -> Report:
    rows, methods = list(_rows(run, counts)), " ".join(_methods(run, counts))
    return Report("PRISMA 2020: identification", rows, methods, FIGURE, (FIGURE, "prisma.csv", "dedup_report.md"))


def is_update(run: Run) -> bool:
    return any(batch.screened for batch in run.batches)


def left_to_screen(counts: Counts) -> int:
    return counts.clusters - counts.screened_clusters


def removals(counts: Counts) -> list[tuple[str, int]]:
    return [("rules", counts.joined_by_rule), ("a model", counts.joined_by_model), ("people", counts.joined_by_person)]


def _rows(run: Run, counts: Counts) -> Iterator[tuple[str, int]]:
    for source in counts.sources:
        yield f"Records identified from {source.source}", source.records
    yield "Records identified, in total", counts.records
    for judge, count in removals(counts):
        yield f"Duplicates removed by {judge}", count
    yield "Duplicates removed, in total", counts.removed
    if is_update(run):
        yield "Unique records screened before", counts.screened_clusters
    yield "Records left to screen", left_to_screen(counts)
    yield "Pairs awaiting review, counted as distinct", counts.awaiting_review


def _methods(run: Run, counts: Counts) -> Iterator[str]:
    sources = _listed([f"{source.source} (n = {source.records:,})" for source in counts.sources])
    yield f"The searches identified {counted(counts.records, 'record')}{f' from {sources}' if sources else ''}."
    if skipped := sum(problem.skipped for batch in run.batches for problem in batch.problems):
        yield f"A further {counted(skipped, 'record')} in the exported files could not be read."
    yield from _matching(run)
    if judged := run.facts.get("judged"):
        pairs_judged = counted(sum(judged.values()), "candidate pair")
        yield f"A language model or agent, logged as {_listed(list(judged))}, judged {pairs_judged}."
    if counts.pairs_decided_by_people:
        yield f"We decided {counted(counts.pairs_decided_by_people, 'pair')} of records manually."
    yield _removed(counts)
    if is_update(run):
        yield (
            f"Of these, {counts.screened_clusters:,} had been screened before, "
            f"leaving {counted(left_to_screen(counts), 'new record')} to screen."
        )
    if pairs := counts.awaiting_review:
        yield (
            f"At the time of writing, {counted(pairs, 'pair')} of possible duplicates had not been reviewed, "
            "and the records concerned were counted as distinct."
        )
    if counts.spot_check and counts.spot_check.judged:
        yield _spot_check(counts.spot_check)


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


def _removed(counts: Counts) -> str:
    left = counted(counts.clusters, "unique record")
    if not counts.removed:
        return f"No duplicates were removed, leaving {left}."
    shares = [f"{count:,} by {judge}" for judge, count in removals(counts) if count]
    how = " automatically" if counts.joined_by_rule == counts.removed else f" ({_listed(shares)})"
    verb = "was" if counts.removed == 1 else "were"
    return f"In all, {counted(counts.removed, 'duplicate')} {verb} removed{how}, leaving {left}."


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
