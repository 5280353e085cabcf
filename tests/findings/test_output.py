import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.findings.findings import finding, members, output, read, run
from webapp.batch.inputs import read_files
from webapp.batch.outcome import MemoryOutcome, deduplicate
from webapp.engine.types import Job, Override
from webapp.formats.types import InputFile
from webapp.kinds.findings import KIND, matching
from webapp.kinds.findings.folder import pack
from webapp.kinds.findings.output import counts

A, B, C = "holistic/a", "holistic/b", "holistic/c"
RHO = "ρ is never introduced"
UNRELATED = "Figure 2 is blurred"


def at(first, last):
    return {"file": "main.tex", "lines": [first, last]}


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ({"verdict": "uncertain", "evidence": ["a", "b"]}, {"location": at(1, 90)}),
        ({"evidence": ["a long account"]}, {"evidence": ["a", "b"], "location": at(1, 90)}),
        ({"evidence": [{}, ""]}, {"evidence": "one search"}),
        ({"location": at(40, 45)}, {"location": "main.tex:40-41"}),
        ({"line": None}, {"location": at(1, 90)}),
    ],
)
def test_the_canonical_finding_is_confirmed_then_best_evidenced_then_narrowest(worse, better):
    (cluster,) = output(run({A: finding(**worse), B: finding(RHO, **better)}))["clusters"]
    assert (cluster["canonical"], cluster["members"]) == (B, [A, B])
    assert "undefined term" in cluster["reason"] and "ρ" in cluster["reason"]


@pytest.mark.parametrize(
    ("other", "related"),
    [
        (finding(UNRELATED, 50), True),
        (finding(UNRELATED, 51), False),
        (finding(UNRELATED, location={"file": "appendix.tex", "lines": [40, 40]}), False),
        (finding(UNRELATED, location="paper/main.tex:45"), True),
        (finding("Wrong sign on ρ", 900), True),
        (finding(UNRELATED, 900, quote="hives decline at a steady rate"), True),
        (finding("Undefined tau", 900), False),
    ],
)
def test_distinct_findings_that_share_a_signal_refer_to_each_other(other, related):
    document = output(run({A: finding(quote="hives decline at a steady rate"), B: other}))
    assert [cluster["reason"] for cluster in document["clusters"]] == ["Singleton"] * 2
    assert document["cross_references"] == ({A: [B], B: [A]} if related else {})


@pytest.mark.parametrize(
    ("chunk", "spotter", "related"),
    [("my-model-04", "s", True), ("my-model-05", "s", False), ("data-04", "s", False), ("my-model-04", "t", False)],
)
def test_one_spotter_on_adjacent_chunks_is_a_signal(chunk, spotter, related):
    findings = {
        "chunks/my-model-03-aa/s": finding(spotter="s"),
        f"chunks/{chunk}-bb/{spotter}": finding(UNRELATED, 900, spotter=spotter),
    }
    assert bool(output(run(findings))["cross_references"]) is related


def test_nearness_lowers_the_likeness_that_is_needed():
    def clusters(line):
        quote = "we follow the same households for ten years"
        one = finding("Attrition ignored", 40, quote, "Half the panel left after the second wave.")
        other = finding(
            "Attrition in the panel of tenants",
            line,
            quote,
            "Those who left the panel by the last wave may be poorer tenants.",
        )
        return run({A: one, B: other}).counts.account.papers

    assert (clusters(45), clusters(500)) == (1, 2)


def test_a_cross_reference_of_a_member_is_listed_under_its_canonical_finding():
    outcome = run({A: finding(), B: finding(RHO, 500, evidence=["searched"]), C: finding(UNRELATED, 42)})
    assert output(outcome)["cross_references"] == {B: [C], C: [B]}
    assert counts(outcome) == (2, 1, 2)
    assert counts(outcome).commit_message == "review: deduplication — 2 canonical issues from 3 total confirmed"


def test_a_pair_that_awaits_review_stays_apart_with_a_cross_reference():
    outcome = run({A: finding(), B: finding("ρ and τ are undefined", 500)})
    assert outcome.counts.awaiting_review == 1
    assert output(outcome)["cross_references"] == {A: [B], B: [A]}


