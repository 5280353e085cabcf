"""Flags that several commands share."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from webapp.kinds.base import Kind
from webapp.kinds.settings import resolve


def file_to_write(text: str) -> Path:
    """Read an output's path. One that ends in a slash is refused, since `Path` would take the folder for a file."""
    if text.endswith(("/", os.sep)):
        raise argparse.ArgumentTypeError(f"{text} is a folder. Name a file in it.")
    return Path(text)


def add_data_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="where projects are kept (default: your data folder)"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a summary as JSON on standard output")


def add_common(parser: argparse.ArgumentParser, kind: Kind) -> None:
    parser.add_argument("--log", type=file_to_write, metavar="PATH", help="where to write the log")
    parser.add_argument("--yes", "-y", action="store_true", help="ask no questions")
    parser.add_argument(
        "--project", metavar="NAME", help="also store the run in this project, and honour its overrides"
    )
    add_data_dir(parser)
    add_json(parser)
    parser.add_argument("--fail-on-review", action="store_true", help="exit with 3 while pairs await review")
    for setting in kind.settings:
        # No default, so that a flag which is not given leaves a project's own setting alone.
        shape: dict[str, Any] = {"action": "store_true"}
        if isinstance(setting.default, list):
            shape = {"nargs": "+", "action": "extend", "metavar": "NAME"}
        elif not isinstance(setting.default, bool):
            shape = {"choices": setting.choices or None}
        default = f" (default: {setting.default})" if setting.default else ""
        help_text = (setting.help + default).replace("%", "%%")
        parser.add_argument(setting.option, dest=setting.name, default=None, help=help_text, **shape)


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the values of those of these flags that were given."""
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}


def given_settings(kind: Kind, arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the settings that were given, checked, and without the defaults of the others."""
    values = given(arguments, (setting.name for setting in kind.settings))
    return {name: value for name, value in resolve(kind.settings, values).items() if name in values}
