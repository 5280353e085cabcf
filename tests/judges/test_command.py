"""The commands, with providers and with agents."""

import io
import json
import re
import shutil
import socket
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from tests.judges.making import KEYS
from tests.judges.stand_in import answer, chooses, hang, status
from webapp import kinds
from webapp.cli.main import lit_dedup, twinsift

OUTPUTS = ["dedup_log.json", "dedup_report.md", "out.json", "out.ris"]
PAPERS = {
    "scopus.json": [
        {"title": "Otters of the delta", "authors": "Ann Lee", "year": 2019, "doi": "10.5555/otter"},
        {"title": "Pricing wind power", "authors": "Ann Lee", "year": 2020},
    ],
    "crossref.json": [
        {"title": "Otters of the Delta", "authors": "Lee, A.", "year": "2019", "doi": "10.5555/OTTER", "id": "x"},
        {"title": "Glacier retreat in Patagonia", "authors": "Bo Chen", "year": 2021},
    ],
    "scholar.json": [{"title": "A census of river otters", "authors": "Ann Lee", "year": 2019}],
}


def both_otters(a, b):
    return "otters" in a.lower() and "otters" in b.lower()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, servers):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    Path("in").mkdir()
    for name, papers in PAPERS.items():
        save(f"in/{name}", papers)
    for server in servers.values():
        server.same = both_otters


def save(path, value):
    Path(path).write_text(json.dumps(value), encoding="utf-8")


def load(path="out/dedup_log.json"):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def dedup(*flags):
    return lit_dedup(["--input-dir", "in", "-o", "out/out.json", *flags])


def ingest(verdicts, *flags):
    save("verdicts.json", verdicts)
    return lit_dedup(["--ingest-verdicts", "pairs.json", "verdicts.json", "-o", "out/out.json", *flags])


def written():
    return sorted(path.name for path in Path("out").glob("*"))


def typed(monkeypatch, text):
    terminal = io.StringIO(text)
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)


def by_model():
    return [decision for decision in load()["decisions"] if decision["by"] == "model"]


def agent(server):
    """The verdicts of an agent that thinks as `server` does."""
    return [{"i": p["i"], "j": p["j"], **server.verdict(p["a"], p["b"])} for p in load("pairs.json")["pairs"]]


def test_lit_dedup_takes_a_pipelines_flags_and_logs_each_verdict(keys, capsys):
    assert dedup("--yes", "--no-verify", "--model", "deepseek-chat", "--concurrency", "5") == 0
    assert "3 pairs of records will go to DeepSeek" in capsys.readouterr().err
    log = load()
    assert (log["stats"]["after_llm_dedup"], log["stats"]["llm_pairs_checked"]) == (3, 3)
    assert [(one["verdict"], one["model"], one["confidence"]) for one in by_model()] == [
        (verdict, "deepseek-flash", 0.95) for verdict in ("separate", "separate", "merge")
    ]
    assert (log["judging"]["requests"], log["judging"]["input_tokens"]) == (1, 100)
    assert twinsift(["verify", "out/dedup_log.json"]) == 0
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert not any(key.encode() in path.read_bytes() for key in KEYS.values() for path in files)


def test_with_no_key_the_local_results_are_written_and_no_connection_is_attempted(servers, capsys):
    assert dedup("--yes") == 0
    assert "no model is asked" in capsys.readouterr().err
    assert (written(), [server.connections for server in servers.values()]) == (OUTPUTS, [0, 0, 0])


def test_a_key_alone_sends_nothing_unless_a_judge_is_asked_for(servers, keys):
    assert twinsift(["papers", "--input-dir", "in", "-o", "out/out.json", "--yes", "--ask", "wide"]) == 0
    assert dedup("--yes", "--no-llm") == 0
    assert dedup("--emit-pairs", "pairs.json") == 0
    assert ingest([]) == 0
    assert [server.connections for server in servers.values()] == [0, 0, 0]


@pytest.mark.parametrize("flags", [(), ("--project", "p", "--data-dir", "data")])
def test_without_a_terminal_or_yes_nothing_is_sent_or_saved(servers, keys, flags):
    assert dedup(*flags) == 2
    assert (written(), servers["deepseek"].connections, Path("data").exists()) == ([], 0, False)


