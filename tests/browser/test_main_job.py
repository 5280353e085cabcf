import pytest
from playwright.sync_api import expect

from benchmarks.server import Server
from tests.browser.library import BATS, DUNES, FERNS, GLACIERS, KELP, MOTHS, OTTERS, SEARCHES, WRENS, titles


@pytest.fixture
def server(tmp_path):
    """These tests need an empty dashboard, and one that they may restart."""
    with Server(tmp_path / "data") as running:
        yield running


def test_overrides_survive_a_rerun_and_a_restart_and_shape_the_ris(user, page, server):
    user.create()
    user.upload(SEARCHES)
    expect(user.outcome).to_contain_text("12 records, 9 unique")
    expect(page.locator(".batches > li", has_text="medline.ris")).to_contain_text("6 records")

    user.tab("Prepare")
    user.follow(DUNES.title)
    expect(page.locator("#together")).to_contain_text("Same DOI")
    user.follow("Compare #")
    expect(user.heading).to_contain_text("are merged")
    user.press("Split them")
    expect(user.heading).to_contain_text("are not merged")

    for paper in (GLACIERS, MOTHS):
        user.tab("Review")
        user.follow("List")
        user.follow("Compare", user.row(paper.title))
        expect(page.locator("mark").filter(has_text=paper.title)).to_be_visible()
        user.press("Merge them")
        expect(user.heading).to_contain_text("are merged")
    user.undo()
    expect(user.heading).to_contain_text("are not merged")
    user.open("/clusters/4")
    kept = user.heading.inner_text().strip()

    user.tab("Searches")
    user.press("Run again")
    user.wait_for_run()
    assert "Traceback" not in server.output
    server.stop()
    server.start()
    page.reload()
    expect(user.outcome).to_contain_text("12 records, 9 unique. Twinsift is unsure about 2 pairs")
    assert user.exported_titles() == sorted([kept, *titles(WRENS, DUNES, DUNES, OTTERS, MOTHS, BATS, KELP, FERNS)])


def test_an_empty_dashboard_offers_an_example_that_has_merges_and_questions(user, page):
    page.goto("/")
    page.get_by_role("button", name="Try the example project").click()
    user.arrive("**/files")
    user.follow("Start reviewing")
    expect(page.get_by_role("heading", name="Are these the same paper?")).to_be_visible()
    user.open("/clusters?state=merged")
    expect(page.locator("#clusters tbody tr").first).to_contain_text("sure")
    user.follow("1 set aside")
    expect(page.locator("#clusters")).to_contain_text("Editorial or letter")


def test_an_answer_given_while_the_server_is_down_is_said_to_be_unsaved(user, page, server, papers):
    user.open("/review")
    server.stop()
    page.keyboard.press("s")
    expect(user.messages).to_contain_text("cannot be reached")
    assert any("ERR_CONNECTION_REFUSED" in error for error in user.errors)
    user.errors.clear()
