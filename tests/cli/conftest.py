import subprocess
import sys

import pytest

from tests.samples import as_json, paper


@pytest.fixture
def twinsift(tmp_path):
    """Runs the command in a folder that holds two overlapping files."""
    (tmp_path / "a.json").write_bytes(as_json([paper(0), paper(1)]))
    (tmp_path / "b.json").write_bytes(as_json([paper(1, url="https://example.org/1"), paper(2)]))

    def run(words, stdin="", python=()):
        command = [sys.executable, *python, "-m", "webapp", *words.split()]
        return subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8")

    return run
