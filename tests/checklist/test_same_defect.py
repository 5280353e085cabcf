import re
from pathlib import Path

import pytest

from tests.checklist.items import item, run, verdict
from webapp.kinds.checklist import KIND

ALLOWED = {"same": {"merge"}, "unsure": {"merge", "review"}, "different": {"review", "separate"}}
LINES = Path(__file__).with_name("claim_pairs.txt").read_text(encoding="utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize(("label", "one", "other"), PAIRS)
def test_claims_merge_only_when_they_describe_the_same_defect(label, one, other):
    assert verdict(run([item(one), item(other)])) in ALLOWED[label]


def test_the_order_of_a_pair_does_not_matter():
    for _, *claims in PAIRS:
        a, b = (KIND.prepare(item(claim)) for claim in claims)
        assert KIND.compare(a, b, {})[:3] == KIND.compare(b, a, {})[:3], claims
        assert bool(KIND.conflict(a, b, {})) == bool(KIND.conflict(b, a, {})), claims
        assert KIND.compare(a, b, {}).rule in KIND.rules


def test_the_manual_names_every_rule_and_its_examples_hold():
    manual = (Path(__file__).parents[2] / "docs/checklist.md").read_text(encoding="utf-8")
    assert [rule for rule in KIND.rules if f"`{rule}`" not in manual] == []
    examples = re.findall(r"^\| ([^|]+) \| (Merge|Review|Separate) \|$", manual, re.MULTILINE)
    first = item("get() returns None when the key has expired")
    assert examples == [(claim, verdict(run([first, item(claim)])).title()) for claim, _ in examples] != []
