import re
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.browser.library import FERNS, LICHENS, OTTERS


def test_the_overviews_counts_add_up_and_its_plot_links_to_its_clusters(user, page, papers):
    user.open("/")
    expect(page.get_by_role("row", name="Total").get_by_role("cell")).to_have_text(["12", "9", "6"])
    user.follow("Only in scopus: 3")
    expect(page.locator("#clusters .title")).to_have_text([LICHENS.title, re.compile("bats"), FERNS.title])


def test_the_report_has_a_paragraph_to_copy_and_a_figure_and_table_to_download(user, page, papers):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.open("/report")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    methods = page.evaluate("navigator.clipboard.readText()")
    assert "12 records" in methods and "9 unique" in methods
    assert page.get_by_role("img", name="flow diagram").evaluate("image => image.naturalWidth") > 0
    assert "n = 12" in "".join(ElementTree.fromstring(user.download("prisma.svg")).itertext())
    assert re.search(r"medline\W+6", user.download("prisma.csv").decode())
    assert "12 records" in user.download("dedup_report.md").decode()


def test_a_spot_check_reports_the_false_merge_rate_with_its_bound(user, page, papers):
    user.open("/report")
    user.follow("Judge a random sample")
    page.get_by_label("Merges to check").fill("3")
    user.press("Draw the sample")
    for key in "ssd":
        user.key(key)
    user.tab("Export")
    user.follow("Counts and methods")
    # The exact one-sided bound for 1 in 3 is the root of 3p² − 2p³ = 0.95.
    expect(page.locator("#spot-check-result")).to_contain_text(re.compile(r"1 of 3 judged \(33.3%\).*86.5%", re.DOTALL))
    assert len(user.exported_titles()) == 10


def test_the_history_says_who_acted_and_undoes_and_redoes_an_older_action(user, page, papers):
    user.open("/settings")
    page.get_by_label("Your name").fill("Zoë Librarian")
    user.press("Save name")
    for pair, answer in (("4/10", "Merge them"), ("5/11", "Mark as different")):
        user.open(f"/pairs/{pair}")
        user.press(answer)
    user.tab("History")
    expect(user.row("Merged #4")).to_contain_text("Zoë Librarian")
    user.press("Undo Merged #4")
    assert len(user.exported_titles()) == 9
    user.tab("History")
    user.press("Redo Merged #4")
    assert len(user.exported_titles()) == 8


def test_a_change_of_settings_shows_what_it_changed(user, page, papers):
    user.open("/settings")
    page.get_by_label("Match by DOI only").check()
    user.press("Save and run again")
    user.wait_for_run()
    user.open("/changes")
    expect(page.get_by_role("main")).to_contain_text("Match by DOI only changed from off to on")
    expect(page.locator("#changes > li")).to_have_text([re.compile(f"Split.*{OTTERS.title}", re.DOTALL)])
