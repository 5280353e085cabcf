import json
import re
import subprocess
import sys

from tests.samples import as_json, paper
from webapp.cli.terminal import say


def test_a_project_moves_to_another_data_folder(twinsift_process, tmp_path):
    assert (
        twinsift_process("papers --inputs a.json b.json --project A/B --data-dir here -o out/first.json -y").returncode
        == 0
    )
    assert twinsift_process("export-project --project A/B --data-dir here").stderr == "Wrote A-B.twinsift.\n"
    assert "Imported “A/B”" in twinsift_process("import-project A-B.twinsift --data-dir there").stderr
    moved = twinsift_process("export dedup_log.json --project A/B --data-dir there -o -").stdout
    assert json.loads(moved) == json.loads((tmp_path / "out/dedup_log.json").read_bytes()) | {"outputs": []}


def test_standard_output_is_named_in_words(twinsift_process):
    project = "--project P --data-dir data"
    emitted = twinsift_process(f"papers --inputs a.json {project} --emit-pairs -")
    assert "pairs to standard output." in emitted.stderr
    assert twinsift_process(f"export merged_results.ris {project} -o -").stderr == "Wrote standard output.\n"


def test_a_project_file_can_go_to_standard_output(twinsift, folder):
    assert twinsift("papers --inputs a.json --project P --data-dir data -y").returncode == 0
    command = [sys.executable, "-m", "webapp", "export-project", "--project", "P", "--data-dir", "data", "-o", "-"]
    ended = subprocess.run(command, cwd=folder, capture_output=True)
    assert ended.stdout.startswith(b"SQLite format 3")
    assert ended.stderr.decode().strip() == "Wrote standard output."


def test_text_from_a_file_cannot_steer_the_terminal(capsys):
    say("Title\x1b[2J\x9b\x07\rhidden\n\tnext line")
    assert capsys.readouterr().err == "Title [2J   hidden\n\tnext line\n"


def test_a_wrong_name_or_file_is_refused(twinsift):
    for words, cause in ("export-project --project Otters", "no project called"), ("import-project a.json", "is not a"):
        ended = twinsift(f"{words} --data-dir data")
        assert ended.returncode == 2
        assert cause in ended.stderr


def test_control_characters_in_a_source_reach_no_output(twinsift, tmp_path):
    (tmp_path / "c.json").write_bytes(as_json([paper(0, source="Web\x1b[2J\0\x07\x9bsearch")]))
    asked = " ".join(f"--export {name}" for name in ("merged_results.csv", "references.bib"))
    assert twinsift(f"papers --inputs a.json c.json -o out/papers.json -y {asked}").returncode == 0
    for path in (tmp_path / "out").iterdir():
        if path.suffix != ".json":
            assert not re.search("[\0\x07\x1b\x9b]", path.read_text("utf-8")), path.name
    assert "search" in (tmp_path / "out/merged_results.csv").read_text("utf-8")
