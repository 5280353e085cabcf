import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.claims.running import batch, file, output, run, run_files
from webapp.engine.types import Override
from webapp.formats.types import Unreadable
from webapp.kinds.claims import KIND
from webapp.kinds.claims.output import InvalidOutput, faults
from webapp.kinds.claims.propagate import propagate

CLAIMS = ("Fares rose 12%.", "fares rose by twelve percent", "The mill closed.", "The mill closed down.")
IDS = ["c0", "c1", "c2", "c3"]


def test_the_output_accounts_for_every_claim():
    document = output(run(*CLAIMS))
    canonical_id = document["canonical_claims"][0]["canonical_id"]
    assert document["canonical_claims"] == [
        {
            "canonical_id": canonical_id,
            "canonical_text": "Fares rose 12%.",
            "original_claim_ids": ["c0", "c1"],
            "source_claim_ids": ["c0", "c1"],
            "claim_count": 2,
            "representative_claim_id": "c0",
        }
    ]
    assert document["duplicate_mappings"] == [
        {
            "original_claim_id": "c1",
            "canonical_id": canonical_id,
            "similarity_notes": KIND.matcher.rules["same-statement"],
        }
        | {"relation": "same", "same_as": "c0"}
    ]
    assert document["singleton_claims"] == ["c2", "c3"]
    assert list(document["merge_statistics"].values()) == [4, 1, 1, 2, 2]
    (pair,) = document["uncertain_merges"]
    assert (pair["recommendation"], 0 < pair["confidence"] < 0.7) == ("manual_review", True)
    assert {pair[f"claim_id_{side}"]: pair[f"claim_text_{side}"] for side in "ab"} == {"c2": CLAIMS[2], "c3": CLAIMS[3]}
    assert "batch_id" not in document


@pytest.mark.parametrize(
    "given",
    [
        {"batch_id": "b7", "run_id": 12, "claims": batch(*CLAIMS)},
        {"claims": batch(*CLAIMS), "metadata": {"batchId": "b7", "runId": 12}},
        [claim | {"Batch ID": "b7", "run_id": 12} for claim in batch(*CLAIMS)],
    ],
)
def test_a_supplied_batch_id_and_run_id_are_kept(given):
    document = output(run_files(file(given)))
    assert (document["batch_id"], document["run_id"]) == ("b7", 12)
    result = run_files(file(given), file("id,text,batch_id\nx,Oil fell.,b8\n", "more.csv"))
    log = KIND.writer.log_extras(result)
    assert output(result)["batch_id"] == log["batch_id"] == ["b7", "b8"]
    assert [(one["batch_id"], one.get("run_id")) for one in log["batch_sizes"]] == [("b7", 12), ("b8", None)]


def test_no_claims_make_an_empty_output_and_no_warning():
    result = run(expect_duplicates=True)
    assert set(output(result)["merge_statistics"].values()) == {0}
    assert KIND.writer.warnings(result) == []


def test_a_canonical_id_survives_another_order_and_more_claims():
    first, second = (output(run(*claims)) for claims in (CLAIMS, ("It rained.", *CLAIMS[::-1], "FARES ROSE 12%")))
    assert first["canonical_claims"][0]["canonical_id"] == second["canonical_claims"][0]["canonical_id"]


def test_groups_with_one_text_have_different_ids():
    claims = [("It shut today.", day) for day in ("2024-01-01", "2024-02-02") for _ in range(2)]
    assert len({group["canonical_id"] for group in output(run(*claims))["canonical_claims"]}) == 2


def test_only_ids_that_collide_are_qualified():
    first = [{"id": "1", "text": "It rained."}, {"id": "2", "text": "Fares rose."}, {"id": "1", "text": "Oil fell."}]
    second = [{"id": "1", "text": "Arden won."}, {"text": "The dam held."}]
    document = output(run_files(file(first, "a.json"), file(second, "b.json")))
    assert document["singleton_claims"] == ["a:1", "2", "a:1#2", "b:1", "b:#2"]