def test_a_general_finding_does_not_choose_between_two_particular_ones():
    titles = {A: "No error bars", B: "No error bars in Figure 2", C: "No error bars in Figure 5"}
    outcome = run({path: finding(title, None) for path, title in titles.items()})
    assert (outcome.counts.account.papers, outcome.counts.awaiting_review) == (3, 2)


def test_the_output_follows_what_a_person_decided():
    inputs = read({A: finding(), B: finding(RHO, 500), C: finding(UNRELATED, 900)})
    document = output(MemoryOutcome(KIND, inputs, Job({}), [Override("different", 1, 2), Override("same", 2, 3)]))
    assert [cluster["members"] for cluster in document["clusters"]] == [[A], [B, C]]
    assert "person" in document["clusters"][1]["reason"]
    assert document["cross_references"] == {A: [B], B: [A]}


def test_a_review_that_comes_twice_gives_the_same_output():
    findings = {A: finding(), B: finding(RHO, 500), C: finding(UNRELATED, 42)}
    twice = run(findings, findings)
    assert (members(twice), counts(twice)) == ([[A, B], [C]], (2, 1, 2))
    assert KIND.writer.warnings(twice) == []


def test_the_newest_finding_speaks_for_a_path_that_comes_twice():
    outcome = run({A: finding(evidence=["searched"]), B: finding(RHO, 500)}, {A: finding(UNRELATED, 900)})
    assert [(cluster["canonical"], cluster["members"]) for cluster in output(outcome)["clusters"]] == [
        (A, [A]),
        (B, [B]),
    ]
    assert A in KIND.writer.warnings(outcome)[0]


def test_a_crowded_line_costs_a_fixed_number_of_comparisons_a_finding(monkeypatch):
    monkeypatch.setattr(matching, "WORK", 0)
    crowd = {f"holistic/{n:03}": finding(f"Undefined x_{n}") for n in range(200)}
    outcome = run(crowd | {A: finding("x_77 is never introduced", 900)})
    assert [paths for paths in members(outcome) if len(paths) > 1] == [["holistic/077", A]]
    assert len(list(outcome.decisions())) < 200 * 4 * matching.FEWEST
    assert "nearest only" in outcome.run.notes[0]


def test_a_finding_in_a_crowd_refers_to_a_few_others_and_first_to_the_most_alike():
    faults = ["Blurred photograph", "Stale link", "Passive voice", "Tiny font", "Long footnote", "Odd margin"]
    crowd = {f"holistic/{n}": finding(title) for n, title in enumerate(faults)}
    references = output(run(crowd | {A: finding("Tiny legend")}))["cross_references"]
    assert "holistic/3" in references[A]
    assert max(map(len, references.values())) <= matching.MOST_LINKS


def test_the_example_has_a_merge_a_cross_reference_and_a_pair_to_review():
    inputs = read_files(KIND, [InputFile("example", io.BytesIO(pack(*KIND.example)))])
    outcome = deduplicate(KIND, inputs, {})
    assert (*counts(outcome), outcome.counts.awaiting_review) == (4, 1, 4, 1)
    assert all(KIND.view.text(inputs.records[0].data, field.name) for field in KIND.view.fields)


TITLES = [
    "Undefined rho",
    RHO,
    "Undefined tau",
    "ρ and τ are undefined",
    "Sign error in Eq. 2",
    "Sign error",
    UNRELATED,
]
FINDINGS = st.builds(finding, st.sampled_from(TITLES), st.none() | st.integers(1, 40), st.sampled_from(["", "x = -y"]))


@pytest.mark.slow
@given(st.lists(st.dictionaries(st.sampled_from("abcdefgh"), FINDINGS), min_size=1, max_size=2))
def test_every_path_is_in_one_cluster_and_references_are_mutual(batches):
    document = output(run(*batches))
    listed = [path for cluster in document["clusters"] for path in cluster["members"]]
    assert sorted(listed) == sorted({path for batch in batches for path in batch})
    assert all(cluster["canonical"] in cluster["members"] for cluster in document["clusters"])
    references, heads = document["cross_references"], {cluster["canonical"] for cluster in document["clusters"]}
    assert references.keys() <= heads
    assert all(path != other and path in references[other] for path in references for other in references[path])
