import re

from playwright.sync_api import expect

from tests.browser.library import DUNES, GLACIERS, OTTERS, WRENS, titles


def correct(user, page, **values):
    page.get_by_text("Correct a field by hand").click()
    for label, value in values.items():
        page.get_by_role("textbox", name=label, exact=True).fill(value)
    user.press("Save the changes")


def test_zotero_comes_first_among_the_destinations(user, page, papers):
    user.open("/export")
    expect(page.locator(".destinations .title")).to_have_text(
        ["Zotero", "EndNote", "Covidence", "Rayyan", "ASReview", "BibTeX", "CSL JSON", "A spreadsheet"]
    )


def test_a_filtered_list_is_exported(user, page, papers):
    user.open("/clusters?state=merged")
    user.follow("Export this list")
    expect(page.locator(".lead")).to_contain_text("3 papers")
    expect(page.get_by_role("link", name="dedup_log.json")).to_have_count(0)
    assert sorted(re.findall(r"TI  - (.*)\r", user.download("endnote.ris").decode())) == titles(WRENS, DUNES, OTTERS)


def test_a_typed_value_is_listed_found_exported_and_undone(user, page, papers):
    user.open("/clusters/4")
    correct(user, page, Title="Moraines & weevils")
    expect(user.heading).to_have_text("Moraines & weevils")
    expect(page.locator("#typing dt")).to_have_text(["Title, typed by hand"])
    user.undo()
    expect(user.heading).to_have_text(GLACIERS.title)

    correct(user, page, PMID="PMID: 90000077")
    user.open("/clusters?q=90000077")
    expect(page.locator("#clusters .title")).to_have_text([GLACIERS.title])
    assert "M2  - PMID: 90000077" in user.export("merged_results.ris")


def test_a_value_of_the_wrong_form_is_refused_and_stays_to_be_mended(user, page, papers):
    user.expect_refusal(400)
    user.open("/clusters/1")
    correct(user, page, Year="202")
    expect(user.messages).to_contain_text("not a year of four digits")
    expect(page.get_by_role("textbox", name="Year")).to_have_value("202")


def test_sources_are_ranked_in_the_settings(user, page, papers):
    for source, record in (("medline", "2"), ("scopus", "8")):
        user.open("/settings")
        page.get_by_label("No. 1").select_option(source)
        user.press("Save and run again")
        user.wait_for_run()
        user.open("/clusters/2")
        expect(page.locator("#kept")).to_have_attribute("data-record", record)
