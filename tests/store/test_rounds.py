"""Searches and rounds as things: what a closed round keeps, and where later changes show."""

import pytest

from tests.samples import paper
from tests.store.bench import ANN, take_out
from tests.store.test_account import closed_files, methods, page, rows, table
from tests.store.test_transfer import imported
from webapp.common.errors import InputError
from webapp.store import projects, transfer
from webapp.store.folder import Store
from webapp.store.history import edits, overrides, rounds, searches

DETAILS = {"date": "2026-01-05", "strategy": "1 exp Sleep/", "expected": "2"}


def scopus(*numbers):
    def record(one):
        return (
            f"TY  - JOUR\nTI  - {one['title']}\nAU  - {one['authors'].split(';')[0]}\nPY  - {one['year']}\n"
            f"T2  - {one['journal']}\nDO  - {one['doi']}\nDB  - Scopus\nER  - \n"
        )

    return "".join(record(paper(number)) for number in numbers).encode()


def new_titles(bench):
    return [one["title"] for one in bench.json("new_records.json")]


def logged(bench, key, *names):
    return [tuple(one[name] for name in names) for one in bench.json("dedup_log.json")[key]]


def test_a_file_that_is_restored_after_the_close_joins_the_update(bench):
    bench.add([paper(0)], "a.json")
    bench.add([paper(1), paper(0, volume="1")], "b.json")
    bench.edit(edits.withdraw, [2], True)
    bench.edit(rounds.start_update, "2026-06-01")
    bench.edit(edits.withdraw, [2], False)
    assert new_titles(bench) == [paper(1)["title"]]
    assert logged(bench, "searches", "round", "name", "records") == [(1, "a", 1), (2, "b", 2)]


def test_a_paper_that_is_freed_from_an_old_merge_is_carried_over_and_the_closed_round_stays(bench):
    bench.add([paper(0), paper(1), paper(2)])
    bench.do(overrides.decide_pair, 1, 2, True)
    seen = {one["title"] for one in bench.json()}
    bench.edit(rounds.start_update, "2026-06-01")
    before = closed_files(bench), bench.json("dedup_log.json")["rounds"][0]
    bench.add([paper(3)], "update.json")
    bench.do(take_out, 1)
    assert set(new_titles(bench)) == {paper(n)["title"] for n in range(4)} - seen
    assert (closed_files(bench), bench.json("dedup_log.json")["rounds"][0]) == before
    stated = rows(bench)
    assert (stated["Records carried over from earlier searches"], stated["Records identified, in total"]) == (1, 2)
    assert "Carried over from earlier searches" in bench.export("prisma.svg").decode()
    assert "A further 1 record was carried over" in methods(bench)
    assert bench.differences() == []


def test_two_screened_papers_that_are_merged_later_stay_two_in_their_round(bench):
    bench.add([paper(0), paper(1)])
    bench.edit(rounds.start_update, "")
    bench.do(overrides.decide_pair, 1, 2, True)
    assert "had yielded 2 unique records. Of those, 1 has since been merged" in methods(bench)


def test_a_round_keeps_its_date_and_numbers_when_an_earlier_ones_only_file_is_withdrawn(bench):
    for number, date in enumerate(("2026-02-01", "2026-03-01", None)):
        bench.add([paper(number)], f"{number}.json")
        if date:
            bench.edit(rounds.start_update, date)
    before = logged(bench, "rounds", "round", "date", "new")
    bench.edit(edits.withdraw, [2], True)
    assert logged(bench, "rounds", "round", "date", "new") == before
    assert before == [(1, "", 1), (2, "2026-02-01", 1), (3, "2026-03-01", 1)]


def test_a_screened_paper_is_known_again_after_its_file_was_replaced(bench):
    bench.add(scopus(0, 1), "old.ris")
    bench.edit(rounds.start_update, "")
    bench.edit(edits.withdraw, [1], True)
    bench.add(scopus(1, 2), "new.ris")
    assert new_titles(bench) == [paper(2)["title"]]


@pytest.mark.parametrize("content", [b"%PDF-1.7", b"Spalte A,Spalte B\nMud,2020\n"], ids=["unread", "unmapped"])
def test_an_update_is_refused_while_a_file_is_not_read(bench, content):
    bench.add([paper(0)])
    bench.add(content, "left-out.txt")
    with pytest.raises(InputError, match=r"before all its files are read: left-out\.txt"):
        bench.edit(rounds.start_update, "")


def test_an_update_is_refused_while_the_results_are_behind(bench):
    bench.add([paper(0)])
    with pytest.raises(InputError, match="not up to date"), bench.store.write(bench.id) as project:
        edits.change_settings(project, ANN, {"versions": "separate"})
        rounds.start_update(project, ANN, "")


def test_a_search_that_finds_nothing_or_the_very_same_export_is_reported(bench):
    bench.add(scopus(0, 1), "scopus.ris")
    bench.edit(searches.describe, 1, {"name": "Scopus, all fields", **DETAILS})
    bench.edit(rounds.start_update, "2026-06-01")
    bench.edit(searches.add_without_files, {"name": "LILACS", "expected": "0"})
    assert not bench.add(scopus(0, 1), "scopus.ris")[0].known
    assert bench.add(scopus(0, 1), "copy.ris")[0].known
    assert "2 records from Scopus, all fields (n = 2) and LILACS (n = 0)" in methods(bench)
    assert (rows(bench)["Unique records screened before"], new_titles(bench)) == (2, [])
    assert logged(bench, "searches", "date")[1:] == [("",), ("",)]
    assert logged(bench, "manifest", "file", "status")[-1] == ("copy.ris", "repeated")


