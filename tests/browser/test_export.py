from playwright.sync_api import expect

from tests.browser.library import GLACIERS


def correct(user, page, **values):
    page.get_by_text("Correct a field by hand").click()
    for label, value in values.items():
        page.get_by_role("textbox", name=label, exact=True).fill(value)
    user.press("Save the changes")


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
