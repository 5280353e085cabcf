"""The command line's side of judges: flags, consent, emitted pairs and ingested verdicts."""

import argparse
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from webapp import kinds
from webapp.audit.facets import AsideRule
from webapp.batch.inputs import opened
from webapp.batch.outcome import MemoryOutcome, deduplicate
from webapp.batch.outputs import in_words, write_files
from webapp.cli.options import given_settings
from webapp.cli.terminal import confirm, progress_bar, require_terminal, say
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine.types import Record
from webapp.judges import agents
from webapp.judges.answers import AnswerStore, decisions, key_of
from webapp.judges.options import ASKS, JUDGES, JudgeOptions, providers, rechecker
from webapp.judges.pairs import of_run
from webapp.judges.prompts import size_of
from webapp.kinds.base import Kind
from webapp.kinds.facets import rules_among
from webapp.kinds.settings import named_sources, require_sources

_WARNINGS_SHOWN = 20
_BYTES_A_TOKEN = 4
MANY_PAIRS = 5000
"""From this many pairs on, the user is told their size before they are written or sent."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of judges. `lit-dedup` sets other defaults for `judge` and `ask`."""
    group = parser.add_argument_group("models and agents")
    add, usual = group.add_argument, JudgeOptions()
    add("--judge", choices=JUDGES, default=usual.judge, help="who judges what rules leave open (default: %(default)s)")
    add("--model", default="", help="the model's name (default: the provider's usual one)")
    add("--base-url", default="", metavar="URL", help="the judge's server, such as http://localhost:11434/v1")
    add("--concurrency", type=int, default=usual.concurrency, metavar="N", help="most requests at once (%(default)s)")
    add("--timeout", type=float, default=usual.timeout, metavar="SECONDS", help="for one request (%(default)g)")
    add("--ask", choices=ASKS, default=usual.ask, help="the review queue, or looser pairs too (default: %(default)s)")
    add("--context", default="", metavar="TEXT", help="tell the judge what the records are about")
    add("--recheck-model", default="", metavar="MODEL", help="a second model, which re-checks a sample")
    add("--recheck-share", type=float, default=usual.recheck_share, metavar="SHARE", help="its size (%(default)g)")
    add("--no-verify", action="store_true", help="leave out lit-dedup's note that nothing is verified online")
    agent = group.add_mutually_exclusive_group().add_argument
    agent("--emit-pairs", metavar="PATH", help="write the pairs for an outside agent, and stop")
    agent("--ingest-verdicts", nargs=2, metavar=("EMIT", "VERDICTS"), help="apply its verdicts, and write all outputs")


def check(arguments: argparse.Namespace) -> None:
    """Refuse bad judge flags before any work is done."""
    options = _options(arguments)
    if arguments.judge == "none" and options.base_url:
        raise InputError("--base-url needs a judge. For a local server, add --judge openai.")
    if arguments.ingest_verdicts == ["-", "-"]:
        raise InputError("Only one of the two files of --ingest-verdicts can be standard input.")
    asks = providers(options) and not arguments.yes
    rechecker(options)  # It raises if the second model cannot be used.
    if arguments.project:
        # A project's files are stored before it is judged, so this is the last moment at which nothing is saved.
        if asks:
            require_terminal("sending records to a provider")
        if arguments.ingest_verdicts and "-" not in arguments.ingest_verdicts:
            with opened(arguments.ingest_verdicts[1]) as file:
                agents.read_verdicts(_read_emitted(kinds.get(arguments.command), arguments), file, ())


def consult(outcome: MemoryOutcome, arguments: argparse.Namespace, store: AnswerStore | None = None) -> None:
    """Write the emitted pairs, or ask a provider, apply its verdicts and fill `outcome.run.facts["judging"]`.

    With `--project`, `store` is the project's, whose earlier answers `outcome` has already applied;
    `--ingest-verdicts` then comes here too, to be saved to that store and applied.
    """
    options = _options(arguments)
    if arguments.emit_pairs:
        _emit(outcome, options, Path(arguments.emit_pairs), arguments.project or "")
    elif arguments.ingest_verdicts:
        _take(outcome, _read_emitted(outcome.kind, arguments), arguments.ingest_verdicts[1], store)
    elif providers(options):
        _ask(outcome, options, arguments.yes, store)
    elif options.judge == "auto":
        say("Neither DEEPSEEK_API_KEY nor ANTHROPIC_API_KEY is set, so no model is asked.")


def ingest(kind: Kind, arguments: argparse.Namespace, aside_rules: Sequence[AsideRule]) -> MemoryOutcome:
    """Rebuild the outcome from the emitted file, and apply the verdicts."""
    emitted = _read_emitted(kind, arguments)
    if emitted.project:
        raise InputError(
            f"{arguments.ingest_verdicts[0]} came from the project “{emitted.project}”, and a run without that "
            f'project would ignore its decisions. Add --project "{emitted.project}", and --data-dir if it had one.'
        )
    if getattr(arguments, "inputs", None) or getattr(arguments, "input_dir", None):
        say(f"The records come from {arguments.ingest_verdicts[0]}, so the input files are not used.")
    given = given_settings(kind, arguments)
    require_sources(named_sources(kind.settings, given), emitted.inputs.names())
    settings = {**emitted.settings, **given}
    emitted.inputs.aside_rules = rules_among(aside_rules, emitted.inputs.names())
    with progress_bar() as progress:
        outcome = deduplicate(kind, emitted.inputs, settings, progress)
    _take(outcome, emitted, arguments.ingest_verdicts[1], None)
    return outcome


