import json

import pytest

from tests.checklist.items import OTHER, as_file, item, output, run
from webapp.batch.intake import plainly_holds
from webapp.formats.types import Unreadable
from webapp.kinds.checklist import KIND


def problems(outcome):
    return outcome.run.batches[0].problems


def test_a_missing_optional_field_is_no_problem():
    assert problems(run([item(), item(OTHER, source_line=None, lite_probe=None)])) == []


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"id": None}, '"id"'),
        ({"claim": ["a"]}, '"claim"'),
        ({"source_file": {"path": "a.py"}}, '"source_file"'),
        ({"source_line": "near the top"}, '"source_line"'),
        ({"source_line": True}, '"source_line"'),
        ({"source_line": 4, "source_line_end": -1}, '"source_line_end"'),
        ({"lite_probe": "grep"}, '"lite_probe"'),
        ({"lite_probe": {"line_range": [[1], 2]}}, '"line_range"'),
    ],
)
def test_an_item_with_a_faulty_field_is_reported_and_kept(fields, named):
    outcome = run([item(OTHER), item() | fields])
    (problem,) = problems(outcome)
    assert (problem.place, problem.skipped) == ("item 2", False)
    assert named in problem.message
    assert len(output(outcome)) == 2


@pytest.mark.parametrize("damaged", ['"just text"', '{"id": "VC-2", "claim": oops}'])
def test_what_is_no_item_is_reported_and_the_rest_is_read(damaged):
    outcome = run(f"[\n{json.dumps(item())},\n{damaged},\n{json.dumps(item(OTHER))}\n]".encode())
    assert [(problem.place, problem.skipped) for problem in problems(outcome)] == [("item 2", True)]
    assert outcome.counts.account.records == 2


@pytest.mark.parametrize(("content", "cause"), [(b"some notes\n", "not JSON"), ([{"name": "x"}], "not a checklist")])
def test_a_file_that_is_no_checklist_is_refused(content, cause):
    with pytest.raises(Unreadable, match=f"batch.json: .*{cause}"):
        run(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([item()], True),
        ([{"id": "1", "claim": "long " * 20_000, "category": "api", "source_file": "a.py"}], True),
        ([{"claim_signature": "s"}], True),
        ([{"id": "1", "claim": "Rain fell", "category": "weather"}], False),
        ([{"claim_id": "1", "claim_text": "Rain fell", "claim": "x", "category": "a", "source_file": "b.txt"}], False),
        ([{"title": 'On "claim_signature": a study', "year": 2020}], False),
        (b"\xff\x00", False),
    ],
)
def test_only_checklists_are_recognised(content, expected):
    assert plainly_holds(KIND, as_file(content)) is expected


def test_every_field_reads_as_text():
    data = item(source_line=4, source_line_end=9, lite_probe={"string": "x"})
    shown = {field.name: KIND.view.text(data, field.name) for field in KIND.view.fields}
    assert (shown["lines"], shown["lite_probe"], shown["claim_signature"]) == ("4-9", '{"string":"x"}', "")
    assert KIND.view.summary(data).byline == "src/queue.py:4-9"


@pytest.mark.parametrize("wrap", [lambda items: items, lambda items: {"batch": 7, "items": items}])
def test_an_array_of_batches_is_read_and_their_ids_are_told_apart(wrap):
    batches = [wrap([item(), "stray"]), wrap([]), wrap([item(), item(OTHER, id="mine:VC-2")])]
    outcome = run(batches)
    assert [kept["merged_from"] for kept in output(outcome)] == [["batch1:VC-1", "batch3:VC-1"], ["mine:VC-2"]]
    assert [problem.place for problem in problems(outcome)] == ["batch 1, item 2"]
    assert plainly_holds(KIND, as_file(batches))
    assert len(set(output(run(batches, batches))[0]["merged_from"])) == 4