@pytest.mark.parametrize("recognised", [True, False])
def test_a_search_keeps_its_details_when_its_only_file_is_replaced(bench, recognised):
    bench.add(scopus(0) if recognised else [paper(0)], "export.txt")
    bench.edit(searches.describe, 1, {"name": "Mine", **DETAILS})
    bench.edit(edits.withdraw, [1], True)
    bench.add(scopus(0, 1) if recognised else [paper(0), paper(1)], "export (1).txt" if recognised else "export.txt")
    assert logged(bench, "searches", "name", "date", "strategy", "expected", "records") == [
        ("Mine", "2026-01-05", "1 exp Sleep/", 2, 2)
    ]


@pytest.mark.parametrize("name", ["New name", "other"])
def test_a_search_keeps_its_details_when_all_its_files_move(bench, name):
    bench.add(scopus(0), "part1.ris")
    bench.add(scopus(1), "part2.ris")
    bench.add([paper(2)], "other.json")
    bench.edit(edits.withdraw, [3], True)
    bench.edit(searches.describe, 1, DETAILS)
    moved = bench.edit(searches.move, [1, 2], name)
    assert logged(bench, "searches", "name", "date", "strategy", "expected") == [
        (name, "2026-01-05", "1 exp Sleep/", 2)
    ]
    assert {source for one in bench.json() for source in one["sources"]} == {name}
    bench.undo(moved)
    assert logged(bench, "searches", "name", "date") == [("Scopus", "2026-01-05")]


@pytest.mark.parametrize("role", ["screened", "known"])
def test_a_role_can_be_changed_both_ways(bench, role):
    bench.add(scopus(0, 1), "scopus.ris")
    bench.edit(searches.describe, 1, DETAILS)
    bench.add([paper(1), paper(2)], "hand.json")
    before = rows(bench), logged(bench, "searches", "name", "date")
    bench.edit(searches.set_role, [1], role)
    assert rows(bench)["Records identified, in total"] == 2
    assert len(bench.json()) == bench.see(lambda outcome: outcome.cluster_count) == (3 if role == "screened" else 2)
    bench.edit(searches.set_role, [1], "hits")
    assert (rows(bench), logged(bench, "searches", "name", "date")) == before


def test_a_new_export_does_not_take_the_details_of_one_that_was_marked_as_screened(bench):
    bench.add(scopus(0, 1), "scopus.ris")
    bench.edit(searches.describe, 1, DETAILS)
    bench.edit(searches.set_role, [1], "screened")
    bench.add(scopus(2), "later.ris")
    assert logged(bench, "searches", "round", "date") == [(0, "2026-01-05"), (1, "")]


def test_known_papers_are_in_no_count_of_the_project_list_the_overview_or_the_log(bench):
    bench.add([paper(0), paper(1)], "found.json")
    bench.add([paper(1, volume="2"), paper(2), paper(3)], "known.json")
    bench.edit(searches.set_role, [2], "known")
    with bench.store.database.read() as connection:
        (listed,) = [one for one in projects.listed(connection) if one.id == bench.id]
    stats = bench.json("dedup_log.json")["stats"]
    assert (listed.records, listed.clusters) == (stats["total_input"], stats["clusters"]) == (2, 2)
    assert (stats["after_doi_dedup"], stats["after_llm_dedup"], stats["duplicates_removed"]) == (2, 2, 0)
    assert "2 records read 0 duplicates merged 2 unique" in page(bench, "/")


def test_a_closed_rounds_files_stay_until_it_is_reopened(bench):
    bench.add([paper(0)], "a.json")
    closing = bench.edit(rounds.start_update, "2026-06-01")
    with pytest.raises(InputError, match=r"a\.json is counted in a closed round"):
        bench.edit(searches.set_role, [1], "known")
    bench.add([paper(1)], "b.json")
    with pytest.raises(InputError, match=r"searches of its own \(b\)"):
        bench.undo(closing)
    bench.edit(edits.withdraw, [2], True)
    bench.undo(closing)
    bench.edit(edits.withdraw, [2], False)
    assert (closed_files(bench), logged(bench, "rounds", "identified")) == ({}, [(2,)])
    bench.redo(closing)
    assert len(table(closed_files(bench)[1]["new_records.csv"])) == 2


def test_closed_rounds_travel_with_the_project(bench, tmp_path):
    bench.add([paper(0)], "a.json")
    bench.edit(rounds.start_update, "2026-06-01")
    bench.add([paper(0, publication_types=["Retracted Publication"]), paper(1)], "b.json")
    copy = imported(Store.open(tmp_path / "other"), b"".join(transfer.export_project(bench.store, bench.id)))
    assert (closed_files(copy), rows(copy), new_titles(copy)) == (closed_files(bench), rows(bench), new_titles(bench))
    assert [row["change"] for row in table(copy.export("changed_records.csv"))] == ["Retracted"]
