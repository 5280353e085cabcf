import pytest

from webapp.engine.ambiguity import withhold_ambiguous
from webapp.engine.types import Decision, Judgement


@pytest.mark.parametrize(
    ("fits", "withheld"),
    [
        ([(1, 2)], []),
        ([(1, 2), (1, 3)], [(1, 2), (1, 3)]),
        ([(1, 2), (1, 3), (2, 3)], []),
        ([(1, 2), (1, 3), (2, 4), (3, 4)], []),
        ([(1, 2), (1, 3), (2, 4), (3, 5)], [(1, 2), (1, 3)]),
        ([(1, 3), (2, 3)], []),
        ([(1, 2), (1, 3), (2, 3), (2, 4)], [(1, 2), (2, 3), (2, 4)]),
    ],
)
def test_a_vague_record_merges_only_when_all_that_it_fits_belongs_together(fits, withheld):
    decisions = [Decision(a, b, Judgement("merge", "fits", 0.9, "It fits.", sparse="a")) for a, b in fits]
    result = withhold_ambiguous(decisions, lambda a, b: None)
    assert [decision[:2] for decision in result if decision.judgement.verdict == "review"] == withheld


def test_a_far_better_fit_has_no_rival():
    fits = [
        Decision(1, b, Judgement("merge", "fits", sure, "It fits.", sparse="a")) for b, sure in ((2, 0.99), (3, 0.86))
    ]
    assert [one.judgement.verdict for one in withhold_ambiguous(fits, lambda a, b: None)] == ["merge", "review"]
