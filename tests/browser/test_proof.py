import re
from xml.etree import ElementTree

from playwright.sync_api import expect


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
