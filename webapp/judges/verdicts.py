"""Reads verdicts, whether a model replied with them or an agent wrote them to a file."""

from typing import Any, NamedTuple
from unicodedata import normalize

import orjson

from webapp.engine.types import CONFIDENCE

RATIONALE_CHARACTERS = 1000
_DECISIONS = {"yes": True, "true": True, "no": False, "false": False}


class Invalid(Exception):
    """The message is a clause that says what is wrong. It never quotes the verdict, which is not to be trusted."""


class Opinion(NamedTuple):
    same: bool
    confidence: float
    rationale: str


def fields_of(verdict: Any) -> dict[str, Any]:
    if not isinstance(verdict, dict):
        raise Invalid("a verdict must be an object")
    return {name.strip().lower(): value for name, value in verdict.items()}


def number(fields: dict[str, Any], name: str) -> int:
    value = fields.get(name)
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        return int(value)
    raise Invalid(f'"{name}" must be a whole number')


def opinion(fields: dict[str, Any]) -> Opinion:
    same = _DECISIONS.get(_word(fields.get("decision")))
    if same is None:
        raise Invalid('"decision" must be "yes" or "no"')
    rationale = " ".join(str(fields.get("rationale") or "").split())
    return Opinion(same, _confidence(fields.get("confidence")), rationale[:RATIONALE_CHARACTERS])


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


def read_reply(text: str, pairs: int) -> list[Opinion]:
    """The opinions on pairs 1 to `pairs`. A reply that is wrong anywhere is trusted nowhere."""
    opinions: dict[int, Opinion] = {}
    for verdict in _listed(text):
        fields = fields_of(verdict)
        pair = number(fields, "pair")
        if not 1 <= pair <= pairs:
            raise Invalid(f"there is no pair {pair}")
        if pair in opinions:
            raise Invalid(f"pair {pair} has more than one verdict")
        try:
            opinions[pair] = opinion(fields)
        except Invalid as error:
            raise Invalid(f"in pair {pair}, {error}") from None
    if missing := [str(pair) for pair in range(1, pairs + 1) if pair not in opinions]:
        raise Invalid(f"there is no verdict for pair {', '.join(missing)}")
    return [opinions[pair] for pair in sorted(opinions)]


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
