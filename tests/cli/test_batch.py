import json
import os
import subprocess
import sys

import pytest

from tests.samples import paper


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_the_outputs_go_beside_the_named_one(twinsift_process, tmp_path):
    done = twinsift_process("papers --inputs a.json b.json -o new/deep/mine.json --export prisma.csv --yes")
    assert (done.returncode, done.stdout) == (0, "")
    assert files(tmp_path / "new/deep") == ["dedup_log.json", "dedup_report.md", "mine.json", "mine.ris", "prisma.csv"]
    merged = json.loads((tmp_path / "new/deep/mine.json").read_bytes())
    assert [sorted(one["sources"]) for one in merged] == [["a"], ["a", "b"], ["b"]]


def test_with_standard_streams_nothing_else_is_written_unless_asked_for(twinsift_process, tmp_path):
    done = twinsift_process("papers --inputs - -o - --yes", stdin=json.dumps([paper(0), paper(0)]))
    assert [one["sources"] for one in json.loads(done.stdout)] == [["stdin"]]
    assert files(tmp_path) == ["a.json", "b.json"]
    twinsift_process("papers --inputs a.json -o - --log logs/audit.json --yes")
    assert files(tmp_path) == ["a.json", "b.json", "logs/audit.json"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("papers --inputs a.json gone.ris --yes", "gone.ris: no such file"),
        ("papers --inputs a.json junk.ris --yes", "junk.ris: "),
        ("papers --inputs a.json junk.ris --yes --project P --data-dir data", "junk.ris: "),
        ("papers --inputs a.json", "--yes"),
        ("papers --inputs a.json --project P --data-dir data", "--yes"),
        ("papers --inputs a.json -o a.json --yes", "a.json is an input"),
        ("papers --inputs junk.ris -o junk.json --yes", "junk.ris is an input"),
        ("papers --inputs a.json -o x.json --log x.json --yes", "written twice"),
        ("papers --inputs a.json --map Name=colour --yes", "The fields are: title"),
        ("papers --input-dir nowhere --yes", "nowhere: there is no such folder"),
        ("papers --yes", "--inputs"),
        ("papers --inputs a.json -o results/ --yes", "results/ is a folder"),
        ("papers --inputs a.json -o b.json/x.json --yes", "b.json is a file"),
        ("claims --inputs a.json", "it holds papers, not claims"),
        ("claims --inputs a.json --threshold 7", "from 0 to 1"),
        ("paper", "unknown command"),
    ],
)
def test_bad_input_or_usage_exits_2_and_writes_nothing(twinsift, tmp_path, words, message):
    (tmp_path / "junk.ris").write_bytes(b"%PDF-1.7\n\x00\x01\x02")
    done = twinsift(words)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr
    assert files(tmp_path) == ["a.json", "b.json", "junk.ris"]


def test_unknown_columns_are_named_and_can_be_mapped(twinsift, tmp_path):
    (tmp_path / "odd.csv").write_text("What,When\nSeed banks of coastal dunes,2001\n")
    refused = twinsift("papers --inputs odd.csv -o - --yes")
    assert (refused.returncode, "'What', 'When'" in refused.stderr, "--map" in refused.stderr) == (2, True, True)
    done = twinsift("papers --inputs odd.csv a.json -o - --yes --map What=title --map When=year")
    assert json.loads(done.stdout)[0]["year"] == "2001"


def test_a_folder_gives_the_same_result_after_twinsift_has_written_into_it(twinsift, tmp_path):
    (tmp_path / "notes.txt").write_text("Searched on Monday.\n")
    (tmp_path / "verdicts.json").write_text('[{"i": 0, "j": 1, "decision": "no"}]')
    twinsift("papers --input-dir . -o first.json --log audit.json --export merged_results.csv --yes")
    twinsift("papers --input-dir . --emit-pairs pairs.json")
    done = twinsift("papers --input-dir . -o second.json --yes")
    assert [line for line in done.stderr.splitlines() if line.startswith("Taking")] == [
        "Taking a.json",
        "Taking b.json",
    ]
    assert (tmp_path / "second.json").read_bytes() == (tmp_path / "first.json").read_bytes()


def test_screened_files_leave_only_the_new_records(twinsift, tmp_path):
    assert twinsift("papers --screened a.json --input-dir . -o out/all.json --yes").returncode == 0
    assert [one["title"] for one in json.loads((tmp_path / "out/new_records.json").read_bytes())] == [paper(2)["title"]]
    assert (tmp_path / "out/new_records.ris").read_text("utf-8").count("TY  - ") == 1


def test_no_records_is_a_success(twinsift, tmp_path):
    (tmp_path / "empty").mkdir()
    assert twinsift("papers --input-dir empty --yes").returncode == 0
    assert json.loads((tmp_path / "merged_results.json").read_bytes()) == []


