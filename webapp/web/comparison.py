"""Lays two records side by side, with their differing words marked and all that was decided about them."""

import re
from typing import NamedTuple

from rapidfuzz.distance import Indel

from webapp.engine.types import Conflict, Decision, Judgement, Record
from webapp.store import derived
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome

LONGEST_SHOWN = 8000
_WORD = re.compile(r"([\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+|[%$€£¥<>≤≥=+±])")

Marked = list[tuple[str, bool]]
"""Pieces of a text, and whether each differs from the other text."""


class Line(NamedTuple):
    label: str
    left: Marked
    right: Marked
    level: str
    """equal, differs or missing"""


class Comparison(NamedTuple):
    a: Record
    b: Record
    lines: list[Line]
    decisions: list[Decision]
    """What a person, a model and the rules said of this very pair, in that order."""
    together: bool
    sizes: tuple[int, int]
    afresh: Judgement | None
    """What the rules make of a pair that the run did not log."""
    obstacles: list[Decision]
    """Decisions on other members that keep the two clusters apart."""
    conflict: Conflict | None


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}… (the original text has the rest)"


def mark_differences(left: str, right: str) -> tuple[Marked, Marked]:
    """Letter case and punctuation are not differences."""
    sides = _WORD.split(left), _WORD.split(right)
    words = [[word.casefold() for word in side[1::2]] for side in sides]
    differing: tuple[set[int], set[int]] = set(), set()
    for step in Indel.opcodes(words[0], words[1]):
        if step.tag != "equal":
            differing[0].update(range(step.src_start, step.src_end))
            differing[1].update(range(step.dest_start, step.dest_end))
    return _marked(sides[0], differing[0]), _marked(sides[1], differing[1])


def _marked(pieces: list[str], differing: set[int]) -> Marked:
    """Odd pieces are words. What lies between two differing words is marked with them."""
    marked: Marked = []
    for position, piece in enumerate(pieces):
        differs = position // 2 in differing and (position % 2 == 1 or position // 2 - 1 in differing)
        if marked and marked[-1][1] == differs:
            marked[-1] = marked[-1][0] + piece, differs
        elif piece:
            marked.append((piece, differs))
    return marked


def _line(label: str, left: str, right: str) -> Line:
    shown = shortened(left), shortened(right)
    if not (left and right):
        return Line(label, [(shown[0], False)] * bool(left), [(shown[1], False)] * bool(right), "missing")
    marked = mark_differences(*shown)
    unseen = left[LONGEST_SHOWN:] != right[LONGEST_SHOWN:]
    return Line(label, *marked, "differs" if unseen or any(d for side in marked for _, d in side) else "equal")


def decisions_on(outcome: StoredOutcome, records: list[int]) -> list[Decision]:
    """All that stands on these records: people's word first, then models', then the rules'."""
    people = outcome.in_force(actions.standing(outcome.project, records))
    stored = sorted(outcome.decisions_on(records), key=lambda row: row.by != "model")
    return [*outcome.of_people(people), *map(derived.decision_of, stored)]


def compare(outcome: StoredOutcome, a_id: int, b_id: int) -> Comparison:
    kind = outcome.kind
    left, right = (set(outcome.member_ids(outcome.cluster_id(record))) for record in (a_id, b_id))
    a, b = outcome.record(a_id), outcome.record(b_id)
    texts = ((field.label, kind.text(a.data, field.name), kind.text(b.data, field.name)) for field in kind.fields)
    lines = [_line(*text) for text in texts if text[1] or text[2]]

    together = left == right
    decisions, obstacles = [], []
    for decision in decisions_on(outcome, [a_id] if together else [*min(left, right, key=len)]):
        ends = {decision.a, decision.b}
        if ends == {a_id, b_id}:
            decisions.append(decision)
        elif not together and ends & left and ends & right:
            obstacles.append(decision)
    items = kind.prepare(a.data), kind.prepare(b.data)
    logged = any(decision.by != "person" and not decision.from_judge for decision in decisions)
    afresh = None if logged else kind.compare(*items, outcome.settings)
    conflict = None if together else kind.conflict(*items, outcome.settings)
    return Comparison(a, b, lines, decisions, together, (len(left), len(right)), afresh, obstacles[:5], conflict)