@pytest.mark.parametrize(("reply", "papers", "requests"), [("y", 3, 1), ("n", 4, 0)])
def test_the_user_is_told_who_gets_how_many_pairs_and_is_obeyed(
    servers, keys, monkeypatch, capsys, reply, papers, requests
):
    typed(monkeypatch, f"{reply}\ny\n")
    assert dedup() == 0
    question = capsys.readouterr().err.partition("Send them?")[0]
    assert all(words in question for words in ("3 pairs", servers["deepseek"].url, "go to Anthropic"))
    assert (len(load("out/out.json")), len(servers["deepseek"].requests)) == (papers, requests)


def test_after_a_bad_key_the_local_results_are_saved_and_the_exit_code_is_1(servers, keys, capsys):
    servers["deepseek"].then = status(401)
    assert dedup("--yes") == 1
    assert "Check DEEPSEEK_API_KEY" in capsys.readouterr().err
    assert (written(), len(load("out/out.json"))) == (OUTPUTS, 4)


def test_a_dead_letter_is_logged_its_pair_stays_in_review_and_the_next_run_retries_it(servers, keys):
    chapters = [("Introduction", "Sand, Eva"), ("Credit unions after the crisis", "Tomic, Luka")]
    save("in/book.json", [{"title": title, "authors": name, "doi": "10.5555/book"} for title, name in chapters])
    servers["deepseek"].script = [status(400)]
    flags = ("--yes", "--judge", "deepseek", "--ask", "unsure")
    assert dedup(*flags) == 1
    assert (load()["judging"]["dead_letters"][0]["pairs"], load()["stats"]["awaiting_review"]) == ([[1, 2]], 1)
    assert dedup(*flags) == 0
    assert (load()["judging"]["dead_letters"], load()["stats"]["awaiting_review"]) == ([], 0)


def test_a_wrong_model_exits_1_says_what_to_correct_and_keeps_the_local_results(servers, keys, capsys):
    servers["deepseek"].then = status(400, "Model Not Exist")
    assert dedup("--yes", "--model", "deepseek-typo") == 1
    said = capsys.readouterr().err
    assert "does not offer the model “deepseek-typo”" in said and "again" not in said
    assert (written(), servers["anthropic"].connections) == (OUTPUTS, 0)


def test_a_refusal_is_shown_without_advice_to_run_again(servers, keys, capsys):
    servers["deepseek"].then = chooses(refusal="I will not.")
    assert dedup("--yes", "--judge", "deepseek") == 1
    said = capsys.readouterr().err
    assert "the model refused: I will not." in said and "Run the command again" not in said


def test_many_pairs_are_counted_and_sized_before_they_are_written_or_sent(servers, keys, monkeypatch, capsys):
    def words(seed, count):
        return " ".join(sha256(f"{seed} {n}".encode()).hexdigest()[:9] for n in range(count))

    papers = [{"title": words(n, 4), "authors": "Ann Lee", "abstract": words(-n - 1, 100)} for n in range(101)]
    save("many.json", papers)
    assert lit_dedup(["--inputs", "many.json", "--emit-pairs", "pairs.json"]) == 0
    size = re.search(r"5,050 pairs to write. Their text is about ([\d.]+) MB", capsys.readouterr().err)[1]
    assert float(size) == pytest.approx(Path("pairs.json").stat().st_size / 1e6, rel=0.1)

    typed(monkeypatch, "n\nn\n")
    assert lit_dedup(["--inputs", "many.json"]) == 0
    said = capsys.readouterr().err
    assert said.index(f"5,050 pairs to send. Their text is about {size} MB") < said.index("Send them?")
    assert servers["deepseek"].connections == 0


def test_an_answer_is_reused_only_for_the_same_question_to_the_same_model(servers, keys):
    def outcome(*flags):
        before = len(servers["deepseek"].requests)
        assert dedup("--yes", *flags) == 0
        return len(servers["deepseek"].requests) - before, len(by_model())

    assert [outcome(), outcome()] == [(1, 3), (0, 3)]
    assert outcome("--model", "deepseek-pro") == outcome("--context", "Wildlife") == (1, 3)
    assert outcome("--judge", "none") == outcome("--ask", "unsure") == (0, 0)


