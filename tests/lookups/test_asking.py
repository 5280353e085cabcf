import json
import os
import subprocess
import sys
import threading

import pytest

from tests.lookups.looking import RETRACTION_WATCH, listed, look_up, request, rows
from tests.lookups.stand_in import ABSTRACT, alex, jats, medline, update, work
from tests.papers.making import TITLE, article
from tests.web.visitor import Visitor
from tests.zotero.stand_in import many_papers
from webapp.common import clock
from webapp.lookups import client
from webapp.store import look_ups
from webapp.store.runs import queue
from webapp.web.app import create_app


def known(services, numbers):
    """Papers that Crossref has an abstract of."""
    papers = [one | {"pmid": str(1000 + n)} for n, one in zip(numbers, many_papers(numbers), strict=True)]
    services.crossref += [work(one["doi"], one["title"], (), 2020, abstract=jats(ABSTRACT)) for one in papers]
    return papers


def dois_asked(services):
    return [doi for values in services.asked("crossref") for doi in values["filter"].split(",")]


def all_filled(papers):
    return {paper["abstract"] for paper in papers} == {ABSTRACT}


def test_papers_go_in_batches_and_later_only_the_new_ones(bench, services):
    bench.add(known(services, range(120)))
    assert all_filled(look_up(bench))
    assert [values["rows"] for _, _, values in services.requests] == ["50", "50", "20"]
    services.requests.clear()
    bench.add(known(services, range(119, 121)), "more.json")
    assert bench.see(look_ups.overview).plan.by_identifier == 1
    assert all_filled(look_up(bench)) and dois_asked(services) == ["doi:10.5555/p120"]


def test_notices_are_checked_again_on_request_and_a_failed_recheck_says_so(bench, services, monkeypatch):
    bench.add([article(abstract=ABSTRACT)])
    services.crossref = [work()]
    with monkeypatch.context() as earlier:
        earlier.setattr(clock, "now", lambda: "2025-01-05T10:00:00+00:00")
        look_up(bench)
    services.crossref, services.down = [work(updated_by=[update("retraction")])], {"crossref": 503}
    assert "retracted" not in look_up(bench)[0]
    look_up(bench, recheck=True)
    assert (rows(bench)[0]["checked_in"], rows(bench)[0]["failed"][:8]) == ("Crossref (2025-01-05)", "Crossref")
    services.down = {}
    assert look_up(bench, recheck=True)[0]["retracted"] and not rows(bench)[0]["failed"]


@pytest.mark.parametrize("service", ["crossref", "pubmed", "openalex"])
def test_a_reply_that_holds_only_a_page_of_the_results_loses_none(bench, services, service):
    papers = many_papers(range(7))
    services.most_rows = 2
    services.crossref = [work(p["doi"], p["title"], (), 2020, abstract=jats(ABSTRACT)) for p in papers]
    services.pubmed = [medline(str(1000 + n), p["doi"], p["title"]) for n, p in enumerate(papers)]
    services.openalex = [alex(p["doi"], p["title"]) for p in papers]
    for other in {"crossref", "pubmed", "openalex"} - {service}:
        setattr(services, other, [])
    bench.add(papers)
    assert all_filled(look_up(bench))


@pytest.mark.parametrize("fault", [429, (429, "", {"Retry-After": "0"}), 502, "", '{"message": {"items": [{"DO', "[]"])
def test_a_passing_fault_is_tried_again(bench, services, fault):
    bench.add(known(services, [1]))
    services.faults = {"crossref": [fault, fault]}
    assert all_filled(look_up(bench)) and len(services.requests) == 3


@pytest.mark.parametrize(
    ("fault", "reason", "requests"),
    [
        (503, "it answered with status 503", 4),
        ((429, "", {"Retry-After": "86400"}), "it asks to be left alone for now", 1),
        ("<html>Sign in to the campus network</html>", "its reply could not be read", 8),
        ("drip", "it did not answer in time", 4),
        (400, "it rejected the request", 12),
    ],
)
def test_a_service_that_fails_costs_only_its_own_part(bench, services, monkeypatch, fault, reason, requests):
    monkeypatch.setattr(client, "REPLY_SECONDS", 0.6 if fault == "drip" else 60)
    bench.add([article(), *many_papers(range(110))])
    services.down, services.pubmed = {"crossref": fault}, [medline()]
    assert look_up(bench)[0]["abstract"] == ABSTRACT and len(services.asked("crossref")) == requests
    assert {row["failed"] for row in rows(bench)} == {f"Crossref: {reason}"}
    assert {row["retracted"] for row in rows(bench)[1:]} == {"not checked"}
    services.down = {}
    look_up(bench)
    assert {(row["failed"], bool(row["not_found"])) for row in rows(bench)[1:]} == {("", True)}


