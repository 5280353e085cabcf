"""The command line's side of judges: flags, consent, emitted pairs and ingested verdicts."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from webapp import kinds
from webapp.cli.options import given_settings
from webapp.cli.terminal import confirm, progress_bar, require_terminal, say
from webapp.deduplication.inputs import Inputs, opened
from webapp.deduplication.outputs import write_files
from webapp.deduplication.result import Result, deduplicate
from webapp.engine.types import Record
from webapp.errors import InputError
from webapp.judges import agents
from webapp.judges.answers import Answer, AnswerStore, decisions, key_of
from webapp.judges.options import ASKS, JUDGES, JudgeOptions, providers, rechecker
from webapp.judges.pairs import select
from webapp.kinds.base import Kind
from webapp.plurals import counted

_WARNINGS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """`lit-dedup` sets other defaults for `judge` and `ask`."""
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
    add("--no-verify", action="store_true", help="has no effect: Twinsift does no online look-ups")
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
    rechecker(options)
    if arguments.project:
        # A project's files are stored before it is judged, so this is the last moment at which nothing is saved.
        if asks:
            require_terminal("sending records to a provider")
        if arguments.ingest_verdicts and "-" not in arguments.ingest_verdicts:
            _read_verdicts(kinds.get(arguments.command), arguments)


def consult(result: Result, arguments: argparse.Namespace, store: AnswerStore | None = None) -> None:
    """Write the emitted pairs, or ask a provider, apply its verdicts and fill `result.run.facts["judging"]`.

    With `--project`, `store` is the project's, whose earlier answers `result` has already applied;
    `--ingest-verdicts` then comes here too, to be saved to that store and applied.
    """
    options = _options(arguments)
    if arguments.emit_pairs:
        _emit(result, options, Path(arguments.emit_pairs))
    elif arguments.ingest_verdicts:
        _take(result, *_read_verdicts(result.kind, arguments), store)
    elif providers(options):
        _ask(result, options, arguments.yes, store)
    elif options.judge == "auto":
        say("Neither DEEPSEEK_API_KEY nor ANTHROPIC_API_KEY is set, so no model is asked.")


def ingest(kind: Kind[Any], arguments: argparse.Namespace) -> Result:
    """Rebuild the outcome from the emitted file, and apply the verdicts."""
    emitted, verdicts = _read_verdicts(kind, arguments)
    if getattr(arguments, "inputs", None) or getattr(arguments, "input_dir", None):
        say(f"The records come from {arguments.ingest_verdicts[0]}, so the input files are not used.")
    settings = {**emitted.settings, **given_settings(kind, arguments)}
    with progress_bar() as progress:
        result = deduplicate(kind, Inputs(emitted.records, emitted.batches), settings, progress)
    _take(result, emitted, verdicts, None)
    return result


def _options(arguments: argparse.Namespace) -> JudgeOptions:
    given = {field.name: getattr(arguments, field.name) for field in fields(JudgeOptions) if field.name in arguments}
    settings = kinds.get(arguments.command).settings
    no_llm = any(setting.option == "--no-llm" and getattr(arguments, setting.name) for setting in settings)
    if no_llm or arguments.emit_pairs or arguments.ingest_verdicts:
        given["judge"] = "none"
    return JudgeOptions(**given)


def _pairs(result: Result, options: JudgeOptions) -> list[tuple[int, int]]:
    return select(result.kind, result.findings, result.clustering, result.job, options.ask, result.overrides)


def _apply(result: Result, answers: list[Answer]) -> int:
    made = decisions(result.inputs.records, answers, result.run.settings, result.findings)
    result.apply(made)
    return len(made)


def _emit(result: Result, options: JudgeOptions, path: Path) -> None:
    pairs = _pairs(result, options)
    records = result.inputs.records
    write_files({path: lambda: agents.emit(result.kind, records, result.run, pairs, result, options.context)})
    for note in result.run.notes:
        say(f"Note: {note}")
    say(f"Wrote {counted(len(pairs), 'pair')} to {path}. Apply verdicts on them with --ingest-verdicts.")


def _read_verdicts(kind: Kind[Any], arguments: argparse.Namespace) -> tuple[agents.Emitted, agents.Verdicts]:
    with opened(arguments.ingest_verdicts[0]) as file:
        emitted = agents.read_emitted(kind, file)
    with opened(arguments.ingest_verdicts[1]) as file:
        return emitted, agents.read_verdicts(emitted, file)


def _take(result: Result, emitted: agents.Emitted, verdicts: agents.Verdicts, store: AnswerStore | None) -> None:
    answers, warnings = verdicts
    if store:
        if strays := len(answers) - len(decisions(result.inputs.records, answers, result.run.settings)):
            warnings = [*warnings, f"The project lacks the records of {counted(strays, 'verdict')}."]
        store.save(answers)
    _apply(result, store.load() if store else answers)
    result.run.facts["ingested"] = {
        "pairs": len(emitted.pairs),
        "verdicts": len(answers),
        "warnings": warnings,
    }
    for warning in warnings[:_WARNINGS_SHOWN]:
        say(f"Warning: {warning}")
    if len(warnings) > _WARNINGS_SHOWN:
        say(f"Warning: there are {len(warnings) - _WARNINGS_SHOWN:,} more; the log lists them.")
    say(f"Read verdicts on {len(answers):,} of {counted(len(emitted.pairs), 'pair')}. A pair without one stays apart.")


def _ask(result: Result, options: JudgeOptions, agreed: bool, project: AnswerStore | None) -> None:
    # Imported here, since a run that asks nobody should not wait for asyncio to load.
    from webapp.judges.asking import ask, plan
    from webapp.judges.cache import CachedAnswers

    pairs: list[tuple[Record, Record]] = [(result.record(a), result.record(b)) for a, b in _pairs(result, options)]
    store = project or CachedAnswers(result.kind, options)
    todo = plan(pairs, options, store)
    if (todo.new or todo.rechecks) and not _consent(options, len(todo.new), len(todo.rechecks), agreed):
        say("Nothing was sent.")
        return
    with progress_bar() as progress:
        report = result.run.facts["judging"] = ask(result.kind, pairs, options, store, progress)
    answers = store.load()
    if isinstance(store, CachedAnswers):
        # The cache serves other runs too, and what they asked must not change this one's clusters.
        asked = {key_of(*pair) for pair in pairs}
        answers = [answer for answer in answers if answer.key in (todo.sample if answer.second else asked)]
        if store.trouble:
            say(f"Warning: the verdicts could not be kept for later runs ({store.trouble}).")
    _apply(result, answers)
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
    if letters := report["dead_letters"]:
        failed = counted(sum(len(letter["pairs"]) for letter in letters), "pair")
        say(f"Warning: {failed} got no verdict. Run the command again to retry. {letters[0]['trace'][-1]}")
    if report["stopped"]:
        say(f"Error: {report['stopped']} The local results and the verdicts so far are kept.")
