import json
import re
from math import exp
from pathlib import Path

import pytest

from benchmarks.large_sets import one_doi
from tests.matching.pairs import (
    ABSTRACT,
    ARTICLE,
    BARE,
    DOI,
    ONLINE,
    OTHERS,
    PAIRS,
    SPANISH,
    TALK,
    TITLE,
    VERSIONS,
    WITH_DOI,
    titled,
)
from tests.matching.running import PAPERS, asked, groups, prepared, run, settings
from webapp.kinds.papers.matching.decide import THRESHOLDS
from webapp.kinds.papers.matching.matcher import SETTINGS

CASES = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
DOCS = (Path(__file__).parents[2] / "docs" / "matching.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("verdict", "rule", "relation", "a", "b"), PAIRS)
def test_a_pair_is_judged_by_its_rule_alone_and_in_a_run(verdict, rule, relation, a, b):
    judgement = PAPERS.matcher.compare(*prepared([a, b]), settings())
    assert (judgement.verdict, judgement.rule, judgement.relation) == (verdict, rule, relation)

    result = run([a, b])
    assert groups(result) == ([[0, 1]] if verdict == "merge" else [[0], [1]])
    assert asked(result) == ([[0, 1]] if verdict == "review" else [])
    if rule != "different":
        assert [one.judgement.relation for one in result.decisions()] == [relation]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_case_gives_its_clusters_and_questions(case):
    result = run(case["records"])
    assert groups(result) == case["groups"]
    assert all(pair in asked(result) for pair in case.get("review", []))


@pytest.mark.parametrize(("a", "b"), [pair[3:] for pair in VERSIONS])
def test_the_versions_setting_decides_what_becomes_of_versions(a, b):
    assert asked(run([a, b], versions="review")) == [[0, 1]]
    (decision,) = run([a, b], versions="separate").decisions()
    assert (decision.state, decision.judgement.relation) == ("apart", "other version")


def test_a_record_with_no_venue_does_not_join_versions_that_must_stay_apart():
    result = run([WITH_DOI, BARE, BARE | {"journal": "medRxiv"}], versions="separate")
    assert not any(0 in group and 2 in group for group in groups(result))


def test_a_preprint_that_fits_two_publications_joins_neither():
    result = run([TALK | {"year": "2016"}, BARE | {"year": "2015", "journal": "arXiv"}, WITH_DOI])
    assert (groups(result), asked(result)) == ([[0], [1], [2]], [[0, 1], [1, 2]])


def test_a_title_that_fits_two_parts_joins_neither():
    result = run(titled(ARTICLE | {"pages": ""}, "@: part 1", "@", "@: part 2"))
    assert (groups(result), asked(result)) == ([[0], [1], [2]], [[0, 1], [1, 2]])


def test_sparse_records_of_one_work_all_join_its_full_record():
    short = titled(ONLINE, "Salt intake and night-time blood …")
    assert groups(run([WITH_DOI, BARE, ONLINE | {"year": ""}, ONLINE | {"authors": ""}, *short])) == [[0, 1, 2, 3, 4]]


def test_strictness_moves_pairs_between_merging_and_review():
    thin, unlike = [BARE | {"authors": ""}, BARE], [ONLINE, ONLINE | {"journal": "Sleep Medicine"}]
    merged = {
        level: [groups(run(pair, strictness=level)) == [[0, 1]] for pair in (thin, unlike)]
        for level in ("cautious", "balanced", "eager")
    }
    assert merged == {"cautious": [False, False], "balanced": [True, False], "eager": [True, True]}


def test_matching_by_doi_only_leaves_even_exact_copies_apart():
    assert groups(run([ARTICLE, ARTICLE, WITH_DOI, WITH_DOI, BARE | DOI], doi_only=True)) == [[0], [1], [2, 3, 4]]
    assert PAPERS.matcher.compare(*prepared([ARTICLE, ARTICLE]), settings(doi_only=True)).rule == "no-shared-doi"


def test_identical_records_that_say_next_to_nothing_are_not_copies():
    assert groups(run([{"title": "Editorial", "year": "2021"}] * 2 + [{"title": "", "year": "2021"}] * 2)) == [
        [0],
        [1],
        [2],
        [3],
    ]


def test_a_title_that_recurs_in_a_journal_needs_its_issue():
    column = ONLINE | {"title": "Dispatches from the factory floor", "volume": "14"}
    pair = [column, column | {"issue": "1"}]
    assert groups(run(pair)) == [[0, 1]]
    earlier = [column | {"year": "2016", "volume": "12", "issue": issue} for issue in "123"]
    assert [0, 1] in asked(run(pair + earlier))


def test_two_names_of_one_venue_are_learned_from_the_project():
    topics = ("river gauges", "orchard frost", "tunnel fires", "harbour cranes")
    records = [
        BARE | OTHERS | {"title": f"Cheap wireless monitoring of {topic}", "journal": journal}
        for topic in topics
        for journal in ("Field Instruments", "Messtechnik Heute")
    ]
    assert groups(run(records[:2])) == [[0], [1]]
    assert groups(run(records)) == [[0, 1], [2, 3], [4, 5], [6, 7]]


def test_one_catalogue_does_not_list_a_paper_under_two_titles():
    spellings = ("Sensing Conference", "Conference on Sensing")
    both = [paper | {"journal": name, "volume": "", "year": "2018"} for paper in one_doi(25) for name in spellings]
    both = [paper | {"doi": "", "pages": ""} for paper in both]
    ours, theirs = (BARE | {"journal": name} for name in spellings)
    longer = {"title": f"{TITLE}: a demonstration"}
    assert [0, 1] in groups(run([ours, theirs | longer, *both]))
    assert [0, 1] in asked(run([ours, ours | longer, *both]))


def test_a_doi_on_many_works_costs_one_note_and_no_question():
    papers = one_doi(8)
    result = run([*papers, papers[0] | {"abstract": "A second record of it."}])
    assert (len(groups(result)), asked(result)) == (8, [])
    assert [papers[0]["doi"] in note for note in result.run.notes] == [True]
    assert [one.judgement.rule for one in run(papers[:3]).decisions()] == ["two-items"] * 3


def test_a_record_without_a_doi_does_not_join_two_dois_with_unlike_titles():
    other = WITH_DOI | {"doi": "10.2307/9", "title": "Consumo de sal y tensión arterial en trabajadores a turnos"}
    assert not any({0, 2} <= set(group) for group in groups(run([WITH_DOI, ARTICLE, other])))


def test_three_records_that_may_be_one_paper_cost_two_questions():
    result = run([ONLINE | {"authors": name} for name in ("Oduya, Grace", "Haddad, Nour", "Petrov, Ilya")])
    assert len(asked(result)) == 2
    assert [one.judgement.rule for one in result.decisions()].count("asked-as-group") == 1


@pytest.mark.slow
@pytest.mark.parametrize("strictness", THRESHOLDS)
def test_a_merge_or_a_question_is_as_sure_as_its_evidence_and_no_merge_is_below_the_threshold(strictness):
    torn = [TALK | {"year": "2016"}, BARE | {"year": "2015", "journal": "arXiv"}, WITH_DOI]
    for records in [torn, *(pair[3:] for pair in PAIRS)]:
        for judgement in (one.judgement for one in run(records, strictness=strictness).decisions()):
            if judgement.verdict != "separate" and judgement.rule != "exact-copy":
                chance = 1 / (1 + exp(-sum(one.weight or 0 for one in judgement.evidence)))
                assert judgement.confidence == pytest.approx(chance, abs=2e-4), records
                assert judgement.verdict == "review" or chance >= THRESHOLDS[strictness].merge, records


def test_an_equal_abstract_and_equal_pages_count_for_a_merge():
    rich = ARTICLE | {"abstract": ABSTRACT}
    weights = {one.field: one.weight for one in PAPERS.matcher.compare(*prepared([rich, rich]), settings()).evidence}
    assert min(weights["abstract"], weights["pages"]) > 0.5


def test_abstracts_that_only_start_alike_do_not_merge_two_titles_under_one_doi():
    background = ABSTRACT * 3
    results = " ".join(f"liver{n}" for n in range(40)), " ".join(f"kidney{n}" for n in range(40))
    titles = "Markers of the response of the liver", "Kidney function in a subgroup of the trial"
    pair = [ONLINE | DOI | {"title": t, "abstract": f"{background} {r}"} for t, r in zip(titles, results, strict=True)]
    assert groups(run(pair)) == [[0], [1]]


def test_matching_by_doi_only_still_merges_a_translation_and_a_bare_doi():
    assert groups(run([WITH_DOI, WITH_DOI | SPANISH, DOI], doi_only=True)) == [[0, 1, 2]]


def test_an_article_does_not_join_two_arxiv_numbers():
    preprints = [BARE | {"journal": f"arXiv:{number}"} for number in ("1801.99001", "1810.99777")]
    assert not any({0, 1} <= set(group) for group in groups(run([*preprints, WITH_DOI])))


def test_unrelated_papers_are_not_called_alike():
    unrelated = OTHERS | {"title": "Noise exposure on fishing vessels", "year": "1999", "journal": "Sea Work"}
    for second in (unrelated, unrelated | {"title": ""}, unrelated | {"title": "Erratum: Noise on trawlers"}):
        assert PAPERS.matcher.compare(*prepared([ARTICLE, second]), settings()).rule == "different"


def test_evidence_names_the_fields_and_does_not_count_a_gap_as_agreement():
    judgement = PAPERS.matcher.compare(*prepared([ARTICLE, ARTICLE | {"authors": "", "issue": "4"}]), settings())
    assert {one.field: one.level for one in judgement.evidence} == {
        **dict.fromkeys(("title", "year", "journal", "volume", "pages"), "equal"),
        "authors": "missing",
        "issue": "conflict",
    }


def test_every_rule_has_a_pair_that_fails_without_it():
    beyond_a_pair = {"no-shared-doi", "asked-as-group", "known-version"}
    assert {pair[1] for pair in PAIRS} | beyond_a_pair == set(PAPERS.matcher.rules)


def test_the_docs_list_every_rule_and_setting():
    listed = set(re.findall(r"^\| `([a-z-]+)` \|", DOCS, re.MULTILINE))
    assert listed >= {*PAPERS.matcher.rules, *(setting.option for setting in SETTINGS)}
