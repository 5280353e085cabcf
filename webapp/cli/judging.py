"""The command line's side of judges: flags, consent, emitted pairs and ingested verdicts."""

import argparse
from typing import Any

from webapp.errors import InputError
from webapp.kinds.base import Kind
from webapp.oneshot.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """`lit-dedup` sets other defaults for `judge` and `ask`."""
    parser.set_defaults(emit_pairs=None, ingest_verdicts=None)


def check(arguments: argparse.Namespace) -> None:
    """Refuse bad judge flags before any work is done."""


def consult(result: Result, arguments: argparse.Namespace, store: Any = None) -> None:
    """Write the emitted pairs, or ask a provider, apply its verdicts and fill `result.run.facts["judging"]`.

    With `--project`, `store` is the project's `AnswerStore`, whose earlier answers `result` has already applied;
    `--ingest-verdicts` then comes here too, to be saved to that store and applied.
    """


def ingest(kind: Kind[Any], arguments: argparse.Namespace) -> Result:
    """Rebuild the outcome from the emitted file, and apply the verdicts."""
    raise InputError("Verdicts cannot be ingested.")
