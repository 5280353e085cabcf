"""A checklist item as matching sees it."""

import re
from dataclasses import dataclass
from typing import Any

import orjson

from webapp.engine.types import Data
from webapp.kinds.checklist.claim import CodeClaim, read_claim
from webapp.kinds.defects.notation import fold
from webapp.kinds.defects.terms import LONGEST
from webapp.kinds.defects.values import Lines, as_keyword, as_text, parse_lines, tidy_path

BATCH_PREFIX = re.compile(r"([^:]+):.")
"""The start of an id such as "batch2:VC-1"."""


@dataclass(frozen=True, slots=True)
class ChecklistItem:
    signature: str
    file: str
    category: str
    lines: Lines | None
    anchored: bool
    """Whether it has a `source_line`. Between two that do, the longer claim is kept."""
    text: str
    claim: CodeClaim
    probe: str
    """All that its probe says, but for its place."""
    probed_file: str
    """The file that its probe reads. It is empty if there is no probe."""
    against: str
    """Its `verify_against`: what the claim is to be checked against."""
    target: CodeClaim
    """The terms of `against`."""


def prepare(data: Data) -> ChecklistItem:
    text = " ".join(as_text(data.get("claim")).split())
    file = tidy_path(as_text(data.get("source_file")))
    probe = probe_of(data)
    sought = {key: value for key, value in probe.items() if key not in ("file", "line_range") and value is not None}
    against = " ".join(against_of(data).split())
    return ChecklistItem(
        signature=as_text(data.get("claim_signature")),
        file=file,
        category=as_keyword(data.get("category")),
        lines=lines_of(data),
        anchored=parse_lines(data.get("source_line")) is not None,
        text=text,
        claim=read_claim(fold(text[:LONGEST])),
        probe=orjson.dumps(sought, option=orjson.OPT_SORT_KEYS).decode() if sought else "",
        probed_file=tidy_path(as_text(probe.get("file"))) or (file if sought else ""),
        against=against,
        target=read_claim(fold(against[:LONGEST])),
    )


def against_of(data: Data) -> str:
    value = data.get("verify_against")
    return orjson.dumps(value).decode() if value and isinstance(value, list | dict) else as_text(value)


def probe_of(data: Data) -> dict[str, Any]:
    probe = data.get("lite_probe")
    return probe if isinstance(probe, dict) else {}


def lines_of(data: Data) -> Lines | None:
    """The probe's range, else `source_line` to `source_line_end`, else `source_line` alone."""
    probed = parse_lines(probe_of(data).get("line_range"))
    start = parse_lines(data.get("source_line"))
    if probed or not start:
        return probed
    return parse_lines([*start, data.get("source_line_end")]) or start
