from pathlib import Path

import pytest

from tests.findings.findings import finding, read, run
from webapp.kinds.findings import KIND

ALLOWED = {"same": {"merge"}, "unsure": {"merge", "review"}, "different": {"review", "separate"}}


def labelled_pairs():
    for block in Path(__file__).with_name("finding_pairs.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]:
        heading, *rows = block.splitlines()
        label, apart = heading.split()
        places = [("model-00-aa", 40), ("model-01-bb", 44) if apart == "near" else ("results-03-cc", 600)]
        findings = {}
        for row, (chunk, line) in zip(rows, places, strict=True):
            spotter, title, quote, description = row.split(" | ")
            findings[f"chunks/{chunk}/{spotter}"] = finding(title, line, quote, description, spotter)
        yield pytest.param(label, findings, id=" / ".join(row.split(" | ")[1] for row in rows))


PAIRS = list(labelled_pairs())


@pytest.mark.parametrize(("label", "findings"), PAIRS)
def test_findings_merge_only_when_problem_and_subject_are_the_same(label, findings):
    counts = run(findings).counts
    assert ("merge" if counts.clusters == 1 else "review" if counts.awaiting_review else "separate") in ALLOWED[label]


def test_the_order_of_a_pair_does_not_matter():
    for pair in PAIRS:
        a, b = (KIND.prepare(record.data) for record in read(pair.values[1]).records)
        assert KIND.compare(a, b, {})[:3] == KIND.compare(b, a, {})[:3], pair.id
        assert bool(KIND.conflict(a, b, {})) == bool(KIND.conflict(b, a, {})), pair.id
        assert KIND.compare(a, b, {}).rule in KIND.rules


def test_the_manual_names_every_rule():
    manual = (Path(__file__).parents[2] / "docs/findings.md").read_text(encoding="utf-8")
    assert [rule for rule in KIND.rules if f"`{rule}`" not in manual] == []
