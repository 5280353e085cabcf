"""The steps that every deduplicating command takes: read, match, judge, sum up, ask and save."""

import argparse
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from webapp.audit.outcome import Outcome
from webapp.cli import judging, options
from webapp.cli.terminal import confirm, progress_bar, require_terminal, say
from webapp.deduplication.inputs import Inputs
from webapp.deduplication.outputs import STANDARD_OUTPUT, write_files
from webapp.deduplication.result import deduplicate
from webapp.engine.pipeline import without_gc
from webapp.errors import InputError
from webapp.formats.types import InputFile
from webapp.kinds import intake
from webapp.kinds.base import Export, Kind
from webapp.plurals import counted

_PROBLEMS_SHOWN = 10


@dataclass
class Request:
    kind: Kind[Any]
    files: Sequence[tuple[InputFile, bool]]
    """Each file, and whether it was screened before."""
    mapping: Mapping[str, str]
    outputs: Mapping[Path, Export]
    protected: Sequence[Path] = ()
    """The inputs, which no output may replace."""
    replaces: bool = False
    """Whether the files take the place of a project's batches, rather than adding to them."""


class Ending(NamedTuple):
    exit_code: int
    saved: bool = False


def carry_out(request: Request, arguments: argparse.Namespace) -> Ending:
    kind = request.kind
    settings = options.given_settings(kind, arguments)
    targets = [Path(arguments.emit_pairs)] if arguments.emit_pairs else list(request.outputs)
    check_targets(targets, [*request.protected, *map(Path, arguments.ingest_verdicts or ())])
    asks = kind.confirms_saving and not (arguments.yes or arguments.emit_pairs or arguments.ingest_verdicts)
    judging.check(arguments)

    with without_gc():
        inputs = _read(request)
        if asks:
            require_terminal("saving")
        with _outcome(request, inputs, settings, arguments) as outcome:
            if arguments.emit_pairs:
                return Ending(0)
            _sum_up(kind, outcome)
            if asks and not confirm(f"Save {_listed(request.outputs)}?"):
                say("No files were written.")
                return Ending(0)
            with progress_bar() as progress:
                progress("Writing", 0, 0)
                write_files({path: partial(export.write, outcome) for path, export in request.outputs.items()})
            say(f"Wrote {_listed(request.outputs)}.")
            stopped = outcome.run.facts.get("judging", {}).get("stopped")
            return Ending(1 if stopped else 0, saved=True)


def check_targets(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    protected = {path.resolve() for path in inputs}
    for path in targets:
        if path != STANDARD_OUTPUT and path.resolve() in protected:
            raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if blocking := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(f"{path} cannot be written, because {blocking} is a file and not a folder.")


def _read(request: Request) -> Inputs:
    inputs = Inputs()
    if len(request.files) > 1:
        # Each file is counted as it is read, but by then those before it would already fill the memory.
        intake.check_count(request.kind, [file for file, _ in request.files], request.mapping, 0)
    with progress_bar() as progress:
        for file, screened in request.files:
            inputs.add(request.kind, file, request.mapping, screened, progress)
    for batch in inputs.batches:
        say(f"{batch.file}: {counted(batch.records, 'record')} ({batch.format})")
        for problem in batch.problems[:_PROBLEMS_SHOWN]:
            say(f"Warning: {batch.file}, {problem.place}: {problem.message}")
        if len(batch.problems) > _PROBLEMS_SHOWN:
            say(f"Warning: {batch.file} has {len(batch.problems):,} problems in all; the log lists them.")
    return inputs


@contextmanager
def _outcome(
    request: Request, inputs: Inputs, settings: dict[str, Any], arguments: argparse.Namespace
) -> Iterator[Outcome]:
    if arguments.project:
        from webapp.cli.project import stored_outcome

        # They were read only to refuse a bad file before anything is stored.
        inputs.records.clear()
        with stored_outcome(request, settings, arguments) as outcome:
            yield outcome
    elif arguments.ingest_verdicts:
        yield judging.ingest(request.kind, arguments)
    else:
        with progress_bar() as progress:
            result = deduplicate(request.kind, inputs, settings, progress)
        judging.consult(result, arguments)
        yield result


def _sum_up(kind: Kind[Any], outcome: Outcome) -> None:
    tally = outcome.tally
    for note in (*outcome.run.notes, *kind.warnings(outcome)):
        say(f"Note: {note}")
    say(
        f"Records read: {tally.records:,}. Duplicates merged: {tally.removed:,}. Left: {tally.clusters:,}. "
        f"Pairs to review, kept apart: {tally.awaiting_review:,}."
    )


def _listed(paths: Iterable[Path]) -> str:
    return ", ".join("standard output" if path == STANDARD_OUTPUT else str(path) for path in paths)
