"""The table of fields is all that merging and the exports need to know of a field."""

import csv
import io

import pytest

from tests.papers.making import article, exported, merged, outcome, preprint
from webapp.kinds.papers.fields import FIELDS, Merge, Tidy

PLAIN_TEXTS = [field for field in FIELDS if field.tidy is Tidy.TEXT and field.merge is Merge.VERSION]


def test_the_columns_of_the_csv_follow_the_table():
    written = exported(outcome({"a.json": [article()]}), "merged_results.csv").decode("utf-8-sig")
    header = next(csv.reader(io.StringIO(written)))
    assert header[: len(FIELDS)] == [field.name for field in FIELDS]


@pytest.mark.parametrize("name", [field.name for field in PLAIN_TEXTS if field.name != "journal"])
def test_a_field_of_the_version_is_filled_from_a_duplicate_but_not_from_a_preprint(name):
    fullest = article(abstract="Marshes shelter the coast.", issue="2", pmid="90000002")
    assert merged(fullest, article(**{name: "Leith"})).data[name] == "Leith"
    assert name not in merged(fullest, preprint(**{name: "Leith"})).data