def _options(arguments: argparse.Namespace) -> JudgeOptions:
    given = {field.name: getattr(arguments, field.name) for field in fields(JudgeOptions) if field.name in arguments}
    settings = kinds.get(arguments.command).settings
    no_llm = any(setting.option == "--no-llm" and getattr(arguments, setting.name) for setting in settings)
    if no_llm or arguments.emit_pairs or arguments.ingest_verdicts:
        given["judge"] = "none"
    return JudgeOptions(**given)


def _emit(outcome: MemoryOutcome, options: JudgeOptions, path: Path, project: str) -> None:
    pairs = of_run(outcome, options.ask)
    _warn_if_many(outcome, [(outcome.record(a), outcome.record(b)) for a, b in pairs], options, "write")
    write_files({path: lambda: agents.emit(outcome.kind, pairs, outcome, options.context, project)})
    for note in outcome.run.notes:
        say(f"Note: {note}")
    flags = "--ingest-verdicts and the same --project" if project else "--ingest-verdicts"
    say(f"Wrote {counted(len(pairs), 'pair')} to {in_words(path)}. Apply verdicts on them with {flags}.")


def _warn_if_many(outcome: MemoryOutcome, pairs: list[tuple[Record, Record]], options: JudgeOptions, verb: str) -> None:
    if len(pairs) < MANY_PAIRS:
        return
    megabytes = size_of(outcome.kind, pairs) / 1e6
    cost = f", or roughly {megabytes / _BYTES_A_TOKEN:,.1f} million tokens" if verb == "send" else ""
    fewer = f" With --ask unsure there would be {len(of_run(outcome, 'unsure')):,}." if options.ask == "wide" else ""
    say(f"Warning: there are {len(pairs):,} pairs to {verb}. Their text is about {megabytes:,.1f} MB{cost}.{fewer}")


def _read_emitted(kind: Kind, arguments: argparse.Namespace) -> agents.Emitted:
    with opened(arguments.ingest_verdicts[0]) as file:
        return agents.read_emitted(kind, file)


def _take(outcome: MemoryOutcome, emitted: agents.Emitted, path: str, store: AnswerStore | None) -> None:
    """Read an agent's verdicts, save them if there is a project, and apply them."""
    with opened(path) as file:
        answers, warnings = agents.read_verdicts(emitted, file, outcome.inputs.records)
    if store:
        store.save(answers)
    outcome.apply(decisions(outcome, store.load() if store else answers))
    outcome.run.facts["ingested"] = {
        "pairs": len(emitted.pairs),
        "verdicts": len(answers),
        "warnings": warnings,
    }
    for warning in warnings[:_WARNINGS_SHOWN]:
        say(f"Warning: {warning}")
    if len(warnings) > _WARNINGS_SHOWN:
        say(f"Warning: there are {len(warnings) - _WARNINGS_SHOWN:,} more; the log lists them.")
    say(f"Read verdicts on {len(answers):,} of {counted(len(emitted.pairs), 'pair')}. A pair without one stays apart.")


def _ask(outcome: MemoryOutcome, options: JudgeOptions, agreed: bool, project: AnswerStore | None) -> None:
    # Imported here, since a run that asks nobody should not wait for asyncio to load.
    from webapp.judges.asking import ask, plan
    from webapp.judges.cache import CachedAnswers

    pairs: list[tuple[Record, Record]] = [
        (outcome.record(a), outcome.record(b)) for a, b in of_run(outcome, options.ask)
    ]
    store = project or CachedAnswers(outcome.kind, options)
    todo = plan(pairs, options, store)
    _warn_if_many(outcome, [(question.a, question.b) for question in todo.new], options, "send")
    if (todo.new or todo.rechecks) and not _consent(options, len(todo.new), len(todo.rechecks), agreed):
        say("Nothing was sent.")
        return
    with progress_bar() as progress:
        report = outcome.run.facts["judging"] = ask(outcome.kind, pairs, options, store, progress)
    answers = store.load()
    if isinstance(store, CachedAnswers):
        # The cache serves other runs too, and what they asked must not change this one's clusters.
        asked = {key_of(*pair) for pair in pairs}
        answers = [answer for answer in answers if answer.key in (todo.sample if answer.second else asked)]
        if store.trouble:
            say(f"Warning: the verdicts could not be kept for later runs ({store.trouble}).")
    outcome.apply(decisions(outcome, answers))
    _sum_up(report)


def _consent(options: JudgeOptions, new: int, rechecks: int, agreed: bool) -> bool:
    first, *fallbacks = providers(options)
    if new:
        otherwise = "".join(f" Any that it fails on go to {provider}." for provider in fallbacks)
        say(f"{counted(new, 'pair')} of records will go to {first}.{otherwise}")
    if rechecks:
        say(f"{counted(rechecks, 'pair')} will go to {rechecker(options)} for a second opinion.")
    if not agreed:
        require_terminal("sending records to a provider")
    return agreed or confirm("Send them?")


def _sum_up(report: dict[str, Any]) -> None:
    say(
        f"Pairs for the judge: {report['pairs']:,}. Answered now: {report['answered']:,}. "
        f"Answered before: {report['reused']:,}. Requests: {report['requests']:,}. "
        f"Tokens: {report['input_tokens']:,} in, {report['output_tokens']:,} out."
    )
    for lasting, advice in ((True, "Asking again is unlikely to help."), (False, "Run the command again to retry.")):
        letters = [letter for letter in report["dead_letters"] if letter["lasting"] == lasting]
        if letters:
            failed = counted(sum(len(letter["pairs"]) for letter in letters), "pair")
            say(f"Error: {failed} got no verdict. {advice} {letters[0]['trace'][-1]}")
    if report["stopped"]:
        say(f"Error: {report['stopped']} The local results and the verdicts so far are kept.")
