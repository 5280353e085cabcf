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
from webapp.web.app import create_app

WORDS = ("locked", "sealed")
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
def test_pages_follow_each_other_to_the_end(client, name, key, total):
    found, page = [], 1
    while page:
        reply = client.get(f"/api/projects/1/{name}?page={page}").json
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
        ("/projects", {}, 400, "“name” must be given"),
        ("/projects", {"name": "P", "type": "claims"}, 400, "The keys are: name, kind"),
        ("/projects", {"name": "P", "kind": "poems"}, 400, "The kinds are"),
        ("/projects", {"name": "P", "settings": {"versions": []}}, 400, "must be one of"),
        ("/projects", {"name": "P", "kind": "claims", "settings": {"nli_model": "x"}}, 400, "command line"),
        ("/projects/1/files", {}, 400, "multipart"),
        ("/projects/1/decisions", {"a": True, "b": 2, "verdict": "same"}, 400, "“a” must be a whole number"),
        ("/projects/1/decisions", {"a": 1, "b": 1 << 63, "verdict": "same"}, 400, "“b” must be a whole number"),
        ("/projects/1/decisions", {"a": 1, "b": 2, "verdict": "merge"}, 400, "same or different"),
        ("/projects/1/decisions", {"a": 1, "b": 999, "verdict": "same"}, 404, "Record 999"),
        ("/projects/1/decisions/1/undo", {}, 404, "not a decision"),
        ("/projects/2/queue", None, 404, "no results yet"),
        ("/projects/9", None, 404, "does not exist"),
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
            assert f"`{'POST' if 'POST' in rule.methods else 'GET'} {path}`" in PAGE
