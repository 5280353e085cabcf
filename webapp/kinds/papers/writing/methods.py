"""The methods paragraph: what was searched, and how the duplicates were removed."""

from collections.abc import Iterator
from datetime import date

from webapp.audit.account import by_decider
from webapp.audit.outcome import Counts, Run
from webapp.audit.rounds import RoundCount, SearchCount
from webapp.audit.searches import KNOWN_PAPERS
from webapp.audit.spot_check import SpotCheck
from webapp.common.phrases import counted, listed
from webapp.engine.types import LEARNED
from webapp.kinds.papers.merging import source_ranking

DECIDERS = {"rule": "rules", "model": "a model", "person": "people"}
_VERSIONS = {
    "merge": "were treated as one work, and the published or newest version was kept",
    "review": "were referred for manual review",
    "separate": "were kept as separate records",
}
_MONTHS = "January February March April May June July August September October November December"


def methods(run: Run, counts: Counts) -> str:
    return " ".join(
        [
            *_identified(run, counts),
            *_matching(run, counts),
            *_deciding(run, counts),
            *_removed(counts),
            *_checked(counts),
        ]
    )


def spelled(day: str) -> str:
    """In English, whatever the computer's language is."""
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {_MONTHS.split()[parsed.month - 1]} {parsed.year}"


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def _identified(run: Run, counts: Counts) -> Iterator[str]:
    account, present = counts.account, counts.account.present
    main = [one for one in present.searches if one.search.is_main]
    other = [one for one in present.searches if not one.search.is_main]
    dates = {one.search.date for one in main}
    one_day = next(iter(dates)) if len(dates) == 1 else ""
    subject = "The searches"
    if account.is_update:
        earlier = sum(one.total.new for one in account.rounds[:-1])
        aside = sum(one.total.set_aside for one in account.rounds[:-1])
        besides = f" to screen, after {aside:,} had been set aside" if aside else ""
        yield f"Earlier searches had yielded {counted(earlier, 'unique record')}{besides}."
        if fewer := account.no_longer_apart:
            yield f"Of those, {fewer:,} {'has' if fewer == 1 else 'have'} since been merged with another, or withdrawn."
        subject = "The updated searches"
        if present.date and not any(dates):
            # It is the day on which the update was started, which need not be the day of any search.
            subject = f"The update of {spelled(present.date)}"
    when = f", run on {spelled(one_day)}," if one_day else ""
    sources = f" from {listed([_search(one, dated=not one_day) for one in main])}" if main else ""
    found = present.main.identified - present.carried_over
    yield f"{subject}{when} identified {counted(found, 'record')}{sources}."
    for one in main:
        if parts := [f"{database} (n = {records:,})" for database, records in one.by_database]:
            yield f"The records from {one.search.name} came from {listed(parts)}."
    if other:
        sources = listed([_search(one, dated=True) for one in other])
        yield f"Other methods identified {counted(present.other.identified, 'record')}: {sources}."
    for one in present.searches:
        if one.differs:
            reported = counted(one.search.expected or 0, "result")
            yield f"{one.search.name} reported {reported}, but its export held {one.records:,}."
    if carried := present.carried_over:
        yield (
            f"A further {counted(carried, 'record')} {_were(carried)} carried over from earlier searches, "
            "not having been screened then."
        )
    if skipped := sum(batch.skipped for batch in run.batches if batch.search.round == present.number):
        yield f"A further {counted(skipped, 'record')} in the exported files could not be read."
    if unread := len(run.unread):
        yield f"{counted(unread, 'exported file')} had not been read, and {'is' if unread == 1 else 'are'} not counted."


def _search(one: SearchCount, dated: bool) -> str:
    search = one.search
    origin = [search.database] if search.database not in search.name and not one.by_database else []
    origin += [f"via {search.platform}"] if search.platform not in search.name else []
    day = f"searched on {spelled(search.date)}" if dated and search.date else ""
    return f"{search.name} ({'; '.join(filter(None, (' '.join(origin), day, f'n = {one.records:,}')))})"


def _matching(run: Run, counts: Counts) -> Iterator[str]:
    settings = run.settings
    tool = f"Duplicates were identified with Twinsift {run.version}"
    if settings["doi_only"]:
        yield f"{tool}, by matching DOIs only."
    else:
        yield f"{tool} (strictness: {settings['strictness']}), which {run.method}."
        overridden = any(counts.effort) and settings["versions"] != "review"
        yield (
            "Preprints and their published versions, and updates of a Cochrane review, "
            f"{_VERSIONS[settings['versions']]}{', unless we decided otherwise' * overridden}."
        )
    if ranking := source_ranking(settings):
        yield f"Among records of the same version, we preferred those from {', then '.join(ranking)}."


