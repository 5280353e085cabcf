import pytest

from tests.findings.findings import files_of, finding, zipped
from tests.store.bench import Bench, take_out
from webapp.store.folder import Store

A, B, C, D = (f"holistic/{name}" for name in "abcd")
FIRST = {A: finding(), B: finding("ρ is never introduced", 500), C: finding("Figure 2 is blurred", 900)}


@pytest.fixture
def bench(tmp_path):
    store = Store.open(tmp_path)
    yield Bench(store, kind="review")
    store.database.close()


def upload(bench, findings):
    bench.add(zipped(files_of(findings, ".review/")).stream.getvalue(), "review.zip")
    return [cluster["members"] for cluster in bench.json("dedup.json")["clusters"]]


def test_a_newer_folder_replaces_the_older_and_decisions_follow_by_path(bench):
    assert upload(bench, FIRST) == [[A, B], [C]]
    action = bench.do(take_out, 2)
    newer = {A: finding(line=43), B: finding("ρ is never introduced", 503), D: finding("Stale link", 700)}
    assert upload(bench, newer) == [[A], [B], [D]]
    assert upload(bench, newer | {A: finding(line=44)}) == [[A], [B], [D]]
    assert bench.differences() == []
    bench.undo(action)
    assert [len(cluster) for cluster in bench.clusters()] == [2, 1]


def test_a_folder_with_other_paths_or_an_unreadable_one_replaces_nothing(bench):
    upload(bench, FIRST)
    bench.add(b"not a zip", "review.zip")
    assert upload(bench, {D: finding("Stale link", 700)}) == [[A, B], [C], [D]]
