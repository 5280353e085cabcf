"""A form changes only what the user changed, and a message or a name says what really happened."""

import copy
import csv
import io
import re

import pytest

from tests.browser.library import GLACIERS, LICHENS, SEARCHES, UPDATE, WRENS, as_ris
from tests.rich import FULL_SEARCHES
from tests.web.visitor import Refused


def describe(user, **details):
    (form,) = [one for one in user.page.forms if "was.name" in one.inputs and one.fields["was.name"] == "medline"]
    form.fields.update(details)
    user.press("Save", form)


def test_saving_a_platform_from_an_older_tab_changes_only_that(user, papers):
    older = user.page
    user.open("/files")
    describe(user, date="2024-03-05", strategy="1. wrens/\n2. 1 and reeds", expected="6")
    user.page = older
    describe(user, platform="Ovid")
    assert user.text("#messages").startswith("Changed the platform of the search “medline”.")
    (row,) = [row for row in csv.reader(io.StringIO(user.export("searches.csv"))) if "Ovid" in row]
    assert {"2024-03-05", "1. wrens/\n2. 1 and reeds", "6"} <= set(row)


def test_saving_one_setting_from_an_older_tab_changes_only_that(user, papers):
    user.open("/settings")
    older = user.page
    user.post("/settings", versions="separate", no_keywords="on")
    user.page = older
    user.fill("Preferred", "scopus")
    user.press("Save and run again")
    settings = user.get(f"/api{user.project}").json["settings"]
    assert [settings[name] for name in ("versions", "no_keywords", "prefer_source")] == ["separate", True, "scopus"]


def test_adding_a_search_never_writes_over_one_of_that_name(user, papers):
    with pytest.raises(Refused, match="already has a search of that name"):
        user.post("/searches", name="medline", expected="0")


@pytest.mark.parametrize(("button", "verb"), [("Withdraw", "Withdrew"), ("Mark as known", "Marked")])
def test_a_message_names_only_the_files_that_changed(user, papers, button, verb):
    for chosen in (["medline.ris"], ["medline.ris", "scopus.csv"]):
        for name in chosen:
            user.fill(f"Choose {name}", True)
        user.press(button)
    assert user.text("#messages").startswith(f"{verb} scopus.csv")
    assert "medline" not in user.text("#messages")


def test_a_known_papers_record_cannot_be_kept_or_lend_a_field(user):
    user.start_with(SEARCHES | {"known.ris": as_ris(WRENS._replace(volume="77"))})
    user.fill("Choose known.ris", True)
    user.press("Mark as known")
    user.open("/clusters/13")
    offered = [text for text in user.texts("button") if text.startswith(("Keep", "Use this"))]
    assert any(text.startswith("Keep") for text in offered)
    assert [text for text in offered if text.endswith("record 13")] == []
    for order in ("keep", "pick"):
        with pytest.raises(Refused, match="so it is never exported"):
            user.post(f"/records/13/{order}", field="volume")


def test_leaving_keywords_out_is_what_the_run_changed(user):
    user.start_with(FULL_SEARCHES)
    user.post("/settings", no_keywords="on")
    user.open("/changes")
    assert "changed from off to on. The papers are now exported without their keywords." in user.text("main")
    assert (user.texts("#changes"), user.text(".figures"), user.text(".empty h2")) == ([], "", "No merge changed")
    assert "KW  - " not in user.export("merged_results.ris")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("", "rayyan.ris"),
        ("state=new", "new-rayyan.ris"),
        ("q=wrens", "filtered-rayyan.ris"),
        ("state=new&year=2023", "new-filtered-rayyan.ris"),
    ],
)
def test_a_download_of_new_or_filtered_papers_says_so_in_its_name(user, papers, query, name):
    user.press("Start an update")
    user.upload(UPDATE)
    user.open(f"/export?{query}")
    reply = user.get(user.find("a", f"↓ {name}").get("href"))
    assert reply.headers["Content-Disposition"] == f'attachment; filename="{name}"'


@pytest.mark.parametrize("slip", ["1,79", "1 79", ",179", "1,7900"])
def test_a_count_with_a_misplaced_separator_is_refused(user, papers, slip):
    with pytest.raises(Refused, match="must be a whole number"):
        describe(user, expected=slip)
    describe(user, expected="1,790")
    assert "The database reported 1,790" in user.text("main")


def test_an_undo_from_an_older_tab_says_that_it_is_done_and_moves_on_to_the_action_before(user, papers):
    user.open("/review")
    for _ in range(2):
        user.click(user.find("#different"))
    older = user.page
    user.press("Undo the last action here")
    user.page = older
    user.press("Undo the last action here")
    assert "Nothing changed, since this was undone elsewhere" in user.text("#messages")
    user.press("Undo the last action here")
    assert user.text(".meter").startswith("3 pairs left")


def test_a_single_doubtful_pair_or_merge_is_named_in_the_singular(user):
    user.start_with({"pair.ris": as_ris(GLACIERS, LICHENS)})
    assert "1 pair to answer" in user.text("#steps") and "unsure about 1 pair." in user.text("#outcome")
    for page in ("/", "/review", "/review/list", "/review/bulk", "/judge", "/export", "/report"):
        user.open(page)
        assert not re.search(r"\b1 (\w+ )?pairs", user.text("body")), page
    assert not re.search(r"\b1 (\w+ )?pairs", user.export("dedup_report.md") + user.export("prisma.svg"))
    user.post("/pairs/1/2", verdict="same")
    assert user.texts("#steps small")[2] == "1 doubtful merge"


@pytest.mark.parametrize(
    ("page", "label", "value", "button"),
    [("/studies/1", "Name of the study", "Wetlands", "Rename"), ("/clusters/1", "Category", "review", "Correct")],
)
def test_an_older_tab_does_not_put_back_a_studys_name_or_a_category(user, papers, page, label, value, button):
    user.post("/clusters/chosen", paper=[1, 2], do="study")
    user.open(page)
    older = copy.deepcopy(user.page)
    user.fill(label, value)
    user.press(button)
    saved = user.export("merged_results.json")

    user.page = older
    user.press(button)
    assert user.texts("#messages p") == ["Nothing changed."]
    assert user.export("merged_results.json") == saved
    assert value in saved[0].values()


def test_a_question_that_a_person_answered_is_not_said_to_be_settled_by_other_merges(user, papers):
    user.post("/pairs/4/10", verdict="same")
    user.open("/clusters/4")
    assert user.texts("#together .tag") == ["Settled"]
