import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.server import Server
from tests.samples import as_json, paper, unsure_pair
from tests.store.bench import Bench
from webapp.store.folder import Store
from webapp.store.history import edits
from webapp.store.runs.execute import work_on
from webapp.web.app import create_app

WORDS = ("locked", "sealed")
SAME, YES = {"a": 1, "b": 2, "verdict": "same"}, {"a": 1, "b": 2, "decision": "yes"}
PAGE = (Path(__file__).parents[2] / "docs" / "http.md").read_text(encoding="utf-8")


def test_the_main_job_is_done_through_the_api_alone(tmp_path):
    with Server(tmp_path / "data") as server:

        def call(path, body=None, status=200):
            sent = None if body is None else json.dumps(body).encode()
            reply = server.request("GET" if body is None else "POST", f"/api{path}", sent)
            assert (reply.status, reply.headers["Content-Type"]) == (status, "application/json"), reply.text
            return json.loads(reply.body)

        def upload(files):
            reply = server.upload(f"/api{project}/files", files)
            assert reply.status == 202
            while (run := call(f"{project}/run"))["state"] in ("queued", "running"):
                assert server.process.poll() is None
            assert run["state"] == "done"
            return json.loads(reply.body)["files"]

        def clusters():
            return [[record["ref"] for record in one["records"]] for one in call(f"{project}/clusters")["clusters"]]

        created = call("/projects", {"name": "Dunes", "settings": {"prefer_source": "pubmed"}}, 201)
        project = f"/projects/{created['id']}"
        assert (created["run"]["state"], created["stats"]) == ("none", None)
        scopus = as_json([paper(0), *unsure_pair()])
        upload({"scopus.json": scopus, "pubmed.json": as_json([paper(0, volume="4")])})
        assert clusters() == [[1, 4], [2], [3]]
        cluster = call(f"{project}/clusters/4")
        assert (cluster["id"], cluster["kept"], cluster["merged"]["volume"]) == (1, 4, "4")
        assert [(one["verdict"], one["by"]) for one in cluster["decisions"]] == [("merge", "rule")]

        (pair,) = call(f"{project}/queue")["pairs"]
        assert {record["data"]["title"] for record in pair["records"]} == {one["title"] for one in unsure_pair()}
        answer = {"a": pair["a"], "b": pair["b"], "verdict": "same", "who": "Ann", "note": "One chapter."}
        decision = call(f"{project}/decisions", answer, 201)
        assert (clusters(), call(f"{project}/queue")["total"]) == ([[1, 4], [2, 3]], 0)
        call(f"{project}/decisions/{decision['id']}/undo", {})
        assert (clusters(), call(f"{project}/queue")["total"]) == ([[1, 4], [2], [3]], 1)

        call(f"{project}/decisions", answer | {"verdict": "different"}, 201)
        files = upload({"again.json": scopus, "junk.ris": b"%PDF-1.7\0", "more.json": as_json([paper(1)])})
        assert [file["known"] for file in files] == [True, False, False]
        shown = call(project)
        assert [file["state"] for file in shown["files"]] == ["ready", "ready", "refused", "ready"]
        assert (shown["stats"]["clusters"], shown["stats"]["awaiting_review"]) == (4, 0)
        assert any("junk.ris" in note for note in shown["notes"])
        assert [(one["name"], one["records"]) for one in call("/projects")["projects"]] == [("Dunes", 5)]
        said = [(one["who"], one["note"]) for one in server.log(project)["history"] if one["type"] == "different"]
        assert said == [("Ann", "One chapter.")]


