import json
import shutil

from tests.store.bench import Bench, take_out
from webapp import kinds
from webapp.cli import main
from webapp.store.folder import Store
from webapp.store.history import overrides

PROJECT = "--project Mine --data-dir data --yes"


def test_a_project_gives_the_same_output_as_a_plain_run_and_then_honours_overrides(twinsift_process, tmp_path):
    plain = twinsift_process("papers --inputs a.json b.json -o - --yes").stdout
    assert twinsift_process(f"papers --inputs a.json b.json -o - {PROJECT}").stdout == plain
    Bench(Store.open(tmp_path / "data"), 1).do(overrides.decide_pair, 2, 3, False)
    again = twinsift_process(f"papers --inputs a.json b.json -o out/m.json {PROJECT}")
    assert "already has a.json" in again.stderr
    assert len(json.loads((tmp_path / "out/m.json").read_bytes())) == 4
    assert twinsift_process("verify out/dedup_log.json").returncode == 0


def test_a_project_remembers_its_settings_and_its_kind(twinsift, tmp_path):
    twinsift(f"papers --inputs a.json --strictness cautious {PROJECT}")
    twinsift(f"papers --inputs b.json {PROJECT}")
    log = json.loads((tmp_path / "dedup_log.json").read_bytes())
    assert (log["settings"]["strictness"], log["stats"]["total_input"]) == ("cautious", 4)
    wrong = twinsift(f"checklist {PROJECT}")
    assert (wrong.returncode, "holds papers" in wrong.stderr) == (2, True)


def test_review_keeps_an_override_when_the_folder_changes(twinsift, tmp_path):
    shutil.copytree(kinds.get("review").example[0], tmp_path / ".review")

    def clusters():
        done = twinsift(f"review {PROJECT}")
        assert done.returncode == 0, done.stderr
        return [one["members"] for one in json.loads((tmp_path / ".review/dedup.json").read_bytes())["clusters"]]

    first = clusters()
    bench = Bench(Store.open(tmp_path / "data"), 1)
    merged = next(cluster for cluster in bench.clusters() if len(cluster) > 1)
    path = bench.see(lambda results: results.record(merged[0]).input_id)
    action = bench.do(take_out, merged[0])
    assert [path] in clusters()

    gone = next(members for members in first if len(members) == 1)
    shutil.rmtree(tmp_path / ".review" / gone[0])
    later = clusters()
    assert ([path] in later, gone in later) == (True, False)
    bench.undo(action)
    assert sorted(clusters()) == sorted(members for members in first if members != gone)


def test_a_project_command_parses_each_file_once(folder, tmp_path, monkeypatch):
    reader, read = kinds.get("papers").reader, []

    def noting(file, mapping, original=reader.read):
        read.append(file.name)
        return original(file, mapping)

    monkeypatch.setattr(reader, "read", noting)
    monkeypatch.chdir(tmp_path)
    assert main.twinsift(f"papers --inputs a.json b.json {PROJECT}".split()) == 0
    assert read == ["a.json", "b.json"]
    assert json.loads((tmp_path / "dedup_log.json").read_bytes())["stats"]["total_input"] == 4
