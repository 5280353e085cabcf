"""Facets, and the papers that are set aside by them or by hand."""

import json
from io import BytesIO

import pytest

from tests.samples import as_json, paper, unsure_pair
from tests.store.bench import ANN, take_out
from tests.store.test_account import app, closed_files, methods, page, rows, table
from webapp.audit.verify import verify
from webapp.common.errors import InputError
from webapp.formats.types import InputFile
from webapp.store import file_warnings, listing
from webapp.store.filtering import Filter
from webapp.store.history import aside, edits, overrides, rounds, searches, studies

ABSTRACT = {"publication_types": ["Conference Abstract"]}
ABSTRACTS = Filter(category=("meeting-abstract",))
MIXED = [
    paper(0, language="eng", abstract="Cores were taken from mudflats.", pmid="31234567", pmcid="PMC7700123"),
    paper(1, language="German", **ABSTRACT),
    paper(2, language="en, de", doi=""),
    paper(3, year="", publication_types=["Retracted Publication"]),
    paper(4, authors="Auer, Matthew James; Griffiths, Mark", abstract="Registered as NCT09910011.", **ABSTRACT),
]


def listed(bench, sort="input", **wanted):
    found = bench.see(lambda outcome: listing.page(outcome, Filter(**wanted), sort, 1))
    assert found.matches == len(found.clusters)
    return [one.row.id for one in found.clusters]


def left(bench, name="merged_results.csv"):
    return [int(row["twinsift_cluster"]) for row in table(bench.export(name))]


def set_aside(bench):
    return bench.export("set_aside.ris").count(b"TY  - ")


@pytest.mark.parametrize(
    ("wanted", "clusters"),
    [
        ({"category": ("meeting-abstract", "review")}, [2, 5]),
        ({"language": ("German",)}, [2]),
        ({"not_language": ("English",)}, [2]),
        ({"year": "..2011"}, [1, 2]),
        ({"year": "2012.."}, [3, 5]),
        ({"retracted": True}, [4]),
        ({"lacks": ("abstract", "doi")}, [3]),
        ({"query": "NCT09910011"}, [5]),
        ({"query": "PMCID: PMC7700123"}, [1]),
        ({"query": "https://pubmed.ncbi.nlm.nih.gov/31234567/?from=search"}, [1]),
        ({"query": "https://www.ncbi.nlm.nih.gov/pmc/articles/PMC7700123/"}, [1]),
        ({"query": "Auer MJ 2014"}, [5]),
        ({"query": "Auer K 2014"}, []),
        ({"query": "Auer and Griffiths 2014"}, [5]),
        ({"query": "mudflat"}, []),
        ({"query": "tidal mudflat", "abstracts": True}, [1]),
    ],
)
def test_a_filter_lists_what_it_would_set_aside_and_never_a_paper_that_lacks_the_value(bench, wanted, clusters):
    bench.add(MIXED)
    assert listed(bench, **wanted) == clusters
    bench.do(aside.add_rule, Filter(**wanted), "Out of scope")
    assert listed(bench, state="aside") == clusters
    assert left(bench) == listed(bench) == [n for n in range(1, 6) if n not in clusters]
    assert set_aside(bench) == len(clusters)


def test_each_facet_counts_what_choosing_it_would_give(bench):
    bench.add(MIXED)
    counts = bench.see(lambda outcome: listing.facets(outcome, Filter(category=("article",), year="2011..")))
    assert counts["category"] == {"article": 1, "meeting-abstract": 2}
    assert counts["year"] == {2010: 1, 2012: 1, None: 1}
    assert (counts["language"], counts["lacks"]) == ({"English; German": 1}, {"abstract": 1, "doi": 1})


def test_the_list_sorts_without_regard_to_case_accents_or_brackets(bench):
    bench.add([paper(0, title="[Écoles of fish]", authors="Özil, Ece"), paper(1, title="DUNES"), paper(2, authors="")])
    assert [listed(bench, sort) for sort in ("title", "author", "journal")] == [[2, 1, 3], [2, 1, 3], [3, 2, 1]]


def test_the_report_the_log_and_the_file_count_them_by_reason_and_undoing_restores_all(bench):
    bench.add(MIXED)
    before = rows(bench), bench.export("merged_results.ris")
    made = [bench.do(aside.add_rule, ABSTRACTS, "Only an abstract"), bench.do(aside.set_aside, [4], "Retracted")]
    stated = rows(bench)
    assert stated["Records removed for other reasons: Only an abstract"] == 2
    assert (stated["Records removed for other reasons, in total"], stated["Records left to screen"]) == (3, 2)
    assert "3 were removed before screening (“Only an abstract”, n = 2; “Retracted”, n = 1)" in methods(bench)
    assert "Retracted (n = 1)" in bench.export("prisma.svg").decode()
    assert bench.export("set_aside.ris").count(b"N1  - Set aside in Twinsift: Only an abstract") == 2
    assert "3 set aside 2 to screen" in page(bench, "/")
    log = bench.json("dedup_log.json")
    assert [(one["cluster"], one["by"]) for one in log["set_aside"]["papers"]] == [
        ("2", "rule"),
        ("4", "person"),
        ("5", "rule"),
    ]
    assert bench.differences() == []
    del log["set_aside"]["papers"][0]
    assert (
        "Cluster 2 is set aside, and the log gives no reason."
        in verify(InputFile("log", BytesIO(json.dumps(log).encode()))).differences
    )
    for action in made:
        bench.undo(action)
    assert (rows(bench), bench.export("merged_results.ris")) == before


