"""An override does what the user meant, or says why it does not."""

import re

from playwright.sync_api import expect

from tests.browser.library import SEARCHES, VERSIONS
from tests.browser.test_review import expect_left, shown


def groups(page):
    lists = page.locator(".groups > li").all()
    return [[int(line.get_attribute("data-record")) for line in one.locator("[data-record]").all()] for one in lists]


def test_splitting_two_wrongly_joined_papers_shows_and_gives_the_two_papers_again(user, page, papers):
    user.open("/pairs/1/8")
    expect(page.locator(".fellows td")).to_have_text([re.compile("#7"), re.compile("#2")])
    user.press("Merge them")
    user.open("/pairs/7/2")
    page.get_by_label("Note").fill("two papers")
    user.submit("Split them")
    assert groups(page) == [[1, 7], [2, 8]]
    assert [1, 2, 7, 8] in user.clusters()
    user.submit("Split as shown")
    expect(user.heading).to_have_text("Records #7 and #2 are not merged")
    expect(page.locator("#why")).to_contain_text("Note: two papers")
    assert user.clusters() == [[1, 7], [2, 8], [3, 9]]


def test_a_cluster_is_split_into_any_groups(user, page):
    user.start_with(VERSIONS)
    user.open("/clusters/1")
    user.follow("Split into groups")
    for record, number in ((1, 2), (4, 3), (3, 2)):
        page.get_by_label(f"Record {record} belongs to").select_option(str(number))
        expect(page.locator(".groups > li").nth(number - 1).locator(f"[data-record='{record}']")).to_be_visible()
    assert groups(page) == [[2], [1, 3], [4]]
    user.submit("Split as shown")
    assert user.clusters() == [[1, 3]]


def test_u_undoes_a_skip_and_not_the_answer_before_it(user, page, papers):
    user.open("/review")
    user.key("d")
    skipped = shown(page)
    user.key("k")
    user.key("u")
    assert shown(page) == skipped
    expect(page.locator(".meter")).to_have_text(re.compile(r"2 pairs left · 1 answered\s*$"))


def test_u_leaves_a_bulk_action_alone(user, page, papers):
    user.open("/review")
    user.key("s")
    user.follow("In bulk")
    user.press("Reject 2 as different")
    user.tab("Review")
    user.key("u")
    expect_left(page, 1)
    expect(page.locator("#undo-last")).to_have_count(0)


def test_u_in_the_spot_check_undoes_its_own_answer_and_no_other(user, page, server, papers):
    server.post(f"{papers}/spot-check", size=3, seed=1)
    user.open("/spot-check")
    user.key("s")
    user.tab("Review")
    user.key("d")
    user.open("/spot-check")
    user.key("u")
    expect(page.locator(".meter")).to_contain_text("0 of 3 judged")
    expect(page.locator("#undo-last")).to_have_count(0)
    expect(page.locator("#steps")).to_contain_text("2 pairs to answer")


def test_a_skip_and_its_note_outlast_a_run(user, page, papers):
    user.open("/review")
    skipped = shown(page)
    page.get_by_label("Note").fill("ask Priya")
    user.press("Skip")
    user.tab("Searches")
    user.press("Run again")
    user.wait_for_run()
    user.tab("Review")
    expect(page.locator(".meter")).to_contain_text("1 skipped")
    for key in "dd":
        assert shown(page) != skipped
        user.key(key)
    assert shown(page) == skipped
    expect(page.locator("[data-skip-note]")).to_contain_text("ask Priya")


def test_a_double_click_is_one_answer_however_fast_the_next_pair_comes(user, page, papers):
    user.open("/review")
    user.post(page.locator("#different").dblclick)
    expect_left(page, 2)
    user.post(page.locator("#different").click)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    user.key("k")
    expect_left(page, 1)


def test_a_bulk_answer_goes_by_the_rule_that_is_chosen_without_a_preview(user, page, server):
    project = user.start_with(SEARCHES | {"versions.ris": VERSIONS["medline.ris"]})
    server.post(f"{project}/settings", versions="review")
    server.wait(project)
    user.open("/review/bulk")
    expect(page.locator("#matches")).to_contain_text("4 pairs")
    # As if the button were pressed before the page could follow the choice.
    page.get_by_label("Rule").evaluate("list => { list.value = 'shared-doi' }")
    user.press("Reject")
    expect(user.messages).to_contain_text("Marked 3 pairs as different")
    expect(page.locator("#steps")).to_contain_text("1 pair to answer")

    page.get_by_label("Rule").select_option("")
    expect(page.locator("#matches")).to_contain_text("1 pair")
    page.get_by_label("Pairs").evaluate("list => { list.value = 'merges' }")
    user.press("Reject")
    expect(user.messages).to_contain_text("Nothing was done yet")
    assert "pairs=merges" in page.url and len(user.clusters()) == 3