def test_the_pages_example_runs(tmp_path):
    (tmp_path / "scopus.json").write_bytes(as_json([paper(0), paper(0), *unsure_pair()]))
    (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    with Server(tmp_path / "data") as server:
        code = example.replace("http://127.0.0.1:8470", server.url)
        environment = os.environ | {"TWINSIFT_TOKEN": (server.data_dir / "access-token.txt").read_text()}
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, env=environment)
    assert (tmp_path / "merged.ris").read_text(encoding="utf-8").count("TY  - ") == 3


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Project 1 has 45 pairs to review, and project 2 no files."""
    store = Store.open(tmp_path_factory.mktemp("data"))
    bench = Bench(store, kind="claims")
    bench.edit(edits.change_settings, {"local_models": "off"})
    bench.add(
        [
            {"id": f"{n}{word}", "text": f"Depot {n} {word} gate {n + 100} and yard {n + 200}."}
            for n in range(45)
            for word in WORDS
        ]
    )
    Bench(store)
    return create_app(store).test_client()


@pytest.mark.parametrize(("name", "key", "total"), [("clusters", "clusters", 90), ("queue", "pairs", 45)])
@pytest.mark.parametrize("size", [0, 7, 45, 1000])
def test_pages_follow_each_other_to_the_end(client, name, key, total, size):
    found, page = [], 1
    while page:
        reply = client.get(f"/api/projects/1/{name}?page={page}" + f"&per_page={size}" * bool(size)).json
        assert not size or len(reply[key]) == min(size, total - len(found)) > 0
        found, page = found + reply[key], reply["next_page"]
    assert len({one["records"][0]["ref"] for one in found}) == len(found) == total


def test_clusters_can_be_searched_and_filtered(client):
    assert len(client.get("/api/projects/1/clusters?q=%2344").json["clusters"]) == 1
    assert client.get("/api/projects/1/clusters?size=2%2B").json == {"clusters": [], "next_page": None}


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/projects", "{", 400, "not valid JSON"),
        ("/projects", [], 400, "a JSON object"),
        ("/projects", {}, 400, "“name”: Field required"),
        ("/projects", {"name": "P", "type": "claims"}, 400, "The keys are: kind, name"),
        ("/projects", {"name": "P", "kind": "poems"}, 400, "The kinds are"),
        ("/projects", {"name": "P", "settings": {"versions": []}}, 400, "must be one of"),
        ("/projects", {"name": "P", "kind": "claims", "settings": {"nli_model": "x"}}, 400, "command line"),
        ("/projects/1/files", {}, 400, "multipart"),
        ("/projects/1/decisions", {"a": True, "b": 2, "verdict": "same"}, 400, "“a”: Input should be a valid integer"),
        ("/projects/1/decisions", {"a": 1, "b": 1 << 63, "verdict": "same"}, 400, "“b”: Input should be less than"),
        ("/projects/1/decisions", {"a": 1, "b": 2, "verdict": "merge"}, 400, "'same' or 'different'"),
        ("/projects/1/decisions", {"a": 1, "b": 999, "verdict": "same"}, 404, "Record 999"),
        ("/projects/1/decisions/1/undo", {}, 404, "not a decision"),
        ("/projects/2/queue", None, 404, "no results yet"),
        ("/projects/9", None, 404, "does not exist"),
        ("/projects", {"name": "P", "kind": "claims", "settings": {"must_agree": 3}}, 400, "a list of names"),
        ("/projects/1/records", {"records": []}, 400, "at least 1 item"),
        ("/projects/1/records", {"records": [{"a": "b"}], "columns": {"a": "title"}}, 400, "cannot be read as"),
        ("/projects/1/records", {"records": [{"a": "b"}], "columns": {"c": "claim_text"}}, 400, "no column 'c'"),
        ("/projects/1/run", {"settings": {}}, 400, "It takes none"),
        ("/projects/1/decisions/batch", {"decisions": [SAME, SAME | {"b": 999}]}, 404, "“decisions.1”: Record 999"),
        ("/projects/1/verdicts", {"verdicts": [YES | {"decision": "maybe"}]}, 400, "“verdicts.0”"),
        ("/projects/1/verdicts", {"verdicts": [YES, YES | {"decision": False}]}, 400, "contradict"),
        ("/projects/1/verdicts", {"verdicts": [YES | {"b": 1}]}, 400, "two different records"),
        ("/projects/1/queue?per_page=0", None, 400, "“per_page”"),
        ("/projects/1/queue?limit=5", None, 400, "The keys are: page, per_page"),
        ("/projects/1/export/nothing.json", None, 404, "this address"),
        ("/projects/2/export/merged_results.ris", None, 404, "no results yet"),
        ("", None, 404, "this address"),
        ("/nothing", None, 404, "this address"),
        ("/projects/1/queue", {}, 405, "not allowed"),
    ],
)
def test_a_mistake_gets_a_json_error_and_changes_nothing(client, path, body, status, message):
    data = body if body is None or isinstance(body, str) else json.dumps(body)
    reply = client.open(f"/api{path}", method="GET" if body is None else "POST", data=data)
    assert (reply.status_code, message in reply.json["error"]) == (status, True), reply.json
    assert [one["clusters"] for one in client.get("/api/projects").json["projects"]] == [0, 90]


def test_a_file_that_cannot_be_stored_is_named(client):
    reply = client.post("/api/projects/2/files", data={"files": (io.BytesIO(b"PK\5\6" + bytes(18)), "empty.zip")})
    assert (reply.json["files"], [one["file"] for one in reply.json["refused"]]) == ([], ["empty.zip"])


def test_the_page_lists_every_route(client):
    for rule in client.application.url_map.iter_rules():
        if rule.endpoint.startswith("api."):
            path = re.sub("<.*?>", "N", rule.rule.replace("<int:project_id>", "ID"))
            (method,) = rule.methods - {"HEAD", "OPTIONS"}
            assert f"`{method} {path.replace('export/N', 'export/NAME')}`" in PAGE


class Script:
    """Calls the API on a new project of claims, does the worker's job, and holds each reply to its model."""

    def __init__(self, folder):
        self.store = Store.open(folder)
        self.client = create_app(self.store).test_client()
        self.client.post("/api/projects", json={"name": "P", "kind": "claims", "settings": {"local_models": "off"}})

    def __call__(self, method, path="", body=None, **sent):
        reply = self.client.open(f"/api/projects/1{path}", method=method, json=body, **sent)
        app = self.client.application
        endpoint, _ = app.url_map.bind("localhost").match(reply.request.path, method)
        operation = app.view_functions[endpoint].operation
        assert reply.status_code == operation.status, reply.json
        if operation.reply:
            assert not operation.reply.model_validate(reply.json).model_extra or "clusters/" in path
        work_on(self.store, 1)
        return reply.json

    def groups(self):
        return [[record["ref"] for record in one["records"]] for one in self("GET", "/clusters")["clusters"]]


