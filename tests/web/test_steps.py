"""The navigation says where the user is and how far they have come, and Prepare's numbers are the report's."""

from tests.browser.library import DUNES, GLACIERS, MOTHS, SEARCHES, UPDATE, WRENS, as_ris
from tests.web.visitor import select, words


def current_step(user):
    (name,) = user.page.xpath("//a[@aria-current='step']/b")
    return words(name)


def set_aside(user, query):
    user.open(f"/set-aside/new?{query}")
    user.press("Set aside")


def test_a_papers_page_stays_in_the_step_that_led_to_it(user, papers):
    user.tab("Prepare")
    user.follow(WRENS.title)
    assert current_step(user) == "Prepare"
    user.follow("Split into groups")
    assert current_step(user) == "Prepare"

    user.open("/check?show=rest")
    user.follow(WRENS.title)
    assert current_step(user) == "Check"
    user.follow("Split into groups")
    assert current_step(user) == "Check"


def test_a_missed_known_paper_opens_under_check(user):
    user.start_with({"search.ris": as_ris(WRENS), "known.ris": as_ris(DUNES)})
    user.post("/files/chosen", batch=2, change="known")
    user.open("/report/known")
    user.follow(DUNES.title)
    assert current_step(user) == "Check"


def test_files_that_wait_to_be_read_are_not_asked_for_again(user, monkeypatch):
    monkeypatch.setattr(user, "work", lambda: None)
    user.start_with(SEARCHES)
    assert "Searches Not read yet" in user.text("#steps")
    assert user.text(".round .lead") == "The files are being read."


def test_prepare_and_export_count_what_is_set_aside_and_what_is_left(user, papers):
    assert "Prepare Optional" in user.text("#steps")
    set_aside(user, "year=..2008")
    user.tab("Export")
    assert "Prepare 3 set aside" in user.text("#steps")
    assert user.text(".lead").startswith("6 papers to screen, of 9 unique papers. The 3 set aside are left out")
    assert len(user.exported_titles()) == 6


def test_a_paper_that_two_rules_catch_is_counted_under_the_first_as_in_the_report(user, papers):
    set_aside(user, "year=..2008")
    set_aside(user, "year=..2012")
    assert user.text("h1") == "4 papers set aside"
    assert user.texts("#rules strong") == ["3 papers", "1 paper"]
    user.open("/report")
    assert words(select(user.find("#counts tr", "2012"), "td")[0]) == "1"


def test_a_range_of_years_may_be_typed_either_way_round(user, papers):
    user.tab("Prepare")
    user.fill("From the year", "2015")
    user.fill("To the year", "2012")
    user.press("Apply")
    assert user.texts("#clusters .title") == [GLACIERS.title, MOTHS.title]


def test_an_update_is_started_beside_the_round_that_it_closes_and_a_date_out_of_order_is_noticed(user, papers):
    user.post("/rounds", date="2025-01-15")
    user.upload(UPDATE)
    present, first = select(user.page, ".round")
    assert ["Start an update" in words(one) for one in (present, first)] == [True, False]
    assert user.texts(".round > .doubt") == []

    user.fill("Date of the update", "2024-06-01")
    user.press("Start an update")
    assert user.text(".round > .doubt").startswith("This date is earlier than that of Update 1.")
