"""A checklist item as matching sees it."""

import posixpath
from dataclasses import dataclass
from typing import Any

from webapp.engine.types import Data
from webapp.kinds.checklist.code import Signs, read_signs
from webapp.kinds.defects.lines import Lines, parse_lines, tidy_path
from webapp.kinds.defects.notation import fold
from webapp.kinds.defects.statement import LONGEST, Statement, read_statement
from webapp.kinds.defects.values import as_keyword, as_text


@dataclass(frozen=True, slots=True)
class Item:
    signature: str
    file: str
    category: str
    lines: Lines | None
    claim: str
    statement: Statement
    signs: Signs
    probe: tuple[str, str]
    """The kind of its probe and the string that the probe looks for."""


def prepare(data: Data) -> Item:
    file, claim = tidy_path(as_text(data.get("source_file"))), " ".join(as_text(data.get("claim")).split())
    folded = fold(_without_file(claim[:LONGEST], file))
    return Item(
        signature=as_text(data.get("claim_signature")),
        file=file,
        category=as_keyword(data.get("category")),
        lines=lines_of(data),
        claim=claim,
        statement=read_statement(folded),
        signs=read_signs(folded),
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


def _without_file(claim: str, file: str) -> str:
    """Items are compared only within one file, so its name in a claim tells them neither apart nor together."""
    if "." not in file:
        return claim
    names = (file, posixpath.basename(file))
    return " ".join(
        word for word in claim.split() if word.removesuffix("'s").strip("`'\"(),:;").rstrip(".") not in names
    )
