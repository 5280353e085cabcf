"""The methods paragraph: what was searched, how the duplicates were removed, and what was looked up."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from webapp.audit.account import Account, by_decider
from webapp.audit.batches import Asked
from webapp.audit.fates import Fate
from webapp.audit.outcome import Counts, Run
from webapp.audit.rounds import RoundCount, SearchCount
from webapp.audit.searches import KNOWN_PAPERS
from webapp.audit.spot_check import SpotCheck
from webapp.common.phrases import counted, listed, percent
from webapp.engine.types import LEARNED
from webapp.kinds.papers.merging import source_ranking
from webapp.kinds.papers.references.types import RETRACTION_WATCH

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
            *_earlier_rounds(counts.account),
            *_main_searches(counts.account),
            *_other_methods(counts.account.present),
            *_differences(run, counts.account.present),
            *_matching(run, counts),
            *_deciding(run, counts),
            *_removed(counts),
            *_checked(counts),
            *_looked_up(run),
        ]
    )


def spelled(day: str) -> str:
    """A day in words, in English whatever the computer's language is."""
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {_MONTHS.split()[parsed.month - 1]} {parsed.year}"


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def _have(count: int) -> str:
    return "has" if count == 1 else "have"


def _earlier_rounds(account: Account) -> Iterator[str]:
    if not account.is_update:
        return
    earlier = sum(one.total.new for one in account.rounds[:-1])
    aside = sum(one.total.set_aside for one in account.rounds[:-1])
    besides = f" to screen, after {aside:,} had been set aside" if aside else ""
    yield f"Earlier searches had yielded {counted(earlier, 'unique record')}{besides}."
    fewer = account.no_longer_apart
    if fewer:
        those = "those to screen" if aside else "those"
        yield f"Of {those}, {fewer:,} {_have(fewer)} since been merged with another, or withdrawn."
    back = aside - len(account.clusters_with(Fate.SET_ASIDE_BEFORE))
    if back:
        yield f"Of those set aside, {back:,} {_have(back)} since been brought back, merged with another, or withdrawn."


def _main_searches(account: Account) -> Iterator[str]:
    """What the present round found in databases and registers."""
    present = account.present
    main = [one for one in present.searches if one.search.is_main]
    dates = {one.search.date for one in main}
    if not account.is_update:
        subject = "The searches"
    elif present.date and not any(dates):
        # It is the day on which the update was started, which need not be the day of any search.
        subject = f"The update of {spelled(present.date)}"
    else:
        subject = "The updated searches"
    one_day = next(iter(dates)) if len(dates) == 1 else ""
    when = f", run on {spelled(one_day)}," if one_day else ""
    sources = f" from {listed([_search(one, dated=not one_day) for one in main])}" if main else ""
    found = present.main.identified - present.carried_over
    yield f"{subject}{when} identified {counted(found, 'record')}{sources}."
    for one in main:
        parts = [f"{database} (n = {records:,})" for database, records in one.by_database]
        if parts:
            yield f"The records from {one.search.name} came from {listed(parts)}."


def _other_methods(present: RoundCount) -> Iterator[str]:
    sources = [_search(one, dated=True) for one in present.searches if not one.search.is_main]
    if sources:
        yield f"Other methods identified {counted(present.other.identified, 'record')}: {listed(sources)}."


def _differences(run: Run, present: RoundCount) -> Iterator[str]:
    """Why the records that are counted may differ from those that the searches reported."""
    for one in present.searches:
        if one.differs:
            reported = counted(one.search.expected or 0, "result")
            yield f"{one.search.name} reported {reported}, but its export held {one.records:,}."
    carried = present.carried_over
    if carried:
        yield (
            f"A further {counted(carried, 'record')} {_were(carried)} carried over from earlier searches, "
            "not having been screened then."
        )
    skipped = sum(batch.skipped for batch in run.batches if batch.search.round == present.number)
    if skipped:
        yield f"A further {counted(skipped, 'record')} in the exported files could not be read."
    unread = len(run.unread)
    if unread:
        yield f"{counted(unread, 'exported file')} had not been read, and {'is' if unread == 1 else 'are'} not counted."


