"""What differs on Windows. Each test brings its condition about on any system."""

import io
import mimetypes
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.faults.staging import posix_only
from tests.formats.reading import workbook
from tests.samples import as_json, paper
from webapp.batch.outputs import write_files
from webapp.cli.terminal import say, use_utf8
from webapp.store.folder import Store
from webapp.web.app import create_app


def test_scripts_load_whatever_the_registry_says(tmp_path):
    for ending in ".js", ".css":
        mimetypes.add_type("text/plain", ending)
    client = create_app(Store.open(tmp_path)).test_client()
    for name, expected in ("upload.js", "text/javascript"), ("css/base.css", "text/css"):
        with client.get(f"/static/{name}") as response:
            assert response.mimetype == expected


def test_wildcards_work_without_a_shell(twinsift, tmp_path):
    (tmp_path / "~$a.json").write_bytes(b"\0")
    (tmp_path / "old [1]").mkdir()
    (tmp_path / "old [1]/c.json").write_bytes(as_json([paper(3)]))
    assert twinsift("papers --inputs *.json old?[1]/*.json -o - --yes").stdout.count('"title"') == 4
    ended = twinsift("papers --inputs *.ris --yes")
    assert (ended.returncode, ended.stderr) == (2, "Error: No file matches *.ris.\n")


def test_piped_messages_are_utf8(monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(pipe, "cp1252", newline="\n"))
    use_utf8()
    say("“Łódź”")
    assert pipe.getvalue().decode() == "“Łódź”\n"


def test_the_null_device_is_no_terminal(folder, tmp_path):
    command = [sys.executable, "-m", "webapp", "papers", "--inputs", "a.json"]
    ended = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    assert ended.returncode == 2
    assert b"--yes" in ended.stderr


@contextmanager
def open_in_excel(path, monkeypatch):
    def replace(self, target, replace=Path.replace):
        if target == path and self.read_bytes() != b"old":
            raise PermissionError(13, "Access is denied", str(self))
        return replace(self, target)

    with path.open("rb"), monkeypatch.context() as patch:
        if os.name != "nt":
            patch.setattr(Path, "replace", replace)
        yield


def test_with_one_output_open_none_is_replaced_and_that_one_is_named(tmp_path, monkeypatch):
    def folder():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    files = {tmp_path / name: lambda: iter([b"new"]) for name in ("a.ris", "added.md", "open.csv", "z.json")}
    for name in "a.ris", "open.csv", "z.json":
        (tmp_path / name).write_bytes(b"old")
    before = folder()
    with open_in_excel(tmp_path / "open.csv", monkeypatch), pytest.raises(OSError, match="close it there") as refusal:
        write_files(files)
    assert Path(refusal.value.filename).name == "open.csv"
    assert folder() == before
    write_files(files)
    assert folder() == {path.name: b"new" for path in files}


@posix_only
def test_a_command_that_is_terminated_while_writing_leaves_no_drafts(tmp_path):
    script = (
        "import signal; from pathlib import Path; from webapp.batch.outputs import write_files; "
        "write_files({Path('a'): lambda: [b'a'], Path('b'): lambda: signal.raise_signal(signal.SIGTERM)})"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 143
    assert list(tmp_path.iterdir()) == []


def test_a_workbook_is_not_blamed_for_a_library_that_does_not_load(twinsift, tmp_path, monkeypatch):
    (tmp_path / "a.xlsx").write_bytes(workbook([["title"], ["Tidal flats"]]))
    (tmp_path / "python_calamine.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "does not load on this computer" in twinsift("papers --inputs a.xlsx --yes").stderr
