import io
import subprocess
import sys

import pytest

from tests.samples import as_json, paper
from webapp.cli import main


@pytest.fixture
def folder(tmp_path):
    """It holds two overlapping files."""
    (tmp_path / "a.json").write_bytes(as_json([paper(0), paper(1)]))
    (tmp_path / "b.json").write_bytes(as_json([paper(1, url="https://example.org/1"), paper(2)]))
    return tmp_path


@pytest.fixture
def twinsift(folder, monkeypatch, capfd):
    """Runs the command in that folder, in this process."""
    monkeypatch.chdir(folder)

    def run(words, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
        capfd.readouterr()
        try:
            code = main.twinsift(words.split())
        except SystemExit as ended:
            code = ended.code
        return subprocess.CompletedProcess(words, code, *capfd.readouterr())

    return run


@pytest.fixture
def twinsift_process(folder):
    """The same in a process of its own, for tests of its streams, its exit code or what it loads."""

    def run(words, stdin="", python=()):
        command = [sys.executable, *python, "-m", "webapp", *words.split()]
        return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8")

    return run
