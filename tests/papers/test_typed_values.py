"""Typed values in a stored project, and the list that shows them."""

import pytest

from tests.papers.making import TITLE, article, preprint, unrelated
from tests.store.bench import Bench
from webapp.batch.outputs import exports
from webapp.engine.types import SAME_STUDY
from webapp.kinds.papers import KIND
from webapp.store import listing
from webapp.store.filtering import Filter
from webapp.store.folder import Store
from webapp.store.history import edits, overrides, searches


@pytest.fixture
def bench(tmp_path):
    store = Store.open(tmp_path)
    one = Bench(store)
    one.add([article(), unrelated()])
    yield one
    store.database.close()


def listed(bench, **wanted):
    page = bench.see(lambda outcome: listing.page(outcome, Filter(**wanted), "input", 1))
    return [listed.summary.title for listed in page.clusters]


def test_a_typed_value_is_listed_searched_and_filtered_until_it_is_undone(bench):
    before, its_id = bench.derived(), bench.json()[0]["twinsift_id"]
    typed = [bench.do(overrides.type_values, 1, one) for one in ({"title": "Marées et dégâts"}, {"year": "1999"})]
    assert listed(bench, query="okafor maree") == listed(bench, year="1999") == ["Marées et dégâts"]
    assert listed(bench, query="haddad maree") == listed(bench, state="merged") == []
    assert bench.json()[0]["twinsift_id"] == its_id
    for action in typed:
        bench.undo(action)
    assert (listed(bench, query="maree"), listed(bench, year="2021")) == ([], [TITLE])
    assert bench.derived() == before


def test_a_typed_value_outlives_a_later_upload_and_yields_to_a_later_pick(bench):
    bench.do(overrides.type_values, 1, {"year": "1999"})
    bench.add([preprint()], "later.json")
    assert (bench.json()[0]["year"], bench.differences()) == ("1999", [])
    bench.do(overrides.pick, 3, "year")
    assert bench.json()[0]["year"] == "2019"


def test_a_filtered_export_names_the_report_that_a_person_linked(bench):
    bench.do(overrides.decide_pair, 1, 2, False, SAME_STUDY)
    export = exports(KIND)["merged_results.ris"]
    ris = bench.see(lambda outcome: b"".join(listing.write(export, outcome, Filter(year="2021")))).decode()
    assert ris.count("TY  - ") == 1
    assert f"N1  - Related reports: other report of the same study: {unrelated()['title']} (2018)" in ris


def test_the_ranking_of_sources_survives_a_rename(bench):
    bench.add([article(issue="2")], "fuller.json")
    bench.edit(edits.change_settings, {"source_ranking": ["batch", "fuller"]})
    bench.edit(searches.move, [1], "MEDLINE")
    assert bench.json()[0]["sources"] == ["MEDLINE", "fuller"]