@pytest.mark.slow
@given(st.lists(st.lists(st.sampled_from(["1", "a:1", "a:1#2", "a:#1", ""]), min_size=1, max_size=5), max_size=3))
def test_output_ids_are_unique_whatever_the_input_ids(batches):
    result = run_files(*(file([{"id": one, "text": "It rained."} for one in ids], "a.json") for ids in batches))
    document = output(result)
    ids = document["singleton_claims"] + [
        i for group in document["canonical_claims"] for i in group["source_claim_ids"]
    ]
    assert len(set(ids)) == sum(map(len, batches))


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda d: d["singleton_claims"].append("c0"), "exactly one place"),
        (lambda d: d["singleton_claims"].pop(), "exactly one place"),
        (lambda d: d["canonical_claims"].append(d["canonical_claims"][0]), "share a canonical id"),
        (lambda d: d["duplicate_mappings"][0].update(original_claim_id="c0"), "maps to itself"),
        (lambda d: d["duplicate_mappings"].clear(), "do not match"),
        (lambda d: d["merge_statistics"].update(singleton_claim_count=9), "do not add up"),
    ],
)
def test_validation_finds_a_spoiled_output(spoil, fault):
    document = output(run(*CLAIMS))
    assert faults(document, IDS) == []
    spoil(document)
    assert fault in " ".join(faults(document, IDS))


def test_an_outcome_that_loses_a_claim_is_not_written():
    result = run(*CLAIMS)
    clusters = list(result.clusters())
    result.clusters = lambda: iter(clusters[:-1])
    with pytest.raises(InvalidOutput):
        KIND.writer.exports[0].write(result)
    assert "failed validation" in KIND.writer.log_extras(result)["stats"]["validation"]


def test_the_log_has_batches_ratio_validation_retries_and_latency():
    result = run_files(file(batch(*CLAIMS), "may.json"))
    result.run.facts["judging"] = {"retries": 3, "seconds": 1.5}
    assert KIND.writer.log_extras(result) == {
        "batch_sizes": [{"id": 1, "name": "may", "size": 4}],
        "stats": {
            "merge_ratio": 0.25,
            "validation": "passed",
            "retries": 3,
            "latency_seconds": result.run.seconds,
            "judge_latency_seconds": 1.5,
        },
    }


def test_an_odd_merge_ratio_is_warned_of():
    assert "above 0.9" in KIND.writer.warnings(run(*["It rained."] * 11))[0]
    assert KIND.writer.warnings(run(*["It rained."] * 10)) == []
    assert "below 0.05" in KIND.writer.warnings(run("It rained.", "Oil fell.", expect_duplicates=True))[0]
    assert KIND.writer.warnings(run("It rained.", "Oil fell.")) == []


def propagated(verdicts, name="verdicts.json"):
    return json.loads(b"".join(propagate(file(output(run(*CLAIMS))), file(verdicts, name))))


def test_a_verdict_is_copied_to_every_duplicate_and_the_rest_are_listed():
    canonical_id = output(run(*CLAIMS))["canonical_claims"][0]["canonical_id"]
    alone = output(run(*CLAIMS))["singleton_canonical_ids"]["c2"]
    verdict = {"verdict": "false", "evidence": [{"url": "https://example.org"}]}
    given_for = [{"canonical_id": canonical_id, **verdict}, {"claim_id": "c2", "verdict": "true"}, {"id": "zz"}]
    assert propagated(given_for) == {
        "verdicts": [
            {"claim_id": "c0", "canonical_id": canonical_id, "given_for": canonical_id, **verdict},
            {"claim_id": "c1", "canonical_id": canonical_id, "given_for": canonical_id, **verdict},
            {"claim_id": "c2", "canonical_id": alone, "given_for": "c2", "verdict": "true"},
        ],
        "claims_without_verdict": ["c3"],
        "withheld": [],
        "unknown_ids": ["zz"],
    }


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("verdicts.csv", "Claim ID,verdict\nc0,false\n"),
        ("verdicts.jsonl", '{"claim_id": "c1", "verdict": "false"}\n'),
        ("verdicts.json", {"c0": "false"}),
        ("verdicts.json", {"c0": {"verdict": "false"}}),
    ],
)
def test_verdicts_may_be_a_table_lines_or_an_object_keyed_by_id(name, verdicts):
    copies = propagated(verdicts, name)["verdicts"]
    assert [(copy["claim_id"], copy["verdict"]) for copy in copies] == [("c0", "false"), ("c1", "false")]


@pytest.mark.parametrize(
    ("verdicts", "cause"),
    [
        ([{"id": "c0", "verdict": "true"}, {"id": "c1", "verdict": "false"}], "item 1.*item 2.*different verdicts"),
        ([{"id": "c0", "verdict": "true"}, {"verdict": "false"}], "item 2.*neither"),
        ([{"id": "zz", "verdict": "true"}], "none of its ids"),
    ],
)
def test_verdicts_that_cannot_be_trusted_are_refused(verdicts, cause):
    with pytest.raises(Unreadable, match=f"verdicts.json: .*{cause}"):
        propagated(verdicts)


