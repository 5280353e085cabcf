"""Each test sets the port to that of its own stand-in before it presses anything."""

import json
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.test_every_page import faults
from tests.zotero.stand_in import StandIn, many_papers

PAPERS = [paper | {"keywords": ["marsh"]} for paper in many_papers(range(120))]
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
    expect(page.locator("#standing")).to_have_text("5 of 120 papers sent")
    assert user.download("merged_results.ris").count(b"TY  - ") == 120

    zotero.stop()
    zotero.start()
    zotero.selected = "C20"
    user.press("Try again")
    expect(page.get_by_label("Where the papers will go")).to_have_value("C8")
    send(page, 115)
    expect(page.locator("#done")).to_be_visible()
    assert zotero.titles("C8") == zotero.titles() == TITLES


@pytest.mark.parametrize(("fault", "button"), [("lose reply", "All of them"), ("fail halfway", "Only the ticked")])
def test_a_part_without_a_reply_is_unknown_and_the_user_is_asked(user, page, zotero, fault, button):
    zotero.faults = {1: fault}
    user.press("Find Zotero")
    send(page, 120)
    expect(page.locator("#standing")).to_have_text("0 of 120 papers sent, 5 unknown")
    user.open("/zotero")
    expect(page.locator("#unknown")).to_contain_text("Did these 5 papers arrive?")
    assert faults(page) == []
    if fault == "fail halfway":
        for item in zotero.items:
            page.get_by_label(item["title"]).check()
    user.press(button)
    user.press("Find Zotero")
    send(page, 120 - len(zotero.items))
    expect(page.locator("#done")).to_be_visible()
    assert zotero.titles() == TITLES


def test_stopping_shows_the_part_that_is_being_saved_and_then_the_true_count(user, page, zotero):
    arrived, may_save = threading.Event(), threading.Event()
    zotero.on_import = lambda: len(zotero.parts) == 2 and (arrived.set(), may_save.wait(60))
    user.press("Find Zotero")
    send(page, 120)
    expect(page.get_by_role("link", name="Stop")).to_be_visible()
    assert arrived.wait(60)
    user.follow("Stop")
    expect(page.locator("#standing")).to_have_text(f"5 of 120 papers sent, {zotero.parts[1]} being saved")
    expect(page.locator("#unknown")).to_have_count(0)
    may_save.set()
    expect(page.locator("#standing")).to_have_text(f"{sum(zotero.parts)} of 120 papers sent")
    assert len(zotero.parts) == 2


def test_a_lost_server_leaves_no_stale_count(user, page, zotero):
    user.press("Find Zotero")
    page.route("**/zotero/send*", lambda route: route.abort() if zotero.parts else route.continue_())
    send(page, 120)
    expect(user.messages).to_contain_text("Zotero may still be saving the last part")
    expect(page.locator("#standing")).to_have_count(0)
    user.errors.clear()
    page.reload()
    expect(page.locator("#standing")).to_have_text("5 of 120 papers sent")


def test_dropped_keywords_pause_the_sending_and_a_list_is_forgotten_only_once_confirmed(user, page, zotero):
    zotero.automatic_tags = False
    user.press("Find Zotero")
    send(page, 120)
    expect(page.locator("#keywords")).to_contain_text("5 papers arrived without keywords")
    assert faults(page) == [] and zotero.parts == [5]
    page.get_by_role("button", name="Go on without keywords").click()
    expect(page.locator("#done")).to_be_visible()

    user.open(f"/zotero?q={TITLES[0]}")
    page.get_by_text("Port, and starting over").click()
    user.follow("Forget what was sent")
    expect(user.heading).to_have_text("Forget that 1 paper in this list went to Zotero?")
    user.submit("Forget 1 paper")
    user.open("/zotero")
    expect(page.locator("#standing")).to_have_text("119 of 120 papers sent")


def test_the_library_is_read_once_its_api_is_on_and_its_papers_are_not_sent(user, page, zotero):
    held = "".join(f"TY  - JOUR\r\nTI  - {one['title']}\r\nDO  - {one['doi']}\r\nER  - " for one in PAPERS[:60])
    zotero.hold(held, "C9")
    user.tab("Searches")
    user.follow("Add from Zotero")
    user.press("Find Zotero")
    expect(page.locator("#problem")).to_contain_text("Settings › Advanced")
    expect(page.locator("#by-file")).to_be_visible()
    zotero.api_is_on = True
    user.press("Try again")
    assert faults(page) == []
    user.submit("Read it")
    user.wait_for_run()
    expect(user.outcome).to_contain_text("129 records, 120 unique")
    user.open("/zotero")
    user.press("Find Zotero")
    send(page, 60)
    expect(page.locator("#standing")).to_have_text("60 of 120 papers sent, 60 already in your library")
    assert zotero.titles() == TITLES
