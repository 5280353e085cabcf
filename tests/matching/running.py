"""Runs made-up papers through the real reader and engine."""

import io
import json

from webapp import kinds
from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.formats.types import InputFile
from webapp.kinds.settings import resolve

PAPERS = kinds.get("papers")


def read(records):
    inputs = read_files(PAPERS, [InputFile("batch.json", io.BytesIO(json.dumps(records).encode()))])
    assert len(inputs.records) == len(records)
    return inputs


def run(records, **settings):
    return deduplicate(PAPERS, read(records), settings)


def groups(result):
    """The clusters, by input position."""
    return sorted(sorted(member.id - 1 for member in cluster.members) for cluster in result.clusters())


def asked(result):
    return sorted(sorted((one.a - 1, one.b - 1)) for one in result.decisions() if one.state == "asked")


def prepared(records):
    return [PAPERS.matcher.prepare(record.data) for record in read(records).records]


def settings(**given):
    return resolve(PAPERS.settings, given)
