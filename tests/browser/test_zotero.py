"""Each test sets the port to that of its own stand-in before it presses anything."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.test_every_page import faults
from tests.zotero.stand_in import StandIn, many_papers

PAPERS = many_papers(range(120))
TITLES = sorted(paper["title"] for paper in PAPERS)


@pytest.fixture
def zotero(user, page):
    with StandIn() as stand_in:
        user.start_with({"search.json": json.dumps(PAPERS + PAPERS[:9]).encode()})
        user.open("/settings")
        page.get_by_label("Zotero's port").fill(str(stand_in.port))
        user.press("Save port")
        expect(user.messages).to_contain_text(f"port {stand_in.port}")
        user.tab("Export")
        user.follow("Send to Zotero")
        assert stand_in.requests == []
        yield stand_in


def send(page, how_many):
    page.get_by_role("button", name=f"Send {how_many} papers").click()


def test_sending_is_cut_off_halfway_and_a_second_try_leaves_each_paper_once(user, page, zotero):
    zotero.faults = {1: "quit after"}
    user.press("Find Zotero")
    expect(page.get_by_label("Where the papers will go")).to_have_value("C7")
    assert faults(page) == []
    page.get_by_label("Where the papers will go").select_option(label="My Library › Review › To screen")
    send(page, 120)
    expect(page.locator("#problem")).to_contain_text("Zotero is not running")
    expect(page.locator("#standing")).to_have_text("50 of 120 papers sent")
    assert user.download("merged_results.ris").count(b"TY  - ") == 120

    zotero.stop()
    zotero.start()
    user.press("Try again")
    send(page, 70)
    expect(page.locator("#done")).to_be_visible()
    assert zotero.titles("C8") == zotero.titles() == TITLES


@pytest.mark.parametrize(("fault", "button"), [("lose reply", "All of them"), ("fail halfway", "Only the ticked")])
def test_a_part_without_a_reply_is_unknown_and_the_user_is_asked(user, page, zotero, fault, button):
    zotero.faults = {2: fault}
    user.press("Find Zotero")
    send(page, 120)
    expect(page.locator("#standing")).to_have_text("50 of 120 papers sent, 50 unknown")
    user.open("/zotero")
    expect(page.locator("#unknown")).to_contain_text("Did these 50 papers arrive?")
    assert faults(page) == []
    if fault == "fail halfway":
        for item in zotero.items[50:]:
            page.get_by_label(item["title"]).check()
    user.press(button)
    user.press("Find Zotero")
    send(page, 120 - len(zotero.items))
    expect(page.locator("#done")).to_be_visible()
    assert zotero.titles() == TITLES
