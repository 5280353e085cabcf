import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twinsift
from tests.lookups.looking import RETRACTION_WATCH, listed, look_up, request, rows
from tests.lookups.stand_in import ABSTRACT, alex, jats, medline, update, work
from tests.papers.making import TITLE, article, exported, outcome, paper, preprint, unrelated, without
from tests.store.bench import Bench
from webapp.common import clock
from webapp.formats.types import InputFile
from webapp.store import batches, listing, look_ups, originals, transfer
from webapp.store.filtering import Filter
from webapp.store.history import aside, edits, overrides, rounds, searches
from webapp.store.runs import execute

OTHER_TITLE = "Sea walls, wetlands and who pays when the water comes"


def warnings(bench):
    return bench.see(lambda found: [one.warning for _, one, _ in listing.page(found, Filter(), "input", 1).clusters])


def test_gaps_are_filled_and_withdrawing_the_file_undoes_it(bench, services):
    bench.add([article(volume="", pages="1-15", abstract="Where marsh was lost, storms …"), unrelated()])
    services.crossref, services.pubmed = [work(abstract=jats(ABSTRACT))], [medline(abstract="")]
    before, numbers = bench.json(), bench.export("prisma.csv")
    filled, other = look_up(bench)
    lent = {"abstract": ABSTRACT, "pmid": "31000044", "volume": "12", "issue": "3", "pages": "44-58"}
    assert (filled, other) == (before[0] | lent, before[1])
    assert bench.export("prisma.csv") == numbers and bench.clusters() == [[1], [2]]
    assert f"AB  - {ABSTRACT}" in bench.export("merged_results.ris").decode()
    assert [row["retracted"] for row in rows(bench)] == ["no retraction found", "not checked"]
    assert re.search(
        r"On \d+ \w+ \d+, papers were looked up in Crossref and PubMed", bench.export("dedup_report.md").decode()
    )
    assert services.asked("openalex") == []
    bench.edit(edits.withdraw, [2], True)
    assert bench.json() == before and b"looked up" not in bench.export("dedup_report.md")


def test_nothing_whole_is_replaced_and_nor_is_what_a_person_typed(bench, services):
    bench.add([article(abstract="Our own words.", pages="44-57", pmid="31000044")])
    bench.do(overrides.type_values, 1, {"volume": ""})
    services.crossref = [work(abstract=jats(ABSTRACT))]
    before = bench.json()[0]
    assert look_up(bench) == [before | {"issue": "3"}] and "volume" not in before
    assert [name for name, _, _ in services.requests] == ["crossref"]


def test_a_project_reruns_and_restores_with_no_request(bench, services):
    bench.add([article()])
    services.openalex = [alex(is_retracted=True)]
    papers = look_up(bench)
    assert (papers[0]["abstract"], papers[0]["retracted"]) == (ABSTRACT, True)
    services.requests.clear()
    backup = InputFile("p.twinsift", io.BytesIO(b"".join(transfer.export_project(bench.store, bench.id))))
    restored = Bench(bench.store, *transfer.import_projects(bench.store, backup))
    assert restored.json() == papers
    restored.run_again()
    assert (restored.json(), services.requests) == (papers, [])


def test_a_supplements_doi_lends_nothing_and_is_listed_until_a_person_corrects_it(bench, services):
    bench.add([article(doi="10.5555/supplement")])
    whole = work("10.5555/supplement", "Abstracts of the 9th Coastal Congress", (), abstract=jats("All."), page="1-300")
    services.crossref = [whole | {"updated-by": [update("retraction")]}, work(abstract=jats(ABSTRACT))]
    before = bench.json()
    assert look_up(bench) == before
    (row,) = rows(bench)
    assert "9th Coastal Congress" in row["refused"] and row["retracted"] == "unclear" and row["unchecked"]
    bench.do(overrides.type_values, 1, {"doi": "10.5555/jcr.44"})
    assert look_up(bench)[0]["abstract"] == ABSTRACT
    assert (rows(bench)[0]["retracted"], rows(bench)[0]["refused"]) == ("no retraction found", "")


def test_a_pmid_leads_to_its_doi_and_that_to_crossrefs_notices(bench, services):
    bench.add(b"31000044\n", "pmids.txt")
    services.pubmed, services.crossref = [medline()], [work(updated_by=[update("retraction")])]
    (found,) = look_up(bench)
    assert (found["title"].rstrip("."), found["doi"], found["year"]) == (TITLE, "10.5555/jcr.44", "2021")
    assert found["retracted"] and "Okafor" in found["authors"]


