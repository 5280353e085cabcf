import re

import pytest

from tests.browser.library import BATS, DUNES, FERNS, GLACIERS, LICHENS, OTTERS, WRENS, titles
from tests.web.visitor import select, words

pytestmark = pytest.mark.usefixtures("papers")


def test_the_overviews_counts_add_up_and_its_plot_links_to_its_clusters(user):
    user.open("/")
    assert list(map(words, select(user.find("tr", "Total"), "td"))) == ["12", "9", "6"]
    user.follow("Only in scopus: 3")
    assert user.texts("#clusters .title") == [LICHENS.title, BATS.title, FERNS.title]


def test_each_filter_narrows_the_list(user):
    counts = {"q=10.5555/w": 1, "q=chalk": 1, "source=scopus": 6, "size=1": 6, "year=2015": 1, "state=review": 6}
    for query, number in counts.items():
        user.open(f"/clusters?{query}")
        assert len(user.texts("#clusters .title")) == number, query
    user.open("/clusters?q=walrus")
    user.follow("Clear the filters")
    assert len(user.texts("#clusters .title")) == 9


def test_search_finds_an_author_with_a_year_a_plural_and_a_half_typed_word(user):
    for query in ("abara 2021", "wren reed", "marsh wr", "DOI 10.5555/w"):
        user.open("/clusters")
        user.fill("Search", query)
        user.press("Apply")
        assert user.texts("#clusters .title") == [WRENS.title]


def test_why_not_merged_explains_any_two_records(user):
    user.open("/compare")
    for query, paper in (("glacier", GLACIERS), ("otters", OTTERS)):
        user.fill("Find the", query)
        user.press("Search")
        user.follow("Pick", next(one for one in select(user.page, "#found > li") if paper.title in words(one)))
    assert user.text("h1") == "Records #4 and #3 are not merged"
    assert "Title in conflict" in user.text("#why")


def test_zotero_comes_first_among_the_destinations(user):
    user.open("/export")
    others = ["EndNote", "Covidence", "Rayyan", "ASReview", "BibTeX", "CSL JSON", "A spreadsheet"]
    assert user.texts(".destinations .title") == ["Zotero", *others]


def test_a_filtered_list_is_exported(user):
    user.open("/clusters?state=merged")
    user.follow("Export this list")
    assert "3 papers" in user.text(".lead")
    assert not any("dedup_log.json" in link for link in user.texts("a"))
    assert sorted(re.findall(r"TI  - (.*)\r", user.download("endnote.ris").decode())) == titles(WRENS, DUNES, OTTERS)


def test_sources_are_ranked_in_the_settings(user):
    for source, record in (("medline", "2"), ("scopus", "8")):
        user.open("/settings")
        user.fill("No. 1", source)
        user.press("Save and run again")
        user.open("/clusters/2")
        assert user.find("#kept").get("data-record") == record


def test_a_new_preferred_source_lists_the_records_that_changed(user):
    for source in ("medline", "scopus"):
        user.post("/settings", prefer_source=source)
    user.open("/changes")
    assert len(user.texts("#changes > li")) == 3
    assert "Keeps #7 from scopus, in place of #1 from medline" in words(user.row(WRENS.title))


def test_a_change_of_settings_shows_what_it_changed(user):
    user.open("/settings")
    user.fill("Match by DOI only", True)
    user.press("Save and run again")
    user.open("/changes")
    assert "Match by DOI only changed from off to on" in user.text("main")
    assert re.search(f"Split.*{OTTERS.title}", user.text("#changes > li"))


def test_the_judges_form_speaks_of_its_own_fields(user):
    for query, field in (("", "Server address"), ("&base_url=http://localhost:1/v1", "Model")):
        user.open(f"/judge?judge=openai{query}")
        assert f"Fill in “{field}”" in user.text(".bad")
        assert "--" not in user.text(".bad")
