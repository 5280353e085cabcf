import gzip
import io
import json
from pathlib import Path

import pytest

from tests.browser.library import BEES, DUNES, SEARCHES, UPDATE, WRENS, as_csv, as_ris
from tests.web.visitor import Visitor, select, words
from webapp.store.folder import Store
from webapp.web.app import create_app


def checklist(*signatures):
    common = {"category": "api_contract", "verification_mode": "agent"}
    return json.dumps(
        [
            {"id": f"VC-{n}", "claim": f"{name}() works", "source_file": f"{name}.py", "claim_signature": name} | common
            for n, name in enumerate(signatures, 1)
        ]
    ).encode()


def test_the_same_file_twice_is_noticed_under_any_name(user, papers):
    user.upload({"copy.ris": SEARCHES["medline.ris"]})
    assert "copy.ris is the same file as medline.ris" in user.text("#messages")
    assert len(user.texts(".batches > li")) == 2


def test_a_file_is_withdrawn_and_restored(user, papers):
    for change, outcome in ("Withdraw", "6 records, 6 unique"), ("Restore", "12 records, 9 unique"):
        user.fill("Choose scopus.csv", True)
        user.press(change)
        assert outcome in user.text("#outcome")


def test_an_updated_search_exports_only_the_records_not_screened_before(user, papers):
    user.press("Start an update")
    user.upload(UPDATE)
    assert "14 records, 10 unique" in user.text("#outcome")
    assert user.exported_titles("new_records.ris") == [BEES.title]


def test_guessed_columns_are_shown_and_a_wrong_one_is_corrected(user):
    user.start_with({"mine.csv": f"Title,Written by,Source,Number\n{WRENS.title},Nia Abara,Hand search,17\n".encode()})
    assert "“Source” as journal" in user.text(".batches")
    user.follow("Confirm or change them")
    user.fill("Written by", "authors")
    user.fill("Source", "ignore")
    user.press("Use these columns")
    assert "guessed" not in user.text("body").lower()
    (paper,) = user.export("merged_results.json")
    assert (paper["authors"], paper["journal"], paper["issue"]) == ("Abara, Nia", "", "17")


def test_a_table_whose_first_row_is_data_loses_no_record(user):
    user.start_with({"bare.csv": as_csv(DUNES, header=WRENS)})
    user.follow("Map columns")
    user.follow("The first row is data")
    user.fill("column 1", "title")
    user.press("Read the file")
    assert "2 records" in user.text("#outcome")


def test_a_project_of_the_first_release_is_read_again_with_its_decisions(tmp_path):
    released = Path(__file__).parents[1] / "store/released/format-0001.sqlite.gz"
    (tmp_path / "twinsift.sqlite").write_bytes(gzip.decompress(released.read_bytes()))
    user = Visitor(create_app(Store.open(tmp_path)))

    def of_people():
        return [one for one in user.log()["decisions"] if one["by"] == "person"]

    user.go("/projects/1/files")
    before = of_people()
    assert "An earlier version" in user.text("body")
    user.press("Read them again")
    assert "An earlier version" not in user.text("body")
    assert of_people() == before != []
    assert all(file["check"]["sample"] for file in user.log()["files"])


def test_a_damaged_zip_and_a_project_file_each_leave_a_row_that_says_what_to_do(user, papers):
    user.upload({"broken.zip": b"PK\x03\x04 cut", "mine.twinsift": user.get(f"{user.project}/project.twinsift").data})
    assert "download it again" in words(user.row("broken.zip"))
    assert "Go to Import" in map(words, select(user.row("mine.twinsift"), "a"))


def test_a_file_on_the_wrong_kind_of_project_is_said_to_be_so(user):
    claims = json.dumps([{"claim_id": "N1", "claim_text": "Bus fares in Harwick rose 12% in 2024."}]).encode()
    user.start_with({"medline.ris": SEARCHES["medline.ris"], "desk.json": claims}, "checklist")
    assert "It holds papers, not" in words(user.row("medline.ris"))
    assert "It holds claims, not" in words(user.row("desk.json"))