@pytest.mark.parametrize(
    ("updates", "warning", "told"),
    [
        ([update("retraction", source="retraction-watch")], "Retracted", "Retraction Watch, through Crossref"),
        ([update("expression_of_concern")], "Expression of concern", "Expression of concern: 2026-07-03, doi:10.5555/"),
        ([update("erratum")], "", "Correction: 2026-07-03, doi:10.5555/erratum (source: Crossref)"),
        ([update("partial_retraction")], "Partly retracted", "Partial retraction: 2026"),
        ([update("retraction", 2024), update("reinstatement", 2025)], "", "Reinstatement: 2025"),
        ([update("retraction", 2026), update("reinstatement", 2025)], "Retracted", "Retraction: 2026"),
    ],
)
def test_each_notice_is_flagged_as_what_it_is(bench, services, updates, warning, told):
    bench.add([article()])
    services.crossref = [work(updated_by=updates)]
    assert ("retracted" in look_up(bench)[0]) == (warning == "Retracted")
    assert warnings(bench) == [warning]
    assert told in rows(bench)[0]["flagged"] and told in bench.export("merged_results.ris").decode()


def test_pubmeds_notices_have_their_dates(bench, services):
    bench.add([article()])
    links = [("RetractionIn", "J Coast Risk. 2023 May 9;14(2):7", 1), ("ErratumIn", "J Coast Risk. 2022;13:9", 2)]
    services.pubmed = [medline(links=[*links, ("CommentIn", "Tides. 2021", 3)], kind="Retracted Publication")]
    notices = look_up(bench)[0]["notices"]
    assert [(one["what"], one["date"]) for one in notices] == [("Retraction", "2023-05-09"), ("Correction", "2022")]


def test_a_notice_is_not_itself_retracted(bench, services):
    bench.add([article(title=f"Retraction: {TITLE}")])
    services.openalex = [alex(title=f"Retraction: {TITLE}", is_retracted=True)]
    assert "retracted" not in look_up(bench)[0] and rows(bench)[0]["checked_in"].startswith("OpenAlex")


def test_a_citation_is_sent_only_if_asked_and_its_doi_finds_the_duplicate(bench, services):
    bench.add([paper(year="2021", abstract="Private words …"), {"title": "", "doi": "10.5555/jcr.44"}])
    services.crossref = [work("10.5555/other", OTHER_TITLE), work()]
    look_up(bench)
    assert bench.clusters() == [[1], [2]] and "Tidal" not in str(services.requests)
    (merged,) = look_up(bench, citations=True)
    assert merged["doi"] == "10.5555/jcr.44" and "Private" not in str(services.requests)
    bench.edit(edits.withdraw, [3], True)
    assert bench.clusters() == [[1], [2]]


@pytest.mark.parametrize(
    ("record", "works"),
    [
        (paper(year="2021"), [work(), work("10.5555/reprint", volume="40", page="1-9")]),
        (paper(year="2021"), [work(title=f"Correction: {TITLE}"), work("10.5555/b", OTHER_TITLE)]),
        (preprint(doi=""), [work()]),
        (paper(year="2020", journal="Scandinavian Journal of Coastal Risk"), [work()]),
    ],
    ids=["two fit", "none fits", "another version", "another meeting"],
)
def test_a_citation_gets_no_doi_that_may_be_another_papers(bench, services, record, works):
    bench.add([record])
    services.crossref = works
    before = bench.json()
    assert look_up(bench, citations=True) == before and rows(bench)[0]["retracted"] == "not checked"


def posted(**more):
    found = work("10.2139/ssrn.0000007", year=2019, type="posted-content", **more)
    return without(found, "container-title", "volume", "issue", "page")


IS_PREPRINT_OF = {"is-preprint-of": [{"id-type": "doi", "id": "10.5555/JCR.44", "asserted-by": "subject"}]}


def test_a_preprint_names_its_article_and_takes_nothing_from_it(bench, services):
    bench.add([preprint()])
    services.crossref = [posted(relation=IS_PREPRINT_OF), work()]
    (found,) = look_up(bench)
    assert found["doi"] == "10.2139/ssrn.0000007" and "volume" not in found
    assert rows(bench)[0]["flagged"] == "Published as: doi:10.5555/jcr.44 (source: Crossref)"


