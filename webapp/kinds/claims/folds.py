"""Works out which members of a group say the same as its canonical claim, and which say less."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from webapp.engine.groups import Groups
from webapp.engine.types import COPY_RULE, Decision, Record
from webapp.kinds.claims.claim import Claim, prepare

Relation = Literal["same", "general", "other"]
"""A general claim follows from the canonical one. Another says something that the canonical one does not."""

_MUTUAL_RULES = (COPY_RULE, "same-statement", "misspelling", "model-paraphrase")
_FOLDING_RULES = ("adds-date", "model-general")
_MORE_WORDS = 2
"""How many more words of content make a claim the fuller one, where neither has all of the other's."""


class Kinship(NamedTuple):
    relation: Relation
    same_as: int
    """The record that stands for all the members that say just what this one does."""


def kinships(members: Sequence[Record], kept: Record, merges: Iterable[Decision]) -> dict[int, Kinship]:
    """Each member's kinship with the kept one, by record id. `merges` are the decisions that joined them."""
    records = {member.id: member for member in members}
    alike, linked = Groups(), Groups()
    folds = []

    def link(a: int, b: int, rule: str) -> None:
        linked.join(a, b)
        fold = None if rule in _MUTUAL_RULES else _fold(records[a], records[b], rule)
        if fold:
            folds.append(fold)
        else:
            alike.join(a, b)

    for merge in merges:
        link(merge.a, merge.b, merge.judgement.rule)
    for member in members:
        if not linked.together(member.id, kept.id):
            link(kept.id, member.id, "")

    implied = _implied(alike.of(kept.id), [(alike.of(fuller), alike.of(general)) for fuller, general in folds])

    def kinship(record: int) -> Kinship:
        if alike.together(record, kept.id):
            return Kinship("same", kept.id)
        return Kinship("general" if alike.of(record) in implied else "other", alike.of(record))

    return {record: kinship(record) for record in records}


def _implied(canonical: int, folds: Sequence[tuple[int, int]]) -> set[int]:
    """The claims that follow from the canonical one, through any chain of folds."""
    implied = {canonical}
    while True:
        reached = {general for fuller, general in folds if fuller in implied}
        if reached <= implied:
            return implied
        implied |= reached


def _fold(a: Record, b: Record, rule: str) -> tuple[int, int] | None:
    """The fuller record and the general one, unless the two say the same. A judge or a person does not say which."""
    first, second = prepare(a.data), prepare(b.data)
    if rule in _FOLDING_RULES:
        # The matcher puts the general claim second.
        return (b.id, a.id) if first.stems < second.stems else (a.id, b.id)
    if _says_more(first, second):
        return a.id, b.id
    return (b.id, a.id) if _says_more(second, first) else None


def _says_more(one: Claim, other: Claim) -> bool:
    has_more_figures = len(one.figures) > len(other.figures)
    has_more_words = len(one.stems) >= len(other.stems) + _MORE_WORDS and len(one.figures) == len(other.figures)
    return other.stems < one.stems or has_more_figures or has_more_words
