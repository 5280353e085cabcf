import re

import pytest
from playwright.sync_api import expect

from tests.browser.library import BATS, GLACIERS, LICHENS, as_ris
from tests.rich import FULL_SEARCHES
from tests.samples import as_json, doubtful_pairs


def shown(page):
    return page.locator(".sides thead a").all_inner_texts()


def expect_left(page, pairs):
    expect(page.locator(".meter")).to_contain_text(re.compile(rf"\b{pairs} pairs? left"))


def test_the_queue_is_answered_by_keys_with_a_note_a_skip_and_an_undo(user, page, papers):
    user.open("/review")
    skipped = shown(page)
    user.key("k")
    second = shown(page)
    assert second != skipped

    page.keyboard.press("n")
    page.keyboard.type("asked us, kind desk")
    page.keyboard.press("Enter")
    expect_left(page, 3)
    user.key("s")
    expect_left(page, 2)
    user.key("u")
    expect_left(page, 3)
    assert shown(page) == second
    expect(page.get_by_label("Note")).to_have_value("asked us, kind desk")
    page.get_by_label("Note").clear()
    page.keyboard.press("Enter")
    user.key("d")
    third = shown(page)

    user.tab("History")
    expect(user.row("Note: asked us, kind desk")).to_contain_text("Undone")
    user.tab("Review")
    assert shown(page) == third
    user.key("s")
    assert shown(page) == skipped
    user.key("d")
    expect(page.get_by_role("heading", name="Nothing awaits review")).to_be_visible()
    assert len(user.exported_titles()) == 8


def test_a_held_key_answers_only_one_pair(user, page, papers):
    user.open("/review")
    user.post(lambda: page.keyboard.down("s"))
    page.keyboard.down("s")
    page.keyboard.up("s")
    user.key("k")
    expect_left(page, 2)


def test_a_pair_that_earlier_answers_settle_drops_out(user, page):
    user.start_with({"supplement.ris": as_ris(GLACIERS, LICHENS, BATS._replace(doi=GLACIERS.doi))})
    user.open("/review")
    expect_left(page, 3)
    user.key("s")
    expect_left(page, 1)
    user.key("d")
    expect(page.get_by_role("heading", name="Nothing awaits review")).to_be_visible()


def test_a_stale_tab_cannot_overwrite_an_answer(user, page, papers):
    user.open("/review")
    other = page.context.new_page()
    other.goto(page.url)
    other.keyboard.press("d")
    expect_left(other, 2)
    user.key("s")
    expect(user.messages).to_contain_text("settled elsewhere")
    assert shown(page) == shown(other)
    assert len(user.exported_titles()) == 9


def test_pairs_are_previewed_and_accepted_in_bulk_as_one_undoable_action(user, page, papers):
    user.open("/review/bulk")
    user.follow("Shared DOI")
    expect(page.get_by_label("Rule")).to_have_value("shared-doi")
    expect(page.locator(".pairs > li")).to_have_count(3)
    expect(page.locator(".answers")).to_contain_text("would merge 3 pairs that are probably not the same")
    user.press("Accept 3 as the same")
    expect(page.get_by_role("heading", name="Nothing awaits review")).to_be_visible()
    assert len(user.exported_titles()) == 6
    user.tab("History")
    user.press("Undo Marked 3 pairs")
    assert len(user.exported_titles()) == 9


def test_automatic_merges_are_rejected_in_bulk_by_source(user, page, papers):
    user.open("/review/bulk")
    page.get_by_label("Pairs").select_option("merges")
    page.get_by_label("Source").select_option("scopus")
    user.submit("Preview")
    user.press("Reject 3 as different")
    assert len(user.exported_titles()) == 12


def test_a_bulk_answer_is_refused_when_its_preview_is_out_of_date(user, server, papers):
    user.open("/review/bulk")
    server.post(f"{papers}/pairs/4/10", verdict="different")
    user.expect_refusal(400)
    user.press("Accept 3 as the same")
    expect(user.messages).to_contain_text("changed since this preview")
    assert len(user.exported_titles()) == 9


def test_answers_on_a_long_queue_lead_to_an_offer_that_is_accepted_and_undone(user, page):
    user.start_with({"scholar.json": as_json(doubtful_pairs(70))})
    user.open("/review")
    for _ in range(20):
        user.key("s")
    expect(page.get_by_label("Suggestion")).to_contain_text("Your answers suggest that 50 of the remaining pairs")
    user.follow("Look at them")
    user.key("s")
    user.submit("Merge all 49")
    expect(user.heading).to_have_text("70 unique papers")
    assert len(user.clusters()) == 70
    user.undo()
    user.wait_for_run()
    assert len(user.clusters()) == 21


def test_u_in_the_list_undoes_an_answer_on_a_pair_that_was_opened_from_it_and_brings_its_note_back(user, page, papers):
    user.open("/review/list")
    user.key("d")
    with page.expect_event("load"):
        page.keyboard.press("o")
    page.get_by_label("Note").fill("ask Priya")
    page.keyboard.press("Enter")
    user.key("s")
    page.go_back()
    expect(user.heading).to_have_text("1 pair to answer")
    user.key("u")
    expect(user.messages).to_contain_text("Undid: Merged")
    expect(user.heading).to_have_text("2 pairs to answer")
    expect(page.locator("[aria-current][data-item]").get_by_label("Note")).to_have_value("ask Priya")
    user.key("d")
    assert [user.log()["history"][-1][key] for key in ("type", "note")] == ["different", "ask Priya"]


@pytest.mark.parametrize(("key", "code", "merges"), [("ы", "KeyS", 4), ("В", "KeyD", 3), ("s", "Semicolon", 4)])
def test_keys_work_on_a_russian_layout_and_go_by_their_letter_on_a_latin_one(user, page, papers, key, code, merges):
    user.open("/review")
    session = page.context.new_cdp_session(page)
    user.post(lambda: session.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code}))
    expect_left(page, 2)
    assert len(user.clusters()) == merges


def test_the_filters_show_the_remaining_pairs_after_all_of_one_rule_were_rejected(user, page):
    user.start_with({"search.ris": as_ris(GLACIERS, LICHENS), "scholar.json": as_json(doubtful_pairs(2))})
    user.open("/review/bulk")
    page.get_by_label("Rule").select_option("shared-doi")
    user.press("Reject 1 as different")
    expect(page.locator("#matches")).to_contain_text("2 pairs")
    expect(page.get_by_label("Rule")).to_have_value("")


def test_a_filter_that_the_browser_refuses_says_why(user, page, papers):
    user.open("/review/bulk")
    highest = page.get_by_label("Up to")
    highest.fill("150")
    highest.blur()
    # The browser returns to a field to show its complaint.
    expect(highest).to_be_focused()


def test_a_phone_shows_both_records_of_a_pair_above_the_buttons(user, page):
    user.start_with(FULL_SEARCHES)
    page.set_viewport_size({"width": 375, "height": 667})
    user.open("/review")
    for _ in range(2):
        cells = [cell.bounding_box() for cell in page.locator(".sides :is(.f-title, .f-authors, .f-year) td").all()]
        assert len(cells) == 6
        assert max(cell["y"] + cell["height"] for cell in cells) <= page.locator(".answers").bounding_box()["y"] <= 667
        user.key("d")
