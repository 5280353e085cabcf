"""A checklist item as matching sees it."""

from dataclasses import dataclass
from typing import Any

from webapp.engine.types import Data
from webapp.kinds.checklist.claim import Claim, read_claim
from webapp.kinds.defects.lines import Lines, parse_lines, tidy_path
from webapp.kinds.defects.notation import fold
from webapp.kinds.defects.terms import LONGEST
from webapp.kinds.defects.values import as_keyword, as_text


@dataclass(frozen=True, slots=True)
class Item:
    signature: str
    file: str
    category: str
    lines: Lines | None
    anchored: bool
    """Whether it has a `source_line`. Between two that do, the longer claim is kept."""
    text: str
    claim: Claim
    probe: tuple[str, str]
    """The kind of its probe and the string that the probe looks for."""


def prepare(data: Data) -> Item:
    text = " ".join(as_text(data.get("claim")).split())
    return Item(
        signature=as_text(data.get("claim_signature")),
        file=tidy_path(as_text(data.get("source_file"))),
        category=as_keyword(data.get("category")),
        lines=lines_of(data),
        anchored=parse_lines(data.get("source_line")) is not None,
        text=text,
        claim=read_claim(fold(text[:LONGEST])),
        probe=(as_text(probe_of(data).get("kind")), as_text(probe_of(data).get("string"))),
    )


def probe_of(data: Data) -> dict[str, Any]:
    probe = data.get("lite_probe")
    return probe if isinstance(probe, dict) else {}


def lines_of(data: Data) -> Lines | None:
    """The probe's range, else `source_line` to `source_line_end`, else `source_line` alone."""
    if probed := parse_lines(probe_of(data).get("line_range")):
        return probed
    start = parse_lines(data.get("source_line"))
    return start and (parse_lines([*start, data.get("source_line_end")]) or start)