def test_a_paper_that_is_brought_back_or_corrected_stays_whatever_the_rule_says(bench):
    bench.add(MIXED)
    bench.do(aside.add_rule, ABSTRACTS, "Only an abstract")
    bench.do(aside.bring_back, [2])
    bench.do(studies.correct_category, 5, "conference-paper")
    bench.run_again()
    assert (set_aside(bench), bench.json()[4]["twinsift_category"]) == (0, "conference-paper")
    assert "It is a person's correction." in page(bench, "/clusters/5")


def test_a_paper_that_leaves_a_merge_which_was_set_aside_by_hand_is_not_hidden(bench):
    bench.add([paper(0), paper(1)])
    bench.do(overrides.decide_pair, 1, 2, True)
    (seen,) = [one["title"] for one in bench.json()]
    bench.do(aside.set_aside, [1], "Off topic")
    bench.do(take_out, 1)
    assert [one["title"] for one in bench.json()] == [
        one["title"] for one in map(paper, (0, 1)) if one["title"] != seen
    ]


def test_a_rule_applies_to_later_rounds_and_a_paper_counts_once_where_it_was_set_aside(bench):
    bench.add([paper(0), paper(1, **ABSTRACT), paper(2, publication_types=["Editorial"])], "first.json")
    rule = bench.do(aside.add_rule, ABSTRACTS, "Only an abstract")
    bench.edit(rounds.start_update, "2026-06-01")
    closed = closed_files(bench)
    bench.add([paper(1, **ABSTRACT), paper(3, **ABSTRACT), paper(4)], "second.json")
    bench.do(aside.add_rule, Filter(category=("comment",)), "Opinion")
    assert [
        (one["set_aside"], one["set_aside_before"], one["new"]) for one in bench.json("dedup_log.json")["rounds"]
    ] == [
        (1, 0, 2),
        (1, 1, 1),
    ]
    assert (set_aside(bench), left(bench), left(bench, "new_records.csv")) == (2, [1, 3, 6], [6])
    # Nobody has screened them, so without the rule they are all new.
    bench.undo(rule)
    assert (left(bench, "new_records.csv"), closed_files(bench)) == ([2, 5, 6], closed)
    assert bench.differences() == []


def test_a_preprint_that_was_set_aside_is_new_once_it_is_published(bench):
    bench.add([paper(0, journal="medRxiv", doi="10.1101/2010.01.01.1"), paper(1)], "first.json")
    bench.do(aside.add_rule, Filter(category=("preprint",)), "Not peer reviewed")
    bench.edit(rounds.start_update, "")
    bench.add([paper(0, volume="3")], "second.json")
    assert (left(bench, "new_records.csv"), set_aside(bench)) == ([1], 0)


PREPRINT = paper(0, journal="medRxiv", doi="10.1101/2010.01.01.1")


def test_a_ticked_preprint_does_not_take_its_article_with_it(bench):
    bench.add([PREPRINT, paper(1)], "first.json")
    bench.do(aside.set_aside, [1], "Not peer reviewed")
    bench.edit(rounds.start_update, "")
    bench.add([paper(0, volume="3")], "second.json")
    assert (left(bench, "new_records.csv"), set_aside(bench)) == ([1], 0)
    assert "Of those set aside, 1 has since been brought back, merged" in methods(bench)
    bench.do(aside.set_aside, [1], "Off topic")
    assert (left(bench, "new_records.csv"), set_aside(bench)) == ([], 1)


def test_a_ticked_preprint_that_has_left_the_project_does_not_hide_its_article(bench):
    bench.add([PREPRINT, paper(1)], "first.json")
    bench.do(aside.set_aside, [1], "Not peer reviewed")
    bench.edit(edits.withdraw, [1], True)
    bench.add([paper(0, volume="3")], "second.json")
    assert (left(bench), set_aside(bench)) == ([3], 0)


def test_a_paper_that_was_brought_back_is_known_by_its_doi_under_another_title(bench):
    bench.add([MIXED[1]], "first.json")
    bench.do(aside.add_rule, ABSTRACTS, "Only an abstract")
    bench.do(aside.bring_back, [1])
    bench.edit(edits.withdraw, [1], True)
    bench.add([MIXED[1] | {"title": f"The {MIXED[1]['title']}"}], "again.json")
    assert left(bench) == [2]


