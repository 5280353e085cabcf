"""Each test has a server of its own, which knows the addresses of that test's stand-ins."""

import json
import threading

import pytest
from playwright.sync_api import expect

from benchmarks.server import Server
from tests.browser.test_every_page import AWKWARD, faults
from tests.lookups.stand_in import ABSTRACT, Services, jats, update, work
from tests.zotero.stand_in import many_papers

PAPERS = many_papers(range(60))


@pytest.fixture
def services(monkeypatch):
    with Services() as stand_in:
        for name, address in stand_in.environment.items():
            monkeypatch.setenv(name, address)
        stand_in.crossref = [work(one["doi"], one["title"], (), 2020, abstract=jats(ABSTRACT)) for one in PAPERS]
        stand_in.crossref[0]["updated-by"] = [update("retraction")]
        stand_in.crossref[1] |= {"title": [f"Abstracts {AWKWARD}"]}
        yield stand_in


@pytest.fixture
def server(services, tmp_path):
    with Server(tmp_path / "data") as running:
        yield running


@pytest.mark.parametrize("stop", ["cancel", "kill"])
def test_a_look_up_that_is_stopped_halfway_goes_on_from_there(user, page, server, services, stop):
    reached, stopped = threading.Event(), threading.Event()
    services.faults = {"crossref": [None, lambda: (reached.set(), stopped.wait(60), None)[2]]}
    user.start_with({"search.json": json.dumps([*PAPERS, {"title": "Bus lanes and housing"}]).encode()})
    user.open("/look-up")
    assert faults(page) == [] and services.requests == []
    user.press("Look up")
    assert reached.wait(60)
    expect(page.locator("#run")).to_contain_text("Asking Crossref")
    if stop == "kill":
        server.worker().kill()
    else:
        user.post(page.get_by_role("button", name="Cancel run").click)
    stopped.set()
    if stop == "cancel":
        expect(page.locator("#ask")).to_contain_text("Its replies are kept")
        user.press("Look up")
    expect(page.locator("#checked")).to_contain_text("59 of 61 papers checked for notices. 1 is known to be retracted.")
    assert [values["rows"] for values in services.asked("crossref")] in (["50", "10", "10"], ["50", "10"])
    user.follow("Reply did not fit (1)")
    expect(page.locator("#results")).to_contain_text(AWKWARD)
    assert faults(page) == []
