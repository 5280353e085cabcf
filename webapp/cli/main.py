"""Picks the command, and turns errors into messages and exit codes."""

import argparse
import atexit
import gc
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from webapp import __version__, kinds
from webapp.cli.terminal import say, use_utf8
from webapp.common.errors import InputError, StorageError
from webapp.formats.types import UnknownColumns

_OWN_COMMANDS = {
    "serve": "start the dashboard (the default)",
    "review": "merge duplicate review findings under .review/",
    "export": "write a project's papers for another program, or send them to Zotero",
    "export-project": "write a whole project as one file, to back it up or move it",
    "import-project": "add the project in such a file to the dashboard",
    "verify": "rebuild a log's clusters from its decisions, and report any difference",
    "propagate": "copy verdicts on canonical claims to their duplicates",
}
# A kind that is not named here gets the command in `batch`.
_MODULES = {name: name.replace("-", "_") for name in _OWN_COMMANDS} | {"review": "findings"}
COMMANDS = {"serve": "", **{name: f"merge duplicates in {name} files" for name in kinds.NAMES}} | _OWN_COMMANDS


def build_parser(command: str, program: str = "") -> argparse.ArgumentParser:
    """Build one command's parser. Only its own module is loaded, which keeps start-up short."""
    parser = argparse.ArgumentParser(
        program or f"twinsift {command}", description=COMMANDS[command], allow_abbrev=False
    )
    module = import_module(f"webapp.cli.{_MODULES.get(command, 'batch')}")
    parser.add_argument("--version", action="version", version=f"twinsift {__version__}")
    parser.set_defaults(command=command, run=module.run)
    module.add_arguments(parser)
    return parser


def twinsift(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in ("-h", "--help"):
        print("usage: twinsift [COMMAND] [OPTIONS]\n\nFind, merge and audit duplicate records.\n\ncommands:")
        print("\n".join(f"  {name:<16}{purpose}" for name, purpose in COMMANDS.items()))
        print("\n`twinsift COMMAND --help` lists a command's options.")
        return 0
    if words == ["--version"]:  # The default command would load the whole dashboard to say so.
        print(f"twinsift {__version__}")
        return 0
    command = words.pop(0) if words and not words[0].startswith("-") else "serve"
    if command not in COMMANDS:
        say(f"twinsift: unknown command {command!r}. The commands are: {', '.join(COMMANDS)}.")
        return 2
    return _run(build_parser(command), words)


def lit_dedup(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    parser = build_parser("papers", "lit-dedup")
    parser.set_defaults(judge="auto", ask="wide", folder_pattern="*.json", says_unverified=True)
    return _run(parser, sys.argv[1:] if argv is None else argv)


def _interrupt_again(lost: Any) -> None:
    """Repeat a Ctrl-C that Python has dropped, as it does when one comes while an object is being cleaned up."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def _run(parser: argparse.ArgumentParser, words: Sequence[str]) -> int:
    arguments = parser.parse_args(words)
    atexit.register(gc.freeze)  # A last collection would only delay the end.
    sys.unraisablehook = _interrupt_again
    try:
        return int(arguments.run(arguments))
    except UnknownColumns as error:
        fields = ", ".join(column.name for column in kinds.get(arguments.command).reader.columns)
        say(f'Error: {error}\nName them with --map "COLUMN=FIELD", where FIELD is one of: {fields}.')
        return 2
    except InputError as error:
        say(f"Error: {error}")
        return 2
    except StorageError as error:
        say(f"Error: {error}")
    except BrokenPipeError:
        # The reader has gone, and flushing at exit would complain again.
        sys.stdout = None
    except OSError as error:
        say(f"Error: {Path(error.filename)}: {error.strerror}." if error.filename else f"Error: {error}")
    except MemoryError:
        say("Error: the computer ran out of memory.")
    except KeyboardInterrupt:
        say("Interrupted.")
    return 1
