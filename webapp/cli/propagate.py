"""`twinsift propagate`: copies verdicts on canonical claims to their duplicates."""

import argparse
from pathlib import Path

from webapp.batch.inputs import opened
from webapp.batch.outputs import STANDARD_OUTPUT, check_targets, write_files
from webapp.cli.options import file_to_write
from webapp.kinds.claims.propagate import propagate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", metavar="RESULT", help="a merged_claims.json")
    parser.add_argument("verdicts", metavar="VERDICTS", help="verdicts on its canonical claims")
    parser.add_argument(
        "-o", "--output", type=file_to_write, default=STANDARD_OUTPUT, metavar="FILE", help="default: standard output"
    )


def run(arguments: argparse.Namespace) -> int:
    check_targets([arguments.output], [Path(arguments.result), Path(arguments.verdicts)])
    with opened(arguments.result) as result, opened(arguments.verdicts) as verdicts:
        write_files({arguments.output: lambda: propagate(result, verdicts)})
    return 0