def test_a_file_is_not_replaced_by_one_that_is_withdrawn(bench):
    bench.add(MIXED, "whole.json")
    bench.edit(edits.withdraw, [1], True)
    bench.add(MIXED[:2], "part.json")
    whole = InputFile("again.json", BytesIO(as_json(MIXED)))
    with pytest.raises(InputError, match="Restore that file"):
        file_warnings.replace(bench.store, bench.id, ANN, 2, whole)
    bench.work()
    assert len(left(bench)) == 2


@pytest.mark.parametrize(
    ("path", "form"), [("pairs/1/2", {"verdict": "same"}), ("clusters/chosen", {"do": "merge", "paper": [1, 2]})]
)
def test_a_merge_that_sets_a_paper_aside_says_so(bench, path, form):
    bench.add(unsure_pair())
    bench.do(aside.set_aside, [1], "Off topic")
    client = app(bench.store).test_client()
    client.post(f"/projects/{bench.id}/{path}", data=form)
    assert "The merged paper is set aside, as one of the two was" in client.get(f"/projects/{bench.id}/clusters").text


def test_what_a_person_said_of_a_paper_holds_for_a_new_export_of_it(bench):
    bench.add(MIXED, "first.json")
    bench.do(aside.add_rule, ABSTRACTS, "Only an abstract")
    bench.do(aside.bring_back, [2])
    bench.do(aside.set_aside, [1], "Off topic")
    bench.edit(edits.withdraw, [1], True)
    namesake = MIXED[0] | {"authors": "Quill, Uma", "doi": "10.5555/other", "pmid": "", "pmcid": "", "year": "1999"}
    bench.add([*MIXED, namesake], "again.json")
    assert listed(bench, state="aside") == [6, 10]


@pytest.mark.parametrize("is_undone", [False, True])
def test_a_screened_papers_withdrawn_record_leaves_only_the_same_paper_screened(bench, is_undone):
    bench.add([paper(0, abstract="Cores were taken.", volume="1", pages="1-9")], "first.json")
    bench.add([paper(1)], "second.json")
    merge = bench.do(overrides.decide_pair, 1, 2, True)
    bench.edit(rounds.start_update, "")
    if is_undone:
        bench.undo(merge)
    bench.edit(edits.withdraw, [1], True)
    assert left(bench, "new_records.csv") == ([2] if is_undone else [])


def test_one_export_cannot_come_to_count_twice_in_a_round(bench):
    bench.add(MIXED, "first.json")
    bench.edit(rounds.start_update, "")
    bench.add(MIXED, "again.json")
    withdrawal = bench.edit(edits.withdraw, [2], True)
    bench.edit(rounds.reopen, 1)
    with pytest.raises(InputError, match=r"first\.json and again\.json are one export"):
        bench.undo(withdrawal)
    assert rows(bench)["Records identified, in total"] == len(MIXED)


def test_a_rule_follows_its_study_to_a_new_name(bench):
    bench.add([paper(number, abstract="Registered as NCT09910011.") for number in range(2)] + [paper(2)])
    bench.do(aside.add_rule, Filter(study="NCT09910011"), "Our own trial")
    naming = bench.do(studies.rename, 1, "TIDE")
    assert left(bench) == [3]
    bench.undo(naming)
    assert left(bench) == [3]


def test_a_rule_follows_its_study_back_to_the_old_name(bench):
    bench.add([paper(number, abstract="Registered as NCT09910011.") for number in range(2)] + [paper(2)])
    naming = bench.do(studies.rename, 1, "TIDE")
    bench.do(aside.add_rule, Filter(study="TIDE"), "Our own trial")
    bench.undo(naming)
    assert left(bench) == [3]


def test_a_rule_follows_its_search_to_a_new_name_and_the_preview_names_a_known_paper(bench):
    bench.add([paper(0), paper(1)], "web.json")
    bench.add([paper(2)], "medline.json")
    bench.add([paper(1)], "known.json")
    bench.edit(searches.set_role, [3], "known")
    assert "1 known paper would go." in page(bench, "/set-aside/new?only=web")
    bench.do(aside.add_rule, Filter(only=("web",)), "Only on the web")
    bench.edit(searches.describe, 1, {"name": "Google"})
    assert left(bench) == [3]


def test_nothing_sets_every_paper_aside_or_does_so_without_a_reason(bench):
    bench.add(MIXED)
    with pytest.raises(InputError, match="every paper"):
        bench.do(aside.add_rule, Filter(state="new"), "All")
    with pytest.raises(InputError, match="Give a reason"):
        bench.do(aside.add_rule, ABSTRACTS, " ")


def test_the_json_api_takes_the_lists_filters(bench):
    bench.add([paper(0), paper(1, **ABSTRACT), paper(2, **ABSTRACT)])
    bench.do(aside.set_aside, [3], "Off topic")

    def listed(query):
        reply = app(bench.store).test_client().get(f"/api/projects/{bench.id}/clusters?{query}").json
        return reply.get("error") or [(one["id"], one["fate"]) for one in reply["clusters"]]

    assert listed("category=meeting-abstract") == [(2, "to screen")]
    assert listed("state=aside") == [(3, "set aside")]
    assert "cannot be “poem”" in listed("category=poem")
