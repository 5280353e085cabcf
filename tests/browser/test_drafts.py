"""What was typed in one form stays through any other action on its page."""

from playwright.sync_api import expect

from tests.browser.library import VERSIONS
from tests.rich import FULL_SEARCHES


def start_typing(page):
    page.get_by_text("Correct a field by hand").click()
    page.get_by_role("textbox", name="Volume").fill("99")


def expect_typed(page):
    expect(page.get_by_role("textbox", name="Volume")).to_have_value("99")


def test_a_correction_stays_through_use_this_keep_and_undo_and_alone_is_saved(user, page):
    user.start_with(FULL_SEARCHES)
    user.open("/clusters/1")
    start_typing(page)
    page.locator("#agreed > summary").click()
    for spellings in page.locator(".spellings > summary").all():
        spellings.click()
    for act in (lambda: user.press("Use this Publisher"), lambda: user.press("Keep record"), user.undo):
        act()
        expect_typed(page)
    user.press("Save the changes")
    expect(user.messages).to_contain_text("Set Volume to “99” for")
    expect(page.get_by_role("textbox", name="Volume")).to_be_hidden()


def test_a_correction_stays_when_a_take_out_leads_to_another_address(user, page):
    user.start_with(VERSIONS)
    user.open("/clusters/1")
    start_typing(page)
    user.submit("Take out record 1")
    user.submit("Take out both")
    assert not page.url.endswith("/clusters/1")
    expect_typed(page)


def test_each_form_of_the_settings_keeps_its_text_while_another_is_saved(user, page, papers):
    user.open("/settings")
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_label("Leave keywords out").check()
    page.locator("[name=versions]").select_option("separate")
    page.get_by_label("Project name").fill("  Drafts   of settings ")
    user.press("Rename project")
    expect(page.get_by_label("Project name")).to_have_value("Drafts of settings")
    expect(page.get_by_label("Your name")).to_have_value("Zoë")
    user.press("Save name")
    expect(page.get_by_label("Leave keywords out")).to_be_checked()
    expect(page.locator("[name=versions]")).to_have_value("separate")


def test_a_note_stays_with_its_pair_through_an_undo_and_goes_to_no_other(user, page, papers):
    user.open("/review")
    user.key("d")
    page.get_by_label("Note").fill("ask Priya")
    page.keyboard.press("Enter")
    user.key("u")
    expect(page.get_by_label("Note")).to_have_value("")
    user.key("d")
    expect(page.get_by_label("Note")).to_have_value("ask Priya")
    user.key("d")
    expect(page.get_by_label("Note")).to_have_value("")
