"""An override does what the user meant, or says why it does not."""

import json
import re

from tests.browser.library import GLACIERS, LICHENS, SEARCHES, UPDATE, VERSIONS, WRENS, as_ris
from tests.samples import as_json, paper
from tests.web.visitor import select, words


def test_a_record_is_taken_out_of_its_cluster_and_put_back(user):
    def members():
        return re.findall(r"Take out record (\d+)", "\n".join(user.texts("button")))

    user.start_with(SEARCHES | UPDATE)
    user.open("/clusters/1")
    assert len(members()) == 3
    (button,) = [one for one in select(user.page, "button") if words(one).endswith("Take out record 1")]
    user.press("Take out record 1", button.getparent())
    assert sorted(members()) == ["13", "7"]
    assert "#1" in user.text("#apart")
    user.undo()
    assert len(members()) == 3


def test_the_kept_record_is_chosen_and_the_choice_undone(user, papers):
    user.open("/clusters/1")
    before = user.find("#kept").get("data-record")
    user.press("Keep record")
    assert user.find("#kept").get("data-record") == {"1": "7", "7": "1"}[before]
    assert "by choice" in user.text("#kept")
    user.undo()
    assert user.find("#kept").get("data-record") == before


def test_taking_out_a_record_offers_to_take_its_twin_along(user):
    user.start_with(VERSIONS)
    user.open("/clusters/2")
    user.press("Take out record 1")
    assert user.text("h1") == "Take the twin along?"
    user.press("Take out both")
    assert user.clusters() == [[1, 3], [2, 4]]
    user.undo()
    user.press("Take out record 1")
    user.press("Take out only #1")
    assert user.clusters() == [[2, 3, 4]]


def test_the_queue_says_when_same_would_join_records_that_were_kept_apart(user):
    erratum = GLACIERS._replace(title=f"Erratum: {GLACIERS.title}", doi="10.5555/erratum")
    user.start_with({"search.ris": as_ris(GLACIERS, LICHENS, erratum)})
    user.post("/pairs/2/3", verdict="same")
    user.open("/review")
    assert re.search(r"also joins #[13] and #[13]", user.text(".warned"))


def test_the_history_says_who_acted_and_undoes_and_redoes_an_older_action(user, papers):
    user.open("/settings")
    user.fill("Your name", "Zoë Librarian")
    user.press("Save name")
    for pair, answer in (("4/10", "Merge them"), ("5/11", "Mark as different")):
        user.open(f"/pairs/{pair}")
        user.press(answer)
    user.tab("History")
    assert "Zoë Librarian" in words(user.row("Merged #4"))
    user.press("Undo Merged #4")
    assert len(user.exported_titles()) == 9
    user.tab("History")
    user.press("Redo Merged #4")
    assert len(user.exported_titles()) == 8


def test_redoing_a_merge_that_a_later_decision_overrides_says_so(user, papers):
    user.open("/pairs/4/10")
    user.press("Merge them")
    user.undo()
    user.press("Mark as different")
    user.tab("History")
    user.press("Redo Merged #4")
    assert "a later decision keeps #4 and #10 apart" in user.text("#messages")
    assert [4, 10] not in user.clusters()


def test_another_report_of_a_study_is_answered_in_the_list_and_linked_in_the_exports(user, papers):
    user.open("/review/list")
    user.press("Other report", user.row(GLACIERS.title))
    assert user.text("h1") == "2 pairs to answer"
    ris = user.export("merged_results.ris")
    filtered = user.get(f"{user.project}/export/merged_results.ris?q=glacier").text
    assert ris.count("TY  - ") == 9
    assert all(f"other report of the same study: {LICHENS.title}".lower() in text.lower() for text in (ris, filtered))
    assert f"other report of the same study: {GLACIERS.title}".lower() in ris.lower()


def test_a_bulk_action_is_paged_through_before_and_after(user):
    user.start_with({"copies.ris": as_ris(*[WRENS] * 26)})
    user.open("/review/bulk?pairs=merges")
    user.follow("Next")
    assert len(user.texts(".pairs > li")) == 5
    user.press("Accept 25")
    user.tab("History")
    user.follow("Show the pairs")
    user.follow("Next")
    assert ["marked them as the same" in text for text in user.texts(".pairs > li")] == [True] * 5


def test_the_same_answer_twice_on_a_pairs_page_is_one_action(user, papers):
    user.open("/pairs/4/10")
    user.press("Merge them")
    user.press("Confirm they are the same")
    assert user.text("#messages").startswith("Nothing changed")
    user.undo()
    assert [4, 10] not in user.clusters()


def test_u_on_the_sheet_undoes_what_was_done_on_a_papers_page_that_was_opened_from_it(user, papers):
    user.open("/check?show=rest")
    user.follow(WRENS.title)
    user.press("Take out record 7")
    user.open("/check?show=rest")
    user.press("Undo the last action here")
    assert [1, 7] in user.clusters()


def test_the_sheet_says_where_records_conflict_and_lets_a_person_pick_a_side(user):
    def exported():
        user.open("/export")
        (only,) = json.loads(user.download("merged_results.json"))
        return only["journal"], only["volume"]

    sides = [("Journal of Estuaries", "12"), ("Annals of Surgery", "12")]
    user.start_with({f"{j}.json": as_json([paper(0, journal=j, volume=v)]) for j, v in sides})
    for number, side in enumerate(sides, 1):
        user.open("/check")
        assert "nothing settles it" in user.text("#sheet")
        user.press(f"Use #{number}")
        assert "nothing settles it" not in user.text("main")
        assert exported() == side
        user.open("/check")
        user.press("Undo the last action here")
