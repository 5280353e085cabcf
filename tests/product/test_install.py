"""Installs the package as a user would, away from the checkout. Dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from benchmarks.server import Server

ROOT = Path(__file__).resolve().parents[2]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "source"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "dist"))
    return folder


def wheel(source):
    # `build` makes the wheel from the source distribution, so this checks both.
    call(sys.executable, "-m", "build", "--outdir", source.parent / "dist", source)
    return next((source.parent / "dist").glob("*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"
    for words in (("init",), ("add", "."), (*identity, "commit", "-m", "Source")):
        call("git", *words, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_serves_its_pages_and_does_the_job(package, source, tmp_path):
    venv.create(tmp_path / "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    call(sys.executable, "-m", "pip", "--python", tmp_path / "env", "install", "--no-deps", package(source))
    libraries = Path(call(programs / "python", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert call(programs / "python", "-c", "import webapp; print(webapp.__file__)", cwd=tmp_path).startswith(
        str(libraries)
    )
    assert "--ingest-verdicts" in call(programs / "lit-dedup", "--help", cwd=tmp_path)

    with Server(tmp_path / "data", command=[programs / "twinsift"]) as server:
        assert server.get("/static/vendor/htmx.min.js").status == 200
        for kind in ("papers", "checklist", "review"):
            project = server.post("/projects/example", kind=kind).headers["Location"].removesuffix("/files")
            server.wait(project)
            assert "duplicates merged" in server.get(f"{project}/").text
            assert server.log(project)["stats"]["duplicates_removed"] > 0
        ris = server.get("/projects/1/export/merged_results.ris").text
        stats = server.log("/projects/1")["stats"]
        assert ris.count("TY  - ") == stats["clusters"] - stats["set_aside"]
