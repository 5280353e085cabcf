import gzip
import json
from pathlib import Path

from tests.browser.library import BEES, DUNES, SEARCHES, UPDATE, WRENS, as_csv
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
