"""Keeps answers in flat files, so that a command without a project does not pay twice."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import orjson
import platformdirs

from webapp.judges.answers import Answer
from webapp.judges.options import JudgeOptions, Provider, providers, rechecker
from webapp.judges.prompts import instructions
from webapp.kinds.base import Kind


def cache_folder() -> Path:
    return Path(os.environ.get("TWINSIFT_CACHE_DIR") or platformdirs.user_cache_path("twinsift")) / "verdicts"


class CachedAnswers:
    """An `AnswerStore` of JSON Lines files. A file's name stands for the model, its server and its instructions, so
    an answer is found again only by the same question to the same model."""

    def __init__(self, kind: Kind, options: JudgeOptions) -> None:
        question = instructions(kind, options.context), [field.label for field in kind.view.fields]

        def file(provider: Provider, second: bool) -> Path:
            identity = orjson.dumps([question, provider.base_url, provider.model, second])
            return cache_folder() / f"{blake2b(identity, digest_size=16).hexdigest()}.jsonl"

        # Later answers prevail, so the fallback's come before the first provider's, and re-checks come last.
        asked = [(provider, False) for provider in reversed(providers(options))]
        if second_provider := rechecker(options):
            asked.append((second_provider, True))
        self._files = {(provider.model, second): file(provider, second) for provider, second in asked}
        self._answers = [answer for path in self._files.values() for answer in _read(path)]
        self.trouble = ""
        """Why answers could not be written. They still serve this run."""

    def load(self) -> list[Answer]:
        return list(self._answers)

    def save(self, answers: Sequence[Answer]) -> None:
        self._answers += answers
        lines: dict[Path, list[bytes]] = {}
        for answer in answers:
            line = orjson.dumps([answer.a.hex(), answer.b.hex(), *answer[2:]])
            lines.setdefault(self._files[answer.model, answer.second], []).append(line)
        for path, its_lines in lines.items():
            try:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with path.open("ab") as stream:
                    # The first line break closes any line that a killed process left unfinished.
                    stream.write(b"\n" + b"\n".join(its_lines))
            except OSError as error:
                self.trouble = f"{path.parent}: {error.strerror}"


def _read(path: Path) -> Iterator[Answer]:
    with suppress(OSError), path.open("rb") as stream:
        for line in stream:
            with suppress(ValueError, TypeError):
                a, b, same, confidence, rationale, model, second = orjson.loads(line)
                yield Answer(bytes.fromhex(a), bytes.fromhex(b), same, float(confidence), rationale, model, second)
