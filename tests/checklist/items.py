"""Checklist items for tests, and a run over them."""

import io
import json

from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.engine.types import silent
from webapp.formats.types import InputFile
from webapp.kinds.checklist import KIND

CLAIM = "pop() returns None when the queue is empty"
REWORDED = "For an empty queue, pop() returns None instead of raising IndexError"
OTHER = "push() blocks while another thread holds the lock"


def item(claim=CLAIM, **fields):
    return {"id": "VC-1", "category": "api_contract", "claim": claim, "source_file": "src/queue.py"} | fields


def as_file(content, name="batch.json"):
    return InputFile(name, io.BytesIO(content if isinstance(content, bytes) else json.dumps(content).encode()))


def run(*batches, names=None, progress=silent):
    inputs = read_files(KIND, [as_file(batch, names[n] if names else "batch.json") for n, batch in enumerate(batches)])
    return deduplicate(KIND, inputs, {}, progress)


def output(outcome):
    return json.loads(b"".join(KIND.writer.exports[0].write(outcome)))


def groups(outcome):
    return [[member.id - 1 for member in cluster.members] for cluster in outcome.clusters()]


def verdict(outcome):
    """What became of a run's two records."""
    return "merge" if outcome.counts.account.papers == 1 else "review" if outcome.counts.awaiting_review else "separate"
