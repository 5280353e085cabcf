from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from webapp.engine.clustering import BY_PERSON, cluster
from webapp.engine.types import Conflict, Decision, Judgement, Override, OverrideType

RECORDS = range(1, 9)
pairs = st.sampled_from(list(combinations(RECORDS, 2)))


def link(a, b, verdict="merge", by="rule", firm=False):
    rule = "rule" if by == "rule" else "model-same" if verdict == "merge" else "model-different"
    return Decision(a, b, Judgement(verdict, rule, 0.9, "Because.", firm=firm, model="m" * (by == "model")), by)


def vetoing(*conflicting):
    return lambda a, b: Conflict("They conflict.") if (min(a, b), max(a, b)) in conflicting else None


def groups(clustering, records=RECORDS):
    found = {}
    for record in records:
        found.setdefault(clustering.cluster_of(record), []).append(record)
    return [members for members in found.values() if len(members) > 1]


def reference(links, overrides, conflicts):
    """The same rules on plain sets, slowly."""
    whole, automatic = ({record: {record} for record in RECORDS} for _ in range(2))
    different = []

    def crosses(sets, a, b, forbidden):
        return any({x, y} & sets[a] and {x, y} & sets[b] for x, y in forbidden)

    def join(sets, a, b):
        both = sets[a] | sets[b]
        sets.update(dict.fromkeys(both, both))

    for type_, a, b, *_ in reversed(overrides):
        same = type_ == "same"
        if whole[a] is not whole[b] and not same:
            different.append((a, b))
        elif same and not crosses(whole, a, b, different):
            join(whole, a, b)
    for a, b in links:
        if not (whole[a] is not whole[b] and crosses(whole, a, b, different)) and not crosses(
            automatic, a, b, conflicts
        ):
            join(whole, a, b)
            join(automatic, a, b)
    return {record: min(whole[record]) for record in RECORDS}


@given(st.lists(pairs, max_size=14), st.lists(st.tuples(pairs, st.booleans()), max_size=6), st.lists(pairs, max_size=4))
def test_clustering_agrees_with_a_plain_reference(links, said, conflicts):
    overrides = [Override(OverrideType.SAME if same else OverrideType.DIFFERENT, *pair) for pair, same in said]
    found = cluster([link(*pair) for pair in links], overrides, vetoing(*conflicts))
    assert {record: found.cluster_of(record) for record in RECORDS} == reference(links, overrides, conflicts)
    for decision in found.decisions:
        together = found.cluster_of(decision.a) == found.cluster_of(decision.b)
        assert (decision.verdict == "merge" or decision.state == "settled") == together
        assert together or decision.blocked_by


def test_a_chain_of_merges_does_not_cross_a_conflict_and_the_refusal_is_asked_about():
    found = cluster([link(1, 2), link(2, 3)], [], vetoing((1, 3)))
    assert groups(found) == [[1, 2]]
    assert found.decisions[1][4:] == ("asked", "They conflict.")


def test_a_firm_merge_ignores_conflicts_but_not_a_person():
    assert groups(cluster([link(1, 2, firm=True)], [], vetoing((1, 2)))) == [[1, 2]]
    found = cluster([link(1, 2, firm=True)], [Override(OverrideType.DIFFERENT, 1, 2)], vetoing())
    assert groups(found) == []
    assert found.decisions[0][4:] == ("apart", BY_PERSON)


def test_merging_two_conflicting_records_by_hand_keeps_the_duplicates_of_both():
    veto = vetoing((1, 3), (1, 4), (2, 3), (2, 4))
    assert groups(cluster([link(1, 2), link(3, 4)], [Override(OverrideType.SAME, 1, 3)], veto)) == [[1, 2, 3, 4]]


def test_the_newer_of_two_contradicting_overrides_wins():
    overrides = [
        Override(OverrideType.DIFFERENT, 1, 3),
        Override(OverrideType.SAME, 1, 2),
        Override(OverrideType.SAME, 2, 3),
    ]
    assert groups(cluster([], overrides, vetoing())) == [[1, 2, 3]]
    assert groups(cluster([], overrides[::-1], vetoing())) == [[1, 2]]


def test_two_clusters_are_asked_about_once_and_an_answer_settles_all_their_pairs():
    decisions = [link(1, 2), link(1, 3, "review"), link(2, 3, "review")]

    def states(*overrides):
        return [decision.state for decision in cluster(decisions, overrides, vetoing()).decisions[1:]]

    assert states() == ["asked", "open"]
    assert states(Override(OverrideType.SAME, 1, 3)) == ["settled", "settled"]
    assert states(Override(OverrideType.DIFFERENT, 1, 3)) == ["apart", "apart"]


def test_a_models_no_settles_a_question_and_binds_its_own_merges_but_undoes_no_rule():
    decisions = [link(1, 2), link(3, 4, "review"), link(1, 2, "separate", "model"), link(3, 4, "separate", "model")]
    found = cluster([*decisions, link(3, 5, by="model"), link(4, 5, by="model")], [], vetoing())
    assert groups(found) == [[1, 2], [3, 5]]
    assert [decision.state for decision in found.decisions[:3]] == ["joined", "apart", "overruled"]


def test_only_the_type_different_keeps_a_pair_apart():
    assert groups(cluster([link(1, 2)], [Override(OverrideType.FIELD, 1, 2, "title")], vetoing())) == [[1, 2]]


def test_a_confirmed_merge_keeps_its_state_and_a_refused_one_that_a_person_makes_is_not_the_rules():
    same = [Override(OverrideType.SAME, 1, 2)]
    assert cluster([link(1, 2)], same, vetoing()).decisions[0].state == "joined"
    assert cluster([link(1, 2)], same, vetoing((1, 2))).decisions[0].state == "settled"