@pytest.mark.parametrize(
    ("title", "versions", "clusters", "asked"),
    [
        (TITLE.replace("sheltered", "open"), "merge", 1, 0),
        (TITLE.replace("sheltered", "open"), "separate", 2, 0),
        (OTHER_TITLE, "merge", 2, 1),
    ],
)
def test_a_known_article_is_evidence_for_the_pair_and_no_more(bench, services, title, versions, clusters, asked):
    bench.add([preprint(title=title), article()])
    bench.edit(edits.change_settings, {"versions": versions})
    assert len(bench.clusters()) == 2
    services.crossref = [posted(title=title, relation=IS_PREPRINT_OF), work()]
    assert (len(look_up(bench)), bench.see(lambda found: found.awaiting_review)) == (clusters, asked)
    assert [one["rule"] for one in bench.json("dedup_log.json")["decisions"]] == ["known-version"]


def test_retraction_watchs_list_is_kept_slim_and_checks_later_files_too(bench):
    bench.add([article(), unrelated()])
    the_list = RETRACTION_WATCH + listed(TITLE, "10.5555/JCR.44", "Correction") + listed("Caf~ trade", pmid="123456")
    the_list += listed("No identifier", "unavailable") + listed("Another paper in the supplement", "10.5555/s")
    bench.add(the_list.encode().replace(b"~", b"\xe9"), "retraction_watch.csv")
    assert [row["retracted"] for row in rows(bench)] == ["no retraction found", "not checked"]
    assert rows(bench)[0]["flagged"] == "Correction: 2026-07-03, doi:10.5555/n (source: Retraction Watch)"
    with bench.store.read(bench.id) as project:
        stored, row = b"".join(originals.content(project, 2)), batches.get(project, 2)
    assert (row.role, row.records, row.problems) == ("reference", 4, []) and b"Paper Mill" not in stored

    bench.add([{"title": "Café trade", "pmid": "123456"}, {"title": "Dune grass roots", "doi": "10.5555/s"}], "b.json")
    assert warnings(bench) == ["", "", "Retracted", ""] and rows(bench)[3]["retracted"] == "unclear"
    assert bench.see(lambda found: found.account.records) == 4 and bench.differences() == []
    assert b"Retraction Watch database, with notices up to 3 July 2026" in bench.export("dedup_report.md")
    with pytest.raises(Exception, match="can only be withdrawn"):
        bench.edit(searches.set_role, [2], "hits")


def test_a_rule_sets_aside_what_the_list_retracts_and_a_garbled_record_raises_no_doubt(bench):
    bench.add([article(), article(title="Marées et tempêtes sur les côtes abritées"), unrelated()])
    bench.add((RETRACTION_WATCH + listed(TITLE, "10.5555/jcr.44")).encode(), "rw.csv")
    assert [(row["retracted"], row["refused"]) for row in rows(bench)] == [("yes", ""), ("not checked", "")]
    bench.do(aside.add_rule, Filter(retracted=True), "Retracted")
    assert [one["title"] for one in bench.json()] == [unrelated()["title"]]


def test_in_python_the_list_is_read_with_the_rest_and_shifts_no_row(tmp_path):
    (tmp_path / "rw.csv").write_text(RETRACTION_WATCH + listed(TITLE, "10.5555/jcr.44"))
    result = twinsift.deduplicate(twinsift.read(tmp_path / "rw.csv", [unrelated(), article()]))
    assert result.labels == [0, 1]
    assert [paper.get("retracted") for paper in json.loads(result.export())] == [None, True]


def test_a_cut_list_says_so():
    cut = RETRACTION_WATCH + listed(TITLE, "10.5555/a") + "2,Half a row,Geo"
    (batch,) = outcome({"rw.csv": cut.encode()}).run.batches
    assert (batch.records, batch.skipped) == (1, 1) and batch.check["cut"]


RECORDS = [article(), article(doi=""), preprint(), paper(), unrelated(), {"title": "", "doi": "10.5555/jcr.44"}]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(RECORDS), min_size=1, max_size=5), st.booleans())
def test_a_list_of_retractions_changes_no_cluster_number_or_id(records, comes_first):
    the_list = {"rw.csv": (RETRACTION_WATCH + listed(TITLE, "10.5555/jcr.44")).encode()}
    plain = outcome({"a.json": records})
    checked = outcome(the_list | {"a.json": records} if comes_first else {"a.json": records} | the_list)
    assert exported(checked, "prisma.csv") == exported(plain, "prisma.csv")
    before, after = (json.loads(exported(one, "merged_results.json")) for one in (plain, checked))
    assert [without(one, "retracted", "notices", "publication_types") for one in after] == before
    assert [one for one in after if one["doi"] == "10.5555/jcr.44" and not one.get("retracted")] == []


