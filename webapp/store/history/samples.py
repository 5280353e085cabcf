"""The samples of a spot check, and what a person has made of their pairs."""

from itertools import zip_longest

from sqlalchemy import select

from webapp.audit.action_types import PAIR_ACTIONS, SPLIT_ACTIONS, ActionType
from webapp.engine.types import OverrideType
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.projects import Project
from webapp.store.tables import action

PLACE = "spot-check"
"""The `place` of an answer that was given in a spot check."""
_ON_A_PAIR = (ActionType.AGREE, *PAIR_ACTIONS, ActionType.SPLIT)

Answers = dict[frozenset[int], bool]
"""For each pair that was judged, whether its merge was right."""


def judged(project: Project) -> list[tuple[Row, Answers]]:
    """Return the action that drew each sample, oldest first, with the answers on its pairs."""
    draws = actions.standing_actions(project, ActionType.SPOT_CHECK)
    samples = []
    for drawn, following in zip_longest(draws, draws[1:]):
        end = following.id if following else project.next_id(action)
        samples.append((drawn, _answers(project, drawn, end)))
    return samples


def _answers(project: Project, drawn: Row, end: int) -> Answers:
    """Return the answers on a sample that were given before the action `end`.

    Only the spot check itself judges a pair. Elsewhere people seek out wrong merges, which would skew the rate. But
    what they say of a judged pair afterwards, on any page, corrects that answer.
    """
    last = _last_given(project, drawn, end)
    answers = {pair: row.type in (ActionType.AGREE, ActionType.SAME) for pair, row in last.items()}
    for row in actions.standing(project, set().union(*last), (*PAIR_ACTIONS, *SPLIT_ACTIONS)):
        pair = frozenset((row.a, row.b))
        is_same = row.type == OverrideType.SAME
        # Such an override only holds a group together after a split. Nobody compared its records.
        is_side_effect = is_same and row.action_type != ActionType.SAME
        if pair in last and last[pair].id < row.action_id < end and not is_side_effect:
            answers[pair] = is_same
    return answers


def _last_given(project: Project, drawn: Row, end: int) -> dict[frozenset[int], Row]:
    """Return the last action on each sampled pair that was done in the spot check itself."""
    query = select(action).where(
        project.owns(action),
        action.c.standing,
        action.c.type.in_(_ON_A_PAIR),
        action.c.place == PLACE,
        action.c.id.between(drawn.id, end - 1),
    )
    given = {frozenset(row.detail["records"]): row for row in project.connection.execute(query.order_by(action.c.id))}
    sample = set(map(frozenset, drawn.detail["pairs"]))
    return {pair: row for pair, row in given.items() if pair in sample}
