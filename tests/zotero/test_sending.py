import json
import re
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from tests.papers.making import TITLE, article, exported, outcome, preprint, read
from tests.store.bench import ANN, Bench, take_out
from tests.zotero.stand_in import StandIn, many_papers
from webapp.common.errors import InputError
from webapp.store import deliveries
from webapp.store.filtering import Filter
from webapp.store.history import aside, edits, overrides, searches
from webapp.zotero import connector, library, sending
from webapp.zotero.connector import NotRunning, NotSaved, ReplyLost, Zotero

EVERY = Filter()


@pytest.fixture
def zotero():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def bench(store):
    return Bench(store)


def send(bench, zotero, wanted=EVERY, target="C8"):
    while sending.send_part(bench.store, bench.id, wanted, Zotero(zotero.port), target, 2).papers:
        pass


def standing(bench):
    found = bench.see(lambda outcome: sending.standing(outcome, EVERY))
    return len(found.waiting), len(found.sent), len(found.unknown)


def titles(papers):
    return sorted(paper["title"] for paper in papers)


def test_collections_are_named_with_those_that_hold_them(zotero):
    every, selected = Zotero(zotero.port).targets()
    assert [target.name for target in every[2:4]] == ["My Library › Review › To screen", "My Library › Teaching <b>"]
    assert selected == "C7"
    zotero.selected = "L5"
    assert Zotero(zotero.port).targets().selected == ""


def test_another_program_on_the_port_is_not_taken_for_zotero():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        with pytest.raises(NotRunning, match=str(other.server_port)):
            Zotero(other.server_port).targets()


def test_what_is_sent_is_the_file_and_all_of_it_goes_where_the_user_chose(bench, zotero):
    bench.add([*many_papers(range(4)), article(title="Étude of 港口 & marsh")])
    zotero.on_import = lambda: setattr(zotero, "selected", "C9")
    send(bench, zotero)
    assert len(zotero.titles("C8")) == 5
    in_file = bench.export("merged_results.ris").decode().split("ER  - ")[:-1]
    assert [item["ris"].strip() for item in zotero.items] == [ris.strip() for ris in in_file]


def test_a_later_update_sends_only_what_is_new_even_if_a_sent_paper_has_changed(bench, zotero):
    bench.add([preprint(), *many_papers([1])])
    send(bench, zotero)
    bench.add([article(), *many_papers([1, 2])], "update.json")
    send(bench, zotero)
    assert zotero.titles() == sorted([TITLE, *titles(many_papers([1, 2]))])


def test_a_file_that_replaces_a_withdrawn_one_adds_nothing_twice(bench, zotero):
    bench.add(many_papers(range(3)))
    send(bench, zotero)
    bench.add(many_papers(range(4)), "again.json")
    bench.edit(edits.withdraw, [1], True)
    send(bench, zotero)
    assert zotero.titles() == titles(many_papers(range(4)))


def test_a_record_that_is_taken_out_of_a_sent_paper_is_then_sent(bench, zotero):
    bench.add([preprint(title=f"{TITLE}."), article()])
    send(bench, zotero)
    bench.do(take_out, 1)
    send(bench, zotero)
    assert zotero.titles() == [TITLE, f"{TITLE}."]


def test_a_filtered_list_is_sent_first_and_the_rest_later(bench, zotero):
    bench.add([article(), *many_papers(range(3))])
    send(bench, zotero, Filter(year="2021"))
    assert zotero.titles() == [TITLE]
    send(bench, zotero)
    assert len(zotero.titles()) == 4


def test_papers_that_were_refused_wait_again(bench, zotero):
    bench.add(many_papers(range(2)))
    zotero.faults = {1: "read-only"}
    with pytest.raises(NotSaved, match="read-only"):
        send(bench, zotero)
    assert standing(bench) == (2, 0, 0)


def test_a_part_that_failed_halfway_is_unknown_until_a_person_says_which_arrived(bench, zotero):
    bench.add(many_papers(range(3)))
    zotero.faults = {1: "fail halfway"}
    with pytest.raises(ReplyLost):
        send(bench, zotero)
    send(bench, zotero)
    assert standing(bench) == (0, 1, 2)
    sending.answer(bench.store, bench.id, asked=[1, 2, 3], arrived=[1])
    send(bench, zotero)
    assert zotero.titles() == titles(many_papers(range(3)))


