import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twinsift
from tests.findings.findings import finding, write_folder
from tests.samples import as_json, paper, unsure_pair
from webapp.audit.verify import verify
from webapp.cli.main import twinsift as command
from webapp.formats.types import InputFile
from webapp.kinds.claims import semantic

TEXTS = ["Fares rose 12%.", "The mill closed.", "fares rose by twelve percent", "The mill closed down."]
CLAIMS = [{"id": n, "text": text} for n, text in enumerate(TEXTS)]


def claims(*sources, **options):
    return twinsift.deduplicate(*sources, **{"kind": "claims", "local_models": "off"} | options)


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
        (lambda: twinsift.read([__file__], kind="claims"), r"read\(\*paths\)"),
        (lambda: twinsift.read("The mill closed.", kind="claims"), "put them in a list"),
        (lambda: twinsift.read({"title": ["A", "B"], "year": [1, 2]}), "make a DataFrame"),
        (lambda: twinsift.read([[paper(0)]]), "is a list, not a dictionary"),
        (lambda: claims(CLAIMS, columns={"Said": "claim_text"}), "no column 'Said'. The columns are: 'id', 'text'"),
        (lambda: twinsift.read(7), "must be a list"),
        (lambda: claims(TEXTS, screened=CLAIMS), "Only papers"),
        (lambda: claims(TEXTS, must_agree={"doc": 1}), "must be a list of names"),
        (lambda: claims(twinsift.read(CLAIMS, kind="claims"), CLAIMS), "read already"),
        (lambda: claims(TEXTS).decide([(1, 3, "yes")]), "'same' or 'different'"),
        (lambda: claims(TEXTS).decide([(1, -1, "same")]), "not the index"),
        (lambda: claims([*TEXTS, None]).decide([(1, 4, "same")]), "not the index"),
        (lambda: claims(TEXTS).decide([{"a": 1, "b": 3}]), "with those keys"),
        (lambda: claims(TEXTS).apply_verdicts([(1, 3, "yes"), (3, 1, "no")]), "contradict"),
        (lambda: twinsift.deduplicate([paper(0)]).propagate({}), "among claims"),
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
    assert [library.records[row]["extra"]["0"] for row in (0, 2, 3)] == [[0.5], "2024-01-02", "2024Q1"]
    with pytest.raises(twinsift.InputError, match="two columns called 'id'"):
        twinsift.read(frame[["id", "id"]])


def test_years_that_pandas_made_floats_or_timestamps_are_years():
    pandas = pytest.importorskip("pandas")
    for years in ([2010.0, np.nan], pandas.to_datetime(["2010-03-04", None])):
        frame = pandas.DataFrame({"Title": ["Mud", "Sand"], "Year": years})
        assert [record["year"] for record in twinsift.read(frame).records] == ["2010", ""]


@pytest.mark.parametrize(
    "source",
    [
        lambda pandas: TEXTS,
        lambda pandas: iter(TEXTS),
        lambda pandas: np.array(TEXTS),
        lambda pandas: pandas.Series(TEXTS, index=list("wxyz")),
        lambda pandas: pandas.Series(CLAIMS),
        lambda pandas: {"claims": TEXTS},
        lambda pandas: {"batch_id": "b7", "claims": pandas.DataFrame(CLAIMS)},
        lambda pandas: json.dumps(CLAIMS),
        lambda pandas: pandas.DataFrame(CLAIMS).to_csv(index=False),
        lambda pandas: io.StringIO(json.dumps({"claims": CLAIMS})),
        lambda pandas: io.BytesIO(json.dumps(CLAIMS).encode("utf-16")),
    ],
)
def test_deduplicate_takes_claims_in_any_form(source):
    result = claims(source(pytest.importorskip("pandas")))
    assert (result.labels, result.review, result.library.problems) == ([0, 1, 0, 2], [(1, 3)], [])
    assert result.to_verify[0]["member_claim_ids"] == ["0", "2"]


def test_a_wrapper_shows_the_kind_and_gives_its_ids():
    result = twinsift.deduplicate({"batch_id": "b7", "claims": CLAIMS}, local_models="off")
    assert json.loads(result.export())["batch_id"] == "b7"


