from playwright.sync_api import expect

from tests.browser.library import BEES, DUNES, GLACIERS, KELP, MOTHS, OTTERS, WRENS, as_ris, titles


def with_lines(paper, *lines):
    return as_ris(paper).replace(b"ER  -", "\n".join((*lines, "ER  -")).encode())


def abstracts(*papers):
    return b"".join(with_lines(paper, "M3  - Conference Abstract") for paper in papers)


def facet(user, name):
    user.follow(name, user.page.get_by_role("complementary", name="Filters"))


def listed(page):
    return page.locator("#clusters .title")


def set_meeting_abstracts_aside(user):
    user.tab("Prepare")
    facet(user, "Meeting abstract 2")
    expect(listed(user.page)).to_have_text([GLACIERS.title, MOTHS.title])
    user.follow("Set these aside")
    expect(user.heading).to_have_text("Set 2 papers aside?")
    user.page.get_by_label("Reason").fill("Only an abstract")
    user.press("Set aside")
    expect(user.heading).to_have_text("2 papers set aside")


def test_from_a_facet_to_the_download(user, page):
    user.start_with({"embase.ris": as_ris(WRENS, DUNES) + abstracts(GLACIERS, MOTHS)})
    user.open("/")
    set_meeting_abstracts_aside(user)
    assert user.exported_titles() == titles(WRENS, DUNES)
    assert user.export("set_aside.ris").count("Only an abstract") == 2

    user.tab("Prepare")
    user.follow("2 set aside")
    page.get_by_role("row").filter(has_text=MOTHS.title).get_by_role("checkbox").check()
    user.press("Bring back")
    expect(listed(page)).to_have_text([GLACIERS.title])
    assert user.exported_titles() == titles(WRENS, DUNES, MOTHS)
    assert user.exported_titles("set_aside.ris") == titles(GLACIERS)


def test_a_standing_rule_catches_an_updates_papers_and_counts_each_once(user, page):
    user.start_with({"embase.ris": as_ris(WRENS, DUNES) + abstracts(GLACIERS, MOTHS)})
    user.open("/")
    set_meeting_abstracts_aside(user)
    user.tab("Searches")
    user.press("Start an update")
    user.upload({"embase-again.ris": as_ris(WRENS, BEES) + abstracts(MOTHS, KELP)})
    user.wait_for_run()

    assert user.exported_titles("new_records.ris") == titles(BEES)
    assert user.exported_titles("set_aside.ris") == titles(GLACIERS, MOTHS, KELP)
    counts = [(one["set_aside"], one["set_aside_before"], one["new"]) for one in user.log()["rounds"]]
    assert counts == [(2, 0, 2), (1, 1, 1)]


def test_keys_show_an_abstract_and_tick_two_rows_that_become_one_named_study(user, page):
    user.start_with({"embase.ris": with_lines(GLACIERS, "AB  - Beetles were counted.") + as_ris(MOTHS, OTTERS)})
    user.open("/clusters")
    page.keyboard.press("a")
    expect(page.locator(".abstract")).to_have_text("Beetles were counted.")
    for key in "xjx":
        page.keyboard.press(key)
    user.press("Same study")

    user.open("/studies/1")
    page.get_by_label("Name of the study").fill("Night insects")
    user.press("Rename")
    expect(user.heading).to_have_text("Night insects")
    studies = {paper["title"]: paper["twinsift_study"] for paper in user.export("merged_results.json")}
    assert studies == {GLACIERS.title: "Night insects", MOTHS.title: "Night insects", OTTERS.title: ""}