def test_unknown_papers_are_listed_in_the_order_in_which_zotero_saves_them(bench, zotero):
    bench.add([preprint(), *many_papers([1]), article()])
    zotero.faults = {1: "lose reply"}
    with pytest.raises(ReplyLost):
        send(bench, zotero)
    unknown = bench.see(deliveries.unknown)
    assert [paper["title"] for _, paper in unknown] == [item["title"] for item in zotero.items]


def test_while_zotero_works_the_project_can_be_changed_but_not_sent_again(bench, zotero):
    bench.add(many_papers([1]))
    seen = []

    def meanwhile():
        bench.do(overrides.type_values, 1, {"year": "1999"})
        with pytest.raises(InputError, match="another tab"):
            send(bench, zotero)
        seen.append(standing(bench))

    zotero.on_import = meanwhile
    send(bench, zotero)
    assert (seen, standing(bench)) == ([(0, 0, 1)], (0, 1, 0))


def test_a_collection_that_is_gone_gets_nothing(bench, zotero):
    bench.add(many_papers([1]))
    with pytest.raises(NotSaved, match="no longer has"):
        send(bench, zotero, target="C99")
    assert zotero.items == []


def test_a_shared_group_that_is_selected_is_not_touched(bench, zotero):
    bench.add(many_papers(range(3)))
    zotero.selected = "C20"
    send(bench, zotero, target="L1")
    assert (zotero.touched, len(zotero.titles("L1"))) == ({"users/0"}, 3)


def test_nothing_is_saved_if_zotero_does_not_select_the_collection(bench, zotero):
    bench.add(many_papers([1]))
    zotero.selected, zotero.update_session = "C20", lambda _: (200, {})
    with pytest.raises(NotSaved, match="did not open"):
        send(bench, zotero)
    assert (zotero.items, standing(bench)) == ([], (1, 0, 0))


def look(bench, zotero):
    sending.look_for_unknown(bench.store, bench.id, Zotero(zotero.port))
    return standing(bench)


def test_a_part_that_times_out_lands_in_the_chosen_collection_and_is_found_there(bench, zotero, monkeypatch):
    bench.add(many_papers(range(3)))
    monkeypatch.setattr(connector, "_SAVING_SECONDS", 0.5)
    given_up, zotero.selected, zotero.api_is_on = threading.Event(), "C8", True
    zotero.on_import = given_up.wait
    with pytest.raises(ReplyLost, match="may still be saving"):
        send(bench, zotero)
    monkeypatch.undo()
    assert look(bench, zotero) == (1, 0, 2)
    given_up.set()
    while "/connector/import" not in zotero.requests:
        given_up.wait()
    assert look(bench, zotero) == (1, 2, 0)
    send(bench, zotero)
    assert zotero.titles("C8") == titles(many_papers(range(3)))


def test_what_zotero_has_yet_to_save_is_not_taken_for_missing(bench, zotero):
    bench.add(many_papers(range(2)))
    zotero.faults, zotero.selected = {1: "hang"}, "C9"
    with pytest.raises(ReplyLost):
        send(bench, zotero)
    with pytest.raises(library.ApiOff, match="Settings › Advanced"):
        look(bench, zotero)
    zotero.api_is_on = True
    assert look(bench, zotero) == (0, 1, 1)
    zotero.finish()
    assert (look(bench, zotero), len(zotero.titles("C8"))) == ((0, 2, 0), 2)


def test_what_is_still_absent_once_zotero_is_quiet_waits_again(bench, zotero, monkeypatch):
    bench.add(many_papers(range(2)))
    # A copy from long ago says nothing of this part.
    zotero.hold(bench.export("merged_results.ris").decode(), "C9", datetime(2020, 1, 1, tzinfo=UTC))
    zotero.faults, zotero.api_is_on = {1: "fail halfway"}, True
    with pytest.raises(ReplyLost):
        send(bench, zotero)
    monkeypatch.setattr(sending, "_STILL_SAVING", timedelta(0))
    assert look(bench, zotero) == (1, 1, 0)
    send(bench, zotero)
    assert zotero.titles("C8") == titles(many_papers(range(2)))


