"""Every way of saying "Same" makes one check of what the merge would tie together."""

import random
import re
from itertools import combinations

import pytest

from tests.browser.library import BATS, BEES, FERNS, GLACIERS, KELP, LICHENS, MOTHS, as_ris
from tests.samples import as_json, doubtful_pairs
from tests.store.bench import Bench
from tests.web.visitor import select, words
from webapp.store import learning, review_queue
from webapp.store.history import overrides

ERRATUM = BEES._replace(title=f"Erratum: {BEES.title}")


@pytest.fixture
def vetoed(user):
    """#1 and #2 await review, as do #3 and #4. The erratum #5 is merged with #2, and was never compared with #1."""
    user.start_with({"search.ris": as_ris(GLACIERS, LICHENS, MOTHS, BATS, ERRATUM)})
    user.post("/pairs/2/5", verdict="same")
    assert not any({one["a"], one["b"]} == {"1", "5"} for one in user.log()["decisions"])


def test_a_pair_whose_clusters_a_veto_keeps_apart_has_one_warning_everywhere_and_is_held_back_in_bulk(user, vetoed):
    user.post("/pairs/3/4", verdict="skip")
    warnings = set()
    for page in ("/review", "/review/list", "/review/bulk"):
        user.open(page)
        warnings.add(words(select(user.find("main"), ".warned")[0]))
    (warning,) = warnings
    assert re.match(r"Answering “Same” also joins #[15] and #[15], which were kept apart: \w", warning)
    user.press("Accept 1 as the same")
    assert re.search(r"Marked 1 pair as the same .* held back 1 pair: #[12] and #[12]", user.text("#messages"))
    assert user.clusters() == [[2, 5], [3, 4]]


def test_the_api_gives_the_same_warning_before_and_after(user, vetoed):
    pairs = user.get(f"/api{user.project}/queue").json["pairs"]
    (warned,) = [pair for pair in pairs if pair["also_joins"]]
    assert {warned["also_joins"][end] for end in "ab"} == {1, 5}
    answer = {"a": warned["a"], "b": warned["b"], "verdict": "same"}
    reply = user.client.post(f"/api{user.project}/decisions", json=answer).json
    assert reply["also_joins"] == warned["also_joins"]
    assert "which had been kept apart" in reply["summary"]


def test_an_older_tab_that_showed_no_warning_merges_nothing_until_it_has(user):
    user.start_with({"search.ris": as_ris(GLACIERS, LICHENS, ERRATUM)})
    user.open("/review/list")
    older = user.page
    user.post("/pairs/2/3", verdict="same")
    user.page = older
    user.press("Same")
    assert "would now also join" in user.text("#messages")
    assert user.clusters() == [[2, 3]]
    user.press("Same")
    assert user.clusters() == [[1, 2, 3]]


def test_a_pair_that_is_harmless_alone_is_held_back_where_another_of_the_bulk_would_complete_the_chain(user):
    user.start_with({"search.ris": as_ris(GLACIERS, LICHENS, BATS._replace(doi=GLACIERS.doi))})
    user.post("/pairs/1/3", verdict="different")
    user.open("/review/bulk")
    assert user.text(".pairs .warned").startswith("Held back: with the other pairs here, it would join #1 and #3")
    user.press("Accept 1 as the same")
    assert user.clusters() in ([[1, 2]], [[2, 3]])


def test_after_rejecting_all_of_one_rule_the_remaining_pairs_are_shown(user):
    user.start_with({"search.ris": as_ris(KELP, FERNS), "scholar.json": as_json(doubtful_pairs(2))})
    user.open("/review/bulk?rule=shared-doi")
    user.press("Reject 1 as different")
    assert user.text("#matches").startswith("2 pairs")
    user.open("/review/bulk?rule=shared-doi")
    assert user.page.xpath("//select[@name='rule']")[0].value == "shared-doi"


def test_a_learned_offer_of_71_of_which_2_are_refused_says_69_and_lists_its_pairs(user):
    errata = [{"title": f"Erratum: {paper.title}", "authors": paper.authors} for paper in (BEES, KELP)]
    user.start_with({"scholar.json": as_json(errata + doubtful_pairs(96))})
    bench = Bench(user.store, int(user.project.rpartition("/")[2]))
    for _ in range(25):
        row = bench.see(learning.next_question)
        bench.do(overrides.decide_pair, row.a, row.b, True)
    refused = bench.see(learning.offer).merges[:2]
    for erratum, pair in enumerate(refused, 1):
        bench.do(overrides.decide_pair, erratum, pair.a, True)

    user.open("/review/learned")
    assert "suggest that 71 of the remaining pairs" in user.text(".lead")
    user.press("Merge the other 69")
    message = user.text("#messages")
    assert message.startswith("Accepted 69 merges learned from 25 answers, and held back 2 pairs:")
    assert all(f"#{pair.a} and #{pair.b}" in message for pair in refused)
    stats = user.log()["stats"]
    assert (stats["removed_by_learning"], stats["awaiting_review"]) == (69, 2)
    assert bench.see(learning.offer).merges == []
    user.tab("History")
    user.follow("Show the pairs")
    assert user.text(".lead").startswith("71 pairs")
    assert user.texts(".pairs .tag")[:3] == ["Now apart", "Now apart", "Now merged"]


@pytest.mark.parametrize("seed", range(8))
def test_accepting_in_bulk_never_joins_what_a_person_or_a_veto_keeps_apart(store, seed):
    rng, bench = random.Random(seed), Bench(store)
    papers = [
        one._replace(doi=f"10.5555/book.{rng.randrange(2)}") for one in (GLACIERS, LICHENS, MOTHS, BATS, KELP, FERNS)
    ]
    bench.add(as_ris(*papers, ERRATUM), "search.ris")
    bench.add(doubtful_pairs(1))
    bench.do(overrides.decide_pair, 7, rng.randint(1, 6), True)
    parted = set(rng.sample(range(1, 7), 2))
    bench.do(overrides.decide_pair, *parted, False)
    (with_erratum,) = [members for members in bench.clusters() if 7 in members]
    everything = review_queue.BulkFilter()
    preview = bench.see(lambda outcome: review_queue.preview(outcome, everything))
    bench.do(review_queue.answer_all, everything, True, preview.digest)

    together = {frozenset(pair) for members in bench.clusters() for pair in combinations(members, 2)}
    assert with_erratum in bench.clusters() and parted not in together
    assert all({row.a, row.b} in together for row in preview.acceptable)
    assert not any(set(pair) in together for pair in preview.held_back)