@pytest.fixture
def call(tmp_path):
    return Script(tmp_path / "data")


def test_records_columns_and_settings_are_obeyed_and_skipped_records_are_listed(call):
    rows = [{"id": n, "Said": "Fares rose.", "doc": doc} for n, doc in enumerate("ab")] + [{"id": 2, "Said": ""}]
    call("POST", "/records", {"records": rows, "columns": {"Said": "claim_text"}, "name": "may.json"})
    assert call.groups() == [[1, 2]]
    (skipped,) = call("GET", "/skipped")["skipped"]
    assert (skipped["file"], skipped["place"], skipped["message"]) == ("may.json", "item 3", "It has no claim_text.")
    changed = call("PATCH", body={"settings": {"must_agree": ["doc"]}, "name": "Q"})
    assert (changed["name"], changed["settings"]["local_models"], call.groups()) == ("Q", "off", [[1], [2]])
    assert call("GET")["notes"][0].startswith("Claims were matched without the local language models")
    assert [one["member_claim_ids"] for one in call("GET", "/export/claims_to_verify.json")] == [["0"], ["1"]]
    call("PATCH", "/files/1", {"withdrawn": True})
    assert (call.groups(), call("GET", "/skipped")["total"]) == ([], 0)


def test_an_uploads_columns_are_obeyed_then_or_later_and_no_other_field_is_ignored(call):
    def form(**fields):
        return {"files": (io.BytesIO(b"No,Said,Heard\n1,Fares rose.,Oil fell.\n"), "a.csv"), **fields}

    def text():
        return call("GET", "/clusters/1")["merged"]["claim_text"]

    for wrong, message in (({"map": "Said=claim_text"}, "“map”"), ({"columns": "Said"}, "not valid JSON")):
        assert message in call.client.post("/api/projects/1/files", data=form(**wrong)).json["error"]
    call("POST", "/files", data=form())
    assert call("GET")["files"][0]["state"] == "unmapped"
    assert call("POST", "/files", data=form(columns='{"Said": "claim_text"}'))["files"][0]["known"]
    assert text() == "Fares rose."
    call("PATCH", "/files/1", {"columns": {"Heard": "claim_text"}})
    assert text() == "Oil fell."


def test_many_decisions_are_a_persons_and_verdicts_are_a_models(call):
    texts = [f"Depot {n} {word} gate {n + 100} and yard {n + 200}." for n in range(4) for word in WORDS]
    call("POST", "/records", {"records": [{"id": n, "text": text} for n, text in enumerate(texts)]})
    assert call("GET", "/queue")["total"] == 4
    said = [SAME | {"note": "One gate."}, {"a": 3, "b": 4, "verdict": "different"}]
    assert len(call("POST", "/decisions/batch", {"decisions": said, "who": "Ann"})["decisions"]) == 2
    # A model overrules neither a person, nor a guard on depots 2 and 3.
    verdicts = [YES | {"a": a, "b": b, "confidence": "high"} for a, b in ((3, 4), (5, 6), (5, 7))]
    action = call("POST", "/verdicts", {"verdicts": verdicts, "model": "my-agent"})
    assert call.groups() == [[1, 2], [3], [4], [5, 6], [7], [8]]
    assert call("GET")["stats"]["removed_by"] == {"rule": 0, "model": 1, "person": 1}
    assert "my-agent" in {one.get("model") for one in call("GET", "/clusters/5")["decisions"]}
    call("POST", f"/decisions/{action['id']}/undo")
    assert len(call.groups()) == 7


def test_a_run_is_started_and_cancelled_and_a_project_is_deleted(call):
    assert call.client.post("/api/projects/1/run").json["state"] == "queued"
    assert call("DELETE", "/run")["state"] == "cancelled"
    call("POST", "/run")
    assert call("GET", "/run")["state"] == "done"
    call("DELETE")
    assert call.client.get("/api/projects").json == {"projects": []}


def test_a_request_to_another_host_name_fails_in_json_too(client):
    assert "own address" in client.get("/api/projects", headers={"Host": "other.example"}).json["error"]


def test_the_description_has_every_route_and_every_schema_that_it_names(client):
    reply = client.get("/api/openapi.json")
    routes = [rule for rule in client.application.url_map.iter_rules() if rule.endpoint.startswith("api.")]
    assert sum(map(len, reply.json["paths"].values())) == len(routes)
    assert set(re.findall(r'schemas/(\w+)"', reply.text)) == reply.json["components"]["schemas"].keys()
