import json
from collections import Counter

import pytest

from tests.checklist.items import CLAIM, OTHER, REWORDED, item, output, run
from webapp.kinds.checklist import KIND

LITE = {"verification_mode": "lite", "lite_probe": {"kind": "string_present", "string": "None"}}


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        (item(REWORDED), item(source_line=4), 1),
        (item(source_line=4, **LITE), item(REWORDED, source_line=4), 1),
        (item(source_line=4), item(source_line=4, **LITE), 1),
        (item(), item(**LITE | {"verification_mode": "agent"}), 0),
        (item(REWORDED), item(**LITE), 1),
        (item(), item(REWORDED), 0),
        (item(source_line=4), item(source_line=5), 0),
    ],
)
def test_the_kept_item_has_a_line_then_the_longer_claim_then_a_probe_then_came_first(first, second, kept):
    (merged,) = output(run([one | {"n": n, "claim_signature": "s"} for n, one in enumerate((first, second))]))
    assert merged["n"] == kept


def test_kept_items_stand_in_their_own_order_renumbered_and_otherwise_unchanged():
    last = item(REWORDED, id="VC-9", source_line=5, hint={"any": ["thing", 1.5, None]})
    merged = output(run([item(id="VC-7", source_line=4), item(OTHER, id="VC-8"), last]))
    assert merged == [
        item(OTHER, id="VC-1", merged_from=["VC-8"]),
        last | {"id": "VC-2", "merged_from": ["VC-7", "VC-9"]},
    ]
    assert list(merged[1]) == [*last, "merged_from"]


@pytest.mark.parametrize(
    ("names", "ids", "expected"),
    [
        (["a.json", "b.json"], ["VC-1", "VC-1"], ["batch1:VC-1", "batch2:VC-1"]),
        (["batch_7.json", "batch2.json"], ["VC-1", "VC-1"], ["batch7:VC-1", "batch2:VC-1"]),
        (["batch1.json", "batch1.json"], ["VC-1", "VC-1"], ["batch1:VC-1", "batch2:VC-1"]),
        (["a.json", "b.json"], ["batch1:VC-1", "VC-1"], ["batch1:VC-1", "batch2:VC-1"]),
        (["a.json", "b.json"], ["batch2:VC-1", "VC-1"], ["batch2:VC-1", "batch3:VC-1"]),
        (["a.json", "b.json"], [1, None], ["batch1:1", "batch2:ref-2"]),
    ],
)
def test_with_several_files_an_id_without_a_prefix_gets_one(names, ids, expected):
    (merged,) = output(run(*([item(CLAIM, id=id_)] for id_ in ids), names=names))
    assert merged["merged_from"] == expected


def test_no_items_give_an_empty_array():
    assert output(run([])) == []


def test_the_example_has_merges_and_pairs_to_review():
    files = KIND.example
    counts = run(*(file.read_bytes() for file in files), names=[file.name for file in files]).counts
    assert (counts.account.records, counts.account.papers, counts.awaiting_review) == (10, 7, 2)


def test_real_batches_of_distinct_items_stay_whole(shared):
    batches = [json.loads(path.read_bytes()) for path in sorted((shared / "data/checklists").glob("*.json"))]
    merged = output(run(*batches))
    ids = Counter(one["id"] for batch in batches for one in batch)
    assert Counter(id_ for kept in merged for id_ in kept["merged_from"]) == ids
    assert len(merged) == ids.total()
