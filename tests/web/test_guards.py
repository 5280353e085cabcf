import re

import pytest
from flask.testing import FlaskClient

from tests.samples import paper
from tests.store.bench import Bench
from webapp.store.folder import Store
from webapp.web import tickets
from webapp.web.app import create_app


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    opened = Store.open(tmp_path_factory.mktemp("data"))
    Bench(opened).add([paper(0), paper(0)], 'a"b\r\nSet-Cookie: x=y;é.json')
    return opened


@pytest.fixture
def client(store):
    return create_app(store).test_client()


def addresses(app, method):
    for rule in app.url_map.iter_rules():
        if method in rule.methods and rule.endpoint != "static":
            filled = re.sub(r"<any\('?([\w-]+).*?>", r"\1", rule.rule).replace("<name>", "dedup_log.json")
            yield re.sub(r"<int:\w+>", "1", filled)


def test_a_page_that_points_its_own_name_here_reads_nothing(client):
    for address in addresses(client.application, "GET"):
        assert client.get(address, headers={"Host": "attacker.example"}).status_code == 400, address
    for host in ("localhost:8470", "127.0.0.1:8470", "[::1]:8470"):
        assert client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://attacker.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Origin": "http://[::1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_page_can_change_nothing(client, headers):
    for address in addresses(client.application, "POST"):
        assert client.post(address, headers=headers).status_code == 403, address


def test_another_page_can_link_here_but_not_load_anything(client):
    cross_site = {"Sec-Fetch-Site": "cross-site"}
    assert client.get("/", headers=cross_site | {"Sec-Fetch-Dest": "document"}).status_code == 200
    for use in ("script", "image", "iframe", "empty"):
        response = client.get("/projects/1/export/dedup_log.json", headers=cross_site | {"Sec-Fetch-Dest": use})
        assert response.status_code == 403


def test_every_answer_has_a_strict_policy(client):
    for address in [*addresses(client.application, "GET"), "/no-such-page"]:
        with client.get(address) as response:
            assert response.status_code < 500, address
            assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
            assert "unsafe" not in response.headers["Content-Security-Policy"]


@pytest.fixture
def stranger(store):
    app = create_app(store)
    return FlaskClient(app, app.response_class, use_cookies=True)


@pytest.mark.parametrize(
    "sent",
    [{}, {"query_string": {"token": "wrong-é"}}, {"query_string": {"token": ""}}, {"auth": ("ann", "secret")}],
)
def test_nothing_is_served_without_the_token(stranger, sent):
    for method in ("GET", "POST"):
        for address in addresses(stranger.application, method):
            assert stranger.open(address, method=method, **sent).status_code == 401, address


def test_a_request_without_the_token_is_told_what_to_do_and_nothing_else(stranger, store):
    page, script = stranger.get("/projects/1/clusters"), stranger.get("/api/projects")
    assert "start Twinsift again" in page.text
    assert "Authorization: Bearer TOKEN" in script.json["error"]
    assert script.headers["WWW-Authenticate"] == "Bearer"
    assert store.access_token not in page.text + script.text
    assert "not this Twinsift's access token" in stranger.get("/?token=0123").text


def test_the_token_in_an_address_becomes_a_cookie_that_lasts(stranger, store):
    reply = stranger.get(f"/projects/1/clusters?sort=input&token={store.access_token}")
    assert reply.location == "/projects/1/clusters?sort=input"
    assert f"Max-Age={400 * 86400}; HttpOnly" in reply.headers["Set-Cookie"]
    stranger.application = create_app(Store.open(store.folder), port=9999)
    assert stranger.get("/projects/1/clusters").status_code == 200


def test_a_ticket_lets_one_browser_in(stranger, store):
    address = f"/?ticket={tickets.issue(store)}"
    assert stranger.get(address).location == stranger.get(address).location == "/"
    assert stranger.get("/projects/1/clusters").status_code == 200
    assert FlaskClient(stranger.application).get(address).status_code == 401


def test_an_old_or_invented_ticket_lets_nobody_in(stranger, store, monkeypatch):
    monkeypatch.setattr(tickets, "VALID_SECONDS", -1)
    for ticket in tickets.issue(store), "0" * 48, "":
        assert stranger.get("/", query_string={"ticket": ticket}).status_code == 401


def test_other_computers_may_use_any_name_with_the_token(store):
    assert create_app(store, host=None).test_client().get("/", headers={"Host": "library-pc:8470"}).status_code == 200


def test_a_files_name_stays_inside_its_header(client):
    with client.get("/projects/1/files/1/original") as response:
        assert response.headers["Content-Disposition"] == (
            'attachment; filename="a_b__Set-Cookie_ x_y__.json"; '
            "filename*=UTF-8''a%22bSet-Cookie%3A%20x%3Dy%3B%C3%A9.json"
        )


@pytest.mark.parametrize("referrer", ["http://attacker.example//evil.example/", "http://localhost/\\evil.example"])
def test_a_form_never_leads_to_another_site(client, referrer):
    assert re.match(r"/[^/\\]", client.post("/projects/1/run/cancel", headers={"Referer": referrer}).location)


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/projects/99/clusters", 404),
        ("/projects/1/clusters/99", 404),
        ("/projects/1/clusters/" + "9" * 30, 404),
        ("/projects/1/clusters?page=-1", 400),
        ("/projects/1/clusters?page=999999999999999", 200),
        ("/projects/1/clusters?year=soon", 400),
        ("/projects/1/clusters?sort=;drop", 400),
        ("/projects/1/export/..%2Ftwinsift.sqlite", 404),
        ("/projects/1/changes?run=99", 404),
    ],
)
def test_a_wrong_address_gets_a_page_and_no_crash(client, address, status):
    response = client.get(address)
    assert (response.status_code, response.mimetype) == (status, "text/html")
