"""The local models, each behind a cache of its results."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from webapp.engine.types import Progress
from webapp.kinds.claims.semantic import cache, download
from webapp.kinds.claims.semantic.cache import Vector
from webapp.kinds.claims.semantic.download import Unavailable

__all__ = ["LocalModels", "Model", "Unavailable"]

Texts = tuple[str, ...]
"""What a model reads at once: a claim, or a premise and a hypothesis."""
Reader = Callable[[Sequence[Texts]], Vector]

_BATCH = 16
_SAVE_SECONDS = 10


def _quietly() -> dict[str, Any]:
    """Silences the libraries' own bars, and gives the options that every model is loaded with."""
    import torch
    from transformers.utils import logging

    silence: Callable[[], None] = logging.disable_progress_bar
    silence()
    # Some models are stored in half precision, which is many times slower on a CPU.
    return {"local_files_only": True, "model_kwargs": {"dtype": torch.float32}}


@lru_cache(maxsize=1)
def _embedder(folder: Path, version: str) -> Reader:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), **_quietly())
    return lambda batch: np.asarray(
        model.encode([text for (text,) in batch], normalize_embeddings=True, show_progress_bar=False)
    )


@lru_cache(maxsize=2)
def _inferrer(folder: Path, version: str) -> Reader:
    from sentence_transformers import CrossEncoder

    model: Any = CrossEncoder(str(folder), max_length=512, **_quietly())
    labels = {str(label).lower(): int(n) for n, label in model.config.id2label.items()}
    if not {"entailment", "contradiction"} <= labels.keys():
        raise ValueError("it is not an NLI model, whose labels include entailment and contradiction")
    columns = [labels["entailment"], labels["contradiction"]]
    return lambda batch: np.asarray(model.predict(list(batch), apply_softmax=True, show_progress_bar=False))[:, columns]


class Model:
    def __init__(self, name: str, load: Callable[[Path, str], Reader], stage: str, progress: Progress) -> None:
        self.name, self.load, self.stage, self.progress = name, load, stage, progress
        self.folder = download.locate(name, progress).resolve()
        files = sorted(
            (path.name, path.stat()) for path in self.folder.iterdir() if path.suffix in (".safetensors", ".bin")
        )
        self.version = f"{load.__name__} {self.folder} {[(name, s.st_size, s.st_mtime_ns) for name, s in files]}"
        self.cache = cache.Cache(self.version)
        self.computed = self.reused = 0

    def __call__(self, inputs: Sequence[Texts]) -> Vector:
        keys = [cache.key(*texts) for texts in inputs]
        results = self.cache.get(keys)
        self.reused += len(results)
        # Texts of one length go together, so that little is spent on padding.
        missing = sorted(
            {key: texts for key, texts in zip(keys, inputs, strict=True) if key not in results}.items(),
            key=lambda item: (sum(map(len, item[1])), item[0]),
        )
        if missing:
            results |= self._compute(missing)
        return np.array([results[key] for key in keys], dtype=np.float32)

    def _compute(self, missing: Sequence[tuple[bytes, Texts]]) -> dict[bytes, Vector]:
        self.progress(f"Loading {self.name}", 0, 0)
        try:
            read = self.load(self.folder, self.version)
        except Exception as error:  # A damaged model or install fails in more ways than can be named.
            raise Unavailable(self.name, error) from error
        results: dict[bytes, Vector] = {}
        unsaved: dict[bytes, Vector] = {}
        saved_at = time.monotonic()
        try:
            for start in range(0, len(missing), _BATCH):
                self.progress(self.stage, start, len(missing))
                keys, batch = zip(*missing[start : start + _BATCH], strict=True)
                fresh = dict(zip(keys, read(batch), strict=True))
                results |= fresh
                unsaved |= fresh
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    self.cache.put(unsaved)
                    unsaved, saved_at = {}, time.monotonic()
        finally:
            self.cache.put(unsaved)
        self.computed += len(results)
        return results


class LocalModels:
    """`embed` gives unit vectors. `screen` and `decide` give the chances of entailment and of contradiction."""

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
