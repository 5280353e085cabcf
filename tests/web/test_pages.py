import gzip
import re
from pathlib import Path

import pytest

from tests.samples import paper
from tests.store.bench import Bench
from webapp import kinds
from webapp.store.folder import Store
from webapp.store.history import edits
from webapp.web.app import create_app

FIRST_RELEASE = Path(__file__).parents[1] / "store" / "released" / "format-0001.sqlite.gz"


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The first release's database, which has a project of each kind."""
    folder = tmp_path_factory.mktemp("upgraded")
    (folder / "twinsift.sqlite").write_bytes(gzip.decompress(FIRST_RELEASE.read_bytes()))
    store = Store.open(folder)
    yield store
    store.database.close()


def project_of(client, kind):
    return next(one["id"] for one in client.get("/api/projects").json["projects"] if one["kind"] == kind)


@pytest.mark.parametrize("kind", kinds.NAMES)
def test_the_pages_on_searches_exist_only_for_papers(upgraded, kind):
    client = create_app(upgraded).test_client()
    for page in "known", "changed":
        reply = client.get(f"/projects/{project_of(client, kind)}/report/{page}")
        assert reply.status_code == (200 if kind == "papers" else 404)


def test_a_setting_that_an_earlier_release_lacked_is_not_said_to_have_changed(upgraded):
    client = create_app(upgraded).test_client()
    bench = Bench(upgraded, project_of(client, "papers"))
    bench.edit(edits.change_settings, {"no_keywords": True})
    page = client.get(f"/projects/{bench.id}/changes").text
    assert re.findall(r"<strong>(.*)</strong> changed from (.*)\.\s", page) == [("Leave keywords out", "off to on")]


def test_a_decision_that_splits_a_larger_cluster_is_undone_through_the_api(store):
    bench, client = Bench(store), create_app(store).test_client()
    bench.add([paper(0), paper(0, volume="4"), paper(0, issue="2")])
    decisions = f"/api/projects/{bench.id}/decisions"
    made = client.post(decisions, json={"a": 1, "b": 2, "verdict": "different"}).json
    assert len(bench.clusters()) == 2
    assert client.post(f"{decisions}/{made['id']}/undo").status_code == 200
    assert bench.clusters() == [[1, 2, 3]]


def test_a_json_body_that_is_too_large_is_refused_with_its_own_limit(store):
    reply = create_app(store).test_client().post("/api/projects", json={"name": "x" * (1 << 20)})
    assert (reply.status_code, reply.json["error"]) == (413, "This request's body can be up to 1 MiB.")
