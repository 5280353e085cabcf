"""Answers that come late, or out of turn, lose no message and no file."""

from playwright.sync_api import expect

from tests.browser.library import BEES, SEARCHES, UPDATE, as_ris
from tests.browser.user import as_files

REPEATED = {"again.ris": SEARCHES["medline.ris"]}
LAST = {"last.ris": as_ris(BEES._replace(title="Hoverflies in winter", doi=""))}


def choose(page, files):
    page.locator("#choose-files").set_input_files(as_files(files))


class Held:
    """Holds back the first request for the page of files that `wanted` accepts."""

    def __init__(self, page, wanted):
        self._page, self._routes = page, []

        def hold(route):
            if self._routes or not wanted(route.request):
                route.fallback()
            else:
                self._routes.append(route)

        page.route("**/files", hold)

    def wait(self):
        while not self._routes:
            self._page.wait_for_timeout(50)

    def release(self):
        self.wait()
        self._routes[0].continue_()


def expect_all_added(user, page):
    expect(page.get_by_role("link", name="last.ris")).to_be_visible()
    user.wait_for_run()
    expect(page.locator("#upload progress")).to_be_hidden()
    expect(user.messages).to_contain_text("again.ris is the same file as medline.ris")
    expect(user.messages).not_to_contain_text("Add these again")
    assert user.log()["stats"]["total_input"] == 15


def test_the_note_on_a_repeated_file_between_two_others_stays(user, page, papers):
    user.open("/files")
    first = Held(page, lambda request: request.method == "POST")
    for files in (UPDATE, REPEATED, LAST):
        choose(page, files)
    expect(page.locator("[data-waiting]")).to_have_text("2 more files wait their turn.")
    first.release()
    expect_all_added(user, page)


def test_a_refresh_that_arrives_after_a_later_upload_takes_neither_its_note_nor_the_drop_zone(user, page, papers):
    user.open("/files")
    refresh = Held(page, lambda request: request.headers.get("hx-target") == "view")
    user.upload(UPDATE)
    refresh.wait()
    user.upload(REPEATED)
    with page.expect_event("requestfinished", lambda request: request.headers.get("hx-target") == "view"):
        refresh.release()
    choose(page, LAST)
    expect_all_added(user, page)


def test_an_upload_is_shown_although_another_action_redrew_the_page_meanwhile(user, page, papers):
    user.open("/files")
    upload = Held(page, lambda request: request.method == "POST")
    choose(page, UPDATE | REPEATED | LAST)
    upload.wait()
    page.get_by_role("button", name="Run again").click()
    expect(page.locator("#run progress")).to_be_visible()
    upload.release()
    expect_all_added(user, page)