def test_a_killed_run_does_not_pay_twice(servers, keys):
    server = servers["deepseek"]
    words = ["Otters", "Tariffs", "Glaciers", "Sleep", "Bridges", "Malaria"]
    save("many.json", [{"title": word, "authors": "Ann Lee"} for word in words])
    flags = ["--inputs", "many.json", "-o", "out/out.json", "--yes", "--concurrency", "1"]
    server.script = [answer, hang]
    code = "from webapp.cli.main import lit_dedup; lit_dedup()"
    with subprocess.Popen([sys.executable, "-c", code, *flags]) as process:
        while process.poll() is None:
            if len(server.requests) == 2 and any(path.stat().st_size for path in Path("cache").rglob("*.jsonl")):
                process.kill()
            server.closing.wait(0.02)
    (cache,) = Path("cache").rglob("*.jsonl")
    cache.write_bytes(cache.read_bytes() + b'\n["cut sho')
    for reused in (10, 15):
        assert lit_dedup(flags) == 0
        assert (load()["judging"]["pairs"], load()["judging"]["reused"]) == (15, reused)


def test_a_cache_that_cannot_be_written_costs_no_verdicts(keys, capsys):
    Path("cache").write_text("a file in the folder's place")
    assert dedup("--yes") == 0
    assert "could not be kept" in capsys.readouterr().err
    assert len(by_model()) == 3


def test_a_second_model_that_disagrees_sends_the_pair_to_review(servers, keys):
    servers["anthropic"].same = lambda a, b: False
    assert dedup("--yes", "--recheck-model", "claude-sonnet-4-6", "--recheck-share", "1") == 0
    assert [one["rule"] for one in by_model() if one["verdict"] == "review"] == ["model-second-opinion"]
    assert len(load("out/out.json")) == 4


def test_emit_writes_the_pairs_and_stops():
    assert dedup("--emit-pairs", "in/pairs.json") == 0
    emitted = load("in/pairs.json")
    assert (written(), len(emitted["papers"]), len(emitted["pairs"])) == ([], 4, 3)
    assert emitted["doi_merge_log"][0]["doi"] == "10.5555/otter"
    for pair in emitted["pairs"]:
        assert pair["i"] < pair["j"]
        for index, side in ("ia", "jb"):
            assert pair[side].lower().startswith(f"title: {emitted['papers'][pair[index]]['title'].lower()}\n")
    Path("in/pairs.json").rename("in/renamed.json")
    assert dedup("--yes") == 0
    assert load()["stats"]["total_input"] == 5


def test_ingest_needs_no_inputs_and_provenance_from_pass_1_survives(servers):
    dedup("--emit-pairs", "pairs.json")
    shutil.rmtree("in")
    assert ingest(agent(servers["openai"])) == 0
    otters = next(paper for paper in load("out/out.json") if paper["doi"])
    assert sorted(otters["sources"]) == ["crossref", "scholar", "scopus"]
    assert [one["source"] for one in load()["doi_merges"][0]["merged_records"]] == ["crossref", "scopus"]
    assert {one["model"] for one in by_model()} == {"agent"}


def test_with_no_verdicts_ingest_writes_all_that_a_plain_run_does():
    dedup("--yes", "--prefer-source", "scopus")
    plain, papers = load(), load("out/out.json")
    shutil.rmtree("out")
    dedup("--emit-pairs", "pairs.json", "--prefer-source", "scopus")
    assert ingest([]) == 0
    assert (written(), load("out/out.json")) == (OUTPUTS, papers)
    assert all(load()[key] == plain[key] for key in plain if key not in ("run", "outputs"))


@pytest.mark.slow
@pytest.mark.parametrize("name", kinds.NAMES)
def test_emit_then_ingest_gives_the_same_clusters_as_a_provider(servers, name):
    example = [str(file) for file in kinds.get(name).example]
    place = ["--log", "log.json"] + ([] if name == "review" else ["-o", "out/out.json"])
    inputs = [] if name == "review" else ["--inputs", *example]
    if name == "review":
        shutil.copytree(example[0], ".review")
    server = servers["openai"]
    server.same = lambda a, b: (len(a) + len(b)) % 3 > 0

    def outcome(*flags):
        assert twinsift([name, *place, "--ask", "wide", *flags]) == 0
        log = load("log.json")
        return log["records"], log["decisions"]

    asked = outcome(*inputs, "--yes", "--judge", "openai", "--base-url", server.url, "--model", "local")
    assert any(one["by"] == "model" for one in asked[1])
    outcome(*inputs, "--emit-pairs", "pairs.json")
    save("verdicts.json", [verdict | {"model": "local"} for verdict in agent(server)])
    assert outcome("--ingest-verdicts", "pairs.json", "verdicts.json") == asked


