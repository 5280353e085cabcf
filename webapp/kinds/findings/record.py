"""The parts of a finding's record: its `path`, and the objects `issue` and `investigation` as they were read."""

from typing import Any

from webapp.engine.types import Data
from webapp.kinds.defects.values import as_keyword, as_text

TEXTS = ("title", "quoted_text", "description", "spotter")


def value_of(data: Data, field: str) -> Any:
    if field == "path":
        return data.get("path")
    part = "investigation" if field in ("verdict", "category", "location", "evidence", "notes") else "issue"
    return data.get(part, {}).get(field)


def text_of(data: Data, field: str) -> str:
    return as_text(value_of(data, field))


def verdict_of(data: Data) -> str:
    return as_keyword(value_of(data, "verdict"))


def evidence_of(data: Data) -> list[str]:
    """Each piece of evidence as a line of text."""
    evidence = value_of(data, "evidence")
    return [line for piece in (evidence if isinstance(evidence, list) else [evidence]) if (line := _flat(piece))]


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key.replace('_', ' ')}: {text}" for key, part in value.items() if (text := _flat(part)))
    if isinstance(value, list):
        return ", ".join(filter(None, map(_flat, value)))
    return as_text(value)
