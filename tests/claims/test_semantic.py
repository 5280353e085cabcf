import json
import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from tests.claims.cases import CONFLICTS, NEVER_MERGED, PARAPHRASES
from tests.claims.running import batch, file, groups, output, read, rules, run, run_files
from webapp.batch.outcome import deduplicate
from webapp.common.errors import InputError
from webapp.engine.types import silent
from webapp.kinds.claims import KIND, semantic
from webapp.kinds.claims.semantic.models import Model

PARAPHRASE = ("Arden laid off 300 workers in Leeds.", "Arden made 300 employees redundant in Leeds.")


def with_models(test):
    skip = pytest.mark.skipif(find_spec("sentence_transformers") is None, reason="needs the extra `semantic`")
    return pytest.mark.semantic(skip(test))


def judged(*claims, **settings):
    result = run(*claims, local_models="auto", **settings)
    assert result.run.notes == []
    return result


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TWINSIFT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def counting_model(folder):
    """A model whose result for a text is its length and a third."""
    folder.mkdir(exist_ok=True)

    def load(folder, version):
        return lambda batch: np.array([[len(text), 1 / 3] for (text,) in batch], dtype=np.float32)

    return Model(str(folder), load, "Counting", silent)


def test_without_the_extra_the_run_says_what_it_did_and_how_to_get_more(monkeypatch, tmp_path):
    monkeypatch.setattr(semantic, "find_spec", lambda name: None)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    key, (note, _) = next(iter(output(run(*PARAPHRASE, local_models="auto", must_agree="town")).items()))
    assert key == "notes"
    assert note.startswith("Claims were matched without the local language models")
    assert note.endswith('`python -m pip install "twinsift[semantic]"`.')
    (tmp_path / "twinsift-installed.txt").touch()
    assert run(*PARAPHRASE, local_models="auto").run.notes[0].endswith("`python run.py --semantic`.")
    with pytest.raises(InputError, match="not installed"):
        run(*PARAPHRASE, local_models="auto", nli_model="mine")


def test_runs_of_one_model_share_a_cache_and_two_models_do_not(empty_cache, tmp_path):
    texts = [("a",), ("secret",), ("ccc",)]
    for text in texts[:2]:
        counting_model(tmp_path / "one")([text])
    same, other = counting_model(tmp_path / "one"), counting_model(tmp_path / "other")
    assert same(texts).tolist() == other(texts).tolist() == [[size, np.float32(1 / 3)] for size in (1, 6, 3)]
    assert (same.reused, same.computed, other.reused, other.computed) == (2, 1, 0, 3)
    assert not any("secret" in path.read_text() for path in empty_cache.glob("claims/*"))


@pytest.mark.parametrize("ending", [b"", bytes(4)])
def test_a_damaged_result_in_the_cache_is_computed_again_once(empty_cache, tmp_path, ending):
    texts = [("a",), ("bb",)]
    expected = counting_model(tmp_path / "one")(texts).tolist()
    (path,) = empty_cache.glob("claims/*")
    path.write_bytes(path.read_bytes()[:-4] + ending)
    for computed in (1, 0):
        model = counting_model(tmp_path / "one")
        assert model(texts).tolist() == expected
        assert model.computed == computed


def test_a_cache_that_cannot_be_written_is_no_error(empty_cache, tmp_path):
    empty_cache.write_text("a file")
    model = counting_model(tmp_path / "one")
    assert model([("abc",)])[0, 0] == model([("abc",)])[0, 0] == 3
    assert model.computed == 2


@with_models
def test_a_paraphrase_merges_and_a_re_run_reuses_the_models_results(empty_cache):
    first, second = judged(*PARAPHRASE), judged(*PARAPHRASE[::-1])
    assert rules(first) == rules(second) == [("merge", "model-paraphrase")]
    assert all(model["computed"] for model in first.run.facts["models"].values())
    assert not any(model["computed"] for model in second.run.facts["models"].values())


@with_models
def test_most_paraphrases_merge_and_nearly_all_reach_a_person():
    verdicts = [{verdict for verdict, _ in rules(judged(a, b))} for a, b in PARAPHRASES]
    assert verdicts.count({"merge"}) >= 0.7 * len(verdicts)
    assert verdicts.count({"merge"}) + verdicts.count({"review"}) >= 0.9 * len(verdicts)


