import json

import numpy as np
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


def test_a_result_has_labels_merged_records_and_decisions_as_plain_objects():
    library = twinsift.read([paper(1), paper(0, abstract="Mud stores carbon."), paper(0, volume="4"), *unsure_pair()])
    result = twinsift.deduplicate(library)
    assert result.labels == [0, 1, 1, 2, 3]
    assert (result.merged[1]["abstract"], result.merged[1]["volume"]) == ("Mud stores carbon.", "4")
    decided = {(one["verdict"], *sorted((one["a"], one["b"]))) for one in json.loads(json.dumps(result.decisions))}
    assert decided == {("merge", 1, 2), ("review", 3, 4)}
    result.merged[0]["title"] = "Changed"
    assert library.records[0]["title"] == paper(1)["title"]


def test_a_data_frame_is_read_with_its_own_types_and_each_row_gets_a_label():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {
            "id": np.array([7, 8, 9, 10]),
            "Said": ["The mill closed yesterday.", None, "The mill closed on 4 May 2024.", "Oil fell."],
            "date": pandas.to_datetime(["2024-05-05", "2024-05-06", None, None]),
            "votes": pandas.array([1, 2, None, 4], dtype="Int64"),
            0: [np.array([0.5], dtype=np.float32), np.nan, np.datetime64("2024-01-02", "ns"), pandas.Period("2024Q1")],
        },
        index=list("wxyz"),
    )
    library = twinsift.read(frame, frame.tail(1), kind="claims", columns={"Said": "claim_text"})
    assert twinsift.deduplicate(library, local_models="off").labels == [0, None, 0, 1, 1]
    assert (library.records[0]["claim_id"], library.records[0]["date"]) == ("7", "2024-05-05")
    assert [record["extra"]["0"] for record in library.records[:3]] == [[0.5], "2024-01-02", "2024Q1"]
    with pytest.raises(twinsift.InputError, match="two columns called 'id'"):
        twinsift.read(frame[["id", "id"]])


def test_years_that_pandas_made_floats_or_timestamps_are_years():
    pandas = pytest.importorskip("pandas")
    for years in ([2010.0, np.nan], pandas.to_datetime(["2010-03-04", None])):
        frame = pandas.DataFrame({"Title": ["Mud", "Sand"], "Year": years})
        assert [record["year"] for record in twinsift.read(frame).records] == ["2010", ""]