def test_a_batch_command_loads_no_web_database_or_model_library(twinsift_process):
    done = twinsift_process("papers --inputs a.json -o - --yes", python=("-X", "importtime"))
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "rapidfuzz" in loaded
    assert loaded.isdisjoint({"flask", "sqlalchemy", "sqlite3", "torch", "openai", "anthropic"})


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "saved"), [(b"y\n", True), (b"\n", False)])
def test_on_a_terminal_it_shows_progress_and_a_summary_and_asks(folder, tmp_path, answer, saved):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "webapp", "papers", "--inputs", "a.json", "b.json"]
    process = subprocess.Popen(command, cwd=tmp_path, stdin=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    while b"[y/N]" not in shown:
        shown += os.read(ours, 4096)
    os.write(ours, answer)
    assert process.wait(60) == 0
    os.close(ours)
    assert b"Preparing records" in shown
    assert b"Duplicates merged: 1." in shown
    assert (tmp_path / "merged_results.json").exists() == saved


def test_a_pipelines_own_keys_and_its_word_for_the_type_pass_through(twinsift):
    given = {"title": "Mud", "venue": "Shores", "summary": "It is wet.", "type": "journal-article"}
    once = twinsift("papers --inputs - -o - --yes", stdin=json.dumps([given])).stdout
    (merged,) = json.loads(once)
    assert (given.items() <= merged.items(), merged["journal"]) == (True, "Shores")
    assert json.loads(twinsift("papers --inputs - -o - --yes", stdin=once).stdout) == [merged]


@pytest.mark.parametrize("flags", ["--prefer-source c", "--rank-sources a c --project P --data-dir data"])
def test_a_preferred_source_that_no_record_has_is_refused_with_the_names(twinsift, flags):
    done = twinsift(f"papers --inputs a.json b.json -o - --yes {flags}")
    assert (done.returncode, "called “c”. The names are: a, b." in done.stderr) == (2, True)
    assert "no project" in twinsift("export endnote.ris --project P --data-dir data").stderr or "data" not in flags
    assert "preferred source" not in twinsift("papers --inputs a.json -o - --yes --prefer-source A").stderr


def test_a_folders_verdicts_on_claims_are_skipped(twinsift, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/desk.json").write_text('[{"claim_id": "1", "claim_text": "Fares rose.", "verdict": "open"}]')
    (tmp_path / "in/checked.json").write_text('[{"claim_id": "1", "verdict": "true"}]')
    done = twinsift("claims --input-dir in -o - --local-models off")
    assert (json.loads(done.stdout)["singleton_claims"], "Skipping checked.json" in done.stderr) == (["1"], True)


def test_a_file_that_holds_no_verdicts_is_not_taken_for_an_empty_list_of_them(twinsift, tmp_path):
    twinsift("papers --inputs a.json --emit-pairs pairs.json")
    done = twinsift("papers --ingest-verdicts pairs.json -", stdin='{"error": "The agent timed out."}')
    assert (done.returncode, "holds no verdicts" in done.stderr) == (2, True)
    assert files(tmp_path) == ["a.json", "b.json", "pairs.json"]


def test_last_times_output_as_screened_is_not_counted_as_found_again(twinsift, tmp_path):
    twinsift("papers --inputs a.json b.json -o last/m.json --yes")
    twinsift("papers --screened last/m.ris --inputs a.json b.json --yes")
    report = (tmp_path / "dedup_report.md").read_text(encoding="utf-8")
    assert "| Records identified from a | 2 |" in report and "| Records identified, in total | 4 |" in report


@pytest.mark.parametrize("project", ["", "--project Mine --data-dir data"])
def test_searches_and_known_papers_are_described_by_options(twinsift, tmp_path, project):
    (tmp_path / "plan.csv").write_text("Files,Database,Date,Expected\na.*,Embase,2026-02-01,3\n")
    done = twinsift(f"papers --inputs a.json --known b.json --searches plan.csv --yes {project}")
    assert "Embase reported 3 results, and its files hold 2" in done.stderr
    log = json.loads((tmp_path / "dedup_log.json").read_bytes())
    assert [(one["name"], one["date"]) for one in log["searches"]] == [("Embase", "2026-02-01")]
    assert log["known_papers"][0]["missed"] == ["4"]


@pytest.mark.parametrize(
    ("row", "cause"), [("a.json,1/2/26", "line 2: “1/2/26” is not a date"), ("c.ris,", "no input")]
)
def test_a_search_that_is_described_wrongly_is_refused(twinsift, tmp_path, row, cause):
    (tmp_path / "plan.csv").write_text(f"files,date\n{row}\n")
    done = twinsift("papers --inputs a.json --searches plan.csv --yes")
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_tables_encoding_and_missing_header_can_be_named(twinsift_process, tmp_path):
    (tmp_path / "soil.csv").write_bytes("Почвы дельты,2020\n".encode("cp1251"))
    done = twinsift_process("papers --inputs soil.csv --encoding cp1251 --no-header --map column1=title -o - --yes")
    assert [paper["title"] for paper in json.loads(done.stdout)] == ["Почвы дельты"]
