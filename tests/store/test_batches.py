import io
import zipfile

import pytest

from tests.samples import as_json, paper, unsure_pair
from webapp.store import batches, changes, listing, originals
from webapp.store.filtering import Filter
from webapp.store.history import overrides, searches


def listed(bench):
    with bench.store.read(bench.id) as project:
        return batches.listed(project)


def found(bench, **wanted):
    page = bench.see(lambda outcome: listing.page(outcome, Filter(**wanted), "input", 1))
    return [row.id for row, _, _ in page.clusters]


def test_an_unreadable_file_is_refused_and_harms_nothing(bench):
    bench.add([paper(0)])
    bench.add(b"%PDF-1.7\n\x00\x01\x02", "paper.pdf")
    bench.add([paper(1)], "more.json")
    assert [(batch.state, bool(batch.error)) for batch in listed(bench)] == [
        ("ready", False),
        ("refused", True),
        ("ready", False),
    ]
    assert bench.clusters() == [[1], [2]]


def test_a_file_of_another_kind_is_named_as_such(bench):
    bench.add([{"claim_id": "c1", "claim_text": "The bridge reopened."}])
    assert listed(bench)[0].error == "it holds claims, not papers."


def test_the_same_bytes_are_stored_once_and_come_back_whole(bench):
    content = as_json([paper(0, abstract="word " * 300_000)] * 2)
    bench.add(content)
    (receipt,) = bench.add(content, "again.json")
    assert (receipt.known, receipt.batch.file, len(listed(bench))) == (True, "batch.json", 1)
    assert bench.see(lambda outcome: b"".join(originals.content(outcome.project, 1))) == content


def test_each_file_in_a_zip_is_a_source(bench):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a/scopus.json", as_json([paper(0)]))
        archive.writestr("../embase.json", as_json([paper(0), paper(1)]))
    bench.add(packed.getvalue(), "search.zip")
    assert sorted(bench.json()[0]["sources"]) == ["embase", "scopus"]


def test_a_table_waits_for_its_columns_to_be_mapped(bench):
    bench.add(b"What,When\nSeed banks of coastal dunes,2001\n", "odd.csv")
    assert listed(bench)[0].state == "unmapped"
    with bench.store.write(bench.id) as project:
        batches.read_again(project, "Ann", 1, {"What": "title", "When": "year"}, {})
    bench.work()
    assert [(one["title"], one["year"]) for one in bench.json()] == [("Seed banks of coastal dunes", "2001")]


def test_only_records_that_were_not_screened_are_new(bench):
    bench.add([paper(0), paper(1)], "old.json")
    bench.edit(searches.set_role, [1], "screened")
    bench.add([paper(1), paper(2)], "update.json")
    assert [one["title"] for one in bench.json("new_records.json")] == [paper(2)["title"]]
    assert found(bench, state="new") == [4]


def test_filters_and_counts_follow_sources_and_overrides(bench):
    bench.add([paper(0), paper(1), *unsure_pair()], "a.json")
    bench.add([paper(0), paper(2)], "b.json")
    bench.edit(searches.move, [2], "Scopus")
    assert found(bench, source="Scopus") == [1, 6]
    assert found(bench, only=("a", "Scopus")) == found(bench, size="2") == found(bench, rule="exact-copy") == [1]
    assert (found(bench, year="2011"), found(bench, state="review")) == ([2], [3, 4])
    bench.do(overrides.decide_pair, 3, 4, True)
    assert (found(bench, state="review"), found(bench, state="edited")) == ([], [3])
    counts = bench.see(lambda outcome: outcome.counts)
    assert (counts.account.records, counts.account.papers, *map(counts.account.removed_by.get, ("rule", "person"))) == (
        6,
        4,
        1,
        1,
    )


@pytest.mark.parametrize(
    ("query", "clusters"),
    [
        ("covid-19", [1]),
        ("MULLER", [1]),
        ("https://doi.org/10.5555/sample.1", [2]),
        ("glucose nurs", [2]),
        ("失眠", [3]),
        ("#2", [2]),
        ('"glucose', [2]),
        ("glucose OR covid", []),
        ("words: * NEAR( ' -- \0", []),
        ("***", []),
    ],
)
def test_a_search_is_plain_words(bench, query, clusters):
    bench.add(
        [paper(0, title="COVID-19 in ports", authors="Müller, J."), paper(1), paper(2, title="针灸治疗慢性失眠的观察")]
    )
    assert found(bench, query=query) == clusters


def test_a_run_says_what_it_changed():
    before, after = {1: 1, 2: 1, 3: 3, 4: 4, 5: 5, 6: 6}, {1: 1, 2: 2, 3: 3, 4: 3, 5: 5, 7: 5, 8: 8}
    counts, rows = changes.compare(changes.Snapshot(before, {}), changes.Snapshot(after, {}))
    assert counts == {"split": 1, "merged": 1, "grew": 1, "added": 2, "withdrawn": 1}
    assert [(row["type"], row["record"], row["others"]) for row in rows] == [
        ("split", 1, [2]),
        ("merged", 3, [4]),
        ("grew", 5, [7]),
    ]


def test_a_run_lists_the_merged_records_that_changed_in_a_cluster_that_did_not():
    placed = {1: 1, 2: 1, 3: 3, 4: 3, 5: 5, 6: 5}
    before = changes.Snapshot(placed, {1: (1, 7), 3: (3, 8), 5: (5, None)})
    _, rows = changes.compare(before, changes.Snapshot(placed, {1: (2, 7), 3: (3, 9), 5: (5, 1)}))
    assert [(row["type"], row["record"], row["others"]) for row in rows] == [("kept", 2, [1]), ("fields", 3, [])]