@pytest.mark.parametrize("said", [{"decision": "YES.", "confidence": "High"}, {"Decision": True}, {"decision": "true"}])
def test_a_verdict_is_read_in_any_letter_case_and_either_order(servers, said):
    dedup("--emit-pairs", "pairs.json")
    (yes,) = (one for one in agent(servers["openai"]) if one["decision"] == "yes")
    assert ingest([{"i": str(yes["j"]), "j": yes["i"], **said}]) == 0
    assert (len(load("out/out.json")), load()["ingested"]["warnings"]) == (3, [])


def test_unknown_malformed_and_contradictory_verdicts_are_reported_by_place(servers, capsys):
    dedup("--emit-pairs", "pairs.json")
    verdicts = sorted(agent(servers["openai"]), key=lambda one: one["decision"])
    no, other, yes = verdicts
    assert ingest([yes, yes | {"decision": "no"}, no | {"j": 99}, no | {"decision": "?"}, "yes", other, other]) == 0
    expected = ["item 3: the pair", 'item 4: "decision"', "item 5: a verdict", "item 1 and item 2: these contradict"]
    messages = capsys.readouterr().err
    for words, warning in zip(expected, load()["ingested"]["warnings"], strict=True):
        assert warning.startswith(f"verdicts.json, {words}")
        assert warning in messages
    assert [one["verdict"] for one in by_model()] == ["separate"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda emitted: emitted["records"][0]["record"]["data"].pop("title"), "record 1 was changed"),
        (lambda emitted: emitted["records"].pop(), "4 of its 5 records"),
        (lambda emitted: emitted["pairs"][0].pop("refs"), "its pairs were changed"),
        (lambda emitted: emitted["meta"].update(kind="claims"), "kind claims, not papers"),
        (lambda emitted: emitted.pop("meta"), "not a file of pairs"),
    ],
)
def test_an_emitted_file_that_was_changed_is_refused(capsys, damage, message):
    dedup("--emit-pairs", "pairs.json")
    emitted = load("pairs.json")
    damage(emitted)
    save("pairs.json", emitted)
    assert (ingest([]), written()) == (2, [])
    assert message in capsys.readouterr().err


def test_a_project_keeps_its_verdicts_from_providers_and_agents(servers, keys):
    project = ("--project", "otters", "--data-dir", "data")
    assert dedup("--emit-pairs", "pairs.json", *project) == 0
    assert ingest([one for one in agent(servers["openai"]) if one["decision"] == "yes"], *project) == 0
    assert dedup("--yes", *project) == 0
    assert dedup("--yes", "--judge", "none", *project) == 0
    assert sorted(one["model"] for one in by_model()) == ["agent", "deepseek-flash"]
    assert not Path("cache").exists()
    assert not any(KEYS["deepseek"].encode() in path.read_bytes() for path in Path("data").rglob("*") if path.is_file())


@pytest.mark.parametrize("project", [(), ("--project", "otters", "--data-dir", "data")])
def test_dead_letters_exit_1_with_the_outputs_written_and_the_failure_in_the_json(servers, keys, capsys, project):
    servers["deepseek"].then = status(400, "No such thing.")
    assert dedup("--yes", "--json", "--judge", "deepseek", *project) == 1
    told = json.loads(capsys.readouterr().out)
    assert told["error"].startswith("3 pairs got no verdict") and "No such thing." in told["error"]
    assert (len(told["judging"]["dead_letters"][0]["pairs"]), len(told["written"]), written()) == (3, 4, OUTPUTS)
    # A later run that asks nobody has not failed.
    assert dedup("--yes", "--json", "--judge", "none", *project) == 0
    assert json.loads(capsys.readouterr().out)["error"] is None


def test_a_judge_whose_server_is_not_running_exits_1(capsys, monkeypatch):
    monkeypatch.setattr("webapp.judges.dispatch.RETRIES", 0)
    with socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{idle.getsockname()[1]}/v1"
        assert dedup("--yes", "--json", "--judge", "openai", "--base-url", url, "--model", "local") == 1
    assert "the connection failed" in json.loads(capsys.readouterr().out)["error"]
    assert written() == OUTPUTS


def test_pairs_from_a_project_are_not_ingested_without_it(capsys):
    project = ("--project", "otters", "--data-dir", "data")
    assert dedup("--emit-pairs", "pairs.json", *project) == 0
    assert (ingest([]), written()) == (2, [])
    assert 'Add --project "otters"' in capsys.readouterr().err
    assert ingest([], *project) == 0
