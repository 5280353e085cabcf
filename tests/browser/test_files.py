import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.library import DUNES, SEARCHES, UNIQUE, UPDATE, WRENS, as_csv, as_ris, titles
from tests.browser.user import as_files
from webapp.store.folder import Store


def search(page, name):
    return page.get_by_role("region", name=name, exact=True)


def choose(user, change, *files):
    user.wait_for_run()
    for name in files:
        user.page.get_by_label(f"Choose {name}").check()
    user.press(change)


def test_files_dragged_from_the_disk_are_read(user, tmp_path):
    for name, content in SEARCHES.items():
        (tmp_path / name).write_bytes(content)
    user.create()
    user.drop(*(tmp_path / name for name in SEARCHES))
    expect(user.outcome).to_contain_text("12 records, 9 unique")
    user.follow("scopus.csv")
    assert user.download("Download the original") == SEARCHES["scopus.csv"]


def test_a_refused_file_is_named_and_the_good_one_beside_it_is_read(user, page):
    user.create()
    user.upload({"scan.pdf": b"%PDF-1.7\n\x00\x01\x02", "good.ris": as_ris(WRENS, DUNES)})
    expect(user.outcome).to_contain_text("2 records, 2 unique")
    expect(user.outcome).to_contain_text("1 file could not be read")
    expect(user.row("scan.pdf")).to_contain_text("Not read")
    user.press("Remove scan.pdf")
    expect(page.locator(".batches > li")).to_have_count(1)


def test_a_damaged_record_is_shown_with_its_line_and_the_rest_is_read(user, page):
    lines = [json.dumps(WRENS._asdict()), '{"title": "Cut off', json.dumps(DUNES._asdict())]
    user.create()
    user.upload({"search.jsonl": "\n".join(lines).encode()})
    expect(user.outcome).to_contain_text("2 records")
    expect(user.outcome).to_contain_text("1 file needs a look")
    expect(page.locator(".batches")).to_contain_text("2 records read and 1 damaged, of 3")
    page.get_by_text("1 reading problem").click()
    expect(page.get_by_text("line 2")).to_be_visible()


def test_unknown_columns_are_previewed_and_mapped(user, page):
    user.create()
    user.upload({"sheet.csv": as_csv(WRENS, DUNES, header=[f"Spalte {letter}" for letter in "ABCDEFG"])})
    expect(user.row("sheet.csv")).to_contain_text("Needs your help")
    user.wait_for_run()
    user.follow("Map columns")
    expect(page.get_by_role("cell", name=WRENS.title)).to_be_visible()
    user.expect_refusal(400)
    user.press("Read the file")
    expect(user.messages).to_contain_text("Say which column holds the title")
    page.get_by_label("Spalte A").select_option("title")
    page.get_by_label("Spalte C").select_option("year")
    user.submit("Read the file")
    expect(user.outcome).to_contain_text("2 records")
    exported = user.export("merged_results.json")
    assert [(paper["title"], str(paper["year"])) for paper in exported] == [(p.title, p.year) for p in (WRENS, DUNES)]


def test_a_renamed_source_is_used_in_the_counts(user, page, papers):
    user.open("/files")
    page.get_by_text("expected count of medline").click()
    search(page, "medline").get_by_label("Name", exact=True).fill("MEDLINE (Ovid)")
    user.key("Enter")
    user.wait_for_run()
    user.open("/")
    expect(page.get_by_role("row", name="MEDLINE (Ovid)")).to_contain_text("6")


def test_a_run_can_be_cancelled_and_pages_stay_usable_meanwhile(user, page, server, papers):
    # The worker waits while another process holds the project, so the run cannot finish too soon.
    with Store(server.data_dir).work_lock(int(papers.rpartition("/")[2])):
        user.open("/files")
        user.upload(UPDATE)
        expect(page.get_by_role("progressbar", name="Waiting to start")).to_be_visible()
        assert user.exported_titles() == titles(*UNIQUE)
        user.press("Cancel run")
        expect(page.locator("#run")).to_contain_text("The run was cancelled")
    user.press("Run again")
    expect(page.get_by_text("10 unique papers")).to_be_visible()


def test_text_being_typed_survives_the_end_of_a_run(user, page, server, papers):
    source = search(page, "medline").get_by_label("Strategy")
    with Store(server.data_dir).work_lock(int(papers.rpartition("/")[2])):
        user.open("/files")
        user.upload(UPDATE)
        page.get_by_text("expected count of medline").click()
        source.fill("Half a na")
    expect(user.outcome).to_contain_text("14 records")
    page.keyboard.type("me")
    expect(source).to_have_value("Half a name")


def test_files_are_regrouped_at_once_and_text_typed_elsewhere_stays(user, page, papers):
    user.open("/files")
    user.upload(UPDATE)
    expect(user.outcome).to_contain_text("14 records")
    page.get_by_text("expected count of medline").click()
    search(page, "medline").get_by_label("Strategy").fill("exp Wrens/")
    page.get_by_label("Choose scopus.csv").check()
    page.get_by_label("Search to move them to").fill("Scopus")
    choose(user, "Move there", "update.json")
    expect(search(page, "Scopus")).to_contain_text("8 records")
    expect(search(page, "medline").get_by_label("Strategy")).to_have_value("exp Wrens/")


def test_a_file_chosen_while_a_run_ends_is_added(user, page, server, papers):
    with Store(server.data_dir).work_lock(int(papers.rpartition("/")[2])):
        user.open("/files")
        user.press("Run again")
        with page.expect_file_chooser() as dialog:
            page.get_by_text("Choose files").click()
    expect(user.outcome).to_contain_text("12 records")
    dialog.value.set_files(as_files(UPDATE))
    expect(user.outcome).to_contain_text("14 records")


@pytest.mark.parametrize("on_first_page", [False, True])
def test_a_file_added_during_another_upload_waits_its_turn(user, page, on_first_page):
    page.goto("/") if on_first_page else user.create()
    held = []
    page.route(re.compile("/(files|start)$"), lambda route: held.append(route), times=1)
    for name, content in SEARCHES.items():
        page.locator("#choose-files").set_input_files(as_files({name: content}))
    expect(page.get_by_text("1 more file waits its turn")).to_be_visible()
    held[0].continue_()
    expect(user.outcome).to_contain_text("12 records, 9 unique")
    assert page.url.endswith("/files")


def test_a_cut_file_is_replaced_by_the_whole_one(user, page):
    whole = as_ris(WRENS, DUNES)
    user.create()
    user.upload({"part.ris": whole[:-30]})
    expect(page.get_by_text("It was cut short")).to_be_visible()
    user.wait_for_run()
    page.get_by_label("The whole file").set_input_files(as_files({"whole.ris": whole}))
    user.press("Replace part.ris")
    expect(search(page, "part")).to_contain_text("Withdrawn")
    user.wait_for_run()
    expect(user.outcome).to_contain_text("2 records, 2 unique")
    expect(page.get_by_text("It was cut short")).to_have_count(0)
