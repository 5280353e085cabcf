"""Marks the words in which texts differ."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from webapp.engine.types import Level
from webapp.kinds.base import Kind
from webapp.kinds.clashes import fold

LONGEST_SHOWN = 8000
_PLAIN = 0.35
"""The clash from which a difference is shown as a contradiction."""
_CANDIDATES = 6
_WORD = re.compile(r"([\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+|[%$€£¥<>≤≥=+±])")

Marked = list[tuple[str, bool]]
"""Pieces of a text, and whether each differs from the other text."""


class Shown(NamedTuple):
    text: str
    pieces: Marked
    level: Level


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}… (the original text has the rest)"


def unmarked(text: str) -> Shown:
    return Shown(text, [(shortened(text), False)] * bool(text), "equal" if text else "missing")


def level_of(clash: float) -> Level:
    return "conflict" if clash >= _PLAIN else "close" if clash else "equal"


def mark_differences(left: str, right: str) -> tuple[Marked, Marked]:
    """Letter case, accents and punctuation are not differences."""
    sides = _WORD.split(left), _WORD.split(right)
    words = [[fold(word) for word in side[1::2]] for side in sides]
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


def mark_among(kind: Kind, field: str, texts: Sequence[str]) -> dict[str, Shown]:
    """Each of several records' texts of a field, marked where it contradicts another. A majority's is left plain."""
    shown = {text: unmarked(text) for text in texts}
    held = Counter(filter(None, texts))
    if len(held) < 2 or field not in kind.view.weights:
        return shown
    candidates = [text for text, _ in held.most_common(_CANDIDATES)]
    clashes = {
        text: {other: kind.view.clash(field, text, other) for other in candidates if other != text} for text in held
    }
    for text, against in clashes.items():
        dissent = sum(held[other] for other, clash in against.items() if clash)
        if dissent and 2 * dissent >= held.total():
            other = max(against, key=against.__getitem__)
            shown[text] = Shown(text, mark_differences(shortened(text), shortened(other))[0], level_of(against[other]))
    if all(one.level != "conflict" for one in shown.values()):
        # A short text can agree with two that contradict each other, and so make up a majority for both.
        for text, against in clashes.items():
            if level_of(against[other := max(against, key=against.__getitem__)]) == "conflict":
                shown[text] = Shown(text, mark_differences(shortened(text), shortened(other))[0], "conflict")
    return shown


def condensed(pieces: Marked, room: int) -> Marked:
    """Leaves out what agrees, as far as is needed for the differences to show in about so many characters."""
    plain = [n for n, (_, differs) in enumerate(pieces[:-1]) if not differs]
    spare = room - sum(len(text) for text, differs in pieces if differs)
    if not plain or sum(len(pieces[n][0]) for n in plain) <= spare:
        return pieces
    half = max(spare // len(plain) // 2, 8)

    def ends(text: str) -> str:
        """Its start and its end, in whole words if it has any."""
        start, end = text[:half], text[-half:]
        return f"{start.rpartition(' ')[0]} … {end.partition(' ')[2]}" if " " in text else f"{start}…{end}"

    return [(ends(text) if n in plain and len(text) > 2 * half + 3 else text, d) for n, (text, d) in enumerate(pieces)]
