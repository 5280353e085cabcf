"""The steps that every deduplicating command takes: read, match, judge, sum up, ask and save."""

import argparse
import hashlib
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from webapp.audit.outcome import Outcome, WrittenFile
from webapp.audit.rounds import Round
from webapp.batch import intake
from webapp.batch.grouping import check_described
from webapp.batch.inputs import Inputs, gather, printable
from webapp.batch.intake import Incoming
from webapp.batch.outcome import deduplicate
from webapp.batch.outputs import STANDARD_OUTPUT, check_targets, exports, in_words, refuse_stored, write_files
from webapp.batch.spill import SpillFile
from webapp.cli import judging, look_up, options
from webapp.cli.request import Request
from webapp.cli.summary import for_scripts, show_check, sum_up
from webapp.cli.terminal import confirm, print_json, progress_bar, require_terminal, say
from webapp.common import parallel
from webapp.common.errors import InputError
from webapp.engine.pipeline import without_gc
from webapp.judges.answers import failure
from webapp.kinds.base import Export
from webapp.kinds.facets import rules_among
from webapp.kinds.settings import named_sources, require_sources

Kept = TypeVar("Kept")
AWAITING_REVIEW = 3
"""The exit code of `--fail-on-review`."""


class Ending(NamedTuple):
    exit_code: int
    saved: bool = False


def carry_out(request: Request, arguments: argparse.Namespace) -> Ending:
    settings = options.given_settings(request.kind, arguments)
    _check(request, arguments)
    with without_gc(), parallel.sharing(), _outcome(request, settings, arguments) as outcome:
        outputs = {path: export for path, export in request.outputs.items() if export.applies_to(outcome)}
        has_failed_service = look_up.sum_up(outcome)
        if arguments.emit_pairs:
            saved, written = False, [Path(arguments.emit_pairs)]
        else:
            saved = _save(request, outputs, outcome, _asks_before_saving(request, arguments))
            written = list(outputs) if saved else []
        if arguments.json:
            print_json(for_scripts(request.kind, outcome, written))

        look_up_failed = has_failed_service and look_up.options(arguments) is not None
        judge_failed = saved and failure(outcome.run.facts)
        if look_up_failed or judge_failed:
            return Ending(1, saved)
        if arguments.fail_on_review and outcome.counts.awaiting_review:
            return Ending(AWAITING_REVIEW, saved)
        return Ending(0, saved)


def _check(request: Request, arguments: argparse.Namespace) -> None:
    """Refuse flags that cannot work together, before any work is done."""
    targets = [Path(arguments.emit_pairs)] if arguments.emit_pairs else list(request.outputs)
    check_targets(targets, [*request.protected, *map(Path, arguments.ingest_verdicts or ())])
    if arguments.json and STANDARD_OUTPUT in targets:
        raise InputError("--json prints on standard output, so no other output can go there. Name a file instead of -.")
    judging.check(arguments)
    if request.aside_rules and arguments.emit_pairs and not arguments.project:
        raise InputError("--set-aside acts on the outputs, so give it with --ingest-verdicts, not with --emit-pairs.")


def _asks_before_saving(request: Request, arguments: argparse.Namespace) -> bool:
    is_scripted = arguments.yes or arguments.emit_pairs or arguments.ingest_verdicts
    return request.kind.writer.confirms_saving and not is_scripted


def _save(request: Request, outputs: Mapping[Path, Export], outcome: Outcome, asks: bool) -> bool:
    # A file that this command has read from another place may well have the name and the bytes of an old output.
    given = {file.sha256 for file in request.manifest.roles}
    refuse_stored(outputs, [batch for batch in outcome.run.batches if batch.sha256 not in given])
    sum_up(request.kind, outcome)
    if asks and not confirm(f"Save {in_words(*outputs)}?"):
        say("No files were written.")
        return False
    names = {path.name for path in outputs}
    left_over = [one for one in request.earlier_outputs if one.file not in names]
    outcome.run.outputs = list(left_over)
    with progress_bar() as progress:
        progress("Writing", 0, 0)
        write_files({path: partial(_noting, path, export, outcome) for path, export in outputs.items()})
    say(f"Wrote {in_words(*outputs)}.")
    own_names = exports(request.kind)
    stale = [one.file for one in left_over if one.file in own_names]
    if stale:
        say(f"Warning: not written this time, and so perhaps out of date: {', '.join(stale)}.")
    return True


def _noting(path: Path, export: Export, outcome: Outcome) -> Iterator[bytes]:
    """Write an output, and add it to those that the log lists. The log comes last."""
    digest = hashlib.sha256()
    for piece in export.write(outcome):
        digest.update(piece)
        yield piece
    outcome.run.outputs.append(WrittenFile(printable(path.name), digest.hexdigest()))


@contextmanager
def _outcome(request: Request, settings: dict[str, Any], arguments: argparse.Namespace) -> Iterator[Outcome]:
    """Deduplicate, in a project or in memory. The outcome can be read for as long as the block lasts."""
    check_described(request.searches, request.manifest.lines)
    if arguments.project:
        # Imported here, since the database's libraries are slow to load.
        from webapp.cli import project

        with tempfile.TemporaryFile() as spool:
            incoming = _read(request, arguments, partial(project.spooled, spool))
            with project.stored_outcome(request, incoming, settings, arguments) as stored:
                yield stored
    else:
        with closing(SpillFile(request.kind.reader.bulk)) as spill:
            keep = partial(gather, manifest=request.manifest, described=request.searches, spill=spill)
            yield _in_memory(request, _read(request, arguments, keep), settings, arguments)


def _read(request: Request, arguments: argparse.Namespace, keep: Callable[[list[Incoming]], Kept]) -> Kept:
    """Have `keep` read every file to its end, so that a bad one is refused before anything is stored or written."""
    with progress_bar() as progress:
        incoming = intake.take_in(request.kind, list(request.manifest.roles), request.mapping, progress=progress)
        kept = keep(incoming)
    for one in incoming:
        show_check(one.batch)
    if _asks_before_saving(request, arguments):
        require_terminal("saving")
    return kept


def _in_memory(request: Request, inputs: Inputs, settings: dict[str, Any], arguments: argparse.Namespace) -> Outcome:
    kind = request.kind
    if arguments.ingest_verdicts:
        return judging.ingest(kind, arguments, request.aside_rules)
    require_sources(named_sources(kind.settings, settings), inputs.names())
    inputs.aside_rules = rules_among(request.aside_rules, inputs.names())
    inputs.rounds = [Round(**request.previous)]
    look_up_options = look_up.options(arguments)
    if look_up_options:
        outcome = look_up.in_memory(kind, inputs, settings, look_up_options, arguments)
    else:
        with progress_bar() as progress:
            outcome = deduplicate(kind, inputs, settings, progress)
    judging.consult(outcome, arguments)
    return outcome
