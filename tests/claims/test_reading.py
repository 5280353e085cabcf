import json

import pytest

from tests.claims.running import file, read
from webapp.batch.intake import plainly_holds
from webapp.formats.types import UnknownColumns, Unreadable
from webapp.kinds.claims import KIND

CLAIM = {"claim_id": "7", "claim_text": "Fares rose.", "source_reference": "Courier", "date": "2024-05-04"}
FORMS = {
    "array.json": json.dumps([CLAIM]),
    "wrapped.json": json.dumps({"claims": [CLAIM]}),
    "lines.jsonl": json.dumps(CLAIM) + "\n",
    "short.json": '[{"id": 7, "text": "Fares rose.", "source": "Courier", "date": "2024-05-04"}]',
    "camel.json": '[{"claimId": 7.0, "claimText": "Fares rose.", "sourceRef": "Courier", "Date": "2024-05-04"}]',
    "table.csv": "Claim ID;Claim;Source;Date\r\n7;Fares rose.;Courier;2024-05-04\r\n",
    "titled.tsv": "Claims of May\n\nclaim_id\tclaim_text\tsource\tdate\n7\tFares rose.\tCourier\t2024-05-04\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_claim_is_recognised_and_reads_the_same(name):
    assert plainly_holds(KIND, file(FORMS[name], name))
    (record,) = read(file(FORMS[name], name)).records
    assert (record.input_id, record.data) == ("7", CLAIM)


@pytest.mark.parametrize(
    "other",
    [
        [{"id": "VC-1", "category": "api", "claim": "It returns a list.", "source_file": "a.py"}],
        [{"id": "VC-1", "category": "api", "claim": "It returns a list."}],
        [{"id": "1", "title": "On mills", "text": "Full text", "year": 2020}],
        "id,title,year\n1,On mills,2020\n",
        "TY  - JOUR\nTI  - A claim\nER  - \n",
        "",
    ],
)
def test_other_kinds_are_not_taken_for_claims(other):
    assert not plainly_holds(KIND, file(other))


def test_other_fields_are_kept():
    (record,) = read(file([CLAIM | {"speaker": {"name": "Okafor"}}])).records
    assert record.data["extra"] == {"speaker": {"name": "Okafor"}}


def test_a_malformed_item_is_reported_by_place_and_cause_and_the_rest_are_read():
    inputs = read(file([CLAIM, 5, {"claim_id": "a"}, {"claim_id": "b", "claim_text": ["x"]}, {"text": "It rained."}]))
    assert [record.input_id for record in inputs.records] == ["7", None]
    problems = inputs.batches[0].problems
    assert [problem.skipped for problem in problems] == [True, True, True, False]
    for n, (problem, cause) in enumerate(
        zip(problems, ("object", "no claim_text", "not text", "no claim_id"), strict=True), 2
    ):
        assert f"item {n}" in problem.place
        assert cause in problem.message


def test_an_ambiguous_date_is_reported_only_where_it_matters():
    claims = [{"id": n, "text": text, "date": "01/02/2024"} for n, text in enumerate(("It shut.", "It shut today."))]
    (problem,) = read(file(claims)).batches[0].problems
    assert "item 2" in problem.place
    assert "01/02/2024" in problem.message


def test_a_table_with_other_columns_is_read_once_they_are_mapped():
    table = file("Number,Statement\n1,Fares rose.\n", "table.csv")
    with pytest.raises(UnknownColumns):
        list(KIND.reader.read(table, {}).items)
    (entry,) = KIND.reader.read(table, {"Number": "claim_id", "Statement": "claim_text"}).items
    assert entry.data == {"claim_id": "1", "claim_text": "Fares rose."}


def test_json_with_other_keys_is_refused_until_they_are_mapped():
    claims = file([{"Number": 1, "Statement": "Fares rose."}])
    with pytest.raises(UnknownColumns, match="'Statement'"):
        KIND.reader.read(claims, {})
    (entry,) = KIND.reader.read(claims, {"Number": "claim_id", "Statement": "claim_text"}).items
    assert entry.data == {"claim_id": "1", "claim_text": "Fares rose."}
    with pytest.raises(Unreadable, match="not a list of objects"):
        KIND.reader.read(file(["Fares rose."]), {})


def test_a_claim_may_name_the_paper_that_it_comes_from():
    (record,) = read(file([{"id": 1, "claim": "Fares rose.", "title": "On fares", "year": 2020}])).records
    assert record.data["claim_text"] == "Fares rose."
