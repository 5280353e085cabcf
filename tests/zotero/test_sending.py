import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.papers.making import TITLE, article, preprint
from tests.store.bench import Bench, take_out
from tests.zotero.stand_in import StandIn, many_papers
from webapp.errors import InputError
from webapp.store import deliveries, listing
from webapp.store.history import corrections, edits
from webapp.zotero import sending
from webapp.zotero.connector import NotRunning, NotSaved, ReplyLost, Zotero

EVERY = listing.Filter()


@pytest.fixture
def zotero():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def bench(store, monkeypatch):
    monkeypatch.setattr(sending, "PART", 2)
    return Bench(store)


def send(bench, zotero, wanted=EVERY, target="C8"):
    while sending.send_part(bench.store, bench.id, wanted, Zotero(zotero.port), target):
        pass


def standing(bench):
    waiting, sent, unknown = bench.see(lambda outcome: sending.standing(outcome, EVERY))
    return len(waiting), sent, unknown


def titles(papers):
    return sorted(paper["title"] for paper in papers)


def test_collections_are_named_with_those_that_hold_them(zotero):
    every, selected = Zotero(zotero.port).targets()
    assert [target.name for target in every[2:]] == ["My Library › Review › To screen", "My Library › Teaching <b>"]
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
    send(bench, zotero, listing.Filter(year=2021))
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
    unknown = bench.see(lambda outcome: deliveries.unknown(outcome.project))
    assert [paper["title"] for _, paper in unknown] == [item["title"] for item in zotero.items]


def test_while_zotero_works_the_project_can_be_changed_but_not_sent_again(bench, zotero):
    bench.add(many_papers([1]))
    seen = []

    def meanwhile():
        bench.do(corrections.type_values, 1, {"year": "1999"})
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
    assert lost.returncode == 1 and "did not confirm 50 papers" in lost.stderr
    assert twinsift(f"{sends} --unknown arrived").returncode == 0
    assert zotero.titles("C7") == titles(papers)

    assert twinsift("export references.bib --year 2021 -o -").stdout.count("\n}\n") == 1
    refused = twinsift("export dedup_log.json --year 2021")
    assert refused.returncode == 2 and "cannot be filtered" in refused.stderr
