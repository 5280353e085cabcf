import pytest

from tests.papers.making import TITLE, article, outcome, preprint, unrelated
from webapp.engine.types import CONFIDENCE
from webapp.judges.answers import Answer, decisions, key_of
from webapp.kinds.papers import KIND


def extras(result):
    return {key: value if key == "stats" else list(value) for key, value in KIND.writer.log_extras(result).items()}


def judged(*opinions):
    """The log's keys once models have said (same, confidence) of two unrelated records."""
    result = outcome({"a.json": [article(), unrelated(authors="")]})
    key = key_of(result.record(1), result.record(2))
    answers = [
        Answer(*key, same, CONFIDENCE[word], "Because.", "model-x", second=bool(turn))
        for turn, (same, word) in enumerate(opinions)
    ]
    result.matches.veto = lambda a, b: None
    result.apply(decisions(result, answers))
    return extras(result)


def test_doi_merges_hold_only_the_records_that_share_the_doi():
    files = {
        "a.json": [article(), preprint(), unrelated(), unrelated()],
        "b.json": [article(), article(title=TITLE.upper(), pages="")],
    }
    log = extras(outcome(files, prefer_source="b"))
    titles = [(TITLE, "a"), (TITLE, "b"), (TITLE.upper(), "b")]
    assert log["doi_merges"] == [
        {
            "doi": "10.5555/jcr.44",
            "merged_records": [{"title": title, "source": source} for title, source in titles],
            "winner": {"title": TITLE, "sources": ["b", "a"]},
        }
    ]
    assert log["stats"] == {"total_input": 6, "after_doi_dedup": 4, "after_llm_dedup": 2, "llm_pairs_checked": 0}
    assert log["llm_merges"] == []


@pytest.mark.parametrize("word", CONFIDENCE)
@pytest.mark.parametrize("same", [True, False])
def test_a_models_answer_is_given_back_in_its_own_words(same, word):
    log = judged((same, word))
    [entry] = log["llm_merges"]
    assert (entry["decision"], entry["confidence"], entry["rationale"]) == ("yes" if same else "no", word, "Because.")
    assert {entry["paper_a"], entry["paper_b"]} == {TITLE, unrelated()["title"]}
    merged = same and word != "low"
    assert entry.get("merged_into", "absent") == (TITLE if merged else None if same else "absent")
    assert log["stats"] == {
        "total_input": 2,
        "after_doi_dedup": 2,
        "after_llm_dedup": 2 - merged,
        "llm_pairs_checked": 1,
    }


def test_a_second_opinion_that_disagrees_is_one_pair_that_stays_apart():
    log = judged((True, "medium"), (False, "high"))
    assert [(entry["decision"], entry["confidence"]) for entry in log["llm_merges"]] == [("no", "low")]
    assert log["stats"]["llm_pairs_checked"] == 1