def test_an_open_file_is_read_and_never_replaced(tmp_path):
    (tmp_path / "in.json").write_bytes(as_json([paper(0), paper(0)]))
    with (tmp_path / "in.json").open(encoding="utf-8") as file:
        result = twinsift.deduplicate(file)
    assert result.clusters == [[0, 1]]
    with pytest.raises(twinsift.InputError, match="is an input"):
        result.save(tmp_path / "in.json")


def test_a_review_folder_or_its_repository_is_read(tmp_path):
    write_folder(tmp_path / ".review", {"holistic/a": finding(), "holistic/b": finding(line=600)})
    assert [twinsift.deduplicate(path).clusters for path in (tmp_path, str(tmp_path / ".review"))] == [[[0, 1]]] * 2


def test_every_index_is_the_frames_row_though_one_cannot_be_read():
    frame = pytest.importorskip("pandas").DataFrame({"id": range(5), "text": [None, *TEXTS]})
    for source in (frame, frame["text"]):
        result = claims(source)
        assert (result.clusters, result.review) == ([[1, 3], [2], [4]], [(2, 4)])
        assert {frozenset((one["a"], one["b"])) for one in result.decisions} == {frozenset((1, 3)), frozenset((2, 4))}
        assert [record and record["claim_text"] for record in result.library.records] == [None, *TEXTS]
        (row,) = result.review_rows
        assert (row["claim_text_a"], row["claim_text_b"]) == (frame["text"][row["a"]], frame["text"][row["b"]])
        assert "1 record could not be read" in result.notes[-1]


def test_fields_that_must_agree_are_obeyed_as_a_list():
    rows = [{"id": doc, "text": "Fares rose.", "doc": doc} for doc in "ab"]
    assert claims(rows, must_agree=["doc"]).clusters == [[0], [1]]


def test_a_result_without_the_models_leads_with_that_wherever_it_is_shown(monkeypatch):
    monkeypatch.setattr(semantic, "find_spec", lambda name: None)
    with pytest.warns(UserWarning, match="without the local language models.*semantic"):
        result = twinsift.deduplicate([*TEXTS, "<b>Oil</b> fell.", "<b>Oil</b> fell"], kind="claims")
    note, summary = repr(result).splitlines()
    assert (note, summary) == (
        f"Note: {result.notes[0]}",
        "<twinsift.Result: 6 claims, 2 merged, 4 left, 1 pair to review>",
    )
    html = result._repr_html_()
    assert html.index("without the local") < html.index("&lt;b&gt;Oil") < html.index("The mill closed down.")
    assert "<b>" not in html


def verified(result, folder):
    result.save(folder / "dedup_log.json")
    return command(["verify", str(folder / "dedup_log.json")]) == 0


def test_decisions_and_verdicts_give_a_new_result_whose_log_verifies(tmp_path):
    first = claims(TEXTS)
    judged = first.apply_verdicts([row | {"decision": "yes"} for row in first.review_rows], model="mine")
    assert (judged.clusters, judged.stats["removed_by"]) == ([[0, 2], [1, 3]], {"rule": 1, "model": 1, "person": 0})
    assert first.apply_verdicts([{"a": 1, "b": 3, "decision": "yes", "confidence": "low"}]).review == [(1, 3)]

    decided = judged.decide([{"a": 3, "b": 1, "verdict": "Different", "note": "Two mills."}, (0, 2, "same")], who="Ann")
    assert (decided.clusters, decided.review) == ([[0, 2], [1], [3]], [])
    assert decided.stats["removed_by"] == {"rule": 1, "model": 0, "person": 0}
    assert decided.decisions[1]["reason"] == "Ann marked them as different. Note: Two mills."
    assert decided.apply_verdicts([(1, 3, True)]).clusters == decided.clusters

    rejoined = decided.decide([(0, 1, "same")]).decide([(2, 3, "same")])
    assert rejoined.clusters == [[0, 1, 2, 3]]
    assert all(verified(result, tmp_path) for result in (judged, decided, rejoined))
    assert (first.clusters, json.loads(first.export("dedup_log.json")).get("judged")) == ([[0, 2], [1], [3]], None)


