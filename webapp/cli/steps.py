"""The steps that every deduplicating command takes: read, match, judge, sum up, ask and save."""

import argparse
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from webapp import cores
from webapp.audit.outcome import Outcome
from webapp.batch import intake
from webapp.batch.inputs import gather
from webapp.batch.intake import Incoming
from webapp.batch.outcome import deduplicate
from webapp.batch.outputs import STANDARD_OUTPUT, write_files
from webapp.batch.shelf import Shelf
from webapp.cli import judging, options, searches
from webapp.cli.request import Request
from webapp.cli.summary import for_scripts, show_check, sum_up
from webapp.cli.terminal import confirm, print_json, progress_bar, require_terminal, say
from webapp.engine.pipeline import without_gc
from webapp.errors import InputError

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
    asks = kind.confirms_saving and not (arguments.yes or arguments.emit_pairs or arguments.ingest_verdicts)
    judging.check(arguments)

    with without_gc(), cores.sharing(), _outcome(request, settings, arguments, asks) as outcome:
        saved = not arguments.emit_pairs and _save(request, outcome, asks)
        if arguments.json:
            print_json(for_scripts(kind, outcome, targets if saved or arguments.emit_pairs else ()))
        if saved and outcome.run.facts.get("judging", {}).get("stopped"):
            return Ending(1, saved)
        return Ending(AWAITING_REVIEW if arguments.fail_on_review and outcome.counts.awaiting_review else 0, saved)


def _save(request: Request, outcome: Outcome, asks: bool) -> bool:
    sum_up(request.kind, outcome)
    if asks and not confirm(f"Save {_listed(request.outputs)}?"):
        say("No files were written.")
        return False
    with progress_bar() as progress:
        progress("Writing", 0, 0)
        write_files({path: partial(export.write, outcome) for path, export in request.outputs.items()})
    say(f"Wrote {_listed(request.outputs)}.")
    return True


def check_targets(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    protected = {path.resolve() for path in inputs}
    for path in targets:
        if path != STANDARD_OUTPUT and path.resolve() in protected:
            raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if blocking := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(f"{path} cannot be written, because {blocking} is a file and not a folder.")


def _read(request: Request, keep: Callable[[list[Incoming]], Kept]) -> Kept:
    """Every file is read to its end here, so that a bad one is refused before anything is stored or written."""
    files = {part: screened for file, screened in request.files for part in intake.unpacked(request.kind, file)}
    with progress_bar() as progress:
        incoming = intake.take_in(request.kind, list(files), request.mapping, progress=progress)
        for file, batch, _ in incoming:
            batch.screened = files[file]
        kept = keep(incoming)
    searches.apply(request.searches, [one.batch for one in incoming])
    for one in incoming:
        show_check(one.batch)
    return kept


@contextmanager
def _outcome(
    request: Request, settings: dict[str, Any], arguments: argparse.Namespace, asks: bool
) -> Iterator[Outcome]:
    def read(keep: Callable[[list[Incoming]], Kept]) -> Kept:
        kept = _read(request, keep)
        if asks:
            require_terminal("saving")
        return kept

    if arguments.project:
        from webapp.cli import project

        with tempfile.TemporaryFile() as spool:
            incoming = read(partial(project.set_aside, spool))
            with project.stored_outcome(request, incoming, settings, arguments) as stored:
                yield stored
        return
    with closing(Shelf(request.kind.bulk)) as shelf:
        inputs = read(partial(gather, shelf=shelf))
        if arguments.ingest_verdicts:
            yield judging.ingest(request.kind, arguments)
        else:
            with progress_bar() as progress:
                outcome = deduplicate(request.kind, inputs, settings, progress)
            judging.consult(outcome, arguments)
            yield outcome


def _listed(paths: Iterable[Path]) -> str:
    return ", ".join("standard output" if path == STANDARD_OUTPUT else str(path) for path in paths)
