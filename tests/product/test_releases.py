"""The two promises, tried against each release's own code, which is taken from this repository's history."""

import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks.server import TWINSIFT, Server
from tests.store.bench import Bench
from tests.store.test_account import closed_files
from webapp import kinds
from webapp.cli.main import COMMANDS, build_parser
from webapp.store.folder import Store
from webapp.store.history import edits

ROOT = Path(__file__).resolve().parents[2]
RELEASES = ("617739f", "30f332d")


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """The folder that holds the release."""
    packed = shutil.which("git") and subprocess.run(
        ["git", "archive", "--format=zip", request.param], cwd=ROOT, capture_output=True
    )
    if not packed or packed.returncode:
        pytest.skip("needs git and the repository's history")
    folder = tmp_path_factory.mktemp("release")
    zipfile.ZipFile(io.BytesIO(packed.stdout)).extractall(folder)
    return folder


def command_of(release):
    start = f"import sys; sys.path.insert(0, {str(release)!r}); from webapp.cli.main import twinsift"
    return sys.executable, "-c", f"{start}; sys.exit(twinsift())"


def call(*words, cwd):
    done = subprocess.run(words, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def decide(server, project):
    """One override of every type."""
    log = server.log(project)
    merge = next(one for one in log["decisions"] if one["verdict"] == "merge")
    a, b, c = list({one["cluster"]: one["ref"] for one in log["records"]}.values())[-3:]
    for path, form in (
        (f"records/{merge['b']}/take-out", {}),
        (f"pairs/{a}/{b}", {"verdict": "same", "note": "One and the same, café"}),
        (f"pairs/{a}/{c}", {"verdict": "different"}),
        (f"records/{b}/keep", {}),
        *([(f"records/{a}/pick", {"field": "title"})] if log["kind"] == "papers" else []),
    ):
        assert server.post(f"{project}/{path}", **form).status == 303


def downloads(server, project):
    names = set(re.findall(r'/export/([\w.]+\.\w+)"', server.get(f"{project}/export").text))
    return {name: server.get(f"{project}/export/{name}").body for name in names}


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    """A data folder that the release wrote, and each project's downloads and project file."""
    data, projects = tmp_path_factory.mktemp("stored") / "data", {}
    with Server(data, command=command_of(release)) as server:
        for number, kind in enumerate(kinds.NAMES, 1):
            project = server.create(kind, kind)
            packages = (kind, "findings") if kind == "review" else (kind,)
            (examples,) = filter(Path.exists, (release / "webapp/kinds" / name / "example" for name in packages))
            files = {path.relative_to(examples.parent).as_posix(): path for path in examples.rglob("*.*")}
            if kind == "claims":
                server.post(f"{project}/settings", local_models="off")
            server.upload(f"{project}/files", {name: path.read_bytes() for name, path in files.items()})
            server.wait(project)
            decide(server, project)
            projects[f"/projects/{number}"] = downloads(server, project), server.get(f"{project}/project.twinsift").body
    return data, projects


def keys(value, path="", combine=set.intersection):
    """Every path to a key that all items of its list have. What is under `data` or `extra` depends on the input."""
    if isinstance(value, list):
        return combine(*(keys(item, path, combine) for item in value)) if value else set()
    if not isinstance(value, dict) or path.endswith(("data", "extra", "cross_references")):
        return set()
    return {key for name, item in value.items() for key in (f"{path}/{name}", *keys(item, f"{path}/{name}", combine))}


def assert_whole(server, project, before):
    old, new = json.loads(before["dedup_log.json"]), server.log(project)
    for part, fields in ("records", ("ref", "id", "file", "data")), ("history", ("id", "who", "at", "note", "summary")):
        assert [[row[key] for key in fields] for row in new[part]] == [
            [row[key] for key in fields] for row in old[part]
        ]
    cluster = {record["ref"]: record["cluster"] for record in new["records"]}
    by_people = [one for one in old["decisions"] if one["by"] == "person"]
    assert len(by_people) >= 2
    assert all((cluster[one["a"]] == cluster[one["b"]]) == (one["verdict"] == "merge") for one in by_people)
    for name, content in before.items():
        reply = server.get(f"{project}/export/{name}")
        assert reply.status == 200
        if name.endswith(".json"):
            assert keys(json.loads(content)) <= keys(json.loads(reply.body), combine=set.union), name


def test_its_database_and_its_project_files_open_whole_and_run_again(stored, tmp_path):
    data, projects = stored
    with Server(shutil.copytree(data, tmp_path / "data")) as server:
        for project, (before, project_file) in projects.items():
            imported = server.upload("/projects/import", {"old.twinsift": project_file}, field="file")
            assert_whole(server, imported.headers["Location"].rstrip("/"), before)
            assert_whole(server, project, before)
            server.post(f"{project}/run")
            server.wait(project)
            assert_whole(server, project, before)


def test_its_logs_verify(stored, tmp_path):
    for before, _ in stored[1].values():
        (tmp_path / "log.json").write_bytes(before["dedup_log.json"])
        call(*TWINSIFT, "verify", "log.json", cwd=tmp_path)


def test_its_emitted_pairs_are_ingested(release, tmp_path):
    example = release / "webapp/kinds/papers/example"
    call(*command_of(release), "papers", "--input-dir", example, "--emit-pairs", "pairs.json", cwd=tmp_path)
    pair = json.loads((tmp_path / "pairs.json").read_bytes())["pairs"][0]
    (tmp_path / "verdicts.json").write_text(json.dumps([{"i": pair["i"], "j": pair["j"], "decision": "no"}]))
    call(*TWINSIFT, "papers", "--ingest-verdicts", "pairs.json", "verdicts.json", cwd=tmp_path)
    assert json.loads((tmp_path / "dedup_log.json").read_bytes())["stats"]["llm_pairs_checked"] == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_its_flags_are_still_offered(release, command, tmp_path):
    old = subprocess.run([*command_of(release), command, "--help"], cwd=tmp_path, capture_output=True, text=True)
    flags = [set(re.findall(r"--[a-z-]+[a-z]", text)) for text in (old.stdout, build_parser(command).format_help())]
    assert flags[0] <= flags[1]
    assert flags[0] or "unknown command" in old.stderr


def test_its_python_example_runs(release, tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (release / "docs/python.md").read_text("utf-8"), re.DOTALL)
    call(sys.executable, "-c", example, cwd=tmp_path)
    assert (tmp_path / "merged_results.ris").read_text("utf-8").count("TY  - ") == 1


WITH_UPDATES = """
import json, sys
from pathlib import Path
from tests.samples import paper
from tests.store.bench import Bench
from webapp.store.folder import Store
from webapp.store.history import edits, searches

def scopus(*numbers):
    record = "TY  - JOUR\\nTI  - {title}\\nDO  - {doi}\\nDB  - Scopus\\nER  - \\n"
    return "".join(record.format(**paper(number)) for number in numbers)

bench = Bench(Store.open(Path(sys.argv[1])))
bench.add(scopus(0, 1).encode(), "part1.ris")
bench.add([paper(1), paper(2)], "hand.json")
bench.add([paper(5)], "late.json")
bench.edit(searches.describe, 1, {"date": "2025-01-05", "strategy": "sleep", "expected": "2"})
bench.edit(edits.change_settings, {"source_ranking": ["part1", "hand"]})
bench.edit(edits.withdraw, [3], True)
bench.edit(searches.start_update, "2025-06-01")
bench.add(scopus(2, 3).encode(), "part2.ris")
bench.edit(searches.start_update, "2026-01-01")
bench.add(scopus(3, 4).encode(), "part3.ris")
bench.add([paper(0), paper(5)], "known.json")
bench.edit(searches.mark_known, [6])
print(bench.export("dedup_log.json").decode())
"""


def with_keys_of(old, new):
    """A later release may add keys, at any depth."""
    return {key: with_keys_of(old[key], new.get(key)) for key in old} if isinstance(old, dict) else new


@pytest.mark.parametrize("release", ["30f332d"], indirect=True)
def test_a_project_with_updates_gets_its_rounds_as_they_stood(release, tmp_path):
    program = f"import sys; sys.path.insert(0, {str(release)!r})\n{WITH_UPDATES}"
    old = json.loads(call(sys.executable, "-X", "utf8", "-c", program, tmp_path, cwd=release))
    bench = Bench(Store.open(tmp_path), 1)
    new = bench.json("dedup_log.json")
    for part in "rounds", "searches":
        assert len(old[part]) == len(new[part])
        for was, now in zip(old[part], new[part], strict=True):
            assert with_keys_of(was, now) == was
    assert new["settings"]["source_ranking"] == ["Scopus", "hand"]
    assert [files["new_records.ris"].count(b"TY  - ") for files in closed_files(bench).values()] == [3, 1]
    assert [one["doi"] for one in bench.json("new_records.json")] == ["10.5555/sample.4"]
    bench.edit(edits.withdraw, [3], False)
    assert len(bench.json("new_records.json")) == 2
    assert bench.differences() == []
