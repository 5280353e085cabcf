"""Invented papers with duplicates, for benchmarks and tests that need no data."""

import csv
import io
import random
from collections.abc import Iterator

from benchmarks.large_sets import Row, one_doi


def searches(rng: random.Random, works: int, size: int) -> Iterator[bytes]:
    """Endless CSV exports of `size` records each, drawn from the same works, some with a field lost or changed."""
    pool = [work | {"doi": f"10.5555/{n}" * (n % 3 == 0)} for n, work in enumerate(one_doi(works))]
    while True:
        rows = [_as_found(rng, rng.choice(pool)) for _ in range(size)]
        file = io.StringIO()
        writer = csv.DictWriter(file, list(pool[0]))
        writer.writeheader()
        writer.writerows(rows)
        yield file.getvalue().encode()


def _as_found(rng: random.Random, work: Row) -> Row:
    changes: list[Row] = [
        {},
        {"pages": ""},
        {"title": work["title"].upper()},
        {"title": work["title"][:-1]},
        {"year": str(int(work["year"]) + 1)},
        {"journal": "", "volume": "", "number": "", "pages": ""},
        {"volume": str(int(work["volume"]) + 1), "pages": "1-2"},
    ]
    return work | rng.choice(changes)
