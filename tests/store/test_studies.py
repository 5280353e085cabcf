"""The reports of one study are grouped, and nothing is merged or removed for it."""

import pytest

from tests.samples import paper
from tests.store.test_account import page, table
from webapp.kinds.papers.reading import registers
from webapp.store.history import studies

ONE, TWO = "NCT09910011", "NCT09910022"


def registration(number, trial, **more):
    own = {"type": "registration", "registration_numbers": [trial], "journal": registers.register(trial), "doi": ""}
    return paper(number, **own) | more


def citing(number, text, **more):
    return paper(number, abstract=f"We followed {number + 20} adults for a year. {text}", **more)


def grouped(bench):
    found = {}
    for row in table(bench.export("merged_results.csv")):
        found.setdefault(row["twinsift_study"], []).append(int(row["twinsift_cluster"]))
    return found


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Trial registration: NCT 09910011.", ONE),
        ("(ISRCTN: 99400211)", "ISRCTN99400211"),
        ("EudraCT number 2017‐003064‐13", "EUCTR2017-003064-13"),
        ("registered as RBR-abc7defg in Brazil", "RBR-abc7defg"),
        ("NTR12", "NTR12"),
        ("CTRI/2021/03/032421.", "CTRI/2021/03/032421"),
        ("PER-012-19", "PER-012-19"),
        ("JapicCTI-194567", "JapicCTI-194567"),
    ],
)
def test_a_number_is_found_as_abstracts_write_it(text, number):
    assert registers.cited(f"{'An RCT with CT scans. ' * 20}{text}") == [number]


def test_papers_that_give_one_trials_number_are_one_study_in_order_of_time(bench):
    bench.add(
        [
            citing(3, f"Registered as {ONE} and ISRCTN99400211."),
            registration(0, ONE),
            registration(1, "ISRCTN99400211"),
            registration(2, TWO, abstract=f"It follows {ONE}."),
        ]
    )
    assert grouped(bench) == {ONE: [1, 2, 3], "": [4]}
    rows = table(bench.export("studies.csv"))
    assert [(row["twinsift_cluster"], bool(row["remark"])) for row in rows] == [
        ("2", False),
        ("3", False),
        ("1", False),
        ("4", True),
    ]
    assert ONE in rows[0]["reason"]
    assert bench.export("merged_results.ris").count(f"KW  - Twinsift study: {ONE}".encode()) == 3
    assert TWO in page(bench, "/studies?show=unreported") and TWO not in page(bench, "/studies")


@pytest.mark.parametrize(
    "citer",
    [
        citing(2, f"Data of {ONE} and {TWO}."),
        citing(2, f"One was found ({ONE}).", publication_types=["Systematic Review"]),
        citing(2, f"Two phase 3 trials ({ONE}, DRKS00099001) were combined."),
    ],
)
def test_a_review_or_a_pooled_analysis_joins_no_study(bench, citer):
    bench.add([registration(0, ONE), registration(1, TWO), citer])
    assert grouped(bench) == {"": [1, 2, 3]}


def test_a_meeting_abstract_and_an_erratum_join_their_article_but_never_across_two_trials(bench):
    abstract = {"publication_types": ["Conference Abstract"], "journal": "Coastal Meetings", "pages": "S12", "doi": ""}
    full = {"volume": "3", "pages": "101-118"}
    bench.add(
        [
            paper(0, **full),
            paper(0, year="2009", **abstract),
            paper(0, title=f"Correction to: {paper(0)['title']}", doi="10.5555/fix"),
            citing(1, ONE, **full),
            citing(1, TWO, year="2010", **abstract),
        ]
    )
    assert grouped(bench) == {"Velden 2009": [1, 2, 3], "": [4, 5]}


def test_a_person_adds_removes_and_names_and_each_can_be_undone(bench):
    bench.add([citing(0, ONE), citing(1, ONE), paper(2), citing(3, ONE)])
    named = bench.do(studies.rename, 1, "The MARSH trial")
    bench.do(studies.join, 1, 3)
    assert grouped(bench) == {"The MARSH trial": [1, 2, 3, 4]}
    removed = bench.do(studies.take_out, 4)
    bench.run_again()
    assert grouped(bench) == {"The MARSH trial": [1, 2, 3], "": [4]}
    assert "3 papers" in page(bench, "/clusters?study=The MARSH trial")
    bench.undo(removed)
    bench.undo(named)
    assert grouped(bench) == {ONE: [1, 2, 3, 4]}
    assert bench.differences() == []


def test_the_studys_tag_is_not_read_back_as_a_keyword(bench):
    bench.add([citing(0, ONE), citing(1, ONE)])
    bench.add(bench.export("merged_results.ris"), "again.ris")
    assert not any(one.get("keywords") for one in bench.json())
