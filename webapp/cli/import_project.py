"""`twinsift import-project`: adds the project in a project file, or those in a backup of a data folder."""

import argparse

from webapp.batch.inputs import opened
from webapp.cli import options
from webapp.cli.terminal import say
from webapp.store import transfer
from webapp.store.folder import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a project file, or a database from backups/")
    options.add_data_dir(parser)


def run(arguments: argparse.Namespace) -> int:
    with opened(arguments.file) as file:
        store = Store.open(arguments.data_dir)
        imported = transfer.import_projects(store, file)
    for project_id in imported:
        with store.read(project_id) as project:
            say(f"Imported “{project.name}” into {store.folder}.")
    return 0