def _search(one: SearchCount, dated: bool) -> str:
    """A search's name, with those of its details that the name does not give."""
    search = one.search
    origin = []
    if search.database not in search.name and not one.by_database:
        origin.append(search.database)
    if search.platform not in search.name:
        origin.append(f"via {search.platform}")
    details = [" ".join(origin)] if origin else []
    if dated and search.date:
        details.append(f"searched on {spelled(search.date)}")
    details.append(f"n = {one.records:,}")
    return f"{search.name} ({'; '.join(details)})"


def _matching(run: Run, counts: Counts) -> Iterator[str]:
    settings = run.settings
    tool = f"Duplicates were identified with Twinsift {run.version}"
    if settings["doi_only"]:
        yield f"{tool}, by matching DOIs only."
    else:
        yield f"{tool} (strictness: {settings['strictness']}), which {run.method}."
        overridden = any(counts.effort) and settings["versions"] != "review"
        unless = ", unless we decided otherwise" if overridden else ""
        yield (
            "Preprints and their published versions, and updates of a Cochrane review, "
            f"{_VERSIONS[settings['versions']]}{unless}."
        )
    ranking = source_ranking(settings)
    if ranking:
        yield f"Among records of the same version, we preferred those from {', then '.join(ranking)}."


def _deciding(run: Run, counts: Counts) -> Iterator[str]:
    overall = ", over all rounds" if counts.account.is_update else ""
    judged = run.facts.get("judged")
    if judged:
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
    learned = present.removed_by[LEARNED]
    if learned:
        yield f"Of the automatic merges, {learned:,} rested on the match score as recalibrated on our own answers."
    pairs = counts.awaiting_review
    if pairs:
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
    if counts.spot_check and counts.spot_check.replaced:
        replaced = counts.spot_check.replaced
        yield f"{counted(replaced, 'earlier sample')} of the merges had been checked, and {_were(replaced)} replaced."
    for known in counts.account.known:
        wanted = len(known.clusters)
        found = wanted - len(counts.account.missed(known))
        named = "" if known.name == KNOWN_PAPERS else f" in the set “{known.name}”"
        searches = "The searches of all rounds" if is_update else "The searches"
        yield f"{searches} retrieved {found:,} of the {counted(wanted, 'known paper')}{named}."


def _spot_check(check: SpotCheck, is_update: bool) -> Iterator[str]:
    unfinished = f" we checked {check.judged:,}, and" if check.judged < check.size else " checked manually,"
    of_run = ""
    if check.earlier_run:
        of_run = " of an earlier run"
    elif is_update:
        of_run = " of all rounds"
    rate = percent(check.rate, decimals=1)
    yield (
        f"In a random sample of {check.size:,} of the {counted(check.population, 'automatic merge')}{of_run} "
        f"(seed {check.seed}){unfinished} {check.wrong:,} {_were(check.wrong)} wrong "
        f"(false-merge rate {rate}; one-sided 95% Clopper-Pearson upper bound {check.stated_bound})."
    )
    if check.wrong:
        # A decision is on records, so it is gone with their files.
        in_which_run = " in that run" if check.earlier_run else ""
        yield f"We undid the wrong {'merge' if check.wrong == 1 else 'merges'}{in_which_run}."
    if check.earlier_run:
        yield "The files or settings have changed since that sample was drawn."


def services_asked(run: Run) -> list[tuple[str, Asked]]:
    """Each service's part in each look-up."""
    return [one for batch in run.batches for one in batch.check.get("services", {}).items()]


def _looked_up(run: Run) -> Iterator[str]:
    days: dict[str, list[str]] = defaultdict(list)
    for service, asked in services_asked(run):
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
