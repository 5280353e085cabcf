import random
import uuid

import pytest
from sqlalchemy import event

from tests.samples import paper, unsure_pair
from tests.store.bench import ANN, Bench, take_out
from webapp.common.errors import InputError
from webapp.engine.types import SAME_STUDY, Override, OverrideType
from webapp.store import review_queue, sampling, tables
from webapp.store.history import edits, overrides, searches
from webapp.store.history.samples import judged
from webapp.store.history.splitting import Splitter
from webapp.store.outcome import StoredOutcome


def tangled_papers(rng):
    """Few values, so that copies, sparse records, blocked merges and questions all turn up."""
    values = {"doi": ["", "", "10.5555/a", "10.5555/b"], "year": ["", "2010", "2011"], "pages": ["", "1-9", "40-52"]}
    return [paper(rng.randrange(2), **{key: rng.choice(some) for key, some in values.items()}) for _ in range(14)]


def random_override(bench, rng):
    merged = [record for cluster in bench.clusters() if len(cluster) > 1 for record in cluster]
    if merged and rng.random() < 0.35:
        override, *more = rng.choice([(take_out,), (overrides.keep,), (overrides.pick, "year")])
        return bench.do(override, rng.choice(merged), *more)
    return bench.do(overrides.decide_pair, *rng.sample(range(1, 15), 2), rng.random() < 0.4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_local_reclustering_equals_a_full_run_and_undo_restores_the_state(store, seed):
    rng, bench = random.Random(seed), Bench(store)
    bench.add(tangled_papers(rng))
    start, done = bench.derived(), []
    for _ in range(8):
        before = bench.derived(), bench.json()
        done.append(random_override(bench, rng))
        after = bench.derived(), bench.json()
        assert sorted(record for cluster in bench.clusters() for record in cluster) == list(range(1, 15))
        assert bench.differences() == []
        bench.undo(done[-1])
        assert (bench.derived(), bench.json()) == before
        bench.redo(done[-1])
        bench.run_again()
        assert (bench.derived(), bench.json()) == after
    rng.shuffle(done)
    for action in done:
        bench.undo(action)
        assert bench.differences() == []
    assert bench.derived() == start


def test_taking_out_the_record_that_copies_hang_on_leaves_the_others_together(bench):
    bench.add([paper(0)] * 4)
    bench.do(take_out, 1)
    assert bench.clusters() == [[1], [2, 3, 4]]


def test_merging_a_record_back_in_ejects_no_other_member(bench):
    bench.add([paper(0, url=f"https://example.org/{n}") for n in range(3)])
    bench.do(take_out, 3)
    bench.do(overrides.decide_pair, 3, 1, True)
    assert bench.clusters() == [[1, 2, 3]]


def test_a_copy_uploaded_later_inherits_its_twins_override(bench):
    twins = [paper(0), paper(0, title=paper(0)["title"] + ": a survey")]
    bench.add(twins)
    bench.do(overrides.decide_pair, 1, 2, False)
    bench.add(twins[::-1], "later.json")
    assert bench.clusters() == [[1, 4], [2, 3]]


def test_the_chosen_record_and_a_picked_field_are_exported(bench):
    bench.add([paper(0, url="https://example.org/1", volume="7"), paper(0, url="https://example.org/2", volume="VII")])
    for record in (1, 2):
        bench.do(overrides.keep, record)
        assert bench.json()[0]["url"] == f"https://example.org/{record}"
    bench.do(overrides.pick, 1, "volume")
    assert {key: bench.json()[0][key] for key in ("url", "volume")} == {"url": "https://example.org/2", "volume": "7"}


def test_an_override_sleeps_while_its_batch_is_withdrawn(bench):
    bench.add([paper(0)])
    bench.add([paper(1)], "second.json")
    bench.do(overrides.decide_pair, 1, 2, True)
    withdrawal = bench.edit(edits.withdraw, [2], True)
    assert (bench.clusters(), bench.differences()) == ([[1]], [])
    with pytest.raises(InputError, match="withdrawn"):
        bench.do(overrides.decide_pair, 1, 2, False)
    bench.undo(withdrawal)
    assert bench.clusters() == [[1, 2]]


def test_a_stale_action_is_refused_with_its_reason(bench):
    bench.add([paper(0), paper(0)])
    action = bench.do(take_out, 2)
    with pytest.raises(InputError, match="no longer in a cluster"):
        bench.do(take_out, 2)
    bench.undo(action)
    with pytest.raises(InputError, match="already been undone"):
        bench.undo(action)
    first = bench.edit(searches.move, [1], "Scopus")
    bench.edit(searches.move, [1], "Embase")
    with pytest.raises(InputError, match="later change"):
        bench.undo(first)


def test_a_bulk_answer_applies_only_to_the_pairs_that_were_previewed(bench):
    bench.add(unsure_pair())
    everything = review_queue.BulkFilter()
    shown = bench.see(lambda outcome: review_queue.preview(outcome, everything).digest)
    answer = bench.do(overrides.decide_pair, 1, 2, False)
    with pytest.raises(InputError, match="changed since"):
        bench.do(review_queue.answer_all, everything, True, shown)
    bench.undo(answer)
    bench.do(review_queue.answer_all, everything, True, shown)
    assert bench.clusters() == [[1, 2]]


def test_a_spot_check_is_repeatable_and_counts_a_split_as_a_false_merge(bench):
    bench.add([paper(n) for n in range(6)] * 2)
    samples = []
    for seed in (1, 2, 1):
        bench.do(sampling.draw, 3, seed)
        samples.append(bench.see(lambda outcome: judged(outcome.project)[-1][0].detail["pairs"]))
    assert samples[0] == samples[2] != samples[1]
    for same in (True, False, True):
        bench.judge_sampled(same)
    assert bench.see(sampling.next_pair) is None
    assert bench.see(lambda outcome: outcome.counts.spot_check) == (1, 6, 3, 3, 1, False, 0)


def versions(number, count):
    return [paper(number, url=f"https://example.org/{n}", abstract=f"Version {n}.") for n in range(count)]


def plan(bench, record, groups):
    return bench.do(
        lambda outcome, actor: overrides.split(outcome, actor, Splitter(outcome, record).plan(groups)),
    )


@pytest.mark.parametrize("named", [(2, 4), (1, 3), (2, 3), (4, 1)])
def test_a_split_cuts_the_wrong_link_whichever_pair_is_named(bench, named):
    bench.add(versions(0, 2) + versions(1, 2))
    bench.do(overrides.decide_pair, 1, 4, True)
    bench.do(overrides.decide_pair, *named, False)
    assert (bench.clusters(), bench.differences()) == ([[1, 2], [3, 4]], [])


@pytest.mark.parametrize("seed", range(8))
def test_any_groups_of_a_tangled_cluster_come_out_as_they_were_drawn(store, seed):
    rng, bench = random.Random(seed), Bench(store)
    bench.add(tangled_papers(rng))
    for _ in range(6):
        random_override(bench, rng)
    members = max(bench.clusters(), key=len)
    rng.shuffle(members)
    groups = [group for n in range(3) if (group := members[n::3])]
    foreseen = bench.see(lambda outcome: Splitter(outcome, members[0]).plan(groups))
    plan(bench, members[0], groups)
    for group, gained in zip(groups, foreseen.gained, strict=True):
        assert sorted(group + gained) in bench.clusters()
    assert bench.differences() == []


def test_a_twin_agrees_with_a_record_where_the_rest_contradict_it(bench):
    bench.add(versions(0, 2) + versions(1, 2) + versions(2, 3))
    bench.do(overrides.decide_pair, 1, 3, True)
    assert [bench.see(lambda outcome, n=n: Splitter(outcome, n).twins(n)) for n in (1, 4, 5)] == [[2], [3], []]


def test_a_choice_of_record_or_field_does_not_follow_it_into_another_cluster(bench):
    bench.add([paper(0), paper(0, journal="", year="1999"), *versions(1, 2)])
    bench.do(overrides.keep, 2)
    bench.do(overrides.pick, 2, "year")
    bench.do(take_out, 2)
    bench.do(overrides.decide_pair, 2, 3, True)
    assert bench.see(lambda outcome: outcome.cluster_of(2)[1:3]) == (None, {})


def test_a_confirmed_merge_outlasts_the_rules_stays_theirs_and_is_checked_again_when_it_grows(bench):
    def checked():
        return bench.see(lambda outcome: outcome.count(tables.cluster, tables.cluster.c.checked))

    bench.add([paper(0), paper(0, doi=""), paper(0, doi="", volume="3")])
    bench.do(overrides.confirm, [1])
    assert (checked(), bench.json("dedup_log.json")["stats"]["removed_by"]["rule"]) == (1, 2)
    bench.edit(edits.change_settings, {"doi_only": True})
    assert (checked(), bench.clusters(), bench.differences()) == (1, [[1, 2, 3]], [])
    bench.add([paper(0)], "later.json")
    assert checked() == 0


def test_another_report_of_a_study_is_kept_apart_and_logged_as_related(bench):
    bench.add(unsure_pair())
    bench.do(overrides.decide_pair, 1, 2, False, SAME_STUDY)
    said = bench.json("dedup_log.json")["decisions"][0]
    assert (bench.clusters(), said["by"], said["relation"]) == ([[1], [2]], "person", SAME_STUDY)


def test_an_override_in_a_long_chain_of_merges_takes_no_more_queries_than_in_a_short_one(store):
    def queries(length):
        bench, made = Bench(store), []
        bench.add([{"title": uuid.uuid4().hex} for _ in range(length)])
        bench.do(overrides.apply, "bulk", "A chain", [Override(OverrideType.SAME, n, n + 1) for n in range(1, length)])
        with store.write(bench.id) as project:
            event.listen(project.connection, "before_cursor_execute", lambda *_: made.append(1))
            overrides.keep(StoredOutcome(project), ANN, 1)
        return len(made)

    assert queries(200) == queries(5)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("answered", [True, False])
def test_taking_a_record_out_does_not_ask_again_what_was_answered_for_its_cluster(store, size, answered):
    first, other = unsure_pair(1)
    bench = Bench(store)
    bench.add([other, *(first | {"abstract": f"Copy {n}"} for n in range(size))])
    assert bench.clusters() == [[1], list(range(2, size + 2))]
    if answered:
        bench.do(overrides.decide_pair, 1, 2, False)
    action = bench.do(overrides.decide_pair, 2, 3, False) if size == 2 else bench.do(take_out, 3)
    assert bench.see(lambda outcome: outcome.counts.awaiting_review) == (0 if answered else 2)
    assert bench.differences() == []
    bench.undo(action)
    assert bench.see(lambda outcome: outcome.counts.awaiting_review) == (0 if answered else 1)
