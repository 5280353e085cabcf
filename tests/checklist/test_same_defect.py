import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

from tests.checklist.items import groups, item, output, run, verdict
from webapp.judges.pairs import of_run
from webapp.kinds.checklist import KIND

LINES = Path(__file__).with_name("claim_pairs.txt").read_text(encoding="utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if line and not line.startswith("#")]


@pytest.mark.slow
@pytest.mark.parametrize("place", [{}, {"source_line": 7}], ids=["no line", "one line"])
def test_different_claims_never_merge_and_rewordings_merge_or_go_to_review(place):
    found = defaultdict(list)
    for label, *claims in PAIRS:
        found[label, verdict(run([item(claim, **place) for claim in claims]))].append(claims)
    assert found["different", "merge"] == found["same", "separate"] == []
    assert len(found["same", "merge"]) >= (24 if place else 20)


SHORT = "export() writes the monthly report"


@pytest.mark.parametrize(
    "rest", [" and mails it", ", then mails it", "; it is mailed", ". It is mailed", " (mailed too)", " before mailing"]
)
@pytest.mark.parametrize("place", [{}, {"source_line": 7}])
def test_a_second_point_goes_to_review(rest, place):
    assert verdict(run([item(SHORT, **place), item(SHORT + rest, **place)])) == "review"


def test_a_point_after_an_aside_still_counts():
    assert verdict(run([item(SHORT), item(f"{SHORT} instead of a summary and mails it")])) == "review"


def test_a_detail_merges_only_where_the_claim_that_has_it_is_kept():
    claims = SHORT, f"{SHORT} atomically"
    assert verdict(run([item(claim) for claim in claims])) == "review"
    assert [kept["claim"] for kept in output(run([item(claim, source_line=7) for claim in claims]))] == [claims[1]]


def test_a_prefix_that_many_claims_have_is_no_subject():
    claims = ["the menu opens", "fines are rounded", "logs rotate weekly", "a loan can be renewed", "covers are cached"]
    outcome = run([item(f"AC: {claim}") for claim in claims])
    assert (outcome.counts.account.papers, outcome.counts.awaiting_review) == (5, 0)


def test_a_restatement_in_another_file_is_put_to_judges():
    claims = {
        "docs/loans.md": "The guide says that renew_loan refuses a book with an open reservation.",
        "src/loans.py": "renew_loan checks for an open reservation on the book, and refuses if it finds one.",
        "src/fines.py": "Fines are rounded to whole cents.",
    }
    outcome = run([item(claim, source_file=file) for file, claim in claims.items()])
    assert [sorted(pair) for pair in of_run(outcome, "unsure")] == [[1, 2]]


def test_claims_of_one_pattern_about_different_files_are_not_asked_about():
    outcome = run([item(f"{name} has a licence header", source_file=name) for name in ("a/x-1.py", "a/y-1.py")])
    assert verdict(outcome) == "separate"


def test_the_order_of_a_pair_does_not_matter():
    for _, *claims in PAIRS:
        a, b = (KIND.matcher.prepare(item(claim)) for claim in claims)
        assert KIND.matcher.compare(a, b, {})[:3] == KIND.matcher.compare(b, a, {})[:3], claims
        assert bool(KIND.matcher.conflict(a, b, {})) == bool(KIND.matcher.conflict(b, a, {})), claims
        assert KIND.matcher.compare(a, b, {}).rule in KIND.matcher.rules


def test_the_manual_names_every_rule_and_its_examples_hold():
    manual = (Path(__file__).parents[2] / "docs/checklist.md").read_text(encoding="utf-8")
    assert [rule for rule in KIND.matcher.rules if f"`{rule}`" not in manual] == []
    examples = re.findall(r"^\| ([^|]+) \| (Merge|Review|Separate) \|$", manual, re.MULTILINE)
    first = item("get() returns None when the key has expired")
    assert examples == [(claim, verdict(run([first, item(claim)])).title()) for claim, _ in examples] != []


CASES = [
    pytest.param(case, id=case["name"])
    for name in ("checklist", "checklist-more", "checklist-edges")
    for case in json.loads((Path(__file__).parent / f"cases/{name}.json").read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("case", CASES)
def test_the_cases_give_their_groups(case):
    outcome = run(case["records"])
    assert groups(outcome) == case["groups"] or (case.get("or_review") and verdict(outcome) == "review")
    assert outcome.counts.awaiting_review >= len(case.get("review", []))


@pytest.mark.parametrize("rest", [" template", "'s footer", " field", " method", " of the branch", " index page"])
@pytest.mark.parametrize("place", [{}, {"source_line": 7}])
def test_one_more_noun_may_be_another_subject(rest, place):
    assert verdict(run([item(SHORT, **place), item(SHORT + rest, **place)])) == "review"


def probing(file="src/queue.py", string="limit = 3"):
    return {"lite_probe": {"kind": "string_present", "string": string, "file": file}}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (probing("src/a.py"), probing("src/b.py"), "separate"),
        (probing("src/a.py"), probing("./src/a.py"), "merge"),
        (probing(), probing(file=None), "merge"),
        (probing(), probing(string="limit = 30"), "review"),
        ({"verify_against": "charge() in pay.py"}, {"verify_against": "send() in mail.py"}, "separate"),
        ({"verify_against": "charge() in pay.py"}, {"verify_against": "refund() in pay.py"}, "review"),
        ({"verify_against": "the billing schema"}, {"verify_against": "the mail schema"}, "review"),
        ({"verify_against": ["a.py", "b.py"]}, {"verify_against": ["a.py", "c.py"]}, "review"),
        ({"verify_against": "charge() in pay.py"}, {"verify_against": "pay.py: charge()"}, "merge"),
    ],
)
def test_one_sentence_with_two_targets_is_two_checks(first, second, expected):
    assert verdict(run([item(**first), item(**second)])) == expected
    # Nor does an item with no target tie them together.
    assert len(groups(run([item(**first), item(), item(**second)]))) == (1 if expected == "merge" else 2)


def test_the_kept_item_takes_an_authored_members_provenance_and_excerpt():
    authored = item(claim_signature="s", claim_provenance="source_authored", source_excerpt="# never None")
    longer = item(f"{SHORT} at length, and more", claim_signature="s", source_line=3, source_excerpt="x = 1")
    (kept,) = output(run([authored, longer | {"claim_provenance": "generated_paraphrase"}]))
    assert kept["claim"] == longer["claim"]
    assert (kept["claim_provenance"], kept["source_excerpt"]) == ("source_authored", "# never None")