@pytest.mark.parametrize(
    "cut", ["", "<PubmedArticleSet><PubmedArticle>", "<eFetchResult><ERROR>x</ERROR></eFetchResult>"]
)
def test_a_malformed_reply_of_pubmed_is_no_proof_that_it_lacks_the_paper(bench, services, cut):
    bench.add([article(doi="", pmid="31000044")])
    services.down = {"pubmed": cut}
    look_up(bench)
    assert (rows(bench)[0]["failed"], rows(bench)[0]["not_found"]) == ("PubMed: its reply could not be read", "")


def test_openalex_is_left_alone_once_its_allowance_is_spent(bench, services):
    bench.add(many_papers(range(250)))
    services.faults = {"openalex": [403, None, 429]}
    look_up(bench)
    assert len(services.asked("openalex")) == 3
    assert bench.see(look_ups.overview).failures == {"OpenAlex: today's allowance is spent": 150}


def test_an_odd_doi_costs_no_other_paper_its_answer(bench, services):
    papers = known(services, range(9))
    odd = [article(doi="10.5555/a,b"), {"title": "Bus lanes and housing", "doi": "10.5555/a#b"}]
    services.crossref.append(work("10.5555/a,b"))
    services.openalex = [alex("10.5555/a,b")]
    bench.add([*papers, *odd])
    assert all_filled(look_up(bench)[:10])
    assert [row["failed"] for row in rows(bench)[9:]] == ["", "Crossref: it rejected the request"]


def test_requests_keep_to_the_limit_that_the_service_states(services, monkeypatch):
    now = [0.0]
    fake = type(
        "Time", (), {"monotonic": lambda: now[0], "sleep": lambda seconds: now.__setitem__(0, now[0] + seconds)}
    )
    monkeypatch.setattr(client, "time", fake)
    limit = (200, "1", {"x-rate-limit-limit": "1", "x-rate-limit-interval": "2s"})
    services.faults = {"crossref": ["1", limit, (429, "", {"Retry-After": "7"}), "1"]}
    asking = client.ServiceClient(services.environment["TWINSIFT_CROSSREF_URL"], 1.0, {})
    assert [asking.ask("works", {}, lambda _: now[0]) for _ in range(3)] == pytest.approx([0, 1, 10])
    asking.close()


def test_keys_are_sent_to_their_own_service_and_stored_nowhere(bench, services, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "secret-of-ncbi")
    monkeypatch.setenv("OPENALEX_API_KEY", "secret-of-alex")
    bench.add([article()])
    services.down = {"openalex": 500}
    look_up(bench, contact="ann@example.org")
    sent = {name: (one.get("api_key"), one.get("mailto", one.get("email"))) for name, _, one in services.requests}
    assert sent == {
        "crossref": (None, "ann@example.org"),
        "pubmed": ("secret-of-ncbi", "ann@example.org"),
        "openalex": ("secret-of-alex", None),
    }
    stored = b"".join(path.read_bytes() for path in bench.store.folder.rglob("*") if path.is_file())
    assert b"secret-of" not in stored + bench.export("dedup_log.json")


def test_a_cancelled_look_up_keeps_its_replies_and_resumes(bench, services, monkeypatch):
    def cancel():
        with bench.store.write(bench.id) as project:
            queue.cancel(project)

    monkeypatch.setattr(queue, "_REPORT_SECONDS", 0)
    bench.add(known(services, range(120)))
    services.faults = {"crossref": [None, cancel]}
    request(bench)
    bench.work()
    assert len(services.requests) == 2 and not any(paper["abstract"] for paper in bench.json())
    services.requests.clear()
    assert all_filled(look_up(bench)) and len(dois_asked(services)) == 70
    assert not look_ups.journal(bench.store, bench.id).path.exists()