def test_review_rows_come_back_as_a_frame_with_some_left_blank():
    pandas = pytest.importorskip("pandas")
    result = claims([*TEXTS, "Oil fell in June.", "Oil fell sharply in June."])
    rows = pandas.DataFrame(sorted(result.review_rows, key=lambda row: row["a"]))
    rows["verdict"] = ["same", None]
    assert result.decide(rows).review == [(4, 5)]


def test_screened_and_known_papers_follow_the_sources_rows(tmp_path):
    (tmp_path / "old.json").write_bytes(as_json([paper(0)]))
    result = twinsift.deduplicate([paper(0), paper(1)], screened=[tmp_path / "old.json"], known=[paper(1), paper(2)])
    assert (result.labels, result.clusters, result.missed) == ([0, 1], [[0, 2], [1, 3]], [4])
    assert (result.fates, result.stats["clusters"]) == (["screened before", "to screen"], 2)
    assert [one["title"] for one in json.loads(result.export("new_records.json"))] == [paper(1)["title"]]
    assert verified(result, tmp_path)


def test_verdicts_are_propagated_from_objects_or_a_file(tmp_path):
    result = claims(["The bridge closed.", "The bridge closed in March.", "In March the bridge closed"])
    checked = [claim | {"verdict": "false"} for claim in result.to_verify]
    Path(tmp_path, "checked.json").write_text(json.dumps(checked), encoding="utf-8")
    for verdicts in (checked, {1: "false"}, tmp_path / "checked.json"):
        spread = result.propagate(verdicts)
        assert ([one["claim_id"] for one in spread["verdicts"]], spread["claims_without_verdict"]) == (
            ["1", "2"],
            ["0"],
        )


PAIRS = st.lists(st.integers(0, 5), min_size=2, max_size=2, unique=True)


@settings(max_examples=40)
@given(st.lists(st.tuples(PAIRS, st.sampled_from(["same", "different"]), st.booleans()), max_size=6))
def test_a_persons_newest_decision_holds_and_the_counts_add_up_whatever_came_before(steps):
    result = claims([*TEXTS, TEXTS[0], TEXTS[1]])
    for (a, b), verdict, by_person in steps:
        if by_person:
            result = result.decide([(a, b, verdict)])
            assert (result.labels[a] == result.labels[b]) == (verdict == "same")
        else:
            result = result.apply_verdicts([(a, b, verdict == "same")])
    assert sum(result.stats["removed_by"].values()) == 6 - len(result.clusters) == 6 - len(result.to_verify)
    assert verify(InputFile("log.json", io.BytesIO(result.export("dedup_log.json")))).differences == []


def test_setting_aside_gives_a_new_result_whose_exports_and_log_agree():
    result = twinsift.deduplicate([paper(0, year="2001"), paper(1, year="2020"), paper(2, year="")])
    aside = result.set_aside("year=..2009&reason=Too old")
    assert (result.fates, aside.fates) == (["to screen"] * 3, ["set aside", "to screen", "to screen"])
    assert [len(json.loads(one.export())) for one in (result, aside)] == [3, 2]
    assert aside.export("set_aside.ris").count(b"Too old") == aside.stats["set_aside"] == 1
    assert json.loads(aside.export("dedup_log.json"))["set_aside"]["rules"][0]["reason"] == "Too old"
    assert json.loads(result.export("dedup_log.json"))["set_aside"] == {"rules": [], "papers": []}
    with pytest.raises(twinsift.InputError, match="no filter to set papers aside by"):
        result.set_aside("old")


@pytest.mark.parametrize(
    "record",
    [
        "PMID- 90000002\nTI  - Marsh loss\nLA  - spa\nLA  - eng\n",
        "TY  - JOUR\nTI  - Marsh loss\nLA  - Spanish\nLA  - English\nER  - \n",
    ],
)
def test_a_paper_whose_second_language_is_wanted_is_not_set_aside(record):
    result = twinsift.deduplicate(record).set_aside("not_language=English")
    assert result.fates == ["to screen"]
    assert json.loads(result.export())[0]["language"] == "English; Spanish"
