import json
import os
import subprocess
import sys

import pytest

from tests.findings.findings import finding, write_folder

MAIN = "import sys; from webapp.cli.main import twinsift; sys.exit(twinsift())"


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "paper"
    findings = {
        "chunks/intro-00-aa/symbols": finding(),
        "chunks/intro-01-bb/symbols": finding("ρ is never introduced", 44),
        "holistic/figure": finding("Figure 2 is blurred", 900),
        "holistic/damaged": finding() | {"issue": b"{"},
    }
    write_folder(root / ".review", findings)
    (root / "main.tex").write_text("text")
    return root


def call(root, *words):
    """Run in the repository, with a home beside it and none of the user's git settings."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_"))}
    environment |= {"HOME": str(root.parent), "GIT_CONFIG_NOSYSTEM": "1", "PYTHONUTF8": "1"}
    return subprocess.run(words, cwd=root, env=environment, capture_output=True, encoding="utf-8", check=True)


def review(root, *flags):
    return call(root, sys.executable, "-c", MAIN, "review", *flags)


def snapshot(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


def test_review_changes_no_file_but_its_output(repository):
    before = snapshot(repository.parent)
    said = review(repository).stderr
    after = snapshot(repository.parent)
    written, _ = after.pop(repository / ".review/dedup.json")
    assert after == before
    assert len(json.loads(written)["clusters"]) == 2
    assert "holistic/damaged/issue.json" in said


def test_commit_takes_the_output_alone_and_leaves_staged_changes_staged(repository):
    def git(*words):
        return call(repository, "git", *words).stdout.strip()

    git("init")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.org")
    git("add", ".")
    git("commit", "-m", "Start")
    (repository / "main.tex").write_text("edited")
    (repository / "notes.txt").write_text("new")
    git("add", "main.tex", "notes.txt")

    review(repository, "--commit")
    assert git("log", "-1", "--format=%s") == "review: deduplication — 2 canonical issues from 3 total confirmed"
    assert git("show", "--name-only", "--format=") == ".review/dedup.json"
    assert git("status", "--porcelain").splitlines() == ["M  main.tex", "A  notes.txt"]

    review(repository, "--commit")
    assert git("rev-list", "--count", "HEAD") == "2"


def test_the_log_never_replaces_a_finding(repository):
    before = snapshot(repository)
    with pytest.raises(subprocess.CalledProcessError) as refused:
        review(repository, "--log", ".review/holistic/figure/issue.json")
    assert (refused.value.returncode, "is an input" in refused.value.stderr) == (2, True)
    assert snapshot(repository) == before
