"""Prints every table of docs/benchmarks.md: `python -m benchmarks DATA_FOLDER`."""

import argparse
from pathlib import Path

from benchmarks import accuracy, claims, dashboard, faults, learning, sheet, speed

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds papers/ and claims/")
speed.add_arguments(parser)
arguments = parser.parse_args()

# The timed tables come first, so that the computer need be left alone only for those.
speed.main(arguments.data, arguments.peer_python, arguments.million, arguments.release_python)
dashboard.main(arguments.data)
accuracy.main(arguments.data)
learning.main(arguments.data, "dblp-scholar")
sheet.main(arguments.data)
faults.main()
claims.main(arguments.data)
