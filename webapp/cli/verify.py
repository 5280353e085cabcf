"""`twinsift verify`: rebuilds a log's clusters from its decisions, and reports any difference."""

import argparse

from webapp.audit.verify import verify
from webapp.batch.inputs import opened
from webapp.cli.options import add_json
from webapp.cli.terminal import print_json, say
from webapp.engine.pipeline import without_gc

_SHOWN = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="a dedup_log.json; - is standard input")
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    with opened(arguments.log) as file, without_gc():
        records, clusters, differences = verify(file)
    if arguments.json:
        print_json({"verified": not differences, "records": records, "clusters": clusters, "differences": differences})
    if not differences:
        say(f"Verified: the decisions and overrides give the {clusters:,} logged clusters of {records:,} records.")
        return 0
    for difference in differences[:_SHOWN]:
        say(difference)
    say(f"Not verified. Differences found: {len(differences):,}.")
    return 1
