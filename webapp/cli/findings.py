"""`twinsift review`, which works on a repository's .review/ folder and may commit its result."""

import argparse
import io
import subprocess
from collections.abc import Iterator
from pathlib import Path

from webapp import kinds
from webapp.audit.outcome import Outcome
from webapp.batch.inputs import Manifest
from webapp.batch.outputs import log_export
from webapp.cli import judging, options
from webapp.cli.request import Request
from webapp.cli.steps import carry_out
from webapp.cli.terminal import say
from webapp.common.errors import InputError
from webapp.formats.types import InputFile
from webapp.kinds.findings.folder import INVESTIGATION, ISSUE, pack
from webapp.kinds.findings.output import counts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", nargs="?", type=Path, default=Path(), metavar="REPO_ROOT", help="default: this folder")
    parser.add_argument("--commit", action="store_true", help="commit .review/dedup.json, and nothing else")
    options.add_common(parser, kinds.get("review"))
    judging.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    kind = kinds.get("review")
    folder = arguments.root / ".review"
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Name the repository that holds .review/.")
    if arguments.commit:
        try:
            _git(folder, "rev-parse", "--git-dir")
        except _GitFailed as failure:
            raise InputError(f"--commit needs a git repository: {failure}") from None
    main = kind.writer.exports[0]
    totals = []

    def write_and_count(outcome: Outcome) -> Iterator[bytes]:
        totals.append(counts(outcome))
        return main.write(outcome)

    outputs = {folder / main.file: main._replace(write=write_and_count)}
    if arguments.log:
        if arguments.log.resolve() == (folder / main.file).resolve():
            raise InputError(f"{arguments.log} is the output. Choose another name for the log.")
        outputs[arguments.log] = log_export(kind)
    manifest = Manifest(kind)
    if not arguments.ingest_verdicts:
        manifest.offer(InputFile(".review", io.BytesIO(pack(folder))))
    findings = [*folder.rglob(ISSUE), *folder.rglob(INVESTIGATION)]
    ending = carry_out(Request(kind, manifest, {}, outputs, findings, replaces=True), arguments)
    if not ending.saved:
        return ending.exit_code
    (total,) = totals
    say(f"Canonical: {total.canonical}. Merged: {total.merged}. With cross references: {total.cross_referenced}.")
    if arguments.commit:
        try:
            _commit(folder, main.file, total.commit_message)
        except _GitFailed as failure:
            say(f"Error: {main.file} was written, but git could not commit it: {failure}")
            return 1
    return ending.exit_code


class _GitFailed(Exception):
    """The message is git's complaint."""


def _commit(folder: Path, file: str, message: str) -> None:
    _git(folder, "add", "--", file)
    if _git(folder, "diff", "--cached", "--name-only", "--", file):
        _git(folder, "commit", "--only", "-m", message, "--", file)
        say(f"Committed: {message}")
    else:
        say(f"{file} has not changed, so there is nothing to commit.")


def _git(folder: Path, *words: str) -> str:
    """Run git, and return its output."""
    try:
        done = subprocess.run(["git", *words], cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    except FileNotFoundError:
        raise _GitFailed("git is not installed.") from None
    if done.returncode:
        raise _GitFailed(done.stderr.strip() or done.stdout.strip() or f"exit {done.returncode}")
    return done.stdout
