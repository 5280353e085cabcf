"""Review findings for tests, and a run over them."""

import io
import json
import zipfile

from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.formats.types import InputFile
from webapp.kinds.findings import KIND


def finding(title="Undefined rho", line=40, quote="", description="", spotter="symbols", **investigation):
    location = {"location": {"file": "main.tex", "lines": [line, line]}} if line else {}
    return {
        "issue": {"title": title, "quoted_text": quote, "description": description, "spotter": spotter},
        "investigation": {"verdict": "confirmed"} | location | investigation,
    }


def files_of(findings, prefix=""):
    """Takes findings by path. A part that is bytes is written as it is."""
    return {
        f"{prefix}{path}/{name}.json": part if isinstance(part, bytes) else json.dumps(part).encode()
        for path, parts in findings.items()
        for name, part in parts.items()
    }


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return InputFile("review.zip", stream)


def write_folder(folder, findings):
    for name, content in files_of(findings).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read(*batches):
    return read_files(KIND, [zipped(files_of(findings, ".review/")) for findings in batches])


def run(*batches):
    return deduplicate(KIND, read(*batches), {})


def output(outcome):
    return json.loads(b"".join(KIND.writer.exports[0].write(outcome)))


def members(outcome):
    return [cluster["members"] for cluster in output(outcome)["clusters"]]