@pytest.mark.parametrize("project", ["", "--project p --data-dir data"])
def test_a_command_that_is_killed_halfway_resumes(folder, twinsift, services, project):
    (folder / "in.json").write_text(json.dumps(known(services, range(120))))
    words, reached, killed = f"papers --inputs in.json --look-up --yes {project}", threading.Event(), threading.Event()
    services.faults = {"crossref": [None, lambda: (reached.set(), killed.wait(60), None)[2]]}
    with subprocess.Popen([sys.executable, "-m", "webapp", *words.split()], cwd=folder, env=os.environ) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    (journal,) = folder.rglob("*.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    services.requests.clear()
    assert twinsift(words).returncode == 0
    assert all_filled(json.loads((folder / "merged_results.json").read_bytes())) and len(dois_asked(services)) == 71


def test_the_command_says_what_it_sends_and_exits_1_with_its_outputs_if_a_service_is_down(folder, twinsift, services):
    (folder / "in.json").write_text(json.dumps([article(), {"title": "Bus lanes"}]))
    services.crossref, services.down = [work(updated_by=[update("retraction")])], {"pubmed": 500}
    unasked = twinsift("papers --inputs in.json --look-up --emit-pairs pairs.json")
    assert (unasked.returncode, services.requests) == (2, []) and "PMIDs of 1 paper will go to" in unasked.stderr
    done = twinsift("papers --inputs in.json --look-up --yes -o out/m.json")
    assert done.returncode == 1 and f"Retracted: {TITLE}" in done.stderr and "PubMed: it answered" in done.stderr
    assert "not checked" in (folder / "out/look_up.csv").read_text("utf-8")
    services.down, services.pubmed = {}, [medline()]
    services.requests.clear()
    assert twinsift("papers --inputs in.json --look-up --yes -o out/m.json").returncode == 0
    assert {name for name, _, _ in services.requests} == {"pubmed"}

    services.requests.clear()
    assert twinsift("papers --inputs in.json out/look_up.jsonl --emit-pairs pairs.json").returncode == 0
    (folder / "verdicts.json").write_text("[]")
    assert twinsift("papers --ingest-verdicts pairs.json verdicts.json -o again/m.json").returncode == 0
    assert (folder / "again/m.json").read_bytes() == (folder / "out/m.json").read_bytes() and services.requests == []


def test_the_command_refuses_what_is_no_list_of_retractions_and_flags_that_need_look_up(folder, twinsift):
    assert "is not Retraction Watch's CSV" in twinsift("papers --inputs a.json --retractions b.json --yes").stderr
    assert "need --look-up" in twinsift("papers --inputs a.json --send-citations --yes").stderr
    (folder / "look_up.jsonl").write_text('{"title": "Mine"}\n')
    assert twinsift("papers --inputs a.json --look-up --yes").returncode == 2
    assert (folder / "look_up.jsonl").read_text() == '{"title": "Mine"}\n'


def test_a_list_of_retractions_joins_a_project_once(folder, twinsift):
    (folder / "in.json").write_text(json.dumps([article()]))
    (folder / "rw.csv").write_text(RETRACTION_WATCH + listed(TITLE, "10.5555/jcr.44"))
    for _ in range(2):
        done = twinsift("papers --inputs in.json --retractions rw.csv --project p --data-dir data --yes --json")
        assert f"Retracted: {TITLE}" in done.stderr and len(json.loads(done.stdout)["files"]) == 2


def test_the_page_sends_nothing_until_it_is_pressed_and_then_shows_the_result(store, services):
    user = Visitor(create_app(store))
    papers = [article(), *many_papers([1]), {"title": "Bus lanes and the price of housing"}]
    user.start_with({"a.json": json.dumps(papers).encode()})
    services.crossref = [work(abstract=jats(ABSTRACT), updated_by=[update("retraction")])]
    user.open("/look-up")
    assert "PMIDs of 2 papers will go to" in user.text("#ask") and "Also find 1 paper" in user.text("#ask")
    stale = user.client.post(f"{user.project}/look-up", data={"shown": "1-1-1"})
    assert (stale.status_code, services.requests) == (400, [])
    user.press("Look up")
    assert user.text("#checked").startswith("1 of 3 papers checked for notices. 1 is known to be retracted.")
    assert "Retraction: 2026-07-03" in user.text("#results")
    user.follow("Not checked for notices (2)")
    assert user.texts("#results .quiet") == ["No service knows it.", "It has no DOI or PMID."]
    user.open("/clusters/1")
    assert "Abstract, from Crossref" in user.text("#looked-up") and "Retracted" in user.text("h1")
    for page in "/files", "/files/2", "/report", "/history", "/changes", "":
        user.open(page)
    user.open("/look-up")
    user.press("Withdraw")
    assert "no paper has been checked" in user.text(".lead")
