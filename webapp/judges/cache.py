"""Keeps a judge's answers in the cache, so that a command without a project does not pay twice."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from webapp.common.cache import CacheFile
from webapp.judges.answers import Answer
from webapp.judges.options import JudgeOptions, providers, rechecker
from webapp.judges.prompts import instructions
from webapp.kinds.base import Kind


class CachedAnswers:
    """An `AnswerStore` in which an answer is found again only by the same question to the same model and server."""

    def __init__(self, kind: Kind, options: JudgeOptions) -> None:
        question = instructions(kind, options.context), [field.label for field in kind.view.fields]
        # Later answers prevail, so the fallback's come before the first provider's, and re-checks come last.
        asked = [(provider, False) for provider in reversed(providers(options))]
        second_provider = rechecker(options)
        if second_provider:
            asked.append((second_provider, True))
        self._files = {
            (provider.model, second): CacheFile("verdicts", [question, provider.base_url, provider.model, second])
            for provider, second in asked
        }
        self._answers = [answer for file in self._files.values() for answer in _read(file)]
        self.trouble = ""
        """Why answers could not be written. They still serve this run."""

    def load(self) -> list[Answer]:
        return list(self._answers)

    def save(self, answers: Sequence[Answer]) -> None:
        self._answers += answers
        for (model, second), file in self._files.items():
            its_answers = [answer for answer in answers if answer.model == model and answer.second == second]
            self.trouble = file.append(map(_as_entry, its_answers)) or self.trouble


def _as_entry(answer: Answer) -> list[object]:
    a, b, *rest = answer
    return [a.hex(), b.hex(), *rest]


def _read(file: CacheFile) -> Iterator[Answer]:
    for entry in file.entries():
        with suppress(ValueError, TypeError):
            a, b, same, confidence, rationale, model, second = entry
            yield Answer(bytes.fromhex(a), bytes.fromhex(b), same, float(confidence), rationale, model, second)
