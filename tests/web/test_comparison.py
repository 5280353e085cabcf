from hypothesis import given
from hypothesis import strategies as st

from webapp.web.marking import mark_differences


def marks(left, right):
    return [[text for text, differs in side if differs] for side in mark_differences(left, right)]


def test_only_the_differing_words_are_marked():
    assert marks("Trial in adult male patients.", "TRIAL in adolescent patients") == [["adult male"], ["adolescent"]]
    assert marks("It grew 12%", "It grew 12") == [["%"], []]
    assert marks("治疗失眠", "治疗腹泻") == [["失眠"], ["腹泻"]]


@given(st.text(), st.text())
def test_marking_keeps_every_character(left, right):
    assert ["".join(text for text, _ in side) for side in mark_differences(left, right)] == [left, right]
