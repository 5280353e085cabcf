"""What scripts and existing pipelines rely on."""

import json
import subprocess
import sys

import pytest

from tests.samples import as_json, unsure_pair
from webapp.cli.main import lit_dedup


@pytest.mark.parametrize("project", ["", "--project Mine --data-dir data"])
def test_a_summary_and_an_exit_code_tell_that_pairs_await_review(twinsift, tmp_path, project):
    assert twinsift(f"papers --inputs a.json b.json --yes --fail-on-review {project}").returncode == 0
    (tmp_path / "c.json").write_bytes(as_json([*unsure_pair(), 7]))
    done = twinsift(f"papers --inputs a.json b.json c.json -o out/m.json --yes --json --fail-on-review {project}")
    summary = json.loads(done.stdout)
    counts = [summary["stats"][key] for key in ("total_input", "clusters", "duplicates_removed", "awaiting_review")]
    assert (done.returncode, counts) == (3, [6, 5, 1, 1])
    assert summary["files"][2] == {"file": "c.json", "records": 2, "problems": 1}
    assert {tmp_path / path for path in summary["written"]} == set((tmp_path / "out").iterdir())
    assert twinsift(f"papers --inputs c.json --yes {project}").returncode == 0
    verified = json.loads(twinsift("verify out/dedup_log.json --json").stdout)
    assert verified == {"verified": True, "records": 6, "clusters": 5, "differences": []}


def test_a_summary_does_not_share_standard_output(twinsift):
    done = twinsift("papers --inputs a.json -o - --yes --json")
    assert (done.returncode, done.stdout, "--json" in done.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("first", "second", "pattern"),
    [
        ("", "", "*.json"),
        ("", "", "*"),
        ("-o first.json", "-o second.json", "*.json"),
        ("--log logs/l", "--log logs/l", "*.json"),
    ],
)
def test_a_wildcard_gives_the_same_result_the_second_time(twinsift, tmp_path, first, second, pattern):
    def run(flags):
        names = " ".join(sorted(path.name for path in tmp_path.glob(pattern)))
        summary = json.loads(twinsift(f"papers --inputs {names} --yes --json {flags}").stdout)
        return summary["files"], (tmp_path / summary["written"][0]).read_bytes()

    assert run(first) == run(second)


def test_an_output_that_is_named_on_purpose_is_read_and_never_overwritten(twinsift, tmp_path):
    twinsift("papers --inputs a.json -o last.json --yes")
    assert len(json.loads(twinsift("papers --inputs last.json b.json -o - --yes").stdout)) == 3
    done = twinsift("papers --inputs last.json b.json -o last.json --yes")
    assert (done.returncode, "is an input" in done.stderr) == (2, True)


@pytest.mark.parametrize(("flags", "times"), [([], 1), (["--no-verify"], 0)])
def test_lit_dedup_says_once_that_nothing_is_verified(folder, tmp_path, capsys, flags, times):
    assert lit_dedup(["--input-dir", str(tmp_path), "-o", str(tmp_path / "out/m.json"), "--yes", *flags]) == 0
    assert capsys.readouterr().err.count("verified online") == times


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mine.csv", "Claim A;Claim B;Label;Reason\nFares rose.;Fees rose.;Different;Not one thing\n"),
        ("mine.json", '[{"a": "Fares rose.", "b": "Fees rose.", "label": false, "reason": "Not one thing"}]'),
    ],
)
def test_the_users_examples_reach_the_judge(twinsift, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    (tmp_path / "c.json").write_text('[{"id": 1, "text": "Oil fell."}]')
    done = twinsift(f"claims --inputs c.json --examples {name} --context Transport --emit-pairs -")
    example = '{"a":"Fares rose.","b":"Fees rose.","decision":"no","rationale":"Not one thing"}'
    assert [part in json.dumps(json.loads(done.stdout)) for part in ("Transport", json.dumps(example)[1:-1])] == [1, 1]


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("a,b,label\nx,y,same\n", "", "needs --judge"),
        ("a,b,label\nx,y,perhaps\n", "--emit-pairs -", "line 2: its label must be same or different"),
        ("a,b,label\nx,,same\n", "--emit-pairs -", "line 2: an example needs two texts"),
        ("one,two\nx,y\n", "--emit-pairs -", "the columns a, b and label"),
        ("a,b,label\n" + "x,y,same\n" * 999, "--emit-pairs -", "Keep the most telling"),
    ],
    ids=["no judge", "label", "text", "columns", "size"],
)
def test_examples_that_cannot_be_used_are_refused(twinsift, tmp_path, content, flags, message):
    (tmp_path / "mine.csv").write_text(content)
    done = twinsift(f"papers --inputs a.json --examples mine.csv --yes {flags}")
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_ctrl_c_that_falls_into_a_finaliser_still_ends_the_command():
    program = (
        "import signal, sys, time; from webapp.cli import main, verify\n"
        "class Dying:\n"
        "    def __del__(self): signal.raise_signal(signal.SIGINT)\n"
        "def run(_):\n"
        "    Dying()\n"
        "    for _ in range(3000): time.sleep(0.01)\n"
        "    return 0\n"
        "verify.run = run; sys.exit(main.twinsift(['verify', 'log.json']))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (1, "Interrupted.")
