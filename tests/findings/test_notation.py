import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.kinds.defects.notation import fold
from webapp.kinds.defects.terms import read_terms


def names(text):
    return [term.key for term in read_terms(fold(text)) if term.is_name]


@pytest.mark.parametrize(
    "spellings",
    [
        (r"$\kappa$", "κ", "kappa", "Kappa", r"\varkappa", "𝜅", r"\(\boldsymbol{\kappa}\)"),
        (r"\epsilon", r"\varepsilon", "ϵ", "ε"),
        (r"\beta_1", r"\beta_{1}", "β₁", "beta_1", "beta1", "β1"),
        (r"\hat{\beta}", r"\hat\beta", "β̂", "beta-hat", r"\widehat{\beta}"),
        (r"T_{\mathrm{max}}", r"T_\text{max}", "T_max"),
        (r"\hat{y}", "ŷ", r"\hat y"),
        ("equation 7", "Equation (7)", "Eq. 7", "eq.~(7)", "Eqn 7", "(7)"),
        (r"\otimes", "⊗"),
        (r"\ell_1", "ℓ₁"),
        ("Fig. 2b", "figure 2b"),
        ("Theorem A.1", "Thm. A.1"),
        ("`load()`", "load()", "`load`"),
    ],
)
def test_spellings_of_one_thing_give_one_name(spellings):
    assert len(names(spellings[0])) == 1
    assert [names(spelling) for spelling in spellings] == [names(spellings[0])] * len(spellings)


def test_different_things_keep_different_names():
    things = [r"\gamma", r"\Gamma", r"\gamma_1", r"\gamma_2", r"\hat\gamma", "n", "N", "Eq. 3", "Eq. 3.1", "Table 3"]
    assert len({name for thing in things for name in names(thing)}) == len(things)


def test_a_list_of_equations_names_each():
    assert names("Eqs. (3), (4) and (6)") == ["equation 3", "equation 4", "equation 6"]


def test_ordinary_words_are_no_names():
    assert names("A p-value, e.g. the author's, is NOT a betatron") == []


PIECES = st.sampled_from([*"\\${}_^()'\"`.,- 1aAκ₁İſ\u0302\n", "eq ", "not ", r"\hat", "kappa", "ſec 1", "pİ", "x.py"])


@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gives_terms_that_can_be_shown(text):
    assert all(term.key and term.written for term in read_terms(fold(text)))
