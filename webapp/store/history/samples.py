"""The samples of a spot check, and what a person has made of their pairs."""

from collections.abc import Sequence
from itertools import zip_longest

from sqlalchemy import select

from webapp.audit.action_types import PAIR_ACTIONS, SPLIT_ACTIONS, ActionType
from webapp.engine.types import OverrideType
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.projects import Project
from webapp.store.tables import action

PLACE = "spot-check"

Answers = dict[frozenset[int], bool]
"""For each pair that was judged, whether its merge was right."""


def judged(project: Project) -> list[tuple[Row, Answers]]:
    """Each sample's action, oldest first, with its answers."""
    standing = select(action).where(project.owns(action), action.c.standing).order_by(action.c.id)
    draws = project.connection.execute(standing.where(action.c.type == ActionType.SPOT_CHECK)).all()
    samples = []
    for drawn, following in zip_longest(draws, draws[1:]):
        during = range(drawn.id, following.id if following else project.next_id(action))
        on_a_pair = standing.where(
            action.c.type.in_((ActionType.AGREE, *PAIR_ACTIONS, ActionType.SPLIT)), action.c.place == PLACE
        )
        given = project.connection.execute(on_a_pair.where(action.c.id.between(during[0], during[-1]))).all()
        samples.append((drawn, _answers(project, drawn, given, during)))
    return samples


def _answers(project: Project, drawn: Row, given: Sequence[Row], during: range) -> Answers:
    """Only the spot check itself judges a pair. Elsewhere people seek out wrong merges, which would skew the rate.

    What they say of a judged pair afterwards, on any page, corrects that answer.
    """
    sample = set(map(frozenset, drawn.detail["pairs"]))
    last = {pair: row for row in given if (pair := frozenset(row.detail["records"])) in sample}
    answers = {pair: row.type in (ActionType.AGREE, ActionType.SAME) for pair, row in last.items()}
    for row in actions.standing(project, set().union(*last), (*PAIR_ACTIONS, *SPLIT_ACTIONS)):
        pair = frozenset((row.a, row.b))
        holds_the_rest = row.type == OverrideType.SAME and row.action_type != ActionType.SAME
        if pair in last and last[pair].id < row.action_id < during.stop and not holds_the_rest:
            answers[pair] = row.type == OverrideType.SAME
    return answers
