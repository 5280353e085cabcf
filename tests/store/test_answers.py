from tests.samples import paper, unsure_pair
from webapp.judges.answers import Answer, key_of
from webapp.store import review_queue
from webapp.store.answers import ProjectAnswers
from webapp.store.history import overrides


def judged_same(bench, confidence=0.95):
    bench.add(unsure_pair())
    stored = ProjectAnswers(bench.store, bench.id, "Ann")
    key = bench.see(lambda outcome: key_of(outcome.record(1), outcome.record(2)))
    stored.save([Answer(*key, True, confidence, "One chapter.", "some-model")])
    bench.run_again()
    return stored.action_id


def test_verdicts_outlive_later_uploads_and_are_one_action_that_can_be_undone(bench):
    action = judged_same(bench)
    bench.add([paper(0)], "later.json")
    assert bench.clusters() == [[1, 2], [3]]
    assert bench.json("dedup_log.json")["history"][action - 1]["summary"] == "Took verdicts from some-model"
    assert b"logged as some-model, judged 1 candidate pair." in bench.export("dedup_report.md")
    bench.undo(action)
    assert bench.clusters() == [[1], [2], [3]]
    assert b"some-model" not in bench.export("dedup_report.md")
    assert len(bench.see(review_queue.for_a_judge)) == 1
    bench.redo(action)
    assert bench.clusters() == [[1, 2], [3]]


def test_a_person_outranks_a_verdict(bench):
    judged_same(bench)
    bench.do(overrides.decide_pair, 1, 2, False)
    bench.run_again()
    assert (bench.clusters(), bench.differences()) == ([[1], [2]], [])


def test_an_unsure_verdict_leaves_the_pair_to_a_person_and_is_not_asked_for_again(bench):
    judged_same(bench, confidence=0.5)
    assert (bench.see(lambda outcome: outcome.awaiting_review), bench.see(review_queue.for_a_judge)) == (1, [])
