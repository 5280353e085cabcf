"""The steps that every deduplicating command takes: read, match, judge, sum up, ask and save."""

import argparse
import hashlib
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from webapp.audit.batches import Batch
from webapp.audit.outcome import Outcome, WrittenFile
from webapp.audit.rounds import Round
from webapp.batch import intake
from webapp.batch.grouping import check_described
from webapp.batch.inputs import gather, opened, printable
from webapp.batch.intake import Incoming
from webapp.batch.outcome import deduplicate
from webapp.batch.outputs import STANDARD_OUTPUT, refuse_inputs, write_files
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
    kind = request.kind
    settings = options.given_settings(kind, arguments)
    targets = [Path(arguments.emit_pairs)] if arguments.emit_pairs else list(request.outputs)
    check_targets(targets, [*request.protected, *map(Path, arguments.ingest_verdicts or ())])
    if arguments.json and STANDARD_OUTPUT in targets:
        raise InputError("--json prints on standard output, so no other output can go there. Name a file instead of -.")
    asks = kind.writer.confirms_saving and not (arguments.yes or arguments.emit_pairs or arguments.ingest_verdicts)
    judging.check(arguments)
    if request.aside_rules and arguments.emit_pairs and not arguments.project:
        raise InputError("--set-aside acts on the outputs, so give it with --ingest-verdicts, not with --emit-pairs.")

    with without_gc(), parallel.sharing(), _outcome(request, settings, arguments, asks) as outcome:
        outputs = {path: export for path, export in request.outputs.items() if export.applies_to(outcome)}
        is_incomplete = look_up.sum_up(outcome) and look_up.options(arguments) is not None
        saved = not arguments.emit_pairs and _save(request, outputs, outcome, asks)
        if arguments.json:
            print_json(for_scripts(kind, outcome, targets if arguments.emit_pairs else outputs if saved else ()))
        if is_incomplete or (saved and failure(outcome.run.facts)):
            return Ending(1, saved)
        return Ending(AWAITING_REVIEW if arguments.fail_on_review and outcome.counts.awaiting_review else 0, saved)


def _save(request: Request, outputs: Mapping[Path, Export], outcome: Outcome, asks: bool) -> bool:
    # A file that this command has read from another place may well have the name and the bytes of an old output.
    given = {file.sha256 for file in request.manifest.roles}
    refuse_stored(outputs, [batch for batch in outcome.run.batches if batch.sha256 not in given])
    sum_up(request.kind, outcome)
    if asks and not confirm(f"Save {_listed(outputs)}?"):
        say("No files were written.")
        return False
    names = {path.name for path in outputs}
    outcome.run.outputs = [one for one in request.earlier_outputs if one.file not in names]
    with progress_bar() as progress:
        progress("Writing", 0, 0)
        write_files({path: partial(_noting, path, export, outcome) for path, export in outputs.items()})
    say(f"Wrote {_listed(outputs)}.")
    return True


def _noting(path: Path, export: Export, outcome: Outcome) -> Iterator[bytes]:
    """Writes an output, and adds it to those that the log lists. The log comes last."""
    digest = hashlib.sha256()
    for piece in export.write(outcome):
        digest.update(piece)
        yield piece
    outcome.run.outputs.append(WrittenFile(printable(path.name), digest.hexdigest()))


def refuse_stored(targets: Iterable[Path], batches: Sequence[Batch]) -> None:
    """A project does not know where its files came from, so it knows them by their names and their bytes."""
    for path in filter(Path.is_file, targets):
        with opened(path) as file:
            if any(batch.file == file.name and batch.sha256 == file.sha256 for batch in batches):
                refuse_inputs([path], [path])


def check_targets(targets: Collection[Path], inputs: Collection[Path]) -> None:
    refuse_inputs(targets, inputs)
    for path in targets:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if blocking := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(f"{path} cannot be written, because {blocking} is a file and not a folder.")


@contextmanager
def _outcome(
    request: Request, settings: dict[str, Any], arguments: argparse.Namespace, asks: bool
) -> Iterator[Outcome]:
    kind, manifest = request.kind, request.manifest
    check_described(request.searches, manifest.lines)

    def read(keep: Callable[[list[Incoming]], Kept]) -> Kept:
        """Every file is read to its end here, so that a bad one is refused before anything is stored or written."""
        with progress_bar() as progress:
            incoming = intake.take_in(kind, list(manifest.roles), request.mapping, progress=progress)
            kept = keep(incoming)
        for one in incoming:
            show_check(one.batch)
        if asks:
            require_terminal("saving")
        return kept

    if arguments.project:
        from webapp.cli import project

        with tempfile.TemporaryFile() as spool:
            incoming = read(partial(project.spooled, spool))
            with project.stored_outcome(request, incoming, settings, arguments) as stored:
                yield stored
        return
    with closing(SpillFile(kind.reader.bulk)) as spill:
        inputs = read(partial(gather, manifest=manifest, described=request.searches, spill=spill))
        if arguments.ingest_verdicts:
            yield judging.ingest(kind, arguments, request.aside_rules)
        else:
            require_sources(named_sources(kind.settings, settings), inputs.names())
            inputs.aside_rules = rules_among(request.aside_rules, inputs.names())
            inputs.rounds = [Round(**request.previous)]
            if chosen := look_up.options(arguments):
                outcome = look_up.in_memory(kind, inputs, settings, chosen, arguments)
            else:
                with progress_bar() as progress:
                    outcome = deduplicate(kind, inputs, settings, progress)
            judging.consult(outcome, arguments)
            yield outcome


def _listed(paths: Iterable[Path]) -> str:
    return ", ".join("standard output" if path == STANDARD_OUTPUT else str(path) for path in paths)