@pytest.mark.parametrize(("papers", "seconds", "size"), [(5, 0.1, 10), (40, 1, 50), (40, 100, 4), (5, 170, 1)])
def test_a_part_is_sized_by_how_fast_zotero_saved_the_last(bench, zotero, monkeypatch, papers, seconds, size):
    bench.add(many_papers(range(papers)))
    monkeypatch.setattr(sending, "time", SimpleNamespace(monotonic=iter([0, seconds]).__next__))
    part = sending.send_part(bench.store, bench.id, EVERY, Zotero(zotero.port), "C8", papers)
    assert (part.papers, part.next_size) == (papers, size)


@pytest.mark.parametrize(("automatic_tags", "lost"), [(True, 0), (False, 1)])
def test_keywords_that_zotero_drops_are_noticed(bench, zotero, automatic_tags, lost):
    bench.add([article(keywords=["marsh", "storms"]), *many_papers([1])])
    zotero.automatic_tags = automatic_tags
    assert sending.send_part(bench.store, bench.id, EVERY, Zotero(zotero.port), "C8").without_keywords == lost


def test_a_keyword_or_a_name_that_would_block_the_sync_is_kept_in_a_note(bench, zotero):
    keyword, name = " ".join(["tidal marsh"] * 30), " ".join(["Coastal Étude Group"] * 20)
    bench.add([article(keywords=["storms", keyword], authors=[{"literal": name}, {"family": "Lee", "given": "Ann"}])])
    send(bench, zotero)
    (item,) = zotero.items
    assert not zotero.blocks_sync() and item["tags"] == [{"tag": "storms", "type": 1}]
    assert f"N1  - Name in full: {name}" in item["ris"] and "AU  - Coastal Étude Group Coastal" in item["ris"]
    (again,) = read(bench.export("merged_results.ris"))
    assert sorted(again.data["keywords"]) == ["storms", keyword]
    assert f"KW  - {keyword}" in bench.export("endnote.ris").decode()


def test_forgetting_a_filtered_list_keeps_the_rest(bench, zotero):
    bench.add([article(), *many_papers(range(3))])
    send(bench, zotero)
    with pytest.raises(InputError, match="nothing was forgotten"):
        sending.forget(bench.store, bench.id, Filter(year="2021"), 4)
    sending.forget(bench.store, bench.id, Filter(year="2021"), 1)
    assert standing(bench) == (1, 3, 0)
    sending.forget(bench.store, bench.id, EVERY, 3)
    assert standing(bench) == (4, 0, 0)


def test_papers_that_share_an_id_get_the_ids_of_the_file_in_any_part(bench, zotero):
    bench.add([{"title": "Editorial", "year": "2021", "journal": f"Journal {name}"} for name in "ABCDE"])
    send(bench, zotero)
    ids = re.compile(r"M2  - Twinsift ID: (\S+)")
    in_file = ids.findall(bench.export("merged_results.ris").decode())
    assert [ids.search(item["ris"])[1] for item in zotero.items] == in_file
    assert len(set(in_file)) == 5 and len({one[:14] for one in in_file}) == 1


def test_papers_that_are_set_aside_go_only_when_asked_for_and_with_ids_of_their_own(bench, zotero):
    bench.add([{"title": "Editorial", "year": "2021", "journal": f"Journal {name}"} for name in "ABC"])
    bench.do(aside.set_aside, [1], "No study")
    send(bench, zotero)
    assert len(zotero.items) == 2
    send(bench, zotero, Filter(state="aside"))
    assert len({re.search(r"Twinsift ID: (\S+)", item["ris"])[1] for item in zotero.items}) == 3


def read_zotero(bench, zotero, role, path="users/0"):
    zotero.api_is_on = True
    _, records = library.add_to_project(bench.store, bench.id, ANN, Zotero(zotero.port), path, role)
    bench.work()
    return records


def as_ris(papers):
    return exported(outcome({"a.json": papers}), "asreview.ris").decode().replace("DP  - Twinsift\r\n", "")