def test_a_result_that_is_something_else_is_refused():
    with pytest.raises(Unreadable, match="not the output"):
        propagate(file(batch(*CLAIMS)), file([]))


def test_the_dashboard_propagates_as_the_command_does():
    verdicts = [{"claim_id": "c0", "verdict": "true"}]
    assert json.loads(b"".join(KIND.writer.follow_ups[0].apply(run(*CLAIMS), file(verdicts)))) == propagated(verdicts)


BRIDGE = ("The bridge closed.", "The bridge closed in March.", "the bridge closed", "In March, the bridge closed.")


def spread(result, verdicts, name="verdicts.json"):
    found = json.loads(b"".join(propagate(file(output(result)), file(verdicts, name))))
    assert [one["claim_id"] for one in found["withheld"] if one["reason"]] == found["claims_without_verdict"]
    return {copy["claim_id"]: copy["verdict"] for copy in found["verdicts"]}


@pytest.mark.parametrize("verdict", ["false", False, "unverifiable", "mostly true"])
def test_a_general_claim_is_still_to_verify_unless_the_specific_one_is_true(verdict):
    assert spread(run(*BRIDGE), {"c1": verdict}) == {"c1": verdict, "c3": verdict}


@pytest.mark.parametrize("verdict", ["true", True, "Correct", "SUPPORTED", "confirmed", "verified"])
def test_a_true_verdict_passes_to_the_general_claim_but_never_from_it(verdict):
    assert spread(run(*BRIDGE), {"c1": verdict}) == dict.fromkeys(IDS, verdict)
    assert spread(run(*BRIDGE), {"c0": verdict}) == {"c0": verdict, "c2": verdict}


def test_a_general_claim_may_have_a_verdict_of_its_own():
    assert list(spread(run(*BRIDGE), {"c1": "false", "c2": "true"}).values()) == ["true", "false"] * 2


@pytest.mark.parametrize(
    ("other", "gets_it"), [("The crossing was shut in March.", True), ("The crossing was shut.", False)]
)
def test_a_fold_that_a_person_made_is_told_from_a_paraphrase(other, gets_it):
    result = run(BRIDGE[1], other)
    result.override([Override("same", 1, 2)])
    assert ("c1" in spread(result, {"c0": "false"})) is gets_it


def test_the_list_to_verify_has_each_claim_once_and_comes_back_with_verdicts():
    claims = batch(*BRIDGE, "=He left.", "=He left.")
    result = run_files(file([claim | {"source": "ab"[n % 2] if n > 3 else "a"} for n, claim in enumerate(claims)]))
    listed, table = (b"".join(export.write(result)) for export in KIND.writer.exports[1:])
    group, *alone = json.loads(listed)
    assert group["canonical_id"] == output(result)["canonical_claims"][0]["canonical_id"]
    assert (group["claim_text"], group["member_claim_ids"]) == (BRIDGE[3], IDS)
    assert group["general_claim_ids"] == ["c0", "c2"]
    assert [(one["member_claim_ids"], one["source_reference"]) for one in alone] == [(["c4"], "a"), (["c5"], "b")]
    assert alone[0]["canonical_id"] != alone[1]["canonical_id"]

    rows = list(csv.reader(io.StringIO(table.decode("utf-8-sig"))))
    assert (rows[1][4], rows[2][1]) == ("c0; c1; c2; c3", "'=He left.")
    filled = io.StringIO()
    csv.writer(filled).writerows([*row, said] for row, said in zip(rows, ("verdict", "true", "false", ""), strict=True))
    found = json.loads(b"".join(propagate(file(output(result)), file(filled.getvalue(), "checked.csv"))))
    assert [copy["verdict"] for copy in found["verdicts"]] == ["true"] * 4 + ["false"]
    assert ("claim_text" in found["verdicts"][0], found["claims_without_verdict"]) == (False, ["c5"])


def test_the_page_on_claims_names_every_rule_and_setting():
    page = (Path(__file__).parents[2] / "docs" / "claims.md").read_text(encoding="utf-8")
    assert [
        name for name in (*KIND.matcher.rules, *(one.option for one in KIND.settings)) if f"`{name}`" not in page
    ] == []
