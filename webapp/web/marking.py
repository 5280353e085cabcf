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
_CONFLICTING_CLASH = 0.35
"""The clash from which a difference is shown as a contradiction."""
_MOST_RIVALS = 6
"""Each text is compared with only this many of the commonest."""
_SHORTEST_END = 8
_GAP = " … "
# A word is a run of letters and digits, one Chinese or Japanese character, or a sign that changes a number's meaning.
_WORD = re.compile(r"([\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+|[%$€£¥<>≤≥=+±])")

Marked = list[tuple[str, bool]]
"""Pieces of a text, and whether each differs from the other text."""


class MarkedText(NamedTuple):
    text: str
    pieces: Marked
    level: Level


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}… (the original text has the rest)"


def unmarked(text: str) -> MarkedText:
    if not text:
        return MarkedText(text, [], "missing")
    return MarkedText(text, [(shortened(text), False)], "equal")


def level_of(clash: float) -> Level:
    if clash >= _CONFLICTING_CLASH:
        return "conflict"
    return "close" if clash else "equal"


def mark_differences(left: str, right: str) -> tuple[Marked, Marked]:
    """Mark the words that only one of two texts has. Letter case, accents and punctuation are not differences."""
    left_pieces, right_pieces = _WORD.split(left), _WORD.split(right)
    only_left: set[int] = set()
    only_right: set[int] = set()
    for step in Indel.opcodes(_folded_words(left_pieces), _folded_words(right_pieces)):
        if step.tag != "equal":
            only_left.update(range(step.src_start, step.src_end))
            only_right.update(range(step.dest_start, step.dest_end))
    return _marked(left_pieces, only_left), _marked(right_pieces, only_right)


def _folded_words(pieces: list[str]) -> list[str]:
    """Splitting by `_WORD` gives separators and words in turn, starting with a separator."""
    return [fold(word) for word in pieces[1::2]]


def _marked(pieces: list[str], differing_words: set[int]) -> Marked:
    """Join the pieces into runs that differ or agree. A separator differs if the words on both its sides do."""
    marked: Marked = []
    for position, piece in enumerate(pieces):
        word, is_word = divmod(position, 2)
        differs = word in differing_words and (bool(is_word) or word - 1 in differing_words)
        if marked and marked[-1][1] == differs:
            marked[-1] = marked[-1][0] + piece, differs
        elif piece:
            marked.append((piece, differs))
    return marked


def mark_among(kind: Kind, field: str, texts: Sequence[str]) -> dict[str, MarkedText]:
    """Mark each of several records' texts of a field where it contradicts another. The majority's stays plain."""
    marked = {text: unmarked(text) for text in texts}
    holders = Counter(filter(None, texts))
    if len(holders) < 2 or field not in kind.view.weights:
        return marked

    rivals = [text for text, _ in holders.most_common(_MOST_RIVALS)]
    clashes = {
        text: {rival: kind.view.clash(field, text, rival) for rival in rivals if rival != text} for text in holders
    }

    def against_worst_rival(text: str) -> MarkedText:
        rival = max(clashes[text], key=clashes[text].__getitem__)
        pieces, _ = mark_differences(shortened(text), shortened(rival))
        return MarkedText(text, pieces, level_of(clashes[text][rival]))

    for text in holders:
        dissenters = sum(holders[rival] for rival, clash in clashes[text].items() if clash)
        if dissenters >= holders.total() / 2:
            marked[text] = against_worst_rival(text)
    if all(one.level != "conflict" for one in marked.values()):
        # A short text can agree with two that contradict each other, and so make up a majority for both.
        for text in holders:
            if level_of(max(clashes[text].values())) == "conflict":
                marked[text] = against_worst_rival(text)
    return marked


def condensed(pieces: Marked, room: int) -> Marked:
    """Cut the middles out of what agrees, so that the differences show within about `room` characters."""
    # The last piece can stay whole, since it pushes no difference out of sight.
    agreeing = [position for position, (_, differs) in enumerate(pieces[:-1]) if not differs]
    spare = room - sum(len(text) for text, differs in pieces if differs)
    if not agreeing or sum(len(pieces[position][0]) for position in agreeing) <= spare:
        return pieces
    end_length = max(spare // len(agreeing) // 2, _SHORTEST_END)
    shorter = list(pieces)
    for position in agreeing:
        shorter[position] = _ends_of(pieces[position][0], end_length), False
    return shorter


def _ends_of(text: str, length: int) -> str:
    """The start and the end of a long text, in whole words if it has any."""
    if len(text) <= 2 * length + len(_GAP):
        return text
    start, end = text[:length], text[-length:]
    if " " not in text:
        return f"{start}…{end}"
    return start.rpartition(" ")[0] + _GAP + end.partition(" ")[2]
