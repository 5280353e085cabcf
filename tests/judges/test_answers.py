"""From answers to decisions, and from rulings to the pairs to ask."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.judges.making import PAPERS, inputs_of, paper
from webapp import kinds
from webapp.batch.outcome import MemoryOutcome
from webapp.engine.types import JUDGE_RULES, Job, Override, Record
from webapp.judges.answers import Answer, decisions, key_of
from webapp.judges.pairs import of_run
from webapp.judges.verdicts import Invalid, read_reply
from webapp.kinds.settings import resolve

A, B = paper(1), paper(2)
LEE = [
    paper(n, title, authors="Lee, Ann", author_list=["Lee, Ann"])
    for n, title in enumerate(["Otters of the delta", "Pricing wind power", "Sleep in shift workers"], 1)
]


def said(a, b, same=True, confidence=0.95, model="m", second=False):
    return Answer(*key_of(a, b), same, confidence, "Because.", model, second)


def run(records, answers=(), overrides=(), kind=PAPERS, **settings):
    result = MemoryOutcome(kind, inputs_of(records), Job(resolve(kind.settings, settings)), overrides)
    result.apply(decisions(result, answers))
    return result


def groups(result):
    return [[member.id for member in cluster.members] for cluster in result.clusters()]


def selected(result, ask):
    pairs = of_run(result, ask)
    return sorted(sorted(pair) for pair in pairs)


@pytest.mark.parametrize(
    ("same", "confidence", "settings", "verdict", "logged"),
    [
        (True, 0.75, {}, "merge", 0.75),
        (False, 0.75, {}, "separate", 0.75),
        (True, 0.5, {}, "review", 0.5),
        (False, 0.75, {"threshold": 0.8}, "review", 0.25),
        (True, 0.95, {"risk": "high"}, "review", 0.95),
        (False, 0.95, {"risk": "high"}, "separate", 0.95),
    ],
)
def test_an_answer_decides_only_when_it_is_confident_enough(same, confidence, settings, verdict, logged):
    a, b = Record(1, {"claim_text": "Fares rose."}), Record(2, {"claim_text": "Otters sleep."})
    claims = run([a, b], kind=kinds.get("claims"), local_models="off", **settings)
    (decision,) = decisions(claims, [said(a, b, same, confidence)])
    assert (decision.by, decision.judgement.model) == ("model", "m")
    assert decision.judgement[:4] == (verdict, "model-same" if same else "model-different", logged, "Because.")


def test_the_newest_answer_counts_and_one_on_an_absent_record_does_not():
    (decision,) = decisions(run([A, B]), [said(A, B), said(B, A, False), said(A, paper(3))])
    assert decision.judgement.verdict == "separate"


def test_a_second_opinion_matters_only_when_it_disagrees():
    def judgement(*answers):
        return decisions(run([A, B]), [said(A, B), *answers])[0].judgement

    assert judgement(said(A, B, second=True)).verdict == "merge"
    against = said(A, B, False, model="other", second=True)
    assert judgement(against)[:2] == ("review", "model-second-opinion")
    assert judgement(against).rule in JUDGE_RULES
    assert "other says different" in judgement(against).reason
    assert judgement(against, said(A, B)).verdict == "merge"


@given(st.data())
def test_the_same_answers_give_the_same_clusters_in_any_order(data):
    titles = ["Otters", "Wind power", "Shift work", "Glaciers", "Tariffs"]
    ends = st.sets(st.sampled_from(titles), min_size=2, max_size=2).map(frozenset)
    opinions = data.draw(st.dictionaries(ends, st.tuples(st.booleans(), st.sampled_from([0.5, 0.75, 0.95]))))

    def clusters():
        records = {title: paper(n, title) for n, title in enumerate(data.draw(st.permutations(titles)), 1)}
        answers = [said(*map(records.get, pair), *opinion) for pair, opinion in opinions.items()]
        result = run(list(records.values()), data.draw(st.permutations(answers)))
        return {frozenset(member.data["title"] for member in cluster.members) for cluster in result.clusters()}

    first = clusters()
    assert first == clusters()
    refused = [pair for pair, (same, confidence) in opinions.items() if not same and confidence > 0.5]
    assert not any(pair <= cluster for pair in refused for cluster in first)


def test_a_model_never_outranks_a_person():
    assert groups(run([A, B], [said(A, B)], [Override("different", 1, 2)])) == [[1], [2]]
    assert groups(run([A, B], [said(A, B, False)], [Override("same", 1, 2)])) == [[1, 2]]


def test_a_model_never_outranks_a_guard():
    claims = [Record(n, {"claim_text": f"Sales grew {rate}% in May."}) for n, rate in ((1, 12), (2, 20))]
    result = run(claims, [said(*claims)], kind=kinds.get("claims"), local_models="off")
    assert groups(result) == [[1], [2]]
    assert result.clustering.decisions[-1].blocked_by


def test_a_model_cannot_merge_versions_that_the_settings_keep_apart():
    common = {"title": "Bus lanes and rents in forty European cities", "authors": "Haddad, R.; Moreau, C."}
    records = [paper(1, **common, journal="SSRN"), paper(2, **common, journal="Urban Transport", volume="4")]
    assert groups(run(records)) == [[1, 2]]
    assert groups(run(records, [said(*records)], versions="separate")) == [[1], [2]]


def test_a_model_cannot_tie_two_works_through_a_sparse_record():
    common = {"title": "Annual survey of wading birds on the northern estuaries", "authors": "Estuary Trust"}
    first, sparse, second = paper(1, **common, year="2012"), paper(2, **common, year=""), paper(3, **common)
    records = [first, sparse, second]
    assert groups(run(records)) == [[1], [2], [3]]
    assert groups(run(records, [said(first, sparse), said(sparse, second)])) == [[1], [2], [3]]
    assert groups(run(records, [said(first, sparse), said(sparse, second, False)])) == [[1, 2], [3]]


def test_wide_adds_one_pair_for_each_two_clusters():
    result = run([*LEE, Record(4, LEE[0].data), paper(5, "Glaciers", authors="Chen, Bo")])
    assert selected(result, "unsure") == []
    assert selected(result, "wide") == [[1, 2], [1, 3], [2, 3]]


def test_a_pair_that_a_person_or_a_model_has_answered_is_not_asked():
    result = run(LEE, [said(LEE[0], LEE[1], confidence=0.5)], [Override("different", 2, 3)])
    assert result.counts.awaiting_review == 1
    assert (selected(result, "unsure"), selected(result, "wide")) == ([], [[1, 3]])


VERDICT = '{"pair": 1, "decision": "YES", "confidence": "High", "rationale": "One\\nthing."}'


@pytest.mark.parametrize("form", ['{"verdicts": [%s]}', "[%s]", "```json\n[%s]\n```", "<think>[no]</think>\n[%s]"])
def test_a_reply_is_read_as_local_models_write_it(form):
    assert read_reply(form % VERDICT, [(b"a", b"b")], "m") == [Answer(b"a", b"b", True, 0.95, "One thing.", "m")]


@pytest.mark.parametrize("confidence", ["95", '"nan"', "true", "null", "-0.1", '"sure"'])
def test_a_confidence_that_means_nothing_is_refused(confidence):
    with pytest.raises(Invalid, match="confidence"):
        read_reply(f"[{VERDICT}]".replace('"High"', confidence), [(b"a", b"b")], "m")
