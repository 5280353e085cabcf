"""Runs BibDedupe at its defaults on a records.csv and writes its clusters, under a Python that has it installed."""

import json
import sys
from importlib import import_module
from pathlib import Path


def main(records: Path, output: Path) -> None:
    # Neither is a dependency of this project, so they are named only at run time.
    pandas, peer = import_module("pandas"), import_module("bib_dedupe.bib_dedupe")
    frame = pandas.read_csv(records, dtype=str, keep_default_na=False).rename(columns={"id": "ID", "type": "ENTRYTYPE"})
    frame["ENTRYTYPE"] = frame["ENTRYTYPE"].replace("", "article")
    pairs = peer.match(peer.block(peer.prep(frame, verbosity_level=0), verbosity_level=0), verbosity_level=0)
    output.write_text(json.dumps([sorted(ids) for ids in peer.cluster(pairs)]), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
