"""Files past each limit, at its real size, given to real processes that may use 1 GB."""

import html
import io
import subprocess
import sys
import zipfile

import pytest

from benchmarks.ledger import query
from benchmarks.server import Server
from tests.faults.staging import finished_project, linux_only, papers
from tests.formats.reading import as_file, workbook, zipped
from webapp import kinds
from webapp.batch import intake
from webapp.common import limits
from webapp.formats import counting
from webapp.formats.types import Entry, Unreadable

TOO_MANY = limits.PROJECT_RECORDS + 1000
CAPPED = (
    sys.executable,
    "-c",
    "import resource, runpy; resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)); "
    "runpy.run_module('webapp', run_name='__main__')",
)


def zip_that_claims(*sizes):
    """The sizes that a zip states are enough to refuse it, and reading stops at them."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, size in enumerate(sizes):
            archive.writestr(f"{number}.csv", "title\nMud\n")
            archive.infolist()[-1].file_size = size
    return packed.getvalue()


def workbook_with(sheet, strings=""):
    with zipfile.ZipFile(io.BytesIO(workbook([["title"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{sheet}</sheetData></worksheet>"
    return zipped(parts | {"xl/sharedStrings.xml": f"<sst>{strings}</sst>"})


PAST_A_LIMIT = {
    "records in a table": (lambda: b"title,year\n" + b"Mud,2020\n" * TOO_MANY, "2,000,000 records"),
    "records in RIS": (lambda: b"TY  - JOUR\nTI  - Mud\nER  -\n" * TOO_MANY, "2,000,000 records"),
    "field": (lambda: b"title,year\n" + b"x" * (limits.FIELD_CHARACTERS + 1) + b",2020\n", "2,000,000 characters"),
    "record": (lambda: b"TY  - JOUR\nTI  - " + b"x" * (limits.RECORD_CHARACTERS + 100_000), "16,000,000 characters"),
    "nesting": (lambda: b'[{"title": "Mud", "year": ' + b"[" * 100_000, "64 levels"),
    "zip entries": (lambda: zipped(dict.fromkeys(map(str, range(limits.ZIP_ENTRIES + 1)), "")), "20,000 entries"),
    "zip size": (lambda: zip_that_claims(*[limits.FILE_BYTES] * 3), "2 GiB"),
    "file in a zip": (lambda: zip_that_claims(10, limits.FILE_BYTES + 1), "1 GiB"),
    "sheet cells": (lambda: workbook_with('<row><c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c></row>'), "cells"),
    "sheet size": (
        lambda: workbook_with('<row><c t="s"><v>0</v></c></row>' * 300, f"<si><t>{'x' * 1_000_000}</t></si>"),
        "unpacked",
    ),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("limits") / "data", command=CAPPED) as server:
        yield server


def refusal(path):
    command = [*CAPPED, "papers", "--inputs", path, "--yes"]
    ended = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
    assert ended.returncode == 2, ended.stderr
    return ended.stderr


@linux_only
@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_by_the_command_and_by_the_dashboard(case, capped, tmp_path):
    make, limit = PAST_A_LIMIT[case]
    (tmp_path / "export").write_bytes(content := make())
    assert limit in refusal(tmp_path / "export")

    project, worker = capped.create(case), capped.worker()
    reply = capped.upload(f"{project}/files", {"export": content})
    capped.wait(project)
    cookie = reply.headers.get("Set-Cookie", "").split(";")[0]
    assert limit in html.unescape(capped.request("GET", f"{project}/files", headers={"Cookie": cookie}).text)
    assert query(capped, "SELECT count(*) FROM record") == [(0,)]
    assert capped.worker() == worker


@linux_only
def test_a_file_past_the_limit_of_size_is_refused_unread(capped, tmp_path):
    with (tmp_path / "export").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "1 GiB" in refusal(tmp_path / "export")
    announced = {"Content-Length": str(2 * limits.FILE_BYTES)}
    reply = capped.request("POST", f"{capped.create('Size')}/files", headers=announced)
    assert reply.status == 413
    assert "1 GiB" in reply.text


@pytest.mark.parametrize("path", ["/projects/import", "/projects/start"])
def test_a_project_file_may_pass_the_limit_on_uploads(path, tmp_path):
    start = (
        "import runpy, webapp.web.app as app; app.REQUEST_BYTES = 100_000; runpy.run_module('webapp', None, '__main__')"
    )
    with Server(tmp_path / "data", command=(sys.executable, "-c", start)) as server:
        project = finished_project(server)
        content = server.get(f"{project}/project.twinsift").body
        assert len(content) > 100_000
        assert server.upload(path, {"a.twinsift": content}, "file" if "import" in path else "files").status == 303
        assert server.log("/projects/2") == server.log(project)


@pytest.mark.parametrize(
    ("start", "record", "end"),
    [
        ("", "<1>\r\nTY  - JOUR\r\nTI  - Mud\r\nER  -\r\n", ""),
        ("", "PMID- 1\nTI  - Mud\n\n", ""),
        ("FN Export\nVR 1.0\n", "PT J\nTI Mud\nER\n", "EF"),
        ("", "%0 Journal Article\n%T Mud\n\n", ""),
        ("", "<1>\nTI  - Mud\nSO  - Soil 2020\n", ""),
        ("", "Record #1 of 9\nID: CN-1\nTI: Mud\n\n", ""),
        ("", "RT Journal Article\nT1 Mud\n\n", ""),
        ("", "@string{s = {Soil}}\n@article{a,\n title={Mud}}\n", ""),
        ("<xml><records>", "<record><titles><title>Mud</title></titles></record>", "</records></xml>"),
        ("title,abstract\n", 'Mud,"One line.\nAnother.\nA third."\n\n', ""),
        ("title\tyear\n", "Mud\t2020\n", ""),
        ("", '{"title": "Mud", "author": [{"family": "Ito"}, {"family": "Roy"}]}\n', ""),
    ],
)
def test_counting_first_refuses_too_many_records_but_never_the_limit_itself(start, record, end, monkeypatch):
    kind, file = kinds.get("papers"), as_file(start + record * 3000 + end)
    assert sum(isinstance(item, Entry) for item in kind.reader.read(file, {}).items) == 3000
    monkeypatch.setattr(limits, "PROJECT_RECORDS", 3000)
    intake.take_in(kind, [file], {})
    for files, held in ([file], 200), ([file, file], 0):
        with pytest.raises(Unreadable, match="3,000 records"):
            intake.take_in(kind, files, {}, held)


def test_a_file_too_small_to_matter_is_not_counted(monkeypatch):
    monkeypatch.setattr(counting, "_marks", pytest.fail)
    assert len(intake.take_in(kinds.get("papers"), [as_file(papers(1000))], {})) == 1
