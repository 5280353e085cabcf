"""Reads verdicts, whether a model replied with them or an agent wrote them to a file."""

from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import orjson

from webapp.engine.types import CONFIDENCE
from webapp.judges.answers import Answer, Key

RATIONALE_CHARACTERS = 1000
_MOST_DIGITS = 19
_DECISIONS = {"yes": True, "true": True, "no": False, "false": False}


class Invalid(Exception):
    """A verdict that cannot be used. The message is a clause, and never quotes the verdict, which is not trusted."""


def fields_of(verdict: Any) -> dict[str, Any]:
    if not isinstance(verdict, dict):
        raise Invalid("a verdict must be an object")
    return {name.strip().lower(): value for name, value in verdict.items()}


def number(fields: dict[str, Any], name: str) -> int:
    value = fields.get(name)
    if isinstance(value, str) and value.strip().isdecimal() and len(value) <= _MOST_DIGITS:
        return int(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        return int(value)
    raise Invalid(f'"{name}" must be a whole number')


def answer(key: Key, fields: dict[str, Any], model: str) -> Answer:
    same = _DECISIONS.get(_word(fields.get("decision")))
    if same is None:
        raise Invalid('"decision" must be "yes" or "no"')
    rationale = " ".join(str(fields.get("rationale") or "").split())
    return Answer(*key, same, _confidence(fields.get("confidence")), rationale[:RATIONALE_CHARACTERS], model)


def _word(value: Any) -> str:
    return normalize("NFKC", str(value)).strip().removesuffix(".").lower()


def _confidence(value: Any) -> float:
    word = _word(value)
    try:
        confidence = CONFIDENCE.get(word) or float(word)
    except ValueError:
        confidence = -1
    if not 0 <= confidence <= 1:
        raise Invalid('"confidence" must be "high", "medium", "low" or a number from 0 to 1')
    return confidence


def read_reply(text: str, keys: Sequence[Key], model: str) -> list[Answer]:
    """The answers on these pairs, numbered from 1. One fault makes the whole reply unusable."""
    answers: dict[int, Answer] = {}
    for verdict in _listed(text):
        fields = fields_of(verdict)
        pair = number(fields, "pair")
        if not 1 <= pair <= len(keys):
            raise Invalid(f"there is no pair {pair}")
        if pair in answers:
            raise Invalid(f"pair {pair} has more than one verdict")
        try:
            answers[pair] = answer(keys[pair - 1], fields, model)
        except Invalid as error:
            raise Invalid(f"in pair {pair}, {error}") from None
    missing = [str(pair) for pair in range(1, len(keys) + 1) if pair not in answers]
    if missing:
        raise Invalid(f"there is no verdict for pair {', '.join(missing)}")
    return [answers[pair] for pair in sorted(answers)]


def _listed(text: str) -> list[Any]:
    # Local models that ignore the schema think aloud first, or put a code fence round their JSON.
    text = text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if text.startswith("```"):
        text = text.strip("`").removeprefix("json")
    if not text:
        raise Invalid("it was blank")
    try:
        reply = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"it was not valid JSON ({error})") from None
    verdicts = reply.get("verdicts") if isinstance(reply, dict) else reply
    if not isinstance(verdicts, list):
        raise Invalid('it had no list of "verdicts"')
    return verdicts
