from playwright.sync_api import expect

from tests.browser.library import SEARCHES
from tests.browser.user import as_files


def test_a_project_is_renamed_and_then_deleted_only_after_confirmation(user, page, server, papers):
    user.open("/settings")
    page.get_by_label("Project name").fill("Short-lived")
    user.press("Rename project")
    expect(page.get_by_role("banner")).to_contain_text("Short-lived")
    user.follow("Delete this project")
    page.get_by_role("button", name="Delete project").click()
    expect(page.get_by_role("checkbox")).to_be_focused()
    assert server.get(f"{papers}/").status == 200
    page.get_by_role("checkbox").check()
    user.submit("Delete project")
    expect(user.messages).to_contain_text("“Short-lived” was deleted")
    expect(page.get_by_role("link", name="Short-lived")).to_have_count(0)
    assert server.get(f"{papers}/").status == 404


def test_a_project_file_is_imported_with_its_decisions_and_history(user, page, papers):
    user.open("/pairs/4/10")
    user.press("Merge them")
    before = user.exported_titles()
    user.tab("Settings")
    saved = user.download("Download project file")
    page.goto("/")
    page.get_by_text("Import a project").click()
    page.get_by_label("A project file").set_input_files(as_files({"moved.twinsift": saved}))
    user.submit("Import project")
    user.arrive("**/projects/**")
    user.wait_for_run()
    assert user.project != papers
    assert user.exported_titles() == before
    user.tab("History")
    user.press("Undo Merged #4")
    assert len(user.exported_titles()) == len(before) + 1


def test_the_whole_job_is_done_by_keyboard_alone(user, page):
    def tab_to(control):
        expect(control).to_be_attached()
        for _ in range(300):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {control}")

    def enter(name):
        tab_to(page.get_by_role("link", name=name))
        with page.expect_event("load"):
            page.keyboard.press("Enter")

    page.goto("/")
    tab_to(page.get_by_label("Project name"))
    page.keyboard.type("No mouse\n")
    user.arrive("**/files")
    with page.expect_file_chooser() as chooser:
        tab_to(page.get_by_label("Choose files"))
        page.keyboard.press("Space")
    chooser.value.set_files(as_files(SEARCHES))
    enter("Start reviewing")
    for key in "sdd":
        user.key(key)
    enter("Export the results")
    tab_to(page.get_by_role("link", name="merged_results.ris"))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.path().read_text(encoding="utf-8").count("ER  -") == 8