def _deciding(run: Run, counts: Counts) -> Iterator[str]:
    overall = ", over all rounds" * counts.account.is_update
    if judged := run.facts.get("judged"):
        pairs = counted(sum(judged.values()), "candidate pair")
        yield f"A language model or agent, logged as {listed(list(judged))}, judged {pairs}{overall}."
    one_by_one, in_bulk = counts.effort
    if one_by_one:
        yield f"We made {counted(one_by_one, 'decision')} on records manually{overall}."
    if in_bulk:
        yield f"We decided {counted(in_bulk, 'pair')} in bulk, by rule or by confidence{overall}."


def _removed(counts: Counts) -> Iterator[str]:
    present = counts.account.present
    total = present.total
    yield _duplicates(present, counts.account.is_update)
    removals = [f"{total.screened_before:,} had been screened before"] if counts.account.is_update else []
    if total.set_aside_before:
        removals.append(f"{total.set_aside_before:,} had been set aside in an earlier round")
    if total.set_aside:
        reasons = "; ".join(f"“{reason}”, n = {records:,}" for reason, records in total.reasons.most_common())
        removals.append(f"{total.set_aside:,} {_were(total.set_aside)} removed before screening ({reasons})")
    if removals:
        left = counted(total.new, "new record" if counts.account.is_update else "record")
        yield f"Of these, {listed(removals)}, leaving {left} to screen."
    if present.other.identified:
        yield (
            f"Of the records to screen, {present.main.new:,} came from databases and registers, "
            f"and {present.other.new:,} from other methods alone."
        )
    if learned := present.removed_by[LEARNED]:
        yield f"Of the automatic merges, {learned:,} rested on the match score as recalibrated on our own answers."
    if pairs := counts.awaiting_review:
        yield (
            f"At the time of writing, {counted(pairs, 'pair')} of possible duplicates had not been reviewed, "
            "and the records concerned were counted as distinct."
        )


def _duplicates(one: RoundCount, is_update: bool) -> str:
    total = one.total
    left = counted(total.papers, "unique record")
    if not total.duplicates:
        return f"{'Within the update, no' if is_update else 'No'} duplicates were removed, leaving {left}."
    removed = by_decider(one.removed_by)
    shares = [f"{count:,} by {DECIDERS[decider]}" for decider, count in removed.items() if count]
    how = f" ({listed(shares)})" if removed["model"] or removed["person"] else " automatically"
    scope = "Within the update" if is_update else "In all"
    return f"{scope}, {counted(total.duplicates, 'duplicate')} {_were(total.duplicates)} removed{how}, leaving {left}."


def _checked(counts: Counts) -> Iterator[str]:
    is_update = counts.account.is_update
    if counts.spot_check and counts.spot_check.judged:
        yield from _spot_check(counts.spot_check, is_update)
    if counts.spot_check and (replaced := counts.spot_check.replaced):
        yield f"{counted(replaced, 'earlier sample')} of the merges had been checked, and {_were(replaced)} replaced."
    for known in counts.account.known:
        wanted = len(known.clusters)
        found = wanted - len(counts.account.missed(known))
        named = f" in the set “{known.name}”" * (known.name != KNOWN_PAPERS)
        searches = "The searches of all rounds" if is_update else "The searches"
        yield f"{searches} retrieved {found:,} of the {counted(wanted, 'known paper')}{named}."


def _spot_check(check: SpotCheck, is_update: bool) -> Iterator[str]:
    unfinished = f" we checked {check.judged:,}, and" if check.judged < check.size else " checked manually,"
    of_run = " of an earlier run" if check.earlier_run else " of all rounds" * is_update
    yield (
        f"In a random sample of {check.size:,} of the {counted(check.population, 'automatic merge')}{of_run} "
        f"(seed {check.seed}){unfinished} {check.wrong:,} {_were(check.wrong)} wrong "
        f"(false-merge rate {check.rate:.1%}; one-sided 95% Clopper-Pearson upper bound {check.stated_bound})."
    )
    if check.wrong:
        yield f"We undid the wrong {'merge' if check.wrong == 1 else 'merges'}."
    if check.earlier_run:
        yield "The files or settings have changed since that sample was drawn."
