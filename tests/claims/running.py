import io
import json

from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.formats.types import InputFile
from webapp.kinds.claims import KIND


def file(content, name="batch.json"):
    text = content if isinstance(content, str) else json.dumps(content)
    return InputFile(name, io.BytesIO(text.encode()))


def batch(*claims):
    """Claims with the ids c0, c1 and so on. A claim is its text, or its text and its date."""
    fields = [{"claim_text": c} if isinstance(c, str) else {"claim_text": c[0], "date": c[1]} for c in claims]
    return [{"claim_id": f"c{n}", **one} for n, one in enumerate(fields)]


def read(*files):
    return read_files(KIND, files)


def run_files(*files, **settings):
    return deduplicate(KIND, read(*files), {"local_models": "off"} | settings)


def run(*claims, **settings):
    return run_files(file(batch(*claims)), **settings)


def groups(result):
    return sorted([member.id - 1 for member in cluster.members] for cluster in result.clusters())


def rules(result):
    return sorted((decision.verdict, decision.judgement.rule) for decision in result.decisions())


def output(result):
    return json.loads(b"".join(KIND.writer.exports[0].write(result)))
