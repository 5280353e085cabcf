import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.claims.cases import CONFLICTS, DOUBTS, NEAR_IDENTICAL, NEVER_MERGED, PARAPHRASES
from tests.claims.running import groups, rules, run
from webapp.engine.types import Decision, Judgement
from webapp.judges.answers import Answer, decisions, key_of
from webapp.kinds.claims import KIND
from webapp.kinds.claims.differences import ASPECTS

EVERY_CONFLICT = [(aspect, a, b) for aspect, pairs in CONFLICTS.items() for a, b in pairs]
WORDS = sorted({word for _, a, b in EVERY_CONFLICT for word in f"{a} {b}".split()})
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map(" ".join)


def conflict(a, b):
    return KIND.matcher.conflict(KIND.matcher.prepare({"claim_text": a}), KIND.matcher.prepare({"claim_text": b}), {})


def test_every_guard_has_cases():
    assert CONFLICTS.keys() == ASPECTS.keys() - {"speaker", "field"}  # Those are in test_circumstances.py.


@pytest.mark.parametrize(("aspect", "a", "b"), EVERY_CONFLICT)
def test_claims_that_differ_are_refused_by_the_rule_that_names_the_difference(aspect, a, b):
    result = run(a, b)
    assert groups(result) == [[0], [1]]
    assert KIND.matcher.compare(*result.matches.items.values(), result.run.settings).rule == f"different-{aspect}"


@pytest.mark.parametrize(("aspect", "a", "b"), EVERY_CONFLICT)
def test_a_guard_blocks_a_merge_that_a_judge_proposes(aspect, a, b):
    result = run(a, b)
    result.apply([Decision(1, 2, Judgement("merge", "judge", 0.99, "They are the same.", model="judge"), "model")])
    assert groups(result) == [[0], [1]]


@pytest.mark.parametrize(("a", "b"), NEVER_MERGED)
def test_a_small_difference_that_matters_is_never_merged(a, b):
    assert groups(run(a, b)) == [[0], [1]]


@pytest.mark.parametrize(("a", "b"), NEAR_IDENTICAL)
def test_near_identical_claims_merge_with_no_model(a, b):
    assert groups(run(a, b)) == [[0, 1]]


@pytest.mark.parametrize(("a", "b"), PARAPHRASES)
def test_a_paraphrase_is_no_conflict(a, b):
    assert conflict(a, b) is None


def judged_same(result):
    answer = Answer(*key_of(result.record(1), result.record(2)), True, 0.95, "One fact.", "judge")
    result.apply(decisions(result, [answer]))
    return groups(result)


@pytest.mark.parametrize(("a", "b"), DOUBTS)
def test_a_doubt_goes_to_review_and_a_judges_confident_yes_settles_it(a, b):
    result = run(a, b)
    assert [verdict for verdict, _ in rules(result)] == ["review"]
    assert judged_same(result) == [[0, 1]]


def test_a_guard_only_doubts_two_sentences_that_are_built_differently():
    texts = "Okafor made a single.", 'Her first album came after the number one single "If You Go".'
    assert not conflict(*texts).binds_models
    assert judged_same(run(*texts)) == [[0, 1]]
    result = run(*texts)
    result.apply([Decision(1, 2, Judgement("merge", "model-general", 0.9, "It follows.", model="local"), "model")])
    assert groups(result) == [[0], [1]]


def test_a_refused_near_match_is_logged_with_what_differs():
    result = run("Bus fares in Leeds rose 12%.", "Bus fares in Leeds rose 20%.")
    assert rules(result) == [("separate", "different-quantity")]
    assert "“12%” against “20%”" in next(result.decisions()).judgement.reason


def test_a_hedge_in_an_aside_about_something_else_is_no_conflict():
    assert conflict("Arden owns the mill.", "Arden owns the mill, where ghosts are said to walk.") is None


def test_passages_have_their_figures_compared():
    passage = "The inquiry heard from the residents of the valley. " * 40
    assert "quantity" in conflict(passage + "It cost $4.", passage + "It cost $5.").reason
    assert rules(run(passage + "It was fair.", passage + "It was not fair.")) == [("review", "possible-difference")]


@given(TEXTS, TEXTS)
def test_a_conflict_is_the_same_from_either_side(a, b):
    assert conflict(a, b) == conflict(b, a)


@given(TEXTS)
def test_no_claim_conflicts_with_itself(text):
    assert conflict(text, text) is None
