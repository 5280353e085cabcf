"""`twinsift export-project`: a whole project as one file, to back it up or to move it."""

import argparse
from pathlib import Path

from webapp.batch.outputs import check_targets, in_words, is_stream, write_files
from webapp.cli import options
from webapp.cli.terminal import say
from webapp.store import transfer
from webapp.store.folder import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", required=True, metavar="NAME", help="the project to export")
    parser.add_argument("-o", "--output", type=options.file_to_write, metavar="FILE", help="default: NAME.twinsift")
    options.add_data_dir(parser)


def run(arguments: argparse.Namespace) -> int:
    store = Store.open(arguments.data_dir)
    project_id = store.project_named(arguments.project)
    with store.read(project_id) as project:
        path = arguments.output or Path(transfer.file_name(project))
    check_targets([path], [store.database.path])
    beside = [] if is_stream(path) else [path.resolve().parent]
    write_files({path: lambda: transfer.export_project(store, project_id, *beside)})
    say(f"Wrote {in_words(path)}.")
    return 0
