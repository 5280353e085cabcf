import re

import pytest

from benchmarks import large_sets
from tests.matching.pairs import ARTICLE, ONLINE
from tests.matching.running import PAPERS, asked, groups, read, run
from webapp.batch.outcome import deduplicate


def near_copies(size):
    return [ARTICLE | {"abstract": f"Copy {number}"} for number in range(size)]


def unplaced_editorials(size):
    return [ONLINE | {"title": "Editorial", "abstract": f"Number {number}"} for number in range(size)]


@pytest.mark.parametrize(
    ("make", "clusters"),
    [(large_sets.editorials, 600), (large_sets.one_doi, 600), (near_copies, 1), (unplaced_editorials, 600)],
)
def test_a_large_block_costs_a_few_comparisons_and_questions_a_record_and_is_reported(make, clusters):
    result = run(make(600))
    assert len(groups(result)) == clusters
    assert result.run.facts["pairs_compared"] <= 6 * 600
    assert len(asked(result)) <= 4 * 600
    assert any("Not every pair" in note and "600" in note for note in result.run.notes)


def test_doubtful_pairs_that_were_not_put_to_review_are_counted_in_words_that_fit_any_number():
    notes = [note for note in run(unplaced_editorials(20)).run.notes if "not put to review" in note]
    assert len(notes) == 1
    assert re.fullmatch(r"Doubtful pairs that were not put to review, \D+ 6 such pairs: [1-9]\d*\.", notes[0])


def test_exact_copies_are_never_compared():
    result = run(large_sets.copies(600))
    assert (len(groups(result)), result.run.facts["pairs_compared"], result.run.notes) == (1, 0, [])


def test_a_duplicate_is_found_inside_a_large_block():
    editorials = large_sets.editorials(600)
    assert [7, 600] in groups(run([*editorials, editorials[7] | {"pages": ""}]))


def test_a_record_with_thousands_of_authors_meets_its_duplicate():
    assert groups(run(large_sets.many_authors(5000))) == [[0, 1]]


@pytest.mark.parametrize("stage", ["Matching DOIs", "Finding candidates", "Comparing records"])
def test_a_run_can_be_cancelled_in_every_stage(stage):
    def progress(now, done, total):
        if now == stage:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        deduplicate(PAPERS, read([ARTICLE, ONLINE]), {}, progress)
