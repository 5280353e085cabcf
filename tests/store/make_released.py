"""Writes the sample database of the present format: `python -m tests.store.make_released`."""

import gzip
import json
import tempfile
from pathlib import Path

from tests.samples import paper, unsure_pair
from tests.store.bench import Bench, take_out
from webapp.store import sampling
from webapp.store.filtering import Filter
from webapp.store.folder import Store
from webapp.store.history import aside, edits, overrides, rounds, searches
from webapp.store.migrate import revision_of


def fill(bench):
    """Something in every table, and an action of most types."""
    bench.add([paper(0), paper(1), *unsure_pair()], "first.json")
    bench.add([paper(0, volume="3"), paper(0, issue="2")], "second.json")
    bench.add([paper(0, volume="3"), paper(0, issue="2")], "second again.json")
    bench.edit(searches.describe, 1, {"name": "MEDLINE", "date": "2026-01-05", "strategy": "1 exp Sleep/"})
    bench.edit(edits.change_settings, {"prefer_source": "MEDLINE"})
    bench.do(sampling.draw, 2, 1)
    bench.do(overrides.decide_pair, 3, 4, False)
    bench.do(aside.add_rule, Filter(year="2015"), "Too recent")
    bench.edit(rounds.start_update, "2026-06-01")
    bench.add([paper(1, volume="7"), paper(2)], "update.json")
    bench.add([paper(3)], "known.json")
    bench.edit(searches.set_role, [4], "known")
    bench.edit(searches.add_without_files, {"name": "LILACS", "expected": "0"})
    bench.do(take_out, 6)
    bench.do(overrides.keep, 7)


def main():
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Path(folder))
        fill(bench := Bench(store))
        log = bench.json("dedup_log.json")
        expected = {"id": bench.id, "word": "glucose", "clusters": bench.clusters(), "decisions": len(log["decisions"])}
        expected["history"] = [action["summary"] for action in log["history"]]
        store.database.close()
        stem = Path(__file__).with_name("released") / f"format-{revision_of(store.database.path)}"
        stem.with_suffix(".sqlite.gz").write_bytes(gzip.compress(store.database.path.read_bytes(), mtime=0))
        stem.with_suffix(".json").write_text(json.dumps([expected], ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
