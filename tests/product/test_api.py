import json

import pytest

import twinsift
from tests.samples import as_json, paper, unsure_pair


def test_the_public_names_are_these_and_no_others():
    assert twinsift.__all__ == ["InputError", "Library", "Result", "__version__", "deduplicate", "read"]


def test_files_and_lists_are_read_deduplicated_and_exported(tmp_path):
    (tmp_path / "scopus.json").write_bytes(as_json([paper(0), 7]))
    library = twinsift.read(tmp_path / "scopus.json", [paper(0), *unsure_pair()])
    assert [record["year"] for record in library.records] == ["2010", "2010", "2014", "2015"]
    assert [problem.startswith("scopus.json, ") for problem in library.problems] == [True]

    result = twinsift.deduplicate(library, prefer_source="batch2")
    assert (result.clusters, result.review) == ([[0, 1], [2], [3]], [(2, 3)])
    assert json.loads(result.export())[0]["sources"] == ["batch2", "scopus"]
    for file, name in (("mine.ris", "merged_results.ris"), ("dedup_log.json", "dedup_log.json")):
        result.save(tmp_path / "out" / file)
        assert (tmp_path / "out" / file).read_bytes() == result.export(name)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: twinsift.read("gone.ris"), "gone.ris"),
        (lambda: twinsift.read(["a.ris", "b.ris"]), r"read\(\*paths\)"),
        (lambda: twinsift.read([{"title": {1, 2}}]), "JSON cannot"),
        (lambda: twinsift.read(kind="poems"), "The kinds are"),
        (lambda: twinsift.deduplicate(twinsift.read(), colour="red"), "Unknown setting"),
        (lambda: twinsift.deduplicate(twinsift.read(), versions="all"), "must be one of"),
        (lambda: twinsift.deduplicate(twinsift.read()).export("x.pdf"), "The outputs are"),
    ],
)
def test_a_mistake_raises_an_input_error_that_says_what_to_do(call, message):
    with pytest.raises(twinsift.InputError, match=message):
        call()
