import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checklist.items import CLAIM, OTHER, REWORDED, groups, item, output, run, verdict
from webapp.kinds.checklist import matching


def probe(*line_range, string="return None"):
    return {"kind": "string_present", "string": string} | ({"line_range": list(line_range)} if line_range else {})


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({}, {}, "merge"),
        ({"source_line": 10}, {}, "review"),
        ({"source_line": 10}, {"source_line": 13}, "merge"),
        ({"source_line": 10}, {"source_line": 14}, "separate"),
        ({"source_line": 10, "source_line_end": 90}, {"source_line": 50}, "merge"),
        ({"source_line": 10, "source_line_end": 20}, {"source_line": 23}, "merge"),
        ({"source_line": 10, "source_line_end": 20}, {"source_line": 24}, "separate"),
        ({"source_line": 10, "lite_probe": probe(70, 72)}, {"source_line": 75}, "merge"),
        ({"source_line": 10, "lite_probe": probe(70, 72)}, {"source_line": 10}, "separate"),
        ({"source_line": 10, "lite_probe": probe()}, {"source_line": 10}, "merge"),
        ({"lite_probe": probe(70, 72)}, {}, "review"),
        ({"source_line": "10"}, {"source_line": 12.0, "source_line_end": None}, "merge"),
        ({"source_line": None}, {"source_line_end": 5}, "merge"),
        ({"source_file": "./src\\queue.py"}, {}, "merge"),
        ({"source_file": "lib/queue.py"}, {}, "review"),
        ({"category": "absolute_claim"}, {}, "review"),
        ({"category": None}, {}, "review"),
        ({"source_file": None}, {"source_file": None}, "review"),
        ({"lite_probe": probe(string="a = 1")}, {"lite_probe": probe(string="b = 2")}, "review"),
    ],
)
def test_one_defect_merges_only_in_one_place(one, other, expected):
    assert verdict(run([item(CLAIM, **one), item(REWORDED, **other)])) == expected


def test_equal_signatures_merge_whatever_else_differs():
    items = [
        item("The limit is 5", claim_signature="s", source_line=1),
        item("The limit is 6", claim_signature="s", source_line=1),
        item(OTHER, claim_signature="s", source_file="b.py", category="other"),
        item("", claim_signature="s"),
    ]
    assert groups(run(items)) == [[0, 1, 2, 3]]


@pytest.mark.parametrize("signature", ["", " ", None])
def test_empty_signatures_are_not_equal(signature):
    assert verdict(run([item(claim_signature=signature), item(OTHER, claim_signature=signature)])) == "separate"


@pytest.mark.parametrize("claim", ["It is used", "MAX_SIZE", "空のキューでは何も返さない"])
def test_identical_claims_merge_however_few_words_are_understood(claim):
    assert verdict(run([item(claim, source_line=1), item(claim, source_line=2)])) == "merge"


def test_merges_chain_through_lines_and_signatures():
    items = [item(source_line=line, claim_signature=str(line)) for line in (10, 13, 16)]
    assert groups(run([*items, item(OTHER, claim_signature="16")])) == [[0, 1, 2, 3]]


def test_a_general_claim_does_not_tie_two_that_disagree():
    claims = ["send() retries a failed request", *(f"send() retries a failed request {n} times" for n in (3, 5))]
    outcome = run([item(claim, source_line=1) for claim in claims])
    assert outcome.cluster_of(2).id != outcome.cluster_of(3).id
    assert outcome.counts.awaiting_review == 1


def test_a_refused_near_match_is_logged_with_its_reason():
    (decision,) = run([item(source_line=10), item(source_line=14)]).decisions()
    assert decision.judgement.rule == "other-lines"
    assert "4 lines apart" in decision.judgement.reason


def test_a_crowded_file_costs_a_fixed_number_of_comparisons_an_item():
    totals = {}
    crowd = [item(f"step_{n}() returns None when the queue is empty") for n in range(600)]
    outcome = run(
        [*crowd, item("For an empty queue step_300() returns None")],
        progress=lambda stage, _, total: totals.update({stage: total}),
    )
    assert [group for group in groups(outcome) if len(group) > 1] == [[300, 600]]
    assert totals["Comparing items"] < 600 * 2 * matching.BUDGET
    assert outcome.counts.awaiting_review == 0


ITEMS = st.lists(
    st.builds(
        item,
        st.sampled_from([CLAIM, REWORDED, OTHER, "pop() returns None", "pop() returns None when the queue is full"]),
        source_line=st.none() | st.integers(1, 12),
        claim_signature=st.sampled_from(["", "", "", "a", "b"]),
    ),
    max_size=12,
).map(lambda items: [one | {"id": f"VC-{n}"} for n, one in enumerate(items)])


@pytest.mark.slow
@given(ITEMS, st.randoms())
def test_clusters_keep_every_id_once_and_ignore_the_input_order(items, random):
    def clusters(batch):
        return sorted(sorted(kept["merged_from"]) for kept in output(run(batch)))

    found = clusters(items)
    assert sorted(id_ for cluster in found for id_ in cluster) == sorted(one["id"] for one in items)
    assert found == clusters(random.sample(items, len(items)))
    for signature in "ab":
        ids = {one["id"] for one in items if one["claim_signature"] == signature}
        assert not ids or any(ids <= set(cluster) for cluster in found)


@pytest.mark.parametrize(("against", "expected"), [("src/c.py", "review"), ("src/b.py", "merge")])
def test_a_probe_of_one_file_does_not_stand_for_a_check_against_another(against, expected):
    probed = item(lite_probe={"string": "SPDX", "file": "src/b.py"})
    assert verdict(run([probed, item(verify_against=against)])) == expected