@with_models
def test_the_models_merge_no_pair_that_differs():
    pairs = [*NEVER_MERGED, *(pair for pairs in CONFLICTS.values() for pair in pairs)]
    assert [pair for pair in pairs if len(groups(judged(*pair))) == 1] == []


@with_models
def test_a_general_claim_folds_unless_it_fits_two():
    general, specific = "Arden cut jobs.", "Arden cut 300 jobs in 2022."
    assert output(judged(general, specific))["canonical_claims"][0]["canonical_text"] == specific
    assert rules(judged(general, specific, "Arden cut 900 jobs in 2024.")).count(("review", "fits-conflicting")) == 2


@with_models
def test_a_general_word_does_not_tie_two_specific_ones():
    result = judged(*(f"A {thing} crashed into the town hall." for thing in ("vehicle", "bus", "motorcycle")))
    assert groups(result) == [[0], [1], [2]]


@with_models
def test_a_word_that_was_mistaken_for_a_name_still_reaches_review():
    result = judged("Cannabis is legal in Canada.", "Marijuana is legal in Canada.")
    assert rules(result) == [("review", "possible-difference")]


@with_models
def test_a_claim_that_does_not_name_its_subject_reaches_review_only_if_it_would_then_follow():
    named = "Maria Okafor lived in Lisbon."
    result = judged(named, "At twenty she moved to Lisbon, where she spent the next thirty years.")
    assert rules(result) == [("review", "unnamed-subject")]
    assert "Maria Okafor" in next(result.decisions()).judgement.reason
    assert output(judged(named, "She spent her whole life in Porto, and never saw Lisbon."))["uncertain_merges"] == []


@with_models
def test_a_claim_that_names_nobody_does_not_fold_into_one_from_another_source():
    claims = batch("The company closed a mill.", "The company closed a mill in Leeds.")
    for sources, clusters in (("aa", 1), ("ab", 2)):
        given = [claim | {"source": source} for claim, source in zip(claims, sources, strict=True)]
        assert len(groups(run_files(file(given), local_models="auto"))) == clusters


@with_models
def test_a_short_claim_folds_into_a_fuller_one_in_another_order():
    assert groups(judged("Nine arrested over port fraud", "Chile arrests nine over port fraud")) == [[0, 1]]


@with_models
@pytest.mark.parametrize(("second", "clusters"), [("North", 1), ("South", 2), ("", 2)])
def test_the_models_merge_within_one_speaker_or_field_only(second, clusters):
    for texts, settings in (
        (("I shut the library.", "I closed down the library."), {}),
        (PARAPHRASE, {"must_agree": "who"}),
    ):
        claims = [claim | {"who": who} for claim, who in zip(batch(*texts), ("North", second), strict=True)]
        assert len(groups(run_files(file(claims), local_models="auto", **settings))) == clusters


@with_models
def test_at_high_risk_a_models_merge_goes_to_review():
    assert rules(judged(*PARAPHRASE, risk="high")) == [("review", "below-threshold")]


@with_models
def test_a_model_loads_from_a_folder_and_a_wrong_folder_is_an_error(tmp_path):
    from webapp.kinds.claims.semantic.download import locate

    folder = locate(semantic.DEFAULT_MODELS["screening_model"], lambda *report: None)
    assert groups(judged(*PARAPHRASE, nli_model=str(folder))) == [[0, 1]]
    for wrong in (tmp_path, tmp_path / "missing"):
        with pytest.raises(InputError, match="could not be loaded"):
            judged(*PARAPHRASE, embedding_model=str(wrong))


@with_models
def test_a_cancelled_run_keeps_what_the_models_had_done(empty_cache):
    claims = [f"Depot {n} opened." for n in range(40)]

    def cancel(stage, done, total):
        if stage == "Reading claims" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        deduplicate(KIND, read(file(batch(*claims))), {}, cancel)
    assert 0 < judged(*claims).run.facts["models"]["embedding_model"]["reused"] < 40


@with_models
def test_offline_with_no_model_the_run_falls_back_and_says_so(tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(batch(*PARAPHRASE)))
    code = "import sys; from webapp.cli.main import twinsift; sys.exit(twinsift())"
    done = subprocess.run(
        [sys.executable, "-c", code, "claims", "--inputs", tmp_path / "in.json", "-o", tmp_path / "out.json"],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0
    assert "could not be loaded" in done.stderr
    assert "--nli-model" in done.stderr
