"""Each type of action is done once in one project, so a new type fails here until it is done too."""

import pytest
from sqlalchemy import select

from tests.samples import doubtful_pairs, paper
from tests.store.bench import Bench, take_out
from webapp.audit.action_types import WITHOUT_OVERRIDES, ActionType
from webapp.judges.answers import Answer, key_of
from webapp.store import batches, learning, review_queue, sampling, soundness, tables
from webapp.store.answers import ProjectAnswers
from webapp.store.filtering import Filter
from webapp.store.history import aside, edits, overrides, rounds, studies


@pytest.fixture(scope="module")
def busy(store):
    bench = Bench(store)
    bench.add([*[paper(0)] * 5, paper(1), paper(1), paper(2), paper(3), paper(4)])
    bench.add(doubtful_pairs(70), "doubtful.json")
    with store.write(bench.id) as project:
        batches.read_again(project, "Ann", 1, {}, {})
    bench.work()
    bench.edit(edits.rename, "Every type of action")
    bench.do(sampling.draw, 2, 1)
    bench.judge_sampled(same=True)
    bench.do(take_out, 5)
    bench.do(overrides.decide_pair, 1, 2, False)
    bench.do(overrides.confirm, [6])
    bench.do(overrides.keep, 7)
    bench.do(overrides.pick, 6, "title")
    bench.do(studies.join, 8, 9)
    bench.do(studies.rename, 8, "The trial")
    bench.do(aside.set_aside, [10], "Off topic")
    bench.do(aside.add_rule, Filter(year="..1900"), "Too old")
    answer_the_queue(bench)
    bench.edit(rounds.start_update, "")
    last = bench.edit(edits.rename, "Renamed once more")
    bench.undo(last)
    bench.redo(last)
    return bench


def answer_the_queue(bench):
    first, second, *_ = bench.see(review_queue.waiting)
    bench.do(review_queue.skip, first.a, first.b)
    key = bench.see(lambda outcome: key_of(outcome.record(second.a), outcome.record(second.b)))
    ProjectAnswers(bench.store, bench.id, "Ann").save([Answer(*key, True, 0.95, "One paper.", "some-model")])
    bench.run_again()
    for _ in range(25):
        row = bench.see(learning.next_question)
        bench.do(overrides.decide_pair, row.a, row.b, True)
    bench.do(learning.accept, bench.see(learning.offer).digest)
    bench.work()
    merges = review_queue.BulkFilter(merges=True)
    bench.do(review_queue.answer_all, merges, True, bench.see(lambda one: review_queue.preview(one, merges)).digest)


def last_of(bench, action_type):
    return [one for one in bench.json("dedup_log.json")["history"] if one["type"] == action_type][-1]


def test_a_project_with_every_type_of_action_is_sound(busy):
    history = busy.json("dedup_log.json")["history"]
    assert {one["type"] for one in history} == set(ActionType)
    assert {one["type"] for one in history if "overrides" not in one} == set(WITHOUT_OVERRIDES)
    assert busy.see(lambda outcome: list(soundness.faults(outcome.project))) == []


@pytest.mark.parametrize("action_type", [one for one in ActionType if one not in WITHOUT_OVERRIDES])
def test_an_action_that_has_lost_its_overrides_is_noticed(busy, action_type):
    action_id = last_of(busy, action_type)["id"]
    with busy.store.write(busy.id) as project:
        its_rows = project.owns(tables.override), tables.override.c.action_id == action_id
        lost = project.connection.execute(select(tables.override).where(*its_rows)).mappings().all()
        project.connection.execute(tables.override.delete().where(*its_rows))
        found = list(soundness.faults(project))
        project.connection.execute(tables.override.insert(), lost)
    assert "part of its history is missing" in found


@pytest.mark.parametrize("action_type", [one for one in ActionType if one not in (ActionType.UNDO, ActionType.REDO)])
def test_every_type_of_action_can_be_undone_and_redone(busy, action_type):
    action_id, before = last_of(busy, action_type)["id"], busy.clusters()
    busy.undo(action_id)
    assert last_of(busy, action_type)["undone"]
    busy.redo(action_id)
    assert not last_of(busy, action_type)["undone"]
    assert busy.clusters() == before
