"""The local models, each behind a cache of its results."""

import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from webapp.common.cache import CacheFile
from webapp.engine.types import Progress
from webapp.kinds.claims.semantic import download
from webapp.kinds.claims.semantic.download import ModelUnavailable

Vector = npt.NDArray[np.float32]
Texts = tuple[str, ...]
"""What a model reads at once: a claim, or a premise and a hypothesis."""
Predict = Callable[[Sequence[Texts]], Vector]

_BATCH = 16
_SAVE_SECONDS = 10
_MOST_TOKENS = 512
_STORED_FLOAT = "<f4"


def _quietly() -> dict[str, Any]:
    """Silence the libraries' own progress bars, and return the options that every model is loaded with."""
    import torch
    from transformers.utils import logging

    silence: Callable[[], None] = logging.disable_progress_bar
    silence()
    # Some models are stored in half precision, which is many times slower on a CPU.
    return {"local_files_only": True, "model_kwargs": {"dtype": torch.float32}}


@lru_cache(maxsize=1)
def _embedder(folder: Path, version: str) -> Predict:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), **_quietly())
    return lambda batch: np.asarray(
        model.encode([text for (text,) in batch], normalize_embeddings=True, show_progress_bar=False)
    )


@lru_cache(maxsize=2)
def _inferrer(folder: Path, version: str) -> Predict:
    from sentence_transformers import CrossEncoder

    model: Any = CrossEncoder(str(folder), max_length=_MOST_TOKENS, **_quietly())
    labels = {str(label).lower(): int(column) for column, label in model.config.id2label.items()}
    if not {"entailment", "contradiction"} <= labels.keys():
        raise ValueError("it is not an NLI model, whose labels include entailment and contradiction")
    columns = [labels["entailment"], labels["contradiction"]]
    return lambda batch: np.asarray(model.predict(list(batch), apply_softmax=True, show_progress_bar=False))[:, columns]


class Model:
    """A model that is loaded only if it is given something that its cache lacks."""

    def __init__(self, name: str, load: Callable[[Path, str], Predict], stage: str, progress: Progress) -> None:
        self.name = name
        self.folder = download.locate(name, progress).resolve()
        self.computed = self.reused = 0
        self._load = load
        self._stage = stage
        self._progress = progress
        self._version = f"{load.__name__} {self.folder} {_weight_files(self.folder)}"
        self._cache = CacheFile("claims", self._version.encode(errors="replace").decode())

    def __call__(self, inputs: Sequence[Texts]) -> Vector:
        keys = [_key(texts) for texts in inputs]
        results = self._cached(set(keys))
        self.reused += len(results)
        missing = {key: texts for key, texts in zip(keys, inputs, strict=True) if key not in results}
        if missing:
            results |= self._compute(missing)
        return np.array([results[key] for key in keys], dtype=np.float32)

    def _compute(self, missing: Mapping[str, Texts]) -> dict[str, Vector]:
        self._progress(f"Loading {self.name}", 0, 0)
        try:
            read = self._load(self.folder, self._version)
        except Exception as error:  # A damaged model or install fails in more ways than can be named.
            raise ModelUnavailable(self.name, error) from error
        # Texts of one length go together, so that little is spent on padding.
        order = sorted(missing, key=lambda key: (sum(map(len, missing[key])), key))
        results: dict[str, Vector] = {}
        unsaved: dict[str, Vector] = {}
        saved_at = time.monotonic()
        try:
            for start in range(0, len(order), _BATCH):
                self._progress(self._stage, start, len(order))
                keys = order[start : start + _BATCH]
                fresh = dict(zip(keys, read([missing[key] for key in keys]), strict=True))
                results |= fresh
                unsaved |= fresh
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    self._save(unsaved)
                    unsaved, saved_at = {}, time.monotonic()
        finally:
            self._save(unsaved)
        self.computed += len(results)
        return results

    def _cached(self, keys: Collection[str]) -> dict[str, Vector]:
        if not keys:
            return {}
        found = {}
        for entry in self._cache.entries():
            with suppress(ValueError, TypeError):
                key, encoded = entry
                if key in keys:
                    found[key] = np.frombuffer(b64decode(encoded, validate=True), dtype=_STORED_FLOAT)
        return found

    def _save(self, results: Mapping[str, Vector]) -> None:
        """Add the results to the cache. If it cannot be written, the next run is only slower."""
        self._cache.append(
            [key, b64encode(vector.astype(_STORED_FLOAT).tobytes()).decode()] for key, vector in results.items()
        )


def _key(texts: Texts) -> str:
    """The hash that stands for these texts in the cache, which holds none of the claims' words."""
    return blake2b("\0".join(texts).encode(), digest_size=16).hexdigest()


def _weight_files(folder: Path) -> list[tuple[str, int, int]]:
    """The name, size and time of each file of weights, by which a changed model is noticed."""
    paths = [path for path in folder.iterdir() if path.suffix in (".safetensors", ".bin")]
    return sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths)


class LocalModels:
    """The three models.

    `embed` gives unit vectors. `screen` and `decide` give the chances of entailment and of contradiction.
    """

    def __init__(self, progress: Progress, embedding_model: str, screening_model: str, nli_model: str) -> None:
        self.embed = Model(embedding_model, _embedder, "Reading claims", progress)
        self.screen = Model(screening_model, _inferrer, "Screening pairs", progress)
        self.decide = Model(nli_model, _inferrer, "Deciding close pairs", progress)

    def facts(self) -> dict[str, Any]:
        models = {"embedding_model": self.embed, "screening_model": self.screen, "nli_model": self.decide}
        return {
            setting: {
                "name": model.name,
                "version": model.folder.name,
                "computed": model.computed,
                "reused": model.reused,
            }
            for setting, model in models.items()
        }
