import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp import kinds
from webapp.store.derived import DOUBTFUL

PAPERS = kinds.get("papers")
TITLE = "Night shifts and glucose control among hospital nurses"


def doubt(field, a, b):
    return PAPERS.view.doubt([{field: a}, {field: b}])


@pytest.mark.parametrize(
    ("field", "a", "b"),
    [
        ("title", TITLE, f"{TITLE.upper()} 1"),
        ("title", TITLE, f"{TITLE}. [Review] [45 refs]"),
        ("title", TITLE, TITLE.replace("glucose control", "glucosecontrol").replace("hospital", "hosptal")),
        ("title", TITLE, f"{TITLE}: a survey"),
        ("authors", "Gündüz, Ece; Lowe, Ivo; Ito, Ren", "Gunduz, E.; Lowe, I."),
        ("authors", "Ece, Gündüz; Ivo, Lowe", "Gündüz, E.; Lowe, I."),
        ("journal", "Journal of the American Medical Association", "JAMA"),
        ("journal", "J Pond Res", "Journal of Pond Research"),
        ("year", "2019", "2020"),
        ("pages", "101-109", "101-9"),
        ("doi", "10.5555/a", ""),
    ],
)
def test_two_spellings_of_one_thing_are_not_doubtful(field, a, b):
    assert doubt(field, a, b) < DOUBTFUL


@pytest.mark.parametrize(
    ("field", "a", "b"),
    [
        ("title", TITLE, f"Erratum: {TITLE}"),
        ("title", TITLE, f"{TITLE}: a study protocol"),
        ("title", f"{TITLE}, part 1", f"{TITLE}, part 2"),
        ("title", TITLE, TITLE.replace("nurses", "porters")),
        ("authors", "Abara, Nia; Lowe, Ivo", "Furrer, Nia; Reyes, Ivo"),
        ("year", "2014", "2018"),
        ("volume", "12", "13"),
        ("pages", "101-109", "240-251"),
        ("doi", "10.5555/a", "10.5555/a.pub2"),
    ],
)
def test_one_plain_contradiction_is(field, a, b):
    assert doubt(field, a, b) >= DOUBTFUL


@given(st.sampled_from([field.name for field in PAPERS.view.fields]), st.text(min_size=1), st.text(min_size=1))
def test_any_two_texts_clash_by_a_share(field, a, b):
    assert 0 <= PAPERS.view.clash(field, a, b) <= 1
