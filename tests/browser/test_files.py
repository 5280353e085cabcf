import json

from playwright.sync_api import expect

from tests.browser.library import BEES, DUNES, SEARCHES, UNIQUE, UPDATE, WRENS, as_csv, as_ris, titles
from webapp.store.folder import Store


def test_files_dragged_from_the_disk_are_read(user, tmp_path):
    for name, content in SEARCHES.items():
        (tmp_path / name).write_bytes(content)
    user.create()
    user.drop(*(tmp_path / name for name in SEARCHES))
    expect(user.outcome).to_contain_text("12 records, 9 unique")
    assert user.download("scopus.csv") == SEARCHES["scopus.csv"]


def test_a_refused_file_is_named_and_the_good_one_beside_it_is_read(user, page):
    user.create()
    user.upload({"scan.pdf": b"%PDF-1.7\n\x00\x01\x02", "good.ris": as_ris(WRENS, DUNES)})
    expect(user.outcome).to_contain_text("2 records, 2 unique")
    expect(user.outcome).to_contain_text("1 file could not be read")
    expect(user.row("scan.pdf")).to_contain_text("Not read")
    user.press("Remove scan.pdf")
    expect(page.locator(".batches > li")).to_have_count(1)


def test_the_same_file_twice_is_noticed_under_any_name(user, page, papers):
    user.open("/files")
    user.upload({"copy.ris": SEARCHES["medline.ris"]})
    expect(user.messages).to_contain_text("copy.ris is the same file as medline.ris")
    expect(page.locator(".batches > li")).to_have_count(2)


def test_a_damaged_record_is_shown_with_its_line_and_the_rest_is_read(user, page):
    lines = [json.dumps(WRENS._asdict()), '{"title": "Cut off', json.dumps(DUNES._asdict())]
    user.create()
    user.upload({"search.jsonl": "\n".join(lines).encode()})
    expect(user.outcome).to_contain_text("2 records")
    expect(user.outcome).to_contain_text("1 file had reading problems")
    expect(user.row("search.jsonl")).to_contain_text("2 records read and 1 damaged, of 3")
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
    page.get_by_role("textbox", name="Source of medline.ris").fill("MEDLINE (Ovid)")
    user.key("Enter")
    user.wait_for_run()
    user.tab("Overview")
    expect(page.get_by_role("row", name="MEDLINE (Ovid)")).to_contain_text("6")


def test_a_file_is_withdrawn_and_restored(user, papers):
    user.open("/files")
    user.press("Withdraw scopus.csv")
    expect(user.outcome).to_contain_text("6 records, 6 unique")
    user.press("Restore scopus.csv")
    expect(user.outcome).to_contain_text("12 records, 9 unique")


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
    source = page.get_by_role("textbox", name="Source of medline.ris")
    with Store(server.data_dir).work_lock(int(papers.rpartition("/")[2])):
        user.open("/files")
        user.upload(UPDATE)
        source.fill("Half a na")
    expect(user.outcome).to_contain_text("14 records")
    page.keyboard.type("me")
    expect(source).to_have_value("Half a name")


def test_an_updated_search_exports_only_the_records_not_screened_before(user, papers):
    user.open("/files")
    for name in SEARCHES:
        user.press(f"Mark as screened {name}")
    user.upload(UPDATE)
    expect(user.outcome).to_contain_text("14 records, 10 unique")
    assert user.exported_titles("new_records.ris") == [BEES.title]
