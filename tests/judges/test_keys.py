"""Who is asked, and where a key may go."""

import json
import subprocess
import sys
from dataclasses import asdict

import pytest

from tests.judges.making import KEYS, judged
from tests.judges.stand_in import StandIn, edited, says, status
from webapp.common.errors import InputError
from webapp.judges.options import JudgeOptions, available, providers


def chosen(**options):
    return [(provider.name, provider.model) for provider in providers(JudgeOptions(**options))]


def test_auto_takes_deepseek_then_anthropic_as_their_keys_allow(monkeypatch):
    assert chosen(judge="auto") == available() == []
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEYS["anthropic"])
    monkeypatch.setenv("DEEPSEEK_API_KEY", "  ")
    assert chosen(judge="auto", model="deepseek-chat") == [("anthropic", "claude-sonnet-4-6")]
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEYS["deepseek"])
    assert available() == ["deepseek", "anthropic"]
    assert chosen(judge="auto", model="claude-x") == [("deepseek", "deepseek-flash"), ("anthropic", "claude-x")]
    assert chosen(judge="none") == []


def test_with_no_key_no_connection_is_attempted(servers):
    report, _ = judged("auto")
    assert report["requests"] == 0
    for judge in ("deepseek", "anthropic"):
        with pytest.raises(InputError, match=f"{judge.upper()}_API_KEY"):
            judged(judge)
    assert [server.connections for server in servers.values()] == [0, 0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judge": "openai", "model": "m"}, "needs a base URL"),
        ({"judge": "openai", "base_url": "http://localhost:1"}, "name of a model"),
        ({"judge": "auto", "base_url": "http://localhost:1"}, "name the judge"),
        ({"base_url": "localhost:11434"}, "must be an address"),
        ({"base_url": "http://localhost:port"}, "must be an address"),
        ({"base_url": "http://me:hunter2@localhost:1"}, "cannot hold a password"),
        ({"judge": "gemini"}, "must be one of"),
        ({"concurrency": 0}, "1 or more"),
        ({"recheck_share": float("nan")}, "from 0 to 1"),
    ],
)
def test_options_that_cannot_work_are_refused_with_the_cause(monkeypatch, options, message):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(InputError, match=message) as refusal:
        chosen(**options)
    assert "hunter2" not in str(refusal.value)


def test_a_key_that_was_pasted_badly_is_refused_without_showing_it(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "“sk-secret”")
    with pytest.raises(InputError, match="DEEPSEEK_API_KEY") as refusal:
        chosen(judge="deepseek")
    assert "secret" not in str(refusal.value)


def test_options_survive_json_and_neither_they_nor_a_provider_show_a_key(keys):
    options = JudgeOptions("auto", context="Zinc")
    assert JudgeOptions(**json.loads(json.dumps(asdict(options)))) == options
    assert "sk-" not in f"{options} {providers(options)} {providers(options)[0]}"


@pytest.mark.parametrize("judge", KEYS)
def test_a_provider_gets_its_own_key_and_nothing_else_from_the_environment(servers, keys, monkeypatch, judge):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "stray")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: stray\nAuthorization: Bearer stray\nUser-Agent: stray")
    judged(judge)
    (request,) = servers[judge].requests
    assert request.headers.pop("authorization") == f"Bearer {KEYS[judge]}"
    assert not any("stray" in value or "sk-" in value for value in request.headers.values())


def test_the_openai_key_does_not_go_to_another_server(keys, monkeypatch):
    with StandIn() as other:
        judged("openai", base_url=other.url)
        monkeypatch.setenv("TWINSIFT_API_KEY", "its-own-key")
        judged("openai", base_url=other.url)
    assert [request.headers.get("authorization") for request in other.requests] == [None, "Bearer its-own-key"]


@pytest.mark.parametrize("judge", KEYS)
def test_a_redirect_is_not_followed(servers, keys, judge):
    with StandIn() as elsewhere:
        servers[judge].then = lambda request: request.send(307, "", {"Location": elsewhere.url + request.path})
        report, _ = judged(judge)
    assert elsewhere.connections == 0
    assert "HTTP 307" in report["stopped"]


@pytest.mark.parametrize("judge", KEYS)
def test_records_for_a_local_server_do_not_pass_through_a_proxy(keys, monkeypatch, judge):
    with StandIn() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        report, _ = judged(judge)
    assert (report["answered"], proxy.connections) == (3, 0)


ECHO = f"Your key {KEYS['deepseek']} is no good."


@pytest.mark.parametrize(
    "response",
    [status(401, ECHO), status(500, ECHO), says(ECHO), edited(lambda all: [v | {"rationale": ECHO} for v in all])],
)
def test_a_key_that_a_server_echoes_is_kept_nowhere(servers, keys, response):
    servers["deepseek"].then = response
    kept = str(judged("deepseek"))
    assert "Your key [key] is no good." in kept
    assert KEYS["deepseek"] not in kept


def test_choosing_a_provider_loads_no_sdk(keys):
    code = (
        "import sys, webapp.cli.judging, webapp.judges.asking, webapp.judges.options as o;"
        "print(len(o.providers(o.JudgeOptions('auto'))), {'openai', 'anthropic', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "2 set()"


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ANTHROPIC_WORKSPACE_ID", "wrkspc_01"),
        ("ANTHROPIC_CUSTOM_HEADERS", "X-A: b\nAnthropic-Workspace-Id: wrkspc_01"),
    ],
)
def test_a_workspace_goes_to_anthropic_alone(servers, keys, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    for judge, server in servers.items():
        judged(judge)
        headers = {name.lower(): said for name, said in server.requests[0].headers.items()}
        assert headers.get("anthropic-workspace-id") == ("wrkspc_01" if judge == "anthropic" else None)
        assert "x-a" not in headers


def test_a_key_that_lacks_its_workspace_stops_the_run_and_names_the_variable(servers, keys):
    servers["anthropic"].then = status(400, "anthropic-workspace-id is required for this key")
    assert "ANTHROPIC_WORKSPACE_ID" in judged("anthropic")[0]["stopped"]
