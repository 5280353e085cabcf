"""What a claim's other fields say of it: who "I" is, and the fields that the user has said must agree."""

import re
from typing import Any, NamedTuple

from webapp.engine.types import Data, Settings
from webapp.kinds.claims import dates
from webapp.kinds.claims.reading import COLUMNS, id_text, plain_name

_SPEAKER = (
    *("speaker", "speaker_name", "speaker_id", "claimant", "said_by", "stated_by", "made_by", "attributed_to"),
    *("politician", "candidate", "person", "who", "author", "author_name", "user", "username", "handle"),
)

# The words inside a reported quotation are someone else's.
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')
_SAYS = re.compile(r"\b(?:said|says|told|wrote|writes|tweeted|claimed|claims)\b")
_NUMERAL = re.compile(r"\b(?:war|type|phase|stage|class|title|part|grade) I\b|\bi\.e\.|\bI-\d", re.IGNORECASE)
_I = re.compile(r"\b(?:i|me|my|myself)\b", re.IGNORECASE)
_WE = re.compile(
    r"\b(?:we|(?-i:us)|ours?|ourselves|here"
    r"|this (?:country|nation|state|city|town|county|government|administration|party|company))\b",
    re.IGNORECASE,
)


class Voice(NamedTuple):
    """Who is speaking, in a claim whose meaning depends on it."""

    word: str = ""
    """The word that makes it so, such as "I" or "our"."""
    speaker: str = ""
    source: str = ""
    """Stands in for a speaker who is not named."""

    @property
    def is_singular(self) -> bool:
        return bool(_I.fullmatch(self.word))


def voice(data: Data) -> Voice:
    text = data["claim_text"]
    if _SAYS.search(unquoted := _QUOTED.sub(" ", text)):
        text = unquoted
    found = (_I.search(text) and _I.search(_NUMERAL.sub(" ", text))) or _WE.search(text)
    if not found:
        return Voice()
    named = _comparable(speaker(data))
    return Voice(found[0], named, "" if named else _comparable(data.get("source_reference")))


def speaker(data: Data) -> str:
    fields = _fields(data)
    return next((str(fields[name]) for name in _SPEAKER if _comparable(fields.get(name))), "")


def named_fields(settings: Settings) -> list[str]:
    return [name.strip() for name in settings.get("must_agree", "").split(",") if name.strip()]


def required(data: Data, settings: Settings) -> tuple[tuple[str, str], ...]:
    """Each field that must agree, with this claim's value, or "" where it has none."""
    fields = _fields(data) | {"date": dates.parse(data.get("date")) or data.get("date")}
    fields.setdefault("speaker", speaker(data))
    keys = {name: plain_name(name) for name in named_fields(settings)}
    return tuple((name, _comparable(fields.get(key, fields.get(COLUMNS.get(key, key))))) for name, key in keys.items())


def _fields(data: Data) -> dict[str, Any]:
    return {plain_name(name): value for name, value in data.get("extra", {}).items()} | data


def _comparable(value: Any) -> str:
    return "" if value is None else " ".join((id_text(value) or str(value)).casefold().split())
