import json
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.library import BATS, BEES, GLACIERS, as_ris
from tests.browser.user import as_files
from tests.judges.stand_in import StandIn, answer, hang, status


def choose_model(user, stand_in):
    user.open("/review")
    user.follow("Model or agent")
    user.page.get_by_label("Server address").fill(stand_in.url)
    user.page.get_by_label("Model", exact=True).fill("tiny-judge")
    user.submit("Show what would be sent")


def test_nothing_is_sent_before_the_button_and_verdicts_are_shown_after_it(user, page, papers):
    with StandIn(same=lambda a, b: False) as stand_in:
        choose_model(user, stand_in)
        expect(page.locator("#consent")).to_contain_text("3 pairs of records will go to")
        expect(page.locator("#consent")).to_contain_text("tiny-judge")
        assert stand_in.connections == 0
        user.press("Send 3 pairs")
        expect(page.locator("#judging-report")).to_contain_text("3 of 3 pairs answered")
    user.open("/pairs/4/10")
    expect(page.locator("#why")).to_contain_text("They describe two things.")
    expect(page.locator("#why")).to_contain_text("Model tiny-judge")
    user.tab("Review")
    expect(page.get_by_role("heading", name="Nothing awaits review")).to_be_visible()
    user.tab("Check")
    user.follow("Decided by a model")
    user.follow("Different")
    expect(page.locator(".pairs > li")).to_contain_text(["They describe two things."] * 3)
    user.key("s")
    assert len(user.clusters()) == 4


def test_a_dead_letter_is_shown_and_retried(user, page, papers):
    report = page.locator("#judging-report")
    with StandIn(status(400, "The model is not loaded.")) as stand_in:
        choose_model(user, stand_in)
        user.press("Send 3 pairs")
        expect(report).to_contain_text("1 request failed")
        report.locator("summary").click()
        expect(report.locator("pre").first).to_contain_text("The model is not loaded.")
        user.press("Send 3 pairs")
        expect(report).to_contain_text("3 of 3 pairs answered")
        expect(report).not_to_contain_text("failed")


def test_a_failure_clears_as_its_pairs_are_settled_by_hand(user, page, server, papers):
    report = page.locator("#judging-report")
    with StandIn(status(400, "The model is not loaded.")) as stand_in:
        choose_model(user, stand_in)
        user.press("Send 3 pairs")
        expect(report.locator("summary")).to_contain_text("3 pairs:")
    server.post(f"{papers}/pairs/4/10", verdict="same")
    page.reload()
    expect(report.locator("summary")).to_contain_text("2 pairs:")
    for pair in ("5/11", "6/12"):
        server.post(f"{papers}/pairs/{pair}", verdict="different")
    page.reload()
    expect(report).not_to_contain_text(re.compile("failed|again"))


def test_the_progress_bar_follows_a_run_which_can_be_cancelled_midway(user, page, papers):
    asked, released = threading.Event(), threading.Event()

    def stall(request):
        asked.set()
        hang(request)

    with StandIn(stall, then=lambda request: released.wait(60) and answer(request)) as stand_in:
        choose_model(user, stand_in)
        user.press("Send 3 pairs")
        expect(page.locator("#run-bar")).to_have_attribute("max", "3")
        assert asked.wait(60)
        user.press("Cancel run")
        expect(page.locator("#run")).to_contain_text("The run was cancelled")
        user.press("Send 3 pairs")
        expect(page.locator("#run-bar")).to_have_attribute("max", "3")
        released.set()
        expect(page.locator("#judging-report")).to_contain_text("3 of 3 pairs answered")
        expect(page.locator("#run-bar")).to_have_count(0)


@pytest.mark.parametrize(("button", "left"), [("Apply the verdicts", 0), ("Discard the verdicts", 1)])
def test_cancelling_says_which_verdicts_were_kept_and_the_user_decides_on_them(user, page, server, button, left):
    papers = [
        BEES._replace(title=f"{one.title} {n}", authors=one.authors, doi=f"10.5555/{n}")
        for n in range(30)
        for one in (GLACIERS, BATS)
    ]
    user.start_with({"many.ris": as_ris(*papers)})
    waiting = server.log(user.project)["stats"]["awaiting_review"]
    with StandIn(answer, then=hang, same=lambda a, b: False) as stand_in:
        choose_model(user, stand_in)
        user.press(f"Send {waiting} pairs")
        expect(page.locator("#run")).to_contain_text("It will apply")
        user.press("Cancel run")
        told = re.compile(r"(\d+) verdicts from tiny-judge had arrived, and are kept")
        expect(page.locator("#run")).to_contain_text(told)
    kept = int(told.search(page.locator("#run").inner_text())[1])
    assert 0 < kept < waiting
    user.follow("See which")
    expect(page.locator(".pairs > li")).to_have_count(kept)
    user.press(button, page.locator("#run"))
    user.wait_for_run()
    assert server.log(user.project)["stats"]["awaiting_review"] == waiting - kept * (1 - left)
    user.open("/")
    expect(page.get_by_text(f"The last run applied {kept} new verdicts")).to_have_count(1 - left)


def test_an_agent_takes_the_pairs_and_its_verdicts_are_applied(user, page, papers):
    user.open("/judge")
    emitted = user.download("Download pairs.json")
    pairs = json.loads(emitted)["pairs"]
    assert len(pairs) == 3
    verdicts = [{"i": p["i"], "j": p["j"], "decision": "no", "rationale": "Two topics."} for p in pairs[:2]]
    page.get_by_label("The pairs file").set_input_files(as_files({"pairs.json": emitted}))
    page.get_by_label("The agent's verdicts").set_input_files(as_files({"v.json": json.dumps(verdicts).encode()}))
    user.press("Apply the verdicts")
    expect(user.messages).to_contain_text("Verdicts read: 2, of 3 pairs")
    user.wait_for_run()
    user.tab("Review")
    expect(page.locator(".meter")).to_contain_text("1 pair left")
