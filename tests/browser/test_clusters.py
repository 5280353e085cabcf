import pytest
from playwright.sync_api import expect

from tests.browser.library import BEES, DUNES, GLACIERS, LICHENS, OTTERS, WRENS, as_ris


def listed(page):
    return sorted(page.locator("#clusters .title").all_inner_texts())


def test_a_picked_field_reaches_the_export_and_can_be_undone(user, page, papers):
    journal = page.locator("#merged-journal")
    user.open("/clusters/1")
    expect(journal).to_contain_text(WRENS.journal)
    page.get_by_text("fields of the merged record").click()
    page.get_by_text("1 other form of Journal").click()
    user.press("Use this Journal")
    expect(journal).to_contain_text("J Pond Life")
    user.undo()
    expect(journal).to_contain_text(WRENS.journal)
    user.press("Use this Journal")
    assert "T2  - J Pond Life" in user.export("merged_results.ris")


def test_a_records_original_text_opens_in_place(user, page, papers):
    user.open("/clusters/1")
    page.get_by_text("The original texts").click()
    page.get_by_text("Original text of record 1").click()
    expect(page.locator(".raw")).to_contain_text("medline.ris, line 1")
    expect(page.locator(".raw pre")).to_contain_text(f"TI  - {WRENS.title}")


def test_a_long_abstract_is_folded_until_it_is_asked_for(user, page):
    abstract = f"AB  - {'Bees were counted on each wall. ' * 40}That is all.\nER  -".encode()
    user.start_with({"bees.ris": as_ris(BEES).replace(b"ER  -", abstract)})
    user.open("/clusters/1")
    text = page.locator(".folded > div")
    assert text.evaluate("text => text.scrollHeight > text.clientHeight")
    page.get_by_text("Show all").click()
    assert text.evaluate("text => text.scrollHeight == text.clientHeight")


def test_search_and_filters_live_in_the_address_and_the_back_button_works(user, page, papers):
    user.open("/clusters")
    page.get_by_label("State").select_option("merged")
    user.submit("Apply")
    assert listed(page) == sorted([WRENS.title, DUNES.title, OTTERS.title])
    page.get_by_role("searchbox").fill("brandt")
    user.submit("Apply")
    assert "q=brandt" in page.url and "state=merged" in page.url
    assert listed(page) == [DUNES.title]
    user.follow(DUNES.title)
    page.go_back()
    assert listed(page) == [DUNES.title]
    page.go_back()
    assert len(listed(page)) == 3
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.get_by_label("State")).to_have_value("merged")


@pytest.mark.parametrize("width", [375, 1280])
def test_the_tag_on_the_exported_wording_stays_on_one_line(user, page, width):
    user.start_with({"both.ris": as_ris(GLACIERS, LICHENS)})
    user.server.post(f"{user.project}/pairs/1/2", verdict="same")
    page.set_viewport_size({"width": width, "height": 800})
    user.open("/clusters/1")
    count_lines = """tag => {
        const text = document.createRange();
        text.selectNodeContents(tag);
        return text.getClientRects().length;
    }"""
    assert {tag.evaluate(count_lines) for tag in page.get_by_text("Exported", exact=True).all()} == {1}