def test_the_recorded_replies_are_read(bench, services, shared):
    recorded = shared / "data" / "services"

    def body(name):
        return json.loads(json.loads((recorded / f"{name}.json").read_text("utf-8"))["body"])

    works = [body("crossref-work")["message"], *body("crossref-list")["message"]["items"]]
    texts = [path.read_text("utf-8") for path in sorted(recorded.glob("pubmed-*.xml"))]
    services.crossref = works
    services.pubmed = [re.search(r"<PubmedArticle>.*?</PubmedArticle>", text, re.DOTALL)[0] for text in texts]
    services.openalex = [body("openalex-work") | {"ids": {"doi": body("openalex-work")["doi"]}}]
    pmids = [re.search(r"<PMID[^>]*>(\d+)", text)[1] for text in texts]
    records = [{"title": one["title"][0], "doi": one["DOI"]} for one in works] + [{"pmid": one} for one in pmids]
    bench.add([*records, {"title": "Known only by its DOI", "doi": "10.1021/acs.jctc.5b00178"}])
    look_up(bench)
    results = rows(bench)
    assert [row["title"] for row in results if row["failed"] or row["refused"]] == []
    assert results[0]["flagged"].startswith("Correction: 2012-05-08, doi:10.1371/annotation/")
    papers = {one["doi"]: one for one in bench.json()}
    for one in filter(lambda one: "abstract" in one and one["DOI"].lower() in papers, works):
        assert len(text := papers[one["DOI"].lower()]["abstract"]) > 100 and "jats" not in text
    assert all(one["title"] and one["abstract"] and one["doi"] for one in papers.values() if one.get("pmid") in pmids)
    assert len([one for one in papers.values() if one.get("pmid") in pmids]) == 4


def test_a_preprints_retraction_is_not_its_articles(bench, services):
    bench.add([preprint(), article()])
    services.crossref = [posted(updated_by=[update("retraction")]), work()]
    (found,) = look_up(bench)
    assert "retracted" not in found and warnings(bench) == [""]
    assert rows(bench)[0]["flagged"].startswith("Retraction of another version: 2026")


def test_an_article_is_not_checked_through_its_preprint_and_prefers_its_own_abstract(bench, services):
    bench.add([preprint(), article()])
    services.crossref = [posted(abstract=jats("An early draft of the abstract."))]
    assert look_up(bench)[0]["abstract"] == "An early draft of the abstract."
    assert rows(bench)[0]["retracted"] == "not checked" and services.asked("pubmed")
    services.pubmed = [medline()]
    bench.edit(edits.withdraw, [2], True)
    assert look_up(bench)[0]["abstract"] == ABSTRACT


def test_a_screened_paper_that_a_look_up_finds_retracted_has_changed(bench, services):
    bench.add([article()])
    bench.edit(rounds.start_update, "")
    bench.add([unrelated()], "update.json")
    services.crossref = [work(updated_by=[update("retraction")])]
    look_up(bench)
    changed = bench.export("changed_records.csv").decode()
    assert "Retracted" in changed and TITLE in changed


def test_a_recheck_that_finds_nothing_lifts_no_retraction(bench, services, monkeypatch):
    bench.add([article()])
    services.crossref = [work(updated_by=[update("retraction")])]
    with monkeypatch.context() as earlier:
        earlier.setattr(clock, "now", lambda: "2025-01-05T10:00:00+00:00")
        look_up(bench)
    services.crossref = []
    assert look_up(bench, recheck=True)[0]["retracted"]


def test_a_withdrawal_in_the_title_is_a_notice_and_a_placeholder_is_no_abstract(bench, services):
    bench.add([article()])
    services.crossref = [work(title=f"WITHDRAWN: {TITLE}", abstract=jats("No abstract available."))]
    assert look_up(bench)[0]["abstract"] == "" and warnings(bench) == ["Withdrawn"]


def test_a_withdrawal_in_the_title_does_not_hide_a_retraction(bench, services):
    bench.add([article()])
    services.openalex = [alex(title=f"WITHDRAWN: {TITLE}", is_retracted=True)]
    assert look_up(bench)[0]["retracted"]


def test_a_title_alone_gets_no_doi(bench, services):
    bench.add([{"title": TITLE}])
    services.crossref = [work()]
    assert look_up(bench, citations=True)[0]["doi"] == "" and services.asked("crossref")


def test_a_command_that_is_interrupted_leaves_nothing_to_be_sent(bench, services, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    bench.add([article()])
    request(bench)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(look_ups, "carry_out", interrupt)
        execute.work_on(bench.store, bench.id, command=execute.Command({}, lambda *_: None))
    bench.run_again()
    assert services.requests == []
