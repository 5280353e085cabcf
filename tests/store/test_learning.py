import pytest

from tests.samples import doubtful_pairs
from tests.store.bench import Bench
from webapp.engine import learning as calibrating
from webapp.engine.types import Decision, Judgement
from webapp.store import learning, review_queue
from webapp.store.history import overrides


@pytest.fixture
def answered(store):
    def answer(same, count=25):
        bench = Bench(store)
        bench.add(doubtful_pairs(70))
        assert bench.see(lambda outcome: outcome.awaiting_review) == 70
        for _ in range(count):
            row = bench.see(learning.next_question)
            bench.do(overrides.decide_pair, row.a, row.b, same)
        return bench

    return answer


def accept(bench):
    action = bench.do(learning.accept, bench.see(learning.offer).digest)
    bench.work()
    return action


def test_accepted_merges_are_a_rules_are_counted_apart_and_can_be_undone(answered):
    bench = answered(same=True)
    offer = bench.see(learning.offer)
    assert (offer.answers, len(offer.merges)) == (25, 45)
    action = accept(bench)
    log = bench.json("dedup_log.json")
    assert [one["by"] for one in log["decisions"] if one["rule"] == "learned"] == ["rule"] * 45
    assert (log["stats"]["removed_by"], log["stats"]["removed_by_learning"]) == (
        {"rule": 45, "model": 0, "person": 25},
        45,
    )
    assert "learned from our answers | 45" in bench.export("dedup_report.md").decode()
    assert bench.differences() == []
    bench.run_again()
    assert len(bench.clusters()) == 70
    bench.undo(action)
    assert len(bench.clusters()) == 115


def test_a_learned_merge_gives_way_to_a_person_and_keeps_its_credit_when_confirmed(answered):
    bench = answered(same=True)
    split, confirmed = bench.see(learning.offer).merges[:2]
    accept(bench)
    bench.do(overrides.decide_pair, split.a, split.b, False)
    bench.do(overrides.decide_pair, confirmed.a, confirmed.b, True)
    for _ in range(2):
        assert (len(bench.clusters()), bench.json("dedup_log.json")["stats"]["removed_by_learning"]) == (71, 44)
        bench.run_again()


@pytest.mark.parametrize(("same", "count"), [(False, 25), (True, 10)])
def test_answers_that_are_few_or_say_no_suggest_nothing(answered, same, count):
    assert answered(same, count).see(learning.offer).merges == []


def test_an_offer_that_has_changed_is_refused(answered):
    bench = answered(same=True)
    offer = bench.see(learning.offer)
    bench.do(overrides.decide_pair, *offer.merges[0][:2], False)
    with pytest.raises(review_queue.Stale):
        bench.do(learning.accept, offer.digest)


def test_the_first_questions_cover_the_whole_queue():
    assert {calibrating.spread_position(answered, 1000) // 100 for answered in range(15)} == set(range(10))


def test_answers_under_one_rule_do_not_vouch_for_another_that_they_refute():
    def question(rule):
        return Judgement("review", rule, 0.6, "")

    answers = [(question("other-venue"), True)] * 20 + [(question("similar-title"), False)] * 3
    waiting = [Decision(1, 2, question("other-venue")), Decision(3, 4, question("similar-title"))]
    answers += answers[:20]
    assert [merge[:2] for merge in calibrating.suggest(answers, waiting)] == [(1, 2)]