def test_a_library_that_holds_half_of_the_project_gets_the_other_half(bench, zotero, monkeypatch):
    monkeypatch.setattr(library, "_PAGE", 4)
    papers = [article(), *many_papers(range(19))]
    bench.add([*papers, *papers[:3]])
    before = bench.export("prisma.csv"), bench.export("merged_results.ris")
    zotero.hold(as_ris([article(doi="", title=TITLE.upper()), *papers[1:10], *many_papers(range(50, 53))]), "C9")
    assert read_zotero(bench, zotero, "library") == 13
    assert (bench.export("prisma.csv"), bench.export("merged_results.ris")) == before
    assert bench.differences() == []
    send(bench, zotero)
    assert zotero.titles("C8") == titles(papers[10:])
    # A second reading takes the place of the first.
    zotero.items = [item for item in zotero.items if item["title"] != TITLE.upper()]
    read_zotero(bench, zotero, "library")
    assert standing(bench) == (1, 10, 0)


def test_a_library_joins_no_two_papers(bench, zotero):
    bench.add([{"doi": "10.5555/jcr.44", "title": ""}, article(doi="")])
    zotero.hold(as_ris([article()]), "L1")
    before = bench.clusters()
    read_zotero(bench, zotero, "library")
    assert bench.clusters() == before and len(before) == 2


def test_a_library_that_comes_as_a_file_settles_an_unconfirmed_part(bench, zotero):
    bench.add(many_papers(range(2)))
    zotero.faults = {1: "lose reply"}
    with pytest.raises(ReplyLost):
        send(bench, zotero)
    bench.add("".join(f"{item['ris']}ER  - " for item in zotero.items).encode(), "My Library.ris")
    bench.edit(searches.set_role, [2], "library")
    assert (standing(bench), bench.see(deliveries.unknown)) == ((0, 0, 0), [])
    assert bench.see(lambda outcome: outcome.account.records) == 2


@pytest.mark.parametrize(("role", "records", "new"), [("hits", 4, 3), ("screened", 4, 0), ("known", 1, 1)])
def test_a_collection_is_read_with_those_in_it_and_each_item_once(bench, zotero, role, records, new):
    bench.add(many_papers([0]))
    for target, numbers in {"C7": [0, 1], "C8": [2], "C9": [3], "C20": [4]}.items():
        zotero.hold(as_ris(many_papers(numbers)), target)
    zotero.items[0]["also"] = "C8"
    assert read_zotero(bench, zotero, role, "users/0/collections/REVW2345") == 3
    assert bench.see(lambda outcome: (outcome.account.records, outcome.account.present.total.new)) == (records, new)


def test_a_collection_that_is_gone_is_not_taken_for_the_whole_library(bench, zotero):
    zotero.hold(as_ris(many_papers([1])), "C7")
    with pytest.raises(InputError, match="no longer has"):
        read_zotero(bench, zotero, "hits", "users/0/collections/GONE2345")


def test_the_command_sends_asks_about_a_lost_reply_and_exports_a_filtered_list(tmp_path, zotero):
    def twinsift(words):
        command = [sys.executable, "-m", "webapp", *words.split(), "--project", "p", "--data-dir", "data", "--yes"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    papers = [*many_papers(range(60)), article()]
    (tmp_path / "a.json").write_text(json.dumps(papers))
    assert twinsift("papers --inputs a.json").returncode == 0
    sends = f"export --to-zotero --zotero-port {zotero.port} --collection Review"
    zotero.faults = {1: "read-only", 2: "lose reply"}
    refused = twinsift(sends)
    assert refused.returncode == 1 and zotero.titles() == []
    lost = twinsift(sends)
    assert lost.returncode == 1 and "did not confirm 5 papers" in lost.stderr
    zotero.selected = "C20"
    assert twinsift(f"{sends.removesuffix(' --collection Review')} --unknown arrived").returncode == 0
    assert zotero.titles("C7") == titles(papers)

    assert twinsift("export references.bib --year 2021 -o -").stdout.count("\n}\n") == 1
    refused = twinsift("export dedup_log.json --year 2021")
    assert refused.returncode == 2 and "cannot be filtered" in refused.stderr
