import pytest

from benchmarks.labelled import load, without_identifiers
from benchmarks.scoring import Score, labelled_sets, score, total

BIOMEDICAL = ("cytology", "diabetes", "haematology")


def test_accuracy_on_the_labelled_sets_does_not_fall_back(shared):
    scores = {one.name: one.score(one.run()) for one in map(load, labelled_sets(shared / "data"))}
    web = total(scores.pop(name) for name in ("dblp-scholar", "medrxiv"))
    assert all(got <= most for got, most in zip(web, Score(8, 352, 466, 36), strict=True)), web
    overall, biomedical = total(scores.values()), total(scores[name] for name in BIOMEDICAL)
    assert all(got <= most for got, most in zip(overall, Score(2, 128, 175, 48), strict=True)), scores
    assert biomedical.lost == 0, scores
    assert biomedical.missed <= 19, scores


@pytest.mark.slow
def test_accuracy_on_real_searches_without_their_identifiers_does_not_fall_back(shared):
    searches = map(without_identifiers, sorted(shared.glob("data/searches*/*/")))
    scores = {one.name: one.score(one.run()) for one in searches}
    assert len(scores) == 7
    assert all(got <= most for got, most in zip(total(scores.values()), Score(5, 16, 27, 2), strict=True)), scores


def test_the_scorer_counts_each_kind_of_error():
    works = dict(enumerate("aabbbcd"))
    clusters = dict(enumerate([0, 1, 2, 3, 4, 5, 5]))
    assert score(works, clusters, [(0, 1), (1, 0), (1, 2), (5, 6)]) == Score(lost=1, missed=3, queue=2, left=2)
