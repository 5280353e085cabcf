"""Accuracy and speed on claims: `python -m benchmarks.claims DATA_FOLDER`.

DATA_FOLDER/claims holds JSON Lines of labelled pairs, and DATA_FOLDER/claims-fresh those that nothing was tuned on.
The rows with models need the extra `semantic`.
"""

import io
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import orjson

from benchmarks.tables import print_table
from webapp.audit.log import write_log
from webapp.batch.inputs import read_files
from webapp.batch.outcome import MemoryOutcome, deduplicate
from webapp.formats.types import InputFile
from webapp.kinds.claims import KIND

Labelled = dict[str, list[dict[str, str]]]


def run(texts: Iterable[str], models: bool) -> MemoryOutcome:
    """All that the command does: read, match, and write the output and the log."""
    batch = orjson.dumps([{"claim_id": f"c{n}", "claim_text": text} for n, text in enumerate(texts)])
    inputs = read_files(KIND, [InputFile("claims.json", io.BytesIO(batch))])
    result = deduplicate(KIND, inputs, {"local_models": "auto" if models else "off"})
    if models and not result.run.facts["models"]:
        sys.exit(" ".join(result.run.notes))
    for pieces in (KIND.writer.exports[0].write(result), write_log(result, KIND.writer.log_extras(result), [])):
        sum(map(len, pieces))
    return result


def accuracy(sets: Labelled, models: bool) -> Iterator[list[str]]:
    """Each set is one batch, so that a claim meets all the others and not only its partner."""
    seen: dict[str, Counter[tuple[str, str]]] = {name: Counter() for name in (*sets, "all")}
    for name, pairs in sets.items():
        result = run((pair[side] for side in "ab" for pair in pairs), models)
        clusters = [cluster for _, cluster in result.records()]
        asked = {
            frozenset(map(result.clustering.cluster_of, decision[:2]))
            for decision in result.decisions()
            if decision.verdict == "review"
        }
        for n, pair in enumerate(pairs):
            ends = frozenset((clusters[n], clusters[len(pairs) + n]))
            fate = "merged" if len(ends) == 1 else "review" if ends in asked else "apart"
            for row in (name, "all"):
                seen[row][pair["label"], fate] += 1
    for name, counts in seen.items():
        same = sum(count for (label, _), count in counts.items() if label == "same")
        shares = (
            counts["same", "merged"] / same,
            counts["different", "merged"] / (counts.total() - same),
            1 - counts["same", "apart"] / same,
            (counts["same", "review"] + counts["different", "review"]) / counts.total(),
        )
        yield ["semantic" if models else "core", name, *(f"{share:.1%}" for share in shares)]


def templated(count: int) -> Iterator[str]:
    """Claims from a few hundred words, so that no word is rare."""
    chance = random.Random(1)
    names = [a + b for a in ("Ar", "Bel", "Cor", "Dun", "El", "Fen") for b in ("den", "mar", "vik", "ton", "ley")]
    forms = (
        "{0} opened a depot in {1}ham with {2} staff in {3}.",
        "{0} reported that revenue in {1}ham grew {2}% in {3}.",
        "In {3}, {0} cut {2} jobs at its {1}ham plant.",
        "{0} did not pay a fine of ${2} million to {1} in {3}.",
    )
    for _ in range(count):
        yield chance.choice(forms).format(*chance.sample(names, 2), chance.randint(2, 40), chance.randint(2010, 2024))


def varied(count: int, sets: Labelled) -> Iterator[str]:
    """The labelled pairs over and over, each round with a name of its own."""
    texts = [pair[side] for pairs in sets.values() for pair in pairs for side in "ab"]
    for n in range(count):
        turn, at = divmod(n, len(texts))
        yield f"In {chr(65 + turn % 26)}{'aeiou'[turn // 26 % 5]}rwick, {texts[at]}"


def core_speed(sets: Labelled) -> Iterator[list[str]]:
    for name, make in (("varied", lambda count: varied(count, sets)), ("templated", templated)):
        first = 0.0
        for count in (12_500, 50_000):
            began = time.perf_counter()
            run(make(count), models=False)
            seconds = time.perf_counter() - began
            first = first or seconds
            yield [name, f"{count:,}", f"{seconds:.1f}", f"{seconds / first:.1f}"]


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, TWINSIFT_CACHE_DIR=folder):
        yield


def model_speed(sets: Labelled) -> Iterator[list[str]]:
    """Every claim here has a close partner, which is the most work for the models. The first run loads them."""
    pairs = [pair for pairs in sets.values() for pair in pairs]
    random.Random(1).shuffle(pairs)

    def timed(name: str, count: int) -> list[str]:
        began = time.perf_counter()
        result = run((pair[side] for pair in pairs[: count // 2] for side in "ab"), models=True)
        work = [model["computed"] for model in result.run.facts["models"].values()]
        return [name, f"{count:,}", f"{time.perf_counter() - began:.1f}", *map(str, work)]

    with empty_cache():
        yield timed("first run", 1000)
        yield timed("re-run", 1000)
    with empty_cache():
        yield timed("first run, models loaded", 250)


def labelled(data: Path, folder: str = "claims") -> Labelled:
    return {
        path.stem: [orjson.loads(line) for line in path.read_bytes().splitlines()]
        for path in sorted((data / folder).glob("*.jsonl"))
    }


def main(data: Path) -> None:
    sets = labelled(data)
    if not sets:
        sys.exit(f"{data / 'claims'} has no labelled pairs.")
    has_models = find_spec("sentence_transformers") is not None
    header = "Claims", "Count", "Seconds", "Times the time of the smaller"
    print_table("Speed on claims, no models", header, core_speed(sets))
    if has_models:
        work = "Run", "Count", "Seconds", "Embedded", "Screened", "Decided"
        print_table("Speed on claims, with models", work, model_speed(sets))
    rows = (row for models in (False, True)[: 1 + has_models] for row in accuracy(sets, models))
    shares = "Install", "Pairs", "Same merged", "Different merged", "Same merged or in review", "In review"
    print_table("Accuracy on claims", shares, rows)
    if has_models and (fresh := labelled(data, "claims-fresh")):
        print_table("Accuracy on fresh claims", shares, accuracy(fresh, models=True))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
