from benchmarks.labelled import load
from benchmarks.scoring import Score, labelled_sets, score, total

BIOMEDICAL = ("cytology", "diabetes", "haematology")


def test_accuracy_on_the_labelled_sets_does_not_fall_back(shared):
    scores = {one.name: one.score(one.run()) for one in map(load, labelled_sets(shared / "data"))}
    web = total(scores.pop(name) for name in ("dblp-scholar", "medrxiv"))
    assert all(got <= most for got, most in zip(web, Score(12, 325, 430, 40), strict=True)), web
    overall, biomedical = total(scores.values()), total(scores[name] for name in BIOMEDICAL)
    assert all(got <= most for got, most in zip(overall, Score(8, 110, 200, 45), strict=True)), scores
    assert biomedical.lost <= 1, scores
    assert biomedical.missed <= 21, scores


def test_the_scorer_counts_each_kind_of_error():
    works = dict(enumerate("aabbbcd"))
    clusters = dict(enumerate([0, 1, 2, 3, 4, 5, 5]))
    assert score(works, clusters, [(0, 1), (1, 0), (1, 2), (5, 6)]) == Score(lost=1, missed=3, queue=2, left=2)
