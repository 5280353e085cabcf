import re

import pytest
from playwright.sync_api import expect

from tests.browser.library import BEES, DUNES, PROTOCOL, SEARCHES, VERSIONS, WRENS, as_ris

COVERED = """() => [...document.querySelectorAll("#view :is(a, button, input, select), #steps a")].filter((control) => {
    const one = control.getBoundingClientRect();
    return [...document.querySelectorAll(".message")].map((message) => message.getBoundingClientRect())
        .some((m) => m.left < one.right && one.left < m.right && m.top < one.bottom && one.top < m.bottom);
}).length"""


@pytest.fixture
def audit(user, server):
    """Wrens (#1 #7) are wrongly merged with lichens (#10), and #13 to #16 are a protocol and its review, twice."""
    project = user.start_with(SEARCHES | {f"more-{name}": content for name, content in VERSIONS.items()})
    server.post(f"{project}/pairs/1/10", verdict="same")
    user.open("/check")
    return user.page.locator("#sheet > li")


def test_the_most_contradictory_merge_comes_first_with_its_odd_record_marked(page, audit):
    expect(audit).to_contain_text([WRENS.title, PROTOCOL.title])
    expect(audit.first.locator(".chip")).to_contain_text(["Title", "Authors", "DOI"])
    expect(audit.first.locator("tr:has(mark)")).to_have_attribute("data-record", "10")
    expect(audit.last.locator("mark")).to_contain_text(["pub2"])
    expect(page.locator("#steps")).to_contain_text("2 doubtful merges")


def test_keys_move_confirm_take_out_open_and_undo_and_the_sheet_resumes(user, page, audit):
    current = page.locator("#sheet > [aria-current]")
    page.keyboard.press("ArrowDown")
    with page.expect_event("load"):
        page.keyboard.press("o")
    expect(user.heading).to_contain_text(PROTOCOL.title)
    user.tab("Check")
    expect(current).to_contain_text(PROTOCOL.title)
    user.key("c")
    expect(page.locator(".meter")).to_contain_text("1 doubtful left · 1 confirmed")
    user.key("u")
    expect(current).to_contain_text(PROTOCOL.title)
    user.key("c")

    page.reload()
    expect(audit).to_have_count(1)
    user.key(current.locator("[data-record='10'] kbd").inner_text())
    expect(page.get_by_role("heading", name="No doubtful merge is left")).to_be_visible()
    expect(page.locator("#steps")).to_contain_text("Nothing doubtful")
    assert user.clusters() == [[1, 7], [2, 8], [3, 9], [13, 14, 15, 16]]


def test_an_offer_returns_to_the_sheet_where_u_takes_it_back(user, page, audit):
    user.submit("Take out record 13")
    user.submit("Take out both")
    expect(audit).to_have_count(1)
    user.key("u")
    expect(audit).to_have_count(2)


def test_a_page_of_merges_is_confirmed_at_once_but_never_with_a_record_unseen(user, page, server, audit):
    user.follow("Other merges")
    server.post(f"{user.project}/pairs/2/11", verdict="same")
    user.expect_refusal(400)
    user.press("Confirm all 2")
    expect(user.messages).to_contain_text("have changed")
    user.open("/check")
    user.press("Confirm all 3")
    user.follow("Confirmed")
    expect(audit).to_contain_text([DUNES.title])


def test_what_was_kept_apart_is_listed_and_can_be_merged(user, page):
    erratum = BEES._replace(title=f"Erratum: {BEES.title}", doi="10.5555/erratum")
    user.start_with({"bees.ris": as_ris(BEES, BEES, erratum)})
    user.open("/check/apart")
    expect(page.locator(".pairs > li")).to_have_text([re.compile("Related: erratum.*also brings 1 record", re.DOTALL)])
    user.key("s")
    assert user.clusters() == [[1, 2, 3]]


def test_a_cluster_marks_differences_folds_equal_rows_and_gives_each_reason_once(user, page, audit):
    user.open("/clusters/13")
    expect(page.locator("#fields > table th")).to_have_text(["Year", "DOI"])
    expect(page.locator("#merged-journal")).to_be_hidden()
    expect(page.locator("#together > li")).to_have_count(2)
    expect(page.locator("#together .links a")).to_have_count(6)
    assert page.evaluate("document.documentElement.scrollHeight") < 1100


def test_a_full_pair_fits_a_laptop_links_its_identifiers_and_gives_a_field_one_colour(user, page):
    def full(paper, pmid):
        more = f"AB  - {paper.title * 30}\nKW  - {pmid}\nIS  - 4\nSN  - 1234-5679\nN1  - PMID: {pmid}\nER  -"
        long = paper._replace(
            title=paper.title * 3, authors="Abara, Nia; " * 20, doi="10.5555/a", volume="3", pages="1"
        )
        return as_ris(long).replace(b"ER  -", more.encode())

    user.start_with({"full.ris": full(WRENS, 11) + full(DUNES, 12)})
    page.set_viewport_size({"width": 1280, "height": 720})
    user.open("/pairs/1/2")
    assert page.evaluate("document.documentElement.scrollHeight") <= 720
    expect(page.get_by_role("link", name="10.5555/a")).to_have_attribute("href", "https://doi.org/10.5555/a")
    expect(page.get_by_role("rowheader", name="Edition", include_hidden=True)).to_have_count(0)
    colour = "one => getComputedStyle(one).backgroundColor"
    for field in ("Title", "DOI"):
        chip, row = page.locator(".chip", has_text=field).first, page.get_by_role("rowheader", name=field)
        assert chip.evaluate(colour) == row.evaluate(colour)


@pytest.mark.parametrize("width", [375, 1280])
def test_a_message_covers_no_control(user, page, audit, width):
    page.set_viewport_size({"width": width, "height": 600})
    user.key("c")
    expect(user.messages).to_contain_text("Confirmed")
    assert page.evaluate(COVERED) == 0


def test_a_refusal_clears_once_its_input_is_being_mended(user, page, papers):
    user.open("/settings")
    user.expect_refusal(400)
    page.get_by_label("Project name").fill(" ")
    user.press("Rename project")
    expect(user.messages).to_contain_text("cannot be empty")
    page.get_by_label("Project name").fill("Wrens")
    expect(user.messages).to_be_empty()