def test_checklists_go_from_upload_through_an_override_to_the_download(user):
    user.go("/")
    user.fill("Project name", "Checks")
    user.fill("What it holds", "checklist")
    user.press("Create project")
    user.upload({"batch1.json": checklist("renew", "lend"), "batch2.json": checklist("renew", "fine")})
    assert "4 records, 3 unique" in user.text("#outcome")
    user.open("/pairs/2/4")
    user.press("Merge them")
    merged = sorted(sorted(item["merged_from"]) for item in user.export("merged_checklist.json"))
    assert merged == [["batch1:VC-1", "batch2:VC-1"], ["batch1:VC-2", "batch2:VC-2"]]


WHOLE = as_ris(WRENS, DUNES, BEES)
CUT = WHOLE[: WHOLE.index(DUNES.title.encode()) + 12]


def test_a_cut_file_is_in_plain_view_and_is_replaced_within_its_search(user):
    user.start_with({"part.ris": CUT})
    assert "Download the export again" in user.text(".doubt") and not select(user.page, ".problems")
    assert "1 file cut short" in user.text("#steps")
    user.fill("The whole file", {"second try.ris": WHOLE})
    user.press("Replace")
    assert "3 records, 3 unique" in user.text("#outcome") and "cut short" not in user.text("body")
    assert [(file["file"], file["source"]) for file in user.log()["files"]] == [("second try.ris", "part")]
    assert user.texts("#messages p") == ["Added second try.ris.", "Withdrew part.ris."]


@pytest.mark.parametrize("way", ["Replace", "Withdraw the cut copy"])
def test_decisions_on_a_cut_file_hold_for_the_whole_one_and_can_be_undone(user, way):
    user.start_with({"part.ris": CUT, "other.csv": as_csv(WRENS)})
    user.post("/pairs/1/3", verdict="different")
    (decided,) = [action["id"] for action in user.log()["history"] if action["type"] == "different"]
    user.open("/files")
    if way == "Replace":
        user.fill("The whole file", {"whole.ris": WHOLE})
    else:
        user.upload({"whole.ris": WHOLE})
    user.press(way)
    assert "4 records, 4 unique" in user.text("#outcome")
    user.post(f"/history/{decided}/undo")
    assert user.log()["stats"]["clusters"] == 3


@pytest.mark.parametrize(("content", "said"), [(CUT, "very same file"), (b"%PDF-1.7", "a PDF")])
def test_a_cut_file_stays_if_its_replacement_is_of_no_use(user, content, said):
    user.start_with({"part.ris": CUT})
    reply = user.client.post(f"{user.project}/files/1/replace", data={"file": (io.BytesIO(content), "new.ris")})
    assert reply.status_code == 400 and said in reply.text
    assert [file["file"] for file in user.log()["files"]] == ["part.ris"]


def test_a_whole_copy_that_is_added_beside_the_cut_one_is_noticed(user):
    user.start_with({"part.ris": CUT, "other.ris": as_ris(BEES, DUNES, WRENS)})
    assert "counted twice" not in user.text("body")
    user.upload({"whole.ris": WHOLE})
    assert "whole.ris starts with the same record" in user.text("body")
    user.press("Withdraw the cut copy")
    assert "6 records, 3 unique" in user.text("#outcome")


def test_a_warning_is_dismissed_stays_in_the_log_and_can_be_brought_back(user):
    user.start_with({"mine.csv": f"Title,Authors,Year,Kennung\n{WRENS.title},Abara N,2020,10.5555/a\n".encode()})
    assert "1 file needs a look" in user.text("#outcome")
    user.press("Dismiss")
    assert "looks like a DOI" not in user.text("body") and "needs a look" not in user.text("#outcome")
    check = user.log()["files"][0]["check"]
    assert check["dismissed"] == check["warnings"] != []
    user.undo()
    assert "looks like a DOI" in user.text(".doubt")


