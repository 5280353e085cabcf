"""What becomes of each file that a command is given, and of the rounds that it makes."""

import json
import os
import time

import pytest

from tests.samples import as_json, paper
from tests.store.test_rounds import scopus

PROJECT = "--project P --data-dir .data"
BOTH_WAYS = pytest.mark.parametrize("way", ["", PROJECT], ids=["alone", "project"])


def summary(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def statuses(manifest):
    return {line["file"]: line["status"] for line in manifest}


@BOTH_WAYS
def test_a_users_file_with_an_outputs_name_is_read_and_never_overwritten(twinsift, folder, way):
    (folder / "endnote.ris").write_bytes(scopus(3))
    (folder / "notes.docx").write_bytes(b"Not a search")
    told = summary(twinsift(f"papers --input-dir . -o .out/m.json --yes --json {way}"))
    logged = json.loads((folder / ".out/dedup_log.json").read_bytes())["manifest"]
    assert told["manifest"] == logged
    assert statuses(logged).items() >= {"endnote.ris": "taken", "notes.docx": "skipped"}.items()
    done = twinsift(f"papers --input-dir . --export endnote.ris --yes {way}")
    assert (done.returncode, "endnote.ris is an input" in done.stderr) == (2, True)
    assert (folder / "endnote.ris").read_bytes() == scopus(3)


def test_a_project_does_not_export_over_one_of_its_files(twinsift, folder):
    (folder / "endnote.ris").write_bytes(scopus(3))
    twinsift(f"papers --inputs endnote.ris -o .out/m.json --yes {PROJECT}")
    assert twinsift(f"export endnote.ris {PROJECT}").returncode == 2
    assert twinsift(f"papers --export endnote.ris --yes {PROJECT}").returncode == 2
    assert (folder / "endnote.ris").read_bytes() == scopus(3)


def test_outputs_are_skipped_run_after_run_but_one_that_was_edited_is_an_input(twinsift, folder):
    for flags in "--export rayyan.ris", "", "":
        assert summary(twinsift(f"papers --input-dir . --yes --json {flags}"))["stats"]["total_input"] == 4
    with (folder / "rayyan.ris").open("ab") as library:
        library.write(scopus(4))
    told = summary(twinsift("papers --input-dir . --yes --json"))
    assert statuses(told["manifest"]).items() >= {"rayyan.ris": "taken", "merged_results.ris": "skipped"}.items()


def test_an_output_that_no_log_vouches_for_is_not_overwritten(twinsift, folder):
    twinsift("papers --input-dir . --yes")
    (folder / "dedup_log.json").unlink()
    done = twinsift("papers --input-dir . --yes")
    assert (done.returncode, "only an earlier output, delete it first" in done.stderr) == (2, True)


@BOTH_WAYS
def test_one_export_under_two_names_counts_once_and_the_log_says_so(twinsift, folder, way):
    (folder / "copy.json").write_bytes((folder / "a.json").read_bytes())
    told = summary(twinsift(f"papers --inputs a.json copy.json -o out/m.json --yes --json {way}"))
    assert (told["stats"]["total_input"], statuses(told["manifest"])) == (
        2,
        {"a.json": "taken", "copy.json": "repeated"},
    )
    assert "copy.json was not counted: it is the same file as a.json" in (folder / "out/dedup_report.md").read_text(
        "utf-8"
    )


@BOTH_WAYS
def test_known_papers_are_in_no_count(twinsift, folder, way):
    done = twinsift(f"papers --inputs a.json --known b.json -o out/m.json --yes --json {way}")
    stats = json.loads((folder / "out/dedup_log.json").read_bytes())["stats"]
    assert "Records read: 2. Duplicates merged: 0. Left: 2." in done.stderr
    assert summary(done)["stats"]["clusters"] == stats["after_llm_dedup"] == stats["after_doi_dedup"] == 2
    assert twinsift("verify out/dedup_log.json").returncode == 0


@BOTH_WAYS
def test_the_parts_of_a_search_have_one_name_everywhere(twinsift, folder, way):
    for number in range(3):
        (folder / f"part{number}.ris").write_bytes(scopus(number))
    flags = "--export prisma.csv --export covidence.zip --prefer-source scopus"
    assert twinsift(f"papers --inputs part*.ris -o out/m.json {flags} --yes {way}").returncode == 0
    for name in "m.json", "m.ris", "prisma.csv", "covidence.zip":
        content = (folder / "out" / name).read_bytes()
        assert (b"Scopus" in content, b"part1" in content) == (True, False)


@BOTH_WAYS
def test_an_update_that_finds_nothing_or_the_same_export_is_reported(twinsift, folder, way):
    (folder / "again.json").write_bytes((folder / "a.json").read_bytes())
    (folder / "searches.txt").write_text("files,name,expected\nagain.json,MEDLINE,2\n,LILACS,0\n")
    words = "--screened a.json --inputs again.json --searches searches.txt --previous-studies 7"
    for _ in range(2):
        assert twinsift(f"papers {words} -o out/m.json --yes {way}").returncode == 0
        report = (folder / "out/dedup_report.md").read_text("utf-8")
        assert "identified 2 records from MEDLINE (n = 2) and LILACS (n = 0)" in report
        assert "| Studies included in the previous version of the review | 7 |" in report


@BOTH_WAYS
def test_a_screened_paper_that_was_retracted_is_told_and_written(twinsift, folder, way):
    (folder / "new.json").write_bytes(as_json([paper(0, publication_types=["Retracted Publication"])]))
    done = twinsift(f"papers --screened a.json --inputs new.json -o out/m.json --yes {way}")
    assert f"Retracted: {paper(0)['title']}" in done.stderr
    assert paper(0)["title"] in (folder / "out/changed_records.csv").read_text("utf-8")


def test_a_folder_that_grows_gets_an_update_for_each_date(twinsift, folder):
    command = f"papers --input-dir . -o .out/m.json --yes --json {PROJECT}"
    twinsift(command)
    (folder / "c.json").write_bytes(as_json([paper(3)]))
    twinsift(f"{command} --start-update 2026-03-02")
    (folder / "d.json").write_bytes(as_json([paper(4), paper(5)]))
    assert "give --start-update its date" in twinsift(f"{command} --start-update").stderr
    told = summary(twinsift(f"{command} --start-update 2026-09-01"))
    assert [(one["date"], one["new"]) for one in told["rounds"]] == [("", 3), ("2026-03-02", 1), ("2026-09-01", 2)]
    assert "The update of 2026-03-02 is closed" in twinsift(f"{command} --start-update 2026-03-02").stderr


def test_an_earlier_output_that_is_not_written_again_is_named(twinsift):
    twinsift("papers --inputs a.json -o out/m.json --yes --set-aside year=2010")
    assert "out of date: set_aside.ris." in twinsift("papers --inputs a.json -o out/m.json --yes").stderr


def test_an_update_is_started_once_and_old_files_in_the_folder_stay_in_their_round(twinsift, folder):
    def rounds(flags):
        told = summary(twinsift(f"papers --input-dir . -o .out/m.json --yes --json {PROJECT} {flags}"))
        return [(one["date"], one["identified"], one["new"]) for one in told["rounds"]]

    assert rounds("") == [("", 4, 3)]
    (folder / "c.json").write_bytes(as_json([paper(2, volume="1"), paper(3)]))
    for _ in range(2):
        assert rounds("--start-update 2026-06-01") == [("", 4, 3), ("2026-06-01", 2, 1)]
    assert (folder / ".out/new_records.ris").read_bytes().count(b"TY  - ") == 1
    assert twinsift(f"export new_records.ris --round 1 -o - {PROJECT}").stdout.count("TY  - ") == 3
    assert "closed rounds are: 1" in twinsift(f"export new_records.ris --round 2 -o - {PROJECT}").stderr
    # The search was run again, and gave the very same file.
    os.utime(folder / "a.json", (time.time() + 5, time.time() + 5))
    assert rounds("")[-1] == ("2026-06-01", 4, 1)


def test_a_filter_that_names_no_search_is_refused_with_the_names(twinsift):
    twinsift(f"papers --inputs a.json b.json -o out/m.json --yes {PROJECT}")
    assert "The names are: a, b." in twinsift(f"export rayyan.ris --only a c -o - {PROJECT}").stderr
    assert twinsift(f"export rayyan.ris --only A b -o - {PROJECT}").stdout.count("TY  - ") == 1


@BOTH_WAYS
def test_papers_are_set_aside_by_flags_and_written_with_their_reasons(twinsift, folder, way):
    (folder / "c.json").write_bytes(as_json([paper(3, language="ger"), paper(4, year="", language="eng")]))
    flags = "--set-aside year=..2010 --set-aside language!=en&reason=Foreign"
    for _ in range(2):
        done = twinsift(f"papers --inputs a.json b.json c.json -o out/m.json --yes {flags} {way}")
        assert "Set aside: 1 paper (Published in 2010 or earlier)." in done.stderr
        assert [one["year"] for one in json.loads((folder / "out/m.json").read_bytes())] == ["2011", "2012", ""]
    assert b"Set aside in Twinsift: Foreign" in (folder / "out/set_aside.ris").read_bytes()
    assert len(json.loads((folder / "out/dedup_log.json").read_bytes())["set_aside"]["rules"]) == 2
    assert twinsift("verify out/dedup_log.json").returncode == 0


@pytest.mark.parametrize(
    ("rule", "told"),
    [
        ("category=abstract", "It can be: article, review, meeting-abstract"),
        ("colour=red", "The names are: category"),
        ("category=", "Write NAME=VALUE"),
        ("year=2015..2010", "end before they begin"),
        ("language=Nolanguage", "no language that Twinsift knows"),
        ("source=c", "The names are: a."),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(twinsift, rule, told):
    done = twinsift(f"papers --inputs a.json -o - --yes --set-aside {rule}")
    assert (done.returncode, told in done.stderr) == (2, True)


def test_the_export_command_takes_the_lists_facets(twinsift):
    twinsift(f"papers --inputs a.json b.json -o out/m.json --yes {PROJECT}")
    done = twinsift(f"export rayyan.ris --category article,review --year 2011.. --lacks abstract -o - {PROJECT}")
    assert done.stdout.count("TY  - ") == 2
