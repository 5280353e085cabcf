"""The extra `semantic`: embeddings propose pairs, and natural-language inference decides them.

Nothing here imports PyTorch until a model has something new to read.
"""

import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from webapp.common.errors import InputError
from webapp.engine.types import Job, Judgement
from webapp.kinds.claims.candidates import Pair
from webapp.kinds.claims.claim import Claim

DEFAULT_MODELS = {
    "embedding_model": "sentence-transformers/all-MiniLM-L6-v2",
    "screening_model": "cross-encoder/nli-deberta-v3-xsmall",
    "nli_model": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
}

_WITHOUT = "Claims were matched without the local language models, so most paraphrases were not merged."


def _install_command() -> str:
    """How to add the extra. `run.py` keeps an environment of its own, which a plain `pip` would not reach."""
    is_run_py = Path(sys.prefix, "twinsift-installed.txt").exists()
    return "python run.py --semantic" if is_run_py else 'python -m pip install "twinsift[semantic]"'


def judge(claims: Sequence[Claim], by_rules: Mapping[Pair, Judgement], job: Job) -> dict[Pair, Judgement]:
    """The judgements that add to those of the rules, or replace them. With no models there are none, and a note."""
    job.facts["models"] = {}
    if job.settings["local_models"] == "off":
        job.notes.insert(0, f"{_WITHOUT} They are turned off. To use them, set `--local-models auto`.")
        return {}
    names = {setting: str(job.settings[setting]) for setting in DEFAULT_MODELS}
    if find_spec("sentence_transformers") is None:
        if names != DEFAULT_MODELS:
            raise InputError(f"A model was named, but the extra is not installed: `{_install_command()}`.")
        job.notes.insert(0, f"{_WITHOUT} They are not installed. To add them, run `{_install_command()}`.")
        return {}
    if len(claims) < 2:
        return {}

    from webapp.kinds.claims.semantic import download, inference, models

    try:
        local = models.LocalModels(job.progress, **names)
        judged = inference.judge(claims, by_rules, local, job.progress)
    except download.ModelUnavailable as error:
        if error.model not in DEFAULT_MODELS.values():
            raise InputError(str(error)) from error
        job.notes.insert(
            0,
            f"{_WITHOUT} {error} To use them, run again with a connection to Hugging Face, "
            "or name folders that hold the models with --embedding-model, --screening-model and --nli-model.",
        )
        return {}
    job.facts["models"] = local.facts()
    return judged
