"""A value that a person types is saved, and stays with its paper."""

import pytest

from tests.rich import FULL_SEARCHES, full_paper
from tests.samples import as_json
from webapp.kinds.papers.fields import FIELDS


@pytest.fixture
def full(user):
    user.start_with(FULL_SEARCHES)
    user.open("/clusters/1")


def correct(user, **values):
    for label, value in values.items():
        user.fill(label, value)
    user.press("Save the changes")


def volumes(user):
    """The volume of the paper that each of the records #1 and #7 is in."""
    return [user.get(f"/api{user.project}/clusters/{record}").json["merged"]["volume"] for record in (1, 7)]


def kept(user):
    return int(user.find("#kept").get("data-record"))


def test_the_full_records_have_every_field(user, full):
    data = user.log()["records"][0]["data"]
    assert [field.name for field in FIELDS if not data.get(field.name)] == []
    assert (user.clusters(), user.log()["stats"]["awaiting_review"]) == ([[1, 7], [2, 8], [3, 9]], 2)


def test_a_paper_with_a_place_of_publication_is_corrected_in_only_what_was_changed(user, full):
    correct(user)
    assert "Nothing changed." in user.text("#messages")
    correct(user, Place="Lisbon")
    assert user.text("#messages").startswith("Set Place to “Lisbon” for #")
    assert [one["field"] for one in user.log()["history"][-1]["overrides"]] == ["place"]


def test_an_older_tab_does_not_put_back_what_another_has_corrected(user, full):
    older = user.page
    correct(user, Volume="99")
    user.page = older
    correct(user, Place="Lisbon")
    assert volumes(user) == ["99", "99"]


def test_a_refused_value_is_named_with_its_field_and_the_cause(user, full):
    reply = user.client.post(f"{user.project}/records/1/values", data={"field.place": "Oslo", "field.year": "20x4"})
    assert (reply.status_code, "Year: “20x4” is not a year of four digits" in reply.text) == (400, True)
    assert "Oslo" not in user.get(f"{user.project}/export/merged_results.ris").text


@pytest.mark.parametrize("keeps_another", [True, False])
def test_a_typed_value_stays_with_the_paper_when_its_record_is_taken_out(user, full, keeps_another):
    first = kept(user)
    correct(user, Volume="99")
    if keeps_another:
        user.press("Keep record")
    user.press(f"Take out record {first}")
    parted = ["20", "99"] if first == 1 else ["99", "20"]
    assert volumes(user) == parted
    user.post("/run")
    assert volumes(user) == parted
    user.tab("History")
    user.press("Undo Took")
    assert volumes(user) == ["99", "99"]
    user.press("Redo Took")
    assert volumes(user) == parted
    user.press("Undo Set Volume")
    assert volumes(user) == ["20", "20"]


def test_when_two_records_are_called_different_the_value_goes_with_the_kept_one(user, full):
    correct(user, Volume="99")
    user.press("Keep record")
    expected = ["99", "20"] if kept(user) == 1 else ["20", "99"]
    user.post("/pairs/1/7", verdict="different")
    assert volumes(user) == expected


def test_a_value_leaves_with_its_record_from_a_paper_that_it_was_not_typed_for(user, full):
    user.open("/clusters/4")
    correct(user, Volume="99")
    user.post("/pairs/4/1", verdict="same")
    user.post("/records/4/take-out")
    assert volumes(user) == ["20", "20"]
    assert user.get(f"/api{user.project}/clusters/4").json["merged"]["volume"] == "99"


def test_a_typed_value_stays_when_the_file_of_its_record_is_withdrawn(user):
    user.start_with({"a.json": as_json([full_paper(0)]), "b.json": as_json([full_paper(0, issue="3")])})
    user.post("/records/1/values", **{"field.volume": "99"})
    user.open("/files")
    user.fill("Choose a.json", True)
    user.press("Withdraw")
    assert [paper["volume"] for paper in user.export("merged_results.json")] == ["99"]
