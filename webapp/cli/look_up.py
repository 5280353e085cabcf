"""`--look-up`: says what would be sent, asks, and tells what came of it."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from webapp.audit.batches import ManifestLine
from webapp.audit.outcome import Outcome
from webapp.batch import intake
from webapp.batch.inputs import Inputs, opened
from webapp.batch.outcome import MemoryOutcome, deduplicate
from webapp.cli.terminal import confirm, progress_bar, require_terminal, say
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine.types import Progress, Record
from webapp.kinds.base import Kind
from webapp.kinds.papers.references import results
from webapp.lookups.journal import FILE, Journal
from webapp.lookups.options import LookUpOptions

_NOTICES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("filling gaps and flagging retractions")
    group.add_argument("--look-up", action="store_true", help="send DOIs and PMIDs to Crossref, PubMed and OpenAlex")
    group.add_argument("--send-citations", action="store_true", help="also send the citations of papers with neither")
    group.add_argument(
        "--recheck-notices", action="store_true", help="also ask again about papers checked before today"
    )
    group.add_argument("--contact", default="", metavar="EMAIL", help="an address to give Crossref and PubMed")
    group.add_argument(
        "--retractions", default="", metavar="FILE", help="check against Retraction Watch's CSV, offline"
    )


def options(arguments: argparse.Namespace) -> LookUpOptions | None:
    """Return the look-up that the flags ask for, if they ask for one."""
    if "look_up" not in arguments:
        return None
    chosen = LookUpOptions(arguments.send_citations, arguments.recheck_notices, arguments.contact)
    if not arguments.look_up:
        if chosen != LookUpOptions():
            raise InputError("--send-citations, --recheck-notices and --contact need --look-up.")
        return None
    if arguments.ingest_verdicts:
        raise InputError("--ingest-verdicts uses no network. Give --look-up with --emit-pairs instead.")
    return chosen


def replies_path(arguments: argparse.Namespace) -> Path:
    """Return where a command without a project keeps the replies."""
    output: Path = arguments.output
    return output.parent / FILE


def agreed(plan: results.Workload, chosen: LookUpOptions, arguments: argparse.Namespace) -> bool:
    """Say what would be sent, and return whether the user agrees."""
    by_identifier = plan.papers(chosen.scope._replace(citations=False))
    if by_identifier:
        say(
            f"The DOIs and PMIDs of {counted(by_identifier, 'paper')} will go to Crossref, PubMed and OpenAlex, "
            "each for what is still missing."
        )
    if plan.by_citation and chosen.citations:
        say(
            f"For {counted(plan.by_citation, 'paper')} with neither, the title, first authors, year, journal, volume "
            "and pages will go to Crossref, and any DOI that it finds to the other two."
        )
    elif plan.by_citation:
        say(f"Left out for want of a DOI or a PMID: {counted(plan.by_citation, 'paper')}. See --send-citations.")
    if not plan.papers(chosen.scope):
        say("There is nothing new to look up.")
        return False
    if not arguments.yes:
        require_terminal("sending")
        if not confirm("Send them?"):
            say("Nothing was sent.")
            return False
    return True


def in_memory(
    kind: Kind, inputs: Inputs, settings: dict[str, Any], chosen: LookUpOptions, arguments: argparse.Namespace
) -> MemoryOutcome:
    """Deduplicate with the replies of earlier look-ups, ask about the rest, and deduplicate again."""
    # Imported here, since the HTTP library is slow to load.
    from webapp.lookups import asking

    journal = Journal(replies_path(arguments))
    journal.resume()
    outcome = _with_replies(kind, inputs, settings, journal)
    if not agreed(results.overview(outcome).plan, chosen, arguments):
        return outcome
    earlier = [record.data for record in inputs.beside if record.role == "reference"]
    with progress_bar() as progress:
        asking.look_up(asking.copied(outcome.clusters()), outcome.run.settings, earlier, journal, chosen, progress)
    say(f"The replies are in {journal.path}. A later --look-up asks only about what is not there.")
    del outcome  # Two outcomes at once would double the memory.
    return _with_replies(kind, inputs, settings, journal)


def _with_replies(kind: Kind, inputs: Inputs, settings: dict[str, Any], journal: Journal) -> MemoryOutcome:
    with progress_bar() as progress:
        if journal.has_lines:
            inputs = _and_journal(kind, inputs, journal, progress)
        return deduplicate(kind, inputs, settings, progress)


def _and_journal(kind: Kind, inputs: Inputs, journal: Journal, progress: Progress) -> Inputs:
    """Return the inputs with the journal as one more file of references."""
    with opened(journal.path) as file:
        (incoming,) = intake.take_in(kind, [file], {}, progress=progress)
        batch = incoming.batch
        batch.id = len(inputs.batches) + 1
        first_number = len(inputs.records) + len(inputs.beside) + 1
        replies = [
            Record(number, entry.data, file=batch.file, batch=batch.id, role="reference")
            for number, entry in enumerate(incoming.entries, first_number)
        ]
    return replace(
        inputs,
        batches=[*inputs.batches, batch],
        manifest=[*inputs.manifest, ManifestLine(batch.file, "taken", sha256=batch.sha256)],
        beside=[*inputs.beside, *replies],
    )


def sum_up(outcome: Outcome) -> bool:
    """Say what the references came to. Return whether a service could not be asked."""
    if not any(batch.role == "reference" for batch in outcome.run.batches):
        return False
    found = results.overview(outcome)
    say(" ".join(f"{label}: {len(found.groups[name]):,}." for name, label in results.GROUPS.items()))
    grave = [result for result in found.groups["flagged"] if result.warning]
    doubtful = [result for result in found.groups["refused"] if result.has_doubtful_notice]
    lines = [f"{one.warning}: {one.title}" for one in grave]
    lines += [f"A notice may be about this, though its title differs: {one.title}" for one in doubtful]
    for line in lines[:_NOTICES_SHOWN]:
        say(f"  {line}")
    if len(lines) > _NOTICES_SHOWN:
        say(f"  {results.FILE} lists them all.")
    for failure, papers in found.failures.items():
        say(f"Warning: {failure}, so it was not asked about {counted(papers, 'paper')}. Look up again later.")
    return bool(found.failures)
