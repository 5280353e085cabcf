import subprocess
import sys
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.claims import templated
from tests.claims.cases import CONFLICTS, NEAR_IDENTICAL
from tests.claims.running import groups, output, rules, run
from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.engine.types import silent
from webapp.kinds.claims import KIND, candidates, dates
from webapp.kinds.claims.wording import normalise

GENERAL, SPECIFIC = "Arden closed its Leeds mill.", "Arden closed its Leeds mill in March 2024."
POOL = [GENERAL, SPECIFIC, "Arden closed its Leeds mill in 2019.", GENERAL.upper()]
POOL += [text for pair in (*NEAR_IDENTICAL[:9], *CONFLICTS["roles"][:3]) for text in pair]


def test_case_spacing_and_punctuation_make_exact_copies():
    assert rules(run("The “old” bridge, at last, reopened!", "the old  bridge at last\u00a0reopened")) == [
        ("merge", "exact-copy")
    ]


def test_signs_points_currencies_and_percent_survive_normalising():
    texts = ("5", "-5", "+5", ".5", "0.5", "5%", "$5", "€5", "-$5", "5²", "52", "<5", "5‰")
    assert len({normalise(f"It is {text}.") for text in texts}) == len(texts)


def test_claims_of_nothing_but_punctuation_are_not_copies():
    assert groups(run("...", "!!")) == [[0], [1]]


def test_a_likely_paraphrase_goes_to_review():
    result = run("The council shut the town library.", "The council closed down the town library.")
    assert rules(result) == [("review", "likely-paraphrase")]


def test_a_general_claim_folds_into_the_specific_one_which_is_kept():
    assert output(run(GENERAL, SPECIFIC))["canonical_claims"][0]["canonical_text"] == SPECIFIC


@pytest.mark.parametrize("rival", ["Arden closed its Leeds mill in 2019.", "Arden closed its old Leeds mill in 2019."])
def test_a_general_claim_that_fits_two_that_conflict_goes_to_review(rival):
    result = run(GENERAL, SPECIFIC, rival)
    assert groups(result) == [[0], [1], [2]]
    assert {frozenset((pair["claim_id_a"], pair["claim_id_b"])) for pair in output(result)["uncertain_merges"]} == {
        frozenset(("c0", "c1")),
        frozenset(("c0", "c2")),
    }


def test_the_cleanest_wording_is_kept_word_for_word():
    result = run("THE MILL CLOSED", "The mill closed.", "the  mill closed")
    assert output(result)["canonical_claims"][0]["canonical_text"] == "The mill closed."


@pytest.mark.parametrize("stricter", [{"threshold": 0.9}, {"risk": "high"}])
def test_a_stricter_setting_sends_a_fold_to_review_but_keeps_certain_merges(stricter):
    assert rules(run(GENERAL, SPECIFIC, **stricter)) == [("review", "below-threshold")]
    assert groups(run("Fares rose 12%.", "Fares rose by twelve percent.", **stricter)) == [[0, 1]]


@pytest.mark.parametrize(
    ("relative", "absolute"),
    [
        ("yesterday", "on 9 January 2024"),
        ("last March", "in March 2023"),
        ("last month", "in December 2023"),
        ("last quarter", "in the fourth quarter of 2023"),
        ("since last year", "since 2023"),
        ("two years ago", "in 2022"),
        ("last Wednesday", "on 3 January 2024"),
        ("next Friday", "on 12 January 2024"),
        ("last week", "in the week of 1 January 2024"),
        ("in the last year", "in the last year"),
        ("this may help", "this may help"),
    ],
)
def test_a_relative_date_is_read_against_the_claims_date(relative, absolute):
    assert dates.align(relative, date(2024, 1, 10)) == absolute


@pytest.mark.parametrize("written", ["2024-05-24", "2024-05-24T09:00:00Z", "24/05/2024", "5/24/2024", "May 24th, 2024"])
def test_a_date_is_read_in_its_usual_spellings(written):
    assert dates.parse(written) == date(2024, 5, 24)


def test_a_relative_date_merges_with_the_day_that_it_means():
    assert groups(run(("The mill closed yesterday.", "2024-05-05"), "The mill closed on 4 May 2024.")) == [[0, 1]]


def test_yesterday_said_on_two_days_is_two_claims():
    text = "The mill closed yesterday."
    assert groups(run((text, "2024-05-05"), (text, "2023-01-01"))) == [[0], [1]]
    assert groups(run((text, "2024-05-05"), text)) == [[0, 1]]


def test_a_relative_date_that_cannot_be_placed_goes_to_review():
    result = run("The CEO resigned in March 2024.", "The CEO resigned last March.")
    assert rules(result) == [("review", "possible-difference")]


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(POOL), max_size=14).flatmap(
        lambda texts: st.tuples(st.just(texts), st.permutations(texts))
    )
)
def test_the_same_claims_give_the_same_clusters_in_any_order(orders):
    first, second = (sorted(sorted(texts[n] for n in group) for group in groups(run(*texts))) for texts in orders)
    assert first == second


def test_templated_claims_make_few_pairs_and_a_paraphrase_among_them_is_found():
    texts = ["Arden cut 7 jobs at its Belmarham plant in 2015.", "Arden cut 7 jobs at the Belmarham factory in 2015."]
    claims = [KIND.matcher.prepare({"claim_text": text}) for text in (*texts, *dict.fromkeys(templated(3000)))]
    pairs = candidates.by_words(claims, silent)
    assert (0, 1) in pairs
    assert len(pairs) <= (candidates.NEIGHBOURS + 1) * len(claims)


def test_the_example_has_merges_questions_and_refusals_under_declared_rules():
    result = deduplicate(KIND, read_files(KIND, KIND.example), {"local_models": "off"})
    assert {verdict for verdict, _ in rules(result)} == {"merge", "review", "separate"}
    assert {rule for _, rule in rules(result)} <= {*KIND.matcher.rules, "exact-copy"}


def test_the_kind_imports_no_model_library():
    code = "import sys, webapp.kinds.claims; sys.exit(bool({'torch', 'huggingface_hub'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