def test_a_warning_that_several_files_share_is_dismissed_for_all(user):
    rows = "TY  - JOUR\nTI  - {}\nDB  - Scopus\nU7  - 10.5555/a\nER  - \n"
    user.start_with({f"{n}.ris": rows.format(paper.title).encode() for n, paper in enumerate((WRENS, DUNES))})
    user.press("Dismiss")
    assert user.texts(".doubt") == []


def test_a_count_that_is_not_the_expected_one_shows_in_the_step(user):
    user.start_with({"whole.ris": WHOLE})
    for expected, said in ("4", "1 count not as expected"), ("3", "1 file read"):
        user.post("/searches/1", expected=expected)
        assert said in user.text("#steps")


def test_a_field_moves_to_the_column_that_was_chosen_last(user):
    user.start_with({"mine.csv": b"Deutsch,English,Who\nSchlick,Mud,Lee A\n"})
    user.follow("Map columns")
    user.fill("English", "title")
    user.press("Read the file")
    for column, title in ("Deutsch", "Schlick"), ("English", "Mud"):
        user.open("/files/1/columns")
        user.fill(column, "title")
        user.press("Use these columns")
        assert [paper["title"] for paper in user.export("merged_results.json")] == [title]
        assert user.log()["files"][0]["check"]["columns"] == {column: "title"}


def test_the_title_can_be_ignored_while_something_else_tells_the_papers_apart(user):
    user.start_with({"mine.csv": b"Title,DOI\nMud,10.5555/a\n"})
    user.open("/files/1/columns")
    user.fill("Title", "ignore")
    user.press("Use these columns")
    assert [(paper["title"], paper["doi"]) for paper in user.export("merged_results.json")] == [("", "10.5555/a")]
    reply = user.client.post(f"{user.project}/files/1/columns", data={"column-1": "ignore"})
    assert reply.status_code == 400 and "Say which column" in reply.text
    user.open("/files")
    assert "not recognised" not in user.text("body")


def test_a_guessed_encoding_is_shown_and_corrected_after_the_columns_were_mapped(user):
    user.start_with({"mine.csv": "Straipsnių vardai;Metai\nMiškų įtaka žvejybai;2020\n".encode("cp1257")})
    user.follow("Map columns")
    user.fill("Straipsni", "title")
    user.press("Read the file")
    assert "Its encoding was guessed to be" in user.text(".batches") and "Miškų" not in user.text(".batches")
    user.follow("choose another")
    user.fill("Encoding", "windows-1257")
    user.press("Read again")
    assert "guessed to be" not in user.text("body")
    assert [paper["title"] for paper in user.export("merged_results.json")] == ["Miškų įtaka žvejybai"]


def test_claims_dropped_on_the_first_page_get_a_project_of_their_own(user):
    claims = json.dumps([{"claim_id": "N1", "claim_text": "Bus fares in Harwick rose 12% in 2024."}]).encode()
    user.go("/")
    before = len(user.texts(".projects > li"))
    user.upload({"desk.json": claims})
    user.press("Make a project of claims")
    assert "1 record, 1 unique" in user.text("#outcome")
    user.go("/")
    assert len(user.texts(".projects > li")) == before + 1


def test_an_empty_file_and_a_cut_project_file_get_advice_that_fits(user, papers):
    project = user.get(f"{user.project}/project.twinsift").data
    user.start_with({"nothing.ris": b"", "mine.twinsift": project[:500]})
    assert "Add a search that found nothing" in words(user.row("nothing.ris"))
    assert user.find("#details-new") is not None
    assert "It is a project file" in words(user.row("mine.twinsift"))
    for size in 0, 500, len(project) // 2:
        reply = user.client.post("/projects/import", data={"file": (io.BytesIO(project[:size]), "mine.twinsift")})
        assert reply.status_code == 400 and "Export the project again" in reply.text
